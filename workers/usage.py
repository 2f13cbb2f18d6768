"""Stores how much each account has been used, a few times a second."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date

from orchestrator.errors import ServiceError
from orchestrator.store.queries import as_json
from workers.database import SQL, Database

_EVERY_S = 0.2


@dataclass(slots=True)
class Usage:
    requests: int = 0  # to add to the day's count, which may already hold what the calls reserved
    tokens: int = 0  # likewise
    made: int = 0  # requests really sent
    spent: int = 0  # tokens really used
    refunded: bool = False  # a reservation was given back, so a day that was full may have room again


class UsageLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._unstored: dict[tuple[str, date, str], Usage] = defaultdict(Usage)

    def of(self, account: str, day: date, provider_model: str) -> Usage:
        return self._unstored[account, day, provider_model]

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_EVERY_S + self._database.trips.min_s)
            await self.store()

    async def store(self) -> None:
        """Store the counts, with no retry: losing a refund only overcounts."""
        unstored, self._unstored = self._unstored, defaultdict(Usage)
        rows = [
            {"account": account, "day": day, "provider_model": model} | asdict(usage)
            for (account, day, model), usage in unstored.items()
        ]
        if rows:
            with suppress(ServiceError):
                storing = self._database.in_thread(lambda db: db.execute(SQL["store_usage"], {"rows": as_json(rows)}))
                await asyncio.shield(storing)  # a stopping worker cancels `run`, and these rows are nowhere else
