"""One sweep against another, sample by sample."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from orchestrator.analysis import rows
from orchestrator.analysis.comparison import Comparison, Side, in_families
from orchestrator.analysis.results import Results
from orchestrator.analysis.shared_samples import ScoredRow, read_scored, scored_rows_of
from orchestrator.errors import InputError
from orchestrator.store.database import one_row
from orchestrator.store.queries import as_json

RowPair = tuple[ScoredRow, ScoredRow]

_LARGE_FALL = 0.2  # in accuracy
_FAILED_SHARE = 0.05  # of a row's jobs. With more, its answered samples do not speak for it.

# A reused reply keeps the moment at which it was received.
_SAME_REPLIES = """
    select bool_and(first = last) as same from (
        select min(r.received_at) as first, max(r.received_at) as last
        from unnest(%(sweeps)s::integer[]) w, current_jobs(w) j
        join samples s on s.id = j.sample
        cross join lateral (select received_at from replies where job = j.id offset 0) r
        where j.setup = any(%(setups)s) and s.dataset = %(dataset)s
        group by s.sample_id, j.repeat having count(*) = 2
    ) shared
"""


@dataclass(frozen=True)
class SweepComparison(Comparison):
    """`model` and `strategy` are those of sweep a."""

    model_b: str
    strategy_b: str
    added: bool = False  # sweep a added this strategy beside the other, so it is no new version of it


@dataclass(frozen=True)
class Flip:
    """A sample that is right in one sweep and wrong in the other."""

    model: str
    dataset: str
    strategy: str
    sample_id: str
    k: int | None
    score_a: float
    score_b: float


@dataclass(frozen=True)
class TwoSweeps:
    differences: list[SweepComparison]
    flipped: list[Flip]  # those that sweep a lost come first
    gaps: list[str]  # what was left unasked or unanswered, and could hide a regression

    @property
    def regressions(self) -> list[SweepComparison]:
        return [row for row in self._losses if row.distinguishable_holm]

    @property
    def undecided(self) -> list[SweepComparison]:
        """Losses that would be regressions, but for replies that were cut off or never given."""
        return [row for row in self._losses if row.doubt]

    @property
    def _losses(self) -> list[SweepComparison]:
        return [row for row in self.differences if row.all_k and row.difference < 0 and not row.added]


@dataclass(frozen=True)
class _Paired(rows.Difference):
    ours: ScoredRow
    theirs: ScoredRow


def compare_sweeps(results: Results, other: Results) -> TwoSweeps:
    """The differences of `results` less `other`, and the samples that flipped."""
    return results.kept((compare_sweeps, other), lambda: _compared(results, other))


def _compared(results: Results, other: Results) -> TwoSweeps:
    names = results.sweep.name, other.sweep.name
    if names[0] == names[1]:
        raise InputError(f"Name two different sweeps to compare, not '{names[0]}' twice.")
    versions = [
        (ours, theirs) for ours in scored_rows_of(results) for theirs in _counterparts(ours, scored_rows_of(other))
    ]
    pairs = _informative_pairs(versions, scored_rows_of(results))
    scored_rows = [scored for pair in pairs for scored in pair]
    listed = as_json(
        [
            {"pair": number, "dataset": ours.overall.dataset, "setup_a": ours.setup, "setup_b": theirs.setup}
            for number, (ours, theirs) in enumerate(pairs)
        ]
    )
    found = []
    for chunk in read_scored(scored_rows, ["pairs", "differences"], pairs=listed):
        for row in chunk:
            ours, theirs = pairs[row.pop("pair")]
            found.append(_Paired("sweep", names[0], names[1], **_series(ours), **row, ours=ours, theirs=theirs))
    if not found and not (results.servers_apart() or other.servers_apart()):
        raise InputError(
            f"'{names[0]}' and '{names[1]}' have answered no sample in common. "
            "They need a data set of the same name, with the same seed and labels."
        )
    differences = [
        SweepComparison(
            **vars(tested),
            model_b=row.theirs.overall.model,
            strategy_b=row.theirs.overall.strategy,
            added=(row.ours, row.theirs) not in versions,
        )
        for row, tested in zip(found, in_families(found, _sides, watched=False), strict=True)
    ]
    flips = (row for chunk in read_scored(scored_rows, ["pairs", "flips"], pairs=listed) for row in chunk)
    return TwoSweeps(
        differences,
        [Flip(**_series(pairs[row.pop("pair")][0]), **row) for row in flips],
        [*_gaps(results, other), *_too_few(differences)],
    )


def _too_few(differences: list[SweepComparison]) -> Iterator[str]:
    for row in differences:
        could_be_large = row.ci_low is None or row.ci_low < -_LARGE_FALL
        if row.all_k and row.difference < 0 and could_be_large and not row.added and not row.distinguishable_holm:
            yield f"{row.model} is behind on {row.dataset}, and {row.samples:,} samples cannot rule out a large fall"


def _gaps(results: Results, other: Results) -> Iterator[str]:
    for each in (results, other):
        coverage, name = each.coverage(), each.sweep.name
        for model in each.servers_apart():
            yield f"in {name}, the servers of {model} differ, so it has no one score"
        if coverage.partial:
            total = coverage.done + coverage.failed + coverage.unfinished
            yield f"{name} is unfinished, with {coverage.done:,} of {total:,} jobs answered"
            continue
        for row in each.accuracy():
            if row.all_k and row.failed > _FAILED_SHARE * (row.done + row.failed):
                where = f"{row.model} on {row.dataset}"
                yield f"in {name}, {row.failed:,} of {row.done + row.failed:,} jobs of {where} failed"


def _counterparts(ours: ScoredRow, others: list[ScoredRow]) -> list[ScoredRow]:
    """The rows to set ours against: the same model and strategy, else the same model, the same strategy, or any."""

    def likeness(theirs: ScoredRow) -> tuple[bool, bool]:
        return theirs.overall.model == ours.overall.model, theirs.overall.strategy == ours.overall.strategy

    candidates = [theirs for theirs in others if theirs.overall.dataset == ours.overall.dataset]
    best = max(map(likeness, candidates), default=None)
    if best and not best[0]:
        # A model that was added is no new version of one that both sweeps have.
        kept = {each.overall.model for each in scored_rows_of(ours.results)}
        candidates = [theirs for theirs in candidates if theirs.overall.model not in kept]
    elif best and not best[1]:
        kept = {each.overall.strategy for each in scored_rows_of(ours.results)}
        candidates = [theirs for theirs in candidates if theirs.overall.strategy not in kept]
    return [theirs for theirs in candidates if likeness(theirs) == best]


def _informative_pairs(versions: list[RowPair], scored_rows: list[ScoredRow]) -> list[RowPair]:
    """Drop pairs that hold the very same reused replies, and pair a strategy that was added beside them instead."""
    reused = [(ours, theirs) for ours, theirs in versions if _series(ours) == _series(theirs) and _reuses(ours, theirs)]
    paired = [ours for ours, _ in versions]
    added = [
        (ours, theirs)
        for ours in scored_rows
        if ours not in paired
        for _, theirs in reused
        if (ours.overall.model, ours.overall.dataset) == (theirs.overall.model, theirs.overall.dataset)
    ]
    informative = added + [pair for pair in versions if pair not in reused]
    return informative or versions


def _reuses(ours: ScoredRow, theirs: ScoredRow) -> bool:
    """Whether every sample that both have answered has the very same replies in each."""
    if not any(row.reused_from for each in (ours, theirs) for row in each.results.origins()):
        return False
    values = {"sweeps": [ours.results.sweep.id, theirs.results.sweep.id], "setups": [ours.setup, theirs.setup]}
    found = ours.results.db.execute(_SAME_REPLIES, values | {"dataset": ours.overall.dataset})
    return bool(one_row(found)["same"])


def _series(scored: ScoredRow) -> dict[str, Any]:
    return {name: getattr(scored.overall, name) for name in ("model", "dataset", "strategy")}


def _sides(row: _Paired) -> list[Side]:
    return [Side(each.results, rows.Cell(**_series(each), k=row.k, all_k=row.all_k)) for each in (row.ours, row.theirs)]
