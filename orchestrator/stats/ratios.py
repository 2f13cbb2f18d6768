"""One horizon against another, on log k."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from orchestrator.stats.horizon import Horizon
from orchestrator.stats.intervals import Z_95

_WIDER = 1.1  # A horizon's error has heavier tails than the normal. Without this, 7% of equal pairs were told apart.
_LEAST_LOG_SE = 0.03  # of a horizon whose interval lies wholly outside the k that were asked


@dataclass(frozen=True)
class Ratio:
    """Horizon a over horizon b. An end is None where a horizon's interval is open on that side."""

    ratio: float | None  # None unless both have a figure
    ci_low: float | None
    ci_high: float | None
    p_value: float


def centre(found: Horizon) -> float | None:
    """The horizon, or the k beyond which it lies. None where nothing is known of it."""
    if found.bound == "above":
        return found.k_max
    if found.bound == "below":
        return found.k_min
    return found.horizon


def ratio_of(a: Horizon, b: Horizon) -> Ratio:
    """The ratio, with a normal test. Each end of its interval uses the sides of the two that pull that way."""
    centre_a, centre_b = centre(a), centre(b)
    if centre_a is None or centre_b is None:
        return Ratio(None, None, None, 1.0)
    gap = math.log(centre_a / centre_b)
    down, up = _reach(a, b), _reach(b, a)
    towards_one = down if gap > 0 else up
    return Ratio(
        ratio=None if a.bound or b.bound else math.exp(gap),
        ci_low=None if down is None else math.exp(gap - down),
        ci_high=None if up is None else math.exp(gap + up),
        p_value=1.0 if towards_one is None else math.erfc(abs(gap) * Z_95 / towards_one / math.sqrt(2)),
    )


def _reach(falling: Horizon, rising: Horizon) -> float | None:
    """How far, in log k, one may fall and the other rise together."""
    top, bottom = centre(falling), centre(rising)
    if not (top and bottom and falling.ci_low and rising.ci_high):
        return None
    reach = math.hypot(math.log(top / falling.ci_low), math.log(rising.ci_high / bottom))
    return _WIDER * max(reach, _LEAST_LOG_SE * Z_95)


def undominated(places: Sequence[tuple[float, float]]) -> list[bool]:
    """For each cost and merit: whether no other is as cheap and as good."""
    return [not any(_dominates(other, own) for other in places) for own in places]


def _dominates(a: tuple[float, float], b: tuple[float, float]) -> bool:
    (cost_a, merit_a), (cost_b, merit_b) = a, b
    return a != b and cost_a <= cost_b and merit_a >= merit_b
