"""YAML events built into plain values, within limits, remembering the line of each.

PyYAML's own loader follows YAML 1.1, where `no` is false, `0123` is 83 and `12:30` is 750. Here a bare scalar is
null, true, false or a number as JSON would write it, and anything else is the text as written.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from orchestrator.errors import InputError

MAX_DEPTH = 40
MAX_ALIASED_VALUES = 200_000
MAX_ALIASED_CHARACTERS = 20_000_000

_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_BOOLEANS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,39})")
_DECIMAL = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]{0,39})(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_CURLY_QUOTED = re.compile(r"“[^“”]*”|‘[^‘’]*’")
_TAG_PREFIX = "tag:yaml.org,2002:"
_PLAIN_TAGS = frozenset(_TAG_PREFIX + kind for kind in ("str", "int", "float", "bool", "null", "map", "seq"))


@dataclass(slots=True)
class Place:
    line: int
    children: dict[str | int, "Place"] | None = None
    spelling: str | None = None  # of a number or a boolean, as written


@dataclass(slots=True)
class _Anchor:
    value: Any
    place: Place
    values: int
    characters: int
    height: int


class TreeBuilder:
    def __init__(self, events: Iterator[Any], name: str, *, all_text: bool) -> None:
        self._events = events
        self._name = name
        self._all_text = all_text
        self._anchors: dict[str, _Anchor] = {}
        self._values = self._characters = self._deepest = 0
        self._aliased_values = self._aliased_characters = 0

    def document(self) -> tuple[Any, Place]:
        value, place = None, Place(1)
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                following = self._node(next(self._events), 0)
                if value is None:
                    value, place = following
                elif following[0] is not None:
                    raise self._error("A second YAML document starts here. Keep one to a file.", event)
        return value, place

    def _node(self, event: Any, depth: int) -> tuple[Any, Place]:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if event.tag is not None and event.tag not in _PLAIN_TAGS:
            tag = event.tag.replace(_TAG_PREFIX, "!!")
            raise self._error(f"The tag {tag} is not allowed. Put text that starts with ! in quotes.", event)
        self._check_depth(depth, event)
        values, characters, deepest = self._values, self._characters, self._deepest
        self._values += 1
        self._deepest = depth
        if isinstance(event, yaml.ScalarEvent):
            value, place = self._scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value, place = self._sequence(event, depth)
        else:
            value, place = self._mapping(event, depth)
        if event.anchor:
            size = (self._values - values, self._characters - characters, self._deepest - depth)
            self._anchors[event.anchor] = _Anchor(value, place, *size)
        self._deepest = max(deepest, self._deepest)
        return value, place

    def _alias(self, event: Any, depth: int) -> tuple[Any, Place]:
        anchor = self._anchors.get(event.anchor)
        if anchor is None:
            raise self._error(
                f"No anchor &{event.anchor} ends before this alias. Quote text that starts with *.", event
            )
        self._check_depth(depth + anchor.height, event)
        self._deepest = max(self._deepest, depth + anchor.height)
        self._values += anchor.values
        self._characters += anchor.characters
        self._aliased_values += anchor.values
        self._aliased_characters += anchor.characters
        if self._aliased_values > MAX_ALIASED_VALUES or self._aliased_characters > MAX_ALIASED_CHARACTERS:
            raise self._error(
                f"Aliases expand past the limit of {MAX_ALIASED_VALUES:,} values or "
                f"{MAX_ALIASED_CHARACTERS:,} characters. Use fewer of them.",
                event,
            )
        return _copy(anchor.value), Place(_line(event), anchor.place.children, anchor.place.spelling)

    def _scalar(self, event: Any) -> tuple[Any, Place]:
        text: str = event.value
        self._characters += len(text)
        place = Place(_line(event))
        if event.tag == _TAG_PREFIX + "str" or (event.style and event.tag is None):
            return text, place
        if text in _NULLS:
            return None, place
        if self._all_text:
            return text, place
        if _CURLY_QUOTED.fullmatch(text):
            raise self._error("Curly quotes do not quote anything in YAML. Use straight ones.", event)
        value = _typed(text)
        if value is not text:
            place.spelling = text
        return value, place

    def _sequence(self, start: Any, depth: int) -> tuple[Any, Place]:
        items: list[Any] = []
        places: dict[str | int, Place] = {}
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            item, places[len(items)] = self._node(event, depth + 1)
            items.append(item)
        return items, Place(_line(start), places)

    def _mapping(self, start: Any, depth: int) -> tuple[Any, Place]:
        mapping: dict[str, Any] = {}
        places: dict[str | int, Place] = {}
        merges: list[tuple[Any, Place]] = []
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._key(event, depth)
            if key in mapping:
                raise self._error(f"'{key}' is given twice, first on line {places[key].line}. Keep one.", event)
            value, place = self._node(next(self._events), depth + 1)
            if key == "<<" and not getattr(event, "style", None):
                listed = zip(value, (place.children or {}).values(), strict=True) if isinstance(value, list) else None
                merges.extend(listed or [(value, place)])
            else:
                mapping[key], places[key] = value, Place(_line(event), place.children, place.spelling)
        for merged, place in merges:
            if not isinstance(merged, dict):
                raise InputError("Only mappings can be merged with <<.", f"{self._name}:{place.line}")
            for key in merged:
                if key not in mapping:
                    mapping[key], places[key] = merged[key], (place.children or {})[key]
        return mapping, Place(_line(start), places)

    def _key(self, event: Any, depth: int) -> str:
        key, place = self._node(event, depth + 1)
        if isinstance(key, dict | list):
            raise self._error("A key must be plain text. Put text that starts with { or [ in quotes.", event)
        return place.spelling or (key if key is not None else getattr(event, "value", ""))

    def _check_depth(self, depth: int, event: Any) -> None:
        if depth > MAX_DEPTH:
            raise self._error(f"The nesting is deeper than the limit of {MAX_DEPTH} levels.", event)

    def _error(self, message: str, event: Any) -> InputError:
        return InputError(message, f"{self._name}:{_line(event)}")


def _typed(text: str) -> Any:
    if text in _BOOLEANS:
        return _BOOLEANS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and math.isfinite(number := float(text)):
        return number
    return text


def _copy(value: Any) -> Any:
    """Each use of an alias gets its own containers, so that changing one cannot change another."""
    if isinstance(value, dict):
        return {key: _copy(item) for key, item in value.items()}
    return [_copy(item) for item in value] if isinstance(value, list) else value


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
