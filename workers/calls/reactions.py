"""What a worker does after each way that a call can end: store, retry, fail, park or halt."""

import asyncio
import logging
import random
import time
from collections import Counter
from collections.abc import Callable
from datetime import date
from typing import Literal, Protocol

from orchestrator.dispatch.snapshot import ParkKind
from orchestrator.dispatch.waits import describe_park
from orchestrator.providers.cut_prompts import cut_message
from orchestrator.sweeps.accounts import Account
from orchestrator.sweeps.tokens import prompt_chars
from workers.calls.call import Call, CallGroup, Permit, health_check_for, unanswered
from workers.calls.caps import next_cap
from workers.calls.model_queue import ModelQueue
from workers.calls.refusals import Refusals
from workers.limits import daily
from workers.metrics import AccountMetrics
from workers.providers.faults import VARYING_WORDS, gist
from workers.providers.outcomes import Failure, Fault, Reply
from workers.runtime import Runtime

MAX_ATTEMPTS = 6
_FIRST_BACKOFF_S = 0.5
_LONGEST_ASKED_WAIT_S = 60  # a longer one parks the account, so that its work can move
ENDLESS_THROTTLE_S = 75  # of 429s and no reply; no limit of a minute lasts as long
_ENDLESS_THROTTLE_WAIT_S = (15.0, 900.0)
_FAULTS_BEFORE_A_HEALTH_CHECK = 8
_DOWN_WAIT_S = (2.0, 60.0)  # at first, and at most
QUOTA_WAIT_S = (900.0, 3600.0)
_REFUSED_WAIT_S = (5.0, 900.0)
_REJECTIONS_TO_HALT = 25
_BAD_PARAMETER_WEIGHT = 5  # a bad parameter says more about the next prompt than an overflow or moderation does
_UNTIL_STORED_S = 1.0  # by then the feeder knows of a park, and has recalled what was on its way
_THROTTLE_NOTE_EVERY_S = 60

log = logging.getLogger(__name__)


class Runner(Protocol):
    """What the reactions need of the account's runner."""

    name: str
    account: Account
    runtime: Runtime
    metrics: AccountMetrics
    queues: dict[str, ModelQueue]

    def send_again(self, call: Call, queue: ModelQueue) -> None: ...

    def void_permits(self, of: Callable[[Call], bool]) -> None: ...

    def hand_back_recalled(self) -> None: ...


