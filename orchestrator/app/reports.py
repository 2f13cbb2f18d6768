"""Writing a report's files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from orchestrator.app.results import read_subject
from orchestrator.errors import InputError
from orchestrator.files.saving import save
from orchestrator.reporting.render.documents import as_markdown, separate_files
from orchestrator.reporting.render.html import page_of
from orchestrator.reporting.render.paper import paper
from orchestrator.reporting.report import Report, report_file_name
from orchestrator.store.database import Connection

_MARKDOWN = (".md", ".markdown")
_NOT_WRITTEN = {".pdf": "--paper", ".tex": "--paper", ".png": "--figures", ".svg": "--figures"}


@dataclass(frozen=True)
class Saved:
    paths: list[Path]  # the report first
    notes: list[str] = field(default_factory=list)


def write_report(db: Connection, name: str, path: Path | None) -> Path:
    """The report alone, with no separate figures or tables."""
    with read_subject(db, [name]) as subject:
        return save_report(Report.on(subject), path).paths[0]


def save_report(
    report: Report,
    path: Path | None,
    *,
    figures: Sequence[str] = (),
    tables: Sequence[str] = (),
    paper_width: str | None = None,
) -> Saved:
    """Write the report in the format of the path's ending. Figures, tables and the paper go in folders beside it."""
    name = report_file_name(report.subject.sweeps[0].sweep.name)
    path = path or Path(name)
    if path.is_dir():
        path /= name
    ending = path.suffix.lower()
    if ending in _NOT_WRITTEN:
        raise InputError(f"A report is .html or .md. For {ending} files, add {_NOT_WRITTEN[ending]}.", str(path))
    text = as_markdown(report) if ending in _MARKDOWN else page_of(report).html()
    save(path, [text.encode(errors="replace")])
    saved = Saved([path])

    for file_name, content in separate_files(report, figures, tables):
        saved.paths.append(path.with_name(f"{path.stem}-files") / file_name)
        save(saved.paths[-1], [content])
    if paper_width:
        folder, printed = path.with_name(f"{path.stem}-paper"), paper(report, paper_width)
        for file_name, content in printed.files.items():
            save(folder / file_name, [content])
        saved.paths.append(folder / "paper.tex")
        if printed.left_out:
            saved.notes.append(f"Four pages have no room for {', '.join(printed.left_out)}. --full puts them in.")
    return saved
