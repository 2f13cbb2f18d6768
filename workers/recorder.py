"""Commits what became of jobs, many rows at a time, and keeps it through any outage of Postgres."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from aiolimiter import AsyncLimiter

from orchestrator.errors import ServiceError
from orchestrator.store.database import Connection, in_one_trip
from orchestrator.store.queries import as_json
from orchestrator.store.rescoring import fail_cut_prompts, store_judgements
from workers.database import SQL, Database, Row
from workers.purchases import Purchases

_COMMIT_EVERY_S = 0.05
_STALLED_S = 1.0
_RETRY_S = 0.25

# The kinds of row. An ending takes one job out of its group, and an event is anything else that must be stored.
Ending = Literal["replies", "cuts", "failures", "releases", "judgements", "similarities"]
Event = Literal[
    "late_replies", "park", "halt", "unparks", "unavailable_metrics", "lost_calls", "refusals", "ceilings", "windows"
]
# A message for the user, with the result of the query that says whether it is news.
_Announcement = tuple[str, Iterable[Row]]
_Writer = Callable[[Connection, list[Row]], list[_Announcement]]

log = logging.getLogger(__name__)
announcements = logging.getLogger("workers.parks")


def _write_together(query: str, db: Connection, rows: list[Row]) -> list[_Announcement]:
    db.execute(SQL[query], {"rows": as_json(rows)})
    return []


def _write_and_announce(query: str, db: Connection, rows: list[Row]) -> list[_Announcement]:
    return [(row["announcement"], db.execute(SQL[query], row)) for row in rows]


def _write_with(
    store: Callable[[Connection, list[Row]], object], db: Connection, rows: list[Row]
) -> list[_Announcement]:
    store(db, rows)
    return []


# Rows are written in this order. Late replies come first, because their query reads the jobs before they end.
_WRITERS: dict[Ending | Event, _Writer] = {
    "late_replies": partial(_write_together, "store_late_replies"),
    "replies": partial(_write_together, "store_replies"),
    "cuts": partial(_write_together, "store_cuts"),
    "failures": partial(_write_together, "store_failures"),
    "releases": partial(_write_together, "store_releases"),
    "judgements": partial(_write_with, store_judgements),
    "similarities": partial(_write_together, "store_similarities"),
    "park": partial(_write_and_announce, "store_park"),
    "halt": partial(_write_and_announce, "store_halt"),
    "unparks": partial(_write_together, "store_unparks"),
    "unavailable_metrics": partial(_write_together, "store_unavailable_metrics"),
    "lost_calls": partial(_write_together, "store_lost_calls"),
    "refusals": partial(_write_together, "store_refusals"),
    "ceilings": partial(_write_together, "store_ceilings"),
    "windows": partial(_write_with, fail_cut_prompts),
}


@dataclass(slots=True, eq=False)
class HeldGroup:
    id: int
    remaining: int
    recalled: bool = False


@dataclass(slots=True)
class _Commit:
    rows: dict[Ending | Event, list[Row]] = field(default_factory=lambda: defaultdict(list))
    remaining: dict[int, int] = field(default_factory=dict)


class Recorder:
    def __init__(self, database: Database, worker: str) -> None:
        self.held: dict[int, HeldGroup] = {}  # until the last of a group's jobs is committed
        self.purchases: Purchases[HeldGroup] = Purchases()
        self.error: str | None = None  # why replies cannot be stored
        self._database, self._worker = database, worker
        self._next_commit = _Commit()
        self._dirty = asyncio.Event()
        self._healthy_until = float("inf")

    def keeps_up(self, now: float) -> bool:
        return now < self._healthy_until

    @property
    def idle(self) -> bool:
        return not self.held and not self._dirty.is_set() and self._healthy_until == float("inf")

    def hold(self, group: HeldGroup) -> None:
        self.held[group.id] = group
        if not group.remaining:
            self._next_commit.remaining[group.id] = 0
            self._dirty.set()

    def end(self, group: HeldGroup, ending: Ending, row: Row) -> None:
        """Record how a job ended. Each job of a held group must end exactly once."""
        group.remaining -= 1
        self._next_commit.remaining[group.id] = group.remaining
        self.record(ending, row)
        for waiting in self.purchases.end(row["id"], group, is_answered=ending == "replies"):
            self.release(waiting, row["id"])

    def has_bought(self, group: HeldGroup, job: int) -> bool:
        """Whether this worker has called for the job already. If so, the job leaves this group when that call ends."""
        if self.purchases.is_answered(job):
            self.release(group, job)
            return True
        return self.purchases.wait_for(job, group)

    def release(self, group: HeldGroup, job: int) -> None:
        self.end(group, "releases", {"id": job, "group_id": group.id})

    def record(self, kind: Ending | Event, row: Row) -> None:
        self._next_commit.rows[kind].append(row)
        self._dirty.set()

    async def run(self) -> None:
        pace = AsyncLimiter(1, _COMMIT_EVERY_S)
        while True:
            await self._dirty.wait()
            await pace.acquire()
            self._dirty.clear()
            commit, self._next_commit = self._next_commit, _Commit()
            self._healthy_until = time.monotonic() + _STALLED_S + 2 * self._database.trips.p80_s
            await self._store(commit)
            self._healthy_until = float("inf")
            self.purchases.commit({row["id"] for row in commit.rows.get("replies", ())})
            for group, remaining in commit.remaining.items():
                if not remaining:
                    self.held.pop(group, None)

    async def _store(self, commit: _Commit) -> None:
        while True:
            try:
                messages = await self._database.in_thread(partial(self._write, commit))
            except ServiceError as error:
                if self._healthy_until:
                    log.warning("%s. Calls stop until replies can be stored.", str(error).rstrip("."))
                self._healthy_until, self.error = 0, str(error)
                await asyncio.sleep(_RETRY_S)
            else:
                self.error = None
                for message in messages:
                    announcements.warning("%s", message)
                return

    def _write(self, commit: _Commit, db: Connection) -> list[str]:
        to_announce = in_one_trip(db, partial(self._write_rows, commit, db))
        return [message for message, stored in to_announce if any(row["news"] for row in stored)]

    def _write_rows(self, commit: _Commit, db: Connection) -> list[_Announcement]:
        to_announce: list[_Announcement] = []
        for kind, write in _WRITERS.items():
            rows = commit.rows.get(kind)
            if rows:
                to_announce += write(db, rows)
        counts = [{"id": group, "remaining": remaining} for group, remaining in commit.remaining.items()]
        db.execute(SQL["store_remaining"], {"rows": as_json(counts), "worker": self._worker})
        return to_announce
