"""YAML as plain values, within limits, with the line of each.

PyYAML's own loaders follow YAML 1.1, where `no` is false, `0123` is 83 and `12:30` is 750. So only its `compose` is
used: here a bare scalar is null, true, false or a number as JSON would write it, and otherwise the text as written.
"""

import math
import re
from dataclasses import dataclass
from functools import partial
from typing import Any

import yaml

from orchestrator.errors import InputError

MAX_DEPTH = 40
MAX_ALIASED_VALUES = 200_000
MAX_ALIASED_CHARACTERS = 20_000_000

TOO_DEEP = f"The nesting is deeper than the limit of {MAX_DEPTH} levels."
ODD_SPACE = re.compile(r"[\u00a0\u2000-\u200b\u202f\u3000\ufeff]")

_PARSER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_BOOLEANS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,39})")
_DECIMAL = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]{0,39})(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_CURLY_QUOTED = re.compile(r"“[^“”]*”|‘[^‘’]*’")
_USE_STRAIGHT_QUOTES = "Curly quotes do not quote anything in YAML. Use straight ones."
_TAG_PREFIX = "tag:yaml.org,2002:"
_PLAIN_TAGS = frozenset(_TAG_PREFIX + kind for kind in ("str", "int", "float", "bool", "null", "map", "seq"))
_UNTAGGED = "?"


@dataclass(slots=True)
class Place:
    """Where a value stands in its file, and where its parts do."""

    line: int
    children: dict[str | int, "Place"] | None = None
    spelling: str | None = None  # of a number or a boolean, as written


def yaml_tree(text: str, name: str, *, all_text: bool) -> tuple[Any, Place]:
    builder = _Builder(name, all_text)
    value, place = None, Place(1)
    try:
        for node in yaml.compose_all(text, partial(_Composer, name)):  # type: ignore[arg-type]
            following = builder.build(node, 0)
            if value is None:
                value, place = following
            elif following[0] is not None:
                raise _error("A second YAML document starts here. Keep one to a file.", name, node)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, name) from None
    except (yaml.YAMLError, UnicodeError):
        odd = yaml.reader.Reader.NON_PRINTABLE.search(text)
        if odd is None:
            raise InputError("YAML does not allow a control character. Remove it.", name) from None
        line = text.count("\n", 0, odd.start()) + 1
        message = f"YAML does not allow a control character (U+{ord(odd[0]):04X}). Remove it."
        raise InputError(message, f"{name}:{line}") from None
    return value, place


class _Composer(yaml.composer.Composer, yaml.resolver.BaseResolver):
    """PyYAML's composer over libyaml's parser. The composer in C has no limit on depth, and would crash."""

    def __init__(self, name: str, text: str) -> None:
        super().__init__()
        parser: Any = _PARSER(text)
        self.check_event, self.peek_event, self.get_event = parser.check_event, parser.peek_event, parser.get_event
        self.dispose = parser.dispose
        self._name = name
        self._depth = 0

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        return _UNTAGGED

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        if self._depth > MAX_DEPTH:
            raise _error(TOO_DEEP, self._name, event)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors or self.anchors[event.anchor].end_mark is None:
                message = f"No anchor &{event.anchor} ends before this alias. Quote text that starts with *."
                raise _error(message, self._name, event)
        elif event.tag is not None and event.tag not in _PLAIN_TAGS:
            tag = event.tag.replace(_TAG_PREFIX, "!!")
            raise _error(f"The tag {tag} is not allowed. Put text that starts with ! in quotes.", self._name, event)
        else:
            self.anchors.pop(event.anchor, None)  # YAML lets an anchor be defined again, and PyYAML does not
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node


