"""The part of Evaluate that chooses a data set, and what to take from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

from nicegui import ui

from orchestrator.datasets import clutrr
from orchestrator.datasets.audit import verdicts_by_k
from orchestrator.datasets.selection import Noise, Selection
from orchestrator.datasets.templates.dataset import DEFAULT_VARIATIONS
from orchestrator.store.database import Connection
from orchestrator.web import catalogue
from orchestrator.web.pages.loading import UPLOAD_LIMIT, Panel, site, upload_button
from orchestrator.web.pages.samples import audit_table
from orchestrator.web.pages.widgets import FIELD, Text, box, folded, titled
from orchestrator.web.uploads import Upload, keep_upload

_NAME_SETS = {"": "As written", "common": "Common", "wildcard": "Wildcard (rare)", "common,wildcard": "Both, paired"}
_GENERATED = ("kinship-generated", "lineage", "spatial")


@dataclass(frozen=True)
class _Offer:
    options: tuple[str, ...]
    tasks: list[str]
    audit: list[dict[str, Any]] | None


class SourceForm:
    def __init__(self, entries: list[catalogue.Entry], source: str | None, changed: Callable[[], None]) -> None:
        self._changed = changed
        self._inputs: dict[str, ui.input | ui.select] = {}
        self._proved_only: ui.checkbox | None = None
        self.is_ready = self.is_templated = False
        titles = {entry.source: f"{entry.title} ({entry.kind})" for entry in entries}
        with box("card"):
            titled("Data set", f"A CLUTRR or question file may be up to {UPLOAD_LIMIT}.", "h2")
            with box("line"):
                self._source = ui.select(titles, label="Data set", value=source if source in titles else "kinship")
                self._source.props(FIELD).classes("fill").on_value_change(self.open)
                upload_button("Upload a file", keep_upload, self._uploaded, lambda: errors)
            errors = box("stack")
            self._config = ui.select(list(clutrr.SHA256_OF_CONFIG), label="Published set", value=clutrr.DEFAULT_CONFIG)
            self._config.props(FIELD).on_value_change(self.open)
            self._panel = Panel()

    def selection(self) -> dict[str, Any]:
        given = {name: entry.value for name, entry in self._inputs.items() if str(entry.value).strip()}
        only = ["proved"] if self._proved_only and self._proved_only.value else None
        return {name: value for name, value in {**self._whole(), **given, "only": only}.items() if value}

    def _whole(self) -> dict[str, Any]:
        source = self._source.value
        return {"source": source, "config": self._config.value if source == "clutrr" else None}

    def _uploaded(self, upload: Upload) -> None:
        self._source.set_options({**dict(self._source.options), upload.source: f"{upload.name} (upload)"})
        self._source.value = upload.source

    def open(self) -> None:
        self._inputs, self._proved_only, self.is_ready = {}, None, False
        published = self._source.value == "clutrr"
        self._config.set_visibility(published)
        wait = "Opening the published set. It is downloaded once." if published else "Opening the data set…"
        self._panel.load(partial(site().using, _offer, Selection(**self._whole())), self._draw, wait)
        self._changed()

    def _draw(self, offer: _Offer) -> None:
        generated = self._source.value in _GENERATED
        with box("fields"):
            self._text("k", "Values of k", "the usual" if generated else "all", "Such as 2,3 or 2-6")
            if "variations" in offer.options:
                self._text("variations", "Variations", str(DEFAULT_VARIATIONS), "Fillings of each template")
            self._text("limit", "Samples for each k", "100" if generated else "all", "At most; drawn by the seed")
            if "names" in offer.options:
                self._inputs["names"] = ui.select(_NAME_SETS, label="Names", value="")
            if "noise" in offer.options:
                self._inputs["noise"] = ui.select(list(get_args(Noise)), label="Noise", value=[], multiple=True)
            if offer.tasks:
                self._inputs["tasks"] = ui.select(offer.tasks, label="Tasks", value=[], multiple=True)
                self._inputs["tasks"].props("hint='With none chosen, all'")
        for entry in self._inputs.values():
            entry.props(FIELD).on_value_change(self._changed)
        if not generated:
            self._proved_only = ui.checkbox("Only samples whose label is proved", on_change=self._changed).props(
                "dense"
            )
        if offer.audit:
            with folded("Audit of the labels", opened=True):
                audit_table(offer.audit)
        if self._source.value == "clutrr":
            Text("CLUTRR is by Sinha et al. (2019), under CC BY-NC 4.0.", "muted small")
        self.is_ready, self.is_templated = True, "variations" in offer.options
        self._changed()

    def _text(self, name: str, label: str, default: str, hint: str) -> None:
        self._inputs[name] = ui.input(label, placeholder=default).props("stack-label")
        self._inputs[name].props["hint"] = hint


def _offer(db: Connection, whole: Selection) -> _Offer:
    options = catalogue.options_of(whole.source)
    if "tasks" not in options:
        return _Offer(options, [], None)
    audit = verdicts_by_k(catalogue.open_selection(db, whole))
    return _Offer(options, catalogue.tasks_of(whole), audit)
