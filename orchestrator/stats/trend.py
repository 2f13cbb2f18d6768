"""Where a series of figures changed. docs/check.md has the method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

_LONGEST_WAIT = 30  # runs between a change and the one that shows it


@dataclass(frozen=True)
class Change:
    """A change in a series, by the places at which it began and was found."""

    began: int
    found: int
    is_rise: bool


def changes(values: Sequence[float], errors: Sequence[float], false_alarms: float) -> list[Change]:
    """Each change. `false_alarms` is the chance that a steady series ever shows one, however long it grows.

    Each figure is judged by those before it, so a later run never takes back what was found.
    """
    totals = [0.0, *accumulate(values)]
    variances = [0.0, *accumulate(error**2 for error in errors)]
    found: list[Change] = []
    start = 0
    for end in range(2, len(values) + 1):
        level = false_alarms * _share_of_look(end - start - 1)
        scores = {}
        for split in range(max(start + 1, end - _LONGEST_WAIT), end):
            before, after = split - start, end - split
            gap = (totals[end] - totals[split]) / after - (totals[split] - totals[start]) / before
            # A figure near the end of its scale claims a small error, so both sides are given the larger one.
            variance = max((variances[split] - variances[start]) / before, (variances[end] - variances[split]) / after)
            scores[split] = gap / math.sqrt(variance * (1 / before + 1 / after)) if variance > 0 else 0
        if any(_p_value(score) < level / ((end - split) * (end - split + 1)) for split, score in scores.items()):
            start = max(scores, key=lambda split: abs(scores[split]))
            found.append(Change(start, end - 1, scores[start] > 0))
    return found


def _share_of_look(look: int) -> float:
    """A look's share of the false alarms. They add up to 1, and leave some for a run years from now."""
    return math.log(2) * (1 / math.log(look + 1) - 1 / math.log(look + 2))


def _p_value(score: float) -> float:
    return math.erfc(abs(score) / math.sqrt(2))
