"""Checks the calls of all this worker's accounts against their rate limits, in one round trip at a time."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Protocol

from aiolimiter import AsyncLimiter
from redis import RedisError

from orchestrator.errors import ServiceError
from orchestrator.store.queries import as_json
from workers.calls.call import Call
from workers.calls.model_queue import ModelQueue
from workers.database import Database
from workers.limits.minute import Grant, MinuteLimits

_ROUND_S = 0.02  # so that a fast account asks for blocks, not for single calls
_LOOK_AT_ALL_S = 0.25
_OUTAGE_WAIT_S = 0.25
_DAILY_MEMORY_S = 5.0


@dataclass(slots=True)
class LimitRequest:
    """One model's calls in one round, and what the limits granted them."""

    queue: ModelQueue
    calls: list[Call]
    tokens: list[int]
    minute_request: dict[str, Any]
    day: date
    daily_request: dict[str, Any] | None  # None where the account and model have no daily limit
    grant: Grant = field(default_factory=lambda: Grant([], _OUTAGE_WAIT_S))
    within_daily_limit: int | None = None  # how many of the granted calls; None if Postgres could not say


class LimiterClient(Protocol):
    """What the limiter needs of an account's runner."""

    def limit_requests(self, now: float) -> list[LimitRequest]: ...

    def apply_grant(self, request: LimitRequest) -> None: ...

    def forget_bookings(self) -> None: ...


class Limiter:
    def __init__(self, minute: MinuteLimits, days: Database) -> None:
        self.clients: list[LimiterClient] = []
        self._minute, self._days = minute, days
        self._woken: dict[LimiterClient, None] = {}
        self._wake = asyncio.Event()
        self._counts_days_until = 0.0

    def wake(self, client: LimiterClient) -> None:
        self._woken[client] = None
        self._wake.set()

    def reach_s(self, now: float) -> float:
        """How far ahead calls must be booked. It is 0 for a worker that is near Redis and Postgres."""
        return self._minute.reach_s(self._daily_s(now))

    async def run(self) -> None:
        look_at_all_at = 0.0
        pace = AsyncLimiter(1, _ROUND_S)
        while True:
            await pace.acquire()
            self._wake.clear()
            now = time.monotonic()
            clients, self._woken = list(self._woken), {}
            if now >= look_at_all_at:
                clients, look_at_all_at = list(self.clients), now + _LOOK_AT_ALL_S
            requests = [(client, request) for client in clients for request in client.limit_requests(now)]
            if requests:
                await self._round(requests, now)
            with suppress(TimeoutError):
                async with asyncio.timeout(look_at_all_at - time.monotonic()):
                    await self._wake.wait()

    async def _round(self, requests: list[tuple[LimiterClient, LimitRequest]], now: float) -> None:
        if any(request.daily_request for _, request in requests):
            self._counts_days_until = now + _DAILY_MEMORY_S
        await self._check_minute_limits([request for _, request in requests], now)
        counted = []
        for client, request in requests:
            if request.daily_request and request.grant.bookings:
                counted.append((client, request))
            else:
                client.apply_grant(request)
        if counted:
            await self._check_daily_limits([request for _, request in counted])
        for client, request in counted:
            client.apply_grant(request)

    async def _check_minute_limits(self, requests: list[LimitRequest], now: float) -> None:
        """Set each request's grant. If Redis is away or was emptied, earlier bookings no longer count there."""
        restored_before_ms = self._minute.restored_ms
        try:
            grants = await self._minute.ask([request.minute_request for request in requests], self._daily_s(now))
        except (RedisError, OSError):
            bookings_are_lost = True
        else:
            for request, grant in zip(requests, grants, strict=True):
                request.grant = grant
            bookings_are_lost = self._minute.restored_ms != restored_before_ms
        if bookings_are_lost:
            for client in self.clients:
                client.forget_bookings()

    async def _check_daily_limits(self, requests: list[LimitRequest]) -> None:
        rows = []
        for place, request in enumerate(requests):
            granted_tokens = request.tokens[: len(request.grant.bookings)]
            rows.append((request.daily_request or {}) | {"place": place, "day": request.day, "tokens": granted_tokens})
        with suppress(ServiceError):
            for row in await self._days.rows("take_daily", {"rows": as_json(rows)}):
                requests[row["place"]].within_daily_limit = row["taken"]

    def _daily_s(self, now: float) -> float:
        """The time that a round spends on Postgres."""
        if now < self._counts_days_until:
            return self._days.trips.p80_s
        return 0.0
