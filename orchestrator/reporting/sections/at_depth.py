"""The cheapest row that is reliable at the depth that the reader needs."""

from collections.abc import Iterator
from dataclasses import dataclass

from orchestrator.analysis.depth_needed import AtDepth, at_depth
from orchestrator.analysis.leaderboard import boards
from orchestrator.reporting.blocks import Block, Column, Finding, Table, link_to
from orchestrator.reporting.formats import DOLLARS, TEXT, ColumnType, Interval, percent, share
from orchestrator.reporting.horizon_words import threshold_text
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Section, Subject, lead
from orchestrator.units import dollars


@dataclass(frozen=True)
class CheapestReliable:
    name: str
    row: AtDepth  # the first of its table
    reliable: float
    unpriced: int  # reliable rows

    def sentence(self) -> str:
        row = self.row
        place = f"At k = {row.k:,} on {row.dataset}"
        if row.accuracy is None:
            return f"{place}, no row's accuracy is known: that k lies outside those asked."
        score = f"scores {_accuracy(row)}"
        if not row.reliable:
            return f"{place}, no row is shown to reach {threshold_text(self.reliable)}. The best, {self.name}, {score}."
        if row.cost_per_correct_usd is None:
            return f"{place}, {self.name} is reliable: it {score}. No reliable row has a price."
        among = " with a price" if self.unpriced else ""
        return (
            f"{place}, the cheapest row{among} that reaches {threshold_text(self.reliable)} is {self.name}. "
            f"It {score}, and a right answer costs {dollars(row.cost_per_correct_usd)}."
        )


def _accuracy(row: AtDepth) -> str:
    assert row.accuracy is not None
    return f"{percent(row.accuracy)} (fitted)" if row.fitted else share(Interval(row.accuracy, row.ci_low, row.ci_high))


_ACCURACY = ColumnType("accuracy_at_depth", _accuracy)


def _blocks(subject: Subject) -> Iterator[Block]:
    k, reliable = subject.choices.at, subject.choices.reliable
    if k is None:
        return
    for board in boards(subject.sweeps):
        found = at_depth(board.rows, k, reliable)
        names = Names(found)
        unpriced = sum(row.reliable and row.cost_per_correct_usd is None for row in found)
        yield Finding("choice", CheapestReliable(names(found[0]), found[0], reliable, unpriced))
        columns = [
            *names.columns,
            Column("Accuracy (95% interval)", _ACCURACY, lambda row: None if row.accuracy is None else row),
            Column("Reliable", TEXT, lambda row: "yes" if row.reliable else "no"),
            Column("One reply", DOLLARS, "cost_per_reply_usd"),
            Column("One right answer", DOLLARS, "cost_per_correct_usd"),
        ]
        caption = f"Reliable is an accuracy of {threshold_text(reliable)} or more."
        if any(row.fitted for row in found):
            caption += (
                " A fitted one is read off the horizon's curve, and counts only where the horizon's whole interval is "
                "deeper. A sweep at that k measures it."
            )
        yield Table.of(f"At k = {k:,} on {board.dataset}", caption, found, columns, lambda row: link_to(row, k=None))


AT_DEPTH = Section(
    name="at_depth",
    topic="compare",
    place=-5,
    blocks=_blocks,
    applies=lambda subject: subject.choices.at is not None,
    level=lead,
    pools_sweeps=True,
)
