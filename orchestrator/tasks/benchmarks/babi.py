"""bAbI: twenty tasks in a text format of their own. A question's k is its number of supporting facts."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import PurePath

from orchestrator.errors import InputError
from orchestrator.model.question_rows import Row
from orchestrator.model.shape import Cells, RowMetadata, Shape, TextForm
from orchestrator.model.source import Source
from orchestrator.tasks.benchmarks import stepgame
from orchestrator.tasks.benchmarks.catalogue import TaskOptions, open_tasks

_OPENING = re.compile(r"\s*1\s[^\t\n]+\n\s*2\s[^\t\n]+")
_QUESTION_LINE = re.compile(r"^ *[0-9]+\s[^\t\n]+\t[^\t\n]+", re.MULTILINE)
_LINE = re.compile(r"([0-9]{1,6})\s+(\S.*)")
_FILE_NAME = re.compile(r"(?<![a-z0-9])qa[0-9]+_[a-z-]+(?=_(?:test|valid|train))")


def _rows(lines: Iterator[str], file: str) -> Iterator[tuple[int, Cells]]:
    """Yield a row for each question. Its story is every statement above it, back to line 1."""
    statements: list[str] = []
    first_line = previous = 0
    for line_number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        numbered = _LINE.fullmatch(line.strip())
        if numbered is None or int(numbered[1]) not in (1, previous + 1):
            message = f"In bAbI's format, this line would start with {previous + 1}, or with 1 for a new story."
            raise InputError(message, f"{file}:{line_number}")
        previous = int(numbered[1])
        if previous == 1:
            statements, first_line = [], line_number
        text, *fields = (field.strip() for field in numbered[2].split("\t"))
        if text.endswith("?") and not fields:
            raise InputError("This question has no answer. In bAbI's format it follows a tab.", f"{file}:{line_number}")
        if not fields:
            statements.append(text)
            continue
        cells = {"story": list(statements), "question": text, "answer": fields[0], "story_line": str(first_line)}
        if text.startswith(stepgame.QUESTION_OPENING):  # its copy in this format has a filler for the facts
            cells["k"] = str(stepgame.k_of_file(file) or "")
        elif fields[1:]:
            cells["k"] = str(len(fields[1].split()))  # which lines they are would give the answer away
        yield line_number, cells


def _task_of_file(file: str) -> str | None:
    named = _FILE_NAME.search(PurePath(file).name)
    return named[0] if named else None


def _metadata(row: Row, file: str) -> RowMetadata:
    stem = PurePath(file).name.partition(".")[0]
    return RowMetadata(task=_task_of_file(file), cluster=f"{stem}:{row.cells.get('story_line')}")


BABI = Source(
    name="babi",
    description="bAbI: twenty tasks on short stories",
    options=TaskOptions,
    open=partial(open_tasks, _task_of_file),
    credit="bAbI is by Weston et al. (2015), under CC BY 3.0.",
)
SHAPE = Shape(
    name="babi",
    fits=lambda columns: "story_line" in columns,
    metadata=_metadata,
    unread=lambda column: column == "story_line",
    text_form=TextForm(lambda head: bool(_OPENING.match(head) and _QUESTION_LINE.search(head)), _rows),
)
