"""What holds a model's calls back. Workers report it, so that the feeder can move work and `status` can say why."""

from orchestrator.dispatch.snapshot import Hold, HoldKind
from workers.calls.model_queue import ModelQueue

_ROUNDS_TO_BE_SHUT_OUT = 3
_SHUT_OUT_FROM_THE_START_S = 2.0
_SHUT_OUT_MEMORY_S = 10.0  # with no job left to try, so that a fallback is not closed again at once


def hold_of(account: str, queue: ModelQueue, account_ready_at: float, now: float) -> Hold | None:
    wait_s = max(0, account_ready_at - now, queue.ready_at - now)
    kind = _kind_of_hold(queue, wait_s, now)
    if kind is None:
        return None
    return Hold(account, queue.provider_model, kind, round(wait_s, 1), queue.limited_alone)


def late_in(queue: ModelQueue, taken_before: float) -> set[int]:
    """The groups with a call that has waited too long, and so may move to another account.

    A call that has met faults is left out: moved, it would begin its attempts again, and might never fail.
    """
    return {call.group.id for call in queue.waiting if call.group.taken_at < taken_before and not call.attempts}


def _kind_of_hold(queue: ModelQueue, wait_s: float, now: float) -> HoldKind | None:
    if queue.throttled_since is not None and (wait_s or now - queue.throttled_at < _SHUT_OUT_MEMORY_S):
        never_answered = not queue.replies and now - queue.throttled_since >= _SHUT_OUT_FROM_THE_START_S
        if never_answered or queue.throttled_rounds >= _ROUNDS_TO_BE_SHUT_OUT:
            return "shut_out"
        return "throttled"
    if now < queue.limited_until:
        return "limit"
    if queue.backing_off or queue.health_check or (queue.faults_in_a_row and queue.unsent()):
        return "retry"
    return None
