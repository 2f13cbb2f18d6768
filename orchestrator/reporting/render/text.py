"""What the fronts with no images share: which blocks they show, and a chart in characters."""

import math
from collections.abc import Iterable, Iterator

from orchestrator.reporting.blocks import Axis, Chart, Column, Point, Table, non_empty
from orchestrator.reporting.formats import FIGURE, NAME, TEXT
from orchestrator.reporting.outline import Entry, Part
from orchestrator.reporting.render.vega import Look, Scale, log_ticks
from orchestrator.units import grouped

_MOST_CELLS_BY_DEFAULT = 90
_NARROWEST_BARS = 16
_WIDEST_BARS = 44


def default_parts(entries: Iterable[Entry], left_out: list[str]) -> Iterator[Part]:
    """The lead with its chart, and the main sections whose tables are short. `left_out` gains the others' names."""
    for entry in entries:
        if entry.level == "detail":
            left_out.append(entry.section.name)
            continue
        part = entry.read()
        if entry.level == "lead" and part.has(Chart):
            yield part.where(lambda block: not isinstance(block, Table))
            continue
        part = in_full(part)
        cells = sum(len(row) for block in part.blocks if isinstance(block, Table) for row in block.rows)
        if entry.level == "lead" or cells <= _MOST_CELLS_BY_DEFAULT:
            yield part
        else:
            left_out.append(entry.section.name)


def in_full(part: Part) -> Part:
    """The part without its charts if it has tables, since those say all that the charts do."""
    if part.has(Table):
        return part.where(lambda block: not isinstance(block, Chart))
    return part


def as_tables(chart: Chart) -> list[Table]:
    """Tables in place of a chart that cannot be drawn in characters."""
    if chart.shape != "heatmap":
        noted = [point for point in chart.points if point.note]
        places = [Column(name.capitalize(), NAME, name) for name in ("panel", "row", "x")]
        columns = [*non_empty(places, noted), Column("Figure", TEXT, "note")]
        return [Table.of(chart.title, chart.caption, noted, columns, _link)]
    by_panel = grouped(chart.points, lambda point: point.panel)
    return [
        Table.pivot(
            f"{chart.title}: {panel}",
            chart.caption if panel == list(by_panel)[-1] else "",
            points,
            [Column("Label", NAME, "row")],
            Column("Answer", NAME, "column"),
            order=chart.columns,
            figure=Column("Replies", FIGURE, "label"),
            link=_link,
        )
        for panel, points in by_panel.items()
    ]


def interval_lines(chart: Chart, columns: int) -> list[str]:
    """A line for each point, with its name and label, and its bar where there is room."""
    has_panels = len({point.panel for point in chart.points}) > 1
    names = [_name(point, has_panels) for point in chart.points]
    name_width, label_width = max(map(len, names)), max(len(point.label) for point in chart.points)
    width = min(columns - name_width - label_width - 4, _WIDEST_BARS)
    texts = [
        f"{name:{name_width}}  {point.label:{label_width}}" for name, point in zip(names, chart.points, strict=True)
    ]
    if width < _NARROWEST_BARS:
        return [text.rstrip() for text in texts]
    values = (end for point in chart.points for end in (point.value, point.low, point.high))
    scale = Scale(chart.axis, values, width, Look(width, 1))
    lines = [f"{text}  {_bar(point, scale, width)}" for text, point in zip(texts, chart.points, strict=True)]
    lines.append(" " * (name_width + label_width + 4) + _ruler(chart.axis, scale, width))
    return [line.rstrip() for line in lines]


def _name(point: Point, has_panels: bool) -> str:
    return ", ".join(filter(None, [point.panel if has_panels else "", point.row, point.series]))


def _column(value: float, scale: Scale, width: int) -> int:
    return min(max(round(scale.place(value) * (width - 1)), 0), width - 1)


def _bar(point: Point, scale: Scale, width: int) -> str:
    if point.value is None:
        return ""
    cells = [" "] * width
    has_interval = point.low is not None or point.high is not None or (scale.is_log and point.role != "guide")
    if has_interval:
        start = 0 if point.low is None else _column(point.low, scale, width)
        end = width - 1 if point.high is None else _column(point.high, scale, width)
        cells[start : end + 1] = "─" * (end + 1 - start)
    cells[_column(point.value, scale, width)] = {"bound": "○", "guide": "◆"}.get(point.role, "●")
    if has_interval and point.low is None:
        cells[0] = "←"
    if has_interval and point.high is None:
        cells[-1] = "→"
    return "".join(cells)


def _ruler(axis: Axis, scale: Scale, width: int) -> str:
    if scale.is_log:
        ticks = {tick: f"{tick:,g}" for tick in log_ticks(scale.low, scale.high, width // 5)}
    elif axis.scale == "share":
        ticks = {0: "0%", 0.5: "50%", 1: "100%"}
    else:
        step = 10 ** math.floor(math.log10(scale.high - scale.low)) / 2
        factor = 100 if axis.scale == "points" else 1
        multiples = range(math.ceil(scale.low / step), math.floor(scale.high / step) + 1)
        ticks = {step * multiple: f"{factor * step * multiple:g}" for multiple in multiples}
    line = ""
    for value, text in ticks.items():
        start = min(max(_column(value, scale, width) - len(text) // 2, 0), width - len(text))
        if start > len(line) or not line:
            line = line.ljust(start) + text
    return line


def _link(point: Point) -> dict[str, object]:
    return dict(point.link or {})
