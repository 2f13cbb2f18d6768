"""JSON and JSON Lines, with the line of each record. Numbers stay as they were written."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from orchestrator.errors import InputError
from orchestrator.files.content import Content
from orchestrator.files.documents import Document, parse_yaml
from orchestrator.files.yaml_tree import MAX_DEPTH, TOO_DEEP, Place

_NESTED = (dict, list)
_START = re.compile(r'\s*(?:\[\s*)?(?:\{\s*["}]|\]\s*$)')
_ADVICE = {  # by the character at which parsing stopped
    "": " The file ends too soon.",
    **dict.fromkeys("'“”‘’", " Use straight double quotes."),
    **dict.fromkeys("/#", " JSON has no comments."),
    **dict.fromkeys("}]", " Remove any comma before the closing bracket."),
}


class _RepeatedKeyError(Exception):
    pass


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise _RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return mapping


# pandas writes NaN for a blank cell.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_mapping,
    parse_int=str,
    parse_float=str,
    parse_constant=lambda word: None if word == "NaN" else word,
)


def is_json(content: Content) -> bool:
    return _START.match(content.head) is not None


def read_records(content: Content) -> Iterator[Document]:
    records = json_records(content.pieces(), content.name)
    opening = list(islice(records, 2))
    if len(opening) == 1 and content.head.lstrip().startswith("{"):
        # The file is one object. JSON is nearly always YAML too, which gives the line of each value inside it.
        with suppress(InputError):
            places = parse_yaml("".join(content.pieces()), content.name, max_bytes=None).root
            opening = [Document(opening[0].data, content.name, places)]
    yield from opening
    yield from records


def json_records(pieces: Iterator[str], name: str) -> Iterator[Document]:
    """The values of a JSON Lines file, or the items of a JSON list, or its one other value.

    Each of `pieces` ends where a line does, so none ends inside a string or a number.
    """
    cursor = _Cursor(pieces, name)
    while cursor.peek():
        if cursor.take("["):
            while not cursor.take("]"):
                yield cursor.value()
                if not cursor.take(",") and cursor.peek() != "]":
                    raise cursor.error("This is not valid JSON: a comma or ] is missing.")
        else:
            yield cursor.value()
        cursor.take(",")


def json_cell(text: str) -> Any:
    """The value that a cell spells in JSON. Raises ValueError if it is not JSON."""
    try:
        return _DECODER.decode(text)
    except (_RepeatedKeyError, RecursionError):
        raise ValueError("a key is given twice, or the nesting is too deep") from None


class _Cursor:
    """A position in text that arrives in pieces, since `json` parses only what is in memory."""

    def __init__(self, pieces: Iterator[str], name: str) -> None:
        self._pieces = pieces
        self._name = name
        self._text = ""  # the lines in hand
        self._at = 0
        self._line = 1

    def peek(self) -> str:
        """Move to the next character that is not a space, and return it. Nothing at the end."""
        while True:
            found = self._text[self._at : self._at + 1]
            if found.isspace() or found == "\ufeff":  # files joined with `cat` keep their byte-order marks
                self._line += found == "\n"
                self._at += 1
            elif found or not self._read_on():
                return found

    def take(self, character: str) -> bool:
        if self.peek() != character:
            return False
        self._at += 1
        return True

    def value(self) -> Document:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                break
            except json.JSONDecodeError as error:
                if error.pos < len(self._text) or not self._read_on():
                    raise self._syntax_error(error) from None
            except _RepeatedKeyError as error:
                raise self.error(f"'{error}' is given twice in this record. Keep one.") from None
            except RecursionError:
                raise self.error(TOO_DEEP) from None
        if isinstance(value, _NESTED) and _deeper_than(value, MAX_DEPTH):
            raise self.error(TOO_DEEP)
        record = Document(value, self._name, Place(self._line))
        self._move_to(end)
        return record

    def error(self, message: str) -> InputError:
        return InputError(message, f"{self._name}:{self._line}")

    def _syntax_error(self, error: json.JSONDecodeError) -> InputError:
        message = f"This is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}."
        first_line = self._line
        self._move_to(error.pos)
        if self._line != first_line:  # a record that is cut short is only found out on the next line
            message += f" The record starts on line {first_line}."
        return self.error(message + _ADVICE.get(self._text[error.pos : error.pos + 1], ""))

    def _read_on(self) -> bool:
        """Drop the lines that are done, and at least double the rest, so that a long value is parsed few times."""
        start = self._text.rfind("\n", 0, self._at) + 1
        more, size = [], 0
        for piece in self._pieces:
            more.append(piece)
            size += len(piece)
            if size > len(self._text) - start:
                break
        if size:
            self._text = "".join([self._text[start:], *more])
            self._at -= start
        return size > 0

    def _move_to(self, position: int) -> None:
        self._line += self._text.count("\n", self._at, position)
        self._at = position


def _deeper_than(value: Any, depth: int) -> bool:
    if isinstance(value, dict):
        value = value.values()
    for item in value:  # noqa: SIM110  # faster than `any`, and run on every row
        if isinstance(item, _NESTED) and (depth < 1 or _deeper_than(item, depth - 1)):
            return True
    return False
