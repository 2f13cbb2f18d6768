"""Sets of arithmetic word problems that keep their numbers, answers or workings in ways of their own."""

import re

from orchestrator.files import row_values
from orchestrator.model.question_rows import Row
from orchestrator.model.shape import Cells, RowMetadata, Shape

_PLACEHOLDER = re.compile(r"\bnumber([0-9]{1,3})\b")
_NUMBER_AND_UNIT = re.compile(r"([0-9][0-9.,/:]*) \([^()]*\)")


def _with_numbers(row: Row) -> Cells:
    question = row_values.text(row, "question")
    if not _PLACEHOLDER.search(question):
        return {}
    numbers = " ".join(row_values.texts(row, "numbers")).split()
    try:
        # `Body` repeats the start of the question.
        return {"question": _PLACEHOLDER.sub(lambda found: numbers[int(found[1])], question), "body": None}
    except IndexError:
        raise row_values.cell_error(row, "numbers", "a number for each placeholder in the question") from None


def _without_unit(row: Row) -> Cells:
    answer = _NUMBER_AND_UNIT.fullmatch(row_values.text(row, "answer"))
    return {"answer": answer[1]} if answer else {}


def _from_mawps(row: Row) -> Cells:
    solutions = row_values.texts(row, "lsolutions")
    if len(solutions) != 1:
        raise row_values.cell_error(row, "lsolutions", "one number")
    return {"question": row.cells.get("squestion"), "answer": solutions[0]}


MASKED_NUMBERS = Shape(  # the CSV files of SVAMP, MAWPS and ASDiv-A, whose questions say number0 and number1
    name="masked-numbers",
    fits=lambda columns: {"question", "numbers", "equation"} <= set(columns),
    metadata=lambda row, file: RowMetadata(task=row_values.text(row, "type") or None),
    adapt=_with_numbers,
    unread=lambda column: column in ("numbers", "group_nums", "type", "body", "ques", "ques_statement"),
)
ASDIV = Shape(
    name="asdiv",
    fits=lambda columns: {"body", "question", "answer", "formula"} <= set(columns),
    adapt=_without_unit,
)
MAWPS = Shape(  # MultiArith, AddSub, SingleEq
    name="mawps",
    fits=lambda columns: {"squestion", "lsolutions"} <= set(columns),
    adds=("question", "answer"),
    adapt=_from_mawps,
    unread=lambda column: column in ("squestion", "lsolutions", "lequations", "lalignments"),
)
GSM_HARD = Shape(  # `code` is the solution
    name="gsm-hard",
    fits=lambda columns: set(columns) == {"input", "code", "target"},
    unread=lambda column: column == "code",
)
