"""A table, whichever format it came in, and how its header is found."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from orchestrator.errors import InputError, suggestion
from orchestrator.files.documents import Document
from orchestrator.files.spool import Spool
from orchestrator.model.question_rows import Row
from orchestrator.units import counted

HEADER_SEARCH_ROWS = 50

GridRow = tuple[int, list[str]]  # where a row of a grid starts, and its trimmed cells


_SHOWN_CHARACTERS = 200
_IS_A_VALUE = re.compile(r"^-?[0-9.]+$|\w[?？]|(?:\S+ ){6}")  # no heading is a number, a question or a sentence


class HeaderFit(NamedTuple):
    """How well a row would serve as the header. The greater of two is the likelier header."""

    is_complete: bool  # it has every column that is needed
    known_columns: int


@dataclass(slots=True)
class DataTable:
    name: str
    columns: list[str]
    rows: Spool[Row] = field(default_factory=lambda: Spool(Row))
    notes: list[str] = field(default_factory=list)  # about whatever was skipped
    delimiter: str | None = None  # empty for a sheet of a workbook, and None where the rows are records


@dataclass(frozen=True, slots=True)
class ExpectedColumns:
    """The columns that a caller expects of a table, and what to tell the user if one is missing."""

    known: Collection[str]  # the columns that it reads
    missing: Callable[[Collection[str]], Sequence[str]]  # those that a header still lacks
    advice: str  # says which columns it needs
    never_meant: Callable[[str], bool] = lambda column: False  # not to be suggested in place of a missing one
    flatten: Callable[[Document], Iterable[Document]] = lambda record: (record,)  # makes rows of a nested record
    inherited: Collection[str] = ()  # fields of an object that wraps the rows, which belong to each of them
    remedy: Callable[[str, str], str] = lambda missing, column: ""  # how to read that column as the missing one

    def fit(self, cells: Iterable[str]) -> HeaderFit:
        columns = {column_name(cell) for cell in cells}
        return HeaderFit(not self.missing(columns), sum(column in columns for column in self.known))

    def require(self, columns: Collection[str], where: str, unfit: Collection[str] = ()) -> None:
        """Raise an error if a needed column is missing. It never suggests an `unfit` column in its place."""
        missing = self.missing(columns)
        if not missing:
            return
        found = ", ".join(column for column in columns if column)[:_SHOWN_CHARACTERS]
        near = [column for column in columns if column not in (*self.known, *unfit) and suggestion(column, missing[:1])]
        near = [column for column in near if not self.never_meant(column) or self.never_meant(missing[0])]
        advice = self.advice
        if near:
            advice = f"Is '{near[0]}' meant to be '{missing[0]}'?{self.remedy(missing[0], near[0])}"
        raise InputError(f"There is no '{missing[0]}' column (found: {found or 'none'}). {advice}", where)


def column_name(header: str) -> str:
    """ "Task Name", "task-name" and "taskName" are all task_name."""
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|ID\b)", " ", header[:_SHOWN_CHARACTERS])
    return "_".join(re.findall(r"[^\W_]+", words.lower()))


def best_header(lines: Iterable[GridRow], expected: ExpectedColumns) -> tuple[HeaderFit, GridRow | None]:
    """The first line that has every column needed, or else the one that comes closest."""
    best: tuple[HeaderFit, GridRow | None] = (HeaderFit(False, -1), None)
    filled = (line for line in lines if any(line[1]))
    for line in islice(filled, HEADER_SEARCH_ROWS):
        fit = expected.fit(line[1])
        if fit > best[0]:
            best = (fit, line)
        if fit.is_complete:
            break
    return best


def table_from_grid(lines: Iterator[GridRow], header: GridRow, name: str, expected: ExpectedColumns) -> DataTable:
    """The table under `header`, which is one of `lines`."""
    start, headings = header
    columns = [column_name(heading) for heading in headings]
    names_no_column = not expected.fit(headings).known_columns
    if names_no_column and expected.missing(columns) and any(map(_IS_A_VALUE.search, headings)):
        message = "This file has no header: its first line holds values. Add a line above it that names the columns."
        raise InputError(f"{message} {expected.advice}", f"{name}:{start}")
    expected.require(columns, f"{name}:{start}")
    named_width = max(index for index, column in enumerate(columns, 1) if column)
    for column in expected.known:
        if columns.count(column) > 1:
            raise InputError(f"Two columns are named '{column}'. Rename or remove one.", f"{name}:{start}")
    table = DataTable(name, [column for column in columns if column])
    above, overlong, first_overlong = 0, 0, ""
    for number, cells in lines:
        where = f"{name}:{number}"
        if not any(cells) or number == start:
            continue
        if number < start:
            above += 1
        elif cells[0].lstrip("\ufeff") == headings[0] and [cell.lstrip("\ufeff") for cell in cells] == headings:
            table.notes.append(f"{where} repeats the header, and was skipped.")
        elif any(cells[len(columns) :]):
            raise _too_many_cells(named_width, where)
        else:
            if any(cells[named_width:]):
                overlong += 1
                first_overlong = first_overlong or where
            named = zip(columns, cells, strict=False)
            table.rows.append(Row(where, {column: cell for column, cell in named if column and cell}))
    # Cells under a blank heading are a column if every row has them. If only some do, those rows have slipped.
    if 0 < overlong < len(table.rows):
        raise _too_many_cells(named_width, first_overlong)
    if above:
        table.notes.insert(0, f"{name}: the header is on line {start}. Skipped {counted(above, 'line')} above it.")
    return table


def _too_many_cells(width: int, where: str) -> InputError:
    advice = "Put quotes round a cell that holds the separator, or give the last column a name."
    return InputError(f"This row has more cells than the header's {width}. {advice}", where)


def table_from_records(records: Iterator[Document], name: str, expected: ExpectedColumns) -> DataTable:
    table, start = DataTable(name, []), None
    columns: dict[str, str] = {}  # as written -> as read
    for record in _flattened(records, expected):
        start = start or record.where()
        cells = {}
        for key, value in record.data.items():
            if key not in columns:
                columns[key] = column_name(key)
            column = columns[key]
            if column in cells and column in expected.known:
                raise InputError(f"Two fields are named '{column}'. Rename or remove one.", record.where())
            if value is not None and (not isinstance(value, str) or value.strip()):
                cells[column] = value
        if cells:
            table.rows.append(Row(record.where(), cells))
    if start is None:
        raise InputError("The file is empty.", name)
    table.columns = list(dict.fromkeys(columns.values()))
    first_cells = next(iter(table.rows)).cells if len(table.rows) else {}
    holding_lists = [column for column, cell in first_cells.items() if isinstance(cell, list)]
    expected.require(table.columns, start, unfit=holding_lists)
    return table


def _flattened(records: Iterator[Document], expected: ExpectedColumns) -> Iterator[Document]:
    for record in records:
        if not isinstance(record.data, dict):
            raise InputError(f"A row must be a mapping of names to values. {expected.advice}", record.where())
        yield from expected.flatten(record)
