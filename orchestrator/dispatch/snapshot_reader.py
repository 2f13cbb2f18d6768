"""Reads the snapshot, and the stored accounts, from Postgres."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from orchestrator.dispatch.budget import apply_budget
from orchestrator.dispatch.snapshot import (
    DailyUse,
    Hold,
    JobGroup,
    Lane,
    Park,
    ProviderBatch,
    RouteSnapshot,
    Snapshot,
    SweepSnapshot,
    Traffic,
    WorkerSnapshot,
)
from orchestrator.store.database import Connection, one_row
from orchestrator.store.queries import load_queries
from orchestrator.sweeps.accounts import Account

_SQL = load_queries(Path(__file__).with_suffix(".sql"))


def read_snapshot(db: Connection, names: Sequence[str] | None = None) -> Snapshot:
    """Read the named sweeps, or else all that have work left."""
    if names is not None:
        names = list(names)
    row = one_row(db.execute(_SQL["snapshot"], {"names": names}))
    # Where workers differ, the one that is shut out is believed.
    holds = [Hold(**hold) for worker in row["workers"] or () for hold in worker.pop("holds")]
    holds.sort(key=lambda hold: hold.kind == "shut_out")
    workers = [WorkerSnapshot(**each | {"accounts": frozenset(each["accounts"])}) for each in row["workers"] or ()]
    sweeps = {each["id"]: SweepSnapshot(**each) for each in row["sweeps"] or ()}
    lanes = {(each["sweep_id"], each["model"]): Lane(**each) for each in row["lanes"] or ()}
    for lane in lanes.values():
        sweeps[lane.sweep_id].lanes.append(lane)
    for each in row["routes"] or ():
        served = lanes.get((each["sweep_id"], each["model"]))
        if served:
            served.routes.append(RouteSnapshot(**each))
    used_today: dict[str, list[DailyUse]] = {}
    for each in row["used_today"] or ():
        used_today.setdefault(each["account"], []).append(DailyUse(**each))
    snapshot = Snapshot(
        sweeps=sweeps,
        accounts={name: parse_account(config) for name, config in (row["accounts"] or {}).items()},
        parks={(each["account"], each["provider_model"]): Park(**each) for each in row["parks"] or ()},
        workers=workers,
        holds={(hold.account, hold.provider_model): hold for hold in holds},
        furthest_trip_s=max((worker.trip_s for worker in workers), default=0.0),
        traffic={each["account"]: Traffic(**each) for each in row["traffic"] or ()},
        used_today=used_today,
        has_stale_horizons=row["has_stale_horizons"],
        groups=[JobGroup(**each) for each in row["groups"] or ()],
        provider_batches=[ProviderBatch(**each) for each in row["provider_batches"] or ()],
    )
    for batch in snapshot.provider_batches:
        if (batch.sweep_id, batch.model) in lanes and batch.generation == sweeps[batch.sweep_id].generation:
            lanes[batch.sweep_id, batch.model].submitted += batch.wanted
    for sweep in sweeps.values():
        apply_budget(sweep, snapshot)
    return snapshot


def stored_accounts(db: Connection) -> dict[str, Account]:
    return {row["name"]: parse_account(row["config"]) for row in db.execute("select name, config::text from accounts")}


@lru_cache(maxsize=1024)
def parse_account(config: str) -> Account:
    return Account.model_validate_json(config)
