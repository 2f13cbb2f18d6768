"""A reason why some of a sweep's jobs wait."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from orchestrator.advice import Advice
from orchestrator.dispatch.snapshot import ParkKind

WaitKind = Literal[
    "quota",
    "daily_limit",
    "down",
    "bad_key",
    "bad_model",
    "refused",
    "budget",
    "halted",
    "no_worker",
    "sandbox",
    "redis",
    "enqueue",
    "batch",
    "postgres",
    "limit",
    "throttled",
    "retry",
    "turn",
    "judging",
    "measuring",
    "starting",
    "stalled",
]
_RECURRING = {"limit", "throttled", "retry"}
_PARK_WORDS = {
    "quota": "is out of quota",
    "daily_limit": "has reached its daily limit",
    "down": "is not answering",
    "bad_key": "is set aside, as its key was refused",
    "bad_model": "is set aside, as the provider does not serve it",
    "refused": "refuses every call, even a tiny one",
}


@dataclass(frozen=True)
class Wait:
    kind: WaitKind
    message: str
    until: datetime | None = None
    advice: Advice | None = None

    @property
    def topic(self) -> str:
        """A key that is equal for waits to be told only once. A rate limit's wait comes again before each call."""
        return self.kind if self.kind in _RECURRING else self.message


def describe_park(account: str, provider_model: str, kind: ParkKind, reason: str) -> str:
    return f"{describe_account(account, provider_model)} {_PARK_WORDS[kind]} ({reason.rstrip('.')})."


def describe_account(account: str, provider_model: str) -> str:
    return f"{provider_model} on account {account}" if provider_model else f"Account {account}"
