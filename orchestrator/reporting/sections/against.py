"""This sweep against an earlier one, sample by sample."""

from collections.abc import Iterator

from orchestrator.analysis.two_sweeps import Flip, compare_sweeps
from orchestrator.reporting.blocks import Block, Column, Finding, Table, link_to, varying
from orchestrator.reporting.differences import MOST_CONCLUSIONS, Conclusion, differences_table
from orchestrator.reporting.formats import NAME, TEXT
from orchestrator.reporting.section import Section, Subject, lead
from orchestrator.units import grouped

_MOST_FLIPS = 20


def _blocks(subject: Subject) -> Iterator[Block]:
    if subject.earlier is None:
        return
    name = subject.results.sweep.name
    found = compare_sweeps(subject.results, subject.earlier)
    overall = [row for row in found.differences if row.all_k]
    if len(overall) <= MOST_CONCLUSIONS:
        yield from (Finding("difference", Conclusion(row)) for row in overall)
    shown = [row for row in found.differences if row.all_k or (subject.choices.each_k and row.k is not None)]
    for dataset, group in grouped(shown, lambda row: row.dataset).items():
        yield differences_table(f"{name} against {subject.earlier.sweep.name} on {dataset}", group)
    if found.flipped:
        yield _flips(name, found.flipped)


def _flips(name: str, flipped: list[Flip]) -> Table:
    lost = sum(flip.score_a < flip.score_b for flip in flipped)
    caption = f"{name} lost {lost:,} and gained {len(flipped) - lost:,}."
    if len(flipped) > _MOST_FLIPS:
        caption += f" These are the first {_MOST_FLIPS}. `compare --json` and the REST API list them all."
    settings = [
        Column("Data set", NAME, "dataset"),
        Column("Model", NAME, "model"),
        Column("Strategy", NAME, "strategy"),
    ]
    columns = [
        *varying(settings, flipped),
        Column("Sample", NAME, "sample_id"),
        Column("Now", TEXT, lambda flip: "right" if flip.score_a > 0.5 else "wrong"),
    ]
    shown = flipped[:_MOST_FLIPS]
    return Table.of("Samples that flipped", caption, shown, columns, lambda row: link_to(row, sample_id=row.sample_id))


AGAINST = Section(
    name="against",
    topic="compare",
    place=-10,
    blocks=_blocks,
    applies=lambda subject: subject.earlier is not None,
    level=lead,
)
