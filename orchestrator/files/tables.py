"""A data file in any of the formats that people bring. A format is one record in FORMATS."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.files import compressed, delimited, json_values, parquet, workbooks, wrappers
from orchestrator.files.blocks import Opener, blocks, file_opener, memory_opener
from orchestrator.files.content import Content
from orchestrator.files.documents import Document, parse_yaml
from orchestrator.files.rows import DataTable, ExpectedColumns, HeaderFit, table_from_records
from orchestrator.files.text import UTF8


@dataclass(frozen=True)
class GridFormat:
    """Cells under a header, which has to be looked for."""

    suffixes: tuple[str, ...]
    recognises: Callable[[Content], bool]  # grids are often misnamed, so their content alone decides
    fit: Callable[[Content, ExpectedColumns], HeaderFit]
    table: Callable[[Content, ExpectedColumns], DataTable]
    is_text: bool = True


@dataclass(frozen=True)
class RecordFormat:
    """Values that name their own fields."""

    suffixes: tuple[str, ...]
    records: Callable[[Content], Iterator[Document]]
    recognises: Callable[[Content], bool] = lambda content: False  # under another suffix
    streams: bool = True  # otherwise it is parsed once, and kept
    is_text: bool = True


def _yaml_records(content: Content) -> Iterator[Document]:
    whole = parse_yaml("".join(content.pieces()), content.name, all_text=True, max_bytes=None)
    if isinstance(whole.data, list):
        yield from whole.list_items()
    elif whole.data is not None:
        yield whole


_WORKBOOK = GridFormat((".xlsx",), workbooks.is_workbook, workbooks.header_fit, workbooks.read_table, is_text=False)

# The first that takes a file reads it.
FORMATS: tuple[GridFormat | RecordFormat, ...] = (
    _WORKBOOK,
    RecordFormat((".parquet",), parquet.read_records, parquet.is_parquet, is_text=False),
    RecordFormat((".yaml", ".yml"), _yaml_records, streams=False),
    RecordFormat((".json", ".jsonl", ".ndjson"), json_values.read_records, json_values.is_json),
    GridFormat((".csv", ".tsv", ".txt"), lambda content: True, delimited.header_fit, delimited.read_table),
)
SUFFIXES = tuple(sorted([".gz", *(suffix for form in FORMATS for suffix in form.suffixes)]))


def stem_of(name: str) -> str:
    return Path(name.removesuffix(".gz")).stem


@dataclass(frozen=True)
class DataFile:
    """A file's content, from disk or from an upload. JSON Lines, CSV and TSV are never held whole."""

    name: str
    content: bytes | Opener
    sheet: str | None = None
    encoding: str | None = None

    @classmethod
    def read(cls, path: Path, sheet: str | None = None, encoding: str | None = None) -> "DataFile":
        return cls(str(path), file_opener(path), sheet, encoding)

    @property
    def notes(self) -> list[str]:
        """A note for the user, if the encoding was guessed and is not UTF-8."""
        if self.encoding or not self._format.is_text or self._content.encoding in UTF8:
            return []
        return [
            f"{self.name}: read as {self._content.encoding}. If that is wrong, set `encoding`, or save it as UTF-8."
        ]

    @property
    def is_workbook(self) -> bool:
        return workbooks.is_workbook(self._content)

    def sha256(self) -> str:
        digest = hashlib.sha256()
        for block in blocks(self._content.open):
            digest.update(block)
        return digest.hexdigest()

    @cached_property
    def opening(self) -> list[Document] | None:
        """At least the first two of `records`, if it has that many. None for a grid."""
        if isinstance(self._format, GridFormat):
            return None
        records = self._format.records(self._content)
        if self._format.streams:
            return list(islice(records, 2))
        return list(records)

    def records(self) -> Iterator[Document]:
        """Each line of JSON Lines, each item of a JSON or YAML list, or its one other value."""
        opening = self.opening or []
        if isinstance(self._format, RecordFormat) and self._format.streams and len(opening) > 1:
            return self._format.records(self._content)
        return iter(opening)

    def header_fit(self, expected: ExpectedColumns) -> HeaderFit:
        """How well a grid's likeliest header has the expected columns."""
        if isinstance(self._format, GridFormat):
            return self._format.fit(self._content, expected)
        return HeaderFit(False, 0)

    def table(self, expected: ExpectedColumns) -> DataTable:
        if isinstance(self._format, GridFormat):
            return self._format.table(self._content, expected)
        records = self.records()
        notes: list[str] = []
        if self.opening and len(self.opening) == 1:
            records = iter(wrappers.rows_of(self.opening[0], expected, notes))
        try:
            table = table_from_records(records, self.name, expected)
        except InputError:
            for _ in records:  # a syntax error further on is the likelier cause, so it is raised instead
                pass
            raise
        table.notes += notes
        return table

    @property
    def plain_text_head(self) -> str:
        """The start of a file that no other format takes, for those who know formats of their own."""
        return self._content.head if self._format is FORMATS[-1] else ""

    def lines(self) -> Iterator[str]:
        return self._content.lines()

    @cached_property
    def _content(self) -> Content:
        opener = memory_opener(self.content) if isinstance(self.content, bytes) else self.content
        content = Content(self.name, opener, self.sheet, self.encoding)
        if content.starts_with(compressed.SIGNATURE):
            return replace(content, open=compressed.unpacking(opener, self.name))
        return content

    @cached_property
    def _format(self) -> GridFormat | RecordFormat:
        if self.sheet is not None and not self.is_workbook:
            raise InputError("`sheet` applies to .xlsx workbooks, and this is not one. Leave `sheet` out.", self.name)
        for form in FORMATS:
            is_named = isinstance(form, RecordFormat) and self._content.suffix in form.suffixes
            if is_named or form.recognises(self._content):
                break
        return form
