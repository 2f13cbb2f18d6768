"""`until: horizon` climbs from small k to large until the model fails, and then closes in on the crossing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from orchestrator.stats.horizon import Fit, Horizon, Level, overlap
from orchestrator.stats.horizon_search import USUAL_TARGET, HorizonSearch, Round
from orchestrator.stats.stopping.prefix import Prefix, Stream, narrowest_share
from orchestrator.stats.stopping.rule import Decision, Goal, Rule, SearchResult, Wording

_CLUSTERS_JUDGED_AFTER = 32
_LIKELY_CALLS = (250, 2000)  # at the usual target: a steep curve and a slow one


def search_for(goal: Goal, repeats: int) -> HorizonSearch:
    capacity = goal.samples if repeats == 1 else {k: samples * repeats for k, samples in goal.samples.items()}
    return HorizonSearch(capacity, goal.threshold, goal.target, goal.max_calls, goal.few_rounds)


def _decide(goal: Goal, prefixes: Sequence[Prefix]) -> Decision:
    first = prefixes[0].stream
    asked = {prefix.stream.k: prefix for prefix in prefixes if prefix.stream.k and prefix.asked}
    calls = sum(prefix.asked for prefix in prefixes)
    result = SearchResult(first.model, first.strategy, calls=calls)
    if goal.head_start and not calls:
        return _decision(goal, prefixes, goal.head_start, result)
    if goal.forbids_thinking and any(prefix.thought for prefix in prefixes):
        return _decision(goal, prefixes, {}, replace(result, stopped="thought"))

    levels = [_level(k, prefix) for k, prefix in asked.items()]
    search = search_for(goal, first.repeats)
    spread = _overlap(levels, list(asked.values()))
    closed = {k: obstacle for k, prefix in asked.items() if (obstacle := _obstacle(prefix))}
    next_round = search.next_round(levels, spread, closed)
    if goal.settled:
        next_round = Round(stopped=goal.settled, horizon=next_round.horizon)
    next_round = next_round.within(search.most_calls - calls, search.reason_at_cap)
    if goal.pilot_calls:
        next_round = next_round.within(goal.pilot_calls - calls, "pilot")
    if next_round.horizon:
        result = replace(
            result,
            estimate=next_round.horizon.horizon,
            ci_low=next_round.horizon.ci_low,
            ci_high=next_round.horizon.ci_high,
        )
    decision = _decision(goal, prefixes, next_round.calls, replace(result, stopped=next_round.stopped))
    if next_round.calls and goal.forecasts and _is_bracketed(next_round.horizon):
        rest = search.forecast(levels, Fit(levels, goal.threshold, spread).accuracy_at)
        rest.subtract(next_round.calls)
        return replace(decision, forecast=+rest)
    return decision


def _is_bracketed(found: Horizon | None) -> bool:
    """Whether the horizon is known to lie below the largest k. Until then, nothing says how far it will climb."""
    return found is not None and found.bound != "above" and not found.truncated


def _level(k: int, prefix: Prefix) -> Level:
    accuracy = prefix.accuracy
    return Level(
        k,
        accuracy.mean if prefix.answered else 0,
        prefix.answered,
        prefix.truncated,
        accuracy.clusters,
        accuracy.se if accuracy.clusters > 1 else None,
        prefix.cut_by_output_limit,
        prefix.cut_by_context,
        prefix.failed,
        prefix.overflowed,
    )


def _overlap(levels: Sequence[Level], prefixes: Sequence[Prefix]) -> float:
    answered = [prefix.clusters[~np.isnan(prefix.scores)] for prefix in prefixes if prefix.answered]
    if not answered:
        return 1
    return overlap(levels, len(np.unique(np.concatenate(answered))), None)


def _obstacle(prefix: Prefix) -> str | None:
    if prefix.answered >= _CLUSTERS_JUDGED_AFTER and narrowest_share(prefix.scores, prefix.clusters):
        return "clusters"
    return prefix.obstacle


def _decision(goal: Goal, prefixes: Sequence[Prefix], more: Mapping[int, int], result: SearchResult) -> Decision:
    lengths = [prefix.asked + more.get(prefix.stream.k or 0, 0) for prefix in prefixes]
    streams = [prefix.stream for prefix in prefixes]
    new_ks = sorted(set(more) - {stream.k for stream in streams})
    opened = [replace(streams[0], k=k, samples=goal.samples[k]) for k in new_ks]
    lengths += [more[k] for k in new_ks]
    lengths = [min(length, stream.ceiling) for length, stream in zip(lengths, [*streams, *opened], strict=True)]
    return Decision(lengths, [result], opened)


def _likely_calls(goal: Goal, streams: Sequence[Stream]) -> tuple[float, float]:
    fewest, most = _LIKELY_CALLS
    effort = search_for(goal, 1).effort
    return fewest * effort, most * effort


def _unfit(goal: Goal, streams: Sequence[Stream]) -> str | None:
    if len(goal.samples) < 2:
        return f"It needs two values of k or more, which '{streams[0].dataset}' does not have."
    return None


HORIZON = Rule(
    name="horizon",
    default_target=USUAL_TARGET,
    wording=Wording(
        label="Each horizon is known to ±{points}%",
        method=(
            "For each model, k rose from the smallest value until the model failed, and samples were then drawn near "
            "the crossing until the horizon's 95% interval reached at most {points}% either way."
        ),
        effect="Each model was asked at the k near its own horizon.",
        figure="horizon",
        unit="steps",
    ),
    pools_k=False,
    search_of=lambda stream: (stream.model, stream.dataset, stream.strategy),
    decide=_decide,
    likely_calls=_likely_calls,
    unfit=_unfit,
    finds_horizons=True,
)
