"""A data file in any of the formats that people bring, told apart by its content and its name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath

from orchestrator.errors import InputError
from orchestrator.files.delimited import find_header, parse_delimited
from orchestrator.files.documents import Document, parse_yaml
from orchestrator.files.json_values import json_records, with_lines
from orchestrator.files.rows import Layout, Row, Table, column_name
from orchestrator.files.text import decode, read_bytes, unify_line_ends, without_fence

SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".yaml", ".yml")

_JSON_START = re.compile(r'\s*(?:\[\s*)?(?:\{\s*["}]|\]\s*$)')


@dataclass(frozen=True)
class DataFile:
    """A file's content, from disk or from an upload."""

    name: str
    content: bytes
    sheet: str | None = None

    @classmethod
    def read(cls, path: Path, sheet: str | None = None) -> "DataFile":
        return cls(str(path), read_bytes(path), sheet)

    @property
    def is_workbook(self) -> bool:
        return self.content.startswith(b"PK\x03\x04")

    @cached_property
    def text(self) -> str:
        return without_fence(unify_line_ends(decode(self.content, self.name)))

    @cached_property
    def records(self) -> list[Document] | None:
        """Each line of JSON Lines, each item of a JSON or YAML list, or its one other value. None for a grid."""
        if self.is_workbook:
            return None
        if self.sheet is not None:
            raise InputError("`sheet` applies to .xlsx workbooks, and this is not one.", self.name)
        suffix = PurePath(self.name).suffix.lower()
        if suffix in (".yaml", ".yml"):
            whole = parse_yaml(self.text, self.name, all_text=True, max_bytes=None)
            return items_of(whole) if isinstance(whole.data, list) else [whole] if whole.data is not None else []
        if suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(self.text):
            records = json_records(self.text, self.name)
            is_whole = len(records) == 1 and self.text.lstrip().startswith("{")
            return [with_lines(records[0], self.text)] if is_whole else records
        return None

    def header_fit(self, layout: Layout) -> tuple[bool, int]:
        """How well a grid's likeliest header suits `layout`: whether it is complete, and how many columns it knows."""
        if self.is_workbook:
            from orchestrator.files.workbooks import workbook_fit  # openpyxl is slow to import

            return workbook_fit(self.content, self.name, layout)
        return find_header(self.text, layout)[0]

    def table(self, layout: Layout) -> Table:
        if self.is_workbook:
            from orchestrator.files.workbooks import parse_workbook

            return parse_workbook(self.content, self.name, layout, self.sheet)
        if self.records is None:
            return parse_delimited(self.text, self.name, layout)
        return _table_from_records(_unwrapped(self.records, layout), self.name, layout)


def items_of(document: Document) -> list[Document]:
    return [document.part(index) for index in range(len(document.data))]


def _unwrapped(records: list[Document], layout: Layout) -> list[Document]:
    """The rows of a file such as {"version": 1, "data": [...]}."""
    if len(records) != 1 or not isinstance(data := records[0].data, dict) or layout.fit(data)[0]:
        return records
    lists = [key for key, value in data.items() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(lists) > 1:
        raise InputError(f"Several lists could be meant ({', '.join(lists)}). Keep one to a file.", records[0].where())
    return items_of(records[0].part(lists[0])) if lists else records


def _table_from_records(records: Sequence[Document], name: str, layout: Layout) -> Table:
    if not records:
        raise InputError("The file is empty.", name)
    rows = []
    columns: dict[str, str] = {}  # as written -> as read
    for record in records:
        if not isinstance(record.data, dict):
            raise InputError(f"A row must be a mapping of names to values. {layout.advice}", record.where())
        cells = {}
        for key, value in record.data.items():
            column = columns.get(key) or columns.setdefault(key, column_name(key))
            if column in cells and column in layout.known:
                raise InputError(f"Two fields are named '{column}'. Rename or remove one.", record.where())
            if value is not None and (not isinstance(value, str) or value.strip()):
                cells[column] = value
        rows.append(Row(record.where(), cells))
    names = list(dict.fromkeys(columns.values()))
    layout.require(names, records[0].where())
    return Table(name, names, [row for row in rows if row.cells])
