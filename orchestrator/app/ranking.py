"""The leaderboard's rows as programs get them, and which sweeps can be ranked."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

from orchestrator.analysis.depth_needed import AtDepth, at_depth
from orchestrator.analysis.design import design
from orchestrator.analysis.horizons import measured_horizons_apart
from orchestrator.analysis.leaderboard import Board, BoardRow, boards
from orchestrator.analysis.results import Results
from orchestrator.analysis.rows import series_of
from orchestrator.analysis.truncation import truncation
from orchestrator.reporting.cautions import caution_texts
from orchestrator.reporting.common import shared_samples_note
from orchestrator.reporting.horizon_words import ShownHorizon
from orchestrator.reporting.section import Subject
from orchestrator.store.database import Connection
from orchestrator.units import counted


@dataclass(frozen=True)
class Standing:
    """One row of a leaderboard. The class's name is that of its schema in the REST API."""

    rank: int | None  # one more than the number of rows that are distinguishably better
    sweep: str
    model: str
    dataset: str
    strategy: str
    accuracy: float | None  # on the samples that all rows of the data set share. None where horizons are ranked.
    ci_low: float | None
    ci_high: float | None
    samples: int
    own_samples: int  # all that this row has answered
    horizon: float | None
    horizon_low: float | None
    horizon_high: float | None
    horizon_text: str | None  # the figure, or why there is none
    cost_usd: float | None  # of all its replies, wherever they were bought
    cost_per_reply_usd: float | None  # this and the next are on the shared samples
    cost_per_correct_usd: float | None
    latency_median_ms: float | None
    frontier: bool  # no row that costs as little is better
    truncated: bool
    family: str


def leaderboard_rows(subject: Subject) -> list[Standing]:
    """The leaderboards' rows by data set, best first."""
    ranked = [_leaderboard_row(board, row) for board in boards(subject.sweeps) for row in board.rows]
    return ranked + [row for results in subject.sweeps for row in _servers_apart(results)]


def _servers_apart(results: Results) -> Iterator[Standing]:
    """A row for each server of a model whose servers differ. They share no sample, so they have no rank."""
    horizons = measured_horizons_apart(results)
    for row in results.accuracy_apart():
        if not row.all_k:
            continue
        values: dict[str, Any] = dict.fromkeys(field.name for field in fields(Standing))
        values.update(sweep=results.sweep.name, model=row.model, dataset=row.dataset, strategy=row.strategy)
        values.update(samples=row.samples, own_samples=row.samples, frontier=False, family="")
        values.update(truncated=truncation(results).marks(row))
        if not design(results).finds_horizons:
            values.update(accuracy=row.accuracy, ci_low=row.ci_low, ci_high=row.ci_high)
        if series_of(row) in horizons:
            shown = ShownHorizon.of(horizons[series_of(row)])
            values.update(horizon=shown.value, horizon_low=shown.low, horizon_high=shown.high)
            values.update(horizon_text=shown.short_text)
        yield Standing(**values)


def at_needed_depth(subject: Subject) -> list[AtDepth]:
    """By data set, the cheapest reliable row first. It is empty where the reader named no depth."""
    k, reliable = subject.choices.at, subject.choices.reliable
    return [row for board in boards(subject.sweeps) for row in at_depth(board.rows, k, reliable)] if k else []


def ranking_cautions(subject: Subject) -> list[str]:
    uneven = [
        f"{board.dataset}: {shared_samples_note(board)}"
        for board in boards(subject.sweeps)
        if not board.by_horizon and any(row.own.samples > board.samples for row in board.rows)
    ]
    return uneven + caution_texts(*subject.sweeps)


def sweeps_with_results(db: Connection) -> list[str]:
    """The names of the sweeps that have a score, the latest to be enqueued first."""
    query = "select sweep from sweep_coverage join sweeps on name = sweep where done > 0 order by updated_at desc"
    return [row["sweep"] for row in db.execute(query)]


def _leaderboard_row(board: Board, row: BoardRow) -> Standing:
    shown = row.horizon and ShownHorizon.of(row.horizon)
    return Standing(
        rank=row.rank,
        sweep=row.sweep,
        model=row.model,
        dataset=row.dataset,
        strategy=row.strategy,
        accuracy=row.accuracy,
        ci_low=row.ci_low,
        ci_high=row.ci_high,
        samples=board.samples,
        own_samples=row.own.samples,
        horizon=shown.value if shown else None,
        horizon_low=shown.low if shown else None,
        horizon_high=shown.high if shown else None,
        horizon_text=shown.short_text if shown else None,
        cost_usd=row.cost_usd,
        cost_per_reply_usd=row.cost_per_reply_usd,
        cost_per_correct_usd=row.cost_per_correct_usd,
        latency_median_ms=row.latency_median_ms,
        frontier=row.frontier,
        truncated=row.truncated,
        family=f"{counted(len(board.pairs), 'pair')} of rows on {board.dataset}",
    )
