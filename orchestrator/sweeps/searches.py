"""An adaptive sweep as its rule sees it: searches, each over a few streams of jobs."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from orchestrator.errors import InputError
from orchestrator.model.kind import KINDS
from orchestrator.model.sample import Dataset, Sample
from orchestrator.stats.horizon import threshold_for
from orchestrator.stats.stopping.prefix import Stream
from orchestrator.stats.stopping.rule import RULES, Goal, Rule
from orchestrator.stats.stopping.until import MAX_CALLS
from orchestrator.sweeps.order import interleave
from orchestrator.sweeps.sweep import Setup, Sweep

MAX_STREAMS = 200_000
_SAMPLES_FOR_CHANCE = 20_000
_PILOT_KS = 20


@dataclass(frozen=True)
class Search:
    streams: list[Stream]  # those that it begins with
    goal: Goal

    @property
    def samples(self) -> int:
        return sum(self.goal.samples.values()) or sum(stream.samples for stream in self.streams)


@dataclass(frozen=True)
class Guessing:
    chance: float  # what a guess, or the commonest label, scores
    threshold: float  # the accuracy at which a horizon is taken


def rule_of(sweep: Sweep) -> tuple[Rule, Goal]:
    assert sweep.spec.until
    until = dict(sweep.spec.until)
    max_calls = until.pop(MAX_CALLS, None)
    ((name, target),) = until.items()
    few_rounds = any(route.batch and not route.fallback for route in sweep.routes)
    return RULES.built_in[name], Goal(target, few_rounds, max_calls=int(max_calls) if max_calls else None)


def searches_of(sweep: Sweep) -> list[Search]:
    rule, goal = rule_of(sweep)
    if rule.finds_horizons:
        return [search for dataset in sweep.datasets for search in _horizon_searches(sweep, goal, dataset)]
    together: dict[Hashable, list[Stream]] = defaultdict(list)
    for dataset in sweep.datasets:
        for setup in sweep.setups:
            for stream in _streams(rule, dataset, setup):
                together[rule.search_of(stream)].append(stream)
    return [Search(streams, goal) for streams in together.values()]


def check_until(sweep: Sweep) -> None:
    rule, _ = rule_of(sweep)
    cells = len(sweep.setups) * sum(len(dataset.counts) for dataset in sweep.datasets)
    if cells > MAX_STREAMS and not rule.finds_horizons:
        message = f"This sweep has {cells:,} cells, and `until` takes {MAX_STREAMS:,}. Choose fewer k, or split it."
        raise InputError(message, sweep.place("until"))
    for search in searches_of(sweep):
        fault = rule.unfit(search.goal, search.streams)
        if fault:
            raise InputError(f"`until: {rule.name}` does not fit this sweep. {fault}", sweep.place("until"))


def pilot_calls(pilot: int, goal: Goal) -> int:
    """A search's pilot is its own beginning. It has as many calls as a pilot of a short list of k would."""
    return pilot * min(len(goal.samples), _PILOT_KS)


def guessing_on(dataset: Dataset) -> Guessing:
    """What guessing scores on a data set. It is fixed before any call, so that no decision can move it."""
    labels: Counter[str] = Counter()
    guesses = []
    samples: Iterator[Sample]
    if dataset.seek:  # one of a generator's samples stands for all
        first_k = next(iter(dataset.counts))
        samples = islice(dataset.samples(first_k), 1)
    else:
        samples = (ordered.sample for ordered in islice(interleave([dataset]), _SAMPLES_FOR_CHANCE))
    for sample in samples:
        chance = KINDS[sample.kind].chance(sample.given)
        if chance is None:
            labels[sample.expected] += 1
        else:
            guesses.append(chance)
    if dataset.seek and labels:  # a generator balances its labels
        chance = 1 / len(dataset.labels) if dataset.labels else 0
    else:
        chance = (max(labels.values(), default=0) + sum(guesses)) / (labels.total() + len(guesses))
    return Guessing(chance, threshold_for(chance, is_guess=not labels))


def as_runs(samples: Mapping[int, int]) -> list[tuple[int, int, int]]:
    """The first k, the last k and the samples of each run of k that have as many. A wide range is one run."""
    runs: list[tuple[int, int, int]] = []
    for k, count in samples.items():
        if runs:
            first_k, last_k, run_count = runs[-1]
            if k == last_k + 1 and count == run_count:
                runs[-1] = (first_k, k, count)
                continue
        runs.append((k, k, count))
    return runs


def _horizon_searches(sweep: Sweep, goal: Goal, dataset: Dataset) -> Iterator[Search]:
    samples = {k: count for k, count in dataset.counts.items() if k}
    first_k = next(iter(samples), None)
    for setup in sweep.setups:
        first = Stream(
            setup.model, dataset.name, setup.strategy.name, first_k, samples.get(first_k or 0, 0), setup.repeats
        )
        yield Search([first], replace(goal, samples=samples, forbids_thinking=setup.strategy.style == "direct"))


def _streams(rule: Rule, dataset: Dataset, setup: Setup) -> Iterator[Stream]:
    series = (setup.model, dataset.name, setup.strategy.name)
    if rule.pools_k:
        yield Stream(*series, None, sum(dataset.counts.values()), setup.repeats, run=len(dataset.counts))
        return
    for k, count in dataset.counts.items():
        yield Stream(*series, k, count, setup.repeats)
