"""The rows that are one model at several efforts, and each model's size and training step."""

from dataclasses import dataclass
from itertools import pairwise

from orchestrator.analysis import rows
from orchestrator.analysis.results import Results, read_once
from orchestrator.analysis.usage import usage
from orchestrator.stats.lengths import length_ratio
from orchestrator.units import grouped

_LEVELS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
_ALIKE = 1.2  # a factor of length
_MOSTLY = 0.5


@dataclass(frozen=True)
class Variant:
    model: str  # the row's name, such as big@low
    base: str
    effort: str | int | None  # a level, or a thinking budget
    size: float | None = None
    step: int | None = None


@dataclass(frozen=True)
class SameLength:
    """Two efforts whose replies are shown to be about as long."""

    lower: rows.Series
    higher: rows.Series


@read_once
def variants(results: Results) -> dict[str, Variant]:
    """Every model of the sweep, by name."""
    found = {name: Variant(name, name, None) for name in results.names("model")}
    for entry in results.sweep.spec.get("models", []):
        if isinstance(entry, dict) and entry.get("name") in found:
            name, effort = entry["name"], entry.get("effort")
            found[name] = Variant(name, name.removesuffix(f"@{effort}"), effort, entry.get("size"), entry.get("step"))
    return found


def effort_steps(results: Results) -> list[tuple[rows.Series, rows.Series]]:
    """Each row that has results, with the row of the same model at the next effort up."""
    known = variants(results)
    answered = [row for row in results.accuracy() if row.all_k and row.done and known[row.model].effort is not None]
    steps: list[tuple[rows.Series, rows.Series]] = []
    for family in grouped(answered, lambda row: (row.dataset, row.strategy, known[row.model].base)).values():
        steps += pairwise(sorted(map(rows.series_of, family), key=lambda row: _order(known[row.model].effort)))
    return steps


def same_lengths(results: Results) -> list[SameLength]:
    found = []
    for lower, higher in effort_steps(results):
        ends = length_ratio(usage(results, higher).lengths, usage(results, lower).lengths)
        if ends and ends[0] > 1 / _ALIKE and ends[1] < _ALIKE:
            found.append(SameLength(lower, higher))
    return found


def thinking_though_off(results: Results) -> list[rows.Series]:
    known = variants(results)
    off = [rows.series_of(row) for row in results.accuracy() if row.all_k and known[row.model].effort == "none"]
    return [row for row in off if usage(results, row).reasoned > _MOSTLY * usage(results, row).replies]


def _order(effort: str | int | None) -> tuple[bool, int]:
    """A sort key for efforts. Thinking budgets come after levels."""
    if isinstance(effort, int):
        return True, effort
    return False, _LEVELS.index(effort) if effort in _LEVELS else len(_LEVELS)
