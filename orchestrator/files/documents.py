"""Structured files read safely, with the line of every value, and checked against a pydantic model."""

import copy
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, get_args

import pydantic
import yaml
from pydantic_core import ErrorDetails

from orchestrator.errors import InputError, suggestion
from orchestrator.files.text import read_text, unify_line_ends, without_fence
from orchestrator.files.yaml_tree import MAX_DEPTH, Place, TreeBuilder

MAX_YAML_BYTES = 2_000_000

Key = str | int
M = TypeVar("M", bound=pydantic.BaseModel)

_PARSER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_ODD_SPACE = re.compile(r"[\u00a0\u2000-\u200b\u202f\u3000\ufeff]")
_EXPECTED = {
    "string_type": "text",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "float_type": "a number",
    "float_parsing": "a number",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "list_type": "a list",
    "tuple_type": "a list",
    "dict_type": "a mapping of names to values",
    "model_type": "a mapping of names to values",
    "model_attributes_type": "a mapping of names to values",
}
_SHOWN_CHARACTERS = 60


@dataclass(frozen=True, slots=True)
class Document:
    data: Any
    name: str
    root: Place | None = field(default=None, repr=False)  # None where the data came from no file

    def where(self, *keys: Key) -> str:
        """`file:line` of that key path, or of its nearest ancestor."""
        place = self._nearest(keys)
        return f"{self.name}:{place.line}" if place else self.name

    def part(self, *keys: Key) -> "Document":
        """The value at that key path, as a document that still knows its lines."""
        data = self.data
        for key in keys:
            data = data[key]
        return Document(data, self.name, self._nearest(keys))

    def spelling(self, *keys: Key) -> str | None:
        """How the number or boolean at that key path was written."""
        place = self._nearest(keys)
        return place.spelling if place else None

    def _nearest(self, keys: Sequence[Key]) -> Place | None:
        place = self.root
        for key in keys:
            if place is None or not place.children or key not in place.children:
                break
            place = place.children[key]
        return place


def read_yaml(path: Path, *, all_text: bool = False) -> Document:
    return parse_yaml(read_text(path, max_bytes=MAX_YAML_BYTES), str(path), all_text=all_text)


def parse_yaml(text: str, name: str, *, all_text: bool = False, max_bytes: int | None = MAX_YAML_BYTES) -> Document:
    """With `all_text`, numbers and booleans stay as they were written."""
    if max_bytes is not None and len(text) > max_bytes:
        raise InputError(f"The file is over the limit of {max_bytes:,} bytes for its kind.", name)
    text = without_fence(unify_line_ends(text))
    try:
        data, root = TreeBuilder(iter(yaml.parse(text, _PARSER)), name, all_text=all_text).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, name) from None
    except (yaml.YAMLError, UnicodeError):
        odd = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, odd.start() if odd else 0) + 1
        shown = f" (U+{ord(odd[0]):04X})" if odd else ""
        raise InputError(f"YAML does not allow a control character{shown}. Remove it.", f"{name}:{line}") from None
    return Document(data, name, root)


def _syntax_error(error: yaml.MarkedYAMLError, text: str, name: str) -> InputError:
    lines = text.split("\n")
    mark = error.problem_mark or error.context_mark
    index = min(mark.line if mark else 0, len(lines) - 1)
    line = lines[index]
    opened = min(error.context_mark.line, index) if error.context_mark else index
    if "nesting depth" in (error.problem or ""):  # newer versions of libyaml look ahead and stop first
        return InputError(f"The nesting is deeper than the limit of {MAX_DEPTH} levels.", f"{name}:{index + 1}")
    if "\t" in line[: len(line) - len(line.lstrip())]:
        advice = "Indent with spaces, not tabs."
    elif odd := next((at for at in (index, opened, index - 1) if at >= 0 and _ODD_SPACE.search(lines[at])), -1) + 1:
        advice = f"Line {odd} holds a no-break or invisible space. Retype it."
    elif re.search(r"[“”‘]", line):
        advice = "Curly quotes do not quote anything in YAML. Use straight ones."
    elif re.search(r"[:\-\[,] *[{@`%]", line):
        advice = "Check the brackets, and put text that starts with {, @, ` or % in quotes."
    else:
        advice = "Check the indentation, brackets and quotes, and put text that holds ': ' in quotes."
    context = f" ({error.context} from line {opened + 1})" if error.context and opened != index else ""
    return InputError(f"This is not valid YAML: {error.problem}{context}. {advice}", f"{name}:{index + 1}")


