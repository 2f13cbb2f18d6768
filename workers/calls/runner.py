"""Sends one account's calls as fast as its limits allow, and no faster."""

import asyncio
import math
import time
from collections.abc import Callable, Collection

from orchestrator.dispatch.policy import LATE_S, TRIPS_BEFORE_LATE
from orchestrator.dispatch.snapshot import Hold
from orchestrator.providers.cut_prompts import CutDetector
from orchestrator.sweeps.accounts import Account
from orchestrator.sweeps.tokens import likely_input_tokens
from workers.calls.bursts import BUSY_PACE, Bursts
from workers.calls.call import Call, CallGroup, Permit
from workers.calls.capacity import FIRST_SELF_HOSTED_LIMIT, Capacity, Ticket
from workers.calls.caps import Caps
from workers.calls.channel import open_channel
from workers.calls.gate import LOOK_AHEAD_S, Gate
from workers.calls.holds import hold_of, late_in
from workers.calls.limiter import Limiter, LimitRequest
from workers.calls.model_queue import ModelQueue
from workers.calls.reactions import Reactions
from workers.limits.lease import Leases
from workers.metrics import AccountMetrics
from workers.providers.outcomes import Fault, Reply
from workers.runtime import Runtime

_POLL_S = 0.1
_REFUND_WAIT_S = 1.0
_CLOSE_WHEN_IDLE_S = 60
_NOT_OF_THE_CHANNEL = {"limits", "model_limits", "charges_max_tokens"}
_TRIPS_TO_GET_WORK = 5  # a group takes up to three, and a lease for it two more
_LIMITED_STOCK_S = 0.5
_ABOVE_THE_FUNDS = 1.25  # a call may cost so much more than was set aside for it, since its input is an estimate
_FAR_FIRST_JOBS = 32  # growing from one would take a far worker many seconds


