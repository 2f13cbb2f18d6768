"""The difference between two streams on the samples that both answered, with an interval that holds at every look."""

import math
from dataclasses import dataclass

from orchestrator.stats.clustered import Clustered
from orchestrator.stats.sequence import sequence_interval, sequence_z
from orchestrator.stats.stopping.prefix import Prefix, Stream, narrowest_share
from orchestrator.stats.stopping.rule import Goal, SearchResult

ERROR_RATE = 0.05
FIRST_LOOK = 64
WIDE_GAP = 0.2  # a difference that is soon found, for the low end of an estimate of calls
_SMALLEST_ROUND = 32
_GROWTH = 1 / 8
_BATCH_ROUND = 256
_TYPICAL_DISAGREEMENT = 0.3
EFFECT = "Intervals of differences allow for that. A gap that stopped it tends to be a little too large."


@dataclass(frozen=True)
class Gap:
    estimate: float | None
    low: float
    high: float

    def as_result(self, stream: Stream, versus: str, *, calls: int, stopped: str | None) -> SearchResult:
        return SearchResult(
            stream.model,
            stream.strategy,
            versus=versus,
            estimate=self.estimate,
            ci_low=self.low,
            ci_high=self.high,
            calls=calls,
            stopped=stopped,
        )


def gap_between(a: Prefix, b: Prefix, error_rate: float = ERROR_RATE) -> Gap:
    """The accuracy of a less that of b."""
    shared = min(len(a.sample_scores), len(b.sample_scores))
    found = Clustered.of(a.sample_scores[:shared] - b.sample_scores[:shared], a.clusters[:shared])
    if found.clusters < 2:
        return Gap(found.mean if found.values else None, -1, 1)
    return Gap(found.mean, *sequence_interval(found.mean, found.se, found.clusters, error_rate))


def is_stuck_on_clusters(a: Prefix, b: Prefix) -> bool:
    shared = min(a.asked, b.asked)
    if min(a.answered, b.answered) < FIRST_LOOK:
        return False
    return narrowest_share(a.scores[:shared] - b.scores[:shared], a.clusters[:shared]) is not None


def next_look(goal: Goal, shortest: Prefix) -> int:
    answered = shortest.answered
    if goal.few_rounds:
        return shortest.after(max(_BATCH_ROUND, answered))
    return shortest.after(max(FIRST_LOOK - answered, _SMALLEST_ROUND, answered * _GROWTH))


def pairs_needed(goal: Goal, half_width: float, error_rate: float = ERROR_RATE) -> float:
    """The samples that two typical models must both answer for an interval of that half-width."""
    pairs = float(_BATCH_ROUND if goal.few_rounds else FIRST_LOOK)
    while sequence_z(pairs, error_rate) * math.sqrt(_TYPICAL_DISAGREEMENT / pairs) > half_width:
        pairs *= 1 + _GROWTH
    return pairs
