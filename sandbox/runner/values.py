"""A program's result as plain text."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from typing import Any

from .protocol import MAX_RESULT_CHARS


class ResultTooLongError(Exception):
    def __init__(self) -> None:
        super().__init__(f"the result is longer than {MAX_RESULT_CHARS:,} characters")


def plain_text(value: object) -> str:
    """`18`, `3/4`, `uncle`; a collection becomes its items, joined by spaces."""
    words = []
    length = -1
    for word in _words(value):
        length += len(word) + 1
        if length > MAX_RESULT_CHARS:
            raise ResultTooLongError
        words.append(word)
    return " ".join(words)


def _words(value: Any) -> Iterator[str]:
    items = _items(value)
    if items is None:
        yield _scalar(value)
        return
    for item in items:
        yield from _words(item)


def _items(value: Any) -> Iterable[Any] | None:
    # A library that was never imported made none of the program's values.
    numpy, sympy = sys.modules.get("numpy"), sys.modules.get("sympy")
    if isinstance(value, (int, float, str, bytes, bytearray)):
        return None
    if isinstance(value, Set):
        return sorted(value, key=str)
    if isinstance(value, (Sequence, ValuesView)):
        return value
    if numpy and isinstance(value, numpy.ndarray):
        return (item for item in value.flat)
    if sympy and isinstance(value, (sympy.MatrixBase, sympy.NDimArray, sympy.FiniteSet, sympy.Tuple)):
        return (item for item in value)
    return None


def _scalar(value: Any) -> str:
    sympy = sys.modules.get("sympy")
    if sympy and isinstance(value, sympy.Expr) and value.is_number and value.is_real and not value.is_Rational:
        return str(float(value))  # a reader of numbers would take "2*sqrt(3)" for 2 or 3
    if isinstance(value, Mapping):
        return "{" + plain_text([f"{plain_text(key)}: {plain_text(item)}," for key, item in value.items()])[:-1] + "}"
    if isinstance(value, (bytes, bytearray)):
        return value.decode(errors="replace")
    return str(value)
