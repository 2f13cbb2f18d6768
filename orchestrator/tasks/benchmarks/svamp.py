"""SVAMP: short arithmetic problems. A row's `Type`, the operation that it needs, is its task."""

from orchestrator.files import row_values
from orchestrator.model.shape import RowMetadata, Shape
from orchestrator.model.source import Source
from orchestrator.tasks.benchmarks.catalogue import TaskOptions, open_whole

SVAMP = Source(
    name="svamp",
    description="SVAMP: arithmetic word problems",
    options=TaskOptions,
    open=open_whole,
    credit="SVAMP is by Patel et al. (2021). This is Program-of-Thoughts' copy, whose repository has the MIT licence.",
)
SHAPE = Shape(
    name="svamp",
    fits=lambda columns: {"body", "question", "equation"} <= set(columns),
    metadata=lambda row, file: RowMetadata(task=row_values.text(row, "type") or None),
    unread=lambda column: column in ("type", "question_concat"),
)
