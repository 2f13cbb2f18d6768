"""Each shape of chart as Vega-Lite. Rows and panels are labelled in place, so that few charts need a legend."""

import textwrap
from collections.abc import Callable, Iterator
from itertools import cycle, islice

from orchestrator.reporting.blocks import Chart, Shape
from orchestrator.reporting.formats import CUT_MARK
from orchestrator.reporting.render.vega import (
    COLOURS,
    GREY,
    HOVER,
    INK,
    Look,
    Scale,
    Spec,
    columns_for,
    data_of,
    distinct,
    field,
    layer,
    panels,
    printable,
    series_channels,
)

_SHORTEST_MS = 0.1  # a logarithmic axis has no zero
_LABEL_PLACES = ((-1, 1), (1, -1), (1, 1), (-1, -1), (-1, 2.6), (1, -2.6), (1, 2.6), (-1, -2.6))  # across and up
_HAS_ENDS = "isValid(datum.low) && isValid(datum.high)"


def plot(chart: Chart, look: Look) -> Spec:
    return _SHAPES[chart.shape](chart, look)


def _intervals(chart: Chart, look: Look) -> Spec:
    """A line for each `row`, with each `series` at its `value` and from `low` to `high`. A lone panel has `label`s."""
    data = data_of(chart.points)
    count = len(distinct(data, "panel"))
    y, row_height, names_width = _rows(data, look)
    labels_width = look.text_width(distinct(data, "label")) + look.em(1)
    room = look.width - names_width
    is_labelled = count <= 2 and room / count - labels_width > look.em(12)
    columns = columns_for(count, room, look.em(11))
    width = (room / columns - look.em(1.5)) - (labels_width if is_labelled else 0)

    scale = Scale(chart.axis, (datum[end] for datum in data for end in ("value", "low", "high")), width, look)
    for datum in data:
        # One end alone, or none on a logarithmic axis, is an interval that is open. Otherwise none is one cluster.
        is_open = datum["value"] is not None and datum["role"] != "guide"
        is_open &= scale.is_log or datum["low"] is not None or datum["high"] is not None
        datum["open_low"] = scale.low if is_open and datum["low"] is None else None
        datum["open_high"] = scale.high if is_open and datum["high"] is None else None
        datum["from"] = datum["open_low"] if datum["low"] is None else datum["low"]
        datum["to"] = datum["open_high"] if datum["high"] is None else datum["high"]

    colour, shape = series_channels(data)
    place: Spec = {"y": y}
    series = [name for name in distinct(data, "series") if name]
    if len(series) > 1:
        place["yOffset"] = field("series", sort=series, scale={"type": "point", "padding": 0.8})
        row_height = max(row_height, look.em(1.15 * len(series) + 0.6))
    marks = {**place, "color": colour}
    at_value = {**marks, "x": scale.channel("value"), **HOVER}
    size, stroke = look.em(0.65) ** 2, look.em(0.13)
    is_drawn = "isValid(datum.value) && datum.role"
    layers = [
        layer(
            "rule",
            "isValid(datum.from)",
            {**marks, "x": scale.channel("from"), "x2": {"field": "to"}},
            strokeWidth=stroke,
        ),
        layer("point", f"{is_drawn} == 'measured'", at_value | {"shape": shape}, filled=True, size=size, opacity=1),
        layer("point", f"{is_drawn} == 'bound'", at_value, fill="white", size=size, strokeWidth=stroke, opacity=1),
        layer(
            "point",
            f"{is_drawn} == 'guide'",
            at_value | {"color": {"value": GREY}},
            shape="diamond",
            filled=True,
            size=size,
        ),
    ]
    for end, arrow in (("open_low", "triangle-left"), ("open_high", "triangle-right")):
        at_end = {**marks, "x": scale.channel(end)}
        layers.append(layer("point", f"isValid(datum.{end})", at_end, shape=arrow, filled=True, size=size, opacity=1))
    if chart.axis.scale == "points":
        layers.insert(0, layer("rule", None, {"x": {"datum": 0}}, color=GREY, strokeWidth=look.em(0.07)))
    if is_labelled:
        beside = {**place, "x": {"value": width + look.em(0.8)}, "text": field("label")}
        layers.append(layer("text", None, beside, align="left", fontSize=look.font, color=INK))
    return panels(layers, data, look, columns=columns, width=width, height=row_height * len(distinct(data, "row")))


