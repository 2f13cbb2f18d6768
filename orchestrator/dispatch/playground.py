"""One prompt, sent through the workers ahead of every sweep, under the same limits and fail-over."""

import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from orchestrator.advice import TERMINAL, AdviceTexts, worded
from orchestrator.dispatch.status import SweepStatus, sweep_status
from orchestrator.errors import InputError, NotFoundError
from orchestrator.prompts.strategy import Message
from orchestrator.store import control
from orchestrator.store.accounts import claim_accounts
from orchestrator.store.database import Connection, one_row
from orchestrator.store.queries import as_json, load_queries
from orchestrator.sweeps.accounts import AccountSpec, serving
from orchestrator.sweeps.params import check_params, merge_params

TIMEOUT_S = 28.0
TINY_PROMPT: list[Message] = [{"role": "user", "content": "Reply with the word OK."}]
TINY_TOKENS = 16
_POLL_S = 0.1
_SQL = load_queries(Path(__file__).with_suffix(".sql"))


@dataclass(frozen=True)
class Answer:
    """A reply, or else `error`: why there is none, in words."""

    text: str | None = None
    reasoning: str | None = None
    error: str | None = None
    account: str | None = None
    provider_model: str | None = None
    latency_ms: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    truncated: bool = False


def ask(
    db: Connection,
    accounts: Mapping[str, AccountSpec],
    model: str,
    messages: Sequence[Message],
    params: Mapping[str, Any],
    timeout_s: float = TIMEOUT_S,
    advice_texts: AdviceTexts = TERMINAL,
) -> Answer:
    """Send one prompt, and wait at most `timeout_s` for its reply. Nothing of either is kept."""
    deadline, name = time.monotonic() + timeout_s, f"playground {uuid.uuid4()}"
    accounts = serving(accounts, model)
    values = {"name": name, "model": model} | _request(messages, params)
    with db.transaction():
        names = claim_accounts(db, accounts, None)
        routes = [
            {"account": names[label], "provider_model": spec.models[model], "fallback": spec.fallback}
            for label, spec in accounts.items()
        ]
        values["routes"] = as_json(routes)
        job = one_row(db.execute(_SQL["ask"], values))["id"]
    try:
        while True:
            status = sweep_status(db, name)
            row = db.execute(_SQL["answer"], {"job": job}).fetchone()
            if row:
                return Answer(**row)
            if _is_hopeless(status) or time.monotonic() >= deadline:
                reasons = " ".join(worded(wait, advice_texts) for wait in status.waits)
                account = next(iter(names.values())) if len(names) == 1 else None
                return Answer(error=reasons or f"No reply came within {timeout_s:.0f} s.", account=account)
            time.sleep(_POLL_S)
    finally:
        with suppress(NotFoundError):
            control.delete(db, name)


def retry_accounts(db: Connection, accounts: Sequence[str]) -> None:
    """End these accounts' parks, whatever their cause."""
    db.execute(_SQL["retry_now"], {"accounts": list(accounts)})


def _request(messages: Sequence[Message], params: Mapping[str, Any]) -> dict[str, Any]:
    try:
        sent, cap = merge_params(check_params(dict(params)))
        encoded = as_json(messages)
    except (ValueError, TypeError) as error:
        raise InputError(str(error)) from None
    if any("\0" in message["content"] for message in messages):
        raise InputError("A prompt cannot hold a NUL character.")
    return {"max_tokens": cap or 0, "params": as_json(sent), "messages": encoded}


def _is_hopeless(status: SweepStatus) -> bool:
    """Whether waiting is pointless. A worker may be just starting, but no park ends in time."""
    return status.state in ("waiting", "blocked") and all(wait.kind != "no_worker" for wait in status.waits)
