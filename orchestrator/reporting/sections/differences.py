"""Whether two models, strategies or name sets differ."""

from collections.abc import Iterator
from typing import cast, get_args

from orchestrator.analysis.comparison import PLURALS, compare, later_first
from orchestrator.analysis.design import design
from orchestrator.analysis.horizon_ratios import HorizonRatio, horizon_ratios
from orchestrator.analysis.results import Compared
from orchestrator.reporting.blocks import Block, Column, Finding, Link, Table, link_to, varying
from orchestrator.reporting.common import finds_horizons, has_several_rows
from orchestrator.reporting.differences import (
    MOST_CONCLUSIONS,
    SETTLED,
    WITHIN_NOISE,
    Conclusion,
    differences_table,
    times_as_deep,
)
from orchestrator.reporting.formats import NAME, RATIO, TEXT, TIMES, Interval
from orchestrator.reporting.section import Section, Subject
from orchestrator.stats.intervals import SIGNIFICANT
from orchestrator.units import grouped


def _blocks(subject: Subject) -> Iterator[Block]:
    results, choices = subject.results, subject.choices
    if choices.compared is None or choices.compared in get_args(Compared):
        yield from _paired(subject)
    ratios = horizon_ratios(results, choices.a, choices.b, compared=choices.compared)
    if len(ratios) <= MOST_CONCLUSIONS:
        for row in ratios:
            if figures := times_as_deep(results, row):
                yield Finding("ratio", figures)
    yield from _ratio_tables(ratios)


def _paired(subject: Subject) -> Iterator[Block]:
    results, choices = subject.results, subject.choices
    found = compare(results, choices.a, choices.b, compared=cast(Compared | None, choices.compared))
    if choices.a is None:
        found = later_first(results, found)
    overall = [row for row in found if row.all_k]
    if finds_horizons(subject):  # each row was asked at its own k, so it is their horizons that are compared
        overall = [row for row in overall if row.compared == "name_set"]
    if len(overall) <= MOST_CONCLUSIONS:
        yield from (Finding("difference", Conclusion(row)) for row in overall)
    shown = [row for row in found if row.k is not None and choices.each_k] + overall
    for (dataset, compared), group in grouped(shown, lambda row: (row.dataset, row.compared)).items():
        yield differences_table(f"Paired differences between {PLURALS[compared]} on {dataset}", group)


def _ratio_tables(found: list[HorizonRatio]) -> Iterator[Table]:
    for (dataset, compared), group in grouped(found, lambda row: (row.dataset, row.compared)).items():
        settings = [Column("Model", NAME, "model"), Column("Strategy", NAME, "strategy")]
        columns = [
            Column("A", NAME, "a"),
            Column("B", NAME, "b"),
            *varying(settings, group),
            Column("A / B (95% interval)", RATIO, lambda row: Interval.of(row.ratio, row)),
        ]
        if any(row.cost_ratio for row in group):
            columns.append(Column("Cost of a reply, A / B", TIMES, "cost_ratio"))
        columns.append(Column("Reading", TEXT, _reading))
        caption = "Readings are corrected by Holm's method over all pairs. Each interval stands alone."
        if any(row.ratio is None for row in group):
            caption += " There is no ratio where a horizon lies outside the k that were asked."
        yield Table.of(
            f"Ratios of horizons between {PLURALS.get(compared, f'values of {compared}')} on {dataset}",
            caption,
            group,
            columns,
            _link,
        )


def _reading(row: HorizonRatio) -> str:
    if row.distinguishable_holm:
        return SETTLED
    return "unanswered calls could overturn it" if row.p_holm < SIGNIFICANT else WITHIN_NOISE


def _link(row: HorizonRatio) -> Link:
    return link_to(row, **{row.compared: [row.a, row.b]}) if row.compared in PLURALS else link_to(row, dataset=None)


def _applies(subject: Subject) -> bool:
    return has_several_rows(subject) or any(shape.name_sets > 1 for shape in design(subject.results).datasets)


DIFFERENCES = Section(name="differences", topic="compare", place=20, blocks=_blocks, applies=_applies)
