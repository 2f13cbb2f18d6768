"""JSON and JSON Lines, with the line of each record. Numbers stay as they were written."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from orchestrator.errors import InputError
from orchestrator.files.documents import Document, parse_yaml
from orchestrator.files.yaml_tree import MAX_DEPTH, Place

_NESTED = (dict, list)
_SPACE = re.compile(r"[\s\ufeff]*")  # files joined with `cat` keep their byte-order marks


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


def json_records(pieces: Iterator[str], name: str) -> Iterator[Document]:
    """The values of a JSON Lines file, or the items of a JSON list, or its one other value.

    Each of `pieces` ends where a line does, so none ends inside a string or a number.
    """
    return _Scanner(pieces, name).records()


def json_cell(text: str) -> Any:
    """ValueError where `text` is not JSON."""
    try:
        return _DECODER.decode(text)
    except (_RepeatedKeyError, RecursionError):
        raise ValueError("a key is given twice, or the nesting is too deep") from None


def with_lines(document: Document, text: str) -> Document:
    """`document`, which is the whole of `text`, knowing the line of each value. JSON is nearly always YAML too."""
    try:
        return Document(document.data, document.name, parse_yaml(text, document.name, max_bytes=None).root)
    except InputError:
        return document


class _Scanner:
    def __init__(self, pieces: Iterator[str], name: str) -> None:
        self._pieces = pieces
        self._text = ""  # the lines in hand
        self._name = name
        self._at = 0
        self._line = 1

    def records(self) -> Iterator[Document]:
        while start := self._next():
            if start == "[":
                yield from self._items()
            else:
                yield self._value()
            self._take(",")

    def _items(self) -> Iterator[Document]:
        self._take("[")
        while not self._take("]"):
            self._next()
            yield self._value()
            if not self._take(",") and self._next() != "]":
                raise InputError("This is not valid JSON: a comma or ] is missing.", f"{self._name}:{self._line}")

    def _value(self) -> Document:
        line = self._line
        try:
            value, end = self._decode()
        except json.JSONDecodeError as error:
            # A record that is cut short is only found out on the next line.
            found_on = line + self._text.count("\n", self._at, error.pos)
            start = f" The record starts on line {line}." if found_on != line else ""
            message = f"This is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}.{start}"
            raise InputError(message + self._advice(error), f"{self._name}:{found_on}") from None
        except _RepeatedKeyError as error:
            raise InputError(f"'{error}' is given twice in this record. Keep one.", f"{self._name}:{line}") from None
        except RecursionError:
            raise self._too_deep(line) from None
        if isinstance(value, _NESTED) and _deeper_than(value, MAX_DEPTH):
            raise self._too_deep(line)
        self._advance(end)
        return Document(value, self._name, Place(line))

    def _decode(self) -> tuple[Any, int]:
        while True:
            try:
                return _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if error.pos < len(self._text) or not self._read_on():
                    raise

    def _read_on(self) -> bool:
        """Drop the lines that are done, and at least double the rest, so that a long value is parsed few times."""
        start = self._text.rfind("\n", 0, self._at) + 1
        more, size = [], 0
        while size <= len(self._text) - start and (piece := next(self._pieces, None)) is not None:
            more.append(piece)
            size += len(piece)
        if size:
            self._text, self._at = "".join([self._text[start:], *more]), self._at - start
        return size > 0

    def _advice(self, error: json.JSONDecodeError) -> str:
        found = self._text[error.pos : error.pos + 1]
        if not found:
            return " The file ends too soon."
        if found in "'“”‘’":
            return " Use straight double quotes."
        if found in "/#":
            return " JSON has no comments."
        return " Remove any comma before the closing bracket." if found in "}]" else ""

    def _too_deep(self, line: int) -> InputError:
        return InputError(f"The nesting is deeper than the limit of {MAX_DEPTH} levels.", f"{self._name}:{line}")

    def _next(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while True:
            found = self._text[self._at : self._at + 1]
            if not found:
                if not self._read_on():
                    return ""
            elif (found.isspace() or found == "\ufeff") and (space := _SPACE.match(self._text, self._at)):
                self._advance(space.end())
            else:
                return found

    def _take(self, character: str) -> bool:
        found = self._next() == character
        self._at += found
        return found

    def _advance(self, end: int) -> None:
        self._line += self._text.count("\n", self._at, end)
        self._at = end


def _deeper_than(value: dict[str, Any] | list[Any], depth: int) -> bool:
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, _NESTED) and (depth < 1 or _deeper_than(item, depth - 1)):
            return True
    return False
