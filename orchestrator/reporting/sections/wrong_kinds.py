"""The kinds of wrong answer that each model gives, as its family of problems sorts them."""

from collections import Counter
from collections.abc import Iterator

from orchestrator.analysis.design import design
from orchestrator.analysis.jobs import MOST_DRAWN
from orchestrator.analysis.results import Results
from orchestrator.analysis.wrong_answers import WrongKind, wrong_kinds
from orchestrator.model.mistakes import OTHER
from orchestrator.reporting.blocks import Block, Column, Table, link_to
from orchestrator.reporting.formats import NAME, PERCENT, ColumnType
from orchestrator.reporting.section import Section, Subject
from orchestrator.units import grouped


def _beside_chance(shares: tuple[float, float | None]) -> str:
    found, by_chance = shares
    return PERCENT.text(found) if by_chance is None else f"{PERCENT.text(found)} ({PERCENT.text(by_chance)})"


_SHARES = ColumnType("share_and_chance", _beside_chance)


def _blocks(subject: Subject) -> Iterator[Block]:
    by_setting = grouped(wrong_kinds(subject.results), lambda row: (row.dataset, row.strategy, row.kind))
    for (dataset, strategy, kind), found in by_setting.items():
        yield _table(subject.results, f"Kinds of wrong {kind} answer on {dataset}, {strategy}", found)


def _table(results: Results, title: str, found: list[WrongKind]) -> Table:
    totals: Counter[str] = Counter()
    for row in found:
        totals[row.model] += row.replies
    headers = {model: f"{model} ({totals[model]:,})" for model in results.in_order(totals)}
    caption = "Shares of each model's wrong answers, whose number is in the heading."
    if any(row.random_share is not None for row in found):
        caption += " In brackets is the share that random wrong answers would get."
    if MOST_DRAWN in totals.values():
        caption += f" At most {MOST_DRAWN:,} of a model's are read, in a fixed random draw."
    return Table.pivot(
        title,
        caption,
        sorted(found, key=lambda row: row.wrong_kind == OTHER),
        [Column("Kind", NAME, "wrong_kind")],
        Column("Model", NAME, lambda row: headers[row.model]),
        order=list(headers.values()),
        figure=Column("Share", _SHARES, lambda row: (row.share, row.random_share)),
        link=lambda row: link_to(row, wrong_kind=row.wrong_kind),
    )


def _applies(subject: Subject) -> bool:
    found = design(subject.results)
    return bool(found.kinds_with(lambda kind: kind.mistakes)) and found.reply_traits.wrong


WRONG_KINDS = Section(name="wrong_kinds", topic="diagnosis", place=10, blocks=_blocks, applies=_applies)
