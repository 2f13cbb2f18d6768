"""A horizon as it is written, in a cell and in a sentence. No figure stands without its interval."""

from dataclasses import dataclass
from typing import Literal, Self

from orchestrator.analysis.baselines import beats_rule, rule_horizons
from orchestrator.analysis.horizons import SeriesHorizon
from orchestrator.analysis.results import Results
from orchestrator.reporting.formats import CUT_MARK, ColumnType, percent, steps
from orchestrator.stats.horizon import NEAR_HALF, Horizon

Status = Literal["found", "above", "below", "cut_off", "thought"]

LIMITS = {"context": "its context", "output_limit": "its output limit"}


@dataclass(frozen=True)
class Measured:
    k: int
    accuracy: float
    replies: int


@dataclass(frozen=True)
class ShownHorizon:
    """A horizon, or the reason that there is none, with the ways to write it."""

    status: Status
    value: float | None
    low: float | None
    high: float | None
    k_min: int
    k_max: int
    threshold: float
    ended_by: str | None = None  # a limit of the model's own
    against: Measured | None = None  # of the k that lie on the wrong side of the threshold for a bound, the worst
    is_edge_against: bool = False  # the k that names the bound is one of them

    @classmethod
    def of(cls, found: Horizon) -> Self:
        status: Status = found.bound or "found"
        if found.truncated:
            status = "cut_off"
        elif found.thought:
            status = "thought"
        against = []
        if found.bound and isinstance(found, SeriesHorizon):
            side = 1 if found.bound == "above" else -1
            measured = [Measured(point.k, point.accuracy, point.calls) for point in found.points if point.k]
            against = [point for point in measured if side * (point.accuracy - found.threshold) <= 0]
            against.sort(key=lambda point: side * point.accuracy)
        edge = found.k_max if found.bound == "above" else found.k_min
        return cls(
            status,
            found.horizon,
            found.ci_low,
            found.ci_high,
            found.k_min,
            found.k_max,
            found.threshold,
            ended_by=found.ended_by,
            against=next(iter(against), None),
            is_edge_against=any(point.k == edge for point in against),
        )

    @property
    def figure(self) -> str:
        """The horizon with no interval, for a field that has one beside it."""
        if self.value is not None:
            return steps(self.value)
        if self.status == "cut_off":
            return "cut off by max_tokens"
        if self.status == "thought":
            return "none: it reasoned"
        if self.is_edge_against:
            return "unclear"
        return f"above {self.k_max:,}" if self.status == "above" else f"below {self.k_min:,}"

    @property
    def span(self) -> str:
        """The 95% interval, which is open where it leaves the k that were asked."""
        if self.low and self.high:
            return f"{steps(self.low)}–{steps(self.high)}"
        if self.low:
            return f"{steps(self.low)} or more"
        if self.high:
            return f"{steps(self.high)} or less"
        return "any k"

    @property
    def text(self) -> str:
        if self.status == "cut_off":
            return self.figure + CUT_MARK
        if self.status == "thought" or not self._needs_span:
            return self.figure
        return f"{self.figure} ({self.span})"

    @property
    def short_text(self) -> str:
        """The figure, with its interval only if that is open at one end, which fields beside it would not show."""
        return self.text if self.value is not None and not (self.low and self.high) else self.figure

    @property
    def predicate(self) -> str:
        """The rest of a sentence that starts with the model's name."""
        if self.status == "cut_off":
            return "has no horizon, as max_tokens cut its replies off"
        if self.status == "thought":
            return "has no horizon, as it reasoned though it was asked not to"
        ending = f", where {LIMITS[self.ended_by]} ends it" if self.ended_by else ""
        if self.value is not None:
            return f"follows about {steps(self.value)} steps (95% interval {self.span}){ending}"
        if self.against:
            point = self.against
            seen = f"scores {percent(point.accuracy)} at k = {point.k:,} (n = {point.replies:,})"
            if self.is_edge_against:
                return f"has no clear horizon from k = {self.k_min:,} to {self.k_max:,}, and {seen}"
            edge = self.k_max if self.status == "above" else self.k_min
            return f"is {self.status} {threshold_text(self.threshold)} at k = {edge:,}{ending}, but {seen}"
        if self._needs_span:
            ending += f", but that is not sure (95% interval of its horizon: {self.span})"
        if self.status == "above":
            return f"stays above {threshold_text(self.threshold)} as far as k = {self.k_max:,}{ending}"
        return f"is below {threshold_text(self.threshold)} already at k = {self.k_min:,}{ending}"

    @property
    def _needs_span(self) -> bool:
        """A bound whose interval says no more than it does can stand alone."""
        if self.status == "above":
            return self.low != self.k_max
        if self.status == "below":
            return self.high != self.k_min
        return True


HORIZON = ColumnType("horizon", lambda horizon: horizon.text)


def unbeaten_rule(results: Results, row: SeriesHorizon) -> ShownHorizon | None:
    """The horizon of the best rule that follows no chain, unless this row's is clearly deeper."""
    rule = rule_horizons(results).get(row.dataset)
    return None if rule is None or beats_rule(row, rule) else ShownHorizon.of(rule)


def threshold_text(threshold: float) -> str:
    return percent(threshold).replace(".0%", "%")


def definition(row: SeriesHorizon) -> str:
    """What a horizon is on this row's data set."""
    said = f"The horizon is the number of steps, k, at which accuracy falls through {threshold_text(row.threshold)}"
    if row.threshold > 0.5:
        return f"{said}, half way up from the {threshold_text(row.chance)} that guessing scores."
    return f"{said}."


def warnings(row: SeriesHorizon) -> dict[str, str]:
    """What to know before quoting this horizon, by the kind of caution."""
    who = f"{row.model} on {row.dataset}, {row.strategy}"
    found = {}
    if row.threshold == 0.5 and row.chance >= NEAR_HALF:
        found["guessable"] = (
            f"On {row.dataset}, guessing or one fixed answer scores {percent(row.chance)}. That is too high to "
            "correct for, so a horizon there shows no reasoning."
        )
    if row.recovers_at:
        found["rises"] = (
            f"{who}: accuracy is under {threshold_text(row.threshold)} at k = {row.dips_at:,} but over it at "
            f"k = {row.recovers_at:,}, so no one k describes it."
        )
    if row.truncated:
        found["max_tokens"] = f"{who}: max_tokens cut off replies near the horizon."
    return found
