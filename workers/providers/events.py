"""Put a stream of server-sent events together into the JSON of a plain reply.

httpx2's parser of these events took 7 µs for each, which for a reply of 200 tokens is more than all the rest of a job.
"""

import re
import time
from typing import Any

from orchestrator.model.dialect import DIALECTS, Dialect, StreamReader
from workers.providers import payloads
from workers.providers.merged_events import merge_events

MAX_TEXT_CHARS = 8_000_000
# Framing is tens of times larger than the text, so only bytes that bring no text are counted. Responses repeats the
# whole text in four events at its end.
MAX_BYTES_WITHOUT_TEXT = 5 * MAX_TEXT_CHARS

_WORTH_MERGING_BYTES = 1024
_BOM = b"\xef\xbb\xbf"
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?::|(?:data|event|error|id|retry):)")
_LONGEST_FIELD = len(b"retry:")


def opens_a_stream(start: bytes) -> bool | None:
    """Whether a body is a stream, or None until enough has come. Gateways get the content type wrong."""
    if _OPENING.match(start):
        return True
    return False if len(start.removeprefix(_BOM).lstrip()) >= _LONGEST_FIELD else None


class EventStream:
    """Parses one stream. It raises nothing: `bug` holds what a dialect's reader raised."""

    def __init__(self, dialect: Dialect) -> None:
        self.text_chars = 0
        self.first_text_at = 0.0
        self.events = 0
        self.closed = False  # by `data: [DONE]`
        self.error: Any = None  # the event that reported one
        self.garbled = False
        self.bug: BaseException | None = None
        self._dialect = dialect
        self._can_merge = dialect.name in DIALECTS.built_in  # a plug-in's events may each repeat the text so far
        self._readers: list[StreamReader] = []
        self._bytes_without_text = 0
        self._line: list[bytes] = []  # the start of a line whose end is yet to come
        self._data: list[bytes] = []  # the lines of an event that is not yet whole
        self._is_error = False
        self._after_cr = False

    @property
    def finished(self) -> bool:
        return any(reader.finished for reader in self._readers)

    @property
    def too_large(self) -> bool:
        return self.text_chars > MAX_TEXT_CHARS or self._bytes_without_text > MAX_BYTES_WITHOUT_TEXT

    @property
    def failed(self) -> bool:
        return self.error is not None or self.garbled or self.bug is not None or self.too_large

    def feed(self, chunk: bytes) -> bool:
        """Parse a chunk, and return whether it brought text.

        Lines are cut as bytes, so a character that is split over chunks stays whole.
        """
        chars_before = self.text_chars
        self._bytes_without_text += len(chunk)
        if self._after_cr:
            chunk = chunk.removeprefix(b"\n")
        self._after_cr = chunk.endswith(b"\r")
        if b"\r" in chunk:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if len(chunk) > _WORTH_MERGING_BYTES and self._can_merge:
            chunk = merge_events(chunk)
        *lines, rest = chunk.split(b"\n")
        if lines and self._line:
            lines[0] = b"".join([*self._line, lines[0]])
            self._line.clear()
        if rest:
            self._line.append(rest)
        self._read_lines(lines)
        if self.text_chars == chars_before:
            return False
        if not chars_before:
            self.first_text_at = time.monotonic()
        self._bytes_without_text = 0
        return True

    def reply(self) -> Any:
        """The whole reply's JSON, once the stream has ended. None if it did not finish."""
        self._read_line(b"".join(self._line))  # the last line may lack its line break
        self._line.clear()
        if self.failed:
            return None
        try:
            replies = (reader.reply(self.closed) for reader in self._readers)
            return next((reply for reply in replies if reply is not None), None)
        except (Exception, SystemExit) as error:
            self.bug = error
            return None

    def _read_lines(self, lines: list[bytes]) -> None:
        """A long reply has tens of thousands of plain events, which skip the rules for all other lines."""
        for line in lines:
            if self._data or self._is_error:
                self._read_line(line)
            elif line.startswith(b"data: {"):
                event = payloads.decode(line[6:])
                if event is None:
                    self._read_line(line)
                else:
                    self._take(event)
            elif line:
                self._read_line(line)

    def _read_line(self, line: bytes) -> None:
        if not line:
            if self._data:
                self._read_lines_of_data()
            self._is_error = False
            return
        field, _, value = line.partition(b":")
        if field != b"data":
            field = field.removeprefix(_BOM).strip()
        if field == b"data":
            self._read_data(value)
        elif field == b"event":
            self._is_error = value.strip() == b"error"
        elif field == b"error":  # older llama.cpp
            self._is_error = True
            self._read_data(value)
        elif field.startswith(b"{"):  # Ollama's lines of JSON, or a gateway that breaks in with a plain error body
            self._read_data(line)

    def _read_data(self, value: bytes) -> None:
        """Nearly every event is one line, which is read at once: some servers leave no blank line after it."""
        if value.strip() == b"[DONE]":
            self._read_line(b"")
            self.closed = True
            return
        event = None if self._data else payloads.decode(value)
        if event is None:
            self._data.append(value)
        else:
            self._take(event)

    def _read_lines_of_data(self) -> None:
        data = b"\n".join(self._data).strip()
        self._data.clear()
        event = payloads.decode(data)
        if event is not None:
            self._take(event)
        elif self._is_error:
            self._take(data.decode("utf-8", "replace"))
        elif data.startswith(b"{"):
            self.garbled = True  # a piece of the answer may be missing

    def _take(self, event: Any) -> None:
        if self.error is not None or self.closed:
            return
        is_object = isinstance(event, dict)
        if is_object and (event.get("error") or event.get("errors") or event.get("type") == "error"):
            self.error = event
        elif self._is_error:
            self.error = {"error": event}
        elif is_object:
            self.events += 1
            try:
                self._give_to_readers(event)
            except (Exception, SystemExit) as error:
                self.bug = error

    def _give_to_readers(self, event: dict[str, Any]) -> None:
        """The first reader that makes anything of the stream reads the rest of it alone."""
        self._readers = self._readers or _readers_for(self._dialect)
        for reader in self._readers:
            kept = reader.add(event)
            if kept or reader.finished:
                self.text_chars += kept
                self._readers = [reader]
                return


def _readers_for(dialect: Dialect) -> list[StreamReader]:
    """A gateway may take a request in one built-in dialect and pass on a stream in another."""
    dialects = [dialect]
    if dialect.name in DIALECTS.built_in:
        dialects += [other for other in DIALECTS.built_in.values() if other is not dialect]
    return [each.stream.reader() for each in dialects if each.stream]
