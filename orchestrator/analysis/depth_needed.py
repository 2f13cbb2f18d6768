"""What each row achieves and costs at the one depth that a user needs."""

from dataclasses import dataclass

from orchestrator.analysis import rows
from orchestrator.analysis.horizons import fits
from orchestrator.analysis.leaderboard import BoardRow
from orchestrator.analysis.rows import series_of
from orchestrator.analysis.truncation import truncation
from orchestrator.analysis.usage import usage

RELIABLE = 0.9
_ENOUGH_REPLIES = 20


@dataclass(frozen=True)
class AtDepth(rows.Series):
    sweep: str
    k: int
    accuracy: float | None  # None where nothing is known of it at that k
    ci_low: float | None
    ci_high: float | None
    fitted: bool  # it is read off the horizon's curve, as too few replies are at that very k
    reliable: bool
    cost_per_reply_usd: float | None
    cost_per_correct_usd: float | None


def at_depth(board_rows: list[BoardRow], k: int, reliable: float) -> list[AtDepth]:
    """The reliable rows from the cheapest right answer up, and then the others from the most accurate down."""
    return sorted((_at(row, k, reliable) for row in board_rows), key=_order)


def _order(row: AtDepth) -> tuple[bool, bool, float, float]:
    cost = row.cost_per_correct_usd if row.reliable else None
    return not row.reliable, cost is None, cost or 0, -(row.accuracy or 0)


def _at(row: BoardRow, k: int, reliable: float) -> AtDepth:
    results, series = row.results, series_of(row)
    cell = next((cell for cell in results.accuracy() if series_of(cell) == series and cell.k == k), None)
    accuracy = low = high = None
    is_fitted, is_backed = False, True
    if cell and cell.done >= _ENOUGH_REPLIES and not truncation(results).marks(cell):
        accuracy, low, high = cell.accuracy, cell.ci_low, cell.ci_high
    elif (
        row.horizon
        and row.horizon.k_min <= k <= row.horizon.k_max
        and not (row.horizon.truncated or row.horizon.thought)
    ):
        fit = next(each.fit for each in fits(results) if series_of(each) == series)
        (accuracy,) = fit.accuracy_at([k])
        is_fitted = True
        is_backed = (row.horizon.ci_low or 0) >= k  # the horizon is surely deeper
    usd = usage(results, row).cost_at(k)
    return AtDepth(
        **vars(series),
        sweep=row.sweep,
        k=k,
        accuracy=accuracy,
        ci_low=low,
        ci_high=high,
        fitted=is_fitted,
        reliable=accuracy is not None and accuracy >= reliable and is_backed,
        cost_per_reply_usd=usd,
        cost_per_correct_usd=usd / accuracy if usd is not None and accuracy else None,
    )
