"""The client of limits.lua, which keeps the per-minute limits for all workers."""

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from redis.asyncio import Redis

from orchestrator.dispatch.queues import LIMITS_RESTORED_KEY
from orchestrator.dispatch.round_trips import RoundTrips
from orchestrator.sweeps.accounts import Account, Limits
from orchestrator.sweeps.estimates import RATE_USED
from workers.limits.clock import RedisClock
from workers.providers.outcomes import RateHint

_SEND_WITHIN_S = 0.2  # a call that is not sent by then has missed its time
_SCRIPT = Path(__file__).with_name("limits.lua").read_text(encoding="utf-8")


class Booking(NamedTuple):
    """When one call may be sent, by this worker's monotonic clock."""

    opens_at: float
    closes_at: float
    tenth: int  # of a second on Redis's clock, under which its tokens are reserved
    granted_at: float  # on Redis's clock


class Grant(NamedTuple):
    """The script's answer for one model."""

    bookings: list[Booking]
    wait_s: float  # before there is room for the next call
    account_waits: bool = True  # False where only this model waits
    paused: bool = False  # by a 429, so that earlier bookings are void too
    may_be_late: int = 0  # so many calls may still go once their time has passed, since the limit has room for them
    metered: bool = False  # a token limit applies, so unused reservations must be refunded


class MinuteReports:
    """What one model's calls have shown since Redis was last asked about it."""

    def __init__(self, account: str, provider_model: str) -> None:
        self._account, self._provider_model = account, provider_model
        self._settled: Counter[int] = Counter()
        self._throttle: dict[str, float] | None = None
        self.metered = False
        self.sent = 0  # calls sent, less those refused
        self.hint: RateHint | None = None

    @property
    def has_news(self) -> bool:
        return bool(self._settled or self._throttle)

    def settle(self, tenth: int, extra_tokens: int) -> None:
        if self.metered and extra_tokens:
            self._settled[tenth] += extra_tokens

    def forget_settled(self) -> None:
        """Drop the pending refunds. A Redis that has lost a reservation would take them off other calls' tokens."""
        self._settled.clear()

    def throttled(self, booking: Booking, wait_s: float | None) -> None:
        earlier = self._throttle or {}
        self._throttle = {"granted_at": max(booking.granted_at, earlier.get("granted_at", 0))}
        waits = [wait for wait in (wait_s, earlier.get("wait_s")) if wait is not None]
        if waits:
            self._throttle["wait_s"] = max(waits)
        self.sent -= 1

    def request(self, account: Account, tokens: list[int], held: int) -> dict[str, Any]:
        """The script's input for calls that reserve `tokens`, while `held` others are booked. It clears the reports."""
        hint = self.hint or RateHint()
        request = {
            "account": self._account,
            "model": self._provider_model,
            "account_limits": _per_minute(account.limits),
            "model_limits": _per_minute(account.limits_of(self._provider_model)),
            "by_model": account.preset.counts_by_model,
            "tokens": tokens,
            "held": held,
            "settled": list(self._settled.items()),
            "sent": self.sent,
            "told": _without_nulls(told_rpm=hint.rpm, told_tpm=hint.tpm),
        } | _without_nulls(throttle=self._throttle)
        self._settled, self._throttle, self.sent, self.hint = Counter(), None, 0, None
        return request


class MinuteLimits:
    def __init__(self, redis: Redis, worker: str) -> None:
        self.trips = RoundTrips()
        self.restored_ms: int | None = None  # it changes when Redis has lost what was booked
        self._script, self._worker = redis.register_script(_SCRIPT), worker
        self._clock = RedisClock()

    def reach_s(self, then_s: float = 0.0) -> float:
        """How far ahead this worker must book so as never to run out. `then_s` is what it spends after each answer."""
        if not self.trips.is_far and then_s < _SEND_WITHIN_S / 4:
            return 0.0
        return self._lead_s(then_s) + 2 * (self.trips.p80_s + then_s) + 0.1

    async def ask(self, requests: Sequence[dict[str, Any]], then_s: float = 0.0) -> list[Grant]:
        """A grant for each request. Raises RedisError or OSError while Redis is away."""
        asked_at = time.monotonic()
        ask = {
            "worker": self._worker,
            "lead": self._lead_s(then_s),
            "reach": self.reach_s(then_s),
            "expected": self._clock.to_redis(asked_at + self.trips.min_s / 2),
            "restored_ms": self.restored_ms or 0,
            "rate_used": RATE_USED,
            "lines": requests,
        }
        answer = orjson.loads(await self._script([LIMITS_RESTORED_KEY], [orjson.dumps(ask)]))
        heard_at = time.monotonic()
        self.trips.add(heard_at - asked_at)
        if not answer:
            self.restored_ms = None
            return [Grant([], 0.1) for _ in requests]
        now_ms, self.restored_ms, earliest_ms, *grants = answer
        self._clock.observe(asked_at, now_ms / 1000, heard_at)
        return [
            Grant(
                [self._booking(at_ms, earliest_ms, now_ms) for at_ms in times_ms],
                max(0.0, wait_ms / 1000 - self.trips.min_s),
                bool(account_waits),
                bool(paused),
                may_be_late,
                bool(metered),
            )
            for times_ms, wait_ms, account_waits, paused, may_be_late, metered in grants
        ]

    def _lead_s(self, then_s: float) -> float:
        """The time from Redis's answer until this worker can act on it."""
        return self.trips.p80_s - self.trips.min_s / 2 + then_s

    def _booking(self, at_ms: int, earliest_ms: int, now_ms: int) -> Booking:
        likely_ms = max(at_ms, earliest_ms)
        closes_at = self._clock.to_local(likely_ms / 1000) + _SEND_WITHIN_S
        return Booking(self._clock.to_local(at_ms / 1000), closes_at, likely_ms // 100, now_ms / 1000)


def _per_minute(limits: Limits) -> dict[str, Any]:
    return _without_nulls(rpm=limits.rpm, tpm=limits.tpm)


def _without_nulls(**values: Any) -> dict[str, Any]:
    """Leave out the empty values, since in Lua JSON's null is true."""
    return {name: value for name, value in values.items() if value}
