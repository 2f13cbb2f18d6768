"""The feeder's part in providers' batches: it sets their jobs aside. Workers submit and collect them.

Such jobs are `queued`, but in no row of `job_groups`, so they are neither reaped nor recalled.
"""

import math
import secrets
from pathlib import Path

from orchestrator.dispatch.batch_policy import BatchOrder, next_order
from orchestrator.dispatch.snapshot import Lane, RouteSnapshot, Snapshot
from orchestrator.dispatch.snapshot_reader import read_snapshot
from orchestrator.store.database import Connection
from orchestrator.store.queries import load_queries

_SQL = load_queries(Path(__file__).with_suffix(".sql"))


def plan_a_batch(db: Connection, snapshot: Snapshot, open_routes: list[tuple[Lane, RouteSnapshot]]) -> None:
    """Make at most one batch in each step of the feeder, so that live calls do not wait behind many."""
    ready = [route for lane, route in open_routes if next_order(snapshot, lane, route)]
    if not ready:
        return
    snapshot = read_snapshot(db)  # live calls may just have taken some of the budget
    lanes = [lane for sweep in snapshot.sweeps.values() for lane in sweep.lanes]
    for lane in sorted(lanes, key=lambda lane: lane.submitted):
        for route in sorted(lane.routes, key=lambda route: _lines_out(snapshot, route)):
            order = route in ready and next_order(snapshot, lane, route)
            if order and _create_batch(db, order, snapshot.sweeps[route.sweep_id].generation):
                return


def _lines_out(snapshot: Snapshot, route: RouteSnapshot) -> int:
    return sum(batch.lines for batch in snapshot.provider_batches if batch.account == route.account)


def _create_batch(db: Connection, order: BatchOrder, generation: int) -> bool:
    values = {
        "sweep": order.route.sweep_id,
        "generation": generation,
        "model": order.route.model,
        "account": order.route.account,
        "token": secrets.token_hex(10),
        "lines": order.lines,
        "tokens": None if math.isinf(order.tokens) else int(order.tokens),
        "first_line_always": order.first_line_always,
    }
    return db.execute(_SQL["create_batch"], values).fetchone() is not None
