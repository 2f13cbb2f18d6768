"""One horizon over another: of two models or strategies, as the leaderboard reads them, or of two values of a facet."""

from dataclasses import dataclass, replace
from itertools import combinations

from orchestrator.analysis.horizons import SeriesHorizon, horizons_by
from orchestrator.analysis.leaderboard import own_boards
from orchestrator.analysis.results import Results
from orchestrator.stats.intervals import SIGNIFICANT, holm
from orchestrator.stats.ratios import Ratio, centre, ratio_of
from orchestrator.units import grouped


@dataclass(frozen=True)
class HorizonRatio:
    compared: str  # model, strategy, or a facet
    a: str
    b: str
    model: str | None  # None where models are compared
    dataset: str
    strategy: str | None  # None where strategies are
    ratio: float | None  # a over b. None unless both have a figure.
    ci_low: float | None
    ci_high: float | None
    p_holm: float
    distinguishable_holm: bool
    cost_ratio: float | None  # of one reply at each one's horizon


def horizon_ratios(
    results: Results, a: str | None = None, b: str | None = None, *, compared: str | None = None
) -> list[HorizonRatio]:
    """The ratios, with the deeper side first unless `a` or `b` says otherwise. `compared` may name a facet."""
    if compared in (None, "model", "strategy", "name_set"):
        found = [row for row in _of_rows(results) if compared in (None, row.compared)]
    else:
        found = _of_values(results, compared or "")
    names = {name for name in (a, b) if name is not None}
    named = [row for row in found if names <= {row.a, row.b}]
    return [inverted(row) if row.b == a or row.a == b else row for row in named]


def inverted(row: HorizonRatio) -> HorizonRatio:
    ratio, high, low, cost = (value and 1 / value for value in (row.ratio, row.ci_low, row.ci_high, row.cost_ratio))
    return replace(row, a=row.b, b=row.a, ratio=ratio, ci_low=low, ci_high=high, cost_ratio=cost)


def _of_rows(results: Results) -> list[HorizonRatio]:
    found = []
    for board in own_boards(results):
        for pair in board.horizon_pairs:
            ahead, behind = board.rows[pair.ahead].horizon, board.rows[pair.behind].horizon
            assert ahead and behind and pair.ratio
            row = _row(ahead, behind, pair.ratio, pair.p_holm, pair.is_settled)
            if ahead.strategy == behind.strategy:
                found.append(replace(row, compared="model", a=ahead.model, b=behind.model, model=None))
            elif ahead.model == behind.model:
                found.append(replace(row, compared="strategy", a=ahead.strategy, b=behind.strategy, strategy=None))
    return found


def _of_values(results: Results, facet: str) -> list[HorizonRatio]:
    """The ratios between the values of a facet. Holm's method runs over all of them."""
    measured = [row for row in horizons_by(results, facet) if row.value is not None and centre(row)]
    measured.sort(key=lambda row: -(centre(row) or 0))
    by_series = grouped(measured, lambda row: (row.unsplit(facet), row.model, row.strategy))
    pairs = [pair for values in by_series.values() for pair in combinations(values, 2)]
    ratios = [ratio_of(*pair) for pair in pairs]
    found = []
    for (ahead, behind), ratio, p_holm in zip(pairs, ratios, holm([ratio.p_value for ratio in ratios]), strict=True):
        row = _row(ahead, behind, ratio, p_holm, p_holm < SIGNIFICANT)
        found.append(
            replace(row, compared=facet, a=ahead.value or "", b=behind.value or "", dataset=ahead.unsplit(facet))
        )
    return found


def _row(ahead: SeriesHorizon, behind: SeriesHorizon, ratio: Ratio, p_holm: float, is_settled: bool) -> HorizonRatio:
    cost_ratio = ahead.cost_usd / behind.cost_usd if ahead.cost_usd and behind.cost_usd else None
    figures = ratio.ratio, ratio.ci_low, ratio.ci_high, p_holm, is_settled, cost_ratio
    return HorizonRatio("", "", "", ahead.model, ahead.dataset, ahead.strategy, *figures)
