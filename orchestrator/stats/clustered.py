"""The mean of values that come in clusters, and its standard error. `clustered_se` in schema.sql serves the views."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]


@dataclass(frozen=True)
class Clustered:
    mean: float
    squares: float  # the sum over clusters of (sum of (value - mean))^2
    values: float  # their number, or their total weight
    clusters: int

    @classmethod
    def of(cls, values: Floats, clusters: Codes) -> "Clustered":
        """The mean of `values`, where `clusters` numbers each one's cluster. A value that is NaN is left out."""
        known = ~np.isnan(values)
        if not known.any():
            return cls(math.nan, 0, 0, 0)
        values, clusters = values[known], clusters[known] - clusters[known].min()
        mean = float(values.mean())
        deviations = np.bincount(clusters, values - mean)
        return cls(mean, float(deviations @ deviations), len(values), int(np.count_nonzero(np.bincount(clusters))))

    @classmethod
    def of_totals(cls, totals: Floats, weights: Floats, times: Codes) -> "Clustered":
        """The mean from each cluster's sum and weight. `times` counts the clusters that are alike."""
        weight = float(times @ weights)
        mean = float(times @ totals) / weight
        return cls(mean, float(times @ (totals - mean * weights) ** 2), weight, int(times.sum()))

    @property
    def se(self) -> float:
        """The standard error of the mean (Miller 2024). It needs two clusters."""
        return math.sqrt(self.squares * self.clusters / (self.clusters - 1)) / self.values


def kish_size(weight: float, squared_weights: float) -> int:
    """The number of equal clusters that say as much as these unequal ones, from the sums over them."""
    return max(2, math.floor(weight**2 / squared_weights + 1e-6))
