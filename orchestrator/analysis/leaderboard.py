"""Ranks the models and strategies of each data set. docs/statistics.md has the method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, compress

from orchestrator.analysis import rows
from orchestrator.analysis.comparison import Comparison, Side, cells_of, compare, doubt_of, is_watched, swapped
from orchestrator.analysis.design import design
from orchestrator.analysis.horizons import SeriesHorizon, over_several_k
from orchestrator.analysis.results import Results, read_once
from orchestrator.analysis.rows import series_of
from orchestrator.analysis.shared_samples import ScoredRow, SharedScores, scored_rows_of, shared_scores
from orchestrator.analysis.truncation import truncation
from orchestrator.analysis.usage import usage
from orchestrator.stats.intervals import SIGNIFICANT, holm
from orchestrator.stats.ratios import Ratio, centre, ratio_of, undominated


@dataclass(frozen=True)
class BoardRow(rows.Series):
    sweep: str
    rank: int | None  # one more than the number of rows that are distinguishably better. None: it cannot be ranked.
    accuracy: float | None  # on the samples that all rows share. None on a board of horizons.
    ci_low: float | None
    ci_high: float | None
    truncated: bool
    own: rows.Accuracy  # over all k, on all that this row has answered
    horizon: SeriesHorizon | None
    cost_usd: float | None  # of all its replies, wherever they were bought
    cost_per_reply_usd: float | None  # on the shared samples, or on a board of horizons at its own
    results: Results
    frontier: bool = False  # no row that costs as little is better

    @property
    def cost_per_correct_usd(self) -> float | None:
        if self.cost_per_reply_usd is None or not self.accuracy or self.truncated:
            return None
        return self.cost_per_reply_usd / self.accuracy

    @property
    def latency_median_ms(self) -> float | None:
        for row in self.results.distribution("latency_ms"):
            if row.all_k and series_of(row) == series_of(self):
                return row.median
        return None


@dataclass(frozen=True)
class Pair:
    """Two rows of a board, by their places in it. `ahead` is the first."""

    ahead: int
    behind: int
    is_settled: bool
    p_holm: float
    ratio: Ratio | None  # where it is their horizons that are compared


@dataclass(frozen=True)
class Board:
    dataset: str
    by_horizon: bool
    samples: int  # that all rows share
    rows: list[BoardRow]  # from the highest figure down
    pairs: list[Pair]  # by which it is ranked
    horizon_pairs: list[Pair]

    def ranked_figure(self, row: BoardRow) -> float | None:
        """The figure that the rows are ordered by."""
        return _ranked_figure(row, self.by_horizon)


@read_once
def own_boards(results: Results) -> list[Board]:
    return _boards([results])


def boards(sweeps: Sequence[Results]) -> list[Board]:
    """A leaderboard for each data set."""
    if len(sweeps) == 1:
        return own_boards(sweeps[0])
    return sweeps[0].kept((_boards, *sweeps), lambda: _boards(sweeps))


def _boards(sweeps: Sequence[Results]) -> list[Board]:
    rules = [until for results in sweeps if (until := results.until())]
    scored_rows = [scored for results in sweeps for scored in scored_rows_of(results)]
    by_dataset = shared_scores(scored_rows, equal_k=any(not until.pools_k for until in rules))
    watched = any(map(is_watched, sweeps))
    return [_board(dataset, scores, watched) for dataset, scores in by_dataset.items()]


def _board(dataset: str, scores: SharedScores, watched: bool) -> Board:
    by_horizon = any(design(scored.results).finds_horizons for scored in scores.scored_rows)
    unordered = [_row(scores, index, by_horizon) for index in range(len(scores.scored_rows))]
    figures = [_ranked_figure(row, by_horizon) for row in unordered]
    order = sorted(range(len(figures)), key=lambda index: (figures[index] is None, -round(figures[index] or 0, 9)))
    ordered = [unordered[index] for index in order]
    horizon_pairs = _pairs_by_horizon(ordered)
    pairs = horizon_pairs if by_horizon else _pairs_by_accuracy(ordered, order, scores, watched)
    board = Board(dataset, by_horizon, scores.samples, ordered, pairs, horizon_pairs)
    best = _frontier(board)
    ranked = [replace(row, rank=_rank(board, place), frontier=place in best) for place, row in enumerate(ordered)]
    return replace(board, rows=ranked)


def _row(scores: SharedScores, index: int, by_horizon: bool) -> BoardRow:
    scored = scores.scored_rows[index]
    accuracy, low, high = scores.accuracy(index)
    total_usd, reply_usd = scores.usd["total_usd"][index], scores.usd["reply_usd"][index]
    horizon = _horizon_of(scored)
    truncated = truncation(scored.results).marks(scored.overall)
    if by_horizon:
        accuracy = low = high = None
        depth = horizon and centre(horizon)
        reply_usd = usage(scored.results, scored.overall).cost_at(depth) if depth else None
        truncated = bool(horizon and horizon.truncated)
    return BoardRow(
        **vars(series_of(scored.overall)),
        sweep=scored.results.sweep.name,
        rank=None,
        accuracy=accuracy,
        ci_low=low,
        ci_high=high,
        truncated=truncated,
        own=scored.overall,
        horizon=horizon,
        cost_usd=total_usd,
        cost_per_reply_usd=reply_usd,
        results=scored.results,
    )


def _ranked_figure(row: BoardRow, by_horizon: bool) -> float | None:
    if by_horizon:
        return centre(row.horizon) if row.horizon else None
    return row.accuracy


def _pairs_by_horizon(ordered: list[BoardRow]) -> list[Pair]:
    measured = [(place, row.horizon) for place, row in enumerate(ordered) if row.horizon and centre(row.horizon)]
    measured.sort(key=lambda pair: -(centre(pair[1]) or 0))
    ratios = {(a, b): ratio_of(ahead, behind) for (a, ahead), (b, behind) in combinations(measured, 2)}
    adjusted = holm([ratio.p_value for ratio in ratios.values()])
    pairs = []
    for ((a, b), ratio), p_holm in zip(ratios.items(), adjusted, strict=True):
        is_settled = p_holm < SIGNIFICANT and not _unasked_could_overturn(ordered[a], ordered[b])
        pairs.append(Pair(a, b, is_settled, p_holm, ratio))
    return pairs


def _unasked_could_overturn(ahead: BoardRow, behind: BoardRow) -> bool:
    """Whether a horizon would leave its interval, were the blocked calls of one all wrong, and the other's right."""
    for row, unasked_score in ((ahead, 0), (behind, 1)):
        assert row.horizon
        edge = row.horizon.ci_high if unasked_score else row.horizon.ci_low
        for point in row.horizon.points:
            unasked = truncation(row.results).unasked_samples(rows.Cell(**vars(series_of(row)), k=point.k, all_k=False))
            if not unasked or edge is None:
                continue
            worst = (point.accuracy * point.calls + unasked_score * unasked) / (point.calls + unasked)
            if unasked_score and point.k >= edge and point.accuracy < row.horizon.threshold <= worst:
                return True
            if not unasked_score and point.k <= edge and worst <= row.horizon.threshold < point.accuracy:
                return True
    return False


