"""A question file whose rows also have `model` and `response`."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from orchestrator.datasets.questions import names
from orchestrator.datasets.questions.columns import layout_for
from orchestrator.datasets.questions.first_rows import FirstRows
from orchestrator.datasets.questions.options import QuestionOptions
from orchestrator.errors import InputError
from orchestrator.exchange.importers.found import Found, Reply, as_chat
from orchestrator.exchange.importers.settings import digests, prompt_settings
from orchestrator.files import row_values
from orchestrator.files.chats import messages_in
from orchestrator.files.documents import Document
from orchestrator.files.rows import DataTable, ExpectedColumns, column_name
from orchestrator.files.tables import DataFile
from orchestrator.model.question_rows import DecimalMark, Row
from orchestrator.reading.number_labels import canonical_number, evident_mark
from orchestrator.reading.truth_values import truth_value_of

# Each in order of preference.
_NAMES = {
    "model": ("model", "model_name", "model_id"),
    "response": ("response", "completion", "reply", "model_response", "model_output", "output", "prediction"),
    "strategy": ("strategy", "method"),
    "repeat": ("repeat", "epoch"),
    "their_correct": ("their_correct", "is_correct", "correct"),
    "prompt": ("messages", "prompt"),
    "error": ("error", "error_message", "exception"),
}
_TEXTS = ("dataset", "style", "finish_reason", "provider_model", "served_model")
_COUNTS = ("input_tokens", "output_tokens", "reasoning_tokens")
_AMOUNTS = ("latency_ms", "cost_usd")
_PLAIN = (*_TEXTS, *_COUNTS, *_AMOUNTS, "reasoning", "truncated", "params")
# What else `export` writes of a job. It is worked out again here, or says nothing of the reply.
_EXPORTED = (
    *("sweep", "account", "state", "extracted", "outcome", "reversed", "received_at", "sbert", "sts_roberta", "rouge2"),
    *("program", "program_status", "program_result", "program_output", "program_error", "program_ms", "shortest_k"),
    *("scorer_version", "reused_from", "imported_from", "first_cost_usd"),
)
_JSON_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,2})?")
_CUT_SHORT = ("length", "max_tokens", "max_output_tokens")
_NO_RESPONSE = "The file has no response for it."
_ADVICE = "Each row needs a question and its answer, as in any question file, and `model` and `response`."


def read(file: DataFile, options: QuestionOptions, dataset: str, model: str | None, strategy: str | None) -> Found:
    """`dataset`, `model` and `strategy` are for rows that name none."""
    table = file.table(_layout(options, needs_model=model is None))
    columns = _reply_columns(table, options)
    # A lone `prompt` is the question too.
    hidden = {*columns.values(), *_EXPORTED, "correct", "is_correct"} - _question_columns(table, options)
    found = Found(dataset, options, notes=file.notes + table.notes)
    blank, failed = [], []
    mark = options.decimal or _decimal_mark(table)
    for row in table.rows:
        values = Row(row.where, {part: row.cells[column] for part, column in columns.items() if column in row.cells})
        job = _job(values, model, strategy, mark)
        if _has_failed(values) and row.cells.get("state") not in ("done", "unscored"):  # those are `export`'s own
            job |= {"response": None, "reasoning": None, "error": _error(values)}
            failed.append(row.line)
        if job.get("response") == "":
            blank.append(row.line)
        cells = {column: value for column, value in row.cells.items() if column not in hidden}
        messages = _messages(values)
        possible = {name: value for name, value in cells.items() if name not in names.PARTS_OF_A_PROBLEM}
        possible |= prompt_settings(messages, map(str, cells.values()))
        if "max_tokens" in job["params"]:
            possible["max_tokens"] = job["params"]["max_tokens"]
        reply = Reply(row.where, job, messages, _count(values, "repeat") or 0, possible_settings=digests(possible))
        found.add(options.name or row_values.text(values, "dataset") or dataset, table.name, cells, reply)
    for questions in found.tables.values():
        questions.delimiter = table.delimiter
        questions.columns = [column for column in table.columns if column not in hidden]
    if failed:
        found.notes.append(
            f"{table.name}:{failed[0]}: this row has an error ({len(failed):,} have), so is a failed job."
        )
    if blank:
        found.notes.append(
            f"{table.name}:{blank[0]}: this response is blank ({len(blank):,} are), and counts as no answer. "
            "If the call failed, say why in a column `error`, and it counts as neither right nor wrong."
        )
    return found


def _layout(options: QuestionOptions, *, needs_model: bool) -> ExpectedColumns:
    questions = layout_for(options.columns)

    def missing(columns: Collection[str]) -> list[str]:
        needed = ("response", "model") if needs_model else ("response",)
        return [*(part for part in needed if not names.first_of(_NAMES[part], columns)), *questions.missing(columns)]

    def flatten(record: Document) -> Iterator[Document]:
        for row in questions.flatten(record):
            yield _with_null_as_failure(row)

    known = (*questions.known, *_NAMES["model"], *_NAMES["response"])
    return replace(
        questions,
        known=known,
        missing=missing,
        flatten=flatten,
        advice=_ADVICE,
        inherited=(*questions.inherited, "model"),
    )


def _with_null_as_failure(record: Document) -> Document:
    """In a table, null, a missing key and an empty text are all blank. Only the last is what a model said."""
    responses = [value for key, value in record.data.items() if column_name(key) in _NAMES["response"]]
    if any(value is not None for value in responses) or any(map(record.data.get, _NAMES["error"])):
        return record
    return replace(record, data=record.data | {"error": _NO_RESPONSE})


def _question_columns(table: DataTable, options: QuestionOptions) -> set[str]:
    """The columns that the question needs, whatever else their names could mean."""
    mapping = options.columns
    named = set(map(column_name, mapping.headings())) - set(map(column_name, mapping.ignore)) if mapping else set()
    preview = FirstRows(table)
    if not (mapping and mapping.question):
        named.add(preview.question(table.columns))
    if not (mapping and mapping.answer):
        named.add(preview.answer(table.columns))
    return named


def _reply_columns(table: DataTable, options: QuestionOptions) -> dict[str, str]:
    """The column that holds each part of a reply."""
    taken = _question_columns(table, options) - {"prompt", "messages", "dataset"}
    if options.columns:
        taken |= set(map(column_name, options.columns.ignore))
    free = [column for column in table.columns if column not in taken]
    columns = {part: names.first_of(spellings, free) for part, spellings in _NAMES.items()}
    if columns["response"] is None:
        raise InputError(f"There is no 'response' column apart from the question's. {_ADVICE}", table.name)
    found = {part: column for part, column in columns.items() if column}
    return found | {part: part for part in _PLAIN if part in free}


def _job(row: Row, model: str | None, strategy: str | None, mark: DecimalMark | None) -> dict[str, Any]:
    job: dict[str, Any] = {part: row_values.text(row, part) or None for part in _TEXTS if part != "dataset"}
    job["model"] = row_values.text(row, "model") or model
    if job["model"] is None:
        raise InputError("This row has no model. Fill it in, or name one with --model.", row.where)
    job["strategy"] = row_values.text(row, "strategy") or strategy or "direct"
    job |= {part: _count(row, part) for part in _COUNTS}
    job |= {"latency_ms": _amount(row, "latency_ms", mark), "first_cost_usd": _amount(row, "cost_usd", mark)}
    job["params"] = numbers_restored(row_values.mapping(row, "params"))
    job["their_correct"] = _truth(row, "their_correct")
    job["truncated"] = bool(_truth(row, "truncated")) or job["finish_reason"] in _CUT_SHORT
    job["refused"] = job["finish_reason"] in ("content_filter", "refusal")
    return job | {"response": _as_written(row, "response"), "reasoning": _as_written(row, "reasoning") or None}


def _has_failed(row: Row) -> bool:
    """Whether the row has an error. Any text beside one is a part of a reply, or the error once more."""
    return (
        row_values.has_value(row, "error")
        and verdict_of(row.cells["error"]) is not False
        and row.cells["error"] not in ("{}", "[]", "no")
    )


def _error(row: Row) -> str:
    error = row.cells["error"]
    return str(error.get("message", error) if isinstance(error, dict) else error)


def _decimal_mark(table: DataTable) -> DecimalMark | None:
    """The decimal mark that the file's numbers show. With semicolons and nothing to go by, it is left open."""
    columns = [column for column in table.columns if column in _AMOUNTS or column == names.answer_column(table.columns)]
    cells = (row.cells.get(column) for row in table.rows for column in columns) if table.delimiter else ()
    marks = {evident_mark(cell) for cell in cells if isinstance(cell, str)} - {None}
    if len(marks) == 1 and table.delimiter == ";":
        return marks.pop()
    return None if "comma" in marks or table.delimiter == ";" else "point"


