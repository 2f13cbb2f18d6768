"""Accuracy split by each facet of the samples, or by whatever the reader names."""

from collections.abc import Iterator

from orchestrator.analysis import rows
from orchestrator.analysis.design import design
from orchestrator.analysis.results import Results
from orchestrator.analysis.splits import Breakdown, split_by
from orchestrator.errors import InputError
from orchestrator.model.twins import FACET
from orchestrator.reporting.blocks import Block, Caution, Chart, Column, Link, Table, link_to
from orchestrator.reporting.common import (
    ACCURACY,
    BARS,
    NO_VALUE,
    accuracy_column,
    accuracy_point,
    has_overall,
    over_all_k,
    scored_over_all_k,
)
from orchestrator.reporting.formats import COUNT, NAME, PERCENT
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Section, Subject
from orchestrator.units import grouped

_MOST_VALUES = 30
_FILTERS = {"relation": "expected", "label": "expected", "verdict": "verdict", "name_set": "name_set"}


def _blocks(subject: Subject) -> Iterator[Block]:
    results = subject.results
    if subject.choices.by is not None:
        yield from _tables(subject, split_by(results, subject.choices.by))
        return
    for dataset, facet in _facets(results):
        cells = scored_over_all_k(results.accuracy_by_facet(facet)).get(dataset)
        if cells:
            yield _chart(results, dataset, facet, cells)


def _facets(results: Results) -> list[tuple[str, str]]:
    """The data sets and facets that have two values or more. Twins have a section of their own."""
    values = grouped(results.facet_values(), lambda row: (row.dataset, row.facet))
    return [key for key, its in values.items() if len(its) > 1 and not (key[1] == FACET and results.has_twins())]


def _chart(results: Results, dataset: str, facet: str, cells: list[rows.Accuracy]) -> Chart:
    by_value = grouped(cells, lambda row: row.part)
    commonest = sorted(by_value, key=lambda value: -max(row.samples for row in by_value[value]))[:_MOST_VALUES]
    names = Names(cells)
    points = [
        accuracy_point(results, row, _facet_link(facet, row), panel=names(row), row=row.part or NO_VALUE)
        for row in cells
        if row.part in commonest
    ]
    caption = BARS
    if design(results).has_several_k:
        caption += " Values may differ in their mix of k too."
    if len(commonest) < len(by_value):
        caption += f" The {len(commonest)} commonest of {len(by_value):,} values are shown."
    return Chart(f"Accuracy by {facet} on {dataset}", caption, "intervals", points, ACCURACY)


def _facet_link(facet: str, row: rows.Accuracy) -> Link:
    return link_to(row, facet=row.part and f"{facet}={row.part}")


def _tables(subject: Subject, split: Breakdown) -> Iterator[Block]:
    results = subject.results
    if not split.cells and results.coverage().done:
        raise InputError(f"No answered sample of '{results.sweep.name}' has a {split.title} to split by.")
    is_facet = any(row.facet == split.field for row in results.facet_values())

    def link(row: rows.Accuracy) -> Link:
        if is_facet:
            return _facet_link(split.field, row)
        if split.field in _FILTERS:
            return link_to(row, **{_FILTERS[split.field]: row.part})
        return link_to(row)

    if has_overall(subject):
        by_dataset = over_all_k(split.cells)
    else:
        by_dataset = grouped((row for row in split.cells if not row.all_k), lambda row: row.dataset)
    for dataset, cells in by_dataset.items():
        columns = [*Names(cells).columns, Column(split.title.capitalize(), NAME, lambda row: row.part or NO_VALUE)]
        if not has_overall(subject):
            columns.append(Column("k", NAME, "k"))
        columns += [accuracy_column(results), Column("Replies", COUNT, "done")]
        if any(row.failed for row in cells):
            columns.append(Column("Failed", COUNT, "failed"))
        caption = ""
        if has_overall(subject) and len({row.k for row in split.cells if not row.all_k and row.dataset == dataset}) > 1:
            columns.append(Column("k predicts", PERCENT, split.predicted.get))
            caption = "k predicts: the model's accuracy on all samples of the same k."
        yield Table.of(f"Accuracy by {split.title} on {dataset}", caption, cells, columns, link)
    if split.field == "name_set" and not results.differences("name_set"):
        text = "The two name sets have different stories here."
        yield Caution("unpaired_names", text, advice="`names: [common, wildcard]` tells each story both ways.")


def _applies(subject: Subject) -> bool:
    results = subject.results
    return (
        has_overall(subject) and any(shape.has_facets for shape in design(results).datasets) and bool(_facets(results))
    )


BY_FACET = Section(name="by_facet", topic="accuracy", place=20, blocks=_blocks, applies=_applies, in_paper=True)