class _Builder:
    """Turns nodes into values. An alias is built again at each use, so that no two values share a container."""

    def __init__(self, name: str, all_text: bool) -> None:
        self._name = name
        self._all_text = all_text
        self._met: set[yaml.Node] = set()
        self._aliased_values = 0
        self._aliased_characters = 0

    def build(self, node: Any, depth: int) -> tuple[Any, Place]:
        if depth > MAX_DEPTH:
            raise _error(TOO_DEEP, self._name, node)
        if node in self._met:
            self._count_aliased(node)
        self._met.add(node)
        if isinstance(node, yaml.ScalarNode):
            return self._scalar(node)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth)
        items = [self.build(item, depth + 1) for item in node.value]
        places: dict[str | int, Place] = {index: place for index, (_, place) in enumerate(items)}
        return [value for value, _ in items], Place(_line(node), places)

    def _count_aliased(self, node: yaml.Node) -> None:
        self._aliased_values += 1
        if isinstance(node, yaml.ScalarNode):
            self._aliased_characters += len(node.value)
        if self._aliased_values > MAX_ALIASED_VALUES or self._aliased_characters > MAX_ALIASED_CHARACTERS:
            limit = f"{MAX_ALIASED_VALUES:,} values or {MAX_ALIASED_CHARACTERS:,} characters"
            raise _error(f"Aliases expand past the limit of {limit}. Use fewer of them.", self._name, node)

    def _scalar(self, node: yaml.ScalarNode) -> tuple[Any, Place]:
        text, place = node.value, Place(_line(node))
        if node.tag == _TAG_PREFIX + "str" or (node.style and node.tag == _UNTAGGED):
            return text, place
        if text in _NULLS:
            return None, place
        if self._all_text:
            return text, place
        if _CURLY_QUOTED.fullmatch(text):
            raise _error(_USE_STRAIGHT_QUOTES, self._name, node)
        value = _typed(text)
        if value is not text:
            place.spelling = text
        return value, place

    def _mapping(self, node: yaml.MappingNode, depth: int) -> tuple[Any, Place]:
        mapping: dict[str, Any] = {}
        places: dict[str | int, Place] = {}
        merges = []
        for key_node, value_node in node.value:
            self.build(key_node, depth + 1)  # a key is kept as written, but has the same checks and limits
            key = key_node.value
            if not isinstance(key, str):
                message = "A key must be plain text. Put text that starts with { or [ in quotes."
                raise _error(message, self._name, key_node)
            if key in mapping:
                message = f"'{key}' is given twice, first on line {places[key].line}. Keep one."
                raise _error(message, self._name, key_node)
            if key != "<<" or key_node.style:
                mapping[key], places[key] = self.build(value_node, depth + 1)
                places[key].line = _line(key_node)
            elif isinstance(value_node, yaml.SequenceNode):
                merges += [(key_node, merged) for merged in value_node.value]
            else:
                merges.append((key_node, value_node))
        for key_node, merged_node in merges:
            merged, place = self.build(merged_node, depth + 1)
            if not isinstance(merged, dict) or place.children is None:
                raise _error("Only mappings can be merged with <<.", self._name, key_node)
            for key in merged:
                mapping.setdefault(key, merged[key])
                places.setdefault(key, place.children[key])
        return mapping, Place(_line(node), places)


def _typed(text: str) -> Any:
    if text in _BOOLEANS:
        return _BOOLEANS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return text


def _line(node_or_event: Any) -> int:
    return int(node_or_event.start_mark.line) + 1


def _error(message: str, name: str, node_or_event: Any) -> InputError:
    return InputError(message, f"{name}:{_line(node_or_event)}")


def _syntax_error(error: yaml.MarkedYAMLError, text: str, name: str) -> InputError:
    lines = text.split("\n")
    mark = error.problem_mark or error.context_mark
    index = min(mark.line if mark else 0, len(lines) - 1)
    where = f"{name}:{index + 1}"
    if "nesting depth" in (error.problem or ""):  # newer versions of libyaml look ahead and stop first
        return InputError(TOO_DEEP, where)
    opened, context = index, ""
    if error.context_mark and error.context_mark.line < index:
        opened = error.context_mark.line
        context = f" ({error.context} from line {opened + 1})"
    return InputError(f"This is not valid YAML: {error.problem}{context}. {_advice(lines, index, opened)}", where)


def _advice(lines: list[str], index: int, opened: int) -> str:
    """What to do about a syntax error in `lines[index]`, within something that began in `lines[opened]`."""
    if re.match(r"\s*\t", lines[index]):
        return "Indent with spaces, not tabs."
    for near in (index, opened, max(index - 1, 0)):
        if ODD_SPACE.search(lines[near]):
            return f"Line {near + 1} holds a no-break or invisible space. Retype it."
    if re.search(r"[“”‘]", lines[index]):
        return _USE_STRAIGHT_QUOTES
    if re.search(r"[:\-\[,] *[{@`%]", lines[index]):
        return "Check the brackets, and put text that starts with {, @, ` or % in quotes."
    return "Check the indentation, brackets and quotes, and put text that holds ': ' in quotes."
