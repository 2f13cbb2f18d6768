"""Contexts as a table, with a row for each question. Lists are JSON inside their cells."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any
from unicodedata import normalize

from orchestrator.datasets.templates.model import Context
from orchestrator.errors import InputError, suggestion
from orchestrator.files.documents import Document, parse_yaml
from orchestrator.files.formula_escaping import escape_cell, unescape_cell
from orchestrator.files.json_values import json_cell
from orchestrator.files.rows import DataTable, ExpectedColumns
from orchestrator.files.yaml_tree import Place
from orchestrator.model.question_rows import Row

_CONTEXT_COLUMNS = ("id", "title", "k", "wildcard", "text", "variables", "facts")
_QUESTION_FIELDS = {
    "question_id": "id",
    "question": "text",
    "truth": "truth",
    "query": "query",
    "question_variables": "variables",
}
_TIME_COLUMNS = ("created_at", "updated_at")
_LIST_COLUMNS = ("variables", "facts", "query", "question_variables")
_COLUMNS = (*_CONTEXT_COLUMNS, *_QUESTION_FIELDS, *_TIME_COLUMNS)

LAYOUT = ExpectedColumns(
    known=_COLUMNS,
    missing=lambda columns: [column for column in ("text", "truth", "question", "k") if column not in columns],
    advice="A table of templates has `text`, `k`, `question` and `truth`; `dataset export` shows the rest.",
)


def write_csv(contexts: Iterable[Context]) -> Iterator[str]:
    # Without the byte-order mark, Excel takes UTF-8 for Windows-1252.
    yield "\ufeff" + _csv_line(_COLUMNS)
    for context in contexts:
        fields = context.model_dump(mode="json", exclude_defaults=True)
        for question in fields.get("questions") or [{}]:
            cells = fields | {column: question.get(field) for column, field in _QUESTION_FIELDS.items()}
            yield _csv_line(_cell(cells.get(column)) for column in _COLUMNS)


def read_table(table: DataTable) -> list[Document]:
    """A document for each context. A later row of one may repeat its cells, or leave them blank."""
    for column in unread_columns(table):
        if advice := suggestion(column, [each for each in _COLUMNS if each not in table.columns]):
            raise InputError(f"Unknown column '{column}'.{advice}", table.name)
    contexts: dict[str, list[Row]] = {}
    key = ""
    for row in table.rows:
        key = normalize("NFC", str(row.cells.get("id") or row.cells.get("title") or row.cells.get("text") or key))
        contexts.setdefault(key, []).append(row)
    return [_document(rows, table.name) for rows in contexts.values()]


def unread_columns(table: DataTable) -> list[str]:
    return [column for column in table.columns if column not in _COLUMNS]


def _document(rows: list[Row], name: str) -> Document:
    context: dict[str, Any] = {"questions": []}
    lines: dict[str | int, Place] = {}
    for row in rows:
        cells = {column: _value(row, column) for column in row.cells if column in _COLUMNS}
        for column, value in cells.items():
            if column not in _QUESTION_FIELDS and context.setdefault(column, value) != value:
                message = f"'{column}' differs from that on line {rows[0].line}. Make them agree, or change the id."
                raise InputError(message, row.where)
        if question := {field: cells[column] for column, field in _QUESTION_FIELDS.items() if column in cells}:
            lines[len(lines)] = Place(row.line)
            context["questions"].append(question)
    return Document(context, name, Place(rows[0].line, {"questions": Place(rows[0].line, lines)}))


def _value(row: Row, column: str) -> Any:
    value = row.cells[column]
    if not isinstance(value, str):
        return value
    if column not in _LIST_COLUMNS:
        return unescape_cell(normalize("NFC", value))
    try:
        return json_cell(value)
    except ValueError:
        pass
    try:
        return parse_yaml(value, column, all_text=True).data  # as a person would type it: {pet: [cat, dog]}
    except InputError as error:
        raise InputError(f"'{column}' should hold JSON or YAML. {error.message}", row.where) from None


def _cell(value: Any) -> str:
    if value is None:
        return ""
    return escape_cell(value) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _csv_line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    # Quoted throughout, so that a spreadsheet set to semicolons cannot start a cell, or a formula, inside one.
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()
