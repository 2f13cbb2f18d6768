"""The field `until` of a sweep file, and why a search stopped, in words."""

from dataclasses import dataclass
from typing import Any

from orchestrator.errors import suggestion

MAX_CALLS = "max_calls"
_LEAST_TARGET = 0.001
_MOST_TARGET = 0.5

REASONS = {
    "precise": "reached the target",
    "above": "above the largest k",
    "below": "below the smallest k",
    "edge": "at an end of the range of k",
    "neighbours": "between two neighbouring k",
    "between": "no k in between to ask",
    "context": "the model's context ends it",
    "truncated": "max_tokens cut the replies short",
    "thought": "it reasoned, though asked not to",
    "different": "different",
    "equivalent": "equivalent",
    "best": "best, within the margin",
    "no_better": "not ahead by the margin",
    "beaten": "dropped, as another is better",
    "unopposed": "the only one that answers",
    "ceiling": "out of samples",
    "clusters": "out of reach: too few independent samples",
    "failures": "most calls failed",
    "gave_up": "gave up, as the curve is too flat",
    "max_calls": "reached max_calls",
    "pilot": "the pilot ends here",
}
SHORT_OF_THE_TARGET = (
    *("between", "truncated", "thought", "unopposed", "ceiling", "clusters", "failures", "gave_up", "max_calls"),
)


@dataclass(frozen=True)
class Outlook:
    """What `plan` says of an adaptive sweep. A range is no promise."""

    rule: str
    target: float
    likely_calls_low: int
    likely_calls_high: int
    ceiling: int
    likely_usd_low: float | None = None  # of all its calls. None unless every model has prices.
    likely_usd_high: float | None = None
    from_replies: int = 0  # stored replies that the range follows. With none, it is for typical models.


def read_until(value: Any) -> dict[str, float] | None:
    """The field `until` as one rule's name with its target. Raises ValueError with a message for the user."""
    if value is None:
        return None
    from orchestrator.stats.stopping.rule import RULES  # slow, and of no use to most sweeps

    rules = RULES.built_in
    if isinstance(value, str):
        value = {value: None}
    if isinstance(value, dict) and MAX_CALLS in value:
        rule = {name: each for name, each in value.items() if name != MAX_CALLS}
        return _with_cap(read_until(rule), value[MAX_CALLS])
    if not isinstance(value, dict) or len(value) != 1:
        raise ValueError("Give one rule: `horizon`, `{precision: 0.03}`, `{settled: 0.05}` or `{best: 0.03}`.")
    ((written, target),) = value.items()
    name = str(written).strip().lower()
    if name not in rules:
        advice = suggestion(name, rules) or f" The rules are: {', '.join(rules)}."
        raise ValueError(f"There is no rule '{written}'.{advice}")
    if target is None:
        return {name: rules[name].default_target}
    share = _share(target)
    if share is None or not _LEAST_TARGET <= share <= _MOST_TARGET:
        raise ValueError(
            f"`{name}` takes a share from {_LEAST_TARGET} to {_MOST_TARGET}, such as {rules[name].default_target} for "
            f"{rules[name].default_target:.0%}, but is {target!r}."
        )
    return {name: share}


def finds_horizons(until: dict[str, float] | None) -> bool:
    if not until:
        return False
    from orchestrator.stats.stopping.rule import RULES  # slow: it brings NumPy

    return any(rule.finds_horizons for name, rule in RULES.built_in.items() if name in until)


def _with_cap(until: dict[str, float] | None, calls: Any) -> dict[str, float]:
    if until is None or not finds_horizons(until):
        raise ValueError(f"`{MAX_CALLS}` goes with `horizon`. The other rules are bounded by the data set's `limit`.")
    if type(calls) not in (int, float) or not 1 <= calls <= 10**9 or calls != int(calls):
        raise ValueError(f"`{MAX_CALLS}` must be a whole number of at least 1, but is {calls!r}.")
    return {**until, MAX_CALLS: calls}


def _share(written: Any) -> float | None:
    text = str(written).strip()
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        return None
    return number / 100 if text.endswith("%") else number
