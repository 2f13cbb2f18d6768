"""Claims the batches that are due, and takes a step with each."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from orchestrator.errors import ServiceError
from orchestrator.store.database import Connection
from workers.database import Database, Row
from workers.provider_batches.step import BatchStep
from workers.provider_batches.store import SQL, BatchRow, BatchStore, TakenOverError
from workers.runtime import Runtime

_LOOK_EVERY_S = 0.5
_STEPS_AT_ONCE = 4


class ProviderBatchStage:
    def __init__(
        self, runtime: Runtime, database_url: str, only_sweep: int | None, accounts: Callable[[], list[str]]
    ) -> None:
        """`accounts` gives the accounts that the worker serves: none once it is stopping."""
        self._runtime, self._only_sweep, self._accounts = runtime, only_sweep, accounts
        self._database = Database(database_url)  # it connects at the first step
        self._in_hand: set[int] = set()
        self._being_created: set[int] = set()

    @property
    def may_stop(self) -> bool:
        """False while a batch is being created, as one whose id was not stored has to be searched for."""
        return not self._being_created

    async def run(self) -> None:
        async with asyncio.TaskGroup() as steps:
            while True:
                batch = await self._claim()
                if batch is None:
                    await asyncio.sleep(_LOOK_EVERY_S)
                else:
                    self._in_hand.add(batch)
                    steps.create_task(self._step(batch))

    async def _claim(self) -> int | None:
        accounts = self._accounts()
        if not accounts or len(self._in_hand) >= _STEPS_AT_ONCE or time.monotonic() >= self._runtime.trusted_until:
            return None
        values = {"worker": self._runtime.worker, "only_sweep": self._only_sweep}
        claim = values | {"accounts": accounts, "in_hand": list(self._in_hand)}
        with suppress(ServiceError):
            for row in await self._runtime.database.in_thread(lambda db: db.execute(SQL["claim"], claim).fetchall()):
                return int(row["id"])
        return None

    async def _step(self, batch_id: int) -> None:
        """After an outage of Postgres the batch is still this worker's, which claims it again."""
        with suppress(ServiceError, TakenOverError):
            for row in await self._database.in_thread(partial(_read, batch_id)):
                batch = BatchRow(**row)
                if self._only_sweep not in (None, batch.sweep_id):
                    batch.may_be_sent = False
                store = BatchStore(self._database, self._runtime.worker, batch)
                await BatchStep(store, partial(self._before_creating, batch)).take()
        self._in_hand.remove(batch_id)
        self._being_created.discard(batch_id)

    def _before_creating(self, batch: BatchRow) -> None:
        if batch.account not in self._accounts():
            raise TakenOverError
        self._being_created.add(batch.id)


def _read(batch_id: int, db: Connection) -> list[Row]:
    db.execute(SQL["recount"], {"batch": batch_id})
    return db.execute(SQL["read"], {"batch": batch_id}).fetchall()
