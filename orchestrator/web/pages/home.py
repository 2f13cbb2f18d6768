"""Home: the leaderboard of the latest sweep, or of those chosen, and recent sweeps."""

from functools import partial

from fastapi import Request
from nicegui import ui

from orchestrator.app.ranking import sweeps_with_results
from orchestrator.reporting.outline import Entry, asked_for, outline
from orchestrator.reporting.section import Subject
from orchestrator.web.addresses import url
from orchestrator.web.pages.frame import PARTS, frame
from orchestrator.web.pages.loading import Panel, site
from orchestrator.web.pages.progress import sweep_list
from orchestrator.web.pages.sections import show_sections
from orchestrator.web.pages.widgets import FIELD, Text, box, heading, push_address, titled

_RECENT_SWEEPS = 5
_ABOUT = (
    "Ann is Bob's mother, and Cal is Ann's brother: who is Cal to Bob? infersweep asks language models questions like "
    "this by the thousand, within your keys' limits, and shows how accuracy changes as the chain of facts grows."
)


@ui.page("/")
def home(request: Request) -> None:
    with frame("Home"):
        show = partial(_leaderboard, request.query_params.getlist("sweep"))
        Panel("stack loose").load(partial(site().using, sweeps_with_results), show)
        with heading("Recent sweeps", level="h2"):
            ui.link("All sweeps", "/results")
        sweep_list(_RECENT_SWEEPS)


def _leaderboard(wanted: list[str], sweeps: list[str]) -> None:
    def load() -> None:
        with board.clear():
            show_sections(list(picker.value) or sweeps[:1], _ranking)

    def choose() -> None:
        push_address(url(sweep=list(picker.value)))
        load()

    if not sweeps:
        _welcome()
        return
    with heading("Leaderboard"):
        chosen = [name for name in wanted if name in sweeps] or sweeps[:1]
        picker = ui.select(sweeps, label="Sweeps", value=chosen, multiple=True, on_change=choose)
        picker.classes("picker").props(FIELD)
    board = box("stack loose")
    load()


def _ranking(subject: Subject) -> list[Entry]:
    opening = [entry for entry in outline(subject) if entry.level == "lead"]
    return opening + asked_for(subject, "leaderboard", "frontier")


def _welcome() -> None:
    titled("How well do models infer what a story does not state?", _ABOUT)
    with box("tiles parts"):
        for name, (address, icon, about) in PARTS.items():
            with ui.link(target=address).classes("card"):
                ui.icon(icon)
                Text(name, tag="h2")
                Text(about, "muted", "p")
