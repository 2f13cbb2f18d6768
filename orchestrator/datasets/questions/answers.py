"""A row's answer, or its list of answers."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from orchestrator.datasets.questions.columns import Columns
from orchestrator.datasets.questions.options import ListMeaning
from orchestrator.datasets.questions.worked_solutions import final_answer
from orchestrator.errors import InputError
from orchestrator.files import row_values
from orchestrator.files.rows import column_name
from orchestrator.files.spool import Spool
from orchestrator.model.question_rows import Row
from orchestrator.reading.number_labels import canonical_number

_ASSERTION = re.compile(
    r"(?P<check>(?:not-)?(?:equals|i?contains(?:-[a-z]+)?|is-(?:json|sql|xml|html|refusal|valid[a-z-]+)|starts-with|"
    r"regex|similar|levenshtein|rouge-n|bleu|javascript|python|fn|eval|grade|file|llm-rubric|g-eval|factuality|"
    r"model-graded-[a-z]+|answer-relevance|classifier|latency|cost|perplexity))(?:\([0-9.]+\))?"
    r"(?::(?P<value>.*)|(?<=-json)|(?<=-sql)|(?<=-xml)|(?<=-refusal)|(?<=\)))",
    re.DOTALL,
)
_LIST_OF_QUOTES = re.compile(r"""\[\s*['"].*['"]\s*,?\s*\]""", re.DOTALL)
_ANSWER_KEYS = ("value", "answer", "text", "aliases", "answers", "alternatives")
_ASKS_FOR_ALL = re.compile(
    r"(?:^|[.?!:]\s+)(?:sort|order|rank|arrange|reverse|list)\b|\b(?:in (?:what |which |\w+ing )?order|what path)\b"
    r"|\b(?:name|find|give|select|choose) (?:all|both|every)\b",
    re.IGNORECASE,
)
_ASKS_FOR_ONE = re.compile(r"\b(?:(?:name|find|give|state|pick|choose|is) (?:an?|one)|any|either)\b", re.IGNORECASE)
_ASKS_FOR_A_VALUE = re.compile(
    r"\b(?:returns?|prints?|output|evaluates? to|python|json|array|(?:a|the) list)\b|\w\(", re.IGNORECASE
)
_ASKS_FOR_SEVERAL = re.compile(
    r"\b(?:(?:what|which|who) (?:are|were)|(?:what|which) \w+[^s\W]s (?:are|were|do|does|did|have))\b", re.IGNORECASE
)
_PLACEHOLDERS = {"label": ("-1",), "gold_label": ("-1", "-"), "answer": ("<unk>",)}
_BATCH_CHARACTERS = 10_000


class FirstAnswers:
    """The first answer of every row. They are spooled in batches, since several kinds read them all."""

    def __init__(self) -> None:
        self._batches: Spool[tuple[str, ...]] = Spool(lambda *batch: batch)
        self._latest: list[str] = []
        self._characters = 0

    def append(self, answer: str) -> None:
        self._latest.append(answer)
        self._characters += len(answer)
        if self._characters >= _BATCH_CHARACTERS:
            self._batches.append(tuple(self._latest))
            self._latest, self._characters = [], 0

    def __iter__(self) -> Iterator[str]:
        for batch in self._batches:
            yield from batch
        yield from self._latest


def answers(row: Row, column: str, lists: ListMeaning) -> tuple[str, ...]:
    """Every answer that a row gives as right."""
    value = row.cells.get(column)
    if isinstance(value, str) and value.isascii() and value.isalnum():
        return (value,)
    if lists == "any" and _spells_a_list(value):
        listed = row_values.literal_or_text(row, column)
        if isinstance(listed, list) and any(listed):  # "['']" lists no answer, so it is one
            value = listed
    if lists == "whole" and isinstance(value, list):
        found: tuple[str, ...] = (", ".join(_listed(row, column, value)),)
    elif isinstance(value, list | dict):
        found = tuple(dict.fromkeys(map(final_answer, filter(None, _listed(row, column, value)))))
    else:
        found = (final_answer(_without_assertion(row, column, row_values.text(row, column))),)
    if not any(found):
        advice = "Fill it in, or remove the row. If this split's answers are withheld, name another."
        raise InputError(f"This row has no {column}. {advice}", row.where)
    return found


def is_a_list(value: Any) -> bool:
    return isinstance(value, list) or _spells_a_list(value)


def meaning_of_lists(rows: Iterable[Row], columns: Columns, *, keep_text: bool) -> ListMeaning:
    """What a listed answer means: alternatives, unless most look like parts of one. The user must then say.

    With `keep_text`, text that spells a list is one answer as it is written.
    """
    count, like_parts, first_like_parts = 0, 0, None
    for row in rows:
        value = row.cells.get(columns.answer)
        if keep_text and _spells_a_list(value):
            return "whole"
        items = answers(row, columns.answer, "any") if is_a_list(value) else ()
        is_a_value = _spells_a_list(value) and _ASKS_FOR_A_VALUE.search(str(row.cells.get(columns.question)))
        if len(items) < 2 and not is_a_value:
            continue
        count += 1
        if _look_like_parts(row, items, columns):
            like_parts += 1
            first_like_parts = first_like_parts or row
    if first_like_parts is None or 2 * like_parts <= count:
        return "any"
    if isinstance(first_like_parts.cells[columns.answer], str) and not columns.choices:
        return "whole"  # it is already written as one answer
    advice = "Set `lists: any` if each item is right by itself, or `lists: whole` if all are needed, in order."
    raise InputError(f"'{columns.answer}' is a list that may be one answer in parts. {advice}", first_like_parts.where)


def refuse_placeholders(labels: Iterable[str], column: str, first: Row) -> None:
    """Refuse a hidden test set, which has the same placeholder for every label."""
    if all(label in _PLACEHOLDERS.get(column, ()) for label in labels):
        advice = "Name a split that has its labels, such as validation. If this is the answer, set `kind`."
        raise InputError(f"Every {column} is a placeholder, so they seem to be withheld. {advice}", first.where)


def _look_like_parts(row: Row, items: tuple[str, ...], columns: Columns) -> bool:
    if columns.shape and "answer" in columns.shape.adds:
        return False
    question = str(row.cells.get(columns.question, ""))
    has_options = any(map(row.cells.get, columns.choices))
    if has_options or _ASKS_FOR_ALL.search(question):
        return True
    if columns.answer in ("answers", "targets", "ideal") or _ASKS_FOR_ONE.search(question):
        return False
    if _ASKS_FOR_A_VALUE.search(question) or _ASKS_FOR_SEVERAL.search(question):
        return True
    numbers = set(map(canonical_number, items))
    return None not in numbers and len(numbers) > 1


def _spells_a_list(value: Any) -> bool:
    return isinstance(value, str) and "[" in value and _LIST_OF_QUOTES.fullmatch(value.strip()) is not None


def _listed(row: Row, column: str, value: Any) -> list[str]:
    if isinstance(value, dict):
        by_name = {column_name(str(key)): item for key, item in value.items()}
        keys = [key for key in _ANSWER_KEYS if key in by_name]
        if not keys:
            raise row_values.cell_error(row, column, "an answer, a list of them, or a mapping with `value` or `text`")
        return [answer for key in keys for answer in _listed(row, column, by_name[key])]
    if not isinstance(value, list):
        return [row_values.item_text(row, column, value)]
    if any(isinstance(item, list) for item in value):
        raise row_values.cell_error(row, column, "an answer, or a list of answers that are each right")
    return [answer for item in value for answer in _listed(row, column, item)]


def _without_assertion(row: Row, column: str, label: str) -> str:
    """The label without the assertion that promptfoo's `__expected` starts with."""
    assertion = _ASSERTION.fullmatch(label) if column == "expected" else None
    if assertion is None:
        return label
    if assertion["check"] not in ("equals", "contains", "icontains") or not assertion["value"]:
        advice = "Only equals, contains and icontains give one. Put the answer here, or remove the row."
        raise row_values.cell_error(row, column, "an answer, and not another of promptfoo's assertions", advice)
    return assertion["value"].strip()
