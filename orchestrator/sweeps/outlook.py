"""What an adaptive sweep is likely to take. A search for a horizon is played through, on the replies that it has."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from orchestrator.stats.growth import Measurement, predict_at
from orchestrator.stats.horizon import Fit, Level
from orchestrator.stats.horizon_search import Curve, HorizonSearch
from orchestrator.stats.stopping.horizon import search_for
from orchestrator.stats.stopping.until import Outlook
from orchestrator.sweeps.estimates import Load, estimate_cost_usd
from orchestrator.sweeps.previews import PromptLengths
from orchestrator.sweeps.searches import Search, guessing_on, rule_of, searches_of
from orchestrator.sweeps.stored_jobs import CellMeans, StoredJobs
from orchestrator.sweeps.sweep import Setup, Sweep
from orchestrator.sweeps.tokens import TYPICAL_OUTPUT_TOKENS

_UNSURE = 2  # a forecast from replies is good to about this factor


@dataclass(frozen=True)
class _Guess:
    """A model that has not replied yet."""

    horizon: float
    slope: float
    tokens_a_step: float


# Cheap, middling and dear. The middling one that may reason is the median of lineage-bench's models of late 2025.
_REASONING = (_Guess(8, 5, 0), _Guess(100, 3, 70), _Guess(300, 2, 150))
_DIRECT = (_Guess(2, 5, 0), _Guess(5, 3, 0), _Guess(20, 1.5, 0))


@dataclass(frozen=True)
class SearchEstimate:
    model: str
    replies: int  # that it follows
    kept: Load  # the replies that are stored, and serve
    rest: tuple[Load, Load, Load]  # low, likely and high
    most: Load  # were it to take all that it may, at its largest k, with every reply as long as its cap
    is_open_ended: bool  # the model has yet to fail, so the rest may be far more


def search_estimates(sweep: Sweep, input_tokens: PromptLengths, stored_jobs: StoredJobs) -> list[SearchEstimate]:
    """What each search is likely to take, under a rule that finds horizons."""
    thresholds = {dataset.name: guessing_on(dataset).threshold for dataset in sweep.datasets}
    setups = {(setup.model, setup.strategy.name): setup for setup in sweep.setups}
    measured: dict[tuple[str, str, str], list[CellMeans]] = defaultdict(list)
    for cell in stored_jobs.measured:
        measured[cell.model, cell.dataset, cell.strategy].append(cell)
    serving: Counter[tuple[str, str, str]] = Counter()
    for cell_key, jobs in stored_jobs.settled.items():
        serving[cell_key[:3]] += jobs
    guessed: dict[object, Counter[int]] = {}  # a guess is the same for every model
    estimates = []
    for search in searches_of(sweep):
        first = search.streams[0]
        series = (first.model, first.dataset, first.strategy)
        search = replace(search, goal=replace(search.goal, threshold=thresholds[first.dataset]))
        cells = [cell for cell in measured[series] if cell.k in search.goal.samples]
        estimator = _Estimator(search, setups[first.model, first.strategy], input_tokens, cells)
        if any(cell.replies for cell in cells):
            estimates.append(estimator.from_replies(serving[series], has_stopped=stored_jobs.has_stopped))
        else:
            estimates.append(estimator.from_guesses(guessed))
    return estimates


def outlook_of_searches(sweep: Sweep, estimates: Sequence[SearchEstimate]) -> tuple[Outlook, list[str]]:
    """The searches' estimates added up, and the warnings."""
    rule, goal = rule_of(sweep)
    low, high = ([(each.model, each.kept + each.rest[end]) for each in estimates] for end in (0, -1))
    outlook = Outlook(
        rule.name,
        goal.target,
        likely_calls_low=round(sum(load.jobs for _, load in low)),
        likely_calls_high=round(sum(load.jobs for _, load in high)),
        ceiling=round(sum(each.most.jobs for each in estimates)),
        likely_usd_low=_cost_usd(sweep, low),
        likely_usd_high=_cost_usd(sweep, high),
        from_replies=sum(each.replies for each in estimates),
    )
    unbeaten = dict.fromkeys(each.model for each in estimates if each.is_open_ended)
    warnings = [f"{model} has not failed at any k yet, so its search may cost far more." for model in unbeaten]
    return outlook, [*warnings, *_shortages(sweep)]


def outlook_of_rule(sweep: Sweep) -> tuple[Outlook, list[str]]:
    """The likely calls under a rule that finds no horizons, and the warnings. It gives no cost."""
    rule, goal = rule_of(sweep)
    fewest = most = at_most = 0.0
    for search in searches_of(sweep):
        low, high = rule.likely_calls(goal, search.streams)
        ceiling = sum(stream.ceiling for stream in search.streams)
        at_most += ceiling
        fewest += min(low, ceiling)
        most += min(high, ceiling)
    return Outlook(rule.name, goal.target, round(fewest), round(most), round(at_most)), list(_shortages(sweep))


