"""Commits what became of jobs, in groups, and keeps it through any outage of Postgres."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, get_args

from orchestrator.errors import ServiceError
from orchestrator.store.database import Connection, in_one_trip
from orchestrator.store.queries import as_json
from orchestrator.store.rescoring import fail_cut_prompts, store_judgements
from workers.database import SQL, Database, Row
from workers.purchases import Purchases

_GROUP_S = 0.05
_STALLED_S = 1.0
_RETRY_S = 0.25

Ending = Literal["replies", "cuts", "failures", "releases", "judgements", "similarities"]
Preface = Literal["late_replies"]  # read the jobs as they were before their endings
Notice = Literal["park", "halt", "unparks", "unavailable_metrics", "lost_calls", "refusals", "ceilings", "windows"]

log = logging.getLogger(__name__)
announcements = logging.getLogger("workers.parks")


@dataclass(slots=True, eq=False)
class HeldBatch:
    id: int
    remaining: int
    recalled: bool = False


@dataclass(slots=True)
class _Group:
    rows: dict[Preface | Ending | Notice, list[Row]] = field(default_factory=lambda: defaultdict(list))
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
        """Each job of a held batch ends exactly once."""
        batch.remaining -= 1
        self._group.remaining[batch.id] = batch.remaining
        self.notice(ending, row)
        for waiting in self.purchases.end(row["id"], batch, is_answered=ending == "replies"):
            self.release(waiting, row["id"])

    def has_bought(self, batch: HeldBatch, job: int) -> bool:
        """If so, the job leaves this batch when its first call has ended."""
        if self.purchases.is_answered(job):
            self.release(batch, job)
            return True
        return self.purchases.wait_for(job, batch)

    def release(self, batch: HeldBatch, job: int) -> None:
        self.end(batch, "releases", {"id": job, "batch": batch.id})

    def notice(self, kind: Preface | Ending | Notice, row: Row) -> None:
        self._group.rows[kind].append(row)
        self._dirty.set()

    async def run(self) -> None:
        while True:
            await self._dirty.wait()
            self._dirty.clear()
            group, self._group = self._group, _Group()
            started = time.monotonic()
            self._healthy_until = started + _STALLED_S + 2 * self._database.trips.p80_s
            await self._commit(group)
            self._healthy_until = float("inf")
            self.purchases.commit({row["id"] for row in group.rows.get("replies", ())})
            for batch, remaining in group.remaining.items():
                if not remaining:
                    self.held.pop(batch, None)
            await asyncio.sleep(started + _GROUP_S - time.monotonic())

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

    def _write_rows(self, group: _Group, db: Connection) -> list[tuple[str, Iterable[Row]]]:
        to_announce: list[tuple[str, Iterable[Row]]] = []
        for kind in (*get_args(Preface), *get_args(Ending), *get_args(Notice)):
            rows = group.rows.get(kind)
            if not rows:
                continue
            if kind == "judgements":
                store_judgements(db, rows)
            elif kind == "windows":
                fail_cut_prompts(db, rows)
            elif kind in ("park", "halt"):
                to_announce += [(row["announcement"], db.execute(SQL[f"store_{kind}"], row)) for row in rows]
            else:
                db.execute(SQL[f"store_{kind}"], {"rows": as_json(rows)})
        counts = [{"id": batch, "remaining": remaining} for batch, remaining in group.remaining.items()]
        db.execute(SQL["store_remaining"], {"rows": as_json(counts), "worker": self._worker})
        return to_announce
