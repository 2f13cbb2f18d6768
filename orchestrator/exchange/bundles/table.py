"""The table of results, worked out again from a bundle's rows without Postgres, by the method in docs/statistics.md."""

import math
import sqlite3
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from orchestrator.exchange.bundles.records import JobRow, ResultRow, SampleRow
from orchestrator.stats.clustered import Clustered, kish_size
from orchestrator.stats.intervals import wilson_interval

Figures = dict[str, Any]

# Samples that share a cluster, or else a template, or else a story told with other names, are one cluster.
_CLUSTERS = """
    select dataset, strategy, model, {k} as k, count(*) filter (where done), total(weight) filter (where done),
           total(weight * correct / done),
           sum(done), sum(correct), sum(failed), sum(jobs - done - failed)
    from {scores}
    group by 1, 2, 3, 4, coalesce(cluster, case when :paired then pair_id end, sample)
    order by 1, 2, 3, 4
"""
_UNWEIGHED = "(select *, 1.0 as weight from scores)"
# As `k_weights` in schema.sql.
_WEIGHED = """(
    select *, 1.0 * (series = max(series) over (partition by dataset)) / scored as weight
    from (select *, sum(done > 0) over (partition by dataset, strategy, model, k) as scored,
                 sum(is_first) over (partition by dataset, k) as series
          from (select *, row_number() over (partition by dataset, strategy, model, k) = 1 as is_first from scores))
)"""


class ResultsTable:
    def __init__(self, scratch: sqlite3.Connection, *, weighs_each_k: bool = False) -> None:
        self._scratch, self._weighs_each_k = scratch, weighs_each_k
        scratch.execute(
            "create table scores (dataset, k, sample, cluster, pair_id, strategy, model, jobs, done, correct, failed)"
        )
        self._samples = 0
        self._has_wildcard_names = False
        self._counts: dict[tuple[str, str], list[int]] = {}  # of the latest sample

    def add_sample(self, sample: SampleRow) -> None:
        self._flush()
        self._samples += 1
        self._has_wildcard_names |= sample.name_set == "wildcard"
        cluster = sample.template if sample.cluster is None else sample.cluster
        self._place = (sample.dataset, sample.k, self._samples, cluster, sample.pair_id)

    def add_job(self, job: JobRow) -> None:
        counts = self._counts.setdefault((job.strategy, job.model), [0, 0, 0, 0])
        counts[0] += 1
        counts[1] += job.state == "done"
        counts[2] += job.is_correct
        counts[3] += job.state in ("failed", "unscored")

    def rows(self) -> Iterator[list[ResultRow]]:
        """For each cell, the rows that a bundle may rightly hold."""
        self._flush()
        for all_k in (False, True):
            weighted = all_k and self._weighs_each_k
            query = _CLUSTERS.format(k="null" if all_k else "k", scores=_WEIGHED if weighted else _UNWEIGHED)
            clusters = self._scratch.execute(query, {"paired": self._has_wildcard_names})
            for (dataset, strategy, model, k), group in groupby(clusters, lambda row: row[:4]):
                stated = _figures((row[4:] for row in group), weighted)
                place = {"dataset": dataset, "strategy": strategy, "model": model, "k": k, "all_k": all_k}
                yield [ResultRow.model_validate(place | figures) for figures in stated]

    def _flush(self) -> None:
        rows = [(*self._place, *series, *counts) for series, counts in self._counts.items()]
        self._scratch.executemany("insert into scores values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._counts.clear()


def _figures(of_clusters: Iterator[tuple[int, float, float, int, int, int, int]], weighted: bool) -> list[Figures]:
    alike: Counter[tuple[float, float]] = Counter()  # how many clusters have each weight and total
    counts = dict.fromkeys(("samples", "done", "correct", "failed", "unfinished"), 0)
    for size, mass, total, *more in of_clusters:
        if size:
            alike[mass, total] += 1
        for name, count in zip(counts, [size, *more], strict=True):
            counts[name] += count
    blank: Figures = {"accuracy": None, "ci_low": None, "ci_high": None, "clusters": alike.total(), **counts}
    if not any(mass for mass, _ in alike):
        return [blank]
    masses, totals = np.array(list(alike)).T
    times = np.array(list(alike.values()))
    found = Clustered.of_totals(totals, masses, times)
    stated = [blank | {"accuracy": found.mean}]
    if found.clusters > 1:
        clusters = kish_size(found.values, times @ masses**2) if weighted else found.clusters
        stated = []
        for most in (counts["done"], math.inf):  # version 0.1 set no bound on the effective sample size
            low, high = wilson_interval(found.mean, found.se, clusters, most)
            stated.append(blank | {"accuracy": found.mean, "ci_low": low, "ci_high": high})
    if weighted:
        stated.append(blank)  # a search for horizons states no accuracy over all k
    return stated
