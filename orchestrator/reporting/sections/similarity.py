"""How closely replies follow the ground-truth sentence."""

from collections.abc import Iterator
from typing import cast

from orchestrator.analysis.design import design
from orchestrator.analysis.results import Measure
from orchestrator.reporting.blocks import Axis, Block, Caution, Chart, Table
from orchestrator.reporting.common import BOXES, box_point, over_all_k, quantile_columns
from orchestrator.reporting.formats import SCORE
from orchestrator.reporting.names import METRIC_NAMES, Names
from orchestrator.reporting.section import Section, Subject

_ABOUT = "Similarity to the ground-truth sentence measures form, not truth."


def _blocks(subject: Subject) -> Iterator[Block]:
    results = subject.results
    measured = {name: over_all_k(results.distribution(cast(Measure, metric))) for metric, name in METRIC_NAMES.items()}
    for dataset in sorted({dataset for by_dataset in measured.values() for dataset in by_dataset}):
        by_metric = {metric: by_dataset[dataset] for metric, by_dataset in measured.items() if dataset in by_dataset}
        names = Names(row for cells in by_metric.values() for row in cells)
        points = [box_point(row, names, SCORE, metric) for metric, cells in by_metric.items() for row in cells]
        yield Chart(
            f"Format adherence on {dataset}", f"{_ABOUT} {BOXES}", "boxes", points, Axis("Similarity", "linear")
        )
        for metric, cells in by_metric.items():
            yield Table.of(f"{metric} on {dataset}", _ABOUT, cells, names.columns + quantile_columns(SCORE))
    for row in results.unavailable_metrics():
        yield Caution("metric_unavailable", f"{METRIC_NAMES.get(row.metric, row.metric)} is unavailable: {row.reason}")


def _applies(subject: Subject) -> bool:
    return design(subject.results).reply_traits.similarity or bool(subject.results.unavailable_metrics())


SIMILARITY = Section(name="similarity", topic="format", blocks=_blocks, applies=_applies, shows_scores=False)
