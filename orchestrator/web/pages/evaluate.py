"""Evaluate: choose, see the estimate, start."""

from datetime import UTC, datetime
from functools import partial
from typing import Any

from fastapi import Request
from nicegui import app, ui
from starlette.datastructures import QueryParams

from orchestrator.analysis.results import Results, find_sweep
from orchestrator.app import catalogue, quick_sweep
from orchestrator.app.sweep_request import SweepRequest, request_of
from orchestrator.errors import InputError
from orchestrator.files.documents import Document, validated
from orchestrator.model.options import Selection
from orchestrator.reporting.names import METRIC_NAMES
from orchestrator.store.database import Connection
from orchestrator.sweeps.plan import Plan
from orchestrator.units import counted
from orchestrator.web.addresses import url
from orchestrator.web.failures import explain
from orchestrator.web.pages.estimate import show_estimate
from orchestrator.web.pages.frame import frame, offered
from orchestrator.web.pages.loading import Panel, act, site
from orchestrator.web.pages.model_form import ModelForm
from orchestrator.web.pages.source_form import SourceForm
from orchestrator.web.pages.strategy_form import StrategyForm
from orchestrator.web.pages.widgets import FIELD, Text, box, button, notice, titled

_METRICS_ABOUT = "How closely replies follow the ground-truth sentence. STS-RoBERTa is a download of 500 MB, once."
_PILOT_JOBS = 5


@ui.page("/evaluate")
def evaluate(request: Request, source: str | None = None, clone: str | None = None, extend: str | None = None) -> None:
    """`clone` and `extend` name a sweep to start from."""
    query = request.query_params
    models = offered(query.getlist("model") or app.storage.user.get("models", [])) or site().models[:1]

    def fetch(db: Connection) -> tuple[list[catalogue.DatasetSummary], dict[str, Any], int]:
        first: dict[str, Any] = {
            "name": f"sweep-{datetime.now(UTC):%m%d-%H%M%S}",
            "models": models,
            "params": dict(quick_sweep.DEFAULT_PARAMS),
            "strategies": [quick_sweep.DEFAULT_STRATEGY],
            "datasets": [{"source": source}],
        }
        summaries = catalogue.list_datasets(db)
        if any(each.source == source and each.has_contexts for each in summaries):
            first["strategies"] = ["direct"]  # which their editor previews, and whose format is measured
        if source in (None, quick_sweep.DEFAULT_SELECTION["source"]):
            first |= {"datasets": [dict(quick_sweep.DEFAULT_SELECTION)], "until": {"horizon": quick_sweep.PRECISION}}
        if extend or clone:
            stored = find_sweep(db, extend or clone or "")
            first = request_of(stored.spec).model_dump(mode="json", exclude_defaults=True)
            if extend:
                first["name"] = extend
            else:
                first |= {"name": f"{clone}-2", "reuse": first.get("reuse") or True}
        corrections = len(Results(db, clone).corrections()) if clone and not first.get("until") else 0
        return summaries, first, corrections

    with frame("Evaluate"):
        title = f"Clone {clone}" if clone else "Evaluate"
        about = "Nothing is sent to a model until you start. The sweep then runs on without this page."
        if extend:
            title, about = f"Extend {extend}", "Only what is new is bought. Edits to a stored data set are taken in."
        titled(title, about)
        Panel().load(partial(site().using, fetch), lambda found: _Form(*found, query))


