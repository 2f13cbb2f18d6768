"""Each row's accuracy, on the samples that all share."""

from collections.abc import Iterator

from orchestrator.analysis.baselines import strongest_baselines
from orchestrator.analysis.leaderboard import boards
from orchestrator.reporting.blocks import Block, Chart, Point, link_to
from orchestrator.reporting.common import ACCURACY, BARS, has_overall, share_point, shared_samples_note
from orchestrator.reporting.formats import Interval, percent
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Section, Subject, lead


def _blocks(subject: Subject) -> Iterator[Block]:
    for board in boards(subject.sweeps):
        if board.by_horizon or not board.samples:
            continue
        names = Names(board.rows)
        points = [
            share_point(
                Interval.of(row.accuracy, row, is_floor=row.truncated), names(row), link_to(row), row=names(row)
            )
            for row in board.rows
        ]
        # The baseline is of all a sweep's samples, so it stands only beside accuracies that are too.
        first = board.rows[0].results
        whole = next(row for row in first.baseline() if row.all_k and row.dataset == board.dataset)
        if whole.samples == board.samples:
            baseline = strongest_baselines(first)[board.dataset, None, True]
            label = percent(baseline.accuracy)
            points.append(Point(value=baseline.accuracy, row=baseline.habit, role="guide", label=label, note=label))
        yield Chart(
            f"Accuracy on {board.dataset}", f"{shared_samples_note(board)} {BARS}", "intervals", points, ACCURACY
        )


OVERALL = Section(
    name="overall", topic="findings", place=10, blocks=_blocks, applies=has_overall, level=lead, pools_sweeps=True
)
