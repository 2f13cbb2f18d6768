"""Home: what the product does, a way to each part, and recent sweeps."""

from nicegui import ui

from orchestrator.web.pages.frame import PARTS, frame
from orchestrator.web.pages.progress import sweep_list
from orchestrator.web.pages.widgets import Text, box, heading, titled

_RECENT_SWEEPS = 5
_ABOUT = (
    "Ann is Bob's mother, and Cal is Ann's brother: who is Cal to Bob? infersweep asks language models questions like "
    "this by the thousand, within your keys' limits, and shows how accuracy changes as the chain of facts grows."
)


@ui.page("/")
def home() -> None:
    with frame("Home"):
        titled("How well do models infer what a story does not state?", _ABOUT)
        with box("tiles parts"):
            for name, (address, icon, about) in PARTS.items():
                with ui.link(target=address).classes("card"):
                    ui.icon(icon)
                    Text(name, tag="h2")
                    Text(about, "muted", "p")
        with heading("Recent sweeps", level="h2"):
            ui.link("All sweeps", "/results")
        sweep_list(_RECENT_SWEEPS)
