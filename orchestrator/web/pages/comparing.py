"""The tab Compare, where the reader chooses two models, another sweep or a depth. The choice is in the address."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from nicegui import ui
from nicegui.elements.mixins.value_element import ValueElement

from orchestrator.analysis.results import Results
from orchestrator.store.control import sweep_names
from orchestrator.store.database import Connection
from orchestrator.web.addresses import url
from orchestrator.web.pages.loading import Panel, site
from orchestrator.web.pages.sections import topic_tab
from orchestrator.web.pages.widgets import FIELD, box, push_address


def comparing(name: str, query: dict[str, str]) -> None:
    """`query` keeps the choice, for when the tab is drawn again."""

    def choose(key: str, value: str | None) -> None:
        query[key] = value or ""
        for other, field in fields.items():
            if value and other != key and {other, key} != {"a", "b"}:  # one question at a time
                field.set_value("" if other == "at" else None)
        push_address(url("results", name, "compare", **{key: query.get(key) or None for key in fields}))
        show()

    def show() -> None:
        with outcome.clear():
            topic_tab(name, "compare", query)

    def draw_fields(options: Mapping[str, list[str]]) -> None:
        for key, label in (("a", "Model A"), ("b", "Model B"), ("with", "Other sweep")):
            if options[key]:
                first = query[key] if query.get(key) in options[key] else None
                fields[key] = ui.select(options[key], label=label, value=first, clearable=True).props(FIELD)
                fields[key].on_value_change(lambda event, key=key: choose(key, event.value))
        depth = ui.input("Depth needed (k)", value=query.get("at", "")).props(f"{FIELD} debounce=500")
        fields["at"] = depth.on_value_change(lambda event: choose("at", event.value))

    fields: dict[str, ValueElement[Any]] = {}
    Panel("fields").load(partial(site().using, _options, name), draw_fields, wait=None)
    outcome = box("stack loose")
    show()


def _options(db: Connection, name: str) -> dict[str, list[str]]:
    models = Results(db, name).names("model")
    if len(models) < 2:
        models = []
    return {"a": models, "b": models, "with": [other for other in reversed(sweep_names(db)) if other != name]}
