"""A stream reads the same whether its events are merged or come one at a time."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.model.dialect import DIALECTS
from workers.providers.events import EventStream
from workers.providers.merged_events import merge_events

TEXTS = st.sampled_from([" So", "", '"', "\\", "\n\n", "é", "\ud83d", "\ude00", '"content": "', '"}}]}', "\\u00"])
ODD_EVENTS = st.sampled_from(
    [
        {"choices": [{"delta": {"content": "a", "reasoning_content": "b"}}]},
        {"choices": [{"delta": {"reasoning_content": "b", "content": "a"}}]},
        {"choices": [{"delta": {"content": "the answer"}}]},
        {"error": {"message": "overloaded"}},
        'data: {"choices": [{"delta": {"reasoning_content": "broken\\"}}]}',
        ": keep-alive",
    ]
)
END = {"choices": [{"delta": {}, "finish_reason": "stop"}]}


def thought(text):
    return {"choices": [{"delta": {"reasoning_content": text}}]}


def written(event):
    return (event if isinstance(event, str) else f"data: {json.dumps(event)}").encode() + b"\n\n"


def read(chunks, dialect="openai"):
    stream = EventStream(DIALECTS[dialect])
    for chunk in chunks:
        stream.feed(chunk)
    return stream.reply(), stream.failed


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(TEXTS, min_size=30, max_size=60),
    st.lists(st.tuples(st.integers(0, 60), ODD_EVENTS), max_size=2),
    st.integers(0, 3000),
)
def test_any_stream_reads_the_same_in_large_chunks(texts, odd, cut):
    events = list(map(thought, texts))
    for place, event in odd:
        events.insert(place, event)
    singles = list(map(written, [*events, END]))
    whole = b"".join(singles)
    assert read([whole[:cut], whole[cut:]]) == read(singles)


def openai_event(number, text):
    event = {
        "type": "response.output_text.delta",
        "sequence_number": number,
        "delta": text,
        "obfuscation": str(number),
    }
    return f"data: {json.dumps(event, separators=(',', ':'))}\n\n".encode()


def test_openais_padding_and_numbers_do_not_keep_events_apart():
    assert merge_events(b"".join(openai_event(number, "So ") for number in range(50))).count(b"data: ") == 3


def test_text_that_looks_like_those_fields_is_kept_wherever_the_stream_is_cut():
    texts = [',"obfuscation":"a"', ',"sequence_number":12,', "a,", "obfuscation"] * 6
    whole = b"".join(openai_event(100 + number, text) for number, text in enumerate(texts))
    for cut in range(len(whole)):
        events = (merge_events(whole[:cut]) + merge_events(whole[cut:])).split(b"\n\n")[:-1]
        assert "".join(json.loads(event.removeprefix(b"data: "))["delta"] for event in events) == "".join(texts)


def test_a_run_of_named_events_becomes_three():
    def event(text):
        delta = {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}}
        return b"event: content_block_delta\n" + written(delta)

    words = [f'word "{number}"\n' for number in range(50)]
    merged = merge_events(b"".join(map(event, words)))
    assert merged == (event(words[0]) + event("".join(words[1:-1])) + event(words[-1]))
