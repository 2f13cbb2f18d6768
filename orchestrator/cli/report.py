"""`report`: one HTML or Markdown file, and figures and tables for a paper."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from orchestrator.app.session import database
from orchestrator.cli.options import Dataset, Model, Name, Strategy
from orchestrator.cli.output import note

FigureFormat = StrEnum("FigureFormat", ["png", "svg", "pdf"])
TableFormat = StrEnum("TableFormat", ["markdown", "latex"])
PaperWidth = StrEnum("PaperWidth", ["column", "page"])


def report(
    name: Name,
    others: Annotated[
        list[str] | None, typer.Argument(help="More sweeps to report with it.", show_default=False)
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="An .html or .md file. Default: NAME-report.html.")
    ] = None,
    figures: Annotated[list[FigureFormat] | None, typer.Option(help="Also write each figure in this format.")] = None,
    tables: Annotated[list[TableFormat] | None, typer.Option(help="Also write each table in this format.")] = None,
    published: Annotated[list[Path] | None, typer.Option(help="A CSV file of published accuracies to add.")] = None,
    remark: Annotated[str | None, typer.Option("--note", help="A paragraph of your own, under the title.")] = None,
    without: Annotated[
        list[str] | None, typer.Option(help="A section to leave out, such as latency or errors.")
    ] = None,
    paper: Annotated[PaperWidth | None, typer.Option(help="Also write paper.tex, with figures of this width.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Put every section in the Markdown and the paper.")] = False,
    model: Model = None,
    dataset: Dataset = None,
    strategy: Strategy = None,
) -> None:
    """Write a report in HTML or Markdown, and on request its figures, its tables and a paper."""
    from orchestrator.analysis.published import published_figures
    from orchestrator.analysis.results import Filter
    from orchestrator.app.reports import save_report
    from orchestrator.app.results import read_subject
    from orchestrator.reporting.report import Report
    from orchestrator.reporting.section import Choices

    choices = Choices(published=published_figures(published or []))
    with (
        database() as db,
        read_subject(db, [name, *(others or ())], Filter(model, dataset, strategy), choices) as subject,
    ):
        built = Report.on(subject, without=without or [], note=remark, in_full=full)
        saved = save_report(
            built, output, figures=figures or [], tables=tables or [], paper_width=paper and paper.value
        )
    for path in saved.paths:
        print(path)
    for text in saved.notes:
        note(text)
