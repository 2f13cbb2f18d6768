"""CSV and TSV, with whichever separator makes a header."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from orchestrator.errors import InputError
from orchestrator.files.content import Content
from orchestrator.files.rows import DataTable, ExpectedColumns, GridRow, HeaderFit, best_header, table_from_grid
from orchestrator.files.text import MAX_WRITTEN_ROW, ROW_TOO_LONG

_DELIMITERS = ",;\t|"
_HEADER_SEARCH_CHARACTERS = 200_000


def header_fit(content: Content, expected: ExpectedColumns) -> HeaderFit:
    return _find_header(content, expected)[0]


def read_table(content: Content, expected: ExpectedColumns) -> DataTable:
    _, header, delimiter = _find_header(content, expected)
    if header is None:
        raise InputError("The file is empty.", content.name)
    try:
        table = table_from_grid(_quoted_rows(content, delimiter, header[0]), header, content.name, expected)
    except InputError as error:
        if delimiter != "\t":
            raise
        # Many programs write TSV with no quoting, and then a quote is part of the text.
        try:
            table = table_from_grid(_unquoted_rows(content, header), header, content.name, expected)
        except InputError:
            raise error from None
    table.delimiter = delimiter
    return table


def _find_header(content: Content, expected: ExpectedColumns) -> tuple[HeaderFit, GridRow | None, str]:
    """How well the likeliest header fits, that header, and its separator."""
    csv.field_size_limit(MAX_WRITTEN_ROW)
    found = []
    for delimiter in _DELIMITERS:
        fit, header = best_header(_possible_headers(content, delimiter), expected)
        found.append((fit, header, delimiter))
    return max(found, key=lambda each: each[0])


def _possible_headers(content: Content, delimiter: str) -> Iterator[GridRow]:
    """The first lines, each parsed on its own, so that a quote in a title cannot hide the header."""
    for number, line in enumerate(io.StringIO(content.head[:_HEADER_SEARCH_CHARACTERS]), 1):
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            yield number, [cell.strip() for cell in cells]


def _quoted_rows(content: Content, delimiter: str, header_line: int) -> Iterator[GridRow]:
    """The rows as CSV quotes them. Parsing is strict, since a stray quote would swallow the rows after it."""
    lines = content.lines()
    for number, title in enumerate(islice(lines, header_line - 1), 1):
        yield number, [title.strip().strip(delimiter + '"')]
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    number = header_line
    try:
        for cells in reader:
            yield number, [cell.strip() for cell in cells]
            number = header_line + reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(f"{ROW_TOO_LONG} Is a quote in it never closed?", f"{content.name}:{number}") from None
        raise InputError(
            "A quote in this row is never closed, or has text after it. Put the whole cell in quotes, and write "
            'each quote inside it twice ("").',
            f"{content.name}:{number}",
        ) from None


def _unquoted_rows(content: Content, header: GridRow) -> Iterator[GridRow]:
    header_line, headings = header
    for number, line in enumerate(content.lines(), 1):
        cells = [cell.strip() for cell in line.split("\t")]
        if number > header_line and any(cells) and len(cells) != len(headings):
            raise InputError("This row is not as wide as the header.", f"{content.name}:{number}")
        yield number, cells
