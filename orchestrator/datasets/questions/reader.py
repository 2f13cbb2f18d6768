"""The rows of a question file as samples: plain questions, GSM8K, and CLUTRR in each of its shapes."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import PurePath
from typing import Any, NamedTuple

from orchestrator.datasets import wording
from orchestrator.datasets.kinship.terms import canonical
from orchestrator.datasets.numbers import DecimalMark, canonical_number, evident_mark
from orchestrator.datasets.questions import cells, kin_rows
from orchestrator.datasets.questions.columns import Columns
from orchestrator.datasets.sample import AnswerKind, Fact, Gender
from orchestrator.datasets.selection import Selection
from orchestrator.errors import InputError
from orchestrator.files.rows import Row, Table
from orchestrator.files.spool import Spool

MAX_ROW_CHARACTERS = 1_000_000
MAX_ID_CHARACTERS = 200

_CACHED_ANSWER_CHARACTERS = 100
_FINAL_ANSWER = re.compile(r"(?:^|\s)#### ?(?=\S[^\n]*\Z)")  # GSM8K's, after the worked solution
_BLANK_AMONG_NUMBERS = ("nan", "na", "n/a", "null", "\\n")
_QUESTION_LABEL = re.compile(r"\nQuestion: *")
_ABOUT_FAMILY = re.compile(r"\b(?:relat(?:ed|ions?|ionship|ive)|kin|kinship|family)\b", re.IGNORECASE)


class Entry(NamedTuple):
    """A sample that has no id of its own yet."""

    file: str
    given_id: str  # may be empty or repeated
    digest: str  # of the story and the question, where no id is given
    instance: str  # GSM-Symbolic's number for one filling of a template
    task: str | None  # CLUTRR's
    k: int | None
    story: str
    question: str
    expected: str
    kind: AnswerKind
    truth: str
    query: wording.Query | None
    facts: tuple[Fact, ...]
    genders: dict[str, Gender]

    def sample_fields(self, sample_id: str, template: str | None) -> tuple[Any, ...]:
        """The arguments of a Sample, whose fields from `k` to `genders` are those above."""
        return (sample_id, *self[_FIRST_SAMPLE_FIELD:], template)


_FIRST_SAMPLE_FIELD = Entry._fields.index("k")
# An entry's fields from `story` on.
_Problem = tuple[str, str, str, AnswerKind, str, wording.Query | None, tuple[Fact, ...], dict[str, Gender]]


class QuestionReader:
    def __init__(self, table: Table, selection: Selection) -> None:
        self._table = table
        self._selection = selection
        self._columns = Columns.of(table)
        self._all_kin = True
        marks: set[DecimalMark] = set()
        for row in table.rows:
            if _size(row.cells.values()) > MAX_ROW_CHARACTERS:
                raise InputError(f"This row is over the limit of {MAX_ROW_CHARACTERS:,} characters.", row.where)
            answer = self._answer(row)
            self._all_kin = self._all_kin and _kin_answer(answer) is not None
            if mark := evident_mark(answer):
                marks.add(mark)
        self._mark = selection.decimal or self._decimal_mark(marks)
        self._file_task = kin_rows.task_in(re.sub(r"_(?:test|train)$", "", PurePath(table.name).stem))

    def read(self, earlier: Spool[Entry] | None = None) -> tuple[Spool[Entry], list[str]]:
        """An entry for every row, after any `earlier` ones, and what the user should know of how they were read."""
        table, entries = self._table, Spool(Entry) if earlier is None else earlier
        kinds = Counter[str]()
        texts, blank_words = _Noticed(), _Noticed()
        blanks = {column: _Noticed() for column in self._columns.optional(table)}
        for row in table.rows:
            entries.append(entry := self._entry(row))
            kinds[entry.kind] += 1
            if entry.kind == "text":
                texts.add(row)
                if cells.text(row, self._columns.answer).lower() in _BLANK_AMONG_NUMBERS:
                    blank_words.add(row)
            for column, blank in blanks.items():
                if not cells.has_value(row, column):
                    blank.add(row)
        if blank_words.first and kinds["number"] > texts.count:
            raise cells.fault(blank_words.first, self._columns.answer, "an answer, like the numbers in other rows")
        return entries, list(self._notes(kinds, texts.first, blanks))

    def _notes(self, kinds: Counter[str], first_text: Row | None, blanks: dict[str, "_Noticed"]) -> Iterator[str]:
        table = self._table
        yield from table.notes
        yield from self._columns.notes(table)
        for column, blank in blanks.items():
            if blank.first:
                how_many = f"{blank.count:,} of {len(table.rows):,}"
                yield f"{blank.first.where}: this row has no {column} ({how_many} have none)."
        # Text among numbers or kin terms may be meant, or may be a slip such as "unlce" or "3-".
        if len(kinds) > 1:
            read_as = ", ".join(f"{count:,} as {kind}" for kind, count in kinds.most_common())
            first = f" The first text is on line {first_text.line}." if first_text else ""
            yield f"{table.name}: answers are read {read_as}.{first} `kind` makes them all one."
        if self._mark == "comma" and not self._selection.decimal:
            yield f"{table.name}: numbers are read with a decimal comma."

    def _entry(self, row: Row) -> Entry:
        own_id, instance = cells.text(row, self._columns.id), cells.text(row, "instance")
        if len(own_id + instance) > MAX_ID_CHARACTERS:
            raise InputError(f"The id is over the limit of {MAX_ID_CHARACTERS} characters.", row.where)
        story, question = cells.text(row, self._columns.story), cells.text(row, "question")
        if not question and not (story and cells.has_value(row, "query")):
            blank = "question" if "question" in self._table.columns else "query" if story else self._columns.story
            raise InputError(f"This row has no {blank}. Fill it in, or remove the row.", row.where)
        task = kin_rows.task_in(cells.text(row, "task_name")) or (None if question else self._file_task)
        k = cells.k_value(row) or (int(task.partition(".")[2]) if task else None)
        answer = self._answer(row)
        if self._is_kinship(row, question, answer):
            problem = self._kinship(row, story, question, answer)
        elif self._selection.kind != "text" and (number := self._number(row, answer)):
            problem = (story, question, number, "number", number, None, (), {})
        else:
            problem = (story, question, answer, "text", answer, None, (), {})
        digest = "" if own_id else hashlib.sha256("\n".join(problem[:2]).encode()).hexdigest()[:12]
        return Entry(self._table.name, own_id, digest, instance, task, k, *problem)

    def _answer(self, row: Row) -> str:
        answer = cells.text(row, self._columns.answer)
        if not answer:
            raise InputError(f"This row has no {self._columns.answer}. Fill it in, or remove the row.", row.where)
        is_worked = "####" in answer and _FINAL_ANSWER.search(answer[-1000:])
        return answer.rpartition("####")[2].strip() if is_worked else answer

    def _is_kinship(self, row: Row, question: str, answer: str) -> bool:
        """A kin term alone is not enough: "father" may answer a question about a word or a film."""
        if not question or self._selection.kind:
            return not question or self._selection.kind == "kinship"
        if not _kin_answer(answer):
            return False
        told = self._all_kin or cells.has_value(row, "query") or wording.stated(answer)
        return bool(told or wording.asked_about(question) or _ABOUT_FAMILY.search(question))

    def _kinship(self, row: Row, story: str, question: str, answer: str) -> _Problem:
        if (found := _kin_answer(answer)) is None:
            hub = " The Hub's CLUTRR has the word in `target_text`; keep that column." * answer.isdigit()
            raise InputError(f"'{self._columns.answer}': {wording.not_a_term(answer)}{hub}", row.where)
        stated, term = found
        story, question = wording.without_brackets(story), wording.without_brackets(question)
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
        return story, question, term, "kinship", wording.state(query, term), query, facts, genders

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

    def _decimal_mark(self, marks: set[DecimalMark]) -> DecimalMark | None:
        """None where the file leaves it open. Countries that write 3,5 save their CSV with semicolons."""
        if marks == {"comma"}:
            numeric = all(canonical_number(self._answer(row), "comma") for row in self._table.rows)
            return "comma" if self._table.delimiter == ";" or (self._table.delimiter and numeric) else "point"
        return None if self._table.delimiter == ";" and marks != {"point"} else "point"


class _Noticed:
    """The first of some rows, and how many they are."""

    first: Row | None = None
    count = 0

    def add(self, row: Row) -> None:
        self.first = self.first or row
        self.count += 1


def _kin_answer(answer: str) -> tuple[wording.Query | None, str] | None:
    return (_cached_kin if len(answer) <= _CACHED_ANSWER_CHARACTERS else _read_kin)(answer)


def _read_kin(answer: str) -> tuple[wording.Query | None, str] | None:
    """The canonical term of a bare label, or of a sentence, with the people that it names."""
    sentence = wording.stated(wording.without_brackets(answer))
    term = canonical(sentence[1] if sentence else answer)
    return (sentence[0] if sentence else None, term) if term else None


_cached_kin = lru_cache(maxsize=1024)(_read_kin)


def _size(values: Iterable[Any]) -> int:
    size = 0
    for value in values:
        if isinstance(value, dict):
            size += _size(value) + _size(value.values())
        else:
            size += _size(value) if isinstance(value, list) else len(str(value))
    return size
