"""From what a server sent, plain or streamed, to a Reply or a Fault."""

import time

from orchestrator.errors import one_line
from orchestrator.model.dialect import Dialect
from workers.providers import payloads
from workers.providers.events import EventStream, opens_a_stream
from workers.providers.faults import classify
from workers.providers.outcomes import Fault, Reply
from workers.providers.replies import read_reply, reply_in_refusal
from workers.providers.timing import Headers
from workers.providers.transport import MAX_REPLY_BYTES, Received

DIALECT_ERRORS = (Exception, SystemExit)  # a plug-in's code may raise anything


def interpret(dialect: Dialect, received: Received, max_tokens: object) -> Reply | Fault:
    status, headers, body, events = received
    if events:
        return _interpret_stream(dialect, events, headers, max_tokens)
    succeeded = 200 <= status < 300
    if body is None and succeeded:
        return _too_large()
    data = payloads.decode(body) if body else None
    if data is None and succeeded and body and dialect.stream and opens_a_stream(body):
        events = EventStream(dialect)  # a server that streams unasked, or compresses its stream
        events.feed(body)
        return _interpret_stream(dialect, events, headers, max_tokens)
    return _interpret_body(dialect, status, headers, body or b"", data, max_tokens)


def dialect_fault(dialect: Dialect, task: str, error: BaseException, *, maybe_billed: bool = False) -> Fault:
    """The fault for a bug in a dialect. Its job fails at once: a retry would buy a reply that meets the same bug."""
    message = f"The dialect '{dialect.name}' could not {task}. {one_line(error)}"
    return Fault("bad_prompt", message, maybe_billed=maybe_billed)


def _interpret_body(
    dialect: Dialect, status: int, headers: Headers, body: bytes | None, data: object, max_tokens: object
) -> Reply | Fault:
    """With no `body`, `data` was put together from a stream."""
    try:
        reply = read_reply(dialect, data, max_tokens) if 200 <= status < 300 else None
    except DIALECT_ERRORS as error:
        return dialect_fault(dialect, "read the reply", error, maybe_billed=True)
    if reply:
        return reply
    if body is None:
        body = payloads.encode(data)
    fault = classify(status, headers, body, data, time.time(), max_tokens)
    return reply_in_refusal(fault, max_tokens) or fault


def _interpret_stream(dialect: Dialect, events: EventStream, headers: Headers, max_tokens: object) -> Reply | Fault:
    data = events.reply()
    if events.bug:
        return dialect_fault(dialect, "read the stream", events.bug, maybe_billed=True)
    if events.too_large:
        return _too_large()
    if events.error is not None:
        fault = classify(200, headers, payloads.encode(events.error), events.error, time.time(), max_tokens)
        fault.message = fault.message.replace("HTTP 200", "An error in the stream", 1)
        fault.maybe_billed = events.events > 0 or fault.reaction == "retry"
        return reply_in_refusal(fault, max_tokens) or fault
    if data is None:
        cause = "held an event that is not JSON" if events.garbled else "ended without its finish"
        return Fault("retry", f"The stream {cause}, after {events.text_chars:,} characters.", maybe_billed=True)
    outcome = _interpret_body(dialect, 200, headers, None, data, max_tokens)
    if isinstance(outcome, Fault):
        outcome.maybe_billed = True
    else:
        outcome.writing_ms = 1000 * (time.monotonic() - events.first_text_at) if events.text_chars else 0
    return outcome


def _too_large() -> Fault:
    message = f"The reply is larger than {MAX_REPLY_BYTES // 1_000_000} MB, so it was not read."
    return Fault("bad_prompt", message, prompt_specific=True, maybe_billed=True)
