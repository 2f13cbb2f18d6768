"""How the length, or the cost, of a reply goes with k."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from orchestrator.stats.intervals import Z_95

_NEAR = 1.5  # a factor of k
_SLOPES = (-1, 3)  # in log k. Neighbouring k with few replies could otherwise give any.
_CLEAR = 2.33  # standard errors: 1% by chance, as a fall is looked for from each k on
_LEAST_FALL = math.log(1.15)
_FEWEST_REPLIES = 8


@dataclass(frozen=True)
class Mean:
    k: int
    replies: int
    value: float


@dataclass(frozen=True)
class Lengths:
    """The logarithms of the token counts of the replies at one k."""

    k: int
    replies: int
    mean: float
    variance: float  # 0 of one reply


@dataclass(frozen=True)
class Fall:
    from_k: int
    to_k: int


def mean_at(means: Sequence[Mean], k: float) -> float | None:
    """The mean at k, on a power law through the measured k around it. None outside the k measured."""
    ks = [mean.k for mean in means]
    if not ks or not min(ks) <= k <= max(ks):
        return None
    first = min(k / _NEAR, max(each for each in ks if each <= k))
    last = max(k * _NEAR, min(each for each in ks if each >= k))
    near = [mean for mean in means if first <= mean.k <= last]
    distances = np.log([mean.k / k for mean in near])
    replies, values = np.array([mean.replies for mean in near]), np.array([mean.value for mean in near])
    slope = 0.0
    if len(near) > 1 and values.all():
        slope = float(np.clip(np.polyfit(distances, np.log(values), 1, w=np.sqrt(replies))[0], *_SLOPES))
    # A ratio of sums, as a mean of logarithms would understate a skewed cost.
    return float(replies @ values / (replies @ np.exp(slope * distances)))


def shortening(levels: Sequence[Lengths]) -> Fall | None:
    """The clearest fall in length from some k up to the largest, if any is clear."""
    levels = sorted(levels, key=lambda level: level.k)
    falls = {}
    for start in range(len(levels) - 1):
        tail = levels[start:]
        variance = _pooled_variance(tail)
        if variance is None:
            continue
        log_k, replies = np.log([level.k for level in tail]), np.array([level.replies for level in tail])
        centred = log_k - replies @ log_k / replies.sum()
        spread = float(replies @ centred**2)
        slope = float((replies * centred) @ [level.mean for level in tail]) / spread
        z = -slope / math.sqrt(variance / spread)
        if z >= _CLEAR and -slope * (log_k[-1] - log_k[0]) >= _LEAST_FALL:
            falls[Fall(tail[0].k, tail[-1].k)] = z
    return max(falls, key=falls.__getitem__, default=None)


def length_ratio(a: Sequence[Lengths], b: Sequence[Lengths]) -> tuple[float, float] | None:
    """The 95% interval of the ratio of a's lengths to b's, at the k that they share."""
    theirs = {level.k: level for level in b}
    pairs = [(level, theirs[level.k]) for level in a if level.k in theirs]
    variance = _pooled_variance([level for pair in pairs for level in pair])
    if variance is None:
        return None
    weights = np.array([1 / (1 / ours.replies + 1 / other.replies) for ours, other in pairs])
    gap = float(weights @ [ours.mean - other.mean for ours, other in pairs] / weights.sum())
    margin = Z_95 * math.sqrt(variance / weights.sum())
    return math.exp(gap - margin), math.exp(gap + margin)


def _pooled_variance(levels: Sequence[Lengths]) -> float | None:
    freedom = sum(level.replies - 1 for level in levels)
    if freedom < _FEWEST_REPLIES:
        return None
    return max(sum((level.replies - 1) * level.variance for level in levels) / freedom, 1e-6)
