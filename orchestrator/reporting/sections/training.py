"""Each checkpoint's horizon against its training step."""

import re
from collections.abc import Iterator

from orchestrator.analysis.efforts import variants
from orchestrator.analysis.leaderboard import BoardRow, boards
from orchestrator.reporting.blocks import Axis, Block, Chart, Column, Point, Table, link_to
from orchestrator.reporting.common import BARS, has_several_k
from orchestrator.reporting.depth_charts import HORIZON_AXIS
from orchestrator.reporting.formats import COUNT
from orchestrator.reporting.horizon_words import HORIZON, ShownHorizon
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Section, Subject, main
from orchestrator.stats.ratios import centre


def _blocks(subject: Subject) -> Iterator[Block]:
    for board in boards(subject.sweeps):
        rows = sorted(
            (row for row in board.rows if row.horizon and _step(row) is not None), key=lambda row: _step(row) or 0
        )
        if len(rows) < 2:
            continue
        names = Names(rows)
        title = f"Horizon against training step on {board.dataset}"
        points = [_point(row, names(row)) for row in rows if row.horizon and centre(row.horizon)]
        caption = f"{BARS} One that meets the edge runs past the k that were asked."
        if any(row.horizon and row.horizon.bound for row in rows):
            caption += " A hollow mark is at the k beyond which the horizon lies."
        yield Chart(title, caption, "progress", points, HORIZON_AXIS, Axis("Training step", "linear"))
        horizon = Column("Horizon (95% interval)", HORIZON, lambda row: ShownHorizon.of(row.horizon))
        yield Table.of(title, "", rows, [*names.columns, Column("Step", COUNT, _step), horizon])


def _point(row: BoardRow, name: str) -> Point:
    assert row.horizon
    reach = ShownHorizon.of(row.horizon)
    return Point(
        value=centre(row.horizon),
        low=reach.low,
        high=reach.high,
        x=_step(row),
        series=re.sub(rf"(?<!\d)0*{_step(row)}(?!\d)", "*", name),  # the checkpoints of one run differ only in that
        role="bound" if row.horizon.bound else "measured",
        label=reach.figure,
        note=f"{name}: {reach.text}",
        link=link_to(row),
    )


def _step(row: BoardRow) -> int | None:
    return variants(row.results)[row.model].step


def _applies(subject: Subject) -> bool:
    steps = {variant.step for results in subject.sweeps for variant in variants(results).values()}
    return len(steps - {None}) > 1 and has_several_k(subject)


TRAINING = Section(
    name="training", topic="horizon", place=18, blocks=_blocks, applies=_applies, level=main, pools_sweeps=True
)
