"""`until: {settled: X}` stops a comparison once the two differ, or are shown to be within X of each other.

The comparisons are those of `compare`: two models under one strategy, and two strategies of one model.
"""

from collections.abc import Sequence
from itertools import combinations

from orchestrator.stats.stopping.gaps import (
    EFFECT,
    WIDE_GAP,
    Gap,
    gap_between,
    is_stuck_on_clusters,
    next_look,
    pairs_needed,
)
from orchestrator.stats.stopping.prefix import Prefix, Stream
from orchestrator.stats.stopping.rule import Decision, Goal, Rule, Wording


def _decide(goal: Goal, prefixes: Sequence[Prefix]) -> Decision:
    lengths = [prefix.asked for prefix in prefixes]
    findings = []
    for (i, a), (j, b) in combinations(enumerate(prefixes), 2):
        if a.stream.strategy == b.stream.strategy:
            versus = b.stream.model
        elif a.stream.model == b.stream.model:
            versus = b.stream.strategy
        else:
            continue
        gap = gap_between(a, b)
        shorter = min(a, b, key=lambda prefix: prefix.asked)
        stopped = _why_stop(goal, a, b, gap)
        if not stopped:
            for side in (i, j):
                lengths[side] = max(lengths[side], next_look(goal, shorter))
        findings.append(gap.as_result(a.stream, versus, calls=2 * shorter.asked, stopped=stopped))
    return Decision(lengths, findings)


def _why_stop(goal: Goal, a: Prefix, b: Prefix, gap: Gap) -> str | None:
    if "failures" in (a.obstacle, b.obstacle):
        return "failures"
    if gap.low > 0 or gap.high < 0:
        return "different"
    if -goal.target <= gap.low and gap.high <= goal.target:
        return "equivalent"
    if is_stuck_on_clusters(a, b):
        return "clusters"
    return b.obstacle if a.obstacle else None  # it goes on while either side can be asked more


def _likely_calls(goal: Goal, streams: Sequence[Stream]) -> tuple[float, float]:
    # The longest wait is for a gap of half the margin, which is then as far from zero as from the margin.
    fewest, most = pairs_needed(goal, max(WIDE_GAP, goal.target)), pairs_needed(goal, goal.target * 0.7)
    return len(streams) * fewest, len(streams) * most


def _unfit(goal: Goal, streams: Sequence[Stream]) -> str | None:
    return "It needs two models, or two strategies, to compare." if len(streams) < 2 else None


SETTLED = Rule(
    name="settled",
    default_target=0.05,
    wording=Wording(
        label="Each comparison is settled",
        method="Each comparison ran until a confidence sequence excluded zero or lay within {points} points of it.",
        effect=EFFECT,
        figure="gap",
        unit="points",
    ),
    pools_k=True,
    search_of=lambda stream: stream.dataset,
    decide=_decide,
    likely_calls=_likely_calls,
    unfit=_unfit,
)