def _as_written(row: Row, column: str) -> str:
    """A model's text is kept as it is, even where it looks like a spreadsheet's error."""
    value = row.cells.get(column)
    return value if isinstance(value, str) else row_values.text(row, column)


def _messages(row: Row) -> list[dict[str, str]]:
    prompt = row.cells.get("prompt")
    if isinstance(prompt, str):
        return messages_in(prompt) or as_chat(prompt)
    messages = messages_in(prompt) or []
    if messages and messages[-1]["role"] == "assistant":  # the reply
        return messages[:-1]
    return messages


def numbers_restored(params: dict[str, Any]) -> dict[str, Any]:
    """The parameters with their numbers as numbers, since files are read as text."""
    restored = dict(params)
    for name, value in params.items():
        if isinstance(value, str) and _JSON_NUMBER.fullmatch(value):
            restored[name] = int(float(value)) if float(value).is_integer() else float(value)
    return restored


def _readings(row: Row, column: str) -> list[float]:
    """The cell's values with a point and with a comma as the decimal mark, as far as it can be read so."""
    written = row_values.text(row, column)
    numbers = filter(None, (canonical_number(written, "point"), canonical_number(written, "comma")))
    readings = list(dict.fromkeys(map(float, numbers)))
    if not readings or not 0 <= readings[0] < 2**31:
        raise row_values.cell_error(row, column, "a number from 0 up")
    return readings


