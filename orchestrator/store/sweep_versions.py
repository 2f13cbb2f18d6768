"""Telling whether a sweep's name still stands for what one command enqueued."""

from dataclasses import dataclass

from orchestrator.errors import SupersededError
from orchestrator.store.database import Connection

_VERSION = """
select s.id, s.fingerprint, s.pilot,
       array(select array[model, concat(provider_model, ' ', address)] from routes where sweep_id = s.id) as routes
from sweeps s where s.name = %s
"""


@dataclass(frozen=True)
class SweepVersion:
    """What decides a sweep's results. A new budget, limit or further account leaves it as it is."""

    name: str
    sweep_id: int
    fingerprint: str
    pilot: int | None
    routes: frozenset[tuple[str, str]]  # each model's name with each provider id and server that it has


def read_sweep_version(db: Connection, name: str) -> SweepVersion:
    row = db.execute(_VERSION, [name]).fetchone()
    if row is None:
        raise SupersededError(f"Sweep '{name}' was deleted while this run worked on it, so it has no results.")
    routes = frozenset((model, provider_model) for model, provider_model in row["routes"])
    return SweepVersion(name, row["id"], row["fingerprint"], row["pilot"], routes)


def require_current(db: Connection, ours: SweepVersion) -> None:
    stored = read_sweep_version(db, ours.name)
    kept = " Its replies are kept."
    if stored.sweep_id != ours.sweep_id:
        cause, kept = "was deleted and made anew", ""
    elif stored.fingerprint != ours.fingerprint and stored.pilot:
        cause = "was enqueued again as another pilot" if ours.pilot else "was enqueued again as a pilot"
    elif stored.fingerprint != ours.fingerprint:
        cause = "was enqueued again with other jobs or settings"
    elif _models(stored.routes & ours.routes) != _models(ours.routes):
        cause = "was enqueued again with a model's name pointing at another model"
    else:
        return
    raise SupersededError(
        f"This run was superseded: sweep '{ours.name}' {cause}, so the results under that name are not this run's."
        f"{kept} To have both, give each file a `name` of its own."
    )


def _models(routes: frozenset[tuple[str, str]]) -> set[str]:
    return {model for model, _ in routes}
