"""The figures of a verdict. Each record makes its sentence from its own fields, and from nothing else."""

from dataclasses import dataclass

from orchestrator.analysis.baselines import RULE
from orchestrator.reporting.formats import Interval, percent, points, ratio_span, share, times
from orchestrator.reporting.horizon_words import ShownHorizon
from orchestrator.units import counted, dollars, in_words

_MOST_NAMED = 3
_LIMITS = {"output_limit": "its own output limit", "context": "the end of its context"}


@dataclass(frozen=True)
class Score:
    name: str
    accuracy: Interval

    def __str__(self) -> str:
        return share(self.accuracy, "95% interval ")


@dataclass(frozen=True)
class Depth:
    name: str
    reach: ShownHorizon  # its horizon. The name is a key of the JSON.
    rule: ShownHorizon | None = None  # that of a rule which follows no chain, where this one is not clearly deeper

    def __str__(self) -> str:
        if self.rule is None or self.reach.status not in ("found", "above"):
            return f"{self.name} {self.reach.predicate}"
        against = f"not clearly deeper than that of {RULE} ({self.rule.figure})"
        return f"{self.name} has a horizon of {self.reach.text}, {against}"


@dataclass(frozen=True)
class OneScore:
    dataset: str
    score: Score
    baseline: float
    habit: str  # completes "the score of ..."

    def sentence(self) -> str:
        against = f"against {percent(self.baseline)} for {self.habit}"
        return f"On {self.dataset}, {self.score.name} scores {self.score}, {against}."


@dataclass(frozen=True)
class NothingShared:
    dataset: str

    def sentence(self) -> str:
        return f"On {self.dataset}, no sample has been answered by every row, so none is ranked."


@dataclass(frozen=True)
class BestScore:
    dataset: str
    first: Score
    second: Score
    unsettled: list[str]  # the rows that the first is not shown to be ahead of
    rows: int

    def sentence(self) -> str:
        opening = f"On {self.dataset}, {self.first.name} scores {self.first}"
        if percent(self.first.accuracy.value) == percent(self.second.accuracy.value):
            tie = f"{opening}, as {self.second.name} does."
            others = [name for name in self.unsettled if name != self.second.name]
            if not others:
                return tie
            return f"{tie} {self._among_all}, no lead over {_some(others)} is settled either."
        second = share(Interval(self.second.accuracy.value, is_floor=self.second.accuracy.is_floor))
        scores = f"{opening}, and {self.second.name} is next with {second}."
        if self.unsettled and self.rows > 2:
            return f"{scores} {self._among_all}, that lead is not settled against {_some(self.unsettled)}."
        return f"{scores} {_settled(self)}"

    @property
    def _among_all(self) -> str:
        """The leaderboard corrects for every pair of rows. `compare` tests fewer, and so may tell two of them apart."""
        return f"With all {self.rows:,} rows compared at once"


@dataclass(frozen=True)
class BestHorizon:
    dataset: str
    first: Depth
    second: Depth | None  # None where no other row has a horizon
    unsettled: list[str]
    rows: int

    def sentence(self) -> str:
        if self.second is None:
            return f"On {self.dataset}, {self.first}."
        return f"On {self.dataset}, {self.first}. Next, {self.second}. {_settled(self)}"


@dataclass(frozen=True)
class HorizonRange:
    dataset: str
    deepest: Depth
    shallowest: Depth | None  # None where only one row has a horizon

    def sentence(self) -> str:
        if self.shallowest is None:
            return f"As k grows, {self.deepest}."
        return f"As k grows, {self.deepest}; at the other end, {self.shallowest}."


@dataclass(frozen=True)
class NoHorizon:
    dataset: str
    rows: list[Depth]  # which all lack one for the same reason

    def sentence(self) -> str:
        first, *others = self.rows
        same = f" The same holds for {_some([row.name for row in others])}." if others else ""
        return f"On {self.dataset}, {first}.{same}"


@dataclass(frozen=True)
class Effect:
    model: str
    size: float  # in accuracy, or as a ratio of horizons
    is_settled: bool