def _shortages(sweep: Sweep) -> Iterator[str]:
    rule, goal = rule_of(sweep)
    too_small = set()
    for search in searches_of(sweep):
        _, high = rule.likely_calls(goal, search.streams)
        if search.samples < min(high, goal.max_calls or high):
            too_small.add(search.streams[0].dataset)
    for name in sorted(too_small):
        yield f"{name} may run out of samples before `until: {rule.name}` meets its target."


def _cost_usd(sweep: Sweep, loads: Sequence[tuple[str, Load]]) -> float | None:
    costs = [estimate_cost_usd(sweep, model, load) for model, load in loads]
    return None if None in costs else sum(cost or 0 for cost in costs)


class _Estimator:
    def __init__(self, search: Search, setup: Setup, input_tokens: PromptLengths, cells: list[CellMeans]) -> None:
        self._first, self._setup, self._cells = search.streams[0], setup, cells
        self._input_tokens = input_tokens
        self._search = search_for(search.goal, setup.repeats)
        self._cap = setup.max_tokens or 0

    def from_guesses(self, known: dict[object, Counter[int]]) -> SearchEstimate:
        rest = []
        for guess in _DIRECT if self._setup.strategy.style == "direct" else _REASONING:
            key = (self._first.dataset, self._setup.repeats, guess)
            if key not in known:
                known[key] = self._search.forecast([], _curve_of(guess, self._search))
            rest.append(self._load(known[key], guess.tokens_a_step))
        low, likely, high = rest
        return SearchEstimate(self._first.model, 0, Load(), (low, likely, high), self._most(), is_open_ended=False)

    def from_replies(self, serving: int, *, has_stopped: bool) -> SearchEstimate:
        """Estimate from the stored replies. Those that an edit has dropped still show what the model does."""
        levels = [_level(cell) for cell in self._cells]
        fit = Fit(levels, self._search.threshold)
        replies = sum(cell.replies for cell in self._cells)
        kept = self._cells if 2 * serving >= replies else []
        calls = Counter[int]() if has_stopped else self._search.forecast(levels if kept else [], fit.accuracy_at)
        rest = self._load(calls)
        stored = self._load({cell.k or 0: cell.replies for cell in kept}, is_stored=True)
        most = self._most()
        high = rest * min(_UNSURE, max(1, (most.jobs - stored.jobs) / (rest.jobs or 1)))
        is_open_ended = fit.horizon().bound == "above" and max(calls, default=0) > fit.levels[-1].k
        return SearchEstimate(
            self._first.model, replies, stored, (rest * (1 / _UNSURE), rest, high), most, is_open_ended
        )

    def _most(self) -> Load:
        left, load = self._search.most_calls, Load()
        for k, capacity in sorted(self._search.capacity.items(), reverse=True):
            calls = min(left, capacity)
            load += Load(1, self._prompt_tokens(k), self._cap) * calls
            left -= calls
            if not left:
                break
        return load

    def _load(self, calls: Mapping[int, int], tokens_a_step: float = 0, *, is_stored: bool = False) -> Load:
        load = Load()
        for k, count in calls.items():
            cells = [cell for cell in self._cells if cell.k == k] if is_stored else self._cells
            sent, received, seconds, usd = (
                _mean(cells, name, k) for name in ("input_tokens", "output_tokens", "latency_s", "cost_usd")
            )
            if received is None:
                received = TYPICAL_OUTPUT_TOKENS[self._setup.strategy.style] + tokens_a_step * k
            received = min(received, self._cap or received)
            load += Load(1, sent or self._prompt_tokens(k), received, seconds or 0, usd or 0) * count
        return load

    def _prompt_tokens(self, k: int) -> float:
        return self._input_tokens(self._first.dataset, self._first.strategy, k)


def _mean(cells: Sequence[CellMeans], name: str, k: int) -> float | None:
    means = [
        Measurement(cell.k, cell.replies, value)
        for cell in cells
        if cell.k and (value := getattr(cell, name)) is not None
    ]
    return predict_at(means, k) if means else None


def _level(cell: CellMeans) -> Level:
    accuracy = cell.correct / cell.replies if cell.replies else 0
    return Level(cell.k or 0, accuracy, cell.replies, failed=cell.failed, overflowed=cell.overflowed)


def _curve_of(guess: _Guess, search: HorizonSearch) -> Curve:
    """The guessed accuracy by k: logistic in ln k, with its horizon inside the range of k."""
    first, last = min(search.capacity), max(search.capacity)
    margin = min(1.5, (last / first) ** 0.5)
    horizon = min(max(guess.horizon, first * margin), last / margin)
    room = 0.98 * (1 - search.threshold)
    return lambda ks: (search.threshold - room * np.tanh(guess.slope / 2 * np.log(np.array(ks) / horizon))).tolist()
