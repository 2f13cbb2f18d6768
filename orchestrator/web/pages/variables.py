"""The default variables, which every stored data set shares."""

from functools import partial

from nicegui import ui

from orchestrator.datasets.templates.variables import shipped_variables
from orchestrator.store import datasets as store
from orchestrator.web.pages.fields import Fields, as_rows, as_variables
from orchestrator.web.pages.frame import frame
from orchestrator.web.pages.loading import Panel, act, confirm, site
from orchestrator.web.pages.widgets import Text, box, button, heading

_ABOUT = "{city1} and {city2} draw different values from the list city, unless a context has its own list of that name."
_VISIBLE_VALUES = 6


@ui.page("/variables")
def variables() -> None:
    with frame("Data sets", "Default variables"):
        Panel("stack loose").load(partial(site().using, store.get_defaults), _show)


def _show(defaults: store.Defaults) -> None:
    rows = as_rows(defaults.variables)

    def write() -> store.Defaults:
        return site().using(store.save_defaults, as_variables(rows, defaults.variables), revision=defaults.revision)

    def saved(stored: store.Defaults) -> None:
        nonlocal defaults
        defaults = stored
        save_state.set_text("Saved")

    def reset() -> None:
        work = partial(site().using, store.save_defaults, shipped_variables(), revision=defaults.revision)
        about = "Every change to the default variables will be lost."
        confirm("Go back to the shipped lists?", about, "Reset", lambda _: work(), lambda _: ui.navigate.reload())

    with heading("Default variables", _ABOUT):
        save_state = Text("", "muted").props("role=status")
        button("Reset", reset)
        save = button("Save", lambda: act(write, saved, pressed=save, errors=errors), look="main")
    errors = box("stack")
    fields = Fields(lambda: save_state.set_text("Unsaved changes"))
    fields.variables(rows, _VISIBLE_VALUES).classes(replace="tiles")