def _curves(chart: Chart, look: Look) -> Spec:
    """`value` against `x` by `series`. A "horizon" has `low` and `high` along x, and a "guide" is a dashed line."""
    assert chart.x_axis
    data = data_of(chart.points)
    count = len(distinct(data, "panel"))
    room = look.width - look.em(4)
    columns = columns_for(count, room, min(look.em(16), room / 2))
    width = min(room / columns - look.em(1.5), look.em(44))
    height = min(max(0.6 * width, look.em(8)), look.em(17))

    x = Scale(chart.x_axis, (datum["x"] for datum in data), width, look)
    measured = [datum for datum in data if datum["role"] != "horizon"]
    y = Scale(chart.axis, (datum[end] for datum in measured for end in ("value", "low", "high")), 1.6 * height, look)
    colour, shape = series_channels(data)
    at = {"x": x.channel("x"), "y": y.channel("value")}
    marks = {**at, "color": colour}
    thin, size = look.em(0.1), look.em(0.5) ** 2
    fitted = {(datum["panel"], datum["series"]) for datum in data if datum["role"] == "fit"}
    for datum in data:
        datum["is_joined"] = datum["role"] == "measured" and (datum["panel"], datum["series"]) not in fitted
    is_measured = "datum.role == 'measured'"
    bar = {**marks, "y": y.channel("low"), "y2": {"field": "high"}}
    across = {**marks, "x": x.channel("low"), "x2": {"field": "high"}, **HOVER}
    layers = [
        layer(
            "line",
            "datum.role == 'guide'",
            at | {"detail": field("column")},
            color=GREY,
            strokeWidth=thin,
            strokeDash=[look.em(0.35)] * 2,
        ),
        layer("point", "datum.role == 'guide'", at | HOVER, color=GREY, filled=True, size=size / 4),
        layer("rule", f"{is_measured} && {_HAS_ENDS}", bar, opacity=0.4, strokeWidth=thin),
        layer("line", "datum.is_joined", marks, strokeWidth=thin),
        layer("line", "datum.role == 'fit'", marks, strokeWidth=1.4 * thin),
        layer("rule", "datum.role == 'horizon'", across, strokeWidth=look.em(0.4), opacity=0.55),
        layer("point", is_measured, {**marks, "shape": shape, **HOVER}, filled=True, size=size, opacity=1),
        layer("point", "datum.role == 'bound'", marks | HOVER, fill="white", size=size, strokeWidth=thin, opacity=1),
        layer("text", "datum.role == 'bound'", marks, text=CUT_MARK, dy=-look.em(0.8), fontSize=look.font),
    ]
    return panels(layers, data, look, columns=columns, width=width, height=height)


def _frontier(chart: Chart, look: Look) -> Spec:
    """`value` against `x`, with a stepped line through the "best", and a line through each `series`."""
    assert chart.x_axis
    data = data_of(chart.points)
    width = look.width - look.em(6)
    height = min((0.7 + 0.02 * len(data)) * width, look.em(20 + 0.7 * len(data)), look.em(40))
    x = Scale(chart.x_axis, (datum["x"] for datum in data), width, look)
    y = Scale(chart.axis, (datum[end] for datum in data for end in ("value", "low", "high")), height, look)
    _place_labels(data, lambda datum: (width * x.place(datum["x"]), height * y.place(datum["value"])), width, look)
    at = {"x": x.channel("x"), "y": y.channel("value")}
    families = [name for name in distinct(data, "series") if name]
    shades = {
        "domain": ["", *families],
        "range": [INK if families else COLOURS[0], *islice(cycle(COLOURS[:-1]), len(families))],
    }
    marks = at | {"color": field("series", scale=shades, legend=None)}
    bar = {**marks, "y": y.channel("low"), "y2": {"field": "high"}}
    thin, size = look.em(0.1), look.em(0.65) ** 2
    is_best = "datum.role == 'best'"
    layers = [
        layer(
            "line", is_best, at, color=GREY, strokeWidth=thin, strokeDash=[look.em(0.3)] * 2, interpolate="step-after"
        ),
        layer("line", "datum.series != ''", marks, strokeWidth=thin),
        layer("rule", _HAS_ENDS, bar, opacity=0.4, strokeWidth=thin),
        layer("point", is_best, marks | HOVER, filled=True, size=1.3 * size, opacity=1),
        layer("point", f"!({is_best})", marks | HOVER, fill="white", size=size, strokeWidth=thin, opacity=1),
        *_labels(marks, look),
    ]
    return panels(layers, data, look, columns=1, width=width, height=height)


