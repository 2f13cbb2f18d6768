"""A report as files: HTML or Markdown, its figures and tables one by one, and the paper."""

from collections.abc import Iterator, Sequence

from orchestrator.reporting.blocks import Chart
from orchestrator.reporting.outline import TableOrChart, own_cautions, with_cautions
from orchestrator.reporting.render import latex, markdown
from orchestrator.reporting.render.figures import Figure
from orchestrator.reporting.render.text import default_parts, in_full
from orchestrator.reporting.report import Report, with_stems

MOST_MARKDOWN_CHARACTERS = 60_000  # GitHub takes a pull request's text or a comment of up to 65,536

_TABLE_FORMATS = {"markdown": ("md", markdown.table_alone), "latex": ("tex", latex.table_alone)}


def as_markdown(report: Report) -> str:
    left_out: list[str] = []
    if report.in_full:
        parts = [in_full(entry.read()) for entry in report.entries]
    else:
        parts = list(default_parts(report.entries, left_out))
    text = f"## {markdown.escaped(report.title)}\n\n"
    if report.note:
        text += f"{markdown.escaped(report.note)}\n\n"
    for part in with_cautions(report.subject, parts):
        shown = markdown.markdown(part.blocks)
        if not report.in_full and len(text) + len(shown) > MOST_MARKDOWN_CHARACTERS:
            left_out.append(part.entry.section.name)
            shown = markdown.markdown(part.where(lambda block: not isinstance(block, TableOrChart)).blocks)
        text += shown
    text += f"{markdown.escaped(report.scope)}."
    if left_out:
        text += f" Not shown: {', '.join(f'`{name}`' for name in dict.fromkeys(left_out))}."
    return f"{text}\n"


def separate_files(report: Report, figures: Sequence[str], tables: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """The name and content of each chart and table in each of these formats, with its caption and cautions."""
    if not figures and not tables:
        return
    for stem, block, part in with_stems([entry.read() for entry in report.entries]):
        cautions = own_cautions(part, block)
        if isinstance(block, Chart):
            for form in dict.fromkeys(figures):
                yield f"{stem}.{form}", Figure(block, cautions).render(form)
        elif not block.as_records:
            for ending, write in (_TABLE_FORMATS[form] for form in dict.fromkeys(tables)):
                yield f"{stem}.{ending}", write(block, cautions).encode()
