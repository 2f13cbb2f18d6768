"""The calls that wait for one model of one account."""

import asyncio
import math
from collections import deque
from collections.abc import Callable

from orchestrator.providers.cut_prompts import CutDetector
from orchestrator.sweeps.accounts import Account
from orchestrator.sweeps.tokens import UNCAPPED_OUTPUT_TOKENS
from workers.calls.call import Call, Permit
from workers.calls.caps import Caps
from workers.limits.lease import Lease
from workers.limits.minute import MinuteReports


class ModelQueue:
    def __init__(self, account: str, provider_model: str, wake: Callable[[], None]) -> None:
        self.provider_model = provider_model
        self.minute = MinuteReports(account, provider_model)
        self.lease = Lease(account, provider_model, self.unsent, wake)  # where the model has a concurrency of its own
        self.waiting: deque[Call] = deque()
        self.asking = 0  # calls that the limits are being asked about
        self.booked: deque[tuple[Call, Permit]] = deque()  # calls with a permit, earliest first
        self.may_be_late = 0  # see Grant
        self.limited_until = 0.0  # a limit has lately held its calls back
        self.limited_alone = False  # that limit is this model's own, not the account's
        self.backing_off: dict[Call, asyncio.TimerHandle] = {}
        self.ready_at = 0.0
        self.replies = 0
        self.faults_in_a_row = 0
        self.throttled_since: float | None = None  # the first 429 since the last reply
        self.throttled_rounds = 0  # of 429s since then
        self.throttled_at = 0.0
        # While a health check is out no other call is made. Calls that would otherwise fail wait for its result.
        self.health_check: Call | None = None
        self.awaiting_health_check: list[Call] = []
        self.caps = Caps()
        self.cuts = CutDetector()
        self.sweeps: set[int] = set()  # the sweeps whose calls it has had
        self._input_scale = 1.0
        self._longest_output = 0

    def unsent(self) -> int:
        return len(self.waiting) + self.asking + len(self.booked)

    def free_slots(self, now: float) -> float:
        if self.lease.limit is None:
            return math.inf
        return self.lease.free(now)

    def count_throttled_round(self, sent_at: float, now: float) -> None:
        """Count a 429. Calls that were already out when the first was refused are of the same round."""
        if self.throttled_since is None:
            self.throttled_rounds = 0
        if sent_at >= self.throttled_at:
            self.throttled_rounds += 1
            self.throttled_at = now

    def priority(self) -> tuple[bool, int]:
        """The sort key among an account's queues: urgent calls first, and then the feeder's order."""
        group = self.waiting[0].group
        return not group.urgent, group.id

    def put_first(self, call: Call) -> None:
        """Put a call at the front of the queue, but behind a health check and the urgent calls."""
        index = 0
        while index < len(self.waiting) and (self.waiting[index].group.urgent or self.waiting[index].job is None):
            index += 1
        self.waiting.insert(0 if call.job is None else index, call)

    def take(self, count: int) -> list[Call]:
        if self.health_check:
            if not self.waiting or self.waiting[0] is not self.health_check:
                return []
            count = min(count, 1)
        return [self.waiting.popleft() for _ in range(min(count, len(self.waiting)))]

    def remove(self, unwanted: Callable[[Call], bool]) -> list[Call]:
        removed = [call for call in (*self.waiting, *self.backing_off, *self.awaiting_health_check) if unwanted(call)]
        self.waiting = deque(call for call in self.waiting if not unwanted(call))
        self.awaiting_health_check = [call for call in self.awaiting_health_check if not unwanted(call)]
        for call in removed:
            timer = self.backing_off.pop(call, None)
            if timer:
                timer.cancel()
        return removed

    def token_ceiling(self, account: Account) -> int | None:
        """The most tokens that one call can reserve."""
        own = account.limits_of(self.provider_model)
        return min(filter(None, [account.limits.tpm, account.limits.tpd, own.tpm, own.tpd]), default=None)

    def reservation(self, call: Call, default_cap: int | None) -> int:
        output_tokens = call.cap or default_cap or max(self._longest_output, UNCAPPED_OUTPUT_TOKENS)
        return int(call.input_estimate * self._input_scale) + output_tokens

    def lost_output_tokens(self, call: Call, default_cap: int | None) -> int:
        """Guess the length of a reply that never came. Long ones time out, so it takes the longest so far."""
        cap = call.cap or default_cap
        if not self._longest_output:
            return cap or UNCAPPED_OUTPUT_TOKENS
        return min(self._longest_output, cap or self._longest_output)

    def is_guessing(self, account: Account) -> bool:
        """Whether a token limit applies, but nothing yet says how long the next reply may be."""
        uncapped = not (self.waiting[0].cap or account.preset.default_max_tokens)
        return uncapped and not self.replies and self.token_ceiling(account) is not None

    def learn(self, call: Call, input_tokens: int, output_tokens: int) -> None:
        """Scale later reservations, since a tokenizer or chat template may use more tokens than we estimate."""
        if call.job is not None:
            self._input_scale = max(self._input_scale, input_tokens / call.input_estimate)
            self._longest_output = max(self._longest_output, output_tokens)