def _progress(chart: Chart, look: Look) -> Spec:
    """`value` against `x`, with a line through each `series`. A "bound" is hollow."""
    assert chart.x_axis
    data = data_of(chart.points)
    width = min(look.width - look.em(6), look.em(44))
    height = 0.5 * width
    x = Scale(chart.x_axis, (datum["x"] for datum in data), width, look)
    y = Scale(chart.axis, (datum[end] for datum in data for end in ("value", "low", "high")), height, look)
    _place_labels(data, lambda datum: (width * x.place(datum["x"]), height * y.place(datum["value"])), width, look)
    for datum in data:  # an end that lies outside the k that were asked runs to the edge
        datum["low"], datum["high"] = datum["low"] or y.low, datum["high"] or y.high
    colour, _ = series_channels(data)
    marks = {"x": x.channel("x"), "y": y.channel("value"), "color": colour}
    bar = {**marks, "y": y.channel("low"), "y2": {"field": "high"}}
    thin, size = look.em(0.1), look.em(0.65) ** 2
    layers = [
        layer("line", None, marks, strokeWidth=thin),
        layer("rule", _HAS_ENDS, bar, opacity=0.4, strokeWidth=thin),
        layer("point", "datum.role == 'measured'", marks | HOVER, filled=True, size=size, opacity=1),
        layer("point", "datum.role == 'bound'", marks | HOVER, fill="white", size=size, strokeWidth=thin, opacity=1),
        *_labels(marks, look),
    ]
    return panels(layers, data, look, columns=1, width=width, height=height)


def _labels(marks: Spec, look: Look) -> Iterator[Spec]:
    """At the corners that `_place_labels` chose."""
    for number, (side, up) in enumerate(_LABEL_PLACES):
        offset = {"dx": side * look.em(0.45), "dy": -up * look.em(0.65), "align": "left" if side > 0 else "right"}
        yield layer(
            "text", f"datum.corner === {number}", marks | {"text": field("label")}, fontSize=look.font, **offset
        )


def _place_labels(data: list[Spec], position: Callable[[Spec], tuple[float, float]], width: float, look: Look) -> None:
    """Each at the first corner of its mark that is free, names before bare efforts. One with no room is left out."""
    taken = [(x - look.em(0.3), x + look.em(0.3), y) for x, y in map(position, data)]
    for datum in sorted(data, key=lambda datum: (datum["label"].startswith("@"), datum["role"] != "best")):
        (x, y), length = position(datum), look.text_width([datum["label"]])
        datum["corner"] = None
        for number, (side, up) in enumerate(_LABEL_PLACES):
            left, right = sorted((x + side * look.em(0.45), x + side * (look.em(0.45) + length)))
            middle = y + up * look.em(0.65)
            clashes = any(left < end and start < right and abs(middle - at) < look.font for start, end, at in taken)
            if left >= 0 and right <= width and not clashes:
                datum["corner"] = number
                taken.append((left, right, middle))
                break


