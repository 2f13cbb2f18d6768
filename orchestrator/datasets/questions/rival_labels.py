"""Two columns that could each be the label. Where they disagree, one may be a model's answer, so the user is asked."""

from collections.abc import Hashable

from orchestrator.datasets.questions import cells, names
from orchestrator.datasets.questions.answers import answers
from orchestrator.datasets.questions.columns import Columns
from orchestrator.datasets.questions.worked_solutions import is_a_sentence, is_a_worked_solution
from orchestrator.errors import InputError
from orchestrator.files import row_values
from orchestrator.files.rows import DataTable
from orchestrator.kinds.choice import positions_meant
from orchestrator.model.question_rows import Choices, Row
from orchestrator.reading import option_lists, phrases, quantities
from orchestrator.reading.number_labels import canonical_number
from orchestrator.reading.truth_values import truth_value_of

_SHOWN_CHARACTERS = 40
_NUMBERED_CLASSES = ("label", "target", "answer_index", "answer_idx")
_VERDICT_AS_NUMBER = {"true": "1", "false": "0"}


def other_label_columns(table: DataTable, columns: Columns, ignored: set[str]) -> list[str]:
    taken = {*columns.read, *ignored, "answers"}  # `answers` beside `answer` lists its other spellings
    return [
        column
        for column in table.columns
        if names.may_be_the_label(column)
        and column not in taken
        and not (columns.shape and columns.shape.unread(column))
    ]


def refuse_disagreement(table: DataTable, columns: Columns, rival: str) -> None:
    agreeing = 0
    first: Row | None = None
    are_alike = True  # in form, as two columns of numbers are
    for row in table.rows:
        if row.cells.get(columns.answer) == row.cells.get(rival):
            agreeing += 1
            continue
        ours, theirs = _values(row, columns.answer), _values(row, rival)
        if not ours or not theirs or any(map(is_a_worked_solution, (*ours, *theirs))):
            continue
        if rival in names.SOMETIMES_ANSWERS and is_a_sentence(theirs[0]):
            continue
        if rival == "correct" and _meaning(theirs[0]) in ("0", "1"):  # the verdict on some model's reply
            continue
        choices = cells.choices(row, columns.choices)
        if choices is None:
            choices = option_lists.inside_question(cells.question(row, columns.question))
        if _meanings(ours, choices) & _meanings(theirs, choices):
            agreeing += 1
        elif not _numbers_a_class(rival, theirs[0], ours[0]):
            first = first or row
            are_alike = are_alike and _form(ours[0]) == _form(theirs[0]) != "text"
    # A `reference` that never agrees, and is not even of the answer's form, is a citation.
    if first is None or (rival in names.SOMETIMES_ANSWERS and not (agreeing or are_alike)):
        return
    ours_shown, theirs_shown = (_values(first, column)[0][:_SHOWN_CHARACTERS] for column in (columns.answer, rival))
    raise InputError(
        f"'{columns.answer}' and '{rival}' could each be the label, and they disagree: here {ours_shown!r} against "
        f"{theirs_shown!r}. If '{columns.answer}' is a model's own answer, write `columns: {{answer: {rival}}}`. "
        f"If it is the label, write `columns: {{answer: {columns.answer}}}`.",
        first.where,
    )


def _values(row: Row, column: str) -> tuple[str, ...]:
    if row.cells.get(column) is not False and not row_values.has_value(row, column):
        return ()
    try:
        return answers(row, column, "any")
    except InputError:  # it holds something that no label is
        return ()


def _meanings(values: tuple[str, ...], choices: Choices | None) -> set[Hashable]:
    meanings: set[Hashable] = set(map(_meaning, values))
    if choices:
        meanings.update(("option", position) for value in values for position in positions_meant(value, choices))
    return meanings


def _meaning(value: str) -> str:
    number = quantities.value_of(canonical_number(value) or value)
    if number is not None:
        return str(number)
    truth = truth_value_of(value)
    if truth:
        return _VERDICT_AS_NUMBER.get(truth, truth)
    return phrases.label_key(value).replace(" ", "")


def _form(value: str) -> str:
    if quantities.value_of(canonical_number(value) or value) is not None:
        return "number"
    if truth_value_of(value):
        return "truth"
    return "letter" if option_lists.bare_key(value) else "text"


def _numbers_a_class(column: str, value: str, label: str) -> bool:
    """Whether the value is the label's class number, as in the Hub's CLUTRR, which has 3 in `target`."""
    return column in _NUMBERED_CLASSES and value.isdigit() and _form(label) in ("text", "letter")
