"""How many calls a server works on at once, from its behaviour, for an account that gives no `concurrency`.

A server has n slots once it has worked on n calls at one moment, or has answered a call while n - 1 earlier ones were
still out. A call that was sent with all known slots taken, and took long for its length, has waited in a queue.
"""

import math
import statistics
from collections import deque
from dataclasses import dataclass

from workers.providers.outcomes import Reply

FIRST_SELF_HOSTED_LIMIT = 1  # the first call may wait for the model to load, which would hide a queue

_GROWTH = 4
_QUICK_S = 0.05  # no queue of calls so quick is worth avoiding
_REPLIES_REMEMBERED = 12
_SURE_SHARE = 0.8  # of a call's likely working time, the part in which the server surely worked on it
_QUEUED_REPLIES_TO_LOWER = 3
_INPUT_TOKENS_PER_OUTPUT_TOKEN = 20  # that take about as long
_BUSY_MEMORY_S = 60


@dataclass(slots=True, eq=False)
class Ticket:
    """One call in flight."""

    sent_at: float
    ahead: int  # calls in flight when it was sent


class Capacity:
    """Learns `limit`, the number of calls to keep in flight at one server."""

    def __init__(self, most: int, first: int) -> None:
        self.limit = min(first, most)
        self._most = most
        self._slots = 1
        self._shown: deque[int] = deque(maxlen=_REPLIES_REMEMBERED)  # so that a chance overlap is soon forgotten
        self._in_flight: dict[Ticket, None] = {}  # in the order sent
        self._ends: deque[float] = deque(maxlen=most)
        self._worked: deque[tuple[float, float]] = deque(maxlen=most)  # when the server surely worked on each call
        self._best_pace: dict[str, float] = {}  # seconds a token, by model
        self._queued_in_a_row = 0
        self._has_a_queue = False
        self._busy_until = 0.0

    def sent(self, now: float) -> Ticket:
        ticket = Ticket(now, len(self._in_flight))
        self._in_flight[ticket] = None
        return ticket

    def ended(self, ticket: Ticket, now: float) -> None:
        del self._in_flight[ticket]
        self._ends.append(now)

    def refused_as_busy(self, ticket: Ticket, now: float) -> bool:
        """Lower the limit, and return True, if our other calls made the server busy. Call it after `ended`."""
        if not ticket.ahead:
            return False
        self.limit = max(1, min(self.limit, len(self._in_flight), ticket.ahead))
        self._busy_until = now + _BUSY_MEMORY_S
        return True

    def replied(self, ticket: Ticket, model: str, reply: Reply, tokens: tuple[int, int], now: float) -> float:
        """Learn from a reply, and return how long its call waited in the server's queue. Call it before `ended`."""
        took_s = now - ticket.sent_at
        if took_s < _QUICK_S:
            self._allow(self.limit + 1, now)
            return 0
        known = self._slots
        if reply.working_ms:
            working_s = min(reply.working_ms / 1000, took_s)
        else:
            working_s = max(self._least_working_s(model, tokens, took_s), reply.writing_ms / 1000)
        shown = max(self._overtaken(ticket, working_s) + 1, self._most_at_once(now - _SURE_SHARE * working_s, now))
        if shown >= known or ticket.ahead >= known:  # with fewer calls out, it could not have shown as many
            self._shown.append(shown)
        self._slots = max(self._shown, default=1)
        if self._slots > known or ticket.ahead < self._slots:
            self._queued_in_a_row = 0
            if self._slots >= self.limit or (self._slots > known and not self._has_a_queue):
                growth = 2 if self._has_a_queue else _GROWTH
                self._allow(growth * self._slots, now)
            return 0
        waited_s = min(self._slot_freed_at(ticket) - ticket.sent_at, took_s - working_s)
        if waited_s < working_s / 2:
            self._queued_in_a_row = 0
            return max(waited_s, 0) if self._has_a_queue else 0
        self._queued_in_a_row += 1
        if self._queued_in_a_row >= _QUEUED_REPLIES_TO_LOWER:
            # A few more than the slots keep them full, and would show any slot that is not yet known.
            self.limit = min(self.limit, self._slots + max(1, self._slots // 2))
            self._has_a_queue = True
        return waited_s

    def _allow(self, limit: int, now: float) -> None:
        if now >= self._busy_until:
            self.limit = min(max(self.limit, limit), self._most)

    def _least_working_s(self, model: str, tokens: tuple[int, int], took_s: float) -> float:
        input_tokens, output_tokens = tokens
        work = 1 + output_tokens + input_tokens / _INPUT_TOKENS_PER_OUTPUT_TOKEN
        self._best_pace[model] = min(took_s / work, self._best_pace.get(model, math.inf))
        return work * self._best_pace[model]

    def _overtaken(self, ticket: Ticket, working_s: float) -> int:
        """How many earlier calls are still out. Those sent just before it do not count: they may have arrived later."""
        count = 0
        for other in self._in_flight:
            if other.sent_at > ticket.sent_at - working_s / 2:
                break
            count += 1
        return count

    def _most_at_once(self, start: float, end: float) -> int:
        self._worked.append((start, end))
        changes = []
        for other_start, other_end in reversed(self._worked):
            if other_end < start:
                break
            changes += [(other_start, 1), (other_end, -1)]
        at_once = most = 0
        for _, change in sorted(changes):
            at_once += change
            most = max(most, at_once)
        return most

    def _slot_freed_at(self, ticket: Ticket) -> float:
        """When the server began this call. In a full server, one call ends in each other slot during a call."""
        slots = statistics.median_high(self._shown) if self._has_a_queue else self._slots
        return self._ends[-slots] if slots <= len(self._ends) else ticket.sent_at
