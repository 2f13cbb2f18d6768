"""What depth costs: each horizon against the tokens, and the dollars, of one reply there."""

from collections.abc import Iterator

from orchestrator.analysis.design import design
from orchestrator.analysis.leaderboard import boards
from orchestrator.reporting.blocks import Block, Column, Table, non_empty
from orchestrator.reporting.common import finds_horizons, has_several_k, has_several_rows
from orchestrator.reporting.depth_charts import against_dollars, against_tokens, cost_at_horizon, tokens_at_horizon
from orchestrator.reporting.formats import DOLLARS, TOKENS
from orchestrator.reporting.horizon_words import HORIZON, ShownHorizon
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Level, Section, Subject

_CAPTION = "The figures are of one reply at the horizon, or at the k beyond which that lies."


def _blocks(subject: Subject) -> Iterator[Block]:
    for board in boards(subject.sweeps):
        yield from filter(None, (against_tokens(board), against_dollars(board)))
        rows = [row for row in board.rows if row.horizon]
        figures = [Column("Output tokens", TOKENS, tokens_at_horizon), Column("Cost", DOLLARS, cost_at_horizon)]
        known = non_empty(figures, rows)
        if known:
            horizon = Column("Horizon (95% interval)", HORIZON, lambda row: ShownHorizon.of(row.horizon))
            yield Table.of(
                f"What depth costs on {board.dataset}", _CAPTION, rows, [*Names(rows).columns, horizon, *known]
            )


def _applies(subject: Subject) -> bool:
    traits = [design(results).reply_traits for results in subject.sweeps]
    return has_several_k(subject) and has_several_rows(subject) and any(each.tokens or each.price for each in traits)


def _level(subject: Subject) -> Level:
    return "main" if finds_horizons(subject) else "detail"


DEPTH_COST = Section(
    name="depth_cost",
    topic="horizon",
    place=10,
    blocks=_blocks,
    applies=_applies,
    level=_level,
    pools_sweeps=True,
    in_paper=True,
)
