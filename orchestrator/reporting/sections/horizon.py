"""How many steps each row follows."""

from collections.abc import Iterator
from dataclasses import replace

from orchestrator.analysis.baselines import RULE, rule_horizons
from orchestrator.analysis.horizons import SeriesHorizon
from orchestrator.analysis.leaderboard import Board, BoardRow, boards
from orchestrator.analysis.truncation import truncation
from orchestrator.reporting.blocks import Block, Caution, Cell, Chart, Column, Point, Table, link_to
from orchestrator.reporting.common import BARS, finds_horizons, has_several_k
from orchestrator.reporting.depth_charts import HORIZON_AXIS, horizon_point
from orchestrator.reporting.formats import COUNT, COUNT_RANGE, CUT_MARK, NAME, TEXT, UNKNOWN
from orchestrator.reporting.horizon_words import HORIZON, LIMITS, ShownHorizon, definition, warnings
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Level, Section, Subject
from orchestrator.stats.horizon import Horizon
from orchestrator.stats.ratios import centre

Row = tuple[BoardRow, SeriesHorizon]


def _blocks(subject: Subject) -> Iterator[Block]:
    for board in boards(subject.sweeps):
        found = _rows(board)
        if not found:
            continue
        names = Names(row for row, _ in found)
        title, about = f"Horizon on {board.dataset}", definition(found[0][1])
        points = [horizon_point(ShownHorizon.of(horizon), names(row), link_to(row)) for row, horizon in found]
        table = _table(title, about, found, names)
        rule = rule_horizons(found[0][0].results).get(board.dataset)
        if rule:
            points, table = _with_rule(points, table, rule, found)
        caption = f"{table.caption} {BARS}"
        if any(point.value and not (point.low and point.high) for point in points):
            caption += " An arrow is an interval that runs past the k that were asked."
        yield Chart(title, caption, "intervals", points, HORIZON_AXIS)
        yield table
        yield from _cautions(found)


def _rows(board: Board) -> list[Row]:
    """The rows that have a horizon, the deepest first."""
    found = [(row, row.horizon) for row in board.rows if row.horizon]
    return sorted(found, key=lambda pair: (-(centre(pair[1]) or 0), pair[1].bound != "above"))


def _with_rule(points: list[Point], table: Table, rule: Horizon, found: list[Row]) -> tuple[list[Point], Table]:
    """The best rule that follows no chain, as a row at its own depth."""
    place = sum((centre(horizon) or 0) > (centre(rule) or 0) for _, horizon in found)
    horizon = ShownHorizon.of(rule)
    point = Point(value=centre(rule), role="guide", row=RULE, label=horizon.figure, note=f"{RULE}: {horizon.figure}")
    row = [Cell(heading.type, None, UNKNOWN) for heading in table.headings]
    row[0], row[table.key_columns] = Cell(NAME.name, RULE, RULE), Cell(HORIZON.name, horizon, horizon.text)
    caption = f"{table.caption} A model that is not clearly deeper than the rule has not shown that it follows steps."
    rows = [*table.rows[:place], row, *table.rows[place:]]
    return [*points[:place], point, *points[place:]], replace(table, rows=rows, caption=caption)


def _table(title: str, about: str, found: list[Row], names: Names) -> Table:
    horizons = {id(row): ShownHorizon.of(horizon) for row, horizon in found}
    columns = [
        *names.columns,
        Column("Horizon (95% interval)", HORIZON, lambda row: horizons[id(row)]),
        Column("k asked", COUNT_RANGE, lambda row: (horizons[id(row)].k_min, horizons[id(row)].k_max)),
        Column("Replies", COUNT, lambda row: row.own.done),
    ]
    if any(row.own.failed for row, _ in found):
        columns.append(Column("Failed", COUNT, lambda row: row.own.failed, {"outcome": "failed"}))
    if any(horizon.ended_by for horizon in horizons.values()):
        columns.append(Column("Ended by", TEXT, lambda row: LIMITS.get(horizons[id(row)].ended_by or "")))
    return Table.of(title, about, [row for row, _ in found], columns)


def _cautions(found: list[Row]) -> Iterator[Caution]:
    said = set()
    for row, horizon in found:
        for kind, text in warnings(horizon).items():
            is_cut = kind == "max_tokens"
            if text not in said and not (is_cut and truncation(row.results).marks(row.own)):  # the sweep's says so
                said.add(text)
                caution = Caution(kind, text, [link_to(row)])
                yield replace(caution, mark=CUT_MARK, advice="Raise it and run again.") if is_cut else caution


def _level(subject: Subject) -> Level:
    return "lead" if finds_horizons(subject) else "main"


HORIZONS = Section(
    name="horizon", topic="horizon", place=0, blocks=_blocks, applies=has_several_k, level=_level, pools_sweeps=True
)
