"""MMLU: the Hub's copy, and the original CSV files, one for each subject and with no header."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath

from orchestrator.errors import InputError
from orchestrator.files import row_values
from orchestrator.model.shape import Cells, RowMetadata, Shape, TextForm

_ROWS_TRIED = 3
_WIDTH = 6


def _is_a_row(cells: list[str]) -> bool:
    return len(cells) == _WIDTH and cells[-1].strip() in ("A", "B", "C", "D")


def _recognises(head: str) -> bool:
    try:
        rows = list(islice(filter(None, csv.reader(io.StringIO(head))), _ROWS_TRIED))
    except csv.Error:
        return False
    return bool(rows) and all(map(_is_a_row, rows))


def _rows(lines: Iterator[str], file: str) -> Iterator[tuple[int, Cells]]:
    subject = re.sub(r"_(?:test|val|dev)$", "", PurePath(file).name.partition(".")[0])
    reader = csv.reader(lines)
    line = 1
    for cells in reader:
        if any(cells):
            if not _is_a_row(cells):
                raise InputError("A row of MMLU has a question, four options and a letter.", f"{file}:{line}")
            yield line, {"question": cells[0], "subject": subject, "choices": cells[1:-1], "answer": cells[-1]}
        line = reader.line_num + 1


SHAPE = Shape(
    name="mmlu",
    fits=lambda columns: {"question", "subject", "choices", "answer"} <= set(columns),
    metadata=lambda row, file: RowMetadata(task=row_values.text(row, "subject") or None),
    unread=lambda column: column == "subject",
    labels="from-0",
    text_form=TextForm(_recognises, _rows),
)
