"""One data set: its contexts, or its samples."""

from functools import partial
from typing import get_args

from nicegui import ui

from orchestrator.app import catalogue, samples, templates
from orchestrator.app.catalogue import DatasetSummary
from orchestrator.app.samples import Shown
from orchestrator.datasets.templates.exchange import Format
from orchestrator.model.options import Selection
from orchestrator.store.database import Connection
from orchestrator.store.datasets import ContextPage
from orchestrator.units import counted
from orchestrator.web.addresses import url
from orchestrator.web.pages.datasets import name_dataset
from orchestrator.web.pages.fields import marked
from orchestrator.web.pages.frame import frame
from orchestrator.web.pages.loading import Panel, confirm, site
from orchestrator.web.pages.samples import sample_item
from orchestrator.web.pages.widgets import (
    FIELD,
    Text,
    box,
    button,
    download_menu,
    empty,
    heading,
    icon_button,
    link_tabs,
    pager,
    parse_int,
    tag,
)

_PAGE_ITEMS = 20


@ui.page("/datasets/{name}")
def dataset(name: str, view: str = "contexts", search: str = "", k: str = "", page: str = "") -> None:
    def show(summary: DatasetSummary) -> None:
        _heading(summary)
        shown = view if summary.has_contexts else "samples"
        if summary.has_contexts:
            views = {"Contexts": url("datasets", name), "Samples": url("datasets", name, view="samples")}
            link_tabs(views, "Samples" if shown == "samples" else "Contexts")
        if shown == "samples":
            _samples(summary, parse_int(k) or None, parse_int(page) or 1)
        else:
            _contexts(summary, search, parse_int(k), parse_int(page) or 1)

    with frame("Data sets", name):
        Panel("stack loose").load(partial(site().using, catalogue.find_dataset, name), show)


def _heading(summary: DatasetSummary) -> None:
    name = summary.source

    def delete() -> None:
        warning = "This cannot be undone. Sweeps that used it keep their samples."
        work = partial(site().using, catalogue.delete_dataset, name)
        confirm(f"Delete {summary.title}?", warning, "Delete", lambda _: work(), lambda _: ui.navigate.to("/datasets"))

    about = summary.description
    if summary.is_read_only:
        about += f" · {summary.origin}, read-only"
    with heading(summary.title, about):
        if not summary.is_read_only:
            icon_button("delete_outline", "Delete data set", delete)
        if summary.has_contexts:
            button("Copy", lambda: name_dataset(copy_of=name), "content_copy")
            forms = {form.upper(): url("api", "datasets", name, "export", format=form) for form in get_args(Format)}
            download_menu("Export", forms)
        button("Evaluate", url("evaluate", source=name), "play_arrow")
        if summary.origin == "stored":
            button("New context", url("datasets", name, "context"), "add", "main")


def _contexts(summary: DatasetSummary, search: str, k: int | None, page: int) -> None:
    name = summary.source

    def address(number: int) -> str:
        return url("datasets", name, search=words.value or None, k=steps.value or None, page=number)

    def load(number: int) -> None:
        wanted = (words.value or "", parse_int(steps.value), (number - 1) * _PAGE_ITEMS, _PAGE_ITEMS)
        listing.load(partial(site().using, templates.search_contexts, name, *wanted), partial(show, number))

    def narrow() -> None:
        ui.navigate.history.replace(address(1))
        load(1)

    def show(number: int, found: ContextPage) -> None:
        if not found.total and (words.value or steps.value):
            empty("search_off", "No context matches", "Try fewer words, or another k.")
            return
        if not found.total:
            empty("edit_note", "No context yet", "A context is a story with placeholders, and questions about it.")
            return
        with box("card list"):
            for context in (stored.context for stored in found.contexts):
                with box("stack tight"):
                    with box("line"):
                        link = ui.link(context.title or context.id, url("datasets", name, "context", id=context.id))
                        link.classes("prose text-weight-medium")
                        tag(f"k = {context.k}")
                        Text(counted(len(context.questions), "question"), "muted small")
                    marked(context.text).classes("clamp muted")
        pager(number, _PAGE_ITEMS, found.total, address)

    with box("line single"):
        words = ui.input("Search", value=search, on_change=narrow).props(f"{FIELD} debounce=200").classes("fill")
        steps = ui.input("k", value=str(k or ""), on_change=narrow).props(f"{FIELD} mask=###").style("width: 80px")
    listing = Panel()
    load(page)


def _samples(summary: DatasetSummary, k: int | None, page: int) -> None:
    def fetch(db: Connection) -> tuple[list[Shown], int]:
        datasets = samples.open_offered(db, Selection(source=summary.source, k=(k,) if k else None))
        return samples.browse(datasets, "direct", (page - 1) * _PAGE_ITEMS, _PAGE_ITEMS)

    def address(number: int, steps: object = k) -> str:
        return url("datasets", summary.source, view="samples", k=steps or None, page=number)

    def show(found: tuple[list[Shown], int]) -> None:
        with box("card list"):
            for shown in found[0]:
                sample_item(shown)
        pager(page, _PAGE_ITEMS, found[1], address)

    with box("line single"):
        Text("As a sweep with seed 0 would ask them.", "muted fill")
        entered = ui.input("k", value=str(k or "")).props(f"{FIELD} mask=###").style("width: 80px")
        entered.on("keydown.enter", lambda: ui.navigate.to(address(1, entered.value)))
        button("Show", lambda: ui.navigate.to(address(1, entered.value)))
    Panel().load(partial(site().using, fetch), show)
