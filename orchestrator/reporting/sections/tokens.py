"""The length of replies against k, and what that says of why each model fails."""

from collections.abc import Iterator

from orchestrator.analysis import rows
from orchestrator.analysis.design import design
from orchestrator.analysis.endings import Ending, endings
from orchestrator.analysis.horizons import SeriesHorizon, over_several_k
from orchestrator.analysis.results import Results
from orchestrator.analysis.rows import series_of
from orchestrator.reporting.blocks import Axis, Block, Chart, Column, Point, Table, link_to
from orchestrator.reporting.common import STEPS, has_several_k
from orchestrator.reporting.formats import TEXT, TOKENS
from orchestrator.reporting.horizon_words import HORIZON, LIMITS, ShownHorizon
from orchestrator.reporting.names import Names
from orchestrator.reporting.section import Section, Subject

_LENGTH = Axis("Output tokens", "log")
_ENDS = (
    "A model runs out of room where its own output limit or context ends it, and gives up where its replies clearly "
    "get shorter as k grows. Otherwise it errs."
)


def _blocks(subject: Subject) -> Iterator[Block]:
    results = subject.results
    for dataset, found in over_several_k(results).items():
        cells = [row for row in results.distribution("output_tokens") if row.dataset == dataset and row.k]
        if not cells:
            continue
        cells.sort(key=lambda row: results.names("model").index(row.model))
        names = Names(found)
        ends = {series_of(row): _end(endings(results)[series_of(row)]) for row in found}
        points = [_point(row, names(row), ends[series_of(row)]) for row in cells]
        caption = f"Medians, with bars that span the quartiles. {_ENDS}"
        yield Chart(f"Tokens against k on {dataset}", caption, "curves", points, _LENGTH, STEPS)
        yield _table(results, f"How each model ends on {dataset}", found, cells)


def _point(row: rows.Distribution, name: str, end: str | None) -> Point:
    median, low, high = (max(value, 1) for value in (row.median, row.q1, row.q3))
    note = f"{name}, k = {row.k:,}: median {row.median:,.0f} tokens of {row.jobs:,} replies"
    panel = f"{name}: {end}" if end else name
    return Point(value=median, low=low, high=high, x=row.k, panel=panel, note=note, link=link_to(row))


def _table(results: Results, title: str, found: list[SeriesHorizon], cells: list[rows.Distribution]) -> Table:
    medians = {(series_of(row), row.k): row.median for row in cells}

    def detail(row: SeriesHorizon) -> str | None:
        fall = endings(results)[series_of(row)].fall
        if fall:
            first, last = (TOKENS.text(medians.get((series_of(row), k))) for k in (fall.from_k, fall.to_k))
            return f"median {first} tokens at k = {fall.from_k:,}, and {last} at {fall.to_k:,}"
        return LIMITS.get(row.ended_by or "")

    columns = [
        *Names(found).columns,
        Column("Horizon (95% interval)", HORIZON, ShownHorizon.of),
        Column("End", TEXT, lambda row: _end(endings(results)[series_of(row)])),
    ]
    if any(map(detail, found)):
        columns.append(Column("Evidence", TEXT, detail))
    return Table.of(title, _ENDS, found, columns)


def _end(ending: Ending) -> str | None:
    return {"errs": "errs", "runs_out": "runs out of room", "gives_up": "gives up"}.get(ending.cause or "")


def _applies(subject: Subject) -> bool:
    return has_several_k(subject) and design(subject.results).reply_traits.prose


TOKENS_BY_K = Section(name="tokens", topic="horizon", place=30, blocks=_blocks, applies=_applies, in_paper=True)
