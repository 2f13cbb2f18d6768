"""An adaptive sweep's searches, into a bundle and out of one."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.exchange.bundles.records import UntilEntry
from orchestrator.store.database import Connection
from orchestrator.store.queries import as_json, load_queries

_SQL = load_queries(Path(__file__).with_suffix(".sql"))

CellKey = tuple[str, str, str, int | None]  # data set, model, strategy and k


def read_searches(db: Connection, sweep: int) -> UntilEntry | None:
    row = db.execute(_SQL["read"], {"sweep": sweep}).fetchone()
    return UntilEntry(**row) if row else None


def store_searches(db: Connection, sweep: int, until: UntilEntry) -> None:
    """Store the searches as stopped, since an imported sweep can buy nothing."""
    from orchestrator.stats.stopping.rule import RULES  # slow: it brings NumPy

    rule = RULES.built_in.get(until.rule)
    if rule is None:
        raise InputError(f"This sweep stopped by the rule '{until.rule}', which this release does not have.")
    rows = [
        search.model_dump() | {"number": number, "lengths": [stream.jobs for stream in search.streams]}
        for number, search in enumerate(until.searches)
    ]
    as_text = {"chances": as_json(until.chances), "thresholds": as_json(until.thresholds), "rows": as_json(rows)}
    db.execute(_SQL["store"], dict(until) | as_text | {"sweep": sweep, "finds_horizons": rule.finds_horizons})


def miscounts(until: UntilEntry, jobs: Counter[CellKey]) -> Iterator[str]:
    """Each stream whose jobs are not as many as its rule asked for."""
    unexplained: Counter[CellKey] = Counter()
    for (dataset, model, strategy, k), count in jobs.items():
        unexplained[dataset, model, strategy, None if until.pools_k else k] += count
    for search in until.searches:
        for stream in search.streams:
            unexplained[search.dataset, stream.model, stream.strategy, stream.k] -= stream.jobs
    for (dataset, model, strategy, k), count in unexplained.items():
        if count:
            where = dataset if k is None else f"{dataset} at k = {k}"
            how = f"{count:,} more" if count > 0 else f"{-count:,} fewer"
            yield f"{model}, {strategy} has {how} jobs on {where} than `until` asked."
