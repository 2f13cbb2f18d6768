"""The values in a row's cells, parsed and never evaluated."""

import ast
import re
import warnings
from contextlib import suppress
from typing import Any

from orchestrator.errors import InputError
from orchestrator.files.json_values import json_cell
from orchestrator.files.text import tidy
from orchestrator.model.question_rows import Row

MAX_LITERAL_CHARACTERS = 100_000

_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NULL!|DIV/0!|VALUE!|REF!|NAME\?|NUM!|SPILL!|ERROR!)|#{4,}")
_NO_VALUE = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "\\n", "-", "–", "—"})
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_COMMA_BETWEEN_QUOTES = re.compile(r"""['"]\s*,\s*['"]""")
_SPACE_BETWEEN_QUOTES = re.compile(r"""(?<=[^\s\[])(['"])\s+(['"])""")
_SHOWN_CHARACTERS = 60


def cell_error(row: Row, column: str, expected: str, advice: str = "") -> InputError:
    """The error for a cell that is not what `expected` describes."""
    found = str(row.cells.get(column, ""))
    shown = found if len(found) <= _SHOWN_CHARACTERS else f"{found[:_SHOWN_CHARACTERS]}..."
    return InputError(f"'{column}' should be {expected}, but is {shown!a}. {advice}".rstrip(), row.where)


def text(row: Row, column: str | None) -> str:
    """A cell's text. It is empty where the file has no such column, or the cell is blank."""
    if column is None:
        return ""
    value = row.cells.get(column)
    if not isinstance(value, str):
        if value is None:
            return ""
        if isinstance(value, bool):
            return str(value).lower()
        raise cell_error(row, column, "one piece of text")
    if value[:1] == "#" and _SPREADSHEET_ERROR.fullmatch(value):
        raise cell_error(row, column, "a value and not a spreadsheet's error")
    try:
        return tidy(value)
    except ValueError as error:
        raise InputError(f"'{column}': {error}", row.where) from None


def item_text(row: Row, column: str, item: Any) -> str:
    """The text of an item inside a cell. It may be a number, where the cell was text that spelled a list."""
    if type(item) in (int, float):
        try:
            item = str(item)
        except ValueError:  # Python prints no integer of thousands of digits
            raise cell_error(row, column, "free of numbers this long") from None
    return text(Row(row.where, {column: item}), column)


def texts(row: Row, column: str) -> list[str]:
    """The items of a cell that holds a list, or else its one piece of text."""
    value = literal_or_text(row, column) if column in row.cells else None
    items = value if isinstance(value, list) else [value]
    return list(filter(None, (item_text(row, column, item) for item in items)))


def has_value(row: Row, column: str) -> bool:
    """Whether a cell is filled. R and pandas write a word such as NA for a blank, so don't ask this of free text."""
    value = row.cells.get(column)
    return bool(value) and not (isinstance(value, str) and value.strip().lower() in _NO_VALUE)


def literal(row: Row, column: str, expected: str) -> Any:
    """A list or mapping, which a CSV cell holds as Python or JSON would print it."""
    if not isinstance(row.cells[column], str):
        return row.cells[column]
    written = text(row, column)
    if len(written) > MAX_LITERAL_CHARACTERS:
        raise cell_error(row, column, f"at most {MAX_LITERAL_CHARACTERS:,} characters long")
    # pandas saves an array with no commas, and Python would join its items into one.
    if not _COMMA_BETWEEN_QUOTES.search(written):
        written = _SPACE_BETWEEN_QUOTES.sub(r"\1, \2", written)
    for spelling in (written, written.translate(_STRAIGHT_QUOTES)):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about odd backslashes
                return ast.literal_eval(" ".join(spelling.split()))
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError, OverflowError):
            continue
    raise cell_error(row, column, expected)


def literal_or_text(row: Row, column: str) -> Any:
    value = row.cells[column]
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(InputError):
            return literal(row, column, "a list")
    return value


def mapping(row: Row, column: str) -> dict[str, Any]:
    """The mapping in a cell. It is empty where the cell is blank."""
    value = row.cells.get(column) or {}
    if isinstance(value, str):
        with suppress(ValueError):
            value = json_cell(value)
    if not isinstance(value, dict):
        raise cell_error(row, column, "a mapping of names to values")
    return value


def names(row: Row, column: str, value: Any, count: int | None, expected: str) -> tuple[str, ...]:
    """`value` as `count` pieces of text."""
    if not isinstance(value, list | tuple) or count not in (None, len(value)):
        raise cell_error(row, column, expected)
    found = tuple(item_text(row, column, item).strip("[]") for item in value)
    if not all(found):
        raise cell_error(row, column, expected)
    return found
