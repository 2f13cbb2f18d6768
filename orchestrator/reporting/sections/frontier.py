"""What each row achieves, against what a reply of it costs."""

from collections.abc import Iterator

from orchestrator.analysis.design import design
from orchestrator.analysis.leaderboard import Board, BoardRow, boards
from orchestrator.reporting.blocks import Axis, Block, Chart, Point, link_to
from orchestrator.reporting.common import ACCURACY, BARS, has_overall, has_several_rows
from orchestrator.reporting.depth_charts import against_dollars
from orchestrator.reporting.formats import percent
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Section, Subject
from orchestrator.units import counted, dollars

_COST = Axis("Dollars for 1,000 replies", "log")


def _blocks(subject: Subject) -> Iterator[Block]:
    for board in boards(subject.sweeps):
        chart = against_dollars(board) if board.by_horizon else _chart(board)
        if chart:
            yield chart


def _chart(board: Board) -> Chart | None:
    names = Names(board.rows)
    points = list(filter(None, (_point(row, names(row)) for row in board.rows)))
    if len(points) < 2 or not any(point.x for point in points):
        return None
    caption = (
        f"{BARS} Filled marks and the dashed line are the frontier: nothing as cheap scored more. A step of it within "
        "the bars may be chance."
    )
    if len(points) < len(board.rows):
        caption += (
            f" Left out, as the price or the accuracy is unknown: {counted(len(board.rows) - len(points), 'row')}."
        )
    return Chart(f"Accuracy against cost on {board.dataset}", caption, "frontier", points, ACCURACY, _COST)


def _point(row: BoardRow, name: str) -> Point | None:
    if row.cost_per_reply_usd is None or row.accuracy is None or row.truncated:
        return None
    usd = 1000 * row.cost_per_reply_usd
    return Point(
        value=row.accuracy,
        low=row.ci_low,
        high=row.ci_high,
        x=usd,
        role="best" if row.frontier else "measured",
        label=name,
        note=f"{name}: {percent(row.accuracy)}, {dollars(usd)}",
        link=link_to(row),
    )


def _has_prices(subject: Subject) -> bool:
    """For a search of horizons, the section `depth_cost` has this chart."""
    return (
        has_overall(subject)
        and has_several_rows(subject)
        and any(design(results).reply_traits.price for results in subject.sweeps)
    )


FRONTIER = Section(
    name="frontier", topic="compare", place=5, blocks=_blocks, applies=_has_prices, pools_sweeps=True, in_paper=True
)