def _pairs_by_accuracy(ordered: list[BoardRow], indexes: list[int], scores: SharedScores, watched: bool) -> list[Pair]:
    places = list(combinations(range(len(ordered)), 2))
    tests = [scores.difference(indexes[a], indexes[b]) for a, b in places]
    adjusted = holm([test.p_value(watched=watched) for test in tests])
    pairs = []
    for (a, b), test, p_holm in zip(places, tests, adjusted, strict=True):
        ahead, behind = ordered[a], ordered[b]
        is_settled = p_holm < SIGNIFICANT
        if is_settled:
            sides = Side(ahead.results, ahead.own), Side(behind.results, behind.own)
            is_settled = not doubt_of(test, *sides, watched=watched) and not _compare_differs(ahead, behind, scores)
        pairs.append(Pair(a, b, is_settled, p_holm, None))
    return pairs


def _compare_differs(ahead: BoardRow, behind: BoardRow, scores: SharedScores) -> bool:
    """Two rows may share more samples than all do. `compare` reads those too, and what it doubts is not settled."""
    if ahead.results is not behind.results or min(ahead.own.samples, behind.own.samples) == scores.samples:
        return False
    row = _compared(ahead.results).get((series_of(ahead), series_of(behind)))
    return row is not None and not (row.distinguishable_holm and row.difference > 0)


@read_once
def _compared(results: Results) -> dict[tuple[rows.Series, ...], Comparison]:
    found = [*compare(results, compared="model"), *compare(results, compared="strategy")]
    both_ways = [each for row in found if row.all_k for each in (row, swapped(row))]
    return {tuple(map(series_of, cells_of(row))): row for row in both_ways}


def _rank(board: Board, place: int) -> int | None:
    row = board.rows[place]
    if board.ranked_figure(row) is None or (
        row.truncated and place > 0
    ):  # a floor places only the row that leads with it
        return None
    return 1 + sum(pair.is_settled and pair.behind == place for pair in board.pairs)


def _frontier(board: Board) -> list[int]:
    priced = {}
    for place, row in enumerate(board.rows):
        ranked_figure = board.ranked_figure(row)
        if row.cost_per_reply_usd is not None and ranked_figure is not None and not row.truncated:
            priced[place] = row.cost_per_reply_usd, ranked_figure
    return list(compress(priced, undominated(list(priced.values()))))


def _horizon_of(scored: ScoredRow) -> SeriesHorizon | None:
    for row in over_several_k(scored.results).get(scored.overall.dataset, []):
        if series_of(row) == series_of(scored.overall):
            return row
    return None