class _Form:
    def __init__(
        self, summaries: list[catalogue.DatasetSummary], first: dict[str, Any], corrections: int, query: QueryParams
    ) -> None:
        self._summaries, self._first, self._query = summaries, first, query
        self._is_edit = bool(query.get("extend"))
        self._is_default = not (self._is_edit or query.get("clone"))
        self._sources: list[SourceForm] = []
        with box("split"):
            with box("stack loose"):
                self._models = ModelForm(first["models"], self._estimate, is_edit=self._is_edit)
                self._datasets = box("stack loose")
                for selection in first["datasets"]:
                    self._add_source(selection)
                with box("line"):
                    button("Add a data set", lambda: self._add_source({}).open(), "add", "quiet")
                self._strategies = StrategyForm(first, self._estimate)
                self._draw_metrics()
            self._draw_summary(corrections)
        for source in self._sources:
            source.open()

    def _add_source(self, selection: dict[str, Any]) -> SourceForm:
        with self._datasets:
            self._sources.append(
                SourceForm(self._summaries, selection, self._estimate, self._remove if self._sources else None)
            )
        return self._sources[-1]

    def _remove(self, source: SourceForm) -> None:
        self._sources.remove(source)
        source.card.delete()
        self._estimate()

    def _draw_metrics(self) -> None:
        with box("card") as self._metrics_card:
            titled("Format adherence", _METRICS_ABOUT, "h2")
            with box("line").style("gap: 20px"):
                ticked = self._first.get("metrics", METRIC_NAMES)
                self._metrics = {
                    name: ui.checkbox(label, value=name in ticked, on_change=self._estimate).props("dense")
                    for name, label in METRIC_NAMES.items()
                }

    def _draw_summary(self, corrections: int) -> None:
        with box("card pinned"):
            titled("Estimate", level="h2")
            self._panel = Panel("stack estimate")
            name = self._first["name"] if self._is_edit else self._query.get("name", self._first["name"])
            self._name = ui.input("Name of the sweep", value=name, on_change=self._keep_name).props(FIELD)
            self._name.set_enabled(not self._is_edit)
            self._take_corrections = ui.checkbox(f"Take along its {counted(corrections, 'correction')}", value=True)
            self._take_corrections.props("dense").set_visibility(corrections > 0)
            self._errors = box("stack")
            with box("line"):
                self._start = button("Start", lambda: self._launch(None), "play_arrow", "main")
                self._pilot = button("Run a pilot", lambda: self._launch(_PILOT_JOBS), "science")
                self._pilot.props["title"] = (
                    f"{_PILOT_JOBS} jobs for each model, strategy and k. The full run keeps them."
                )
                self._download = button("Download sweep file", self._download_file, "file_download")

    def _keep_name(self) -> None:
        kept = {key: self._query.getlist(key) for key in self._query}
        ui.navigate.history.replace(url("evaluate", **kept | {"name": [self._name.value]}))

    def _request(self, name: str) -> SweepRequest:
        models = self._models.entries()
        selections = [source.selection() for source in self._sources]
        for selection in selections:  # on its own, so that an error names `k` and not `datasets[0].k`
            validated(Selection, Document(selection, ""))
        chosen = {"name": name, "models": models, "datasets": selections}
        fields = self._first | chosen | self._strategies.fields()
        metrics = [key for key, checkbox in self._metrics.items() if checkbox.value]
        if self._is_templated and (len(metrics) < len(self._metrics) or "metrics" in self._first):
            fields["metrics"] = metrics
        return validated(SweepRequest, Document(fields, ""))

    @property
    def _is_templated(self) -> bool:
        return any(source.is_templated for source in self._sources)

    def _estimate(self) -> None:
        """Only what has been estimated can be started."""
        self._metrics_card.set_visibility(self._is_templated)
        if self._is_default and self._sources[0].has_changed:
            self._is_default = False
            self._strategies.ask_every_sample()  # the search went with the data set, and another may have no k
        self._errors.clear()
        self._allow(False)
        if all(source.is_ready for source in self._sources):
            self._panel.load(self._plan, self._show, wait=None)
        else:
            self._panel.load(
                lambda: None, lambda _: Text("The estimate follows once the data set is open.", "muted"), wait=None
            )

    def _plan(self) -> Plan | str:
        try:
            return site().plan(self._request(self._first["name"] if self._is_edit else "estimate"), edit=self._is_edit)
        except InputError as error:
            return str(explain(error))

    def _show(self, plan: Plan | str) -> None:
        if isinstance(plan, str):
            notice(plan)
        else:
            show_estimate(plan)
            self._allow(True)

    def _allow(self, allowed: bool) -> None:
        for each in (self._start, self._pilot, self._download):
            each.set_enabled(allowed)

    async def _launch(self, pilot: int | None) -> None:
        name, cloned = (self._name.value or "").strip(), self._query.get("clone")

        def started(_: None) -> None:
            self._allow(False)
            ui.navigate.to(url("results", name, "compare", **{"with": cloned}) if cloned else url("results", name))

        def start() -> None:
            takes_corrections = self._take_corrections.visible and self._take_corrections.value
            source = cloned if takes_corrections else None
            site().start(self._request(name), pilot=pilot, edit=self._is_edit, corrections_from=source)

        app.storage.user["models"] = self._models.names
        await act(start, started, pressed=self._pilot if pilot else self._start, errors=self._errors)

    async def _download_file(self) -> None:
        name = (self._name.value or "").strip()
        await act(
            lambda: site().as_file(self._request(name)),
            lambda text: ui.download.content(text, f"{name}.yaml", "application/yaml"),
            errors=self._errors,
        )