class AccountRunner:
    """A call waits in its model's queue, gets a permit from the limits, and is sent once a slot is free."""

    def __init__(
        self,
        runtime: Runtime,
        name: str,
        account: Account,
        tasks: asyncio.TaskGroup,
        limiter: Limiter,
        leases: Leases,
    ) -> None:
        self.name, self.account, self.runtime = name, account, runtime
        self.queues: dict[str, ModelQueue] = {}
        self.metrics = AccountMetrics(name)
        self.room = 1.0  # how many more jobs it wants; the intake's thread reads it
        self.models_with_work: Collection[str] = ()  # with groups on their way to any worker
        self._tasks, self._limiter, self._leases = tasks, limiter, leases
        self._channels = [open_channel(name, account)]  # the last is in use; others have calls to finish
        self._reactions = Reactions(self)
        self._capacity = _capacity_of(account)
        self._bursts = Bursts()
        self._gate = Gate(name, self.queues, runtime.usage, self._wake)
        self._last_ended_at = self._looked_at = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = math.inf
        self.metrics.in_flight.set_function(lambda: self._gate.lease.in_flight)
        self._take_limits()
        limiter.clients.append(self)

    def reconfigure(self, account: Account) -> None:
        if account.model_dump(exclude=_NOT_OF_THE_CHANNEL) != self.account.model_dump(exclude=_NOT_OF_THE_CHANNEL):
            self._channels.append(open_channel(self.name, account))
            self._reactions.recall(lambda group: True)  # they were given out for the account as it was
            for queue in self.queues.values():
                queue.caps, queue.cuts = Caps(), CutDetector()
        self.account, self._gate.ready_at, self._capacity = account, 0.0, _capacity_of(account)
        self._take_limits()

    def accept(self, group: CallGroup, calls: list[Call]) -> None:
        if group.provider_model not in self.queues:
            self.queues[group.provider_model] = ModelQueue(self.name, group.provider_model, self._wake)
            self._take_limits()
        queue = self.queues[group.provider_model]
        ceiling = queue.token_ceiling(self.account)
        queue.sweeps.add(group.sweep_id)
        needs_a_cap = self.account.dialect.sets_context
        for call in calls:
            if call.job is not None and self.runtime.recorder.has_bought(group, call.job):
                continue
            if call.is_auto or (needs_a_cap and not call.cap):
                call.is_auto = True
                queue.caps.choose(call, ceiling - call.input_estimate if ceiling else None)
            if group.funded_usd is not None and not self._is_funded(call, group.funded_usd):
                continue
            needed = likely_input_tokens(call.messages) + (call.cap or 0) if ceiling else 0
            if ceiling and needed > ceiling:
                reason = (
                    f"The prompt and max_tokens come to {needed:,} tokens, over the account's limit of {ceiling:,}."
                )
                self._reactions.cannot_be_sent(call, queue, reason)
            elif group.urgent:
                queue.put_first(call)
            else:
                queue.waiting.append(call)
        if group.recalled:
            self.hand_back_recalled()
        self._update_room(time.monotonic())
        self._wants_slots(queue)

    def send_again(self, call: Call, queue: ModelQueue) -> None:
        queue.backing_off.pop(call, None)
        if call.group.recalled:
            self._reactions.hand_back(call, queue)
        elif call.throttles > 1 and call.job is not None:
            queue.waiting.append(call)  # it may be this prompt that draws the 429s
        else:
            queue.put_first(call)
        self._wants_slots(queue)

    def hand_back_recalled(self) -> None:
        self.void_permits(lambda call: call.group.recalled)
        for queue in self.queues.values():
            for call in queue.remove(lambda call: call.group.recalled):
                self._reactions.hand_back(call, queue)
        self._wake()

    def void_permits(self, of: Callable[[Call], bool]) -> None:
        self._gate.void(of)

    def forget_bookings(self) -> None:
        self._gate.void(lambda call: True)
        for queue in self.queues.values():
            queue.minute.forget_settled()

    def holds(self, now: float) -> list[Hold]:
        holds = (hold_of(self.name, queue, self._gate.ready_at, now) for queue in self.queues.values())
        return [hold for hold in holds if hold]

    def late_groups(self, now: float) -> set[int]:
        taken_before = now - LATE_S - TRIPS_BEFORE_LATE * self.runtime.database.trips.min_s
        late: set[int] = set()
        for queue in self.queues.values():
            late |= late_in(queue, taken_before)
        return late

    def limit_requests(self, now: float) -> list[LimitRequest]:
        self._count_the_wait(now)
        self._send_booked()
        requests = self._gate.limit_requests(self.account, now, self._limiter.reach_s(now), self._may_call(now))
        self._update_room(now)
        if self._last_ended_at and not self._gate.lease.in_flight and now - self._last_ended_at > _CLOSE_WHEN_IDLE_S:
            self._last_ended_at = 0.0
            self._tasks.create_task(self.close())
        return requests

    def apply_grant(self, request: LimitRequest) -> None:
        self._gate.apply_grant(request, time.monotonic())
        if any(call.group.recalled for call in request.calls):
            self.hand_back_recalled()
        if request.within_daily_limit == 0:
            self._on_daily_limit(request)
        self._send_booked()
        was_cut_short = len(request.grant.bookings) < len(request.calls)
        if was_cut_short or self._limiter.reach_s(time.monotonic()):
            self._wake()

    async def close(self) -> None:
        """Let go of connections and local models. A later call opens them again."""
        if self._gate.lease.in_flight:
            return
        channels, self._channels = self._channels, [open_channel(self.name, self.account)]
        for channel in channels:
            await channel.close()

    def _is_funded(self, call: Call, funded_usd: float) -> bool:
        """Whether the budget covers the call. If not, its job goes back until the feeder has set aside enough."""
        group = call.group
        most_usd = group.tariff.cost_usd(call.input_estimate, call.cap) if group.tariff and call.cap else 0
        if call.job is None or most_usd <= _ABOVE_THE_FUNDS * funded_usd:
            return True
        route = {"sweep": group.sweep_id, "model": group.model, "account": group.account}
        self.runtime.recorder.record("ceilings", route | {"usd": most_usd})
        self.runtime.recorder.release(group, call.job)
        return False

    def _may_call(self, now: float) -> bool:
        return self.runtime.may_call(now) and not self._channels[-1].is_behind

    def _wake(self) -> None:
        self._limiter.wake(self)

    def _wants_slots(self, queue: ModelQueue) -> None:
        self._leases.want(self._gate.lease)
        if queue.lease.limit:
            self._leases.want(queue.lease)
        self._wake()

    def _take_limits(self) -> None:
        self._gate.lease.limit = self._capacity.limit if self._capacity else self.account.concurrency
        for queue in self.queues.values():
            queue.lease.limit = self.account.limits_of(queue.provider_model).concurrency
            self._wants_slots(queue)

    def _count_the_wait(self, now: float) -> None:
        held_until = max((queue.limited_until for queue in self.queues.values() if queue.waiting), default=0)
        if held_until > now and self._looked_at:
            self.metrics.limit_wait.inc(now - self._looked_at)
        self._looked_at = now

    def _update_room(self, now: float) -> None:
        """Work out how many more jobs to take, so that the rest is left to other workers.

        A model that is held up does not count, unless no other has work: the next group may be for one that can move.
        """
        gate, queues = self._gate, self.queues.values()
        held = {
            queue.provider_model
            for queue in queues
            if now < max(queue.limited_until, queue.ready_at) or queue.health_check or queue.free_slots(now) <= 0
        }
        refill_s = _TRIPS_TO_GET_WORK * self.runtime.database.trips.min_s
        if held and (now < gate.ready_at or held.issuperset(self.models_with_work)):
            self.room = 1 + gate.pace * (_LIMITED_STOCK_S + refill_s) - sum(len(queue.waiting) for queue in queues)
        else:
            movable = sum(len(queue.waiting) for queue in queues if queue.provider_model not in held)
            least = min(self.account.concurrency, _FAR_FIRST_JOBS) if self.runtime.database.trips.is_far else 1
            self.room = max(least, gate.lease.share) + gate.pace * (_POLL_S + refill_s) - movable

    def _on_daily_limit(self, request: LimitRequest) -> None:
        now = time.monotonic()
        refund_wait_s = _REFUND_WAIT_S + 2 * self._limiter.reach_s(now)
        if self._gate.lease.in_flight or self._gate.booked or now - self._last_ended_at < refund_wait_s:
            request.queue.ready_at = now + _POLL_S  # calls in flight will give back what they reserved and did not use
        else:
            self._reactions.park_for_the_day(request.queue, request.day)

    def _send_booked(self) -> None:
        now = time.monotonic()
        if self._gate.booked:
            self._gate.drop_lapsed(now)
            if self._may_call(now):
                for call, queue, permit in self._gate.passing(now):
                    if call.job is not None:
                        self.runtime.recorder.purchases.begin(call.job, call.group)
                    self._tasks.create_task(self._send(call, queue, permit))
        next_at = self._gate.next_event_at(now)
        if next_at < self._timer_at:
            if self._timer:
                self._timer.cancel()
            self._timer_at = next_at
            self._timer = asyncio.get_running_loop().call_later(next_at - now + 0.001, self._on_time)

    def _on_time(self) -> None:
        self._timer, self._timer_at = None, math.inf
        self._send_booked()
        self._wake()

    async def _send(self, call: Call, queue: ModelQueue, permit: Permit) -> None:
        call.replies_seen = queue.replies
        queue.caps.fit(call, self.account.preset.default_max_tokens)
        sent_at, capacity = time.monotonic(), self._capacity
        ticket = capacity.sent(sent_at) if capacity else None
        outcome = await self._channels[-1].send(call)
        if self._gate.pace > BUSY_PACE:
            await self._bursts.wait()
        self._gate.ended(call, queue)
        self._last_ended_at = time.monotonic()
        if capacity and ticket:
            self._learn_capacity(capacity, ticket, call, outcome)
        if isinstance(outcome, Reply):
            input_tokens, output_tokens = call.tokens_of(outcome)
            queue.learn(call, input_tokens, output_tokens)
            queue.caps.learn(call, outcome, output_tokens)
            charge = self._charged_up_front(call, input_tokens)
            self._gate.settle(queue, permit, 1, input_tokens + output_tokens, charge)
            self._reactions.replied(call, queue, outcome)
        elif isinstance(outcome, Fault):
            self._settle_fault(call, queue, permit, outcome)
            if outcome.reaction == "throttled":
                queue.count_throttled_round(sent_at, self._last_ended_at)
            self._reactions.faulted(call, queue, permit, outcome)
        else:
            self._gate.settle(queue, permit, 1, 0)
            self.send_again(call, queue)
        if outcome and outcome.hint:
            queue.minute.hint = outcome.hint
        self._send_booked()
        if self._gate.booked <= self._gate.pace * LOOK_AHEAD_S / 2:
            self._wake()

    def _learn_capacity(self, capacity: Capacity, ticket: Ticket, call: Call, outcome: Reply | Fault | None) -> None:
        now, lease = self._last_ended_at, self._gate.lease
        if isinstance(outcome, Reply):
            waited_s = capacity.replied(ticket, call.group.provider_model, outcome, call.tokens_of(outcome), now)
            if waited_s and not outcome.working_ms:
                outcome.working_ms = outcome.latency_ms - 1000 * waited_s
        capacity.ended(ticket, now)
        if isinstance(outcome, Fault) and outcome.busy and capacity.refused_as_busy(ticket, now):
            outcome.reaction, outcome.excused = "retry", True
        if capacity is self._capacity and lease.limit != capacity.limit:
            lease.limit, lease.share = capacity.limit, min(lease.share, capacity.limit)
            self._leases.renew_soon(lease)

    def _settle_fault(self, call: Call, queue: ModelQueue, permit: Permit, fault: Fault) -> None:
        if fault.maybe_billed:
            self._gate.settle(queue, permit, 1, None)
        elif fault.unreachable:
            self._gate.settle(queue, permit, 0, 0)
        elif fault.reaction == "retry":  # it got past the provider's own limiter
            self._gate.settle(queue, permit, 1, 0, self._charged_up_front(call, likely_input_tokens(call.messages)))
        else:
            self._gate.settle(queue, permit, 1, 0)

    def _charged_up_front(self, call: Call, input_tokens: int) -> int:
        """What the provider holds against the minute's limit, however short the reply."""
        if not self.account.counts_max_tokens:
            return 0
        return input_tokens + (call.cap or 0)


def _capacity_of(account: Account) -> Capacity | None:
    """None where the concurrency is known.

    A server that wants a key is likely to be shared by many, so it is given all the calls until it shows a queue.
    """
    if not account.may_queue:
        return None
    first_limit = account.concurrency if account.key_variables else FIRST_SELF_HOSTED_LIMIT
    return Capacity(account.concurrency, first_limit)
