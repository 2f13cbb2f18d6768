"""What a user can do to a stored sweep."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from orchestrator.advice import Advice, Step
from orchestrator.errors import NotFoundError, not_found
from orchestrator.store.database import Connection, in_transaction, one_row, prefer_indexes
from orchestrator.store.horizons import refit_stale
from orchestrator.store.queries import load_queries

_SQL = load_queries(Path(__file__).with_suffix(".sql"))


def sweep_names(db: Connection) -> list[str]:
    return [row["name"] for row in db.execute(_SQL["names"])]


def sweep_id(db: Connection, name: str) -> int:
    row = db.execute(_SQL["find"], {"name": name}).fetchone() if name.isprintable() else None
    if row is None:
        raise no_such_sweep(db, name)
    return int(row["id"])


def no_such_sweep(db: Connection, name: str) -> NotFoundError:
    return not_found(f"There is no sweep named '{name}'.", name, sweep_names(db), Advice(Step.LIST_SWEEPS))


@contextmanager
def sweep_lock(db: Connection, name: str) -> Iterator[None]:
    """The lock for any change to a sweep. The view `horizons` is brought up to date before it is released."""
    db.execute(_SQL["lock_sweep"], {"name": name})
    try:
        yield
        refit_stale(db, name)
    finally:
        if not db.broken:
            db.execute(_SQL["unlock_sweep"], {"name": name})


def pause(db: Connection, name: str) -> None:
    _set_state(db, name, "paused")


def cancel(db: Connection, name: str) -> None:
    _set_state(db, name, "cancelled")


def activate(db: Connection, name: str) -> None:
    _set_state(db, name, "active")


def resume(db: Connection, name: str, *, retry_failed: bool = False) -> int:
    """Activate the sweep and end its accounts' parks. Returns how many failed jobs were reopened."""
    key = {"sweep": sweep_id(db, name)}
    reopened = in_transaction(db, partial(_reopen, db, key)) if retry_failed else 0
    db.execute(_SQL["retry_accounts"], key)
    activate(db, name)
    return reopened


def commonest_failures(db: Connection, name: str, limit: int = 5) -> list[dict[str, Any]]:
    return db.execute(_SQL["failures"], {"sweep": sweep_id(db, name), "limit": limit}).fetchall()


def batches_at_providers(db: Connection, name: str) -> int:
    """How many of the sweep's batches run on, and are billed, until a worker cancels them."""
    return int(one_row(db.execute(_SQL["batches_at_providers"], {"sweep": sweep_id(db, name)}))["batches"])


def delete(db: Connection, name: str) -> None:
    cancel(db, name)
    with sweep_lock(db, name):
        in_transaction(db, partial(_delete, db, sweep_id(db, name)))


def _reopen(db: Connection, key: dict[str, int]) -> int:
    db.execute(_SQL["give_up_batches"], key)
    return sum(db.execute(_SQL[query], key).rowcount for query in ("reopen_failed", "reopen_unscored"))


def _delete(db: Connection, sweep: int) -> None:
    prefer_indexes(db, in_this_transaction=True)
    db.execute("select set_config('infersweep.sweep', %s, true)", [str(sweep)])  # `create` takes no parameters
    db.execute(_SQL["delete_jobs"])
    db.execute("analyze deleted_jobs")
    db.execute(_SQL["delete_the_rest"], {"sweep": sweep})


def _set_state(db: Connection, name: str, state: str) -> None:
    db.execute(_SQL["set_state"], {"sweep": sweep_id(db, name), "state": state})
