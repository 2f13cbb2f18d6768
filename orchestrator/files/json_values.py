"""JSON and JSON Lines, with the line of each record. Numbers stay as they were written."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from orchestrator.errors import InputError
from orchestrator.files.documents import Document, parse_yaml
from orchestrator.files.yaml_tree import MAX_DEPTH, Place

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


def json_records(text: str, name: str) -> list[Document]:
    """The values of a JSON Lines file, or the items of a JSON list, or its one other value."""
    return list(_Scanner(text, name).records())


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
    def __init__(self, text: str, name: str) -> None:
        self._text = text
        self._name = name
        self._at = 0
        self._line = 1

    def records(self) -> Iterator[Document]:
        while self._next():
            if self._next() == "[":
                yield from self._items()
            else:
                yield self._value()
            self._take(",")

    def _items(self) -> Iterator[Document]:
        self._take("[")
        while not self._take("]"):
            yield self._value()
            if not self._take(",") and self._next() != "]":
                raise InputError("This is not valid JSON: a comma or ] is missing.", f"{self._name}:{self._line}")

    def _value(self) -> Document:
        self._next()
        line = self._line
        try:
            value, end = _DECODER.raw_decode(self._text, self._at)
        except json.JSONDecodeError as error:
            # A record that is cut short is only found out on the next line.
            start = f" The record starts on line {line}." if error.lineno != line else ""
            message = f"This is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}.{start}"
            raise InputError(message + self._advice(error), f"{self._name}:{error.lineno}") from None
        except _RepeatedKeyError as error:
            raise InputError(f"'{error}' is given twice in this record. Keep one.", f"{self._name}:{line}") from None
        except RecursionError:
            raise self._too_deep(line) from None
        if _deeper_than(value, MAX_DEPTH):
            raise self._too_deep(line)
        self._advance(end)
        return Document(value, self._name, Place(line))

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
        space = _SPACE.match(self._text, self._at)
        self._advance(space.end() if space else self._at)
        return self._text[self._at : self._at + 1]

    def _take(self, character: str) -> bool:
        found = self._next() == character
        self._at += found
        return found

    def _advance(self, end: int) -> None:
        self._line += self._text.count("\n", self._at, end)
        self._at = end


def _deeper_than(value: Any, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    return depth < 0 or any(
        _deeper_than(item, depth - 1) for item in (value.values() if isinstance(value, dict) else value)
    )
