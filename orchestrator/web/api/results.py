"""Reading a sweep's outcome."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Path, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from orchestrator.analysis import comparison, rows
from orchestrator.analysis.horizons import SeriesHorizon
from orchestrator.analysis.jobs import JobFilter, JobRow, check_filter, list_jobs
from orchestrator.analysis.results import Compared
from orchestrator.analysis.two_sweeps import compare_sweeps
from orchestrator.app.results import (
    accuracy_by,
    difference_json,
    read_export,
    read_results,
    read_subject,
    verdict,
    worded_horizons,
)
from orchestrator.errors import NotFoundError
from orchestrator.exchange.exports.rows import EXPORT_FORMATS
from orchestrator.reporting import blocks
from orchestrator.reporting.cautions import caution_texts
from orchestrator.reporting.outline import asked_for, outline, own_cautions
from orchestrator.reporting.render.documents import as_markdown
from orchestrator.reporting.render.figures import FIGURE_FORMATS, at_width, figures_of
from orchestrator.reporting.render.html import page_of
from orchestrator.reporting.render.records import entry_json, section_json
from orchestrator.reporting.render.vega import Look
from orchestrator.reporting.report import Report, report_file_name
from orchestrator.reporting.section import Choices
from orchestrator.web.api.common import Db, Only, Page, Paged, TheSite, attachment, gives
from orchestrator.web.api.schemas import Difference, Section, SectionName, SweepDifferences, Table

_FONT_PX = 11

router = APIRouter(prefix="/sweeps/{name}", tags=["results"])

By = Annotated[
    str | None, Query(description="A facet, or label, relation, verdict, name_set, account or provider_model.")
]


Facet = Annotated[str | None, Query(description="A facet, to split by.")]
Steps = Annotated[bool, Query(description="Check the steps of long replies too, which is slow.")]


def _only_jobs(
    only: Only,
    k: Annotated[list[int] | int | None, Query(description="Repeat it for several.")] = None,
    state: str | None = None,
    correct: bool | None = None,
    outcome: str | None = None,
    expected: str | None = None,
    extracted: str | None = None,
    verdict: str | None = None,
    name_set: str | None = None,
    account: str | None = None,
    provider_model: str | None = None,
    sample_id: str | None = None,
) -> JobFilter:
    values = (state, correct, outcome, expected, extracted, verdict, name_set, account, provider_model, sample_id)
    return JobFilter(only.model, only.dataset, only.strategy, k, *values)


OnlyJobs = Annotated[JobFilter, Depends(_only_jobs)]


class Findings(BaseModel):
    findings: list[str]
    cautions: list[str]


class AccuracyPage(Page[rows.Accuracy]):
    coverage: rows.Coverage
    cautions: list[str]


class HorizonPage(Page[SeriesHorizon]):
    coverage: rows.Coverage
    cautions: list[str]


@router.get("/results")
def get_accuracy(name: str, db: Db, only: Only, window: Paged, by: By = None) -> AccuracyPage:
    """Accuracy by model, data set, strategy and k, with 95% intervals and what to know before quoting it."""
    with read_results(db, name, only) as results:
        page = window.slice(accuracy_by(results, by))
        return AccuracyPage(**dict(page), coverage=results.coverage(), cautions=caution_texts(results))


@router.get("/horizons")
def get_horizons(name: str, db: Db, only: Only, window: Paged, by: Facet = None) -> HorizonPage:
    """The k at which accuracy falls half way to guessing, by model, data set and strategy, with its 95% interval."""
    with read_results(db, name, only) as results:
        page = window.slice(worded_horizons(results, by))
        return HorizonPage(**dict(page), coverage=results.coverage(), cautions=caution_texts(results))


@router.get("/findings")
def get_findings(name: str, db: Db, only: Only) -> Findings:
    """The sentences that a report opens with."""
    with read_subject(db, [name], only) as subject:
        return Findings(findings=verdict(subject), cautions=caution_texts(subject.results))


@router.get("/sections")
def list_sections(name: str, db: Db, only: Only, window: Paged) -> Page[SectionName]:
    """The sections that have something to show, in the order of a report."""
    with read_subject(db, [name], only) as subject:
        return window.slice([SectionName(**entry_json(entry)) for entry in outline(subject)])


@router.get("/sections/{section}")
def get_section(
    name: str,
    section: str,
    db: Db,
    only: Only,
    by: Facet = None,
    compared: Annotated[str | None, Query(description="For differences: model, strategy, name_set or a facet.")] = None,
    at: Annotated[int | None, Query(ge=1, description="For at_depth: the k that is needed.")] = None,
) -> Section:
    """One section's findings, tables, charts and cautions as data."""
    with read_subject(db, [name], only, Choices(by=by, compared=compared, at=at)) as subject:
        entries = asked_for(subject, section)
        found = section_json(subject, entries)
        return Section(**found[0]) if found else Section(**entry_json(entries[0]), blocks=[])


