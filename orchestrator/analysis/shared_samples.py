"""Series of one or more sweeps, set against each other on the samples that all of them have answered."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from orchestrator.analysis import rows
from orchestrator.analysis.design import design
from orchestrator.analysis.results import Results, planned, read_once
from orchestrator.stats.clustered import Clustered, kish_size
from orchestrator.stats.intervals import PairedTest, wilson_interval
from orchestrator.store.queries import as_json, load_queries
from orchestrator.units import grouped

_SQL = load_queries(Path(__file__).with_suffix(".sql"))
_ROWS_AT_ONCE = 2000
_ROUNDING = 1e-9


@dataclass(frozen=True)
class ScoredRow:
    """A series that has a score."""

    results: Results
    setup: int
    overall: rows.Accuracy  # on all its own samples


@read_once
def scored_rows_of(results: Results) -> list[ScoredRow]:
    setups = {(setup.model, setup.strategy): setup.id for setup in design(results).setups}
    answered = [row for row in results.accuracy() if row.all_k and row.done]
    return [ScoredRow(results, setups[row.model, row.strategy], row) for row in answered]


class SharedScores:
    """Sums over one data set's clusters, from which every accuracy and paired difference follows."""

    def __init__(self, scored_rows: list[ScoredRow]) -> None:
        self.scored_rows = sorted(scored_rows, key=lambda scored: scored.setup)
        size = len(scored_rows)
        self.samples = self.clusters = 0
        self.usd: dict[str, list[float | None]] = {"reply_usd": [None] * size, "total_usd": [None] * size}
        # The cluster's weight is a last column, beside each row's total.
        self._sums = np.zeros(size + 1)
        self._products = np.zeros((size + 1, size + 1))
        self._differing = np.zeros((size, size))

    def add(self, found: list[dict[str, Any]]) -> None:
        for part, group in grouped(found, lambda row: row["part"]).items():
            if part == "clusters":
                self._add_clusters(group)
            else:
                self.usd[part] = [None if math.isnan(usd) else usd for usd in group[0]["values"]]

    def accuracy(self, index: int) -> tuple[float | None, float | None, float | None]:
        """One row's accuracy on the shared samples, with the ends of its interval."""
        if not self.clusters:
            return None, None, None
        found = self._mean_of({index: 1})
        mean = min(max(found.mean, 0.0), 1.0)
        if self.clusters < 2:
            return mean, None, None
        clusters = kish_size(self._sums[-1], self._products[-1, -1]) if self._is_weighted else self.clusters
        overall = self.scored_rows[index].overall
        replies = overall.done * self.samples / overall.samples
        return mean, *wilson_interval(mean, found.se, clusters, replies)

    def difference(self, a: int, b: int) -> PairedTest:
        """The paired difference of two rows, a - b."""
        if self.clusters < 2:
            return PairedTest(0, 0, self.samples, self.clusters, 0)
        found = self._mean_of({a: 1, b: -1})
        return PairedTest(found.mean, found.se, self.samples, self.clusters, round(self._differing[a, b]))

    @property
    def _is_weighted(self) -> bool:
        return not math.isclose(self._sums[-1], self.samples)

    def _add_clusters(self, group: list[dict[str, Any]]) -> None:
        table = np.array([[*row["values"], row["mass"]] for row in group])
        counts = np.array([row["clusters"] for row in group])
        self.samples += sum(row["samples"] for row in group)
        self.clusters += int(counts.sum())
        self._sums += counts @ table
        self._products += table.T @ (table * counts[:, None])
        totals = table[:, :-1]
        for index in range(len(self.scored_rows)):
            self._differing[index] += counts @ (np.abs(totals - totals[:, [index]]) > _ROUNDING)

    def _mean_of(self, signs: dict[int, int]) -> Clustered:
        """The clustered mean of a signed sum of rows' scores."""
        weights = np.zeros(len(self._sums))
        weights[list(signs)] = list(signs.values())
        mass = self._sums[-1]
        mean = float(weights @ self._sums / mass)
        weights[-1] = -mean
        squares = float(weights @ self._products @ weights)
        if squares < _ROUNDING * self._products[-1, -1]:
            squares = 0
        return Clustered(mean, squares, float(mass), self.clusters)


def shared_scores(
    scored_rows: Sequence[ScoredRow], *, equal_k: bool, ks: Sequence[int] | None = None
) -> dict[str, SharedScores]:
    """The shared scores of each data set. With `equal_k`, each k weighs the same, and otherwise each sample."""
    by_dataset = grouped(scored_rows, lambda scored: scored.overall.dataset)
    found = {dataset: SharedScores(group) for dataset, group in by_dataset.items()}
    sides = as_json({dataset: len(group) for dataset, group in by_dataset.items()})
    for chunk in read_scored(scored_rows, ["shared"], sides=sides, equal_k=equal_k, ks=ks and list(ks)):
        for dataset, group in grouped(chunk, lambda row: row["dataset"]).items():
            found[dataset].add(group)
    return found


def read_scored(
    scored_rows: Sequence[ScoredRow], queries: list[str], **values: object
) -> Iterator[list[dict[str, Any]]]:
    """The rows of queries that follow `scored`, in chunks."""
    if not scored_rows:
        return
    sweeps = {scored.results.sweep.id: scored.results for scored in scored_rows}
    values |= {
        "sweeps": list(sweeps),
        "setups": list({scored.setup for scored in scored_rows}),
        "datasets": list({scored.overall.dataset for scored in scored_rows}),
        "bought_elsewhere": any(results.has_replies_bought_elsewhere() for results in sweeps.values()),
    }
    db = scored_rows[0].results.db
    with planned(db, "plan_by_scan"), db.cursor("scored") as cursor:
        db.execute("set local cursor_tuple_fraction = 1")
        cursor.execute("\n".join(_SQL[name] for name in ("scored", *queries)), values)
        while chunk := cursor.fetchmany(_ROWS_AT_ONCE):
            yield chunk
