import gzip
import json
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.model.dialect import DIALECTS
from tests.providers.calling import KEY, ask, ask_each, chat, error, outcome_of
from workers.providers.faults import classify
from workers.providers.replies import read_reply
from workers.providers.scrubbing import MAX_MESSAGE_CHARS, Scrubber
from workers.providers.transport import MAX_REPLY_BYTES

THINKING = [{"type": "thinking", "thinking": "hm"}, {"type": "redacted_thinking"}]
TWO_TEXTS = [{"type": "text", "text": "un"}, {"type": "text", "text": "cle"}]


@pytest.mark.parametrize(
    ("body", "text", "reasoning"),
    [
        (chat(reasoning="hm"), "uncle", "hm"),
        (chat(reasoning_content="hm"), "uncle", "hm"),
        (chat("<think>\naunt?\n</think>\n\nuncle"), "uncle", "aunt?"),
        (chat("aunt?</think>uncle"), "uncle", "aunt?"),
        (chat("<think>aunt, or", "length"), "", "aunt, or"),
        (chat("<think>a</think>un<think>b</think>cle"), "uncle", "a\nb"),
        (chat("<think></think>uncle"), "uncle", None),
        (chat("1 < 2, I think"), "1 < 2, I think", None),
        (chat([{"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}, *TWO_TEXTS]), "uncle", "hm"),
        ({"content": THINKING + TWO_TEXTS, "stop_reason": "end_turn"}, "uncle", "hm"),
        ({"result": {"response": "<think>hm</think>uncle"}}, "uncle", "hm"),
        ({"result": {"response": ["é", True]}}, '["é", true]', None),
        ({"result": {**chat({"a": 1}), "response": {"a": 1}}}, '{"a": 1}', None),
        (chat(None, usage={"completion_tokens": 90}), "", None),
        (chat("un\0cle", reasoning="\0"), "un\ufffdcle", "\ufffd"),
        (chat("\ud83d uncle 😀"), "\ufffd uncle 😀", None),
        (json.dumps(chat("uncle X")).encode().replace(b"X", b"\xff\0"), "uncle \ufffd\ufffd", None),
        (b"\xef\xbb\xbf\n " + json.dumps(chat()).encode(), "uncle", None),
        (json.dumps(chat(usage={"prompt_tokens": 7})).replace("7", "9" * 5000), "uncle", None),
    ],
    ids=lambda value: str(value)[:40].encode("ascii", "replace").decode().replace("\0", ""),
)
def test_the_answer_and_the_reasoning_come_apart_and_fit_for_postgres(provider, body, text, reasoning):
    reply = outcome_of(provider, 200, body)
    assert (reply.text, reply.reasoning) == (text, reasoning)


@pytest.mark.parametrize("name", ["openai", "anthropic", "cloudflare"])
def test_each_built_in_dialect_reads_the_replies_of_the_others(provider, name):
    bodies = [chat(), {"content": TWO_TEXTS, "stop_reason": "end_turn"}, {"result": {"response": "uncle"}}]
    assert [outcome_of(provider, 200, body, name=name).text for body in bodies] == ["uncle"] * 3


@pytest.mark.parametrize(
    ("body", "truncated", "refused"),
    [
        (chat(), False, False),
        (chat("", "length"), True, False),
        (chat(None, refusal="No."), False, True),
        ({"content": THINKING, "stop_reason": "max_tokens"}, True, False),
        ({"content": TWO_TEXTS, "stop_reason": "model_context_window_exceeded"}, True, False),
    ],
)
def test_truncation_and_refusal_are_recorded(provider, body, truncated, refused):
    reply = outcome_of(provider, 200, body)
    assert (reply.truncated, reply.refused) == (truncated, refused)


@pytest.mark.parametrize(("made", "truncated"), [(49, False), (50, True), (51, False)])
def test_a_reply_that_claims_to_stop_at_exactly_max_tokens_is_truncated(provider, made, truncated):
    reply = outcome_of(provider, 200, chat(usage={"completion_tokens": made}), params={"max_tokens": 50})
    assert reply.truncated == truncated


@pytest.mark.parametrize("limit", ["max_tokens", "max_tokens or model output limit", "max_completion_tokens"])
def test_a_400_for_reaching_max_tokens_is_a_truncated_reply_that_is_paid_for(provider, limit):
    body = error(f"Could not finish the message because {limit} was reached. Please try again with higher max_tokens.")
    reply = outcome_of(provider, 400, body, params={"max_tokens": 50})
    assert (reply.text, reply.truncated, reply.output_tokens) == ("", True, 50)


@pytest.mark.parametrize(
    ("usage", "counts"),
    [
        (None, (None, None, None)),
        ({"prompt_tokens": 5, "completion_tokens": 9, "completion_tokens_details": {"reasoning_tokens": 7}}, (5, 9, 7)),
        ({"prompt_tokens": 5, "completion_tokens": 2, "total_tokens": 107}, (5, 102, 100)),
        ({"input_tokens": 5, "cache_read_input_tokens": 20, "output_tokens": 2}, (25, 2, None)),
        *[
            ({"prompt_tokens": odd, "completion_tokens": 2, "total_tokens": odd}, (None, 2, None))
            for odd in (-1, 2**31, 10**30, 1e308, float("nan"), "many", True, [3])
        ],
    ],
)
def test_token_counts_include_reasoning_and_absurd_ones_are_unknown(provider, usage, counts):
    reply = outcome_of(provider, 200, chat(usage=usage))
    assert (reply.input_tokens, reply.output_tokens, reply.reasoning_tokens) == counts


WRONG_SHAPES = [
    *["", "<html><body>Welcome</body></html>", "null", "7", '"uncle"', "[]", "{}", '{"choices": [{"mess'],
    *["[" * 100_000, b"\xff\xfe\0", {"choices": []}, {"choices": "x"}, {"choices": [None]}, {"choices": [{}]}],
    *[{"choices": [{"message": "uncle"}]}, chat({"a": 1}), chat([1]), chat("unc", "error"), {"result": {}}],
    *[chat("Answer: uncle", finish) for finish in ("insufficient_system_resource", "aborted")],
]


@pytest.mark.parametrize("body", WRONG_SHAPES, ids=range(len(WRONG_SHAPES)))
def test_a_200_that_holds_no_answer_is_retried_and_never_scored(provider, body):
    fault = outcome_of(provider, 200, body)
    assert (fault.reaction, fault.message[:8], fault.unreachable) == ("retry", "HTTP 200", False)


FIELDS = st.sampled_from(
    [
        "choices",
        "message",
        "content",
        "result",
        "response",
        "usage",
        "error",
        "errors",
        "code",
        "type",
        "text",
        "thinking",
        "stop_reason",
        "finish_reason",
        "metadata",
        "resets_at",
        "prompt_tokens",
        "input_tokens",
        "model",
        "detail",
    ]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | FIELDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner, max_size=4),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(JSON, st.sampled_from([200, 400, 402, 403, 429, 500]))
def test_any_json_anywhere_in_a_body_is_understood_as_something(value, status):
    shapes = [value, chat(value, value, value), {"result": value}, {"error": value}, {"errors": [value]}]
    for data in [*shapes, {"content": [value], "stop_reason": value}]:
        for dialect in DIALECTS.built_in.values():
            reply = read_reply(dialect, data, 10)
            assert reply is None or isinstance(reply.text, str)
        assert classify(status, {}, json.dumps(data).encode(), data, 0).message.startswith(f"HTTP {status}")


@pytest.mark.parametrize("script", [{"hang": True}, {"hang": "body"}])
@pytest.mark.slow
def test_a_reply_that_never_ends_meets_the_deadline_every_time(provider, script):
    provider.configure(replies={"": script})
    for fault in ask_each(provider.url, models="mm", timeout_s=1.5):
        assert (fault.reaction, fault.unreachable) == ("retry", False)
        assert "time-out of 1.5 s" in fault.message


def test_a_reply_of_100_mb_is_given_up_and_the_client_goes_on(provider):
    provider.configure(replies={"": {"huge": True, "times": 1}}, reply="uncle")
    fault, reply = ask_each(provider.url, models="mm")
    assert (fault.reaction, fault.prompt_specific, reply.text) == ("bad_prompt", True, "uncle")
    assert "8 MB" in fault.message


def test_a_reply_just_under_the_cap_is_kept_whole(provider):
    provider.configure(replies={"": {"huge": MAX_REPLY_BYTES - 100}})
    assert len(ask(provider.url).text) == MAX_REPLY_BYTES - 100


def test_a_huge_error_page_keeps_the_meaning_of_its_status(provider):
    provider.configure(replies={"": {"huge": True, "status": 503}})
    assert ask(provider.url).reaction == "retry"


def test_compressed_replies_are_read_but_a_bomb_is_not(provider):
    plain, zipped = json.dumps(chat()).encode(), {"Content-Encoding": "gzip"}
    assert outcome_of(provider, 200, gzip.compress(plain), zipped).text == "uncle"
    assert outcome_of(provider, 200, zlib.compress(plain), {"Content-Encoding": "deflate"}).text == "uncle"
    assert outcome_of(provider, 200, b"not gzip", zipped).reaction == "retry"
    bomb = outcome_of(provider, 200, gzip.compress(bytes(5 * MAX_REPLY_BYTES), 1), zipped)
    assert (bomb.reaction, bomb.prompt_specific) == ("bad_prompt", True)


@pytest.mark.parametrize(
    ("echo", "shown"),
    [
        (KEY, "[key]"),
        (KEY[:12], "[key]"),
        (KEY[13:21], "[key]"),
        (f"x{KEY[-9:]}x", "x[key]x"),
        (f"{KEY[:6]}*****{KEY[-4:]}", "[key]*****[key]"),
        (f"sk-...{KEY[-4:]}", "sk-...[key]"),
    ],
)
def test_an_echoed_key_is_hidden_in_part_or_whole(provider, echo, shown):
    assert outcome_of(provider, 401, error(f"Bad key: {echo}.")).message == f"HTTP 401: Bad key: {shown}."
    reply = outcome_of(provider, 200, {**chat(f"uncle {echo}", echo, reasoning=echo), "model": echo})
    assert (reply.text, reply.reasoning, reply.finish, reply.served_model) == (f"uncle {shown}", shown, shown, shown)


@pytest.mark.parametrize("key", ["a", "son", "sk-no-key-required", "sk-test-1234"])
def test_a_placeholder_key_does_not_damage_an_answer(provider, key):
    text = "As required: a son, 1234."
    assert outcome_of(provider, 200, chat(text), key=key).text == text


def test_a_message_loses_a_keys_bare_end_but_keeps_its_plain_words(provider):
    assert outcome_of(provider, 401, error(f"Key {KEY[-5:]} is bad")).message == "HTTP 401: Key [key] is bad"
    assert outcome_of(provider, 402, error("No quota"), key="key-with-quota").message == "HTTP 402: No quota"


def test_a_secret_parameter_is_hidden_where_an_error_quotes_the_request(provider):
    params = {
        "extra_body": {"api_key": "gateway-secret-1", "extra_headers": {"x-team": "team-secret-2"}},
        "stop": "a long stop",
    }
    outcome = outcome_of(provider, 400, error("Got gateway-secret-1, team-secret-2 and a long stop"), params=params)
    assert outcome.message == "HTTP 400: Got [key], [key] and a long stop"


def test_a_short_key_is_hidden_in_messages(provider):
    assert outcome_of(provider, 401, error("Bad key abc12."), key="abc12").message == "HTTP 401: Bad key [key]."


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(st.tuples(st.integers(0, len(KEY)), st.integers(0, len(KEY)), st.text(max_size=2)), max_size=30))
def test_no_eight_characters_of_a_key_survive_however_it_is_chopped(cuts):
    text, scrubber = "".join(KEY[start:end] + glue for start, end, glue in cuts), Scrubber(KEY)
    kept = f"{scrubber.reply(text)} {scrubber.message(text)}"
    assert not [start for start in range(len(KEY) - 7) if KEY[start : start + 8] in kept]


def test_a_message_is_one_short_plain_line(provider):
    message = outcome_of(provider, 500, error("a\n\x1b[31mb\0\ud800" + "c" * 100_000)).message
    assert message.startswith("HTTP 500: a [31mb\ufffd\ufffdccc")
    assert len(message) == MAX_MESSAGE_CHARS
