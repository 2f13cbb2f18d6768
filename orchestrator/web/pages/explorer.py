"""The grid of samples by models and strategies. The filter is in the address."""

from dataclasses import fields
from functools import partial
from typing import Any

from nicegui import ui
from starlette.datastructures import QueryParams

from orchestrator.analysis.exploring import OUTCOMES, Grid, GridCell, GridRow, SampleFilter, explore, wrong_kind_names
from orchestrator.analysis.results import Filter
from orchestrator.app.results import grid_notes, read_results
from orchestrator.store.database import Connection
from orchestrator.web.addresses import url
from orchestrator.web.pages.loading import Panel, site
from orchestrator.web.pages.widgets import (
    FIELD,
    CellContent,
    Text,
    box,
    button,
    empty,
    grid,
    link,
    notice,
    pager,
    parse_int,
    push_address,
    tag,
)

Chosen = dict[str, Any]

PAGE_SAMPLES = 25
_SEVERAL = ("model", "dataset", "strategy", "extracted")
_ONLY = {"disagree": "Models disagree", "all_wrong": "All wrong (likely bad labels)", "corrected": "Corrected"}
_WITHOUT_A_FIELD = {
    "expected": "label",
    "extracted": "answer",
    "sample_id": "id",
    "verdict": "verdict",
    "name_set": "names",
}
_MOST_FACET_VALUES = 500


def chosen_in(query: QueryParams) -> Chosen:
    names = [field.name for record in (Filter, SampleFilter) for field in fields(record)]
    return {name: (query.getlist(name) if name in _SEVERAL else query.get(name)) or None for name in names}


def read_grid(db: Connection, name: str, chosen: Chosen, offset: int, limit: int) -> Grid:
    wanted = SampleFilter(**{field.name: chosen[field.name] for field in fields(SampleFilter)})
    with read_results(db, name, Filter(chosen["model"], chosen["dataset"], chosen["strategy"])) as results:
        return explore(results, wanted, offset, limit)


def _noted_grid(db: Connection, name: str, chosen: Chosen, offset: int) -> tuple[Grid, list[str]]:
    only = Filter(chosen["model"], chosen["dataset"], chosen["strategy"])
    with read_results(db, name, only) as results:
        found = read_grid(db, name, chosen, offset, PAGE_SAMPLES)
        return found, grid_notes(results, found)


def explorer(name: str, query: QueryParams) -> None:
    chosen = chosen_in(query)

    def address(page: int) -> str:
        return url("results", name, "explore", **chosen, page=page if page > 1 else None)

    def load(page: int) -> None:
        fetch = partial(site().using, _noted_grid, name, dict(chosen), (page - 1) * PAGE_SAMPLES)
        listing.load(fetch, lambda found: show(page, *found))

    def narrow(key: str, value: Any) -> None:
        chosen[key] = value or None
        push_address(address(1))
        load(1)

    def typed(key: str, label: str, example: str) -> ui.input:
        made = ui.input(label, value=chosen[key] or "", placeholder=example).props(f"{FIELD} stack-label debounce=400")
        return made.on_value_change(lambda event: narrow(key, event.value.strip()))

    def select(key: str, label: str, options: dict[str, str]) -> None:
        if key in _SEVERAL:
            made = ui.select(
                [*dict.fromkeys([*options, *(chosen[key] or ())])], label=label, value=chosen[key] or [], multiple=True
            )
        else:
            unknown = {chosen[key]: chosen[key]} if chosen[key] else {}
            made = ui.select({"": "Any", **unknown, **options}, label=label, value=chosen[key] or "")
        made.props(f"{FIELD} stack-label").on_value_change(lambda event: narrow(key, event.value))

    def draw_filters(names: dict[str, list[str]]) -> None:
        typed("search", "Search", "Stories and replies").classes("wide")
        select("only", "Show", _ONLY)
        select("outcome", "Outcome", {outcome: outcome.replace("_", " ") for outcome in OUTCOMES})
        typed("k", "k", "Such as 2-5")
        select("wrong_kind", "Kind of wrong", {kind: kind for kind in wrong_kind_names()})
        for key, label in (
            ("facet", "Facet"),
            ("model", "Models"),
            ("strategy", "Strategies"),
            ("dataset", "Data sets"),
        ):
            if len(names[key]) > 1 or chosen[key]:
                select(key, label, {value: value for value in names[key]})

    def show(page: int, found: Grid, notes: list[str]) -> None:
        with box("line"):
            for key, label in _WITHOUT_A_FIELD.items():
                if chosen[key]:
                    shown = ", ".join(chosen[key]) if key in _SEVERAL else chosen[key]
                    button(f"{label}: {shown}", url("results", name, "explore", **chosen | {key: None}), "close")
        for note in notes:
            notice(note)
        if not found.total:
            empty("search_off", "No sample matches", "Widen the filter.")
            return
        first = (page - 1) * PAGE_SAMPLES
        lines = [_line(name, chosen, row, found.columns, place) for place, row in enumerate(found.rows, first)]
        headers = ["Sample", "Label", *(f"{model}\n{strategy}" for model, strategy in found.columns)]
        with box("card"):
            grid(headers, lines, sortable=False).classes("explorer folding")
        pager(page, PAGE_SAMPLES, found.total, address)
        Text("j and k move through the rows, and Enter opens one. A cell has the commonest answer.", "muted small")

    Panel("fields filters").load(partial(site().using, _names, name), draw_filters, wait=None)
    listing = Panel()
    load(parse_int(query.get("page")) or 1)


def sample_address(name: str, chosen: Chosen, row: GridRow, place: int) -> str:
    """The address of a sample's page. It carries the filter, so that the page can lead to its neighbours."""
    return url("results", name, "sample", **chosen, **{"in": row.dataset, "id": row.sample_id, "at": place})


def _names(db: Connection, name: str) -> dict[str, list[str]]:
    with read_results(db, name) as results:
        facets = dict.fromkeys(f"{row.facet}={row.value}" for row in results.facet_values()[:_MOST_FACET_VALUES])
        return {"facet": list(facets), **{column: results.names(column) for column in ("model", "strategy", "dataset")}}


def _line(name: str, chosen: Chosen, row: GridRow, columns: list[tuple[str, str]], place: int) -> list[CellContent]:
    address = sample_address(name, chosen, row, place)

    def sample() -> None:
        with link("", address, "row-link"):
            with box("line").style("gap: 6px"):
                Text(row.sample_id + (f" · k = {row.k}" if row.k is not None else ""), "muted small", "span")
                for action in dict.fromkeys(row.corrections):
                    tag({"score": "overruled", "label": "corrected", "exclude": "excluded"}[action], "warn")
            Text(" ".join(filter(None, [row.question, row.story])), "clamp small")

    cells = {(cell.model, cell.strategy): partial(_answer, cell, address) for cell in row.cells}
    return [sample, partial(_label, row.expected, address), *(cells.get(column, "") for column in columns)]


def _label(expected: str, address: str) -> None:
    link(expected[:200], address, "answer").props("tabindex=-1").props["title"] = expected[:200]


def _answer(cell: GridCell, address: str) -> None:
    tone, sign = "warn", f"{cell.correct}/{cell.done}"
    if cell.correct in (0, cell.done):
        tone, sign = ("good", "✓") if cell.correct else ("bad", "✗")
    text = f"{sign} {cell.answer or 'no answer'}"
    if not cell.done:
        tone, text = "", "failed" if cell.failed else "waiting"
    link(text, address, f"answer {tone}").props("tabindex=-1").props["title"] = text
