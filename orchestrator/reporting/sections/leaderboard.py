"""Ranks, with what each row costs."""

from collections.abc import Iterator

from orchestrator.analysis.design import design
from orchestrator.analysis.leaderboard import Board, BoardRow, boards
from orchestrator.reporting.blocks import Block, Column, Table, non_empty
from orchestrator.reporting.common import has_several_k, has_several_rows, shared_samples_note
from orchestrator.reporting.formats import COUNT, DOLLARS, SHARE, TIME, Interval
from orchestrator.reporting.horizon_words import HORIZON, ShownHorizon
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Section, Subject

_RANK = "A rank is one more than the number of rows that are distinguishably better, so rows may tie."
_STRICTER = "All pairs of rows are tested at once, so rows that tie here may differ in the paired differences."


def _blocks(subject: Subject) -> Iterator[Block]:
    for board in boards(subject.sweeps):
        caption = "By horizon." if board.by_horizon else shared_samples_note(board)
        if len(board.rows) > 1:
            caption += f" {_RANK}"
        if not board.by_horizon and _mixes_models_and_strategies(board):
            caption += f" {_STRICTER}"
        yield Table.of(f"Leaderboard on {board.dataset}", caption, board.rows, _columns(board))


def _mixes_models_and_strategies(board: Board) -> bool:
    return len({row.model for row in board.rows}) > 1 and len({row.strategy for row in board.rows}) > 1


def _columns(board: Board) -> list[Column]:
    optional = [
        Column("Accuracy (95% interval)", SHARE, lambda row: Interval.of(row.accuracy, row, is_floor=row.truncated)),
        Column("Horizon (95% interval)", HORIZON, lambda row: row.horizon and ShownHorizon.of(row.horizon)),
        Column("Failed", COUNT, lambda row: row.own.failed, {"outcome": "failed"}),
        Column("Cost", DOLLARS, "cost_usd"),
        Column("Per 1,000 right", DOLLARS, _per_thousand_right),
        Column("Latency", TIME, "latency_median_ms"),
    ]
    shown = non_empty(optional, board.rows)
    return [Column("Rank", COUNT, "rank"), *Names(board.rows).columns, *shown]


def _per_thousand_right(row: BoardRow) -> float | None:
    return None if row.cost_per_correct_usd is None else 1000 * row.cost_per_correct_usd


def _adds_to_the_lead(subject: Subject) -> bool:
    """Whether the table says more than the verdict, which has all of two accuracies with no price."""
    rows = sum(len(design(results).setups) for results in subject.sweeps)
    is_priced = any(design(results).reply_traits.price for results in subject.sweeps)
    return has_several_rows(subject) and (rows > 2 or is_priced or has_several_k(subject))


LEADERBOARD = Section(
    name="leaderboard",
    topic="compare",
    place=0,
    blocks=_blocks,
    applies=_adds_to_the_lead,
    pools_sweeps=True,
    in_paper=True,
)
