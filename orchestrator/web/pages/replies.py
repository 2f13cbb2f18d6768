"""A sweep's single jobs, filtered and paged. The filter is in the address."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from nicegui import ui

from orchestrator.analysis.diagnosing import Case
from orchestrator.analysis.exploring import values_of_k
from orchestrator.analysis.jobs import JobFilter, JobPage, JobRow, list_jobs
from orchestrator.analysis.results import Results
from orchestrator.store.database import Connection
from orchestrator.web.addresses import url
from orchestrator.web.pages import reply_view
from orchestrator.web.pages.loading import Panel, site
from orchestrator.web.pages.samples import VERDICT_TONES
from orchestrator.web.pages.widgets import (
    FIELD,
    Text,
    box,
    empty,
    link,
    pager,
    parse_int,
    passage,
    push_address,
)

_PAGE_JOBS = 20
_SERIES = {"model": "Model", "dataset": "Data set", "strategy": "Strategy"}
_RESULTS = {
    "correct": JobFilter(correct=True),
    "not correct": JobFilter(correct=False),
    **{
        outcome.replace("_", " "): JobFilter(outcome=outcome)
        for outcome in ("wrong", "no_answer", "truncated", "refused", "no_program", "program_error", "program_timeout")
    },
    "failed": JobFilter(state="failed"),
    "unscored": JobFilter(state="unscored"),
}


def replies(name: str, query: Mapping[str, str]) -> None:
    chosen = {key: query.get(key) or None for key in (*_SERIES, "k", "result", "verdict", "sample_id")}

    def address(page: int) -> str:
        return url("results", name, "samples", **chosen, page=page)

    def fetch(wanted: Mapping[str, str | None], page: int) -> JobPage:
        only = replace(
            _RESULTS.get(wanted["result"] or "", JobFilter()),
            model=wanted["model"],
            dataset=wanted["dataset"],
            strategy=wanted["strategy"],
            verdict=wanted["verdict"],
            sample_id=wanted["sample_id"],
            k=values_of_k(wanted["k"]) if wanted["k"] else None,
        )
        return site().using(list_jobs, name, only, offset=(page - 1) * _PAGE_JOBS, limit=_PAGE_JOBS)

    def load(page: int) -> None:
        listing.load(partial(fetch, dict(chosen), page), partial(show, page))

    def narrow(key: str, value: str | None) -> None:
        chosen[key] = value or None
        push_address(address(1))
        load(1)

    def draw_filters(names: dict[str, list[str]]) -> None:
        labels = {**_SERIES, "result": "Result", "verdict": "Label's verdict"}
        options = {**names, "result": list(_RESULTS), "verdict": [*VERDICT_TONES, "unchecked"]}
        for key, label in labels.items():
            offered = {"": "All", **{value: value for value in [*options[key], chosen[key]] if value}}
            select = ui.select(offered, label=label, value=chosen[key] or "").props(FIELD)
            select.on_value_change(lambda event, key=key: narrow(key, event.value))
        for key, label, example in (("k", "k", "Such as 2-5"), ("sample_id", "Sample's id", "All")):
            typed = ui.input(label, value=chosen[key] or "", placeholder=example).props(
                f"{FIELD} stack-label debounce=400"
            )
            typed.on_value_change(lambda event, key=key: narrow(key, event.value.strip()))

    def show(page: int, found: JobPage) -> None:
        if not found.total:
            empty("search_off", "No job matches", "Widen the filter.")
            return
        with box("card list"):
            for row, case in zip(found.rows, found.cases, strict=True):
                _job(name, row, case, opened=row is found.rows[0])
        pager(page, _PAGE_JOBS, found.total, address)

    Panel("fields filters").load(partial(site().using, _names, name), draw_filters, wait=None)
    listing = Panel()
    load(parse_int(query.get("page")) or 1)


def _names(db: Connection, name: str) -> dict[str, list[str]]:
    results = Results(db, name)
    return {column: results.names(column) for column in _SERIES}


def _job(name: str, row: JobRow, case: Case, *, opened: bool) -> None:
    def fill() -> None:
        if not body.default_slot.children:
            with body:
                _details(name, row, case)

    with box("job", "details").props("open" if opened else "").on("toggle", fill, args=[]):
        with box(tag="summary"):
            reply_view.outcome_tag(row)
            answered = f", answered {row['extracted'] or 'nothing'}" if row["outcome"] else ""
            Text(f"Expected {row['expected']}{answered}", tag="span")
            place = [row["model"], row["strategy"], row["k"] and f"k = {row['k']}", row["sample_id"]]
            Text(" · ".join(str(part) for part in place if part), "muted small", "span")
        body = box("stack")
    if opened:
        fill()


def _details(name: str, row: JobRow, case: Case) -> None:
    reply_view.trouble(row)
    false_step = reply_view.false_step_of(row, case)
    with box("split"):
        passage("Prompt", reply_view.cut(row["prompt"]), "code from-end")
        with box("stack"):
            reply_view.reply(row, case, false_step)
            passage("Ground truth", row["truth"], "prose")
            passage(f"Proof (the label is {row['verdict']})", reply_view.cut(row["proof"]), "prose long")
    reply_view.family(case)
    reply_view.measurements(row)
    link(
        "Every reply to this sample, and corrections",
        url("results", name, "sample", dataset=row["dataset"], id=row["sample_id"]),
    )
