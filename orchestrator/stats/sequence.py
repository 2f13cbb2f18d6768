"""An asymptotic confidence sequence for a paired difference: an interval that holds however often it is looked at.

`sequence_interval` in schema.sql serves the views.
"""

import math

_TIGHTEST_NEAR = 64  # sets the number of clusters, some hundreds, at which the interval is narrowest for its size


def sequence_z(clusters: float, error_rate: float) -> float:
    """The interval's reach, in standard errors."""
    return math.sqrt((1 + _TIGHTEST_NEAR / clusters) * math.log((1 + clusters / _TIGHTEST_NEAR) / error_rate**2))


def sequence_interval(difference: float, se: float, clusters: int, error_rate: float) -> tuple[float, float]:
    """The interval of a difference in accuracy. It needs two clusters."""
    margin = sequence_z(clusters, error_rate) * _padded(se, clusters)
    return max(difference - margin, -1), min(difference + margin, 1)


def sequence_p(difference: float, se: float, clusters: int) -> float:
    """The error rate at which `sequence_interval` just reaches zero."""
    z = difference / _padded(se, clusters)
    return math.sqrt(1 + clusters / _TIGHTEST_NEAR) * math.exp(-(z**2) / 2 / (1 + _TIGHTEST_NEAR / clusters))


def _padded(se: float, clusters: int) -> float:
    # Two clusters that differ wholly are added, so that agreement so far is not taken for certainty.
    return math.sqrt(se**2 + 2 / clusters / (clusters - 1))
