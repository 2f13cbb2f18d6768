"""Excel workbooks. A formula counts as the value that Excel last saved for it."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from orchestrator.errors import InfersweepError, InputError, suggestion
from orchestrator.files.blocks import blocks
from orchestrator.files.content import Content
from orchestrator.files.rows import DataTable, ExpectedColumns, GridRow, HeaderFit, best_header, table_from_grid
from orchestrator.files.text import unify_line_ends

MAX_UNPACKED_BYTES = 500_000_000
MAX_ROWS = 1_048_576  # Excel's own


def is_workbook(content: Content) -> bool:
    return content.starts_with(b"PK\x03\x04")


def header_fit(content: Content, expected: ExpectedColumns) -> HeaderFit:
    with _sheets(content) as sheets:
        return max(best_header(_lines(sheet, content.name), expected)[0] for sheet in sheets.values())


def read_table(content: Content, expected: ExpectedColumns) -> DataTable:
    with _sheets(content) as sheets:
        return _table(sheets, content.name, expected, content.sheet)


@contextmanager
def _sheets(content: Content) -> Iterator[dict[str, Any]]:
    import openpyxl  # slow to import

    packed = io.BytesIO(b"".join(blocks(content.open)))
    try:
        if sum(member.file_size for member in zipfile.ZipFile(packed).infolist()) > MAX_UNPACKED_BYTES:
            message = f"Unpacked, this is over the limit of {MAX_UNPACKED_BYTES:,} bytes. Save it as CSV."
            raise InputError(message, content.name)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(packed, read_only=True, data_only=True)
            yield {sheet.title: sheet for sheet in book.worksheets}
    except InfersweepError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        advice = "If it is a zip archive, unpack it; otherwise save it again as .xlsx or CSV."
        raise InputError(f"This is not an .xlsx workbook that can be read. {advice}", content.name) from error


def _table(sheets: dict[str, Any], name: str, expected: ExpectedColumns, wanted: str | None) -> DataTable:
    if wanted is not None:
        if wanted not in sheets:
            advice = suggestion(wanted, sheets) or f" It has: {', '.join(sheets)}."
            raise InputError(f"There is no sheet named '{wanted}'.{advice}", name)
        sheets = {wanted: sheets[wanted]}
    headers = {title: best_header(_lines(sheet, name), expected) for title, sheet in sheets.items()}
    fitting = [title for title, (fit, _) in headers.items() if fit.is_complete]
    if len(fitting) > 1:
        raise InputError(f"Several sheets could be meant ({', '.join(fitting)}). Choose one with `sheet`.", name)
    title = max(headers, key=lambda each: headers[each][0])
    header = headers[title][1]
    if header is None:
        raise InputError("The workbook is empty.", name)
    table = table_from_grid(_lines(sheets[title], name), header, name, expected)
    table.delimiter = ""
    others = [other for other, (_, line) in headers.items() if line and other != title]
    if others:
        table.notes.append(f"{name}: sheet '{title}' was read, and not {', '.join(others)}.")
    return table


def _lines(sheet: Any, name: str) -> Iterator[GridRow]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some programs state a size smaller than the sheet's
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > MAX_ROWS:
            raise InputError(f"The sheet is over the limit of {MAX_ROWS:,} rows. Save it as CSV.", name)
        yield number, [unify_line_ends(unescape(_text(value))).strip() for value in values]


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.15g}"  # the digits that Excel keeps: 0.1 + 0.2 shows as 0.3
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return str(value)