@router.get("/comparison")
def compare(
    name: str, db: Db, only: Only, window: Paged, a: str | None = None, b: str | None = None, by: Compared | None = None
) -> Page[Difference]:
    """Paired differences, a - b, between models, strategies or name sets."""
    with read_results(db, name, only) as results:
        found = comparison.compare(results, a, b, compared=by)
    return window.slice([Difference(**difference_json(row)) for row in found])


@router.get("/comparison/{other}")
def compare_with(name: str, other: str, db: Db, only: Only, window: Paged) -> SweepDifferences:
    """This sweep less another, with a page of the samples that flipped."""
    with read_subject(db, [name], only, earlier=other) as subject:
        assert subject.earlier
        found = compare_sweeps(subject.results, subject.earlier)
        warnings = caution_texts(subject.results, subject.earlier)
    return SweepDifferences(found.differences, window.slice(found.flipped), bool(found.regressions), warnings)


@router.get("/jobs")
def get_jobs(name: str, db: Db, only: OnlyJobs, window: Paged, steps: Steps = False) -> Page[JobRow]:
    """Single jobs, with the fields of an export."""
    found = list_jobs(db, name, only, offset=window.offset, limit=window.limit, every_reply=steps)
    return window.page(found.rows, found.total)


@router.get("/tables/{table}")
def get_tables(name: str, table: str, db: Db, only: Only, window: Paged) -> Page[Table]:
    with read_subject(db, [name], only) as subject:
        (entry,) = asked_for(subject, table)
        part = entry.read()
        found = [block for block in part.blocks if isinstance(block, blocks.Table)]
        return window.slice([Table.of(each, own_cautions(part, each)) for each in found])


@router.get("/charts/{chart}")
def list_figures(name: str, chart: str, db: Db, only: Only, window: Paged) -> Page[dict[str, Any]]:
    """The figures of one chart, each with its Vega-Lite specification."""
    with read_subject(db, [name], only) as subject:
        figures = figures_of(subject, chart)
    return window.slice([{"title": each.title, "spec": each.spec()} for each in figures])


@router.get("/charts/{chart}/{index}", **gives(*FIGURE_FORMATS.values()))
def get_figure(
    name: str,
    chart: str,
    index: Annotated[int, Path(ge=0)],
    site: TheSite,
    db: Db,
    only: Only,
    form: Annotated[Literal["png", "svg", "pdf"], Query(alias="format")] = "png",
    width: Annotated[int | None, Query(ge=300, le=2000, description="Pixels. It gives an SVG with no caption.")] = None,
) -> Response:
    with read_subject(db, [name], only) as subject:
        figures = figures_of(subject, chart)
    if index >= len(figures):
        raise NotFoundError(f"The chart '{chart}' has {len(figures)} figure(s) for this sweep, counted from 0.")
    if width:
        svg = site.renderer.run(partial(at_width, figures[index].chart, Look(width, _FONT_PX))).svg
        return Response(
            svg, media_type=FIGURE_FORMATS["svg"], headers=attachment(f"{name}-{figures[index].chart.key}.svg")
        )
    headers = attachment(f"{name}-{figures[index].chart.key}.{form}")
    drawn = site.renderer.run(partial(figures[index].render, form))
    return Response(drawn, media_type=FIGURE_FORMATS[form], headers=headers)


@router.get("/export", **gives(*(form.media_type for form in EXPORT_FORMATS.values())))
def export(
    name: str,
    site: TheSite,
    only: OnlyJobs,
    form: Annotated[Literal["jsonl", "csv", "parquet"], Query(alias="format")] = "jsonl",
    everything: Annotated[bool, Query(alias="all", description="Include failed and unfinished jobs.")] = False,
    steps: Steps = False,
) -> Response:
    """A row for each answered job, as a stream."""
    site.using(check_filter, name, only)

    def chunks() -> Iterator[bytes]:
        with (
            site.database() as db,
            read_export(db, name, form, everything=everything, only=only, every_reply=steps) as stream,
        ):
            yield from stream

    return StreamingResponse(chunks(), media_type=EXPORT_FORMATS[form].media_type, headers=attachment(f"{name}.{form}"))


@router.get("/report", **gives("text/html", "text/markdown"))
def get_report(
    name: str, site: TheSite, db: Db, only: Only, form: Annotated[Literal["html", "md"], Query(alias="format")] = "html"
) -> Response:
    """One HTML file that needs no network, or Markdown for a pull request."""
    file_name = report_file_name(name)
    with read_subject(db, [name], only) as subject:
        if form == "md":
            text = as_markdown(Report.on(subject)).encode(errors="replace")
            return Response(text, media_type="text/markdown", headers=attachment(file_name.removesuffix("html") + "md"))
        page = page_of(Report.on(subject))
    html = site.renderer.run(page.html).encode(errors="replace")
    return Response(html, media_type="text/html", headers=attachment(file_name))
