"""A chart as SVG, PNG or PDF: for a screen, at an exact width for print, or with a layer of links for a page."""

import base64
import math
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from xml.etree import ElementTree

import vl_convert

from orchestrator.errors import InputError
from orchestrator.reporting.blocks import Caution, Chart, Link, Point
from orchestrator.reporting.outline import asked_for, own_cautions
from orchestrator.reporting.render.plots import plot
from orchestrator.reporting.render.vega import SCREEN, Look, Spec, printable
from orchestrator.reporting.section import Subject

FIGURE_FORMATS = {"png": "image/png", "svg": "image/svg+xml", "pdf": "application/pdf"}

_PNG_SCALE = 2
_SIZE = re.compile(r'width="([\d.]+)" height="([\d.]+)" viewBox="[^"]*"')
_TRIES = 4
_SVG = "{http://www.w3.org/2000/svg}"


@dataclass(frozen=True)
class Figure:
    """A chart that travels alone, and so carries its title, caption and cautions."""

    chart: Chart
    cautions: Sequence[Caution] = ()

    @property
    def title(self) -> str:
        return self.chart.title

    @property
    def caption(self) -> str:
        return self.chart.caption

    @property
    def points(self) -> Sequence[Point]:
        return self.chart.points

    def spec(self) -> Spec:
        """The figure's Vega-Lite specification."""
        paragraphs = [self.caption, *(caution.marked_text for caution in self.cautions)]
        lines = [printable(line) for text in paragraphs for line in textwrap.wrap(text, SCREEN.characters(1.1))]
        return plot(self.chart, SCREEN) | {"title": {"text": printable(self.title), "subtitle": lines, "offset": 12}}

    def render(self, form: str) -> bytes:
        if form not in FIGURE_FORMATS:
            raise InputError(f"'{form}' is no figure format. Choose one of {', '.join(FIGURE_FORMATS)}.")
        svg = _svg(self.spec())
        if form == "png":
            return vl_convert.svg_to_png(svg, scale=_PNG_SCALE)
        return vl_convert.svg_to_pdf(svg) if form == "pdf" else svg.encode()

    def _repr_svg_(self) -> str:
        """A notebook calls this to show the figure."""
        return self.render("svg").decode()


def figures_of(subject: Subject, section: str) -> list[Figure]:
    parts = [entry.read() for entry in asked_for(subject, section)]
    return [
        Figure(block, own_cautions(part, block)) for part in parts for block in part.blocks if isinstance(block, Chart)
    ]


@dataclass(frozen=True)
class Drawn:
    svg: str
    height: float


def on_screen(chart: Chart) -> bytes:
    return _svg(plot(chart, SCREEN)).encode()


def image_source(svg: bytes) -> str:
    """An SVG as the source of an <img>. As an image it can run nothing, and its ids cannot clash with another's."""
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def fitted(chart: Chart, look: Look, most_height: float = math.inf) -> Iterator[Drawn]:
    """The chart at exactly `look.width`. One that is too high is split, by its panels or else by its rows."""
    drawn = at_width(chart, look)
    by = "panel" if len({point.panel for point in chart.points}) > 1 else "row"
    values = list(dict.fromkeys(getattr(point, by) for point in chart.points))
    if drawn.height <= most_height or len(values) < 2:
        yield drawn
        return
    if chart.shape != "curves":
        ends = [end for point in chart.points for end in (point.value, point.low, point.high) if end is not None]
        chart = replace(chart, axis=replace(chart.axis, includes=(*chart.axis.includes, *ends)))
    size = math.ceil(len(values) / math.ceil(drawn.height / (0.94 * most_height)))
    for start in range(0, len(values), size):
        points = [point for point in chart.points if getattr(point, by) in values[start : start + size]]
        yield from fitted(replace(chart, points=points), look, most_height)


def at_width(chart: Chart, look: Look) -> Drawn:
    """Draw the chart at `look.width`. Widths of text are estimates, so one that sticks out is laid out again."""
    asked = look.width
    for _ in range(_TRIES):
        svg = _svg(plot(chart, replace(look, width=asked)))
        size = _SIZE.search(svg)
        assert size
        width, height = map(float, size.groups())
        if width <= look.width:
            break
        asked -= width - look.width + 2
    shown = max(width, look.width)
    scaled = height * look.width / shown
    exact = f'width="{look.width}" height="{scaled:.1f}" viewBox="{(width - shown) / 2} 0 {shown} {height}"'
    return Drawn(_SIZE.sub(exact, svg, count=1), scaled)


def with_hotspots(chart: Chart, address: Callable[[Link], str]) -> tuple[bytes, str]:
    """The image, and a see-through layer with a tooltip and a link on each mark.

    The layer takes nothing from the image but the outlines of marks, so it is safe inside a page.
    """
    image = on_screen(chart)
    root = ElementTree.fromstring(image)
    layer = ElementTree.Element("svg", viewBox=root.attrib["viewBox"])

    def copy_marks(element: ElementTree.Element, transforms: str) -> None:
        transforms = f"{transforms} {element.get('transform', '')}".strip()
        number = re.fullmatch(r"point (\d+)", element.get("aria-label", ""))
        if number and element.tag == f"{_SVG}path":
            point = chart.points[int(number[1])]
            spot = ElementTree.SubElement(
                layer, "a", {"href": address(point.link), "tabindex": "-1"} if point.link else {}
            )
            ElementTree.SubElement(spot, "title").text = printable(point.note)
            ElementTree.SubElement(spot, "path", d=element.get("d", ""), transform=transforms)
        for child in element:
            copy_marks(child, transforms)

    copy_marks(root, "")
    return image, ElementTree.tostring(layer, encoding="unicode")


def _svg(spec: Spec) -> str:
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
