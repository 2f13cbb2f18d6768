"""Rows to train on, from a source or from a sweep's prompts. No model's reply is in them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from orchestrator.analysis.diagnosing import Case
from orchestrator.analysis.jobs import stream_prompts
from orchestrator.exchange.exports.rows import json_lines
from orchestrator.model.kind import Style
from orchestrator.model.sample import Dataset
from orchestrator.prompts.strategy import load_strategy
from orchestrator.prompts.training import training_row
from orchestrator.store.database import Connection


class TrainingRows:
    """A stream of JSON Lines, to be read once."""

    def __init__(self, rows: Iterable[dict[str, Any] | None]) -> None:
        self._rows = rows
        self._written = self._left_out = self._tested_on = 0

    def __iter__(self) -> Iterator[bytes]:
        for row in self._rows:
            if row is None:
                self._left_out += 1
            else:
                self._written += 1
                self._tested_on += not row["sample_id"].startswith("train-")
                yield from json_lines([row])

    @property
    def summary(self) -> str:
        summary = f"Wrote {self._written:,} training row(s)."
        if self._left_out:
            summary += (
                f" Left out {self._left_out:,} with no right reply to show: a label that the solver doubts, "
                "reasoning with no proof, or a program."
            )
        if self._tested_on:
            summary += (
                f" {self._tested_on:,} are not from a train split, so do not test a model on the same data afterwards."
            )
        return summary


def of_datasets(datasets: Iterable[Dataset], style: Style) -> TrainingRows:
    strategy = load_strategy(style, Path())

    def rows() -> Iterator[dict[str, Any] | None]:
        for dataset in datasets:
            render = strategy.renderer(dataset)
            for k in dataset.counts:
                for sample in dataset.samples(k):
                    yield training_row(dataset.name, sample, style, render(sample))

    return TrainingRows(rows())


def of_sweep(db: Connection, name: str) -> TrainingRows:
    def rows() -> Iterator[dict[str, Any] | None]:
        for row in stream_prompts(db, name):
            sample = replace(Case(row).sample, verdict=row["verdict"], proof=row["proof"] or "", facets=row["facets"])
            yield training_row(row["dataset"], sample, row["style"], row["messages"])

    return TrainingRows(rows())
