"""Yes or no, true or false, and a third value where the data has one."""

from typing import Any

from orchestrator.kinds.text import TEXT
from orchestrator.model.kind import Comparison, Kind, Reading, Target, WorkedExample
from orchestrator.model.question_rows import AnswerColumn, Problem, QuestionRow
from orchestrator.model.sample import Sample
from orchestrator.reading import prose
from orchestrator.reading.number_labels import canonical_number
from orchestrator.reading.truth_values import UNKNOWN, program_value, read_truth_value, truth_value_of

_AS_NUMBERS = {"1": "true", "0": "false"}


class _RowReader:
    """Claims a row only where that cannot depend on its label: "unknown" alone may be anyone's answer."""

    def __init__(self, column: AnswerColumn) -> None:
        self._column = column
        self._words: dict[str, str] = {}  # the file's first word for each value
        self._all_fit = True
        for answer in column.answers:
            value = self._value(answer)
            if value is None:
                self._all_fit = False
                break
            self._words.setdefault(value, self._word(answer, value))

    def __call__(self, entry: QuestionRow) -> Problem | None:
        value = self._value(entry.answer)
        if value is None or (value == UNKNOWN and not self._all_fit):
            return None
        if any(self._value(other) != value for other in entry.others):
            return None
        word = self._words.get(value) or self._word(entry.answer, value)
        given: dict[str, Any] = {}
        third = self._words.get(UNKNOWN) if self._all_fit else None
        if third:
            given["three_valued"] = True
        if third and third not in entry.question.lower():
            given["offered"] = [*self._pair(), third]
        return Problem(entry.story, entry.question, word, word, given=given)

    def _value(self, answer: str) -> str | None:
        if self._column.is_forced and truth_value_of(answer) is None:
            return _of_a_number(answer)
        return truth_value_of(answer)

    def _word(self, answer: str, value: str) -> str:
        return value if _of_a_number(answer) else answer.lower().rstrip(".")

    def _pair(self) -> tuple[str, str]:
        if {"yes", "no"} & set(self._words.values()):
            return "yes", "no"
        return self._words.get("true", "true"), self._words.get("false", "false")


def _of_a_number(answer: str) -> str | None:
    return None if answer.isalpha() else _AS_NUMBERS.get(canonical_number(answer) or "")


def _show(sample: Sample) -> str:
    if "offered" not in sample.given:
        return sample.question
    first, second, third = sample.given["offered"]
    return f"{sample.question}\nAnswer {first}, {second} or {third}."


def _shortcut(text: str, target: Target) -> str | None:
    value = truth_value_of(text)
    return None if value == UNKNOWN else value


def _compare(answer: str, reading: Reading, target: Target) -> Comparison:
    if answer == truth_value_of(target.expected):
        return Comparison(target.expected, same=True)
    return Comparison(answer, same=False)


BOOLEAN = Kind(
    name="boolean",
    task=TEXT.task,
    reply_format="the verdict, such as yes, no, true or false",
    example=WorkedExample(
        story="Maribeth reached the ferry after Corwen. Tilda reached it before Corwen.",
        question="Did Tilda reach the ferry before Maribeth?",
        expected="yes",
        statement="yes",
        reasoning="Tilda came before Corwen, and Corwen came before Maribeth.",
        program="""\
arrival = {"Corwen": 0}
arrival["Maribeth"] = arrival["Corwen"] + 1
arrival["Tilda"] = arrival["Corwen"] - 1
answer = "yes" if arrival["Tilda"] < arrival["Maribeth"] else "no\"""",
    ),
    show=_show,
    parse_label=lambda label: label.lower() if truth_value_of(label) else None,
    precedence=80,
    row_reader=_RowReader,
    shortcut=_shortcut,
    clean=prose.plain,
    read=lambda text, target: read_truth_value(text, three_valued=target.given.get("three_valued", False)),
    compare=_compare,
    program_text=program_value,
)
