"""Paired differences as they are written, whether of models, strategies, name sets or sweeps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from orchestrator.analysis.comparison import Comparison, swapped
from orchestrator.analysis.horizon_ratios import HorizonRatio
from orchestrator.analysis.horizons import horizons
from orchestrator.analysis.results import Results
from orchestrator.analysis.two_sweeps import SweepComparison
from orchestrator.reporting.blocks import Column, Link, Table, link_to, varying
from orchestrator.reporting.findings import TimesAsDeep
from orchestrator.reporting.formats import COUNT, CUT_MARK, GAP, NAME, PERCENT, TEXT, Interval, gap, percent, points
from orchestrator.reporting.horizon_words import unbeaten_rule
from orchestrator.units import counted

SETTLED = "distinguishable"
WITHIN_NOISE = "within noise"
MOST_CONCLUSIONS = 4  # with more differences than this, only their table is shown

_DOUBTS = {"max_tokens": "cut off by max_tokens", "unasked": "unanswered calls could overturn it"}


@dataclass(frozen=True)
class Conclusion:
    row: Comparison

    def sentence(self) -> str:
        row = self.row
        shared = counted(row.samples, "pair" if row.compared == "name_set" else "sample")
        bounds = "no interval from one cluster"
        if row.ci_low is not None and row.ci_high is not None:
            bounds = f"95% interval {points(row.ci_low)} to {points(row.ci_high)}"
        a, b = sides(row)
        return (
            f"{a} scores {percent(row.accuracy_a)} and {b} {percent(row.accuracy_b)} on the {shared} that both "
            f"finished, a difference of {points(row.difference)} points ({bounds}). {self._verdict()}"
        )

    def _verdict(self) -> str:
        row = self.row
        ahead, behind = sides(row) if row.difference > 0 else sides(row)[::-1]
        if row.distinguishable_holm:
            return f"{ahead} is ahead: this is distinguishable from noise."
        if row.doubt == "max_tokens":
            cut = (row if row.difference > 0 else swapped(row)).truncated_share_b
            return f"This may measure max_tokens, which cut off {percent(cut)} of {behind}'s replies."
        if row.doubt:
            return "This is not settled: calls that overflowed or were filtered could overturn it."
        if row.distinguishable:
            return f"Among {row.family}, this is not distinguishable from noise."
        if reading(row) == WITHIN_NOISE:
            return "This is not distinguishable from noise."
        return "Too few independent samples differ, so this is not distinguishable from noise."


def times_as_deep(results: Results, row: HorizonRatio) -> TimesAsDeep | None:
    ratio = Interval.of(row.ratio, row)
    if ratio is None:
        return None
    if row.compared == "model":
        a, b = row.a, row.b
    elif row.compared == "strategy":
        a, b = f"{row.model} ({row.a})", f"under {row.b}"
    else:
        a, b = f"With {row.compared} {row.a}, {row.model}", f"with {row.b}"
    models = {row.a, row.b} if row.compared == "model" else {row.model}
    theirs = [each for each in horizons(results) if each.model in models and each.dataset == row.dataset]
    follow_steps = not any(unbeaten_rule(results, each) for each in theirs)
    return TimesAsDeep(a, b, ratio, row.distinguishable_holm, row.cost_ratio, follow_steps)


def sides(row: Comparison) -> tuple[str, str]:
    if not isinstance(row, SweepComparison):
        return row.a, row.b
    settings = ((row.model, row.model_b), (row.strategy, row.strategy_b))
    differing = [(ours, theirs) for ours, theirs in settings if ours != theirs]
    if not differing:
        return row.a, row.b
    ours, theirs = (", ".join(map(str, names)) for names in zip(*differing, strict=True))
    return f"{row.a} ({ours})", f"{row.b} ({theirs})"


def reading(row: Comparison) -> str:
    if row.doubt:
        return _DOUBTS[row.doubt]
    if row.distinguishable_holm:
        return SETTLED
    excludes_zero = row.ci_low is None or row.ci_high is None or row.ci_low > 0 or row.ci_high < 0
    return "too few to tell" if excludes_zero and not row.distinguishable else WITHIN_NOISE


def difference_of(row: Comparison) -> Interval:
    return Interval(row.difference, row.ci_low, row.ci_high)


def marked_gap(row: Comparison) -> str:
    return gap(difference_of(row)) + (CUT_MARK if row.truncated else "")


def link_to_sides(row: Comparison) -> Link:
    if row.compared in ("model", "strategy"):
        return link_to(row, **{row.compared: [row.a, row.b]}, only="disagree")
    return link_to(row)


def differences_table(title: str, found: Sequence[Comparison]) -> Table:
    """A table of differences, without the columns that are the same throughout. `title` should name those."""
    naming = [
        Column("A", NAME, lambda row: sides(row)[0]),
        Column("B", NAME, lambda row: sides(row)[1]),
        *varying(_SETTINGS, found),
    ]
    figures = [
        Column("A scores", PERCENT, "accuracy_a"),
        Column("B scores", PERCENT, "accuracy_b"),
        Column("A - B (95% interval)", GAP, difference_of),
        Column("Pairs", COUNT, "samples"),
        Column("Reading", TEXT, lambda row: reading(row) + (CUT_MARK if row.truncated else "")),
    ]
    caption = f"In percentage points, on the samples that both finished. {_families(found)}"
    return Table.of(title, caption, found, naming + figures, link_to_sides)


def _families(found: Iterable[Comparison]) -> str:
    families = "; ".join(dict.fromkeys(row.family for row in found))
    return f"Readings are corrected by Holm's method within a family ({families}). Each interval stands alone."


_SETTINGS = (
    Column("Model", NAME, "model"),
    Column("Strategy", NAME, "strategy"),
    Column("k", NAME, lambda row: "all" if row.all_k else row.k),
)
