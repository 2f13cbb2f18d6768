"""The models whose accounts or backends score so differently that a pooled figure would describe none of them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import psycopg

from orchestrator.stats.servers import Stratum, p_value
from orchestrator.units import grouped

_SIGNIFICANT = 0.01  # for each model. Most pools are keys to one server, and a false split costs them their ranking.
_UNKNOWN = "no account"

Row = dict[str, Any]

_SHARED_MODELS = """
    select model from current_jobs(%s) where state = 'done' group by model
    having min(account) <> max(account) or min(backend) <> max(backend)
"""
_CELLS = "select * from accuracy_cells(%s, 'server') where model = any(%s) and done > 0 order by model, part, k"


def row_name(model: str, server: str | None) -> str:
    return f"{model} via {server or _UNKNOWN}"


def model_of(name: str, server: str | None) -> str:
    """The inverse of `row_name`."""
    return name.removesuffix(row_name("", server))


def cells_apart(db: psycopg.Connection[Row], sweep: int) -> list[Row]:
    """The accuracy of each server, for the models whose servers differ. Rows are the view's, with it in `part`."""
    shared = [row["model"] for row in db.execute(_SHARED_MODELS, [sweep])]
    if not shared:
        return []
    found = []
    for cells in grouped(db.execute(_CELLS, [sweep, shared]), lambda row: row["model"]).values():
        by_series = grouped(cells, lambda row: (row["dataset"], row["strategy"]))
        p_values = [p for series in by_series.values() for p in _p_values(series)]
        if p_values and min(p_values) * len(p_values) < _SIGNIFICANT:
            found += cells
    return found


def _p_values(series: list[Row]) -> Iterator[float]:
    """The p-value of each server against the rest."""
    samples: dict[int | None, int] = defaultdict(int)
    scores: dict[int | None, float] = defaultdict(float)
    levels = [row for row in series if not row["all_k"]]
    for row in levels:
        samples[row["k"]] += row["samples"]
        scores[row["k"]] += row["samples"] * row["accuracy"]
    effect = max((_design_effect(row) for row in series if row["all_k"]), default=1)
    by_server = list(grouped(levels, lambda row: row["part"]).values())
    if len(by_server) <= 2:
        by_server = by_server[1:]  # two servers make one test
    for its in by_server:
        strata = [
            Stratum(row["samples"], row["samples"] * row["accuracy"], samples[row["k"]], scores[row["k"]])
            for row in its
        ]
        yield p_value(strata, effect)


def _design_effect(row: Row) -> float:
    """How much the variance grows because samples come in clusters."""
    alone = row["accuracy"] * (1 - row["accuracy"]) if row["accuracy"] else 0
    if row["clusters"] == row["samples"] or not alone or not row["se"]:
        return 1
    return float(max(1, row["se"] ** 2 * row["samples"] / alone))
