"""Tells a provider that refuses every call from one that refuses some prompts, whatever its error code.

Refusals of different prompts with no reply between them make a streak. A health check then decides: no prompt can be
to blame if that tiny call gets the same refusal.
"""

import re
from collections import defaultdict

from workers.calls.call import Call
from workers.providers.faults import gist
from workers.providers.outcomes import Fault

STREAK_TO_CHECK = 2
STREAK_TO_CHECK_IF_EXPLAINED = 20


class Refusals:
    """One account's refusals. The dicts are by the provider's model id, and the sets hold the gists of messages."""

    def __init__(self) -> None:
        self._streaks: dict[str, dict[int, float]] = {}  # when each prompt was refused, by its hash
        self._being_checked: dict[str, set[str]] = defaultdict(set)
        self._blamed_on_prompts: dict[str, set[str]] = defaultdict(set)  # by the latest check
        self._hit_every_call: set[str] = set()

    def must_wait(self, call: Call, fault: Fault, now: float, check_is_out: bool) -> bool:
        """Notes a job's refusal, and says whether a health check must decide before the job fails."""
        model, said = call.group.provider_model, gist(fault.message)
        streak = self._streaks.setdefault(model, {})
        streak[hash(str(call.messages))] = now
        needed = STREAK_TO_CHECK_IF_EXPLAINED if self.is_explained(call, fault) else STREAK_TO_CHECK
        if len(streak) >= needed or check_is_out or call.group.probe or said in self._hit_every_call:
            self._being_checked[model].add(said)
            return True
        return False

    def is_explained(self, call: Call, fault: Fault) -> bool:
        """Whether the request is the likely cause: by the provider's own words, or by an earlier check."""
        names_a_parameter = not call.params.keys().isdisjoint(re.findall(r"\w+", fault.message))
        was_blamed = gist(fault.message) in self._blamed_on_prompts[call.group.provider_model]
        return fault.prompt_specific or names_a_parameter or was_blamed

    def replied(self, model: str, sent_at: float) -> None:
        """End the model's streak.

        Refusals that came after the call was sent stay, as the reply says nothing of them.
        """
        streak = self._streaks.pop(model, None)
        if streak:
            self._streaks[model] = {prompt: at for prompt, at in streak.items() if at > sent_at}

    def confirmed_by(self, model: str, fault: Fault) -> bool:
        """Whether a health check was refused as jobs were."""
        said = gist(fault.message)
        if said not in self._hit_every_call.union(*self._being_checked.values()):
            return False
        self._hit_every_call.add(said)
        self._being_checked.pop(model, None)
        return True

    def blame_the_prompts(self, model: str) -> None:
        """Note that a health check was not refused as the jobs were, so their prompts are the cause."""
        self._streaks.pop(model, None)
        checked = self._being_checked.pop(model, None)
        if checked:
            self._blamed_on_prompts[model] = checked
            self._hit_every_call -= checked
