"""The curves of accuracy against k that a horizon's fit weighs, and how likely each is beforehand.

A curve passes through the threshold at the horizon. Each side has its own slope and its own plateau, and is tabulated
by the distance from the horizon in ln k. The priors were tuned on half of the real curves of `bench.findings`.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from orchestrator.stats.clustered import Floats

NODES = 48  # distances at which a side is tabulated. They are dense near the horizon, and reach past any k.
_FINEST = 0.005
_NODE_STEP = math.log1p(24 / _FINEST) / (NODES - 1)

# Slopes are in rooms for each unit of ln k. A room is the accuracy between the threshold and 100%.
_SMOOTH_SLOPES = 0.19 * 1.7 ** np.arange(9)
_CLIFFS = {50.0: 0.02, 1e5: 0.04}  # slope: prior
_SLOPES = np.append(_SMOOTH_SLOPES, list(_CLIFFS))
_DEEP_SLOPE = (1.45, 0.58)  # median, and SD of the logarithm
_SHALLOW_SLOPE = (0.8, 0.7)  # models that fail early fade slowly
_DEEP_FROM = math.log(25)
_ANY_SLOPE = 0.1  # of the prior is spread evenly, so that no slope is ruled out
_SIDES_DIFFER_SD = 0.25  # in the logarithm of the slope
_SIDES_UNRELATED = 0.03

# Where a side first levels off, where it ends, both in rooms from the threshold, and the prior. A shelf has two.
_CEILINGS = (
    *((0.2, 0.2, 1), (0.4, 0.4, 1), (0.6, 0.6, 1), (0.8, 0.8, 2), (0.93, 0.93, 4), (0.99, 0.99, 6)),
    *((0.2, 0.99, 1.3), (0.4, 0.99, 1.3)),
)
_FLOORS = (
    *((0.3, 0.3, 0.5), (0.6, 0.6, 0.7), (1, 1, 3), (1.3, 1.3, 2), (1.65, 1.65, 3)),
    *((0.3, 1.15, 0.8), (0.6, 1.15, 0.8)),
)
_LOWEST_ACCURACY = 0.015
_SHELF_LENGTH = 2  # in ln k


@dataclass(frozen=True)
class Side:
    accuracy: Floats  # by slope, plateau and node
    log_chances: Floats  # of a right answer at each node and then of a wrong one, by slope and plateau together
    plateau_prior: Floats


@lru_cache(maxsize=32)
def sides(threshold: float) -> tuple[Side, Side]:
    """The curves on each side: for the k before the horizon, and for the k beyond it."""
    return _side(threshold, 1, _CEILINGS), _side(threshold, -1, _FLOORS)


def node_of(distance: Floats) -> tuple[NDArray[np.int64], Floats]:
    """The node at or before each distance, and how far the distance lies towards the next."""
    place = np.log1p(np.abs(distance) / _FINEST) / _NODE_STEP
    node = place.astype(np.int64)
    return node, place - node


def given_other_side(likelihood: Floats, log_horizons: Floats) -> Floats:
    """From one side's likelihood, by horizon and slope, the weight that it gives to each slope of the other side."""
    shallow = 0.9 / (1 + np.exp(3 * (log_horizons[:, None] - _DEEP_FROM)))
    deep_weights = likelihood @ _slope_prior(*_DEEP_SLOPE)
    shallow_weights = likelihood @ _slope_prior(*_SHALLOW_SLOPE)
    return np.asarray((1 - shallow) * deep_weights + shallow * shallow_weights)


@lru_cache
def _slope_prior(median: float, sd: float) -> Floats:
    """The joint prior of the two sides' slopes."""
    usual = np.exp(-((np.log(_SMOOTH_SLOPES / median) / sd) ** 2) / 2)
    smooth = (1 - _ANY_SLOPE) * usual / usual.sum() + _ANY_SLOPE / len(usual)
    each = np.append(smooth * (1 - sum(_CLIFFS.values())), list(_CLIFFS.values()))
    apart = np.outer(each, each)
    alike = np.sqrt(apart) * np.exp(-((np.log(_SLOPES[:, None] / _SLOPES) / _SIDES_DIFFER_SD) ** 2) / 2)
    return np.asarray((1 - _SIDES_UNRELATED) * alike / alike.sum() + _SIDES_UNRELATED * apart)


def _side(threshold: float, sign: int, plateaus: tuple[tuple[float, float, float], ...]) -> Side:
    room = 1 - threshold
    first, last, prior = np.array(plateaus).T
    furthest = (threshold - _LOWEST_ACCURACY) / room
    first, last = np.minimum(first, furthest)[:, None], np.minimum(last, furthest)[:, None]
    distances = _FINEST * np.expm1(np.arange(NODES) * _NODE_STEP)
    rooms = first * np.tanh(_SLOPES[:, None, None] * distances / first)
    rooms += (last - first) * np.tanh(distances / _SHELF_LENGTH) ** 2
    accuracy = threshold + sign * room * rooms
    log_chances = np.concatenate([np.log(accuracy), np.log1p(-accuracy)], axis=2)
    return Side(accuracy, log_chances.reshape(-1, 2 * NODES).T.copy(), prior / prior.sum())
