"""The parts of a Vega-Lite specification that every shape of chart shares, and their look."""

import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from orchestrator.reporting.blocks import Axis, Point

Spec = dict[str, Any]

INK, GREY, FAINT = "#1f2933", "#6b7280", "#e8eaed"
# Okabe and Ito's colours, less the yellow that white swallows. Series differ in shape too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross")

_SCHEMA = "https://vega.github.io/schema/vega-lite/v5.json"
_FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
_CHARACTER_WIDTH = 0.55  # in units of the font's size
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ufffe\uffff]")


@dataclass(frozen=True)
class Look:
    """A chart's width and font size, in pixels, or for print in points."""

    width: float
    font: float

    def em(self, size: float) -> float:
        return size * self.font

    def text_width(self, texts: Iterable[str]) -> float:
        longest = max((len(line) for text in texts for line in text.split("\n")), default=0)
        return self.em(_CHARACTER_WIDTH * longest)

    def characters(self, share_of_width: float) -> int:
        return int(share_of_width * self.width / self.em(_CHARACTER_WIDTH))


SCREEN = Look(860, 12)


def data_of(points: Sequence[Point]) -> list[Spec]:
    """A datum's `number` is its point's place, for a layer of links."""
    data = []
    for number, point in enumerate(points):
        datum = {name: value for name, value in vars(point).items() if name not in ("link", "box")}
        datum = {name: printable(value) if isinstance(value, str) else value for name, value in datum.items()}
        if point.box:
            datum |= dict(zip(("q1", "mean", "q3"), point.box, strict=True))
        data.append(datum | {"number": f"point {number}"})
    return data


def distinct(data: Sequence[Spec], field: str) -> list[str]:
    return list(dict.fromkeys(datum[field] for datum in data))


def printable(text: str) -> str:
    """The text without control characters, which SVG, being XML, cannot hold."""
    return _UNPRINTABLE.sub("\ufffd", text)


def layer(mark: str, where: str | None, encoding: Spec, **look: Any) -> Spec:
    spec: Spec = {"mark": {"type": mark, **look}, "encoding": encoding}
    if where:
        spec["transform"] = [{"filter": where}]
    return spec


def field(name: str, kind: str = "nominal", **more: Any) -> Spec:
    return {"field": name, "type": kind, **more}


HOVER = {"tooltip": field("note"), "description": field("number")}


class Scale:
    """A quantitative axis that spans some values. Its ends are known, so that marks can be put at them."""

    def __init__(self, axis: Axis, values: Iterable[float | None], length: float, look: Look) -> None:
        known = [value for value in (*values, *axis.includes) if value is not None] or [1]
        low, high = min(known), max(known)
        self._axis = axis
        self.is_log = axis.scale == "log" and low > 0
        self._ticks = max(2, int(length / look.em(4)))
        if axis.scale == "share":
            self.low, self.high = 0.0, 1.0
        elif self.is_log:
            margin = max((high / low) ** 0.07, 1.15)
            self.low, self.high = low / margin, high * margin
        else:
            low, high = min(low, 0), max(high, 0)
            margin = 0.05 * (high - low) or 0.1
            self.low, self.high = low - margin if low else 0, high + margin

    def place(self, value: float) -> float:
        """Where a value lies on the axis, from 0 to 1."""
        if self.is_log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def channel(self, name: str) -> Spec:
        scale: Spec = {"domain": [self.low, self.high], "nice": False, "zero": False}
        axis: Spec = {
            "tickCount": min(self._ticks, 6),
            "labelOverlap": "greedy",
            "labelSeparation": 4,
            "labelFlush": False,
        }
        if self._axis.scale == "share":
            axis |= {"format": "%", "values": [0, 0.25, 0.5, 0.75, 1] if self._ticks >= 4 else [0, 0.5, 1]}
        elif self._axis.scale == "points":
            axis["labelExpr"] = "format(100 * datum.value, '~r')"
        if self.is_log:
            scale["type"] = "log"
            axis |= {
                "values": log_ticks(self.low, self.high, min(self._ticks + 1, 9)),
                "labelExpr": "format(datum.value, ',~r')",
            }
        if "values" in axis:
            del axis["tickCount"]  # which would thin them out
        return field(name, "quantitative", title=printable(self._axis.title), scale=scale, axis=axis)


def log_ticks(low: float, high: float, most: int) -> list[float]:
    """The finest round values of which there are no more than `most`."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ticks: list[float] = []
    for digits in ((1, 2, 3, 4, 5, 6, 7, 8, 9), (1, 2, 3, 4, 6, 8), (1, 2, 5), (1, 3), (1,)):
        ticks = [tick for power in powers for digit in digits if low <= (tick := float(f"{digit}e{power}")) <= high]
        if len(ticks) <= most:
            break
    return ticks or [float(f"{math.sqrt(low * high):.2g}")]


def series_channels(data: Sequence[Spec]) -> tuple[Spec, Spec]:
    """The encodings of colour and shape. One series needs no legend."""
    names = [name for name in distinct(data, "series") if name]
    if len(names) < 2:
        return {"value": COLOURS[0]}, {"value": SHAPES[0]}
    colour = field("series", title=None, scale={"domain": names, "range": list(COLOURS)})
    return colour, field("series", title=None, scale={"domain": names, "range": list(SHAPES)})


def columns_for(panels: int, room: float, narrowest: float) -> int:
    """The number of columns of panels: as many as fit, and then as few as need no more rows."""
    most = max(1, int(room / narrowest))
    return math.ceil(panels / math.ceil(panels / most))


def panels(layers: list[Spec], data: list[Spec], look: Look, *, columns: int, width: float, height: float) -> Spec:
    """A panel for each `panel`."""
    for datum in data:
        datum["panel"] = textwrap.fill(datum["panel"], max(8, int(width / look.em(0.56))))
    names = distinct(data, "panel")
    header = {"labels": any(names), "labelExpr": "split(datum.value, '\\n')", "labelAnchor": "start", "labelPadding": 3}
    text = {"labelFontSize": look.font, "titleFontSize": look.font, "labelColor": INK, "titleFontWeight": "normal"}
    longest_series = look.text_width(distinct(data, "series")) + look.em(3)
    return {
        "$schema": _SCHEMA,
        "data": {"values": data},
        "facet": field("panel", title=None, sort=names, header=header),
        "columns": columns,
        "spacing": look.em(1.5),
        "spec": {"width": width, "height": height, "layer": layers},
        "config": {
            "font": _FONT,
            "background": "white",
            "padding": look.em(0.3),
            "view": {"stroke": None},
            "axis": {**text, "gridColor": FAINT, "tickSize": look.em(0.3), "titlePadding": look.em(0.4)},
            "header": {**text, "labelFontWeight": "bold"},
            "legend": {
                **text,
                "orient": "top",
                "symbolOpacity": 1,
                "offset": look.em(1),
                "symbolSize": look.em(0.7) ** 2,
                "labelLimit": 0.8 * look.width,
                "columns": max(1, int(0.8 * look.width / longest_series)),
            },
            "title": {
                "anchor": "start",
                "fontSize": look.em(1.2),
                "subtitleColor": GREY,
                "subtitleFontSize": look.font,
            },
        },
    }
