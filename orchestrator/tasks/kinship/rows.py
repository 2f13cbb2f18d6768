"""A row of a question file as a kinship problem."""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from orchestrator.errors import InputError
from orchestrator.files.row_values import cell_error, has_value
from orchestrator.model.question_rows import AnswerColumn, Problem, QuestionRow
from orchestrator.model.sample import Query, given_pair
from orchestrator.tasks.kinship import family_columns, sentences
from orchestrator.tasks.kinship.terms import canonical, with_neutral_terms

_CACHED_ANSWER_CHARACTERS = 100
_QUESTION_LABEL = re.compile(r"\nQuestion: *")
_ABOUT_FAMILY = re.compile(r"\b(?:relat(?:ed|ions?|ionship|ive)|kin|kinship|family)\b", re.IGNORECASE)


class _KinAnswer(NamedTuple):
    term: str  # canonical
    query: Query | None  # where the answer is a sentence that names the two people


class KinRows:
    def __init__(self, column: AnswerColumn) -> None:
        self._column = column

    def __call__(self, entry: QuestionRow) -> Problem | None:
        accepted = entry.accepting(_label_of)
        if accepted is None and self._column.is_forced:
            raise cell_error(entry.row, self._column.name, "a list of kin terms")
        if accepted is None:
            return None
        if not self._claims(entry):
            return None
        answer = _kin_answer(entry.answer)
        if answer is None:
            answer = _KinAnswer(_label_of(entry.answer) or "", None)
        if not answer.term:
            raise self._not_a_term(entry)
        story, question = sentences.without_brackets(entry.story), sentences.without_brackets(entry.question)
        parts = _QUESTION_LABEL.split(question)
        if not story and len(parts) == 2:
            story, question = parts[0].strip(), parts[1]
        query = _query(entry, answer, _asked(question))
        facts, genders = family_columns.family(entry.row)
        if query and not question:
            question = sentences.ask(query)
        truth = sentences.state(query, answer.term)
        given = given_pair(query, genders) | accepted
        return Problem(story, question, answer.term, truth, query, facts, genders, given)

    def _claims(self, entry: QuestionRow) -> bool:
        """Whether the row is about kinship. A term is not enough: "father" may answer a question on a film."""
        if self._column.is_forced or not entry.question:
            return True
        if _label_of(entry.answer) is None:
            return False
        if self._all_are_kin or has_value(entry.row, "query") or sentences.stated(entry.answer):
            return True
        return bool(_asked(sentences.without_brackets(entry.question)) or _ABOUT_FAMILY.search(entry.question))

    @cached_property
    def _all_are_kin(self) -> bool:
        return all(map(_label_of, self._column.answers))

    def _not_a_term(self, entry: QuestionRow) -> InputError:
        message = f"'{self._column.name}': {sentences.not_a_term(entry.answer)}"
        if entry.answer.isdigit():
            message += " The Hub's CLUTRR has the word in `target_text`; keep that column."
        return InputError(message, entry.row.where)


def _asked(question: str) -> Query | None:
    return sentences.asked_about(question) or sentences.asked_before_an_instruction(question)


def _label_of(answer: str) -> str | None:
    """A canonical term. "aunt or uncle" keeps its words, since few readers or models know "pibling"."""
    known = _kin_answer(answer)
    if known:
        return known.term
    words = answer[:_CACHED_ANSWER_CHARACTERS].lower().replace("/", " or ").replace("-", " ")
    if " or " in words and canonical(with_neutral_terms(" ".join(words.split()))):
        return "-".join(words.split())
    return None


def _query(entry: QuestionRow, answer: _KinAnswer, asked: Query | None) -> Query | None:
    query = answer.query or asked
    if has_value(entry.row, "query"):
        query = family_columns.query(entry.row)
    if query and query[::-1] in (asked, answer.query):
        raise InputError(
            f"The question, query and answer disagree on whether {query[1]} is to be {query[0]}'s relative "
            "or the other way round. The query (a, b) asks what b is to a.",
            entry.row.where,
        )
    return query


def _kin_answer(answer: str) -> _KinAnswer | None:
    if len(answer) <= _CACHED_ANSWER_CHARACTERS:
        return _read_short(answer)
    return _read(answer)


def _read(answer: str) -> _KinAnswer | None:
    query, words = sentences.stated(sentences.without_brackets(answer)) or (None, answer)
    term = canonical(words)
    return _KinAnswer(term, query) if term else None


_read_short = lru_cache(maxsize=1024)(_read)
