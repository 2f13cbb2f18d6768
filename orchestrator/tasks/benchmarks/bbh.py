"""BIG-Bench Hard, and files laid out like it: `input` and `target`, a file for each task."""

import re
from functools import partial
from pathlib import PurePath

from orchestrator.files import row_values
from orchestrator.model.question_rows import Row
from orchestrator.model.shape import RowMetadata, Shape
from orchestrator.model.source import Source
from orchestrator.tasks.benchmarks.catalogue import TaskOptions, open_tasks

_NAMES_NO_TASK = re.compile(r"(?:test|train|validation|data|task)(?:-[0-9]+-of-[0-9]+.*)?|[0-9]+")


def _task_of_file(file: str) -> str | None:
    stem = PurePath(file).name.partition(".")[0].removeprefix("bbh-")
    return None if _NAMES_NO_TASK.fullmatch(stem) else stem


def _metadata(row: Row, file: str) -> RowMetadata:
    # As a facet, the canary goes wherever the rows are exported to, and into no prompt.
    canary = row_values.text(row, "canary")
    if not canary:
        return RowMetadata(task=_task_of_file(file))
    return RowMetadata(task=_task_of_file(file), facets={"canary": canary})


BBH = Source(
    name="bbh",
    description="BIG-Bench Hard: 27 tasks",
    options=TaskOptions,
    open=partial(open_tasks, _task_of_file),
    credit="BIG-Bench Hard is by Suzgun et al. (2022), under the MIT licence. Never train on it.",
)
SHAPE = Shape(
    name="bbh",
    fits=lambda columns: {"input", "target"} <= set(columns) <= {"input", "target", "canary"},
    metadata=_metadata,
)