class Reactions:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._recorder = runner.runtime.recorder
        self._rejections: Counter[int] = Counter()  # by setup, until it has had a reply
        self._setups_that_work: set[int] = set()
        self._refusals = Refusals()
        self._next_throttle_note = 0.0

    def replied(self, call: Call, queue: ModelQueue, reply: Reply) -> None:
        metrics = self._runner.metrics
        metrics.calls["ok"].inc()
        metrics.latency.observe(reply.latency_ms / 1000)
        metrics.input_tokens.inc(reply.input_tokens or 0)
        metrics.output_tokens.inc(reply.output_tokens or 0)
        queue.replies += 1
        self._refusals.replied(queue.provider_model, time.monotonic() - reply.latency_ms / 1000)
        self._provider_answers(call, queue)
        if call.job is None:
            return
        self._setups_that_work.add(call.setup)
        runtime = self._runner.runtime
        if call.group.recalled or time.monotonic() > runtime.trusted_until:
            self._recorder.record("late_replies", call.identity() | {"worker": runtime.worker})
        window = self._window_that_cut(call, queue, reply)
        more_room = None if window else next_cap(call, reply)
        if more_room:
            row = call.cut_row(reply, more_room)
            self._recorder.end(call.group, "cuts", row)
        elif window:
            row = unanswered(call.reply_row(reply), "overflow", cut_message(window))
            self._recorder.end(call.group, "replies", row)
        else:
            row = call.reply_row(reply)
            self._recorder.end(call.group, "replies", row)
            if reply.truncated:  # an edit may have raised its cap meanwhile
                self._recorder.record("cuts", call.cut_row(reply, None))
        metrics.cost.inc(row["cost_usd"] or 0)

    def _window_that_cut(self, call: Call, queue: ModelQueue, reply: Reply) -> int | None:
        """The context window, if the server cut this prompt to it. A new window also fails the jobs it cut before."""
        known, chars = queue.cuts.window, prompt_chars(call.messages)
        if not reply.input_tokens or not queue.cuts.was_cut(chars, reply.input_tokens, reply.cached_tokens or 0):
            return None
        if queue.cuts.window != known:
            server = {
                "account": self._runner.name,
                "provider_model": queue.provider_model,
                "address": call.group.address,
            }
            for sweep in queue.sweeps:
                self._recorder.record("windows", server | {"sweep": sweep, "window": queue.cuts.window})
        return queue.cuts.window

    def faulted(self, call: Call, queue: ModelQueue, permit: Permit, fault: Fault) -> None:
        self._runner.metrics.calls[fault.reaction].inc()
        if fault.maybe_billed:
            self.count_as_lost(call, queue, "provider")
        scope = queue if fault.model_only else None
        default_cap = self._runner.account.preset.default_max_tokens
        match fault.reaction:
            case "retry" if fault.excused:
                pass
            case "retry":
                self._retry(call, queue, fault)
                return
            case "bad_prompt":
                has_lower_cap = (
                    fault.limit and call.job is not None and queue.caps.refit(call, fault.limit, default_cap)
                )
                if not has_lower_cap:
                    self._rejected(call, queue, fault)
                    return
            case "throttled" if (fault.wait_s or 0) <= _LONGEST_ASKED_WAIT_S:
                self._throttled(call, queue, permit, fault)
            case "throttled" | "quota":
                first_s, longest_s = QUOTA_WAIT_S
                if fault.wait_s:
                    first_s = max(fault.wait_s, 1)
                self._park(scope, "quota", fault.message, first_s, longest_s)
            case "bad_key":
                # Another worker may hold another key under the same name.
                self._park(None, "bad_key", f"{fault.message.rstrip('.')}; from worker {self._runner.runtime.worker}")
            case "bad_model":
                self._park(queue, "bad_model", fault.message)
        self._runner.send_again(call, queue)

    def count_as_lost(self, call: Call, queue: ModelQueue, cause: Literal["provider", "worker"]) -> None:
        output_tokens = queue.lost_output_tokens(call, self._runner.account.preset.default_max_tokens)
        self._recorder.record("lost_calls", call.lost_row(cause, output_tokens))

    def hand_back(self, call: Call, queue: ModelQueue) -> None:
        """Return a job to the backlog. If it is a health check, the calls that waited for it are sent again."""
        if call.job is not None:
            self._recorder.release(call.group, call.job)
            return
        queue.health_check = None
        awaiting, queue.awaiting_health_check = queue.awaiting_health_check, []
        for each in awaiting:
            each.refusal = None
            self._runner.send_again(each, queue)

    def park_for_the_day(self, queue: ModelQueue, day: date) -> None:
        account = self._runner.account
        limits = daily.daily_limits(account, queue.provider_model)
        reason = ", ".join(f"{name[-3:]}: {limit:,}" for name, limit in limits.items() if limit)
        wait_s = daily.seconds_left_of(day, account)
        scope = queue if limits["model_rpd"] or limits["model_tpd"] else None
        self._park(scope, "daily_limit", reason, wait_s, wait_s)

    def _provider_answers(self, call: Call, queue: ModelQueue) -> None:
        """Note that the provider is up. After a health check, the calls that waited for it fail."""
        queue.faults_in_a_row, queue.throttled_since = 0, None
        if call.group.probe:
            self._recorder.record("unparks", {"account": self._runner.name, "provider_model": queue.provider_model})
        if call is not queue.health_check:
            return
        queue.health_check = None
        self._refusals.blame_the_prompts(queue.provider_model)
        awaiting, queue.awaiting_health_check = queue.awaiting_health_check, []
        for each in awaiting:
            if each.refusal:
                self._fail_for_its_prompt(each, queue, each.refusal)
            else:
                self._give_up(each)

    def _check_health(self, queue: ModelQueue, group: CallGroup) -> None:
        if not queue.health_check:
            queue.health_check = health_check_for(group)
            self._runner.send_again(queue.health_check, queue)

    def _retry(self, call: Call, queue: ModelQueue, fault: Fault) -> None:
        """Send a call again after a backoff. Its job fails only if the provider is known to answer other calls."""
        call.attempts, call.last_fault = call.attempts + 1, fault.message
        queue.faults_in_a_row += 1
        exhausted = call.attempts >= MAX_ATTEMPTS
        if call.job is None:
            self._park(None if fault.unreachable else queue, "down", fault.message, *_DOWN_WAIT_S)
            self.hand_back(call, queue)
            return
        if call.group.recalled:
            self.hand_back(call, queue)
            return
        if exhausted and queue.replies > call.replies_seen:
            self._give_up(call)
            return
        if exhausted:
            queue.awaiting_health_check.append(call)
        else:
            backoff_s = _FIRST_BACKOFF_S * 2 ** (call.attempts - 1) * random.uniform(0.5, 1)
            wait_s = max(backoff_s, min(fault.wait_s or 0, _LONGEST_ASKED_WAIT_S))
            queue.backing_off[call] = asyncio.get_running_loop().call_later(
                wait_s, self._runner.send_again, call, queue
            )
        in_doubt = queue.faults_in_a_row >= _FAULTS_BEFORE_A_HEALTH_CHECK or (call.group.probe and call.attempts == 1)
        if exhausted or in_doubt:
            self._check_health(queue, call.group)

    def _give_up(self, call: Call) -> None:
        row = call.failure_row(f"After {call.attempts} attempts: {call.last_fault}")
        self._recorder.end(call.group, "failures", row)

    def _rejected(self, call: Call, queue: ModelQueue, fault: Fault) -> None:
        """Decide whether a rejection is the prompt's fault, or whether the provider rejects every call."""
        was_refused = fault.from_provider and not fault.maybe_billed
        if call.job is None and was_refused and self._refusals.confirmed_by(queue.provider_model, fault):
            self._refuses_every_call(call, queue, fault.message)
        elif call.job is None:
            self._provider_answers(call, queue)
        elif call.group.recalled:
            self.hand_back(call, queue)
        elif was_refused and self._refusals.must_wait(call, fault, time.monotonic(), queue.health_check is not None):
            self._hold_for_a_check(call, queue, fault)
        else:
            self._provider_answers(call, queue)
            self._fail_for_its_prompt(call, queue, fault)

    def _hold_for_a_check(self, call: Call, queue: ModelQueue, fault: Fault) -> None:
        call.refusal = fault
        queue.awaiting_health_check.append(call)
        if queue.health_check:
            return
        doubted = [queue]
        if not call.group.probe and not self._refusals.is_explained(call, fault):
            doubted = list(self._runner.queues.values())
        models = {each.provider_model for each in doubted}
        self._runner.void_permits(lambda each: each.group.provider_model in models)
        self._check_health(queue, call.group)
        for each in doubted:
            if each.waiting:
                self._check_health(each, each.waiting[0].group)

    def _refuses_every_call(self, check: Call, queue: ModelQueue, reason: str) -> None:
        """Park this model alone. Each of the account's other models has a health check of its own."""
        where = {"sweep": check.group.sweep_id, "account": self._runner.name, "provider_model": queue.provider_model}
        self._recorder.record("refusals", where | {"gist": gist(reason), "varying_words": VARYING_WORDS})
        self._park(queue, "refused", reason, *_REFUSED_WAIT_S)
        self.hand_back(check, queue)

    def _fail_for_its_prompt(self, call: Call, queue: ModelQueue, fault: Fault) -> None:
        call.attempts += 1
        weight = 1 if fault.prompt_specific else _BAD_PARAMETER_WEIGHT
        self._refuse(call, queue, fault.message, weight, fault.failure)

    def cannot_be_sent(self, call: Call, queue: ModelQueue, reason: str) -> None:
        self._refuse(call, queue, reason, _BAD_PARAMETER_WEIGHT)

    def _refuse(self, call: Call, queue: ModelQueue, reason: str, weight: int, failure: Failure | None = None) -> None:
        """Fail the job. If many fail before any has a reply, halt the model on this account."""
        group, name = call.group, self._runner.name
        if group.recalled:  # perhaps for this very reason, and another account may take it
            self.hand_back(call, queue)
            return
        self._recorder.end(group, "failures", call.failure_row(reason, failure))
        if call.setup not in self._setups_that_work:
            self._rejections[call.setup] += weight
        if self._rejections[call.setup] >= _REJECTIONS_TO_HALT:
            del self._rejections[call.setup]
            announcement = f"{group.model} is stopped on account {name}, as every prompt was rejected: {reason}"
            halt = {"sweep": group.sweep_id, "model": group.model, "account": name, "setup": call.setup}
            self._recorder.record("halt", halt | {"announcement": announcement})
            queue.ready_at = time.monotonic() + _UNTIL_STORED_S
            self.recall(lambda each: (each.sweep_id, each.model) == (group.sweep_id, group.model))

    def _throttled(self, call: Call, queue: ModelQueue, permit: Permit, fault: Fault) -> None:
        now, call.throttles = time.monotonic(), call.throttles + 1
        queue.throttled_since = queue.throttled_since or now
        if call.group.probe or now - queue.throttled_since > ENDLESS_THROTTLE_S:
            queue.throttled_since = None
            self._park(queue if fault.model_only else None, "quota", fault.message, *_ENDLESS_THROTTLE_WAIT_S)
        queue.minute.throttled(permit.booking, fault.wait_s)
        self._runner.void_permits(
            lambda each: not fault.model_only or each.group.provider_model == queue.provider_model
        )
        if now >= self._next_throttle_note:
            self._next_throttle_note = now + _THROTTLE_NOTE_EVERY_S
            log.warning("Account %s is told to slow down (%s).", self._runner.name, fault.message.rstrip("."))

    def _park(
        self,
        queue: ModelQueue | None,
        kind: ParkKind,
        reason: str,
        wait_s: float | None = None,
        longest_s: float | None = None,
    ) -> None:
        """Park one model, or the whole account if `queue` is None. With no `wait_s`, it lasts until the user acts."""
        name, model = self._runner.name, queue.provider_model if queue else ""
        park = {"account": name, "provider_model": model, "kind": kind, "reason": reason}
        announcement = describe_park(name, model, kind, reason)
        self._recorder.record("park", park | {"wait_s": wait_s, "longest_s": longest_s, "announcement": announcement})
        parked_queues = [queue] if queue else self._runner.queues.values()
        for each in parked_queues:
            each.ready_at = time.monotonic() + _UNTIL_STORED_S
        self.recall(lambda group: model in ("", group.provider_model))

    def recall(self, affected: Callable[[CallGroup], bool]) -> None:
        for group in self._recorder.held.values():
            if isinstance(group, CallGroup) and group.account == self._runner.name and affected(group):
                group.recalled = True
        self._runner.hand_back_recalled()
