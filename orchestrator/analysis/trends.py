"""The runs and checks of one name by date, and where a change began."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

from orchestrator.analysis.design import design
from orchestrator.analysis.horizons import horizons, horizons_apart
from orchestrator.analysis.results import Results, read_once, snapshot, storable
from orchestrator.analysis.truncation import truncation
from orchestrator.stats.intervals import SIGNIFICANT, Z_95
from orchestrator.stats.trend import changes
from orchestrator.store.control import no_such_sweep
from orchestrator.store.database import Connection, one_row
from orchestrator.store.queries import as_json, load_queries
from orchestrator.units import grouped

_SQL = load_queries(Path(__file__).with_suffix(".sql"))


@dataclass(frozen=True, kw_only=True)
class TrendPoint:
    """A row of the view `trend`, and what is needed to keep it."""

    name: str
    run: str
    kind: Literal["run", "check"]
    at: datetime
    model: str
    dataset: str | None = None  # these two are None for a check
    strategy: str | None = None
    measure: Literal["accuracy", "horizon", "difference"]
    value: float | None  # None where only a bound is known, which is then one end of the interval
    ci_low: float | None
    ci_high: float | None
    calls: int
    partial: bool = False
    served_as: list[str]
    verdict: str | None = None
    change: Literal["better", "worse"] | None = None
    found_at: datetime | None = None
    sweep_id: int
    design: str
    read_from: str = ""

    @property
    def series(self) -> tuple[str | None, ...]:
        return self.kind, self.model, self.dataset, self.strategy

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("sweep_id", "design", "read_from")}


def latest_of(db: Connection, name: str) -> str:
    """A stored sweep from which to read the trend. A bundle that checks are set against is not stored itself."""
    found = db.execute(_SQL["latest"], {"name": name}).fetchone() if storable(name) else None
    if found is None:
        raise no_such_sweep(db, name)
    return str(found["name"])


def followed_name(db: Connection, sweep: str) -> str:
    """The name of the trend in which the sweep is a run or a check."""
    return str(one_row(db.execute(_SQL["followed"], {"name": sweep}))["name"])


def has_trend(db: Connection, sweep: str) -> bool:
    members = one_row(db.execute(_SQL["members"], {"name": followed_name(db, sweep)}))
    return bool(members["runs"] > 1 or members["checks"])


@read_once
def trend(results: Results) -> list[TrendPoint]:
    found = _read(results.db, followed_name(results.db, results.sweep.name))
    keeps = results.only.keeps
    return [row for row in found if keeps(model=row.model, dataset=row.dataset, strategy=row.strategy)]


def record_trend(db: Connection, sweep: str) -> None:
    """Store the trend's points, so that the view `trend` and the metrics need read no job."""
    key = {"name": followed_name(db, sweep)}
    with snapshot(db):
        rows = [asdict(point) for point in _read(db, key["name"])]
    with db.transaction():
        db.execute(_SQL["lock"], key)
        db.execute(_SQL["forget"], key)
        db.execute(_SQL["record"], {"rows": as_json(rows)})


def _read(db: Connection, name: str) -> list[TrendPoint]:
    """The trend's points, series by series and the oldest first."""
    key = {"name": name}
    recorded = grouped(db.execute(_SQL["recorded"], key), lambda row: (row["sweep_id"], row["read_from"]))
    points: list[TrendPoint] = []
    for run in db.execute(_SQL["runs"], key).fetchall():
        kept = recorded.get((run["id"], run["read_from"]))
        if kept:
            points += [replace(TrendPoint(**row), change=None, found_at=None) for row in kept]
        else:
            points += _of_run(Results(db, run["name"]), name, run)
    points += [_of_check(name, row) for row in db.execute(_SQL["checks"], key)]
    by_series = grouped(points, lambda point: point.series)
    marked: list[TrendPoint] = []
    for series in by_series.values():
        for _, alike in groupby(series, lambda point: (point.measure, point.design)):
            marked += _with_changes(list(alike), SIGNIFICANT / len(by_series))
    return marked


def _of_run(results: Results, name: str, run: Mapping[str, Any]) -> Iterator[TrendPoint]:
    is_search = design(results).finds_horizons
    figures: list[tuple[Any, float | None, float | None, float | None, int]] = []
    if is_search:
        for found in horizons(results) + horizons_apart(results):
            low = found.ci_low or (found.k_max if found.bound == "above" else None)
            high = found.ci_high or (found.k_min if found.bound == "below" else None)
            figures.append((found, found.horizon, low, high, found.calls))
    else:
        for cell in results.every_accuracy():
            if not (cell.all_k and cell.done):
                continue
            if truncation(results).marks(cell):  # its accuracy is only a floor
                figures.append((cell, None, cell.accuracy, None, cell.done))
            else:
                figures.append((cell, cell.accuracy, cell.ci_low, cell.ci_high, cell.done))
    for series, value, low, high, calls in figures:
        served = {row.served_model for row in results.origins() if row.model == series.model and row.served_model}
        yield TrendPoint(
            name=name,
            run=run["name"],
            kind="run",
            at=run["created_at"],
            model=series.model,
            dataset=series.dataset,
            strategy=series.strategy,
            measure="horizon" if is_search else "accuracy",
            value=value,
            ci_low=low,
            ci_high=high,
            calls=calls,
            partial=results.coverage().partial,
            served_as=sorted(served),
            sweep_id=run["id"],
            design=(run["designs"] or {}).get(series.dataset, ""),
            read_from=run["read_from"],
        )


def _of_check(name: str, row: Mapping[str, Any]) -> TrendPoint:
    same = ("run", "model", "ci_low", "ci_high", "calls", "served_as", "verdict", "sweep_id", "design")
    return TrendPoint(
        name=name,
        kind="check",
        at=row["checked_at"],
        measure="difference",
        value=row["difference"],
        **{field: row[field] for field in same},
    )


def _with_changes(points: list[TrendPoint], false_alarms: float) -> list[TrendPoint]:
    tested = [(place, *figure) for place, point in enumerate(points) if (figure := _figure(point))]
    if tested and points[0].kind == "check":
        tested.insert(0, (-1, 0, tested[0][2]))  # the reference, as the first of the series
    for change in changes([value for _, value, _ in tested], [error for *_, error in tested], false_alarms):
        began, found = tested[change.began][0], tested[change.found][0]
        way: Literal["better", "worse"] = "better" if change.is_rise else "worse"
        points[began] = replace(points[began], change=way, found_at=points[found].at)
    return points


def _figure(point: TrendPoint) -> tuple[float, float] | None:
    """A point's value and standard error, on the scale on which it is tested. None if it cannot be tested."""
    ends = [end for end in (point.ci_low, point.ci_high) if end is not None]
    if point.partial or not ends:
        return None
    if point.measure != "horizon":
        return None if point.value is None or len(ends) < 2 else (point.value, (ends[1] - ends[0]) / (2 * Z_95))
    # A horizon outside the k that were asked is at least as far out as the end that is known.
    centre = math.log(point.value or ends[0])
    return centre, sum(abs(math.log(end) - centre) for end in ends) / (len(ends) * Z_95)