@dataclass(frozen=True)
class StrategyEffect:
    dataset: str
    strategy: str
    against: str
    effects: list[Effect]
    is_ratio: bool

    def sentence(self) -> str:
        even = 1 if self.is_ratio else 0
        settled = sorted((effect for effect in self.effects if effect.is_settled), key=lambda effect: effect.size)
        gains = [effect for effect in settled if effect.size > even]
        losses = [effect for effect in reversed(settled) if effect.size < even]
        clauses = []
        for verb, group in (("gains", gains), ("loses", losses)):
            if group:
                clauses.append(f"{'multiplies the horizon by' if self.is_ratio else verb} {self._sizes(group)}")
        unsettled = [effect.model for effect in self.effects if not effect.is_settled]
        if unsettled:
            clauses.append(f"makes no settled difference for {_some(unsettled, 'model')}")
        return f"Against {self.against}, {self.strategy} {'; it '.join(clauses)}."

    def _sizes(self, group: list[Effect]) -> str:
        if len(group) <= _MOST_NAMED:
            return in_words([f"{self._size(effect)} for {effect.model}" for effect in group])
        least, most = group[0], group[-1]
        return f"from {self._size(least)} ({least.model}) to {self._size(most)} ({most.model}) for {len(group)} models"

    def _size(self, effect: Effect) -> str:
        if self.is_ratio:
            return times(effect.size)
        return f"{points(abs(effect.size)).removeprefix('+')} points"


@dataclass(frozen=True)
class TimesAsDeep:
    name: str
    other: str
    ratio: Interval
    is_settled: bool
    cost_ratio: float | None
    follow_steps: bool  # neither horizon is one that a rule which follows no chain could match

    def sentence(self) -> str:
        factor, span = times(self.ratio.value), ratio_span(self.ratio)
        said = f"{self.name} follows {factor} times as many steps as {self.other} ({span})"
        if not self.follow_steps:
            said = f"{self.name} has {factor} times as deep a horizon as {self.other} ({span})"
        if self.cost_ratio:
            said += f", at {times(self.cost_ratio)} times the cost of a reply"
        return f"{said}." if self.is_settled else f"{said}. That difference in depth is not settled."


@dataclass(frozen=True)
class GivingUp:
    names: list[str]

    def sentence(self) -> str:
        if len(self.names) == 1:
            return f"{self.names[0]} gives up: its replies get shorter as k grows."
        return f"{_some(self.names, 'row')} give up: their replies get shorter as k grows."


@dataclass(frozen=True)
class OutOfRoom:
    name: str
    limit: str  # output_limit or context
    cut: int
    replies: int
    from_k: int | None

    def sentence(self) -> str:
        depth = "" if self.from_k is None else f", from k = {self.from_k:,} on"
        return (
            f"{self.name} reached {_LIMITS[self.limit]} before answering in {self.cut:,} of its {self.replies:,} "
            f"replies{depth}. These count as wrong."
        )


@dataclass(frozen=True)
class Spending:
    replies: int  # that are scored
    usd: float | None  # of the replies that have a price
    is_whole: bool  # every reply has one
    lost_usd: float  # may have gone on calls that brought no reply

    def sentence(self) -> str:
        said = f"These results rest on {self.replies:,} {'reply' if self.replies == 1 else 'replies'}"
        if self.usd:
            said += f", which cost {'' if self.is_whole else 'at least '}{dollars(self.usd)} when they were bought"
        if self.lost_usd:
            said += f". About {dollars(self.lost_usd)} more may have gone on calls that brought no reply"
        return f"{said}."


@dataclass(frozen=True)
class Statement:
    """Text with no figure that a table also gives."""

    text: str

    def sentence(self) -> str:
        return self.text


def _settled(lead: BestScore | BestHorizon) -> str:
    if not lead.unsettled:
        return "That lead is settled."
    if lead.rows == 2:
        return "That lead is not settled."
    return f"That lead is not settled against {_some(lead.unsettled)}."


def _some(names: list[str], noun: str = "other") -> str:
    return in_words(names) if len(names) <= _MOST_NAMED else counted(len(names), noun)
