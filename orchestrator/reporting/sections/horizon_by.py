"""A horizon for each value of a facet."""

from collections.abc import Iterator

from orchestrator.analysis.horizons import SeriesHorizon, horizons_by
from orchestrator.analysis.results import Results
from orchestrator.reporting.blocks import Block, Chart, Column, Link, Table, link_to
from orchestrator.reporting.common import BARS, NO_VALUE, has_several_k
from orchestrator.reporting.depth_charts import HORIZON_AXIS, horizon_point
from orchestrator.reporting.formats import COUNT, NAME
from orchestrator.reporting.horizon_words import HORIZON, ShownHorizon
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Section, Subject, main
from orchestrator.store.horizons import DIFFICULTY_FACETS
from orchestrator.units import grouped


def _blocks(subject: Subject) -> Iterator[Block]:
    for facet in [subject.choices.by] if subject.choices.by else _varied(subject.results):
        found = horizons_by(subject.results, facet)
        for dataset, rows in grouped(found, lambda row: row.unsplit(facet)).items():  # noqa: B023
            yield from _of_dataset(f"Horizon by {facet} on {dataset}", facet, rows)


def _of_dataset(title: str, facet: str, found: list[SeriesHorizon]) -> Iterator[Block]:
    def link(row: SeriesHorizon) -> Link:
        return link_to(row, facet=row.value and f"{facet}={row.value}")

    names = Names(found)
    rows = [row for values in grouped(found, names).values() for row in values]
    points = [
        horizon_point(ShownHorizon.of(row), f"{names(row)}, {facet} {row.value or NO_VALUE}", link(row)) for row in rows
    ]
    yield Chart(title, BARS, "intervals", points, HORIZON_AXIS)
    columns = [
        *names.columns,
        Column(facet.capitalize(), NAME, lambda row: row.value or NO_VALUE),
        Column("Horizon (95% interval)", HORIZON, ShownHorizon.of),
        Column("Replies", COUNT, "calls"),
    ]
    yield Table.of(title, "", rows, columns, link)


def _varied(results: Results) -> list[str]:
    by_facet = grouped(results.facet_values(), lambda row: row.facet)
    return [facet for facet in DIFFICULTY_FACETS if len({row.value for row in by_facet.get(facet, [])}) > 1]


def _applies(subject: Subject) -> bool:
    return has_several_k(subject) and bool(_varied(subject.results))


HORIZON_BY = Section(name="horizon_by", topic="horizon", place=5, blocks=_blocks, applies=_applies, level=main)
