"""The rows of a question file as samples: plain questions, GSM8K, and CLUTRR in each of its shapes."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from orchestrator.datasets import wording
from orchestrator.datasets.kinship.terms import canonical
from orchestrator.datasets.numbers import DecimalMark, canonical_number, evident_marks
from orchestrator.datasets.questions import cells, kin_rows
from orchestrator.datasets.questions.columns import Columns
from orchestrator.datasets.sample import Sample
from orchestrator.datasets.selection import Selection
from orchestrator.errors import InputError
from orchestrator.files.rows import Row, Table

MAX_ROW_CHARACTERS = 1_000_000
MAX_ID_CHARACTERS = 200

_FINAL_ANSWER = re.compile(r"(?:^|\s)#### ?(?=\S[^\n]*\Z)")  # GSM8K's, after the worked solution
_BLANK_AMONG_NUMBERS = ("nan", "na", "n/a", "null", "\\n")
_QUESTION_LABEL = re.compile(r"\nQuestion: *")
_ABOUT_FAMILY = re.compile(r"\b(?:relat(?:ed|ions?|ionship|ive)|kin|kinship|family)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Entry:
    sample: Sample  # its sample_id is the file's own, which may be empty or repeated
    file: str
    instance: str  # GSM-Symbolic's number for one filling of a template
    task: str | None  # CLUTRR's


class QuestionReader:
    def __init__(self, table: Table, selection: Selection) -> None:
        self._table = table
        self._selection = selection
        self._columns = Columns.of(table)
        for row in table.rows:
            if _size(list(row.cells.values())) > MAX_ROW_CHARACTERS:
                raise InputError(f"This row is over the limit of {MAX_ROW_CHARACTERS:,} characters.", row.where)
        self._answers = [self._answer(row) for row in table.rows]
        self._all_kin = all(_kin_answer(answer) for answer in self._answers)
        self._mark = selection.decimal or self._decimal_mark()
        self._file_task = kin_rows.task_in(re.sub(r"_(?:test|train)$", "", PurePath(table.name).stem))

    def read(self) -> tuple[list[Entry], list[str]]:
        """An entry for every row, and what the user should know of how they were read."""
        table = self._table
        entries = [self._entry(row, answer) for row, answer in zip(table.rows, self._answers, strict=True)]
        notes = [*table.notes, *self._columns.notes(table), *self._odd_answers(entries)]
        if self._mark == "comma" and not self._selection.decimal:
            notes.append(f"{table.name}: numbers are read with a decimal comma.")
        return entries, notes

    def _odd_answers(self, entries: list[Entry]) -> list[str]:
        """Text among numbers or kin terms may be meant, or may be a slip such as "unlce" or "3-"."""
        kinds = Counter(entry.sample.kind for entry in entries)
        texts = [row for row, entry in zip(self._table.rows, entries, strict=True) if entry.sample.kind == "text"]
        if kinds["number"] > len(texts):
            for row in texts:
                if cells.text(row, self._columns.answer).lower() in _BLANK_AMONG_NUMBERS:
                    raise cells.fault(row, self._columns.answer, "an answer, like the numbers in other rows")
        if len(kinds) < 2:
            return []
        read_as = ", ".join(f"{count:,} as {kind}" for kind, count in kinds.most_common())
        first = f" The first text is on line {texts[0].line}." if texts else ""
        return [f"{self._table.name}: answers are read {read_as}.{first} `kind` makes them all one."]

    def _entry(self, row: Row, answer: str) -> Entry:
        own_id, instance = cells.text(row, self._columns.id), cells.text(row, "instance")
        if len(own_id + instance) > MAX_ID_CHARACTERS:
            raise InputError(f"The id is over the limit of {MAX_ID_CHARACTERS} characters.", row.where)
        story, question = cells.text(row, self._columns.story), cells.text(row, "question")
        if not question and not (story and cells.has_value(row, "query")):
            blank = "question" if "question" in self._table.columns else "query" if story else self._columns.story
            raise InputError(f"This row has no {blank}. Fill it in, or remove the row.", row.where)
        task = kin_rows.task_in(cells.text(row, "task_name")) or (None if question else self._file_task)
        k = cells.k_value(row) or (int(task.partition(".")[2]) if task else None)
        sample = Sample(own_id, k, story, question, expected=answer, kind="text", truth=answer)
        if self._is_kinship(row, question, answer):
            sample = self._kinship(row, sample)
        elif self._selection.kind != "text" and (number := self._number(row, answer)):
            sample = replace(sample, expected=number, kind="number", truth=number)
        return Entry(sample, self._table.name, instance, task)

    def _answer(self, row: Row) -> str:
        answer = cells.text(row, self._columns.answer)
        if not answer:
            raise InputError(f"This row has no {self._columns.answer}. Fill it in, or remove the row.", row.where)
        return answer.rpartition("####")[2].strip() if _FINAL_ANSWER.search(answer[-1000:]) else answer

    def _is_kinship(self, row: Row, question: str, answer: str) -> bool:
        """A kin term alone is not enough: "father" may answer a question about a word or a film."""
        if not question or self._selection.kind:
            return not question or self._selection.kind == "kinship"
        if not _kin_answer(answer):
            return False
        told = cells.has_value(row, "query") or wording.stated(answer)
        return bool(self._all_kin or told or wording.asked_about(question) or _ABOUT_FAMILY.search(question))

    def _kinship(self, row: Row, sample: Sample) -> Sample:
        if (found := _kin_answer(sample.expected)) is None:
            hub = " The Hub's CLUTRR has the word in `target_text`; keep that column." * sample.expected.isdigit()
            raise InputError(f"'{self._columns.answer}': {wording.not_a_term(sample.expected)}{hub}", row.where)
        stated, term = found
        story, question = wording.without_brackets(sample.story), wording.without_brackets(sample.question)
        if not story and len(parts := _QUESTION_LABEL.split(question)) == 2:
            story, question = parts[0].strip(), parts[1]
        asked = wording.asked_about(question)
        query = cells.query(row) if cells.has_value(row, "query") else stated or asked
        if query and query[::-1] in (asked, stated):
            raise InputError(
                f"The question, query and answer disagree on whether {query[1]} is to be {query[0]}'s relative "
                "or the other way round. The query (a, b) asks what b is to a.",
                row.where,
            )
        facts, genders = kin_rows.family(row)
        if query and not question:
            question = wording.ask(query)
        return replace(
            sample,
            story=story,
            question=question,
            expected=term,
            kind="kinship",
            truth=wording.state(query, term),
            query=query,
            facts=facts,
            genders=genders,
        )

    def _number(self, row: Row, answer: str) -> str | None:
        point, comma = canonical_number(answer), canonical_number(answer, "comma")
        if self._mark is None and point and comma and point != comma:
            raise InputError(
                f"The answer {answer} could be {point} or {comma}. Set `decimal: point` or `decimal: comma`.", row.where
            )
        number = {"comma": comma, "point": point, None: point or comma}[self._mark]
        if number is None and self._selection.kind == "number":
            raise cells.fault(row, self._columns.answer, "a number")
        return number

    def _decimal_mark(self) -> DecimalMark | None:
        """None where the file leaves it open. Countries that write 3,5 save their CSV with semicolons."""
        marks = evident_marks(self._answers)
        if marks == {"comma"}:
            numeric = all(canonical_number(answer, "comma") for answer in self._answers)
            return "comma" if self._table.delimiter == ";" or (self._table.delimiter and numeric) else "point"
        return None if self._table.delimiter == ";" and marks != {"point"} else "point"


def _kin_answer(answer: str) -> tuple[wording.Query | None, str] | None:
    """The canonical term of a bare label, or of a sentence, with the people that it names."""
    sentence = wording.stated(wording.without_brackets(answer))
    term = canonical(sentence[1] if sentence else answer)
    return (sentence[0] if sentence else None, term) if term else None


def _size(value: Any) -> int:
    if isinstance(value, dict):
        return _size([*value, *value.values()])
    return sum(map(_size, value)) if isinstance(value, list) else len(str(value))
