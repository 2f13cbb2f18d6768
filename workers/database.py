"""A worker's connection to Postgres, one that comes back after an outage."""

import asyncio
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import psycopg

from orchestrator.dispatch.reaping import SESSION_NAME
from orchestrator.dispatch.round_trips import RoundTrips
from orchestrator.errors import ServiceError
from orchestrator.store.database import Connection, connect, describe_outage, prepare_to_repeat
from orchestrator.store.queries import load_queries

SQL = load_queries(Path(__file__).with_name("worker.sql"))

Result = TypeVar("Result")
Row = dict[str, Any]


class Database:
    """Any thread may use it, one at a time. An outage raises ServiceError, and the next use connects again."""

    def __init__(self, url: str) -> None:
        self.trips = RoundTrips()
        self._url = url
        self._db: Connection | None = None
        self._lock = threading.Lock()

    def run(self, work: Callable[[Connection], Result]) -> Result:
        with self._lock:
            try:
                db = self._db or self._connect()
                with self.trips.timing():
                    return work(db)
            except psycopg.Error as error:
                if self._db and not self._db.closed and not isinstance(error, psycopg.OperationalError):
                    raise
                self.close()
                raise ServiceError(describe_outage(error)) from None

    async def in_thread(self, work: Callable[[Connection], Result]) -> Result:
        return await asyncio.to_thread(self.run, work)

    async def rows(self, query: str, values: Mapping[str, Any]) -> list[Row]:
        return await self.in_thread(lambda db: db.execute(SQL[query], values).fetchall())

    async def open(self) -> None:
        """Connect before the first query, since connecting takes about ten round trips."""
        with suppress(ServiceError):
            await self.in_thread(lambda db: db.execute("select"))

    def close(self) -> None:
        db, self._db = self._db, None
        if db:
            with suppress(psycopg.Error):
                db.close()

    def _connect(self) -> Connection:
        self._db = connect(self._url)
        # A worker that freezes in a transaction must not keep its rows locked.
        prepare_to_repeat(self._db, idle_in_transaction_session_timeout="5s", application_name=SESSION_NAME)
        return self._db
