"""How long replies took."""

from collections.abc import Iterator

from orchestrator.analysis.design import design
from orchestrator.reporting.blocks import Axis, Block, Chart, Table
from orchestrator.reporting.common import BOXES, box_point, over_all_k, quantile_columns
from orchestrator.reporting.formats import TIME
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Section, Subject

_ABOUT = "Response time depends on the provider and its load as much as on the model."


def _blocks(subject: Subject) -> Iterator[Block]:
    for dataset, cells in over_all_k(subject.results.distribution("latency_ms")).items():
        title, names = f"Response time on {dataset}", Names(cells)
        points = [box_point(row, names, TIME) for row in cells]
        yield Chart(title, f"{_ABOUT} {BOXES}", "boxes", points, Axis("Milliseconds", "log"))
        yield Table.of(title, _ABOUT, cells, names.columns + quantile_columns(TIME))


LATENCY = Section(
    name="latency",
    topic="cost",
    place=10,
    blocks=_blocks,
    applies=lambda subject: design(subject.results).reply_traits.latency,
    shows_scores=False,
)
