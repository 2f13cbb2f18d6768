"""A row for each account or backend of a model whose servers differ. No other section gives that model a score."""

from collections.abc import Iterator

from orchestrator.analysis.design import design
from orchestrator.analysis.horizons import measured_horizons_apart
from orchestrator.analysis.results import Results
from orchestrator.analysis.rows import Accuracy, series_of
from orchestrator.reporting.blocks import Block, Column, Table, link_to
from orchestrator.reporting.common import accuracy_column
from orchestrator.reporting.formats import COUNT
from orchestrator.reporting.horizon_words import HORIZON, ShownHorizon
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Section, Subject, lead
from orchestrator.store.servers import model_of
from orchestrator.units import grouped


def _blocks(subject: Subject) -> Iterator[Block]:
    results = subject.results
    overall = (row for row in results.accuracy_apart() if row.all_k)
    for dataset, cells in grouped(overall, lambda row: row.dataset).items():
        yield _table(results, dataset, cells)


def _table(results: Results, dataset: str, cells: list[Accuracy]) -> Table:
    horizons = {series: ShownHorizon.of(row) for series, row in measured_horizons_apart(results).items()}
    columns = Names(cells).columns
    if not design(results).finds_horizons:
        columns.append(accuracy_column(results))
    if any(series_of(row) in horizons for row in cells):
        columns.append(Column("Horizon (95% interval)", HORIZON, lambda row: horizons.get(series_of(row))))
    columns.append(Column("Replies", COUNT, "done"))
    caption = "Each server answered its own share of the samples."
    return Table.of(
        f"Servers that differ on {dataset}",
        caption,
        cells,
        columns,
        lambda row: link_to(row, model=model_of(row.model, row.part)),
    )


SERVERS = Section(
    name="servers",
    topic="findings",
    place=5,
    blocks=_blocks,
    applies=lambda subject: bool(subject.results.servers_apart()),
    level=lead,
)
