"""What a majority vote among a sample's repeats gains, and costs."""

from dataclasses import dataclass

from orchestrator.analysis import rows
from orchestrator.analysis.leaderboard import own_boards
from orchestrator.analysis.results import Results
from orchestrator.analysis.rows import series_of


@dataclass(frozen=True)
class Vote(rows.Series):
    repeats: float  # replies to a sample, on average
    single_accuracy: float | None
    accuracy: float | None
    ci_low: float | None
    ci_high: float | None
    single_cost_usd: float | None  # of one sample
    cost_usd: float | None


def votes(results: Results) -> list[Vote]:
    """The majority vote of each series that has repeats."""
    repeated = {series_of(row): row for row in results.accuracy() if row.all_k and row.done > row.samples}
    if not repeated:
        return []
    costs = {series_of(row): row.cost_usd for board in own_boards(results) for row in board.rows}
    found = []
    for vote in results.majority_vote():
        series = series_of(vote)
        if not vote.all_k or vote.accuracy is None or series not in repeated:
            continue
        single, usd = repeated[series], costs[series]
        found.append(
            Vote(
                **vars(series),
                repeats=single.done / single.samples,
                single_accuracy=single.accuracy,
                accuracy=vote.accuracy,
                ci_low=vote.ci_low,
                ci_high=vote.ci_high,
                single_cost_usd=None if usd is None else usd / single.done,
                cost_usd=None if usd is None else usd / single.samples,
            )
        )
    return found
