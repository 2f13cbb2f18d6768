"""The first rows of a file, which show whether a column holds what its name suggests."""

import re
from collections.abc import Callable, Collection
from itertools import islice
from typing import Any

from orchestrator.datasets.questions import cells, names
from orchestrator.errors import InputError
from orchestrator.files.rows import DataTable
from orchestrator.model.question_rows import Row
from orchestrator.reading.number_labels import canonical_number
from orchestrator.reading.option_lists import bare_key
from orchestrator.reading.truth_values import truth_value_of

_ROWS = 50
_TAG = re.compile(r"[\w.-]{1,40}", re.ASCII)
_ONLY_EVER_OPTIONS = ("option", "choice", "ending")
_YES_OR_NO = re.compile(
    r"(?:^|[.?!:]\s+)(?:is|are|was|were|am|do|does|did|can|could|has|have|had|will|would|should|must|may)\b[^.?!]*\??$"
    r"|^(?:is|are|was|were|do|does|did|can|has|have|will)\b[^?]*$|\b(?:yes or no|true or false)\b",
    re.IGNORECASE,
)
_ASKS_FOR_A_NUMBER = re.compile(r"\bhow (?:many|much)\b|\b(?:0\b.{1,40}\b1|1\b.{1,40}\b0)\b", re.IGNORECASE)
_QUESTION_ENDING = 500  # characters


def is_a_tag(value: Any) -> bool:
    """Whether it is a number, a code or a file's name, such as 12, v2 or a.pdf."""
    return isinstance(value, bool) or (isinstance(value, str) and _TAG.fullmatch(value.strip()) is not None)


def is_repeated_in(row: Row, column: str, others: Collection[str]) -> bool:
    """Whether one of the `others` has the whole of that column's text."""
    value = row.cells.get(column)
    return isinstance(value, str) and any(value.strip() in _written(row, other) for other in others)


class FirstRows:
    def __init__(self, table: DataTable) -> None:
        self.rows = list(islice(table.rows, _ROWS))

    def question(self, columns: Collection[str]) -> str:
        """The question's column. A `query` is one if it holds sentences, and otherwise names two people."""
        if "instruction" in columns and names.first_of(names.QUESTIONS, columns) == "input":
            return "instruction"  # Alpaca's layout, where `input` is what the instruction is about
        if "question" in columns or "query" not in columns:
            return names.first_of(names.QUESTIONS, columns) or "question"
        if self._all("query", _is_a_sentence):
            return "query"
        if names.first_of(names.STORIES, columns):
            return "question"
        return names.first_of(names.QUESTIONS, columns) or "question"

    def answer(self, columns: Collection[str]) -> str:
        found = [name for name in names.ANSWERS if name in columns]
        # In a table of results, `correct` is the verdict on some model's reply.
        if found[:1] == ["correct"] and found[1:] and self._all("correct", _is_a_verdict):
            return found[1]
        return names.answer_column(columns) or names.ANSWERS[0]

    def story(self, columns: Collection[str], question: str) -> str | None:
        for name in names.STORIES:
            if name in columns and (name in names.SURE_STORIES or self._adds_words(name, question)):
                return name
        return None

    def k(self, columns: Collection[str]) -> str:
        if "k" not in columns and "k_hop" in columns and self._all("k_hop", _is_a_k):
            return "k_hop"
        return "k"

    def choices(self, columns: Collection[str], question: str, answer: str) -> tuple[str, ...]:
        for name in names.CHOICES:
            if name in columns and any(_may_be_options(row, name) for row in self.rows):
                return (name,)
        run = names.option_columns(columns)
        if run and run[0].startswith(_ONLY_EVER_OPTIONS):
            return run
        # Columns a and b may as well be the numbers of a sum, and `answers` the other spellings of the answer.
        for candidate in (run, ("answers",) if "answers" in columns and answer != "answers" else ()):
            pointing = sum(_points_at_one(row, candidate, question, answer) for row in self.rows)
            if 2 * pointing > len(self.rows):
                return candidate
        return ()

    def options_with_a_gap(self, columns: Collection[str], question: str, answer: str) -> tuple[str, ...]:
        """Columns of options such as a, b and d. The missing one may be lost, or be under another name."""
        for family in names.option_columns_with_a_gap(columns):
            pointing = sum(_points_at_one(row, family, question, answer) for row in self.rows)
            if family[0].startswith(_ONLY_EVER_OPTIONS) or 2 * pointing > len(self.rows):
                return family
        return ()

    def asks_yes_or_no(self, question: str) -> bool:
        endings = [_written(row, question)[-_QUESTION_ENDING:] for row in self.rows]
        asking = sum(bool(_YES_OR_NO.search(each)) and not _ASKS_FOR_A_NUMBER.search(each) for each in endings)
        return 2 * asking > len(endings)

    def has_letters_without_options(self, shown: Collection[str], answer: str) -> bool:
        """Whether every answer is a letter that the model would never see."""
        for row in self.rows:
            letter = bare_key(_written(row, answer)) or ""
            if letter not in tuple("ABCDE"):
                return False
            mention = re.compile(rf"\b{letter}\b|\b{letter.lower()} ?[).:]")
            if any(mention.search(_written(row, column)) for column in shown):
                return False
        return bool(self.rows)

    def _adds_words(self, column: str, question: str) -> bool:
        filled = [row for row in self.rows if row.cells.get(column)]
        return not all(is_a_tag(row.cells[column]) or is_repeated_in(row, column, [question]) for row in filled)

    def _all(self, column: str, holds: Callable[[str], bool]) -> bool:
        """Whether `holds` is true of every value in the column, and there is at least one."""
        values = [_written(row, column) for row in self.rows if column in row.cells]
        return bool(values) and all(map(holds, values))


def _written(row: Row, column: str) -> str:
    return str(row.cells.get(column, "")).strip()


def _is_a_sentence(value: str) -> bool:
    return not value.startswith(("(", "[")) and (len(value.split(maxsplit=3)) > 3 or value.endswith(("?", "？")))


def _is_a_verdict(value: str) -> bool:
    return truth_value_of(value) is not None


def _is_a_k(value: str) -> bool:
    return re.fullmatch(r"[1-9][0-9]*(?:\.0)?", value) is not None


def _may_be_options(row: Row, column: str) -> bool:
    value = row.cells.get(column)
    return bool(value) and not is_a_tag(value)


def _points_at_one(row: Row, columns: tuple[str, ...], question: str, answer: str) -> bool:
    try:
        choices = cells.choices(row, columns)
    except InputError:
        return False
    if choices is None:
        return False
    label, options = _written(row, answer), choices.texts
    is_listed = len(columns) == 1
    if label in options:
        # A list that has the answer may be its spellings, and options that the question repeats may be its terms.
        are_terms = all(option in _written(row, question) for option in options)
        are_two_numbers = len(options) == 2 and all(map(canonical_number, options))
        return not (is_listed or are_terms or are_two_numbers)
    key = bare_key(label) or ""
    if key.isalpha():
        return key in choices.keys or ord(key) - ord("A") < len(options)
    return key.isdigit() and int(key) <= len(options) and (is_listed or not all(map(canonical_number, options)))