def _boxes(chart: Chart, look: Look) -> Spec:
    """A `box` for each `row`, with whiskers from `low` to `high` and a line at `value`."""
    data = data_of(chart.points)
    ends = ("low", "q1", "value", "mean", "q3", "high")
    for datum in data if chart.axis.scale == "log" else ():
        datum.update({end: max(datum[end], _SHORTEST_MS) for end in ends})
    y, row_height, names_width = _rows(data, look)
    columns = columns_for(len(distinct(data, "panel")), look.width - names_width, look.em(12))
    width = (look.width - names_width) / columns - look.em(1.5)
    scale = Scale(chart.axis, (datum[end] for datum in data for end in ends), width, look)

    def span(start: str, end: str) -> Spec:
        return {"y": y, "x": scale.channel(start), "x2": {"field": end}}

    thin = look.em(0.08)
    mean = {"y": y, "x": scale.channel("mean")}
    layers = [
        layer("rule", None, span("low", "high"), color=INK, strokeWidth=thin),
        layer("bar", None, span("q1", "q3") | HOVER, size=look.em(1), color=COLOURS[5], stroke=INK, strokeWidth=thin),
        layer("tick", None, {"y": y, "x": scale.channel("value")}, color=INK, thickness=2 * thin, size=look.em(1.3)),
        layer("point", None, mean, shape="diamond", fill="white", color=INK, size=look.em(0.5) ** 2, strokeWidth=thin),
    ]
    return panels(layers, data, look, columns=columns, width=width, height=row_height * len(distinct(data, "row")))


def _heatmap(chart: Chart, look: Look) -> Spec:
    """The share `value` of each `row` in each `column`, as darkness, with `label` written in."""
    data = data_of(chart.points)
    names, across = distinct(data, "row"), [printable(name) for name in chart.columns]
    limit = look.em(12)
    room = look.width - min(look.text_width(names), limit) - look.em(3)
    step = look.text_width(distinct(data, "label")) + look.em(0.7)
    columns = columns_for(len(distinct(data, "panel")), room, step * len(across) + look.em(1.5))
    width = min(room / columns - look.em(1.5), look.em(3.5) * len(across))
    at = {
        "x": field("column", title="Answer", scale={"domain": across}, axis={"labelAngle": -50, "labelLimit": limit}),
        "y": field("row", title="Label", scale={"domain": names}, axis={"labelLimit": limit}),
    }
    shades = {"domain": [0, 1], "range": ["#eef4fa", "#08306b"], "interpolate": "lab"}
    ink = {"condition": {"test": "datum.value > 0.5", "value": "white"}, "value": INK}
    layers = [
        layer(
            "rect",
            None,
            {**at, "color": field("value", "quantitative", scale=shades, legend=None), **HOVER},
            stroke="white",
        ),
        layer("text", None, {**at, "text": field("label"), "color": ink}, fontSize=look.font),
    ]
    return panels(layers, data, look, columns=columns, width=width, height=look.em(1.5) * len(names))


def _rows(data: list[Spec], look: Look) -> tuple[Spec, float, float]:
    """The channel of `row`, with a row's height and the width of the names. Long names go on several lines."""
    for datum in data:
        datum["row"] = textwrap.fill(datum["row"], min(44, look.characters(0.5)))
    names = distinct(data, "row")
    lines = max(name.count("\n") for name in names) + 1
    axis: Spec = {"labelLimit": 0, "ticks": False, "domain": False, "labelPadding": look.em(0.7)}
    axis["labelExpr"] = "split(datum.label, '\\n')"
    axis["labelLineHeight"] = look.em(1.05)
    axis["labelOffset"] = {"expr": f"(1 - length(split(datum.value, '\\n'))) * {look.em(0.52)}"}  # centres the lines
    channel = field("row", title=None, scale={"type": "band", "domain": names}, axis=axis)
    return channel, look.em(0.45 + 1.05 * lines), look.text_width(names) + look.em(1.3)


_SHAPES: dict[Shape, Callable[[Chart, Look], Spec]] = {
    "intervals": _intervals,
    "curves": _curves,
    "frontier": _frontier,
    "progress": _progress,
    "boxes": _boxes,
    "heatmap": _heatmap,
}
