"""The max_tokens of each call to one model: what `auto` asks for, within what the server has room for."""

import time
from collections import defaultdict

from orchestrator.providers.efforts import thinking_budget
from orchestrator.providers.finishes import CutBy
from orchestrator.sweeps.auto_cap import AutoCap, raised
from workers.calls.call import Call
from workers.providers.outcomes import Limit, Reply

_LEAST_ROOM_TOKENS = 16
_LEAST_GUESS_TOKENS = 256
_MOST_REFITS = 12
_LIMITS_HOLD_S = 600  # a server may be started again with more room
_ESTIMATE_ERROR = 0.1  # of a prompt's tokens
_ROOM_WORTH_SPARING = 0.05  # giving up more of the room to that error is worse than one refused call


class Caps:
    def __init__(self) -> None:
        self._auto: dict[int, AutoCap] = defaultdict(AutoCap)  # by setup
        self._limits: dict[CutBy, int] = {}
        self._limits_until = 0.0
        self._longest_prompt = (0, 0)  # our estimate, and the server's count

    def choose(self, call: Call, account_room: int | None) -> None:
        """Set the cap of a call under `auto`. `account_room` is what the account's token limit leaves for the reply."""
        cap = max(self._auto[call.setup].cap_for(call.input_estimate), call.least_cap, 2 * thinking_budget(call.params))
        call.set_cap(cap)
        self._lower(call, self._limits.get("output_limit"), "output_limit")
        if account_room is not None:
            self._lower(call, max(account_room, 1), "max_tokens")

    def fit(self, call: Call, default_cap: int | None) -> None:
        """Lower the cap to the limits that earlier refusals stated, so that not every call is refused first."""
        if not self._limits or call.refits or not (call.cap or default_cap):
            return
        if time.monotonic() > self._limits_until:
            self._limits.clear()
        for kind, tokens in self._limits.items():
            room = tokens if kind == "output_limit" else self._likely_room(call, tokens)
            self._lower(call, room, kind, default_cap)

    def refit(self, call: Call, limit: Limit, default_cap: int | None) -> bool:
        """Lower the cap of a call that was refused for its size. Returns False where no lower cap would help."""
        cap = call.cap or default_cap
        if not cap or call.refits >= _MOST_REFITS:
            return False
        call.refits += 1
        if limit.tokens:
            self._limits[limit.kind] = limit.tokens
            self._limits_until = time.monotonic() + _LIMITS_HOLD_S
        if limit.tokens and limit.kind == "output_limit":
            return self._lower(call, limit.tokens, limit.kind, default_cap)
        if limit.tokens and limit.prompt_tokens:
            self._longest_prompt = max(self._longest_prompt, (call.input_estimate, limit.prompt_tokens))
            room = limit.tokens - limit.prompt_tokens
            return room >= _LEAST_ROOM_TOKENS and self._lower(call, room, limit.kind, default_cap)
        if limit.kind == "context" and not default_cap:
            call.set_cap(None, "context")  # a server then takes the room that is left, which is less than the cap was
            return True
        guess = cap // 2
        if limit.tokens and call.refits == 1:
            guess = min(limit.tokens - call.input_estimate, cap - 1)
        return guess >= _LEAST_GUESS_TOKENS and self._lower(call, guess, limit.kind, default_cap)

    def learn(self, call: Call, reply: Reply, output_tokens: int) -> None:
        """Learn from a reply's length. If a server's limit had lowered the cap that cut it, `reply.cut_by` names it."""
        if reply.input_tokens and call.input_estimate > self._longest_prompt[0]:
            self._longest_prompt = (call.input_estimate, reply.input_tokens)
        if call.is_auto:
            self._auto[call.setup].learn(call.input_estimate, output_tokens)
        if reply.cut_by == "max_tokens" and call.cap_fitted_to:
            window = self._limits.get("context", 0)
            is_window_full = 0 < window <= (reply.input_tokens or 0) + output_tokens + _LEAST_ROOM_TOKENS
            if call.cap or is_window_full:
                reply.cut_by = call.cap_fitted_to

    def _likely_room(self, call: Call, window: int) -> int | None:
        """The tokens that the context leaves for the reply. None where our estimate of the prompt is too rough."""
        estimate, counted = self._longest_prompt
        if not estimate:
            return None
        prompt_tokens = call.input_estimate * counted / estimate
        error = _ESTIMATE_ERROR * prompt_tokens + _LEAST_ROOM_TOKENS
        room = window - prompt_tokens - error
        return int(room) if error <= _ROOM_WORTH_SPARING * room else None

    def _lower(self, call: Call, room: int | None, kind: CutBy, default_cap: int | None = None) -> bool:
        if room is None or room >= (call.cap or default_cap or 0):
            return False
        call.set_cap(room, kind)
        return True


def next_cap(call: Call, reply: Reply) -> int | None:
    """The cap with which to ask again, if `auto` cut this reply and there may be more room."""
    if not (call.is_auto and reply.cut_by == "max_tokens" and call.cap) or call.cap_fitted_to:
        return None
    higher_cap = raised(call.cap)
    return higher_cap if higher_cap > call.cap else None
