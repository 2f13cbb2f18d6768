"""CSV and TSV, with whichever separator makes a header."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice

from orchestrator.errors import InputError
from orchestrator.files.rows import Layout, Line, Table, best_header, table_from_grid

HEADER_SEARCH_CHARACTERS = 200_000

_DELIMITERS = ",;\t|"
_NO_FIELD_LIMIT = 2**31 - 1  # the caller limits whole rows


def find_header(text: str, layout: Layout) -> tuple[tuple[bool, int], Line | None, str]:
    """How well the likeliest header fits, that header, and its separator."""
    csv.field_size_limit(_NO_FIELD_LIMIT)
    found = [(*best_header(_leniently(text, delimiter), layout), delimiter) for delimiter in _DELIMITERS]
    return max(found, key=lambda each: each[0])


def parse_delimited(head: str, pieces: Callable[[], Iterator[str]], name: str, layout: Layout) -> Table:
    """`head` is the start of the text, and `pieces` gives all of it in runs of whole lines."""

    def source() -> Iterator[str]:
        return chain.from_iterable(map(io.StringIO, pieces()))

    _, header, delimiter = find_header(head, layout)
    if header is None:
        raise InputError("The file is empty.", name)
    layout.require_header(header, name)
    try:
        table = table_from_grid(_lines(source(), name, delimiter, header[0]), header, name, layout)
    except InputError as quoted_error:
        # Many programs write TSV with no quoting, and then a quote is part of the text.
        if delimiter != "\t" or not _is_rectangular(source(), header):
            raise
        split = enumerate((line.split("\t") for line in source()), 1)
        try:
            table = table_from_grid(
                ((at, [cell.strip() for cell in cells]) for at, cells in split), header, name, layout
            )
        except InputError:
            raise quoted_error from None
    table.delimiter = delimiter
    return table


def _lines(source: Iterator[str], name: str, delimiter: str, header_line: int) -> Iterator[Line]:
    """Strict from the header on, since a stray quote would swallow the rows after it."""
    for number in range(1, header_line):
        yield number, [next(source).strip().strip(delimiter + '"')]
    reader = csv.reader(source, delimiter=delimiter, strict=True, skipinitialspace=True)
    number = header_line
    try:
        for cells in reader:
            yield number, [cell.strip() for cell in cells]
            number = header_line + reader.line_num
    except csv.Error:
        raise InputError(
            "A quote in this row is never closed, or has text after it. Put the whole cell in quotes, and write "
            'each quote inside it twice ("").',
            f"{name}:{number}",
        ) from None


def _leniently(text: str, delimiter: str) -> Iterator[Line]:
    """Each line on its own, so that a quote in a title cannot hide the header."""
    for number, line in enumerate(io.StringIO(text[:HEADER_SEARCH_CHARACTERS]), 1):
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            yield number, [cell.strip() for cell in cells]


def _is_rectangular(source: Iterator[str], header: Line) -> bool:
    return all(line.count("\t") == len(header[1]) - 1 for line in islice(source, header[0], None) if line.strip())
