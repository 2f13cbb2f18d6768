"""Which k to ask next, and when to stop, to find a horizon in few calls and few rounds. It keeps no state.

    search = HorizonSearch(dict.fromkeys(range(1, 10_001), 1000), threshold=0.625, target=0.2)
    coming = search.next_round(levels)      # ask coming.calls[k] new problems at each k, until coming.stopped

The target and `max_calls` decide only where it stops, never what it asks. A tighter target goes the same way, further.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from orchestrator.stats.horizon import Fit, Horizon, Level, unanswered_tail

Curve = Callable[[Sequence[float]], Sequence[float]]  # the accuracy at each k

USUAL_TARGET = 0.1
_GIVE_UP_CALLS = 4000  # at the usual target
_LEAST_GIVE_UP_CALLS = 1500
_FIRST_MILESTONE = 0.2  # rounds are sized to end near this half-width, then near half of it, and so on

_OUTSIDE_LIKELY = 0.4  # the probability at which the horizon is taken to lie beyond an end of the k asked
_AIMS = (0.17, 0.5, 0.83)  # quantiles of the horizon. The outer ones also show the slope.
_CLOSE_ENOUGH = 0.08  # of the interval's width: a k that was asked before, or a round one, keeps the table short
_NEAR_INTERVAL = 1.65  # a factor of k, within which calls have narrowed the interval
_FURTHEST_OF_USE = 0.35  # of accuracy, from the threshold
_EDGE_CALLS = 5

_FAILURES_FOR_A_WALL = 4
_FAILURES_TO_GIVE_UP = 20
_CUTS_TO_GIVE_UP = 6
_CALLS_TO_SETTLE_FOR_LESS = 60
_NO_NARROWER = 0.85  # of the interval's width, with four times the calls


@dataclass(frozen=True)
class _Pace:
    opening: Mapping[int, int]  # calls by k
    climb: Mapping[int, int]  # calls by multiple of the largest k so far
    least_calls: int  # of any other round
    share_of_need: float  # of the calls that the next milestone seems to need
    growth: tuple[float, float]  # the least and the most, as shares of the calls so far


_LIVE = _Pace({1: 1, 4: 2, 16: 2}, {2: 1, 4: 2}, least_calls=14, share_of_need=0.38, growth=(0.08, 0.7))
_BATCHED = _Pace(dict.fromkeys((1, 4, 16, 64), 6), {2: 6, 4: 6, 8: 6}, least_calls=96, share_of_need=1, growth=(0.5, 3))


@dataclass(frozen=True)
class Round:
    """What a search asks next, or why it has stopped."""

    calls: Mapping[int, int] = field(default_factory=dict)  # to make next, by k
    stopped: str | None = None  # a key of REASONS, where there are none
    horizon: Horizon | None = None  # so far

    def within(self, calls_left: int, reason: str) -> "Round":
        """The round cut to `calls_left`. A higher cap would ask the same calls, so raising it wastes nothing."""
        if self.stopped or sum(self.calls.values()) <= calls_left:
            return self
        if calls_left <= 0:
            return Round({}, reason, self.horizon)
        in_turn = sorted((nth / calls, k) for k, calls in self.calls.items() for nth in range(calls))
        return replace(self, calls=Counter(k for _, k in in_turn[:calls_left]))


@dataclass(frozen=True)
class HorizonSearch:
    capacity: Mapping[int, int]  # the most calls at each k that may be asked, in order of k
    threshold: float = 0.5
    target: float = USUAL_TARGET  # the interval's half-width, as a share of the horizon
    max_calls: int | None = None
    few_rounds: bool = False  # a round may take hours, as with a provider's batch API

    @property
    def effort(self) -> float:
        """The calls that the target takes, as a multiple of the usual one's."""
        return (math.log1p(USUAL_TARGET) / math.log1p(self.target)) ** 2

    @property
    def most_calls(self) -> int:
        return self.max_calls or max(_LEAST_GIVE_UP_CALLS, round(_GIVE_UP_CALLS * self.effort))

    @property
    def reason_at_cap(self) -> str:
        return "max_calls" if self.max_calls else "gave_up"

    def next_round(self, levels: Sequence[Level], overlap: float = 1, closed: Mapping[int, str] | None = None) -> Round:
        """What to ask next. `closed` has the k that can take no more, each with its reason for stopping."""
        closed = closed or {}
        calls_left = self.most_calls - sum(level.calls + level.failed for level in levels)
        wall, wall_reason = _wall(levels)
        choice = _Choice(self._ks, self._capacities, levels, wall, closed)
        if not any(level.calls for level in levels):
            if wall_reason and wall <= self._ks[0]:
                return Round(stopped=wall_reason)
            for k, calls in self._pace.opening.items():
                choice.add(k, calls)
            if not choice.calls:
                return Round(choice.calls, "failures")
            return Round(choice.calls).within(calls_left, self.reason_at_cap)

        fit = Fit(levels, self.threshold, overlap)
        found = fit.horizon()
        stopped = self._verdict(fit, found, wall, wall_reason)
        if found.truncated and (stopped or fit.failures_near_crossing.truncated >= _CUTS_TO_GIVE_UP):
            stopped = "truncated"
        failures = sum(level.failed - level.overflowed for level in levels)
        if not stopped and failures >= max(_FAILURES_TO_GIVE_UP, found.calls):
            stopped = "failures"
        if not stopped:
            self._aim(choice, fit, wall)
        if not stopped and not choice.calls:
            centre = fit.quantile(0.5)
            nearest = min(fit.levels, key=lambda level: abs(math.log(level.k / centre)))
            stopped = closed.get(nearest.k, "ceiling")
        return Round(choice.calls, stopped, found).within(calls_left, self.reason_at_cap)

    def forecast(self, levels: Sequence[Level], curve: Curve | None = None) -> Counter[int]:
        """The further calls at each k, were the model to follow the curve exactly: by default, its fit so far."""
        curve = curve or Fit(levels, self.threshold).accuracy_at
        at = {level.k: level for level in levels}
        rest: Counter[int] = Counter()
        while more := self.next_round(list(at.values())).calls:
            rest.update(more)
            for (k, calls), accuracy in zip(more.items(), curve(list(more)), strict=True):
                before = at.get(k, Level(k, 0, 0))
                mean = (before.accuracy * before.calls + accuracy * calls) / (before.calls + calls)
                at[k] = replace(before, accuracy=mean, calls=before.calls + calls, clusters=None)
        return rest

    @cached_property
    def _ks(self) -> NDArray[np.int64]:
        return np.fromiter(self.capacity, np.int64)

    @cached_property
    def _capacities(self) -> NDArray[np.int64]:
        return np.fromiter(self.capacity.values(), np.int64)

    @property
    def _pace(self) -> _Pace:
        return _BATCHED if self.few_rounds else _LIVE

    def _ks_between(self, low: float, high: float) -> int:
        return int(np.count_nonzero((self._ks > low) & (self._ks < high)))

    def _verdict(self, fit: Fit, found: Horizon, wall: float, wall_reason: str | None) -> str | None:
        low, high = fit.interval
        reach = 1 + self.target
        is_at_top = wall <= found.k_max * reach or not self._ks_between(found.k_max, wall)
        is_at_bottom = not self._ks_between(0, found.k_min)
        if is_at_top and low >= found.k_max:
            return wall_reason or "above"
        if is_at_bottom and high <= found.k_min:
            return "below"
        is_inside = found.k_min <= low and high <= found.k_max
        if is_inside and high / low <= reach**2:
            return "precise"
        if found.calls < _CALLS_TO_SETTLE_FOR_LESS:
            return None
        # No call can close an interval that reaches past the k that there are.
        if is_at_top and high > found.k_max and low * reach >= found.k_max:
            return wall_reason or "edge"
        if is_at_bottom and low < found.k_min and high <= found.k_min * reach:
            return "edge"
        if is_inside and not self._ks_between(low, high) and _is_as_narrow_as_can_be(fit):
            is_whole_step = math.ceil(high) - math.floor(low) == 1
            return "neighbours" if is_whole_step else "between"
        return None

    def _aim(self, choice: "_Choice", fit: Fit, wall: float) -> None:
        first, last = fit.levels[0].k, fit.levels[-1].k
        edge_calls = max(_EDGE_CALLS, fit.levels[-1].calls // 2)
        if self.few_rounds:
            edge_calls = max(edge_calls, self._pace.least_calls)
        if 1 - fit.share_below(last) > _OUTSIDE_LIKELY:
            if not self._ks_between(last, wall):
                choice.add(last, edge_calls, within=(last / _NEAR_INTERVAL, last))
            elif wall <= last * max(self._pace.climb):
                for share in (1 / 3, 2 / 3):
                    choice.add(last * (wall / last) ** share, edge_calls // 2, within=(last + 1, wall))
            else:
                for multiple, calls in self._pace.climb.items():
                    choice.add(last * multiple, calls, within=(last + 1, wall))
        elif fit.share_below(first) > _OUTSIDE_LIKELY and not self._ks_between(0, first):
            choice.add(first, max(edge_calls, fit.levels[0].calls // 2), within=(first, first * _NEAR_INTERVAL))
        if not choice.calls:
            self._aim_at_crossing(choice, fit)

    def _aim_at_crossing(self, choice: "_Choice", fit: Fit) -> None:
        """Add calls at the horizon and on either side of it, however far apart the values of k are."""
        low, high = fit.interval
        before, centre, after = (fit.quantile(share) for share in _AIMS)
        below = self._ks[self._ks <= centre].max(initial=self._ks[0])
        above = self._ks[self._ks >= centre].min(initial=self._ks[-1])
        distant = centre * np.geomspace(1 / 16, 16, 33)
        of_use = distant[np.abs(np.array(fit.accuracy_at(distant.tolist())) - self.threshold) <= _FURTHEST_OF_USE]
        first, last = of_use.min(initial=min(low, below)), of_use.max(initial=max(high, above))
        calls = round(self._round_size(fit) / len(_AIMS))
        slack = (high / low) ** _CLOSE_ENOUGH
        choice.add(before, calls, within=(first, below), slack=slack)
        choice.add(centre, calls, within=(first, last), slack=slack)
        choice.add(after, calls, within=(above, last), slack=slack)

    def _round_size(self, fit: Fit) -> float:
        low, high = fit.interval
        half_width, milestone = math.sqrt(high / low) - 1, _FIRST_MILESTONE
        while milestone >= half_width:
            milestone /= 2
        so_far = sum(level.calls for level in fit.levels)
        near = sum(level.calls for level in fit.levels if low / _NEAR_INTERVAL <= level.k <= high * _NEAR_INTERVAL)
        need = near * ((math.log1p(half_width) / math.log1p(milestone)) ** 2 - 1)
        least, most = self._pace.growth
        return max(self._pace.least_calls, least * so_far, min(self._pace.share_of_need * need, most * so_far))


class _Choice:
    """The calls of one round, put at the k that there are."""

    def __init__(
        self,
        ks: NDArray[np.int64],
        capacities: NDArray[np.int64],
        levels: Sequence[Level],
        wall: float,
        closed: Collection[int],
    ) -> None:
        self.calls: Counter[int] = Counter()
        self._ks, self._asked = ks, {level.k for level in levels}
        self._room = np.where(ks < wall, capacities, 0)
        places = np.searchsorted(ks, [level.k for level in levels])
        for place, level in zip(places, levels, strict=True):
            if place < len(ks) and ks[place] == level.k:
                self._room[place] -= capacities[place] if level.k in closed else level.calls + level.failed

    def add(self, ideal: float, calls: int, within: tuple[float, float] = (0, math.inf), slack: float = 1) -> None:
        """Add calls at the nearest k with room, and the rest at the next. Any k within `slack` counts as nearest."""
        start, end = np.searchsorted(self._ks, within[0]), np.searchsorted(self._ks, within[1], side="right")
        ks, room = self._ks[start:end], self._room[start:end]
        distances = np.abs(np.log(ks / ideal))
        while calls and (room > 0).any():
            close = np.flatnonzero((room > 0) & (distances <= math.log(slack)))
            if len(close):
                place = close[self._plainest(ks[close], distances[close])]
            else:
                place = np.where(room > 0, distances, np.inf).argmin()
            taken = min(calls, int(room[place]))
            self.calls[int(ks[place])] += taken
            room[place] -= taken
            calls -= taken

    def _plainest(self, ks: NDArray[np.int64], distances: NDArray[np.float64]) -> int:
        """The place of a k that was asked before, or else of the roundest, which other searches may ask too."""
        roundness = (ks[:, None] % [5, 10, 50, 100, 500, 1000] == 0).sum(axis=1)
        was_asked = np.isin(ks, list(self._asked))
        return int(np.lexsort((distances, -roundness, ~was_asked))[0])


def _wall(levels: Sequence[Level]) -> tuple[float, str | None]:
    """The k from which on calls get no answer, and why. One prompt that does not fit is proof enough."""
    tail = unanswered_tail(levels)
    if any(level.overflowed for level in tail):
        return tail[0].k, "context"
    if sum(level.failed for level in tail) >= _FAILURES_FOR_A_WALL:
        return tail[0].k, "failures"
    return math.inf, None


def _is_as_narrow_as_can_be(fit: Fit) -> bool:
    low, high = fit.interval
    best_low, best_high = Fit(fit.levels, fit.threshold, fit.overlap / 4).interval
    return math.log(best_high / best_low) > _NO_NARROWER * math.log(high / low)
