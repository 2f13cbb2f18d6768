"""Numbers, compared by value."""

import re
from collections import Counter
from fractions import Fraction
from functools import cached_property

from orchestrator.errors import InputError
from orchestrator.files.row_values import cell_error
from orchestrator.kinds.number_forms import form_asked, has_form
from orchestrator.model.kind import Comparison, Kind, Reading, Target, WorkedExample
from orchestrator.model.question_rows import AnswerColumn, DecimalMark, Problem, QuestionRow
from orchestrator.reading import numbers, quantities
from orchestrator.reading.number_labels import canonical_number, evident_mark

_WORDS_FOR_A_BLANK = ("nan", "na", "n/a", "null", "\\n")
# Labels that are numbers but have no decimal form of their own, so they are kept as they are written.
_WRITTEN_FORM = re.compile(
    r"0[0-9]{1,2}|0(?![01]{3})[0-9]{3}|"  # longer ones, and strings of bits, are codes
    r"-?(?:[0-9]+ )?[1-9][0-9]* ?/ ?[1-9][0-9]*|"  # 06/12 is a date
    r"[^%]+%|\$.+\$|.*(?:\\|\{,\}|[√π^¼-¾⅐-⅞]|sqrt).*"
)
_MAX_WRITTEN_CHARACTERS = 80
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")


class _RowReader:
    def __init__(self, column: AnswerColumn) -> None:
        self._column = column
        self._mark = column.decimal or _decimal_mark(column)
        if self._mark == "comma" and not column.decimal:
            column.notes.append(f"{column.file}: numbers are read with a decimal comma.")

    def __call__(self, entry: QuestionRow) -> Problem | None:
        number = self._number(entry.answer, entry)
        given = entry.accepting(lambda other: self._number(other, entry))
        if number is not None and given is not None:
            form = form_asked(entry.question, number)
            if form:
                given["form"] = form
            return Problem(entry.story, entry.question, number, number, given=given or None)
        if self._column.is_forced:
            raise cell_error(entry.row, self._column.name, "a number")
        if entry.answer.lower() in _WORDS_FOR_A_BLANK and self._most_are_numbers:
            raise cell_error(entry.row, self._column.name, "an answer, like the numbers in other rows")
        return None

    def _number(self, label: str, entry: QuestionRow) -> str | None:
        if self._mark:
            return canonical_number(label, self._mark) or _as_written(label)
        point, comma = canonical_number(label), canonical_number(label, "comma")
        if point and comma and point != comma:
            advice = "Set `decimal: point` or `decimal: comma`."
            raise InputError(f"The answer {label} could be {point} or {comma}. {advice}", entry.row.where)
        return point or comma or _as_written(label)

    @cached_property
    def _most_are_numbers(self) -> bool:
        is_number = Counter(bool(canonical_number(each, self._mark or "point")) for each in self._column.answers)
        return is_number[True] > is_number[False]


def _as_written(label: str) -> str | None:
    """The label, if it is a fraction, a percentage, a zero-padded number or short LaTeX."""
    if len(label) > _MAX_WRITTEN_CHARACTERS or not _WRITTEN_FORM.fullmatch(label):
        return None
    return None if quantities.value_of(label) is None else label


def _decimal_mark(column: AnswerColumn) -> DecimalMark | None:
    """The file's decimal mark, or None if that is open. Countries that write 3,5 save CSV with semicolons."""
    marks = set(map(evident_mark, column.answers)) - {None}
    has_semicolons = column.delimiter == ";"
    if marks == {"comma"} and has_semicolons:
        return "comma"
    is_table = column.delimiter is not None  # in JSON, "3,4" is more likely a pair
    if marks == {"comma"} and is_table and all(canonical_number(each, "comma") for each in column.answers):
        return "comma"
    if has_semicolons and marks != {"point"}:
        return None
    return "point"


def _shortcut(text: str, target: Target) -> str | None:
    return text if _PLAIN_NUMBER.fullmatch(text) else None


def _compare(answer: str, reading: Reading, target: Target) -> Comparison:
    value, expected = Fraction(answer), quantities.value_of(target.expected)
    if expected is None:
        return Comparison(quantities.spelled(value), same=False)
    written, unit = numbers.form_and_unit(reading)
    if "form" in target.given and not has_form(written, target.expected, target.given["form"]):
        return Comparison(written, same=False)
    in_percent = unit == "%"
    # A plain label may leave out its unit, so only these two forms say whether 50% is 50 or a half.
    is_share = "/" in target.expected or "frac" in target.expected
    if "%" in target.expected:
        if not in_percent and quantities.same_value(value * 100, expected):
            return Comparison(quantities.spelled(expected), same=False, equivalent=True)
    elif in_percent and is_share:
        value /= 100
    if quantities.same_value(value, expected):
        return Comparison(quantities.spelled(expected), same=True)
    return Comparison(quantities.spelled(value), same=False)


NUMBER = Kind(
    name="number",
    task="Solve the problem.",
    reply_format="the number, without units",
    example=WorkedExample(
        story="",
        question="Corwen packs 14 crates with 23 jars each, and 9 of the jars crack. How many whole jars are left?",
        expected="313",
        statement="313",
        reasoning="Corwen packs 14 * 23 = 322 jars. Without the cracked ones, 322 - 9 = 313 are left.",
        program="crates = 14\njars_per_crate = 23\ncracked_jars = 9\nanswer = crates * jars_per_crate - cracked_jars",
    ),
    parse_label=canonical_number,
    precedence=50,
    row_reader=_RowReader,
    shortcut=_shortcut,
    clean=numbers.plain_keeping_stress,
    read=lambda text, target: numbers.read_number_reply(text),
    compare=_compare,
    program_text=numbers.program_value,
)
