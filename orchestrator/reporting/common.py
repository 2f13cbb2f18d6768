"""What several sections need."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from orchestrator.analysis import rows
from orchestrator.analysis.design import design
from orchestrator.analysis.leaderboard import Board
from orchestrator.analysis.results import Results
from orchestrator.analysis.truncation import truncation
from orchestrator.reporting.blocks import Axis, Column, Link, Point, link_to
from orchestrator.reporting.formats import COUNT, COUNT_RANGE, SHARE, ColumnType, Interval, share
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Subject
from orchestrator.units import counted, grouped

InCell = TypeVar("InCell", bound=rows.Cell)

ACCURACY = Axis("Accuracy", "share")
STEPS = Axis("k (steps of inference)", "log")
BARS = "Bars are 95% intervals."
BOXES = (
    "Boxes span the quartiles and whiskers the 5th to the 95th percentile; a line is the median, a diamond the mean."
)
NO_VALUE = "(none)"  # of a facet


def finds_horizons(subject: Subject) -> bool:
    return any(design(results).finds_horizons for results in subject.sweeps)


def has_overall(subject: Subject) -> bool:
    return not finds_horizons(subject)


def has_several_k(subject: Subject) -> bool:
    return any(design(results).has_several_k for results in subject.sweeps)


def has_several_rows(subject: Subject) -> bool:
    return sum(len(design(results).setups) for results in subject.sweeps) > 1


def over_all_k(cells: Iterable[InCell]) -> dict[str, list[InCell]]:
    """The rows that pool all k, by data set."""
    return grouped((row for row in cells if row.all_k), lambda row: row.dataset)


def scored_over_all_k(cells: Iterable[rows.Accuracy]) -> dict[str, list[rows.Accuracy]]:
    return over_all_k(row for row in cells if row.accuracy is not None)


def accuracy_of(results: Results, cell: rows.Estimate) -> Interval | None:
    return Interval.of(cell.accuracy, cell, is_floor=truncation(results).marks(cell))


def accuracy_column(results: Results, header: str = "Accuracy (95% interval)") -> Column:
    return Column(header, SHARE, lambda cell: accuracy_of(results, cell))


def samples_column() -> Column:
    """A pivoted table's count of samples: a range, where a row's cells have different counts."""
    return Column("Samples", COUNT_RANGE, sample_range)


def sample_range(cells: Sequence[rows.Estimate]) -> tuple[int, int]:
    counts = [cell.samples for cell in cells if cell.samples] or [0]
    return min(counts), max(counts)


def share_point(found: Interval | None, name: str, link: Link, **place: Any) -> Point:
    """A share as a chart's point. One that is only a floor is drawn with no upper end."""
    if found is None:
        return Point(value=None, label="-", link=link, **place)
    fields: dict[str, Any] = {"label": share(found), "note": f"{name}: {share(found)}"} | place
    if found.is_floor:
        return Point(value=found.value, low=found.value, role="bound", link=link, **fields)
    return Point(value=found.value, low=found.low, high=found.high, link=link, **fields)


def accuracy_point(results: Results, cell: rows.Estimate, link: Link | None = None, **place: Any) -> Point:
    name = f"{cell.model}, {cell.strategy}, n = {cell.done:,}"
    return share_point(accuracy_of(results, cell), name, link or link_to(cell), **place)


def shared_samples_note(board: Board) -> str:
    """Which samples a board's accuracies are of."""
    most = max(row.own.samples for row in board.rows)
    if not board.samples:
        return "No sample was answered by every row. Is the seed the same?"
    if board.samples < most:
        return f"On the {counted(board.samples, 'sample')} that all of them answered, of up to {most:,}."
    return f"On {counted(board.samples, 'sample')}."


def box_point(row: rows.Distribution, names: Names, figure: ColumnType, panel: str = "") -> Point:
    return Point(
        value=row.median,
        low=row.p05,
        high=row.p95,
        box=(row.q1, row.mean, row.q3),
        panel=panel,
        row=names(row),
        note=f"median {figure.text(row.median)} of {row.jobs:,} replies",
        link=link_to(row),
    )


def quantile_columns(figure: ColumnType) -> list[Column]:
    named = {"Mean": "mean", "Lower quartile": "q1", "Median": "median", "Upper quartile": "q3", "p95": "p95"}
    return [Column("Replies", COUNT, "jobs"), *(Column(header, figure, field) for header, field in named.items())]
