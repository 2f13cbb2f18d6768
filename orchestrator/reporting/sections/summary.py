"""Each row's accuracy on its own samples, beside the jobs that are in no accuracy."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from orchestrator.analysis import rows
from orchestrator.analysis.rows import series_of
from orchestrator.analysis.truncation import losses
from orchestrator.reporting.blocks import Block, Column, Table, non_empty
from orchestrator.reporting.common import accuracy_column, has_overall, over_all_k
from orchestrator.reporting.formats import COUNT
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Section, Subject

_FAILURES = {"overflow": "Prompt too long", "filtered": "Filtered"}


def _blocks(subject: Subject) -> Iterator[Block]:
    results = subject.results
    lost: Counter[tuple[rows.Series, str]] = Counter()
    for loss in losses(results):
        lost[series_of(loss), loss.cause] += loss.jobs

    def lost_to(cause: str, row: rows.Accuracy) -> int:
        return lost[series_of(row), cause]

    for dataset, cells in over_all_k(results.accuracy()).items():
        columns = Names(cells).columns
        if has_overall(subject):
            columns.append(accuracy_column(results))
        columns.append(Column("Samples", COUNT, "samples"))
        for header, field in (("Clusters", "clusters"), ("Replies", "done")):
            if any(getattr(row, field) != row.samples for row in cells):
                columns.append(Column(header, COUNT, field))
        optional = [
            Column("No answer", COUNT, "no_answer", {"outcome": "unanswered"}),
            Column("Failed", COUNT, "failed", {"outcome": "failed"}),
            *(Column(name, COUNT, partial(lost_to, cause), {"outcome": "failed"}) for cause, name in _FAILURES.items()),
            Column("Unfinished", COUNT, "unfinished"),
        ]
        shown = non_empty(optional, cells)
        caption = "All k together, on each row's own samples."
        if any(column.header in _FAILURES.values() for column in shown):
            caption += " Failed jobs include those whose prompt was too long or was filtered."
        yield Table.of(f"Replies on {dataset}", caption, cells, columns + shown)


def _has_gaps(subject: Subject) -> bool:
    """Whether any job failed or is unfinished. If none is, the table would repeat the opening figure."""
    coverage = subject.results.coverage()
    return bool(coverage.failed or coverage.unfinished)


SUMMARY = Section(name="summary", topic="accuracy", place=30, blocks=_blocks, applies=_has_gaps)
