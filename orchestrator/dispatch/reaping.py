"""Gives a dead worker's jobs and slots to the others."""

import logging
from datetime import datetime
from pathlib import Path
from typing import Any

from orchestrator.store.database import Connection
from orchestrator.store.queries import as_json, load_queries

MAX_CRASHES = 5  # worker deaths that fail a job; for the last two it ran with no other suspect
STEERING_SESSION_NAME = "infersweep steering"
SESSION_NAME = "infersweep worker"
_WATCH_S = 1.5
_SQL = load_queries(Path(__file__).with_suffix(".sql"))

log = logging.getLogger(__name__)


def end_frozen_sessions(db: Connection) -> None:
    db.execute(_SQL["end_frozen_sessions"], {"name": SESSION_NAME, "steering": STEERING_SESSION_NAME})


class Reaper:
    """Finds dead workers.

    Postgres's clock may step, and make every worker look silent. So a worker is dead only once its last heartbeat has
    also stayed the same for a while by our own monotonic clock.
    """

    def __init__(self) -> None:
        self._silent_since: dict[tuple[str, datetime], float] = {}

    def send(self, db: Connection, now: float, trip_s: float) -> tuple[Any, Any]:
        """Send the queries within a pipeline. Once that has ended, give the result to `receive`."""
        dead = [
            {"id": worker, "seen_at": seen_at}
            for (worker, seen_at), since in self._silent_since.items()
            if now - since >= _WATCH_S + 4 * trip_s
        ]
        db.execute(_SQL["undo_a_step_back"])
        reaped = db.execute(_SQL["reap"], {"dead": as_json(dead)})
        db.execute(_SQL["fail_killers"], {"max_crashes": MAX_CRASHES})
        return reaped, db.execute(_SQL["silent_workers"])

    def receive(self, sent: tuple[Any, Any], now: float) -> None:
        reaped, silent = sent
        freed = sum(row["jobs"] for row in reaped)
        if freed:
            log.warning("A worker has gone silent; its %d jobs go to others.", freed)
        heartbeats = [(row["id"], row["seen_at"]) for row in silent]
        self._silent_since = {heartbeat: self._silent_since.get(heartbeat, now) for heartbeat in heartbeats}
