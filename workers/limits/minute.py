"""One model's way to the limits of a minute, which limits.lua keeps for all workers."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from redis import RedisError
from redis.asyncio import Redis

from orchestrator.dispatch.queues import LIMITS_RESTORED_KEY
from orchestrator.sweeps.accounts import Account, Limits
from orchestrator.sweeps.estimates import RATE_USED
from workers.providers.outcomes import RateHint

PERMIT_LIFE_S = 0.2  # a call that is not sent by then has missed its slot
_REDIS_RETRY_S = 0.25
_SCRIPT = Path(__file__).with_name("limits.lua").read_text(encoding="utf-8")


class Grant(NamedTuple):
    calls: int
    wait_s: float  # before there is room for the next
    account_waits: bool  # and not this model alone
    tenth: int  # of a second, under which the calls' tokens are reserved


class MinuteLimits:
    """Reports are gathered here, and reach Redis with the next `ask`."""

    def __init__(self, redis: Redis, account: str, provider_model: str) -> None:
        self._script = redis.register_script(_SCRIPT)
        self._account, self._provider_model = account, provider_model
        scopes = (f"infersweep:limits:{account}:", f"infersweep:limits:{account}:{provider_model}:")
        self._keys = [LIMITS_RESTORED_KEY, *(scope + part for scope in scopes for part in ("state", "tokens", "sent"))]
        self._metered = False
        self._settled: Counter[int] = Counter()
        self._throttle: dict[str, float] | None = None
        self.sent = 0  # calls sent, less those refused
        self.hint: RateHint | None = None

    @property
    def has_news(self) -> bool:
        return bool(self._settled or self._throttle)

    def settle(self, tenth: int, extra_tokens: int) -> None:
        if self._metered and extra_tokens:
            self._settled[tenth] += extra_tokens

    def throttled(self, tenth: int, wait_s: float | None) -> None:
        earlier = self._throttle or {}
        self._throttle = {"tenth": max(tenth, earlier.get("tenth", 0))}
        if waits := [wait for wait in (wait_s, earlier.get("wait_s")) if wait is not None]:
            self._throttle["wait_s"] = max(waits)
        self.sent -= 1

    async def ask(self, account: Account, tokens: list[int]) -> Grant:
        """For calls that reserve these tokens, in order. With no Redis there is no grant."""
        hint = self.hint or RateHint()
        ask = {
            "account": self._account,
            "account_limits": _per_minute(account.limits),
            "model_limits": _per_minute(account.limits_of(self._provider_model)),
            "by_model": account.preset.counts_by_model,
            "rate_used": RATE_USED,
            "tokens": tokens,
            "settled": list(self._settled.items()),
            "sent": self.sent,
            "told": _without_nulls(told_rpm=hint.rpm, told_tpm=hint.tpm),
        } | _without_nulls(throttle=self._throttle)
        self._settled, self._throttle, self.sent, self.hint = Counter(), None, 0, None
        try:
            calls, wait_ms, account_waits, tenth, metered = await self._script(self._keys, [orjson.dumps(ask)])
        except (RedisError, OSError):
            return Grant(0, _REDIS_RETRY_S, True, 0)
        self._metered |= bool(metered)
        return Grant(calls, wait_ms / 1000, bool(account_waits), tenth)


def _per_minute(limits: Limits) -> dict[str, Any]:
    return _without_nulls(rpm=limits.rpm, tpm=limits.tpm)


def _without_nulls(**values: Any) -> dict[str, Any]:
    """In Lua, JSON's null is true."""
    return {name: value for name, value in values.items() if value}
