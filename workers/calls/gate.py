"""Stands between an account's queues and its provider. A call passes only with a permit and a free slot."""

import math
import time
from collections.abc import Callable, Iterator

from orchestrator.sweeps.accounts import Account
from workers.calls.call import Call, Permit
from workers.calls.limiter import LimitRequest
from workers.calls.model_queue import ModelQueue
from workers.limits import daily
from workers.limits.lease import Lease
from workers.usage import UsageLog

LOOK_AHEAD_S = 0.08  # calls get their permits this long before a slot is free for them
_LATEST_S = 1.0  # no call goes later than this, since a 429 to another worker may have paused the account
_LIMITED_S = 1.0
_BRISK_PACE = 2.0  # calls a second, at which a permit kept in hand is used before it lapses
_PACE_MEMORY_S = 0.5


class Gate:
    def __init__(self, name: str, queues: dict[str, ModelQueue], usage: UsageLog, wake: Callable[[], None]) -> None:
        self.lease = Lease(name, "", self.unsent, wake)
        self.ready_at = 0.0
        self.pace = 0.0  # calls sent a second, lately
        self.booked = 0
        self._name, self._queues, self._usage = name, queues, usage
        self._reach_s = 0.0
        self._sent, self._paced_at = 0, time.monotonic()

    def unsent(self) -> int:
        return sum(queue.unsent() for queue in self._queues.values())

    def limit_requests(self, account: Account, now: float, reach_s: float, may_call: bool) -> list[LimitRequest]:
        """Take as many waiting calls as there will be slots for, to be checked against the limits."""
        self._measure_pace(now, reach_s)
        ready = []
        if may_call and now >= self.ready_at:
            ready = [queue for queue in self._queues.values() if queue.waiting and now >= queue.ready_at]
        room = self._room(ready, now)
        requests = {}
        for queue in sorted(ready, key=ModelQueue.priority):
            if room <= 0:
                break
            wanted = self._wanted_by(queue, account, room, now)
            if now < queue.limited_until:  # a limited model must leave room for the others
                wanted = min(wanted, math.ceil(room / len(ready)))
            calls = queue.take(wanted)
            room -= len(calls)
            if calls:
                requests[queue] = self._limit_request(account, queue, calls)
        for queue in self._queues.values():
            must_hear_of_pauses = queue.booked and queue.booked[-1][1].booking.opens_at > now + LOOK_AHEAD_S
            if queue not in requests and (queue.minute.has_news or must_hear_of_pauses):
                requests[queue] = self._limit_request(account, queue, [])
        return list(requests.values())

    def apply_grant(self, request: LimitRequest, now: float) -> None:
        """Give a permit to each call that was granted, and put the others back in their queue."""
        queue, grant = request.queue, request.grant
        queue.asking, queue.may_be_late = 0, grant.may_be_late
        queue.minute.metered |= grant.metered
        if grant.paused:
            self.void(lambda call: grant.account_waits or call.group.provider_model == queue.provider_model)
        if len(grant.bookings) < len(request.calls) or grant.paused:
            queue.limited_until = now + grant.wait_s + _LIMITED_S + self._reach_s
            queue.limited_alone = not grant.account_waits
            if grant.account_waits:
                self.ready_at = now + grant.wait_s
            else:
                queue.ready_at = max(queue.ready_at, now + grant.wait_s)
        cleared = len(grant.bookings)
        if request.daily_request:
            cleared = request.within_daily_limit or 0
        for index, booking in enumerate(grant.bookings):
            if index < cleared:
                permit = Permit(booking, request.tokens[index], request.day, counted=bool(request.daily_request))
                queue.booked.append((request.calls[index], permit))
            else:
                queue.minute.settle(booking.tenth, -request.tokens[index])
        self.booked += cleared
        for call in reversed(request.calls[cleared:]):
            queue.put_first(call)

    def passing(self, now: float) -> Iterator[tuple[Call, ModelQueue, Permit]]:
        """The calls that may be sent now. Each counts as in flight until `ended`."""
        while self.booked and self.lease.free(now) > 0:
            due = [
                queue for queue in self._queues.values() if _first_opens_at(queue) <= now and queue.free_slots(now) > 0
            ]
            if not due:
                return
            queue = min(due, key=lambda queue: (not queue.booked[0][0].group.urgent, _first_opens_at(queue)))
            call, permit = queue.booked.popleft()
            self.booked -= 1
            self.lease.in_flight += 1
            queue.lease.in_flight += 1
            call.group.in_flight += 1
            queue.minute.sent += 1
            self._sent += 1
            yield call, queue, permit

    def ended(self, call: Call, queue: ModelQueue) -> None:
        call.group.in_flight -= 1
        self.lease.in_flight -= 1
        queue.lease.in_flight -= 1

    def next_event_at(self, now: float) -> float:
        """When a booked call may go, or a limit may have room again."""
        times = [self.ready_at]
        for queue in self._queues.values():
            times += (_first_opens_at(queue), queue.ready_at)
        return min((at for at in times if at > now), default=math.inf)

    def drop_lapsed(self, now: float) -> None:
        """Take back the permits of calls that have missed their time to be sent."""
        for queue in self._queues.values():
            if not queue.booked or queue.booked[0][1].booking.closes_at >= now:
                continue
            late = [(call, permit) for call, permit in queue.booked if permit.booking.closes_at < now]
            oldest_kept = now - _LATEST_S - self._reach_s
            lapsed = {call for call, permit in late if permit.booking.closes_at < oldest_kept}
            lapsed.update(call for call, _ in late[: max(0, len(late) - queue.may_be_late)])
            if lapsed:
                self._void_in(queue, lapsed.__contains__)

    def void(self, of: Callable[[Call], bool]) -> None:
        """Take back the permits of the calls that `of` picks, and put those calls back in their queue."""
        for queue in self._queues.values():
            self._void_in(queue, of)

    def settle(
        self, queue: ModelQueue, permit: Permit, requests: int, tokens: int | None, least_charge: int = 0
    ) -> None:
        """Correct the limits' counts from what a call reserved to what it used.

        `tokens` is None where its use is unknown, and the reservation then stands.
        """
        if tokens is None:
            extra_tokens = 0
        else:
            extra_tokens = tokens - permit.tokens
            queue.minute.settle(permit.booking.tenth, max(tokens, least_charge) - permit.tokens)
        usage = self._usage.of(self._name, permit.day, queue.provider_model)
        usage.made += requests
        usage.spent += tokens or 0
        if permit.counted:
            usage.requests += requests - 1
            usage.tokens += extra_tokens
            usage.refunded |= extra_tokens < 0 or not requests
        else:
            usage.requests += requests
            usage.tokens += tokens or 0

    def _void_in(self, queue: ModelQueue, of: Callable[[Call], bool]) -> None:
        for call, permit in reversed([each for each in queue.booked if of(each[0])]):
            queue.booked.remove((call, permit))
            self.booked -= 1
            self.settle(queue, permit, 0, 0)
            queue.put_first(call)

    def _room(self, ready: list[ModelQueue], now: float) -> int:
        """How many more calls to book: one for each slot that is free, or will be when a new booking is due."""
        if not ready:
            return 0
        booked_until = max((queue.booked[-1][1].booking.opens_at for queue in ready if queue.booked), default=now)
        soon_free = self.pace * max(LOOK_AHEAD_S, self._reach_s, booked_until - now)
        if self.pace > _BRISK_PACE and all(queue.may_be_late for queue in ready):
            soon_free = max(soon_free, 1)
        return self.lease.free(now) + round(soon_free) - self.booked

    def _wanted_by(self, queue: ModelQueue, account: Account, room: int, now: float) -> int:
        if queue.is_guessing(account):
            return min(room, 1 - queue.lease.in_flight - self.booked)
        if queue.lease.limit is None:
            return room
        soon_free = queue.lease.share if self._reach_s else 0
        return min(room, queue.lease.free(now) + soon_free - len(queue.booked))

    def _limit_request(self, account: Account, queue: ModelQueue, calls: list[Call]) -> LimitRequest:
        ceiling, default_cap = queue.token_ceiling(account), account.preset.default_max_tokens
        tokens = [queue.reservation(call, default_cap) for call in calls]
        if ceiling:
            tokens = [min(each, ceiling) for each in tokens]
        limits = daily.daily_limits(account, queue.provider_model)
        daily_request = None
        if calls and any(limits.values()):
            daily_request = {"account": self._name, "model": queue.provider_model} | limits
        queue.asking = len(calls)
        minute_request = queue.minute.request(account, tokens, len(queue.booked))
        return LimitRequest(queue, calls, tokens, minute_request, daily.today(account), daily_request)

    def _measure_pace(self, now: float, reach_s: float) -> None:
        self._reach_s = reach_s
        elapsed = now - self._paced_at
        if elapsed > 0:
            weight = 1 - math.exp(-elapsed / (_PACE_MEMORY_S + reach_s))
            self.pace += weight * (self._sent / elapsed - self.pace)
            self._sent, self._paced_at = 0, now


def _first_opens_at(queue: ModelQueue) -> float:
    if not queue.booked:
        return math.inf
    return queue.booked[0][1].booking.opens_at