def validated(model: type[M], document: Document) -> M:
    """The document as `model`. A bare number where the model wants text is taken as it was written."""
    data = document.data
    if data is None:
        raise InputError("The file is empty.", document.name)
    while True:
        try:
            return model.model_validate(data)
        except pydantic.ValidationError as failure:
            errors = failure.errors(include_url=False)
        if data is document.data:
            data = copy.deepcopy(data)
        if not [error for error in errors if _respell(error, data, document)]:
            raise _input_error(model, errors, data, document)


def _respell(error: ErrorDetails, data: Any, document: Document) -> bool:
    if error["type"] != "string_type" or not isinstance(error["input"], int | float):
        return False
    keys, value = _follow(data, error["loc"])
    if not keys or not isinstance(value, int | float) or (spelling := document.spelling(*keys)) is None:
        return False
    _follow(data, keys[:-1])[1][keys[-1]] = spelling
    return True


def _follow(data: Any, location: Sequence[Key]) -> tuple[list[Key], Any]:
    """The part of a pydantic location that is in the data (it also names union members), and the value there."""
    keys: list[Key] = []
    for key in location:
        in_list = isinstance(data, list) and isinstance(key, int) and key < len(data)
        if in_list or (isinstance(data, dict) and key in data):
            keys.append(key)
            data = data[key]
    return keys, data


def _input_error(model: type[M], errors: list[ErrorDetails], data: Any, document: Document) -> InputError:
    # A mistyped field is also a missing one, and of a union's members the one that got furthest was the one meant.
    first = _follow(data, errors[0]["loc"])[0]
    related = [error for error in errors if _follow(data, error["loc"])[0][: len(first)] == first]
    error = max(related, key=lambda each: (each["type"] == "extra_forbidden", len(_follow(data, each["loc"])[0])))
    if error["type"] != "extra_forbidden" and errors[0]["type"] == "missing":
        error = errors[0]
    keys = _follow(data, error["loc"])[0]
    where = document.where(*keys)
    if error["type"] == "extra_forbidden":
        name = str(error["loc"][-1])
        known = list(dict.fromkeys(_fields_at(model, error["loc"][:-1])))
        advice = _odd_character(name) or suggestion(name.lower(), known)
        advice = advice or (f" The fields are: {', '.join(known)}." if known else "")
        return InputError(f"{_path(keys[:-1])}Unknown field '{name}'.{advice}", where)
    is_blank = error["type"] == "missing" and keys[-1:] == list(error["loc"][-1:])
    return InputError(_path(keys[:-1] if is_blank else keys) + _explain(error), where)


def _explain(error: ErrorDetails) -> str:
    kind, given = error["type"], error["input"]
    if kind == "missing":
        last = error["loc"][-1]
        return f"The field '{last}' is missing." if isinstance(last, str) else f"Item {last + 1} is missing."
    if kind in ("value_error", "assertion_error"):
        message = error["msg"].split(", ", 1)[-1]
        return message if message.endswith((".", "?")) else f"{message}."
    if kind == "literal_error":
        choices = str(error.get("ctx", {}).get("expected", ""))
        advice = _odd_character(given) or suggestion(str(given).lower(), re.findall(r"'([^']*)'", choices))
        return f"Expected {choices}, but found {_shown(given)}.{advice}"
    if kind in _EXPECTED:
        braces = kind == "string_type" and isinstance(given, dict)
        advice = " Put text that starts with { or holds ': ' in quotes." if braces else _odd_character(given)
        return f"Expected {_EXPECTED[kind]}, but found {_shown(given)}.{advice}"
    message = error["msg"].replace("Input should", "This should").replace(" after validation", "")
    return f"{message}." if isinstance(given, dict | list | tuple) else f"{message}, but found {_shown(given)}."


def _odd_character(given: Any) -> str:
    if isinstance(given, str) and _ODD_SPACE.search(given):
        return " It holds a no-break or invisible space. Retype it."
    return ""


def _shown(value: Any) -> str:
    if value is None:
        return "nothing"
    if isinstance(value, dict | list | tuple):
        return "a mapping" if isinstance(value, dict) else "a list"
    text = repr(value)
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}..."


def _path(keys: Sequence[Key]) -> str:
    path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")
    return f"{path}: " if path else ""


def _fields_at(model: type[pydantic.BaseModel], location: Sequence[Key]) -> Iterator[str]:
    """The field names of whichever models can stand at `location` under `model`."""
    fields = {info.alias or name: info for name, info in model.model_fields.items()}
    for index, key in enumerate(location):
        if isinstance(key, str) and key in fields:
            for inner in _models_in(fields[key].annotation):
                yield from _fields_at(inner, location[index + 1 :])
            return
    yield from fields


def _models_in(annotation: Any) -> Iterator[type[pydantic.BaseModel]]:
    if arguments := get_args(annotation):
        for argument in arguments:
            yield from _models_in(argument)
    elif isinstance(annotation, type) and issubclass(annotation, pydantic.BaseModel):
        yield annotation
