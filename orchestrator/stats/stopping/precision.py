"""`until: {precision: X}` stops each cell once its interval reaches no further than X either way.

It looks at the interval's width and not at a verdict, so the usual interval needs no correction.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from orchestrator.stats.intervals import Z_95, wilson_interval
from orchestrator.stats.stopping.prefix import Prefix, Stream, narrowest_share
from orchestrator.stats.stopping.rule import Decision, Goal, Rule, SearchResult, Wording

_FIRST_LOOK = 108  # with fewer, a lucky run of right answers would stop a cell too often
_SMALLEST_ROUND = 27
_MOST_GROWTH = 4  # with few clusters the need is overrated, since more samples do not meet it
_BATCH_MARGIN = 1.1


def _decide(goal: Goal, prefixes: Sequence[Prefix]) -> Decision:
    (prefix,) = prefixes
    stream, accuracy = prefix.stream, prefix.accuracy
    result = SearchResult(stream.model, stream.strategy, stream.k, calls=prefix.asked)
    half_width = math.inf
    if accuracy.clusters > 1:
        low, high = wilson_interval(accuracy.mean, accuracy.se, accuracy.clusters, prefix.answered)
        result = replace(result, estimate=accuracy.mean, ci_low=low, ci_high=high)
        half_width = (high - low) / 2
    stopped = _why_stop(goal, prefix, half_width)
    if stopped:
        return Decision([prefix.asked], [replace(result, stopped=stopped)])
    length = prefix.after(_round_size(goal, prefix, result))
    if prefix.asked < stream.samples:
        length = min(length, stream.samples)  # repeats are begun only if they are needed
    return Decision([length], [result])


def _why_stop(goal: Goal, prefix: Prefix, half_width: float) -> str | None:
    has_enough = prefix.answered >= _first_look(goal)
    if prefix.obstacle == "failures":
        return "failures"
    if half_width <= goal.target and (has_enough or prefix.obstacle):
        return "precise"
    narrowest = narrowest_share(prefix.scores, prefix.clusters)
    if narrowest and narrowest * half_width > goal.target and (has_enough or prefix.obstacle):
        return "clusters"
    if not prefix.obstacle and _share_left_after_every_repeat(prefix) * half_width > goal.target:
        return "clusters"
    return prefix.obstacle


def _share_left_after_every_repeat(prefix: Prefix) -> float:
    """The share of the interval's width that no repeat can remove. It is 0 until enough are in to tell."""
    stream, accuracy = prefix.stream, prefix.accuracy
    repeated = prefix.answered - accuracy.values
    if repeated < min(_FIRST_LOOK, accuracy.values) or accuracy.clusters < 2:
        return 0
    if not accuracy.se:
        return 1
    sample = np.arange(prefix.asked) % stream.samples
    noise = np.nansum((prefix.scores - prefix.sample_scores[sample]) ** 2) / repeated
    replies = np.bincount(sample, ~np.isnan(prefix.scores))
    removable = noise * np.sum(1 / replies[replies > 0] - 1 / stream.repeats) / accuracy.values**2
    return math.sqrt(max(0, 1 - removable / accuracy.se**2))


def _round_size(goal: Goal, prefix: Prefix, result: SearchResult) -> float:
    """The scores to ask for next: what the cell needs even at the easier end of its interval, to waste little."""
    answered = prefix.answered
    if answered < _first_look(goal):
        return _first_look(goal) - answered
    if result.estimate is None or result.ci_low is None or result.ci_high is None:
        return answered
    needed = answered * ((result.ci_high - result.ci_low) / 2 / goal.target) ** 2
    if goal.few_rounds:
        return max(_FIRST_LOOK, min(needed * _BATCH_MARGIN, answered * _MOST_GROWTH**2) - answered)
    if prefix.asked >= prefix.stream.samples:
        return max(_FIRST_LOOK, (answered - prefix.accuracy.values) / 2)
    least_variance = min(_variance(result.ci_low), _variance(result.ci_high))
    # At 100%, rounding can leave the interval's upper end just under 1.
    if 0 < least_variance < _variance(result.estimate):
        needed *= least_variance / _variance(result.estimate)
    return max(_SMALLEST_ROUND, answered / 32, min(needed, answered * _MOST_GROWTH) - answered)


def _variance(accuracy: float) -> float:
    return accuracy * (1 - accuracy)


def _samples_needed(goal: Goal, accuracy: float) -> float:
    return Z_95**2 * _variance(accuracy) / goal.target**2


def _first_look(goal: Goal) -> int:
    return min(_FIRST_LOOK, math.ceil(_samples_needed(goal, 0.5)))


def _likely_calls(goal: Goal, streams: Sequence[Stream]) -> tuple[float, float]:
    return max(_first_look(goal), _samples_needed(goal, 0.95)), _samples_needed(goal, 0.5)


PRECISION = Rule(
    name="precision",
    default_target=0.03,
    wording=Wording(
        label="Each accuracy is known to ±{points} points",
        method="Each cell was sampled until its 95% interval reached at most {points} points either way.",
        effect="Over all k, each k weighs the same.",
        figure="accuracy",
        unit="share",
        repeats_results=True,
    ),
    pools_k=False,
    search_of=lambda stream: stream,
    decide=_decide,
    likely_calls=_likely_calls,
)
