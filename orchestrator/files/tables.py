"""A data file in any of the formats that people bring, told apart by its content and its name."""

import hashlib
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePath

from orchestrator.errors import InputError
from orchestrator.files.blocks import Blocks, file_blocks, memory_blocks
from orchestrator.files.delimited import HEADER_SEARCH_CHARACTERS, find_header, parse_delimited
from orchestrator.files.documents import Document, parse_yaml
from orchestrator.files.json_values import json_records, with_lines
from orchestrator.files.rows import Layout, Row, Table, column_name
from orchestrator.files.text import encoding_of, opens_fence, text_pieces, without_fence

SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".yaml", ".yml")

_YAML_SUFFIXES = (".yaml", ".yml")
_JSON_START = re.compile(r'\s*(?:\[\s*)?(?:\{\s*["}]|\]\s*$)')


@dataclass(frozen=True)
class DataFile:
    """A file's content, from disk or from an upload. JSON Lines, CSV and TSV are never held whole."""

    name: str
    content: bytes | Blocks
    sheet: str | None = None

    @classmethod
    def read(cls, path: Path, sheet: str | None = None) -> "DataFile":
        return cls(str(path), file_blocks(path), sheet)

    @cached_property
    def is_workbook(self) -> bool:
        return next(self._blocks(), b"").startswith(b"PK\x03\x04")

    def sha256(self) -> str:
        digest = hashlib.sha256()
        for block in self._blocks():
            digest.update(block)
        return digest.hexdigest()

    @cached_property
    def opening(self) -> list[Document] | None:
        """At least the first two of `records`, if it has that many. None for a grid."""
        if self.is_workbook:
            return None
        if self.sheet is not None:
            raise InputError("`sheet` applies to .xlsx workbooks, and this is not one.", self.name)
        if self._suffix in _YAML_SUFFIXES:
            whole = parse_yaml("".join(self._pieces()), self.name, all_text=True, max_bytes=None)
            return items_of(whole) if isinstance(whole.data, list) else [whole] if whole.data is not None else []
        if self._suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(self._head):
            records = list(islice(json_records(self._pieces(), self.name), 2))
            is_whole = len(records) == 1 and self._head.lstrip().startswith("{")
            return [with_lines(records[0], "".join(self._pieces()))] if is_whole else records
        return None

    def records(self) -> Iterator[Document]:
        """Each line of JSON Lines, each item of a JSON or YAML list, or its one other value."""
        opening = self.opening or []
        if len(opening) < 2 or self._suffix in _YAML_SUFFIXES:
            return iter(opening)
        return json_records(self._pieces(), self.name)

    def header_fit(self, layout: Layout) -> tuple[bool, int]:
        """How well a grid's likeliest header suits `layout`: whether it is complete, and how many columns it knows."""
        if self.is_workbook:
            from orchestrator.files.workbooks import workbook_fit  # openpyxl is slow to import

            return workbook_fit(b"".join(self._blocks()), self.name, layout)
        return find_header(self._head, layout)[0]

    def table(self, layout: Layout) -> Table:
        if self.is_workbook:
            from orchestrator.files.workbooks import parse_workbook

            return parse_workbook(b"".join(self._blocks()), self.name, layout, self.sheet)
        if self.opening is None:
            return parse_delimited(self._head, self._pieces, self.name, layout)
        records = iter(_unwrapped(self.opening, layout)) if len(self.opening) == 1 else self.records()
        try:
            return _table_from_records(records, self.name, layout)
        except InputError:
            deque(records, maxlen=0)  # if the rest is not JSON, that is the better thing to say
            raise

    @property
    def _suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @property
    def _blocks(self) -> Blocks:
        return memory_blocks(self.content) if isinstance(self.content, bytes) else self.content

    @cached_property
    def _encoding(self) -> str:
        return encoding_of(self._blocks, self.name)

    @cached_property
    def _head(self) -> str:
        return _head_of(self._pieces())

    def _pieces(self) -> Iterator[str]:
        """The text in runs of whole lines."""
        pieces = text_pieces(self._blocks, self._encoding)
        head = _head_of(pieces)
        # Only the end shows whether a fence is closed, and what is copied from a chat is small.
        yield without_fence(head + "".join(pieces)) if opens_fence(head) else head
        yield from pieces


def _head_of(pieces: Iterator[str]) -> str:
    head = ""
    while len(head) < HEADER_SEARCH_CHARACTERS and (piece := next(pieces, None)) is not None:
        head += piece
    return head


def items_of(document: Document) -> list[Document]:
    return [document.part(index) for index in range(len(document.data))]


def _unwrapped(records: list[Document], layout: Layout) -> list[Document]:
    """The rows of a file such as {"version": 1, "data": [...]}."""
    if not isinstance(data := records[0].data, dict) or layout.fit(data)[0]:
        return records
    lists = [key for key, value in data.items() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(lists) > 1:
        raise InputError(f"Several lists could be meant ({', '.join(lists)}). Keep one to a file.", records[0].where())
    return items_of(records[0].part(lists[0])) if lists else records


def _table_from_records(records: Iterator[Document], name: str, layout: Layout) -> Table:
    table, start = Table(name, []), None
    columns: dict[str, str] = {}  # as written -> as read
    for record in records:
        if not isinstance(record.data, dict):
            raise InputError(f"A row must be a mapping of names to values. {layout.advice}", record.where())
        start = start or record.where()
        cells = {}
        for key, value in record.data.items():
            column = columns.get(key) or columns.setdefault(key, column_name(key))
            if column in cells and column in layout.known:
                raise InputError(f"Two fields are named '{column}'. Rename or remove one.", record.where())
            if value is not None and (not isinstance(value, str) or value.strip()):
                cells[column] = value
        if cells:
            table.rows.append(Row(record.where(), cells))
    if start is None:
        raise InputError("The file is empty.", name)
    table.columns = list(dict.fromkeys(columns.values()))
    layout.require(table.columns, start)
    return table
