"""`until: {best: X}` drops each model that another has beaten, until none that is left can lead by X."""

from collections.abc import Sequence
from itertools import permutations

from orchestrator.stats.stopping.gaps import (
    EFFECT,
    ERROR_RATE,
    WIDE_GAP,
    gap_between,
    is_stuck_on_clusters,
    next_look,
    pairs_needed,
)
from orchestrator.stats.stopping.prefix import Prefix, Stream
from orchestrator.stats.stopping.rule import Decision, Goal, Rule, Wording


def _decide(goal: Goal, prefixes: Sequence[Prefix]) -> Decision:
    everyone = range(len(prefixes))
    error_rate = _error_rate(len(prefixes))
    gaps = {(i, j): gap_between(prefixes[i], prefixes[j], error_rate) for i, j in permutations(everyone, 2)}
    working = [i for i in everyone if prefixes[i].obstacle != "failures"]
    # Each pair is judged on the samples that it shares, so in principle every model could be beaten by another.
    unbeaten = [i for i in working if not any(gaps[j, i].low > 0 for j in working if j != i)] or working
    reasons: dict[int, str | None] = {i: "beaten" if i in working else "failures" for i in everyone}
    lengths = [prefix.asked for prefix in prefixes]
    leader = max(unbeaten, key=lambda i: _accuracy(prefixes[i]), default=0)
    rivals = [i for i in unbeaten if i != leader]
    threats = [i for i in rivals if gaps[leader, i].low <= -goal.target]
    obstacle = _obstacle(prefixes[leader], [prefixes[i] for i in threats])
    if threats:
        reasons |= dict.fromkeys(unbeaten, obstacle)
    elif unbeaten:
        reasons |= dict.fromkeys(rivals, "no_better")
        reasons[leader] = "best" if len(working) > 1 else "unopposed"
    if threats and not obstacle:
        length = next_look(goal, min((prefixes[i] for i in unbeaten), key=lambda prefix: prefix.asked))
        for i in unbeaten:
            lengths[i] = max(lengths[i], length)
    runner_up = min(rivals or [i for i in everyone if i != leader], key=lambda i: gaps[leader, i].low)
    findings = []
    for i, prefix in enumerate(prefixes):
        other = runner_up if i == leader else leader
        versus = prefixes[other].stream.model
        findings.append(gaps[i, other].as_result(prefix.stream, versus, calls=prefix.asked, stopped=reasons[i]))
    return Decision(lengths, findings)


def _error_rate(models: int) -> float:
    """Each pair's error rate. Every other model is one chance, on one side, to drop the best wrongly."""
    return min(ERROR_RATE, 2 * ERROR_RATE / (models - 1))


def _accuracy(prefix: Prefix) -> float:
    return prefix.accuracy.mean if prefix.answered else 0


def _obstacle(leader: Prefix, threats: list[Prefix]) -> str | None:
    if all(is_stuck_on_clusters(leader, threat) for threat in threats):
        return "clusters"
    if leader.obstacle and all(threat.obstacle for threat in threats):
        return "ceiling"
    return None


def _likely_calls(goal: Goal, streams: Sequence[Stream]) -> tuple[float, float]:
    error_rate = _error_rate(len(streams))
    fewest = pairs_needed(goal, max(WIDE_GAP, goal.target), error_rate)
    return len(streams) * fewest, len(streams) * pairs_needed(goal, goal.target, error_rate)


def _unfit(goal: Goal, streams: Sequence[Stream]) -> str | None:
    return "It needs two models or more to choose from." if len(streams) < 2 else None


BEST = Rule(
    name="best",
    default_target=0.03,
    wording=Wording(
        label="The best model is known",
        method="A model was dropped once another had beaten it, until none could lead the best by {points} points.",
        effect=EFFECT,
        figure="gap",
        unit="points",
    ),
    pools_k=True,
    search_of=lambda stream: (stream.dataset, stream.strategy),
    decide=_decide,
    likely_calls=_likely_calls,
    unfit=_unfit,
)
