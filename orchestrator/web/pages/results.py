"""Results: the list of sweeps, and one sweep with its progress and its sections."""

from collections.abc import Callable
from functools import partial

from fastapi import Request
from nicegui import ui

from orchestrator.app.sharing import Imported, import_uploaded_bundle
from orchestrator.dispatch.status import SweepStatus
from orchestrator.reporting.section import TOPICS
from orchestrator.store import control
from orchestrator.store.pilot import Projection
from orchestrator.units import counted, dollars, duration
from orchestrator.web.addresses import url
from orchestrator.web.pages.comparing import comparing
from orchestrator.web.pages.explorer import explorer
from orchestrator.web.pages.frame import frame
from orchestrator.web.pages.loading import Panel, confirm, site, upload_button
from orchestrator.web.pages.progress import card_shape, progress_card, sweep_list
from orchestrator.web.pages.replies import replies
from orchestrator.web.pages.sample import SamplePage
from orchestrator.web.pages.sections import FIRST_TAB, tabs_of, topic_tab
from orchestrator.web.pages.widgets import (
    box,
    button,
    download_menu,
    empty,
    heading,
    icon_button,
    link_tabs,
    notice,
    parse_int,
)

_SWEEPS_A_PAGE = 20
_STATUS_EVERY_S = 1
_OF_SAMPLES = {"explore": "Explore", "samples": "Samples"}


@ui.page("/results")
def all_sweeps(page: str = "") -> None:
    def store(_: str, content: bytes) -> Imported:
        return site().using(import_uploaded_bundle, content)

    def imported(outcome: Imported) -> None:
        with messages.clear():
            notice(
                " ".join([f"Imported '{outcome.sweep}', with {counted(outcome.jobs, 'job')}.", *outcome.notes]), "busy"
            )

    with frame("Results"):
        with heading("Results", "Every sweep, whether started here or from the command line."):
            upload_button("Import a bundle", store, imported, lambda: messages, [".zip"])
            button("New evaluation", "/evaluate", "add", "main")
        messages = box("stack")
        sweep_list(_SWEEPS_A_PAGE, parse_int(page) or 1)


@ui.page("/results/{name}")
def first_section(request: Request, name: str) -> None:
    one_sweep(request, name, FIRST_TAB)


@ui.page("/results/{name}/{tab}")
def one_sweep(request: Request, name: str, tab: str) -> None:
    with frame("Results", name):
        query = request.query_params
        views: dict[str, Callable[[], object]] = {
            **{topic: partial(topic_tab, name, topic, {}) for topic in TOPICS},
            "compare": partial(comparing, name, dict(query)),
            "samples": partial(replies, name, dict(query)),
            "explore": partial(explorer, name, query),
            "sample": partial(SamplePage, name, query),
        }
        if tab not in views:
            ui.status_code(404)
            notice(f"A sweep has no section named '{tab}'.", "bad")
            return
        draw, tab = views[tab], "explore" if tab == "sample" else tab
        Panel("stack loose").load(partial(site().status, name), lambda status: _SweepPage(status, tab, draw))


class _SweepPage:
    def __init__(self, status: SweepStatus, tab: str, draw: Callable[[], object]) -> None:
        self._draw, self._latest, name = draw, status, status.name
        with box("stack"):
            _heading(name)
            progress = Panel()
        self._tab, self._tabs = tab, Panel()
        self._draw_tabs([FIRST_TAB])
        with box("line") as self._newer:
            notice("More replies have come since these figures were read.", "busy")
            button("Refresh", self._read, "refresh")
        self._content = box("stack loose")
        self._read()
        progress.follow(partial(site().status, name), self._progress, _STATUS_EVERY_S, card_shape)

    def _draw_tabs(self, topics: list[str]) -> None:
        """Compare is always there, as any sweep can be set against another."""
        shown = (*topics, "compare", self._tab)
        titles = {topic: title for topic, title in TOPICS.items() if topic in shown} | _OF_SAMPLES
        addresses = {title: url("results", self._latest.name, key) for key, title in titles.items()}
        with self._tabs.clear():
            link_tabs(addresses, titles[self._tab])

    def _progress(self, status: SweepStatus) -> Callable[[SweepStatus], None]:
        update_card = progress_card(status)

        def update(now: SweepStatus) -> None:
            update_card(now)
            self._notice_news(now)

        if status.pilot and status.state == "finished":
            Panel().load(partial(site().projection, status.name), partial(_projection, status.name), wait=None)
        self._notice_news(status)
        return update

    def _notice_news(self, now: SweepStatus) -> None:
        """Figures are read again for the first replies and at the end. In between, the reader decides."""
        self._latest = now
        if _amount(now) != _amount(self._shown):
            if now.state == "finished" or not _has_results(self._shown):
                self._read()
            else:
                self._newer.set_visibility(True)

    def _read(self) -> None:
        self._shown = self._latest
        self._newer.set_visibility(False)
        with self._content.clear():
            if _has_results(self._shown):
                self._tabs.load(partial(site().using, tabs_of, self._shown.name), self._draw_tabs, wait=None)
                self._draw()
            else:
                empty("hourglass_empty", "No results yet", "They appear here with the first replies.")


def _projection(name: str, projection: Projection) -> None:
    jobs = counted(sum(model.jobs for model in projection.models), "job")
    time = f"about {duration(projection.seconds)}" if projection.seconds else "unknown"
    with box("line"):
        notice(
            f"The whole sweep has {jobs}. By this pilot: cost {dollars(projection.cost_usd)}, time {time}.",
            "busy",
        )
        button("Run the rest", url("evaluate", extend=name), "play_arrow", "main")


def _amount(status: SweepStatus) -> tuple[int, int, int]:
    return status.done, status.failed, status.unmeasured


def _has_results(status: SweepStatus) -> bool:
    return status.done + status.failed > 0


def _heading(name: str) -> None:
    def delete() -> None:
        work = partial(site().using, control.delete, name)
        about = "Its replies are deleted with it. This cannot be undone."
        confirm(f"Delete {name}?", about, "Delete", lambda _: work(), lambda _: ui.navigate.to("/results"))

    address = partial(url, "api", "sweeps", name)
    with heading(name):
        icon_button("delete_outline", "Delete sweep", delete)
        button("Clone", url("evaluate", clone=name), "content_copy")
        button("Extend", url("evaluate", extend=name), "add")
        files = {
            "Report (HTML)": address("report"),
            "Report (Markdown)": address("report", format="md"),
            "Replies (CSV)": address("export", format="csv"),
            "Replies (JSON Lines)": address("export", format="jsonl"),
            "Bundle, to verify or pass on (ZIP)": address("bundle"),
            "Sweep file (YAML)": address("file"),
        }
        download_menu("Download", files)
