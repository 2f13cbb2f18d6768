"""One data set against another."""

from collections.abc import Iterator
from dataclasses import replace

from orchestrator.analysis import rows
from orchestrator.analysis.design import design
from orchestrator.analysis.results import Results
from orchestrator.analysis.shared_samples import scored_rows_of, shared_scores
from orchestrator.reporting.blocks import Block, Chart
from orchestrator.reporting.common import ACCURACY, BARS, STEPS, accuracy_point, has_overall
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Section, Subject
from orchestrator.units import grouped, listing


def _blocks(subject: Subject) -> Iterator[Block]:
    results = subject.results
    scored = [row for row in results.accuracy() if row.accuracy is not None]
    names = Names(scored)
    stepped = grouped((row for row in scored if row.k is not None), lambda row: row.dataset)
    if len(stepped) < 2:
        return
    shared_ks = sorted(set.intersection(*({row.k or 0 for row in cells} for cells in stepped.values())))
    if shared_ks and has_overall(subject):
        cells = _on_shared_k(results, shared_ks)
        points = [accuracy_point(results, row, row=names(row), series=row.dataset) for row in cells]
        caption = f"On the k that they share ({listing(shared_ks)}), each with the same weight. {BARS}"
        if points:
            yield Chart("One data set against another", caption, "intervals", points, ACCURACY)
    points = [
        accuracy_point(results, row, panel=names(row), series=dataset, x=row.k)
        for dataset, cells in stepped.items()
        for row in cells
    ]
    yield Chart("One data set against another, by k", BARS, "curves", points, ACCURACY, STEPS)


def _on_shared_k(results: Results, ks: list[int]) -> list[rows.Accuracy]:
    found = []
    for scores in shared_scores(scored_rows_of(results), equal_k=True, ks=ks).values():
        for index, scored in enumerate(scores.scored_rows if scores.samples else ()):
            accuracy, low, high = scores.accuracy(index)
            found.append(replace(scored.overall, accuracy=accuracy, ci_low=low, ci_high=high, done=scores.samples))
    return found


def _applies(subject: Subject) -> bool:
    """Data sets with no k have only their accuracies to compare, which the results open with."""
    return sum(bool(shape.ks) for shape in design(subject.results).datasets) > 1


DATASETS = Section(name="datasets", topic="compare", place=30, blocks=_blocks, applies=_applies, in_paper=True)
