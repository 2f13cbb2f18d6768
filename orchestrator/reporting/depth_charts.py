"""Horizons against something that buys them, such as a reply's tokens or dollars, or a model's size."""

from collections.abc import Callable
from dataclasses import replace

from orchestrator.analysis.efforts import variants
from orchestrator.analysis.leaderboard import Board, BoardRow
from orchestrator.analysis.usage import usage
from orchestrator.reporting.blocks import Axis, Chart, Link, Point, link_to
from orchestrator.reporting.common import BARS
from orchestrator.reporting.horizon_words import LIMITS, ShownHorizon
from orchestrator.reporting.names import Names
from orchestrator.stats.ratios import centre, undominated
from orchestrator.units import counted, dollars

HORIZON_AXIS = Axis("Horizon (steps of inference)", "log")
_MOST_FULL_LABELS = 6


def against_tokens(board: Board) -> Chart | None:
    axis = Axis("Output tokens of one reply at the horizon", "log")
    return horizon_chart(board, "tokens", axis, tokens_at_horizon, lambda tokens: f"{tokens:,.0f} tokens")


def against_dollars(board: Board) -> Chart | None:
    return horizon_chart(board, "cost", Axis("Dollars for one reply at the horizon", "log"), cost_at_horizon, dollars)


def tokens_at_horizon(row: BoardRow) -> float | None:
    """The output tokens of one reply at the horizon, or at the k beyond which the horizon lies."""
    k = row.horizon and centre(row.horizon)
    return usage(row.results, row).tokens_at(k) if k else None


def cost_at_horizon(row: BoardRow) -> float | None:
    k = row.horizon and centre(row.horizon)
    return usage(row.results, row).cost_at(k) if k else None


def horizon_chart(
    board: Board, noun: str, axis: Axis, measure: Callable[[BoardRow], float | None], write: Callable[[float], str]
) -> Chart | None:
    """Each row's horizon against `measure`. None unless two rows have both figures."""
    placed = [(row, measure(row), centre(row.horizon)) for row in board.rows if row.horizon]
    known = [(row, x, depth) for row, x, depth in placed if x is not None and depth]
    if len(known) < 2 or not any(x for _, x, _ in known):
        return None
    best = undominated([(x, depth) for _, x, depth in known])
    names = Names(board.rows)
    points = []
    for (row, x, depth), is_best in zip(known, best, strict=True):
        assert row.horizon
        shown, variant = ShownHorizon.of(row.horizon), variants(row.results)[row.model]
        point = Point(
            value=depth,
            low=shown.low,
            high=shown.high,
            x=x,
            series="" if variant.effort is None else f"{variant.base}, {row.strategy}, {row.sweep}",
            role="best" if is_best else "measured",
            label=names(row) + (f" ({shown.figure})" if row.horizon.bound else ""),
            note=f"{names(row)}: {shown.text}, {write(x)}",
            link=link_to(row),
        )
        points.append(point)
    if len(points) > _MOST_FULL_LABELS:
        points = _named_once(points)
    caption = f"{BARS} Filled marks and the dashed line are the frontier: no row goes deeper on as little."
    if any(point.series for point in points):
        caption += " A solid line joins one model's efforts."
    if len(points) < len(board.rows):
        caption += f" Left out, as one of the two figures is unknown: {counted(len(board.rows) - len(points), 'row')}."
    return Chart(f"Horizon against {noun} on {board.dataset}", caption, "frontier", points, HORIZON_AXIS, axis)


def _named_once(points: list[Point]) -> list[Point]:
    """Shorten the labels: a line's deepest mark names its model, and the others only their effort."""
    named, found = set(), []
    for point in sorted(points, key=lambda point: -(point.value or 0)):
        if point.series and point.series in named:
            point = replace(point, label="@" + point.label.rpartition("@")[2])
        named.add(point.series)
        found.append(point)
    return found


def horizon_point(shown: ShownHorizon, name: str, link: Link) -> Point:
    edges = {"above": shown.k_max, "below": shown.k_min}
    label = shown.text
    if shown.ended_by:
        label += f", ended by {LIMITS[shown.ended_by]}"
    return Point(
        value=edges.get(shown.status, shown.value),
        low=shown.low,
        high=shown.high,
        role="bound" if shown.status in edges else "measured",
        row=name,
        label=label,
        note=f"{name}: {label}",
        link=link,
    )
