"""Blocks on a page. Each figure in a table or chart leads to its samples."""

from collections.abc import Callable, Iterator
from functools import partial

from nicegui import ui

from orchestrator.advice import Step
from orchestrator.reporting.blocks import Caution, Cell, Chart, Finding, Table
from orchestrator.reporting.formats import Interval
from orchestrator.reporting.outline import Part
from orchestrator.reporting.render.figures import FIGURE_FORMATS, image_source, with_hotspots
from orchestrator.web.addresses import samples_address, url
from orchestrator.web.advice import WEB
from orchestrator.web.pages import widgets
from orchestrator.web.pages.loading import site
from orchestrator.web.pages.widgets import (
    Text,
    box,
    download_menu,
    folded,
    grid,
    heading,
    link,
    notice,
    passage,
    titled,
)

DrawBlock = Callable[[], object]  # made in a thread, and called on the event loop

_PHONE_PX = 340
_DEEPEST_TINT = 0.36
_MOST_ROWS_UNFOLDED = 30


def prepare_blocks(part: Part) -> Iterator[DrawBlock]:
    """A function that draws each block of the part. Rendering a chart blocks, so call this in a thread."""
    sweeps = part.entry.subject.sweeps
    sweep, charts = sweeps[0].sweep.name, 0
    for block in part.blocks:
        if isinstance(block, Finding):
            yield partial(Text, block.sentence, "finding", "p")
        elif isinstance(block, Caution):
            yield partial(notice, _caution_text(block))
        elif isinstance(block, Table):
            yield partial(_table, sweep, block, is_folded=part.has(Chart) or len(block.rows) > _MOST_ROWS_UNFOLDED)
        else:
            address = partial(url, "api", "sweeps", sweep, "charts", part.entry.section.name, charts)
            charts += 1
            svg, hotspots = site().renderer.run(partial(with_hotspots, block, partial(samples_address, sweep)))
            yield partial(_figure, block, svg, hotspots, address if len(sweeps) == 1 else None)


def _caution_text(caution: Caution) -> str:
    """A page has no command to run again, so the advice on `max_tokens` is the web app's own."""
    if caution.kind == "max_tokens":
        return f"{caution.in_print} {WEB[Step.RAISE_MAX_TOKENS]}"
    return caution.marked_text


def _table(sweep: str, table: Table, *, is_folded: bool) -> None:
    with box("card"):
        if is_folded:
            with folded(f"Table: {table.title}"):
                Text(table.caption, "muted small", "p")
                _cells(sweep, table)
        else:
            titled(table.title, table.caption, "h2")
            _cells(sweep, table)


def _cells(sweep: str, table: Table) -> None:
    def address(cell: Cell) -> str | None:
        return samples_address(sweep, cell.link) if cell.link else None

    if table.as_records:
        for first, *others in table.rows:
            with folded(first.text):
                for header, cell in zip(table.headers[1:], others, strict=True):
                    passage(header, None if cell.value is None else cell.text, "prose")
                link("Open the sample", address(first) or "")
        return
    rows = [[_shown(cell, address(cell)) for cell in row] for row in table.rows]
    links = [[address(cell) for cell in row] for row in table.rows]
    grid(table.headers, rows, [heading.is_figure for heading in table.headings], links)


def _shown(cell: Cell, address: str | None) -> widgets.CellContent:
    """An accuracy is tinted by its size."""
    if not (isinstance(cell.value, Interval) and cell.type == "share" and address):
        return cell.text
    tint = 0.03 + _DEEPEST_TINT * cell.value.value
    return lambda: link(cell.text, address, "cell").style(f"background: rgba(29, 95, 209, {tint:.2f})")


def _figure(chart: Chart, svg: bytes, hotspots: str, address: Callable[..., str] | None) -> None:
    with box("card", "figure"):
        with heading(chart.title, chart.caption, "h2"):
            if address:
                download_menu("Figure", {form.upper(): address(format=form) for form in FIGURE_FORMATS}, "quiet")
        with box("chart"):
            with box(tag="picture"):
                if address:
                    box(tag="source").props.update({"media": "(max-width: 600px)", "srcset": address(width=_PHONE_PX)})
                box("figure", "img").props.update({"src": image_source(svg), "alt": chart.title})
            ui.html(hotspots, sanitize=False).classes("hotspots").props("aria-hidden=true")
