"""This worker's shares of the calls that accounts, or their models, may have in flight."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from orchestrator.errors import ServiceError
from orchestrator.store.queries import as_json
from workers.database import Row
from workers.runtime import Runtime

LEASE_S = 10.0
_TRUSTED_S = 6.0
_RENEW_S = 0.25
_SLOWEST_RENEWAL_S = 2.0
_RENEWALS_A_SECOND = 100  # with many accounts each is renewed less often, so that Postgres has no more to do
_ASK_FOR_MORE_S = 0.02


class Lease:
    def __init__(self, account: str, provider_model: str, waiting: Callable[[], int], grew: Callable[[], None]) -> None:
        self.key = (account, provider_model)
        self.limit: int | None = None  # None for a model with no concurrency of its own
        self.in_flight = 0
        self.share = 0
        self.is_stored = False
        self._waiting, self._grew = waiting, grew
        self._valid_until = 0.0
        self._got_all = True

    def free(self, now: float) -> int:
        if now >= self._valid_until:
            return 0
        return self.share - self.in_flight

    def could_grow(self, max_in_flight: int | None) -> bool:
        return self._got_all and self.demand(max_in_flight) > self.share

    def demand(self, max_in_flight: int | None) -> int:
        if self.limit is None:
            return 0
        demand = self.in_flight + self._waiting()
        return min(demand, max_in_flight or demand)

    def request(self, max_in_flight: int | None) -> Row:
        self.is_stored = True  # Postgres may store it even if its answer is lost
        return {
            "account": self.key[0],
            "model": self.key[1],
            "most": self.limit or 0,
            "demand": self.demand(max_in_flight),
            "in_flight": self.in_flight,
            "holding": max(self.share, self.in_flight),
        }

    def renewed(self, request: Row, share: int, asked_at: float) -> None:
        was_free = self.free(time.monotonic())
        self.share, self._valid_until = min(share, self.limit or 0), asked_at + _TRUSTED_S
        self._got_all = request["demand"] <= share < request["most"]
        self.is_stored = bool(request["demand"] or request["holding"])
        if share - self.in_flight > was_free:
            self._grew()


class Leases:
    """Renews all the leases that are in use, in one query."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._in_use: set[Lease] = set()
        self._urgent: set[Lease] = set()
        self._wake = asyncio.Event()

    def want(self, lease: Lease) -> None:
        """Keep the lease renewed. Call it whenever the lease's demand may have risen."""
        self._in_use.add(lease)
        if lease.could_grow(self._runtime.max_in_flight):
            self.renew_soon(lease)

    def renew_soon(self, lease: Lease) -> None:
        self._urgent.add(lease)
        self._wake.set()

    async def run(self) -> None:
        all_due_at = 0.0
        while True:
            self._wake.clear()
            due, self._urgent = self._urgent, set()
            now = time.monotonic()
            if now >= all_due_at:
                self._in_use = {lease for lease in self._in_use if lease.is_stored or lease.demand(None)}
                due |= self._in_use
                all_due_at = now + min(max(_RENEW_S, len(due) / _RENEWALS_A_SECOND), _SLOWEST_RENEWAL_S)
            if due:
                await self._renew(due)
            await asyncio.sleep(_ASK_FOR_MORE_S)
            with suppress(TimeoutError):
                async with asyncio.timeout(all_due_at - time.monotonic()):
                    await self._wake.wait()

    async def _renew(self, leases: set[Lease]) -> None:
        asked_at = time.monotonic()
        requests = {lease.key: lease.request(self._runtime.max_in_flight) for lease in leases}
        values = {"rows": as_json(list(requests.values())), "worker": self._runtime.worker, "lasts_s": LEASE_S}
        try:
            rows = await self._runtime.database.rows("renew_leases", values)
        except ServiceError:
            await asyncio.sleep(_RENEW_S)
            return
        shares = {(row["account"], row["model"]): row["share"] for row in rows}
        for lease in leases:
            lease.renewed(requests[lease.key], shares[lease.key], asked_at)
