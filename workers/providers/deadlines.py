"""The time-outs of one server's calls."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager

GRAIN_S = 0.05
_QUEUE_LOOK_S = 0.25


class Deadlines:
    """One timer for all calls, which saves a timer's cost on each. They last equally long, so fall due in order.

    Where the server `may_queue`, a call that has had no text does not time out while the server works on earlier ones.
    """

    def __init__(self, length_s: float, may_queue: bool) -> None:
        self._length_s, self._may_queue = length_s, may_queue
        self._due_at: dict[asyncio.Timeout, float] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._unserved: dict[asyncio.Timeout, float] = {}  # when each was sent
        self._overdue: set[asyncio.Timeout] = set()  # and perhaps in the server's queue
        self._served_at: dict[int, float] = {}  # the latest progress of any call, by the second in which it was sent

    def start(self, deadline: asyncio.Timeout, now: float) -> None:
        self._due_at[deadline] = now + self._length_s
        if self._may_queue:
            self._unserved[deadline] = now
        if self._timer is None:
            self._expire()

    def restart(self, deadline: asyncio.Timeout, now: float) -> None:
        if self._due_at.pop(deadline, None) or deadline in self._overdue:  # one that has timed out stays so
            self._overdue.discard(deadline)
            self._due_at[deadline] = now + self._length_s

    @contextmanager
    def stopped(self, deadline: asyncio.Timeout) -> Iterator[None]:
        """Stop the clock during a wait that is ours and not the server's. The time-out then starts again."""
        was_running = self._due_at.pop(deadline, None) or deadline in self._overdue
        self._overdue.discard(deadline)
        yield
        if was_running:
            self._due_at[deadline] = time.monotonic() + self._length_s
            if self._timer is None:
                self._expire()

    def served(self, deadline: asyncio.Timeout, sent_at: float, now: float) -> None:
        """Note that the call has brought text, or its whole reply."""
        if self._may_queue:
            self._unserved.pop(deadline, None)
            self._served_at[int(sent_at)] = now

    def end(self, deadline: asyncio.Timeout) -> None:
        self._due_at.pop(deadline, None)
        self._unserved.pop(deadline, None)
        self._overdue.discard(deadline)

    def _expire(self) -> None:
        loop, now = asyncio.get_running_loop(), time.monotonic()
        self._timer = None
        self._served_at = {second: at for second, at in self._served_at.items() if at > now - self._length_s}
        for deadline, due_at in list(self._due_at.items()):
            if due_at > now:
                break
            del self._due_at[deadline]
            self._overdue.add(deadline)
        for deadline in [each for each in self._overdue if not self._is_queued(each)]:
            self._overdue.remove(deadline)
            deadline.reschedule(loop.time())
        if self._overdue:
            self._timer = loop.call_later(_QUEUE_LOOK_S, self._expire)
        elif self._due_at:
            self._timer = loop.call_later(max(next(iter(self._due_at.values())) - now, GRAIN_S), self._expire)

    def _is_queued(self, deadline: asyncio.Timeout) -> bool:
        """Whether the server still works on earlier calls. Calls sent within a second may arrive in any order."""
        sent_at = self._unserved.get(deadline)
        return sent_at is not None and any(second <= sent_at + 1 for second in self._served_at)
