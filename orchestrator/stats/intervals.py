"""The intervals of schema.sql, for code that has no database. docs/statistics.md explains the formulas."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from orchestrator.stats.sequence import sequence_p

SIGNIFICANT = 0.05

Z_95 = 1.959963984540054
_EXACT_T_BELOW = 200  # degrees of freedom. From there on, the series is good to 1e-9.
_NO_ERROR = 1e-10  # what rounding alone leaves of a standard error


def effective_size(p: float, se: float, clusters: int, replies: float) -> float:
    """The number of independent replies that would give this standard error, and never more than there were."""
    if se < _NO_ERROR:
        return clusters
    return min(replies, p * (1 - p) / se**2)


def wilson_interval(p: float, se: float, clusters: int, replies: float = math.inf) -> tuple[float, float]:
    """Wilson's 95% interval on the effective sample size, with t in the place of z. It needs two clusters."""
    w = _t_quantile_975(clusters - 1) ** 2 / effective_size(p, se, clusters, replies)
    margin = math.sqrt(w * p * (1 - p) + w**2 / 4)
    return max(0.0, (p + w / 2 - margin) / (1 + w)), min(1.0, (p + w / 2 + margin) / (1 + w))


@dataclass(frozen=True)
class PairedTest:
    """A mean difference between two sides, on the samples that both answered."""

    difference: float
    se: float
    samples: int
    clusters: int
    differing: int  # the clusters in which the sides differ

    def p_value(self, *, watched: bool = False) -> float:
        """The two-sided p-value. A `watched` sweep looked again and again, so it uses the confidence sequence."""
        if self.clusters < 2 or not self.differing:
            return 1.0
        if watched:
            p = sequence_p(self.difference, self.se, self.clusters)
        elif self.se < _NO_ERROR:
            # This is where `difference_interval` leaves 0.
            p = _t_tails(math.sqrt(self.clusters * abs(self.difference)), self.clusters - 1)
        else:
            p = _t_tails(abs(self.difference) / self.se, self.clusters - 1)
        all_one_way = 0.5 ** (self.differing - 1)
        return min(1.0, max(p, all_one_way))


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value, adjusted so that the chance of any false finding among them is at most that."""
    adjusted = [1.0] * len(p_values)
    highest = 0.0
    for passed, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - passed) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted


def _t_tails(t: float, df: int) -> float:
    if df >= _EXACT_T_BELOW:
        z = math.sqrt((df - 0.5) * math.log1p(t * t / df))  # Wallace's approximation
        return math.erfc(z / math.sqrt(2))
    import mpmath

    return float(mpmath.betainc(df / 2, 0.5, 0, df / (df + t * t), regularized=True))


@cache
def _t_quantile_975(df: int) -> float:
    z = Z_95  # Abramowitz and Stegun 26.7.5
    series = z + (z**3 + z) / 4 / df + (5 * z**5 + 16 * z**3 + 3 * z) / 96 / df**2
    series += (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384 / df**3
    if df >= _EXACT_T_BELOW:
        return series
    import mpmath

    def excess_of_tails(t: float) -> float:
        return float(mpmath.betainc(df / 2, 0.5, 0, df / (df + t * t), regularized=True) - 0.05)

    return float(mpmath.findroot(excess_of_tails, series, tol=1e-20))
