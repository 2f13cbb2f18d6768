"""The k at which accuracy falls through a threshold, from the accuracy at each k. docs/horizon.md has the method.

This is the horizon's only definition: the search, the results and the view `horizons` all come here.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from orchestrator.stats.clustered import Floats
from orchestrator.stats.horizon_curves import NODES, given_other_side, node_of, sides

Bound = Literal["above", "below"]
Limit = Literal["context", "output_limit"]

NEAR_HALF = 0.3  # a commonest label that scores this much is corrected for
_ONE_LABEL = 0.9  # a baseline this high leaves no room to correct in

_OUTSIDE = 0.045  # of the posterior lies outside the interval. With 0.05, stopping when it is narrow covers too little.
_REACH = math.log(3)  # of the candidates beyond the k that were asked, so that "above" and "below" can win
_COARSE_CELLS, _FINE_CELLS = 32, 48
_MOST_POINTS = 200  # more values of k than this are pooled with their neighbours
_MISFIT = 0.2  # the SD by which a k may stray from the curve, as a share of its distance from the threshold
_SNAP = 0.05  # of the interval's width
_CLEAR = 2.33  # standard errors from the threshold
_NEAR = 1.25  # a factor of k
_MOVED_BY_CUTS = 1.05  # a factor of the horizon


@dataclass(frozen=True, slots=True)
class Level:
    """One k, as a row of the view `accuracy` has it. Independent samples asked once need no `clusters` or `se`."""

    k: int
    accuracy: float
    calls: int  # that were answered
    truncated: int = 0  # incorrect replies that our max_tokens cut
    clusters: int | None = None
    se: float | None = None  # the clustered standard error
    cut_by_output_limit: int = 0  # these two: incorrect replies that the model's own limits cut
    cut_by_context: int = 0
    failed: int = 0  # calls that have no answer of the model's
    overflowed: int = 0  # those of them whose prompt did not fit the context

    @property
    def effective_size(self) -> float:
        """The number of independent answers that would say as much."""
        if self.clusters is None or self.clusters == self.calls:
            return self.calls
        if not self.se:
            return self.clusters
        # Few clusters give an unsure SE. This is near (z / t)^2 on clusters - 1 degrees of freedom.
        trust = (self.clusters - 1) / (self.clusters + 2)
        return min(self.calls, max(1, trust * self.accuracy * (1 - self.accuracy) / self.se**2))


@dataclass(frozen=True, slots=True)
class Horizon:
    horizon: float | None  # None where there is a `bound`, or `truncated` or `thought` is true
    ci_low: float | None  # None where the interval reaches below the smallest k
    ci_high: float | None  # None where it reaches above the largest
    bound: Bound | None  # where the best estimate lies outside k_min to k_max
    k_min: int
    k_max: int
    calls: int
    threshold: float  # 0.5, or half way from chance to 1
    truncated_share: float  # of the failures near the crossing, those that our max_tokens cut
    truncated: bool  # the figure would rest on those, so there is none
    dips_at: int | None  # with `recovers_at`: a k clearly under the threshold, and a larger one clearly over it
    recovers_at: int | None
    ended_by: Limit | None  # the model's own limit, where that and not its reasoning ends the horizon
    thought: bool  # a search was to measure it without reasoning, but it reasoned, so there is no figure

    def after_thinking(self) -> "Horizon":
        return replace(self, horizon=None, ci_low=None, ci_high=None, bound=None, ended_by=None, thought=True)


def threshold_for(chance: float, *, is_guess: bool = False) -> float:
    """The accuracy at which a model that otherwise guesses really solves half.

    `chance` is what a uniform guess among the options scores if `is_guess`, and otherwise the commonest label.
    """
    if chance < _ONE_LABEL and (is_guess or chance >= NEAR_HALF):
        return (1 + chance) / 2
    return 0.5


def overlap(levels: Sequence[Level], clusters: int, se: float | None) -> float:
    """How much the variance grows because clusters span several k. `clusters` and `se` are those over all k."""
    spanned = sum(level.clusters or level.calls for level in levels) / clusters
    calls = sum(level.calls for level in levels)
    apart = sum((level.calls / calls * (level.se or 0)) ** 2 for level in levels)
    if not se or not apart:
        return max(1, spanned)
    return max(1, min(spanned, se**2 / apart))


def unanswered_tail(levels: Iterable[Level]) -> list[Level]:
    """The largest k, in order, at each of which most calls failed."""
    tail: list[Level] = []
    for level in sorted(levels, key=lambda level: -level.k):
        if level.failed > level.calls:
            tail.insert(0, level)
        elif level.calls:
            break
    return tail


class Fit:
    """A posterior over the horizon and the curve's shape. It needs one level with k of 1 or more and an answer."""

    def __init__(self, levels: Iterable[Level], threshold: float = 0.5, overlap: float = 1) -> None:
        levels = sorted((level for level in levels if level.k > 0), key=lambda level: level.k)
        self.levels = [level for level in levels if level.calls]
        self.threshold, self.overlap = threshold, overlap
        self._overflows = any(level.overflowed for level in unanswered_tail(levels))
        self._sizes = np.array([level.effective_size for level in self.levels]) / overlap
        self._rights = self._sizes * [level.accuracy for level in self.levels]
        self._log_k, self._right, self._wrong = self._points()

        # Each k that was asked is an edge between candidates, since a cliff may lie on either side of it.
        coarse = np.linspace(self._log_k[0] - _REACH, self._log_k[-1] + _REACH, _COARSE_CELLS)
        self._weigh(np.union1d(coarse, self._log_k))
        fine = np.linspace(math.log(self.quantile(0.001)), math.log(self.quantile(0.999)), _FINE_CELLS)
        self._weigh(np.union1d(self._edges, fine))

    def quantile(self, share: float) -> float:
        """A quantile of the horizon. It may lie outside the k asked, so use it to choose a k, and never show it."""
        return math.exp(np.interp(share, self._cumulative, self._edges))

    def share_below(self, k: float) -> float:
        """The probability that the horizon is under k."""
        return float(np.interp(math.log(k), self._edges, self._cumulative))

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The narrowest 95% interval. Like a quantile, it may lie outside the k that were asked."""
        below = np.linspace(0.1, 0.9, 17) * _OUTSIDE
        lows = np.interp(below, self._cumulative, self._edges)
        highs = np.interp(below + 1 - _OUTSIDE, self._cumulative, self._edges)
        narrowest = np.argmin(np.round(highs - lows, 9))
        low, high = math.exp(lows[narrowest]), math.exp(highs[narrowest])
        # A cliff may be anywhere between two k, so an end that is all but at one of them moves out to it.
        slack = (high / low) ** _SNAP
        ks = [level.k for level in self.levels]
        low = max((k for k in ks if low / slack <= k <= low), default=low)
        high = min((k for k in ks if high <= k <= high * slack), default=high)
        return float(low), float(high)

    def accuracy_at(self, ks: Sequence[float]) -> list[float]:
        """The accuracy at each k, on the likeliest curve through the median horizon. It is good only near that."""
        log_horizon = math.log(self.quantile(0.5))
        distances = log_horizon - np.log(ks)
        node, beyond = node_of(distances)
        before, after = (np.interp(node + beyond, np.arange(NODES), side) for side in self._likeliest_sides)
        return [float(accuracy) for accuracy in np.where(distances >= 0, before, after)]

    def horizon(self) -> Horizon:
        k_min, k_max = self.levels[0].k, self.levels[-1].k
        (low, high), centre = self.interval, self.quantile(0.5)
        failures = self.failures_near_crossing
        truncated = False
        # A cut only lowers accuracy, so "above" holds in spite of it.
        if centre <= k_max and any(level.truncated for level in self.levels):
            uncut = self._without_cut_replies()
            truncated = uncut is None or _is_moved(centre, uncut.quantile(0.5), k_min)
            if uncut and not truncated:
                centre, low, high = uncut.quantile(0.5), min(low, uncut.interval[0]), max(high, uncut.interval[1])
        bound: Bound | None = None
        if centre > k_max:
            bound = "above"
        elif centre < k_min:
            bound = "below"
        dips_at, recovers_at = self._recovery()
        return Horizon(
            horizon=None if bound or truncated else centre,
            ci_low=None if truncated or low < k_min else min(low, k_max),
            ci_high=None if truncated or high > k_max else max(high, k_min),
            bound=None if truncated else bound,
            k_min=k_min,
            k_max=k_max,
            calls=sum(level.calls for level in self.levels),
            threshold=self.threshold,
            truncated_share=min(1, failures.truncated / failures.calls) if failures.calls else 0,
            truncated=truncated,
            dips_at=dips_at,
            recovers_at=recovers_at,
            ended_by=None if truncated else self._limit(bound),
            thought=False,
        )

    @cached_property
    def failures_near_crossing(self) -> Level:
        """The incorrect replies at the k on either side of the horizon, and at any others within a quarter of it."""
        centre, ks = self.quantile(0.5), [level.k for level in self.levels]
        first = min(centre / _NEAR, max((k for k in ks if k <= centre), default=0))
        last = max(centre * _NEAR, min((k for k in ks if k >= centre), default=0))
        near = [level for level in self.levels if first <= level.k <= last]
        return Level(
            round(centre),
            accuracy=0,
            calls=round(sum(level.calls * (1 - level.accuracy) for level in near)),
            truncated=sum(level.truncated for level in near),
            cut_by_output_limit=sum(level.cut_by_output_limit for level in near),
            cut_by_context=sum(level.cut_by_context for level in near),
        )

    def _limit(self, bound: Bound | None) -> Limit | None:
        if bound == "above":
            return "context" if self._overflows else None
        failures = self.failures_near_crossing
        if 2 * (failures.cut_by_context + failures.cut_by_output_limit) < max(1, failures.calls):
            return None
        return "context" if failures.cut_by_context > failures.cut_by_output_limit else "output_limit"

    def _without_cut_replies(self) -> "Fit | None":
        levels = []
        for level in self.levels:
            kept = level.calls - level.truncated
            if kept > 0:
                # `clusters` with no `se` stands for the effective size.
                size = max(1, round(level.effective_size * kept / level.calls))
                levels.append(Level(level.k, min(1, level.accuracy * level.calls / kept), kept, clusters=size))
        return Fit(levels, self.threshold, self.overlap) if levels else None

    def _points(self) -> tuple[Floats, Floats, Floats]:
        """Ln k, and the right and wrong answers that each counts for. Far from the threshold that is fewer."""
        log_k = np.log([level.k for level in self.levels])
        starts = np.arange(len(log_k))
        if len(log_k) > _MOST_POINTS:
            _, starts = np.unique(np.floor((log_k - log_k[0]) / np.ptp(log_k) * _MOST_POINTS), return_index=True)
        sizes, rights = np.add.reduceat(self._sizes, starts), np.add.reduceat(self._rights, starts)
        trust = 1 / np.hypot(1, sizes * (_MISFIT * self._angles(rights, sizes)) ** 2)
        return np.add.reduceat(self._sizes * log_k, starts) / sizes, trust * rights, trust * (sizes - rights)

    def _angles(self, rights: Floats, sizes: Floats) -> Floats:
        """Anscombe's arcsine from the threshold. Its variance is 1 / (size + 0.5) at any accuracy."""
        shrunk = (rights + 0.75 * self.threshold) / (sizes + 0.75)
        return np.asarray(np.arcsin(2 * shrunk - 1) - math.asin(2 * self.threshold - 1))

    def _weigh(self, edges: Floats) -> None:
        """The posterior of the candidates between `edges`, from a prior that is flat in ln k."""
        candidates = (edges[:-1] + edges[1:]) / 2
        (before, after), log_scale = self._likelihoods(candidates)
        priors = [side.plateau_prior for side in sides(self.threshold)]
        weights = (given_other_side(before @ priors[0], candidates) * (after @ priors[1])).sum(axis=1)
        weights *= np.exp(log_scale - log_scale.max()) * np.diff(edges)
        self._edges: Floats = edges
        self._cumulative: Floats = np.append(0, np.cumsum(weights)) / weights.sum()

    def _likelihoods(self, candidates: Floats) -> tuple[list[Floats], Floats]:
        """Each side's likelihood by candidate, slope and plateau, and the log of the factor taken out of both."""
        distances = candidates[:, None] - self._log_k
        node, beyond = node_of(distances)
        # Each answer is shared between the two nodes around it, in a row of: before or after, right or wrong, node.
        place = (np.arange(len(candidates))[:, None] * 4 + 2 * (distances < 0)) * NODES + node
        places = [place, place + 1, place + NODES, place + NODES + 1]
        shares = [(1 - beyond) * self._right, beyond * self._right, (1 - beyond) * self._wrong, beyond * self._wrong]
        answers = np.bincount(np.ravel(places), np.ravel(shares), len(candidates) * 4 * NODES).reshape(-1, 2, 2 * NODES)
        likelihoods, log_scale = [], np.zeros(len(candidates))
        for index, side in enumerate(sides(self.threshold)):
            logs = answers[:, index] @ side.log_chances
            best = logs.max(axis=1)
            likelihoods.append(np.exp(logs - best[:, None]).reshape(-1, *side.accuracy.shape[:2]))
            log_scale += best
        return likelihoods, log_scale

    @cached_property
    def _likeliest_sides(self) -> list[Floats]:
        """Each side's mean accuracy at each node, given the median horizon."""
        median = np.log([self.quantile(0.5)])
        likelihoods, _ = self._likelihoods(median)
        both = sides(self.threshold)
        weighed = [likelihood * side.plateau_prior for likelihood, side in zip(likelihoods, both, strict=True)]
        means = []
        for side, own, other in zip(both, weighed, weighed[::-1], strict=True):
            weights = own[0] * given_other_side(other.sum(axis=2), median).T
            means.append(np.tensordot(weights / weights.sum(), side.accuracy))
        return means

    def _recovery(self) -> tuple[int | None, int | None]:
        scores = self._angles(self._rights, self._sizes) * np.sqrt(self._sizes + 0.5)
        under = [level.k for level, score in zip(self.levels, scores, strict=True) if score < -_CLEAR]
        over = [level.k for level, score in zip(self.levels, scores, strict=True) if score > _CLEAR]
        if under and over and under[0] < over[-1]:
            return under[0], over[-1]
        return None, None


def _is_moved(with_cuts: float, without: float, k_min: int) -> bool:
    """Whether replies that were cut decide what is said. Two figures under the smallest k both say "below"."""
    return without >= k_min and max(without / with_cuts, with_cuts / without) > _MOVED_BY_CUTS
