"""Structured files read safely, with the line of every value, and checked against a pydantic model."""

import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import pydantic
from pydantic_core import ErrorDetails

from orchestrator.errors import InputError
from orchestrator.files.field_errors import Key, describe, follow
from orchestrator.files.text import check_size, read_text, unify_line_ends, without_fence
from orchestrator.files.yaml_tree import Place, yaml_tree

MAX_YAML_BYTES = 2_000_000

M = TypeVar("M", bound=pydantic.BaseModel)


@dataclass(frozen=True, slots=True)
class Document:
    """A value from a file, which knows the line of each of its parts."""

    data: Any
    name: str
    root: Place | None = field(default=None, repr=False)  # None where the data came from no file

    def where(self, *keys: Key) -> str:
        """`file:line` of that key path, or of its nearest ancestor."""
        place = self.place(*keys)
        return f"{self.name}:{place.line}" if place else self.name

    def part(self, *keys: Key) -> "Document":
        """The value at that key path, as a document that still knows its lines."""
        data = self.data
        for key in keys:
            data = data[key]
        return Document(data, self.name, self.place(*keys))

    def list_items(self) -> list["Document"]:
        """Each item of a document that is a list."""
        return [self.part(index) for index in range(len(self.data))]

    def spelling(self, *keys: Key) -> str | None:
        """How the number or boolean at that key path was written."""
        place = self.place(*keys)
        return place.spelling if place else None

    def place(self, *keys: Key) -> Place | None:
        place = self.root
        for key in keys:
            if place is None or not place.children or key not in place.children:
                break
            place = place.children[key]
        return place


def read_yaml(path: Path, *, all_text: bool = False) -> Document:
    return parse_yaml(read_text(path, max_bytes=MAX_YAML_BYTES), str(path), all_text=all_text)


def parse_yaml(text: str, name: str, *, all_text: bool = False, max_bytes: int | None = MAX_YAML_BYTES) -> Document:
    """Parse YAML text. With `all_text`, numbers and booleans stay as they were written."""
    check_size(len(text), max_bytes, name)
    data, root = yaml_tree(without_fence(unify_line_ends(text)), name, all_text=all_text)
    return Document(data, name, root)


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
        respelled = [_respell(error, data, document) for error in errors]
        if not any(respelled):
            message, keys = describe(model, errors, data)
            raise InputError(message, document.where(*keys))


def _respell(error: ErrorDetails, data: Any, document: Document) -> bool:
    """Put a number back as it was written, if `error` is that text was wanted."""
    if error["type"] != "string_type" or not isinstance(error["input"], int | float):
        return False
    keys, value = follow(data, error["loc"])
    spelling = document.spelling(*keys)
    if not keys or not isinstance(value, int | float) or spelling is None:
        return False
    _, parent = follow(data, keys[:-1])
    parent[keys[-1]] = spelling
    return True
