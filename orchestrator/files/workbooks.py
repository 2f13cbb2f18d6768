"""Excel workbooks. A formula counts as the value that Excel last saved for it."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from orchestrator.errors import InfersweepError, InputError, suggestion
from orchestrator.files.rows import Layout, Line, Table, best_header, table_from_grid
from orchestrator.files.text import unify_line_ends

MAX_UNPACKED_BYTES = 500_000_000
MAX_ROWS = 1_048_576  # Excel's own


def parse_workbook(content: bytes, name: str, layout: Layout, sheet: str | None) -> Table:
    with _opened(content, name) as book:
        return _table(book, name, layout, sheet)


def workbook_fit(content: bytes, name: str, layout: Layout) -> tuple[bool, int]:
    with _opened(content, name) as book:
        return max(best_header(_lines(sheet, name), layout)[0] for sheet in book.worksheets)


@contextmanager
def _opened(content: bytes, name: str) -> Iterator[Any]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            _check_size(content, name)
            yield openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except InfersweepError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        advice = "If it is a zip archive, unpack it; otherwise save it again as .xlsx or CSV."
        raise InputError(f"This is not an .xlsx workbook that can be read. {advice}", name) from error


def _check_size(content: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"Unpacked, this is over the limit of {MAX_UNPACKED_BYTES:,} bytes. Save it as CSV.", name)


def _table(book: Any, name: str, layout: Layout, wanted: str | None) -> Table:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if wanted is not None and wanted not in sheets:
        advice = suggestion(wanted, sheets) or f" It has: {', '.join(sheets)}."
        raise InputError(f"There is no sheet named '{wanted}'.{advice}", name)
    titles = [wanted] if wanted is not None else list(sheets)
    headers = {title: best_header(_lines(sheets[title], name), layout) for title in titles}
    fitting = [title for title, ((complete, _), _) in headers.items() if complete]
    if len(fitting) > 1:
        raise InputError(f"Several sheets could be meant ({', '.join(fitting)}). Choose one with `sheet`.", name)
    title = max(headers, key=lambda each: headers[each][0])
    header = headers[title][1]
    if header is None:
        raise InputError("The workbook is empty.", name)
    layout.require_header(header, name)
    table = table_from_grid(_lines(sheets[title], name), header, name, layout)
    if others := [other for other, (_, line) in headers.items() if line and other != title]:
        table.notes.append(f"{name}: sheet '{title}' was read, and not {', '.join(others)}.")
    return table


def _lines(sheet: Any, name: str) -> Iterator[Line]:
    sheet.reset_dimensions()  # some programs state a size smaller than the sheet's
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > MAX_ROWS:
            raise InputError(f"The sheet is over the limit of {MAX_ROWS:,} rows. Save it as CSV.", name)
        yield number, [_text(value) for value in values]


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.15g}"  # the digits that Excel keeps: 0.1 + 0.2 shows as 0.3
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return unify_line_ends(unescape(str(value))).strip()
