"""What follows when a provider refuses a whole batch, or every line of one. Its jobs go back to the queue."""

import re

from workers.calls.reactions import QUOTA_WAIT_S
from workers.provider_batches.store import BatchStore
from workers.providers.outcomes import Fault

# The first wait of a park, and the longest.
_DOWN_WAIT_S = (10.0, 120.0)
_BUSY_WAIT_S = (15.0, 900.0)

_QUEUE_IS_FULL = re.compile(r"enqueued token|token_limit_exceeded", re.IGNORECASE)
_STATED_LIMIT = re.compile(r"limit(?::| is| of) ?(\d[\d,]{0,18})", re.IGNORECASE)
_STATED_LIMIT_HOLDS_S = 86_400
_GUESSED_LIMIT_HOLDS_S = 3600
_LEAST_GUESSED_TOKENS = 20_000


async def react(store: BatchStore, fault: Fault) -> None:
    """Park, halt or learn a limit, so that the feeder does not plan the same batch again at once."""
    if _QUEUE_IS_FULL.search(fault.message):
        await _learn_the_queue(store, fault)
    elif fault.reaction == "quota" or "billing hard limit" in fault.message.lower():
        await store.park("quota", fault.message, _asked_or(fault, QUOTA_WAIT_S), model_only=fault.model_only)
    elif fault.reaction == "throttled":
        await store.park("quota", fault.message, _asked_or(fault, _BUSY_WAIT_S))
    elif fault.reaction == "retry":
        await store.park("down", fault.message, _DOWN_WAIT_S, model_only=not fault.unreachable)
    elif fault.reaction == "bad_key":
        await store.park("bad_key", fault.message)
    elif fault.reaction == "bad_model":
        await store.park("bad_model", fault.message, model_only=True)
    else:
        await store.halt(f"its batch was refused: {fault.message}")


def _asked_or(fault: Fault, waits_s: tuple[float, float]) -> tuple[float, float]:
    if fault.wait_s:
        return max(fault.wait_s, 1), max(fault.wait_s, waits_s[1])
    return waits_s


async def _learn_the_queue(store: BatchStore, fault: Fault) -> None:
    (queued,) = await store.read("queued_tokens")
    stated = _STATED_LIMIT.search(fault.message)
    limit = int(stated[1].replace(",", "")) if stated else 0
    if 0 < limit < queued["tokens"] and store.batch.lines > 1:
        await store.write("learn_queue_limit", tokens=limit, holds_s=_STATED_LIMIT_HOLDS_S)
        return
    # Something else fills the queue, or the provider counts more tokens than we do.
    guess = max(queued["tokens"] // 2, limit // 4 or _LEAST_GUESSED_TOKENS)
    await store.write("learn_queue_limit", tokens=guess, holds_s=_GUESSED_LIMIT_HOLDS_S)
    await store.park("quota", fault.message, _BUSY_WAIT_S, model_only=True)
