"""The report as one HTML file, which needs no network and runs no script."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import jinja2
import yaml

from orchestrator.reporting.blocks import Block, Chart, Table
from orchestrator.reporting.outline import Part, with_cautions
from orchestrator.reporting.render.figures import image_source, on_screen
from orchestrator.reporting.report import Recipe, Report
from orchestrator.reporting.section import TOPICS


@dataclass(frozen=True)
class ShownSection:
    blocks: list[Block]
    folded: list[Table]  # they hold the figures of its charts


@dataclass(frozen=True)
class HtmlPage:
    """All that was read, so that another process can draw it."""

    title: str
    scope: str
    is_partial: bool
    note: str | None
    opening: list[ShownSection]
    detail: dict[str, list[ShownSection]]  # by topic
    recipes: list[Recipe]

    def html(self) -> str:
        pages = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        pages.filters["image"] = lambda chart: image_source(on_screen(chart))
        pages.filters["yaml"] = lambda spec: yaml.safe_dump(spec, sort_keys=False, allow_unicode=True)
        pages.filters["kind"] = lambda block: type(block).__name__
        return pages.get_template("report.html.j2").render(page=self, topics=TOPICS, today=datetime.now(UTC).date())


def page_of(report: Report) -> HtmlPage:
    parts = [entry.read() for entry in report.entries]
    opening: list[ShownSection] = []
    detail: dict[str, list[ShownSection]] = {}
    for part in with_cautions(report.subject, parts):
        # A caution whose rows have no place comes last, with no table or chart. It may not be folded away.
        can_be_folded = part.has(Table) or part.has(Chart) or part.entry.section.topic == "method"
        if part.entry.level != "detail" or not can_be_folded:
            opening.append(_shown(part))
        else:
            detail.setdefault(part.entry.section.topic, []).append(_shown(part))
    return HtmlPage(report.title, report.scope, report.is_partial, report.note, opening, detail, report.recipes)


def _shown(part: Part) -> ShownSection:
    if not part.has(Chart):
        return ShownSection(part.blocks, [])
    tables = [block for block in part.blocks if isinstance(block, Table)]
    return ShownSection([block for block in part.blocks if not isinstance(block, Table)], tables)
