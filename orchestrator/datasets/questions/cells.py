"""The cells of a question file, parsed and never evaluated."""

import ast
import re
import warnings
from typing import Any

from orchestrator.datasets.numbers import canonical_number
from orchestrator.datasets.sample import Gender
from orchestrator.datasets.selection import MAX_K
from orchestrator.errors import InputError
from orchestrator.files.rows import Row
from orchestrator.files.text import tidy

MAX_LITERAL_CHARACTERS = 100_000

_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NULL!|DIV/0!|VALUE!|REF!|NAME\?|NUM!|SPILL!|ERROR!)|#{4,}")
_PLAIN_K = re.compile(r"[1-9][0-9]{0,8}")
_NO_VALUE = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "\\n", "-", "–", "—"})
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_GENDERS: dict[str, Gender] = {"male": "male", "m": "male", "female": "female", "f": "female"}
_SHOWN_CHARACTERS = 60


def fault(row: Row, column: str, expected: str) -> InputError:
    found = str(row.cells.get(column, ""))
    shown = found if len(found) <= _SHOWN_CHARACTERS else f"{found[:_SHOWN_CHARACTERS]}..."
    return InputError(f"'{column}' should be {expected}, but is {shown!a}.", row.where)


def text(row: Row, column: str | None) -> str:
    """Empty where the file has no such column, or the cell is blank."""
    if column is None or (value := row.cells.get(column)) is None:
        return ""
    if not isinstance(value, str):
        if isinstance(value, bool):
            return str(value).lower()
        raise fault(row, column, "one piece of text")
    if value[:1] == "#" and _SPREADSHEET_ERROR.fullmatch(value):
        raise fault(row, column, "a value and not a spreadsheet's error")
    try:
        return tidy(value)
    except ValueError as error:
        raise InputError(f"'{column}': {error}", row.where) from None


def has_value(row: Row, column: str) -> bool:
    """R, pandas and databases write a word for a blank. That is safe to assume only where no text belongs."""
    value = row.cells.get(column)
    return bool(value) and not (isinstance(value, str) and value.strip().lower() in _NO_VALUE)


def k_value(row: Row) -> int | None:
    if not has_value(row, "k"):
        return None
    if _PLAIN_K.fullmatch(written := text(row, "k")):
        return int(written)
    # pandas and spreadsheets write 2.0 or 2,00. With three zeros it could be thousands.
    written = re.sub(r"[.,]0{1,2}$", "", written).lstrip("'0")
    digits = canonical_number(written) or ""
    if not digits.isdigit() or re.search(r"\.000$", written) or not 1 <= int(digits) <= MAX_K:
        raise fault(row, "k", f"a whole number from 1 to {MAX_K:,}")
    return int(digits)


def literal(row: Row, column: str, expected: str) -> Any:
    """A list or mapping, which a CSV cell holds as Python or JSON would print it."""
    if not isinstance(row.cells[column], str):
        return row.cells[column]
    written = text(row, column)
    if len(written) > MAX_LITERAL_CHARACTERS:
        raise fault(row, column, f"at most {MAX_LITERAL_CHARACTERS:,} characters long")
    for spelling in (written, written.translate(_STRAIGHT_QUOTES)):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about odd backslashes
                return ast.literal_eval(" ".join(spelling.split()))
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError, OverflowError):
            continue
    raise fault(row, column, expected)


def names(row: Row, column: str, value: Any, count: int | None, expected: str) -> tuple[str, ...]:
    """`value` as `count` pieces of text."""
    if not isinstance(value, list | tuple) or count not in (None, len(value)):
        raise fault(row, column, expected)
    found = tuple(text(Row(row.where, {column: item}), column).strip("[]") for item in value)
    if not all(found):
        raise fault(row, column, expected)
    return found


def query(row: Row) -> tuple[str, str]:
    expected = "two different names, such as ('Ann', 'Bob')"
    value = row.cells["query"]
    if isinstance(value, str) and not re.match(r"""\s*[(\[]?\s*['"‘“]""", value):
        value = value.strip("()[] ").split(",")
    else:
        value = literal(row, "query", expected)
    a, b = names(row, "query", value, 2, expected)
    if a == b:
        raise fault(row, "query", expected)
    return a, b


def genders(row: Row) -> list[tuple[str, Gender]]:
    """In the order given, which in CLUTRR numbers the people."""
    expected = "names with their genders, such as Ann:female,Bob:male"
    value = row.cells["genders"]
    if isinstance(value, str) and not value.lstrip().startswith("{"):
        pairs: list[Any] = [part.split(":") for part in value.split(",")]
    elif isinstance(value := literal(row, "genders", expected), dict):
        pairs = list(value.items())
    else:
        raise fault(row, "genders", expected)
    people = [names(row, "genders", pair, 2, expected) for pair in pairs]
    if any(gender.lower() not in _GENDERS for _, gender in people):
        raise fault(row, "genders", expected)
    return [(name, _GENDERS[gender.lower()]) for name, gender in people]
