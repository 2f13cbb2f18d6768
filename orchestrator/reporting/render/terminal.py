"""Blocks as lines for a terminal."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len

from orchestrator.reporting.blocks import Block, Caution, Chart, Finding, Table
from orchestrator.reporting.outline import Part
from orchestrator.reporting.render.text import as_tables, interval_lines

_PROSE_COLUMNS = 80
_GAP = "  "
_NARROWEST_HEADER = 10
_BREAKS = re.compile(r"[\t\n]")


def lines(parts: Iterable[Part], columns: int) -> Iterator[str]:
    """The parts as lines. `columns` is the room for tables. Blank lines part tables, charts and runs of sentences."""
    last: Block | None = None
    for part in parts:
        for block in part.blocks:
            is_run = isinstance(block, Finding | Caution) and type(block) is type(last)
            if last is not None and not is_run:
                yield ""
            yield from block_lines(block, columns)
            last = block


def block_lines(block: Block, columns: int) -> Iterator[str]:
    if isinstance(block, Finding):
        yield from wrapped(block.sentence)
    elif isinstance(block, Caution):
        yield from wrapped(block.marked_text if block.mark else f"! {block.marked_text}", indent="  ")
    elif isinstance(block, Chart) and block.shape == "intervals":
        yield from wrapped(block.title)
        yield from interval_lines(block, min(columns, 100))
        yield from wrapped(block.caption)
    else:
        for number, table in enumerate(as_tables(block) if isinstance(block, Chart) else [block]):
            if number:
                yield ""
            yield from wrapped(table.title)
            yield from _records(table) if table.as_records else _grids(table, columns)
            yield from wrapped(table.caption)


def wrapped(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(text, _PROSE_COLUMNS, subsequent_indent=indent, break_on_hyphens=False)


def _records(table: Table) -> Iterator[str]:
    for row in table.rows:
        yield ""
        for header, cell in zip(table.headers, row, strict=True):
            if cell.value is not None:
                yield from wrapped(f"{header}: {cell.text}", indent="  ")
    yield ""


def _grids(table: Table, columns: int) -> Iterator[str]:
    """A table that is too wide is split, and each part repeats the columns that name its rows."""
    rows = [[_BREAKS.sub(" ", text) for text in row] for row in table.texts]
    widths = [max((cell_len(row[place]) for row in rows), default=0) for place in range(len(table.headings))]
    headers = [
        textwrap.wrap(header, max(width, _NARROWEST_HEADER)) or [""]
        for header, width in zip(table.headers, widths, strict=True)
    ]
    widths = [max(width, *map(cell_len, header)) for header, width in zip(headers, widths, strict=True)]
    groups = column_groups([width + len(_GAP) for width in widths], table.key_columns, columns + len(_GAP))
    for number, group in enumerate(groups):

        def line(cells: Sequence[str], group: list[int] = group) -> str:
            return _GAP.join(_padded(cells[at], widths[at], table.headings[at].is_figure) for at in group).rstrip()

        height = max(len(headers[place]) for place in group)
        stacked = [[""] * (height - len(header)) + header for header in headers]
        if number:
            yield ""
        yield from (line([header[level] for header in stacked]) for level in range(height))
        yield line(["-" * width for width in widths])
        yield from map(line, rows)


def column_groups(widths: Sequence[float], keys: int, room: float) -> list[list[int]]:
    groups = [list(range(keys))]
    for place in range(keys, len(widths)):
        if len(groups[-1]) > keys and sum(widths[each] for each in (*groups[-1], place)) > room:
            groups.append(list(range(keys)))
        groups[-1].append(place)
    return groups


def _padded(text: str, width: int, is_figure: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if is_figure else text + padding
