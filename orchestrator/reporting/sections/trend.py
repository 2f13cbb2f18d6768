"""The runs and checks of the sweep's name by date, and where a change began."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import pairwise

from orchestrator.analysis.trends import TrendPoint, has_trend, trend
from orchestrator.reporting.blocks import Axis, Block, Caution, Chart, Column, Finding, Point, Table
from orchestrator.reporting.common import ACCURACY, BARS
from orchestrator.reporting.findings import Statement
from orchestrator.reporting.formats import COUNT, FIGURE, NAME, TEXT, Interval, gap, share, steps
from orchestrator.reporting.section import Section, Subject
from orchestrator.units import grouped, listing

_LATEST_SHOWN = 30
_AXES = {
    "accuracy": ACCURACY,
    "horizon": Axis("Horizon", "log"),
    "difference": Axis("Difference from the reference", "points"),
}


def _blocks(subject: Subject) -> Iterator[Block]:
    by_series = list(grouped(trend(subject.results), lambda point: point.series).values())
    if not by_series:
        return
    changed = [(series, point) for series in by_series for point in series if point.change]
    for series, point in changed:
        yield Finding("change", Statement(_change(series, point)))
    if not changed:
        count = len({point.run for series in by_series for point in series})
        kinds = " and ".join(dict.fromkeys(f"{series[0].kind}s" for series in by_series))
        text = f"No change over time is shown by {count:,} {kinds}." if count > 1 else "One result shows no trend."
        yield Finding("change", Statement(text))
    for series in by_series:
        latest = series[-1]
        alike = [point for point in series if point.measure == latest.measure]
        shown = [point for point in alike[:-_LATEST_SHOWN] if point.change] + alike[-_LATEST_SHOWN:]
        title = f"{_title(latest)}, by date"
        caption = f"The latest {_LATEST_SHOWN} of {len(alike):,}, and each change." if len(shown) < len(alike) else ""
        yield Chart(title, f"{caption} {BARS}".lstrip(), "intervals", list(map(_point, shown)), _AXES[latest.measure])
        yield Table.of(title, caption, shown, _columns(shown), lambda point: {})
        restarts = [new for old, new in pairwise(series) if new.design != old.design]
        if restarts:
            what = "reference" if latest.kind == "check" else "samples"
            since = _when(restarts[-1].at)
            yield Caution("trend_restart", f"The {what} changed on {since}, so nothing is tested across that date.")


def _title(point: TrendPoint) -> str:
    if point.kind == "check":
        return f"Checks of {point.model}"
    return f"{point.model} ({point.strategy}) on {point.dataset}"


def _change(series: list[TrendPoint], point: TrendPoint) -> str:
    before = [each for each in series[: series.index(point)] if not each.partial]
    was = f", after {_figure(before[-1])}" if before else ""
    measure = _AXES[point.measure].title.lower()
    return f"{_title(point)}: {point.change} from {_when(point.at)} on. The {measure} was {_figure(point)}{was}."


def _columns(shown: list[TrendPoint]) -> list[Column]:
    columns = [
        Column("Date (UTC)", NAME, lambda point: _when(point.at)),
        Column(f"{_AXES[shown[0].measure].title} (95% interval)", FIGURE, _figure),
        Column("Replies", COUNT, "calls"),
    ]
    if shown[0].kind == "check":
        columns.append(Column("Verdict", TEXT, "verdict"))
    if len({tuple(point.served_as) for point in shown}) > 1:
        columns.append(Column("Served as", TEXT, lambda point: listing(point.served_as) or None))
    if any(map(_remark, shown)):
        columns.append(Column("Change", TEXT, _remark))
    return [*columns, Column("Sweep", TEXT, "run")]


def _remark(point: TrendPoint) -> str:
    if point.change:
        return f"{point.change} from here"
    return "partial, so not tested" if point.partial else ""


def _figure(point: TrendPoint) -> str:
    if point.value is not None and point.measure == "horizon":
        ends = ["" if end is None else steps(end) for end in (point.ci_low, point.ci_high)]
        return f"{steps(point.value)} ({'–'.join(ends)})"
    if point.value is not None:
        write = share if point.measure == "accuracy" else gap
        return write(Interval(point.value, point.ci_low, point.ci_high))
    if point.measure == "accuracy" and point.ci_low is not None:
        return share(Interval(point.ci_low, is_floor=True))
    if point.ci_low:
        return f"at least {steps(point.ci_low)}"
    return f"at most {steps(point.ci_high)}" if point.ci_high else "unknown"


def _point(point: TrendPoint) -> Point:
    label = ", ".join(filter(None, [_figure(point), point.verdict, _remark(point)]))
    is_bound = point.value is None
    return Point(
        value=point.ci_low or point.ci_high if is_bound else point.value,
        low=point.ci_low,
        high=point.ci_high,
        role="bound" if is_bound else "measured",
        row=f"{point.at.astimezone(UTC):%Y-%m-%d %H:%M:%S}",
        label=label,
        note=f"{point.run}: {label}",
    )


def _when(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M}"


TREND = Section(
    name="trend",
    topic="compare",
    place=60,
    blocks=_blocks,
    applies=lambda subject: has_trend(subject.results.db, subject.results.sweep.name),
    shows_scores=False,
)