def _amount(row: Row, column: str, mark: DecimalMark | None) -> float | None:
    if not row_values.has_value(row, column):
        return None
    readings = _readings(row, column)
    if len(readings) > 1 and mark == "comma":
        return readings[1]
    if len(readings) > 1 and (mark is None or "," in row_values.text(row, column)):
        advice = "Write it with no mark between the thousands, or set `decimal: comma` if the file has decimal commas."
        raise row_values.cell_error(row, column, "a number that reads one way", advice)
    return readings[0]


def _count(row: Row, column: str) -> int | None:
    if not row_values.has_value(row, column):
        return None
    count = max(_readings(row, column))  # in a count, the mark of 1.000 or 1,000 groups digits
    if not count.is_integer():
        raise row_values.cell_error(row, column, "a whole number")
    return int(count)


def _truth(row: Row, column: str) -> bool | None:
    value = row.cells.get(column)
    if isinstance(value, bool):
        return value
    if not row_values.has_value(row, column):
        return None
    written = row_values.text(row, column)
    truth = verdict_of(written)
    if truth is None:
        truth = {"true": True, "false": False}.get(truth_value_of(written) or "")
    if truth is None:
        raise row_values.cell_error(row, column, "true or false")
    return truth


def verdict_of(score: object) -> bool | None:
    """Another tool's score as right or wrong. None for a score that is neither."""
    return {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}.get(str(score).lower())
