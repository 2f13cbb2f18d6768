"""How each row's replies ended."""

from collections.abc import Iterator
from functools import partial
from typing import get_args

from orchestrator.analysis import rows
from orchestrator.analysis.design import design
from orchestrator.reporting.blocks import Block, Column, Table, link_to
from orchestrator.reporting.common import over_all_k
from orchestrator.reporting.formats import COUNT, NAME
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Section, Subject
from orchestrator.scoring.judge import Outcome

_HEADERS = {"relational": "Equivalent"}
_ACROSS = {
    "reversed": ("Reversed", "reversed", "Reversed replies name the two people the other way round."),
    "truncated": ("At token limit", "at_limit", "A reply at the token limit may still have given its answer."),
}


def _blocks(subject: Subject) -> Iterator[Block]:
    for dataset, cells in over_all_k(subject.results.outcomes()).items():
        caption = "Numbers of replies. Exact and equivalent answers are right."
        totals = []
        for field, (header, outcome, meaning) in _ACROSS.items():
            if _total(field, cells):
                totals.append(Column(header, COUNT, partial(_total, field), {"outcome": outcome}))
                caption += f" {meaning}"
        present = {row.outcome for row in cells}
        yield Table.pivot(
            f"Outcomes on {dataset}",
            caption,
            cells,
            Names(cells).columns,
            Column("Outcome", NAME, lambda row: _header(row.outcome)),
            order=[_header(outcome) for outcome in get_args(Outcome) if outcome in present],
            figure=Column("Replies", COUNT, "jobs"),
            totals=totals,
            link=lambda row: link_to(row, outcome=row.outcome),
        )


def _header(outcome: str) -> str:
    return _HEADERS.get(outcome, outcome.replace("_", " ").capitalize())


def _total(field: str, line: list[rows.OutcomeCount]) -> int:
    return sum(getattr(row, field) for row in line)


def _applies(subject: Subject) -> bool:
    """Where every reply is exact or wrong, the accuracy has said it all."""
    return design(subject.results).reply_traits.other_outcomes


OUTCOMES = Section(name="outcomes", topic="errors", place=0, blocks=_blocks, applies=_applies)
