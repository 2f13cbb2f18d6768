"""Commits what became of jobs, in groups, and keeps it through any outage of Postgres."""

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

_GROUP_S = 0.05
_STALLED_S = 1.0
_RETRY_S = 0.25

# The kinds of row. An ending takes one job out of its batch, and an event is anything else that must be stored.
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


# A group is written in this order. Late replies come first, because their query reads the jobs before they end.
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
class HeldBatch:
    id: int
    remaining: int
    recalled: bool = False


@dataclass(slots=True)
class _Group:
    rows: dict[Ending | Event, list[Row]] = field(default_factory=lambda: defaultdict(list))
    remaining: dict[int, int] = field(default_factory=dict)


class Recorder:
    def __init__(self, database: Database, worker: str) -> None:
        self.held: dict[int, HeldBatch] = {}  # until the last of a batch's jobs is committed
        self.purchases: Purchases[HeldBatch] = Purchases()
        self.error: str | None = None  # why replies cannot be stored
        self._database, self._worker = database, worker
        self._group = _Group()
        self._dirty = asyncio.Event()
        self._healthy_until = float("inf")

    def keeps_up(self, now: float) -> bool:
        return now < self._healthy_until

    @property
    def idle(self) -> bool:
        return not self.held and not self._dirty.is_set() and self._healthy_until == float("inf")

    def hold(self, batch: HeldBatch) -> None:
        self.held[batch.id] = batch
        if not batch.remaining:
            self._group.remaining[batch.id] = 0
            self._dirty.set()

    def end(self, batch: HeldBatch, ending: Ending, row: Row) -> None:
        """Record how a job ended. Each job of a held batch must end exactly once."""
        batch.remaining -= 1
        self._group.remaining[batch.id] = batch.remaining
        self.record(ending, row)
        for waiting in self.purchases.end(row["id"], batch, is_answered=ending == "replies"):
            self.release(waiting, row["id"])

    def has_bought(self, batch: HeldBatch, job: int) -> bool:
        """Whether this worker has called for the job already. If so, the job leaves this batch when that call ends."""
        if self.purchases.is_answered(job):
            self.release(batch, job)
            return True
        return self.purchases.wait_for(job, batch)

    def release(self, batch: HeldBatch, job: int) -> None:
        self.end(batch, "releases", {"id": job, "batch": batch.id})

    def record(self, kind: Ending | Event, row: Row) -> None:
        self._group.rows[kind].append(row)
        self._dirty.set()

    async def run(self) -> None:
        pace = AsyncLimiter(1, _GROUP_S)
        while True:
            await self._dirty.wait()
            await pace.acquire()
            self._dirty.clear()
            group, self._group = self._group, _Group()
            self._healthy_until = time.monotonic() + _STALLED_S + 2 * self._database.trips.p80_s
            await self._commit(group)
            self._healthy_until = float("inf")
            self.purchases.commit({row["id"] for row in group.rows.get("replies", ())})
            for batch, remaining in group.remaining.items():
                if not remaining:
                    self.held.pop(batch, None)

    async def _commit(self, group: _Group) -> None:
        while True:
            try:
                messages = await self._database.in_thread(partial(self._write, group))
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

    def _write(self, group: _Group, db: Connection) -> list[str]:
        to_announce = in_one_trip(db, partial(self._write_rows, group, db))
        return [message for message, stored in to_announce if any(row["news"] for row in stored)]

    def _write_rows(self, group: _Group, db: Connection) -> list[_Announcement]:
        to_announce: list[_Announcement] = []
        for kind, write in _WRITERS.items():
            rows = group.rows.get(kind)
            if rows:
                to_announce += write(db, rows)
        counts = [{"id": batch, "remaining": remaining} for batch, remaining in group.remaining.items()]
        db.execute(SQL["store_remaining"], {"rows": as_json(counts), "worker": self._worker})
        return to_announce
