"""The record that each rule of `until:` fills in."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from orchestrator.model.registry import Registry
from orchestrator.stats.stopping.prefix import Prefix, Stream


@dataclass(frozen=True)
class Goal:
    """What a search is to reach, and within which limits."""

    target: float
    few_rounds: bool = False  # a round may take hours, as with a provider's batch API
    # The rest are for a rule that `finds_horizons`.
    max_calls: int | None = None  # of one search
    pilot_calls: int | None = None  # likewise
    threshold: float = 0.5
    samples: Mapping[int, int] = field(default_factory=dict)  # at each k, also those that have no stream yet
    forbids_thinking: bool = False
    forecasts: bool = False  # whether a decision is to have a `forecast`, which takes longer than the decision
    # Of a search that an earlier release began: the jobs that it had asked at each k, and why it had stopped.
    head_start: Mapping[int, int] = field(default_factory=dict)
    settled: str | None = None


@dataclass(frozen=True)
class SearchResult:
    """One figure that a search is after, as it stands."""

    model: str
    strategy: str
    k: int | None = None
    versus: str | None = None  # the model or strategy that `estimate` is the difference from
    estimate: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    calls: int = 0
    stopped: str | None = None  # a key of REASONS


@dataclass(frozen=True)
class Decision:
    lengths: list[int]  # of each prefix after the next round. Where none grows, the search is over.
    findings: list[SearchResult]
    opened: Sequence[Stream] = ()  # new streams, whose lengths follow those of the prefixes
    forecast: Mapping[int, int] | None = None  # the calls that are likely after the next round, by k


@dataclass(frozen=True)
class Wording:
    """How a rule is described. `label` and `method` may hold {points}, the target in hundredths."""

    label: str  # completes "Stop when"
    method: str  # for a paper
    effect: str  # what its choice of how much to ask does to the results
    figure: str  # what a finding's `estimate` is
    unit: Literal["steps", "share", "points"]
    repeats_results: bool = False  # its findings are the cells of the results

    def label_at(self, target: float) -> str:
        return self.label.format(points=f"{100 * target:g}")

    def method_at(self, target: float) -> str:
        return self.method.format(points=f"{100 * target:g}")


@dataclass(frozen=True)
class Rule:
    name: str
    default_target: float
    wording: Wording
    # Whether a stream runs through every k. Otherwise each k stops apart, so results weigh each k the same.
    pools_k: bool
    search_of: Callable[[Stream], Hashable]  # streams with the same value are decided on together
    # It keeps nothing between rounds, so that anyone who holds the same prefixes comes to the same decision.
    decide: Callable[[Goal, Sequence[Prefix]], Decision]
    likely_calls: Callable[[Goal, Sequence[Stream]], tuple[float, float]]  # of one search, were there no ceiling
    # Why it cannot run a search of these streams, or None if it can.
    unfit: Callable[[Goal, Sequence[Stream]], str | None] = lambda goal, streams: None
    # It chooses its own k, so it begins with one stream and opens the others. Accuracy over all k then means nothing.
    finds_horizons: bool = False


RULES = Registry(Rule, "orchestrator.stats.stopping")
