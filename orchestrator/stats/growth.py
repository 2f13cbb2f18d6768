"""What a call takes at a k that may not have been asked yet, from what calls took at others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_NEAR = 0.5  # in ln k: the SD of the weight that a measured k has
_GROWTH_NEAR = 2.0  # likewise for the rate of growth, which needs k that are far apart
_USUAL_GROWTH = 0.8


class Measurement(NamedTuple):
    k: int
    calls: int
    value: float  # tokens, seconds or dollars


def predict_at(measured: Sequence[Measurement], k: int) -> float:
    """The value at k, from the nearest measurements, each scaled by a power of k between 0 and 1."""
    positive = [each for each in measured if each.value > 0]
    if not positive:
        return 0
    ks, calls, values = np.array(positive, dtype=np.float64).T
    distances = np.log(k / ks)

    weights = _weights(calls, distances, _GROWTH_NEAR)
    spread = np.average(distances, weights=weights) - distances
    # As if a few calls had shown the usual growth, so that one k is enough.
    growth = (weights @ (spread * np.log(values)) + _USUAL_GROWTH) / (weights @ spread**2 + 1)
    carried = values * np.exp(np.clip(growth, 0, 1) * distances)
    return float(np.average(carried, weights=_weights(calls, distances, _NEAR)))


def _weights(calls: np.ndarray, distances: np.ndarray, sd: float) -> np.ndarray:
    return np.asarray(calls * np.exp((np.min(distances**2) - distances**2) / sd**2 / 2))
