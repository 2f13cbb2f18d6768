"""Accuracy on each label of a closed set, and how far that is from what its k predict."""

from collections.abc import Iterator
from dataclasses import replace

from orchestrator.analysis import rows
from orchestrator.analysis.design import design
from orchestrator.analysis.results import Results
from orchestrator.analysis.splits import predicted_from_k
from orchestrator.reporting.blocks import Axis, Block, Chart, Column, Link, Point, Table, link_to
from orchestrator.reporting.common import (
    ACCURACY,
    BARS,
    accuracy_column,
    accuracy_point,
    has_overall,
    samples_column,
    scored_over_all_k,
)
from orchestrator.reporting.formats import NAME, Interval, gap, percent
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Section, Subject
from orchestrator.units import grouped

_MOST_LABELS = 30
_RESIDUAL = Axis("Points above what k predicts", "points")


def _blocks(subject: Subject) -> Iterator[Block]:
    results = subject.results
    predicted = predicted_from_k(results, results.accuracy("label"))
    shapes = {shape.name: shape for shape in design(results).datasets}
    for dataset, cells in scored_over_all_k(results.accuracy("label")).items():
        by_label = grouped(cells, lambda row: row.part or "")
        labels = sorted(by_label, key=lambda label: (-max(row.samples for row in by_label[label]), label))
        shown = [row for label in labels[:_MOST_LABELS] for row in by_label[label]]
        cut = ""
        if len(labels) > _MOST_LABELS:
            cut = f" The {_MOST_LABELS} commonest of {len(labels):,} labels are shown."
        noun = "relation" if shapes[dataset].has_closed_kind else "label"
        names = Names(cells)
        plain = [accuracy_point(results, row, _link(row), panel=names(row), row=row.part) for row in shown]
        title = f"Accuracy by {noun} on {dataset}"
        if len(shapes[dataset].ks) > 1:
            caption = (
                f"Accuracy on each {noun}, less what the model scores on all at the same k. Some come only at high k, "
                f"so plain accuracy would blame the {noun} for the depth. {BARS}{cut}"
            )
            residuals = [_residual(point, predicted[row]) for point, row in zip(plain, shown, strict=True)]
            yield Chart(f"{title}, beyond what k predicts", caption, "intervals", residuals, _RESIDUAL)
        yield Chart(title, BARS + cut, "intervals", plain, ACCURACY)
        yield _table(results, title, f"With 95% intervals.{cut}", noun, shown)


def _residual(plain: Point, predicted: float) -> Point:
    value, low, high = (None if end is None else end - predicted for end in (plain.value, plain.low, plain.high))
    label = gap(Interval(value or 0, low, high))
    note = f"{plain.note}; its k predict {percent(predicted)}"
    return replace(plain, value=value, low=low, high=high, label=label, note=note)


def _table(results: Results, title: str, caption: str, noun: str, cells: list[rows.Accuracy]) -> Table:
    down, across = Column(noun.capitalize(), NAME, "part"), Column("Model", NAME, Names(cells))
    figure = accuracy_column(results)
    return Table.pivot(title, caption, cells, [down], across, figure=figure, totals=[samples_column()], link=_link)


def _link(row: rows.Accuracy) -> Link:
    return link_to(row, expected=row.part)


def _applies(subject: Subject) -> bool:
    found = design(subject.results)
    return has_overall(subject) and found.reply_traits.incorrect and found.has_closed_labels


BY_RELATION = Section(name="by_relation", topic="errors", place=20, blocks=_blocks, applies=_applies)
