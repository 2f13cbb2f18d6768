"""A sweep's jobs as JSON Lines, CSV or Parquet, in chunks, with constant memory."""

import csv
import io
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

import orjson

from orchestrator.analysis.jobs import FIELDS, JobRow, check_filter, stream_jobs
from orchestrator.analysis.results import Filter
from orchestrator.errors import InputError
from orchestrator.files.formula_escaping import escape_cell
from orchestrator.store.database import Connection

_CHUNK_BYTES = 256 * 1024
# JSON allows these raw, but many readers of lines (Python's splitlines among them) break at them.
_LINE_BREAKS = {character.encode(): f"\\u{ord(character):04x}".encode() for character in "\x85\u2028\u2029"}


def json_lines(rows: Iterable[object]) -> Iterator[bytes]:
    for row in rows:
        line = orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)
        if not line.isascii():
            for raw, escaped in _LINE_BREAKS.items():
                line = line.replace(raw, escaped)
        yield line


def _csv_lines(rows: Iterable[JobRow]) -> Iterator[bytes]:
    line = io.StringIO()
    writer = csv.writer(line)

    def encoded(cells: Iterable[object]) -> bytes:
        line.seek(0)
        line.truncate()
        writer.writerow(cells)
        return line.getvalue().encode()

    yield encoded(FIELDS)
    for row in rows:
        yield encoded(map(_csv_cell, row.values()))


def _csv_cell(value: object) -> object:
    if isinstance(value, str):
        return escape_cell(value)
    return orjson.dumps(value).decode() if isinstance(value, bool | dict | list) else value


def _parquet(rows: Iterable[JobRow]) -> Iterator[bytes]:
    from orchestrator.exchange.exports.parquet import parquet_pieces  # slow to import

    return parquet_pieces(rows)


@dataclass(frozen=True)
class ExportFormat:
    media_type: str
    lines: Callable[[Iterable[JobRow]], Iterator[bytes]]


EXPORT_FORMATS = {
    "jsonl": ExportFormat("application/x-ndjson", json_lines),
    "csv": ExportFormat("text/csv; charset=utf-8", _csv_lines),
    "parquet": ExportFormat("application/vnd.apache.parquet", _parquet),
}


def export_chunks(
    db: Connection,
    name: str,
    form: str,
    *,
    everything: bool = False,
    only: Filter | None = None,
    every_reply: bool = False,
) -> Generator[bytes, None, None]:
    """Bad arguments raise here, before the first chunk. `db` serves nothing else until the chunks end or are closed."""
    if form not in EXPORT_FORMATS:
        raise InputError(f"'{form}' is no export format. Choose {' or '.join(EXPORT_FORMATS)}.")
    check_filter(db, name, only)

    def chunks() -> Generator[bytes, None, None]:
        chunk = bytearray()
        with closing(stream_jobs(db, name, everything=everything, only=only, every_reply=every_reply)) as rows:
            for line in EXPORT_FORMATS[form].lines(rows):
                chunk += line
                if len(chunk) >= _CHUNK_BYTES:
                    yield bytes(chunk)
                    chunk.clear()
        yield bytes(chunk)

    return chunks()
