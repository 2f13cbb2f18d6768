"""The list of data sets."""

from functools import partial

from nicegui import ui

from orchestrator.app import catalogue, templates
from orchestrator.app.catalogue import DatasetSummary
from orchestrator.units import counted
from orchestrator.web.addresses import url
from orchestrator.web.pages.frame import frame
from orchestrator.web.pages.loading import UPLOAD_LIMIT, Panel, confirm, site, upload_button
from orchestrator.web.pages.widgets import Text, box, button, empty, heading, notice, titled

_GROUPS = {
    "stored": ("Yours", f"Import takes templates as YAML, JSON, JSON Lines, CSV or xlsx, up to {UPLOAD_LIMIT}."),
    "upload": ("Uploaded files", "CLUTRR and question files, uploaded under Evaluate."),
    "built-in": ("Built-in", "These are read-only. Copy kinship to make its stories your own."),
    "plug-in": ("Plug-ins", "Sources that installed packages offer. These are read-only."),
}


@ui.page("/datasets")
def datasets() -> None:
    def imported(outcome: templates.ImportedTemplates) -> None:
        with messages.clear():
            notice(f"Imported '{outcome.name}', with {counted(outcome.contexts, 'context')}.", "busy")
            for note in outcome.notes:
                notice(note)
        listing.load(partial(site().using, catalogue.list_datasets), _show)

    with frame("Data sets"):
        with heading("Data sets", "Stories with questions whose answers follow from them, in k steps."):
            button("Default variables", "/variables", look="quiet")
            upload_button("Import", partial(site().using, templates.import_upload), imported, lambda: messages)
            button("New data set", name_dataset, "add", "main")
        messages = box("stack")
        listing = Panel("stack loose")
        listing.load(partial(site().using, catalogue.list_datasets), _show)


def name_dataset(*, copy_of: str | None = None) -> None:
    def create(name: str) -> str:
        site().using(catalogue.create_dataset, name, copy_of)
        return url("datasets", name)

    title, first = (f"Copy {copy_of}", f"my-{copy_of}") if copy_of else ("New data set", "")
    confirm(title, "Use letters, digits, spaces, _ and -.", "Create", create, ui.navigate.to, ("Name", first))


def _show(summaries: list[DatasetSummary]) -> None:
    for origin, (title, about) in _GROUPS.items():
        group = [summary for summary in summaries if summary.origin == origin]
        if not group and origin != "stored":
            continue
        with box("stack"):
            titled(title, about, "h2")
            if not group:
                empty("library_books", "No data set of your own yet", "Create one, import one, or copy a built-in.")
                continue
            with box("tiles"):
                for summary in group:
                    with ui.link(target=url("datasets", summary.source)).classes("card"):
                        Text(summary.title, tag="h2")
                        Text(summary.description, "muted", "p")
