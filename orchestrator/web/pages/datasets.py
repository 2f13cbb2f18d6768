"""The list of data sets."""

from functools import partial
from typing import Any

from nicegui import ui

from orchestrator.analysis.wording import counted
from orchestrator.store import datasets as store
from orchestrator.web import catalogue
from orchestrator.web.catalogue import Entry
from orchestrator.web.pages.frame import frame
from orchestrator.web.pages.loading import UPLOAD_LIMIT, Panel, ask_first, site, upload_button
from orchestrator.web.pages.widgets import Text, box, button, empty, heading, notice, titled, url

_GROUPS = {
    "stored": ("Yours", f"Import takes templates as YAML, JSON, JSON Lines, CSV or xlsx, up to {UPLOAD_LIMIT}."),
    "upload": ("Uploaded files", "CLUTRR and question files, uploaded under Evaluate."),
    "built-in": ("Built-in", "These are read-only. Copy kinship to make its stories your own."),
}


@ui.page("/datasets")
def datasets() -> None:
    def imported(outcome: dict[str, Any]) -> None:
        with messages.clear():
            notice(f"Imported '{outcome['name']}', with {counted(outcome['contexts'], 'context')}.", "busy")
            for note in outcome["notes"]:
                notice(note)
        listing.load(partial(site().using, catalogue.list_entries), _show)

    with frame("Data sets"):
        with heading("Data sets", "Stories with questions whose answers follow from them, in k steps."):
            button("Default variables", "/variables", look="quiet")
            upload_button("Import", partial(site().using, catalogue.import_templates, None), imported, lambda: messages)
            button("New data set", name_dataset, "add", "main")
        messages = box("stack")
        listing = Panel("stack loose")
        listing.load(partial(site().using, catalogue.list_entries), _show)


def name_dataset(*, copy_of: str | None = None) -> None:
    def create(name: str) -> str:
        if copy_of:
            site().using(store.copy_dataset, copy_of, name)
        else:
            site().using(store.create_dataset, name)
        return url("datasets", name)

    title, first = (f"Copy {copy_of}", f"my-{copy_of}") if copy_of else ("New data set", "")
    ask_first(title, "Use letters, digits, spaces, _ and -.", "Create", create, ui.navigate.to, ("Name", first))


def _show(entries: list[Entry]) -> None:
    for kind, (title, about) in _GROUPS.items():
        group = [entry for entry in entries if entry.kind == kind]
        if not group and kind != "stored":
            continue
        with box("stack"):
            titled(title, about, "h2")
            if not group:
                empty("library_books", "No data set of your own yet", "Create one, import one, or copy a built-in.")
                continue
            with box("tiles"):
                for entry in group:
                    with ui.link(target=url("datasets", entry.source)).classes("card"):
                        Text(entry.title, tag="h2")
                        Text(entry.description, "muted", "p")
