"""Accuracy at each k: a small chart for each model, and the table behind them."""

from collections.abc import Iterator
from dataclasses import replace

from orchestrator.analysis import rows
from orchestrator.analysis.baselines import strongest_baselines
from orchestrator.analysis.horizons import over_several_k
from orchestrator.analysis.results import Results
from orchestrator.reporting.blocks import Block, Chart, Column, Point, Table, link_to
from orchestrator.reporting.common import (
    ACCURACY,
    BARS,
    STEPS,
    accuracy_column,
    accuracy_point,
    has_several_k,
    samples_column,
)
from orchestrator.reporting.formats import NAME, PERCENT, percent
from orchestrator.reporting.horizon_words import ShownHorizon
from orchestrator.reporting.section import Section, Subject, main
from orchestrator.units import grouped


def _blocks(subject: Subject) -> Iterator[Block]:
    results = subject.results
    scored = [row for row in results.accuracy() if not row.all_k and row.accuracy is not None]
    for dataset, cells in grouped(scored, lambda row: row.dataset).items():
        if all(row.k is None for row in cells):
            continue
        yield _chart(results, dataset, [row for row in cells if row.k is not None])
        by_strategy = grouped(cells, lambda row: row.strategy)
        for strategy, its in by_strategy.items():
            yield _table(results, f"Accuracy by k on {dataset}, {strategy}", its)


def _chart(results: Results, dataset: str, cells: list[rows.Accuracy]) -> Chart:
    baselines = strongest_baselines(results)
    by_model = grouped(cells, lambda row: row.model)
    points = []
    habits = set()
    for model in results.in_order(by_model):
        points += [accuracy_point(results, row, panel=model, series=row.strategy, x=row.k) for row in by_model[model]]
        for k in sorted({row.k or 0 for row in by_model[model]}):
            baseline = baselines[dataset, k, False]
            habits.add(baseline.habit)
            note = f"{baseline.habit}: {percent(baseline.accuracy)}"
            points.append(Point(value=baseline.accuracy, x=k, panel=model, role="guide", note=note))
    caption = f"{BARS} The dashed line is the score of {' or '.join(sorted(habits))}."
    for found in over_several_k(results).get(dataset, []):
        if found.horizon is None:
            continue
        place = Point(value=None, panel=found.model, series=found.strategy)
        points += [replace(place, role="fit", x=k, value=accuracy) for k, accuracy in found.curve]
        place = replace(place, low=found.ci_low or found.k_min, high=found.ci_high or found.k_max)
        note = f"horizon {ShownHorizon.of(found).text}"
        points.append(replace(place, role="horizon", x=found.horizon, value=found.threshold, note=note))
    if any(point.role == "horizon" for point in points):
        caption += " A curve is the fit near the horizon, and the level bar on it the horizon's interval."
    return Chart(f"Accuracy against k on {dataset}", caption, "curves", points, ACCURACY, STEPS)


def _table(results: Results, title: str, cells: list[rows.Accuracy]) -> Table:
    def baseline(line: list[rows.Accuracy]) -> float:
        return strongest_baselines(results)[line[0].dataset, line[0].k, False].accuracy

    return Table.pivot(
        title,
        "With 95% intervals. The baseline is the best that we know how to score without following a chain.",
        sorted(cells, key=lambda row: (row.k is None, row.k)),
        [Column("k", NAME, lambda row: "none" if row.k is None else row.k)],
        Column("Model", NAME, "model"),
        order=results.in_order(row.model for row in cells),
        figure=accuracy_column(results),
        totals=[samples_column(), Column("Baseline", PERCENT, baseline)],
        link=link_to,
    )


BY_K = Section(name="by_k", topic="accuracy", place=10, blocks=_blocks, applies=has_several_k, level=main)
