"""People in boxes and arrows between them, as SVG."""

from typing import Literal
from xml.etree import ElementTree

Point = tuple[float, float]
Look = Literal["chain", "other", "aside", "false"]

BOX_WIDTH_PX, BOX_HEIGHT_PX = 84, 24
_LONGEST_NAME = 12
_COLOURS: dict[Look, str] = {"chain": "#1d5fd1", "other": "#7b8494", "aside": "#d9922e", "false": "#c2261b"}


class Diagram:
    def __init__(self, width: float, height: float) -> None:
        self._svg = ElementTree.Element(
            "svg", xmlns="http://www.w3.org/2000/svg", width=f"{width:g}", height=f"{height:g}"
        )
        self._svg.set(
            "style", "font: 12px Arial, Helvetica, sans-serif; text-anchor: middle; dominant-baseline: central"
        )
        for look, colour in _COLOURS.items():
            head = _add(self._svg, "marker", id=look, markerWidth=6, markerHeight=6, refX=5, refY=3, orient="auto")
            _add(head, "path", d="M0 0 L6 3 L0 6 z", fill=colour)
        # Whatever the order of drawing, boxes cover arrows, and labels cover both.
        self._arrows, self._boxes, self._labels = (_add(self._svg, "g") for _ in range(3))

    def person(self, centre: Point, name: str, *, is_marked: bool) -> None:
        x, y = centre
        box = {"x": x - BOX_WIDTH_PX / 2, "y": y - BOX_HEIGHT_PX / 2, "width": BOX_WIDTH_PX, "height": BOX_HEIGHT_PX}
        fill = _COLOURS["chain"] if is_marked else "white"
        _add(self._boxes, "rect", **box, rx=6, fill=fill, stroke=_COLOURS["other"])
        _add(self._boxes, "text", x=x, y=y, fill="white" if is_marked else "#111827").text = _shortened(name)

    def arrow(
        self, start: Point, end: Point, look: Look, words: str = "", *, bend: float = 0, is_dashed: bool = False
    ) -> None:
        """Draw an arrow with its words. `bend` pulls its middle down."""
        (x1, y1), (x2, y2) = start, end
        x, y = (x1 + x2) / 2, (y1 + y2) / 2
        path = _add(self._arrows, "path", d=f"M{x1} {y1} Q{x} {y + bend} {x2} {y2}", fill="none", stroke=_COLOURS[look])
        dashes = "5 4" if is_dashed else "none"
        path.set("style", f"stroke-width: 1.5; stroke-dasharray: {dashes}; marker-end: url(#{look})")
        if words:
            self.label((x, y + bend / 2), words, look)

    def label(self, centre: Point, words: str, look: Look) -> None:
        halo = "paint-order: stroke; stroke: white; stroke-width: 4px; font-size: 11px"
        _add(self._labels, "text", x=centre[0], y=centre[1], fill=_COLOURS[look], style=halo).text = words

    def svg(self) -> str:
        return ElementTree.tostring(self._svg, encoding="unicode")


def _add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
    return ElementTree.SubElement(parent, tag, {name: str(value) for name, value in attributes.items()})


def _shortened(name: str) -> str:
    """A name that fits its box, without the control characters that XML cannot hold."""
    name = "".join(filter(str.isprintable, name))
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
