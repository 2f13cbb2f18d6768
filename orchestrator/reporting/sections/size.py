"""Each horizon against its model's size."""

from collections.abc import Iterator

from orchestrator.analysis.efforts import variants
from orchestrator.analysis.leaderboard import BoardRow, boards
from orchestrator.reporting.blocks import Axis, Block, Column, Table
from orchestrator.reporting.common import has_several_k
from orchestrator.reporting.depth_charts import horizon_chart
from orchestrator.reporting.formats import ColumnType
from orchestrator.reporting.horizon_words import HORIZON, ShownHorizon
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Section, Subject, main

_BILLIONS = ColumnType("billions", "{:,.4g}B".format)


def _blocks(subject: Subject) -> Iterator[Block]:
    for board in boards(subject.sweeps):
        chart = horizon_chart(board, "size", Axis("Billions of parameters", "log"), _billions, _BILLIONS.write)
        if chart:
            yield chart
            rows = sorted(
                (row for row in board.rows if row.horizon and _billions(row)), key=lambda row: _billions(row) or 0
            )
            horizon = Column("Horizon (95% interval)", HORIZON, lambda row: ShownHorizon.of(row.horizon))
            yield Table.of(chart.title, "", rows, [*Names(rows).columns, Column("Size", _BILLIONS, _billions), horizon])


def _billions(row: BoardRow) -> float | None:
    size = variants(row.results)[row.model].size
    return size / 1e9 if size else None


def _applies(subject: Subject) -> bool:
    sizes = {variant.size for results in subject.sweeps for variant in variants(results).values() if variant.size}
    return len(sizes) > 1 and has_several_k(subject)


SIZE = Section(name="size", topic="horizon", place=20, blocks=_blocks, applies=_applies, level=main, pools_sweeps=True)
