"""A reply as server-sent events, in the dialect of its path."""

import asyncio
import contextlib

from aiohttp import web

from tests.standin.wire import dumps, prompt_digest

STREAM_TYPE = {"Content-Type": "text/event-stream"}
DONE = b"data: [DONE]\n\n"
THOUGHT = "Hmm."
_MOST_PAUSES = 10


def events_of(path, request_body, reply, text):
    """`reply` is the plain form. Returns the events before the text, with it (one for each token), and after it."""
    pieces = [text[start : start + 4] for start in range(0, len(text), 4)]
    if path.endswith("/messages"):
        return _anthropic(reply, pieces)
    if path.endswith("/responses"):
        return _responses(reply, pieces)
    if path.endswith("/api/chat"):
        lines = [dumps({"message": {"content": piece}, "done": False}) + b"\n" for piece in pieces]
        return [], lines, [dumps(reply | {"message": {"content": ""}}) + b"\n"]
    if "/run/" in path:
        last = _data({"response": "", "usage": reply["result"]["usage"]})
        return [], [_data({"response": piece}) for piece in pieces], [last, DONE]
    return _openai(reply, pieces, (request_body.get("stream_options") or {}).get("include_usage"))


def thinking_tokens(prompt):
    return 5000 + int(prompt_digest(prompt), 16) % 25_000


def with_thinking(events, prompt):
    """In OpenAI's dialect."""
    opening, pieces, ending = events
    thought = _data({"choices": [{"index": 0, "delta": {"reasoning_content": THOUGHT}}]})
    return opening, [thought] * thinking_tokens(prompt) + pieces, ending


async def send(request, headers, events, latency_s, cut):
    """The text is spread over the latency. A `cut` stream stops half-way: "drop", "end", "error" or "hang"."""
    opening, pieces, ending = events
    if cut:
        pieces, ending = pieces[: len(pieces) // 2], []
    if cut == "error":
        ending = [_named("error", error={"type": "overloaded_error", "message": "Overloaded"})]
    content_type = {"Content-Type": "application/x-ndjson"} if request.path.endswith("/api/chat") else STREAM_TYPE
    response = web.StreamResponse(headers=content_type | headers)
    with contextlib.suppress(ConnectionError):
        await response.prepare(request)
        await response.write(b"".join(opening) or b": open\n\n")
        for part in range(_MOST_PAUSES):
            if latency_s:
                await asyncio.sleep(latency_s / _MOST_PAUSES)
            due = pieces[len(pieces) * part // _MOST_PAUSES : len(pieces) * (part + 1) // _MOST_PAUSES]
            await response.write(b"".join(due) or b": keep-alive\n\n")
        if cut == "drop":
            request.transport.close()
        if cut in ("drop", "hang"):
            await asyncio.Future()  # until the lost connection cancels it
        await response.write_eof(b"".join(ending))
    return response


def _data(value):
    return b"data: " + dumps(value) + b"\n\n"


def _named(name, **fields):
    return f"event: {name}\n".encode() + _data({"type": name, **fields})


def _openai(reply, pieces, with_usage):
    top = {"id": reply["id"], "object": "chat.completion.chunk", "created": 0, "model": reply["model"]}

    def chunk(delta, finish=None):
        return _data({**top, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    ending = [chunk({}, reply["choices"][0]["finish_reason"])]
    if with_usage:
        ending.append(_data({**top, "choices": [], "usage": reply["usage"]}))
    opening = [chunk({"role": "assistant", "content": ""})]
    return opening, [chunk({"content": piece}) for piece in pieces], [*ending, DONE]


def _anthropic(reply, pieces):
    message = {**reply, "content": [], "stop_reason": None, "usage": {**reply["usage"], "output_tokens": 1}}
    opening = [
        _named("message_start", message=message),
        _named("content_block_start", index=0, content_block={"type": "text", "text": ""}),
        _named("ping"),
    ]
    stop = {"stop_reason": reply["stop_reason"], "stop_sequence": None}
    ending = [
        _named("content_block_stop", index=0),
        _named("message_delta", delta=stop, usage={"output_tokens": reply["usage"]["output_tokens"]}),
        _named("message_stop"),
    ]
    deltas = [_named("content_block_delta", index=0, delta={"type": "text_delta", "text": piece}) for piece in pieces]
    return opening, deltas, ending


def _responses(reply, pieces):
    (item,) = reply["output"]
    (part,) = item["content"]
    place = {"item_id": item["id"], "output_index": 0, "content_index": 0}
    begun = {**reply, "status": "in_progress", "output": [], "usage": None, "incomplete_details": None}
    events = [
        ("created", {"response": begun}),
        ("output_item.added", {"output_index": 0, "item": {**item, "status": "in_progress", "content": []}}),
        ("content_part.added", {**place, "part": {**part, "text": ""}}),
        *[("output_text.delta", {**place, "delta": piece, "logprobs": []}) for piece in pieces],
        ("output_text.done", {**place, "text": part["text"], "logprobs": []}),
        ("content_part.done", {**place, "part": part}),
        ("output_item.done", {"output_index": 0, "item": item}),
        (reply["status"], {"response": reply}),
    ]
    written = [_named(f"response.{name}", sequence_number=at, **fields) for at, (name, fields) in enumerate(events)]
    return written[:3], written[3:-4], written[-4:]
