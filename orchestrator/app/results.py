"""Reading a sweep's outcome: its figures as JSON, its sections, its report and its rows."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, cast, get_args

from orchestrator.analysis import rows
from orchestrator.analysis.baselines import rule_horizons, strongest_baselines
from orchestrator.analysis.comparison import Comparison
from orchestrator.analysis.exploring import Grid
from orchestrator.analysis.horizons import SeriesHorizon, horizons_by, reported_horizons
from orchestrator.analysis.results import Filter, Results, Split, snapshot
from orchestrator.analysis.splits import Breakdown, split_by
from orchestrator.analysis.truncation import UNASKED, losses, truncation
from orchestrator.errors import InputError, suggestion
from orchestrator.exchange.exports.every_eval import EvalRecord, Publisher, eval_records
from orchestrator.exchange.exports.rows import export_chunks, json_lines
from orchestrator.files.saving import save
from orchestrator.reporting.blocks import Finding
from orchestrator.reporting.cautions import caution_texts, corrected
from orchestrator.reporting.differences import Conclusion
from orchestrator.reporting.horizon_words import warnings
from orchestrator.reporting.outline import asked_for
from orchestrator.reporting.section import Choices, Subject
from orchestrator.store.database import Connection
from orchestrator.units import listing

MAX_SWEEPS = 50


@contextmanager
def read_results(db: Connection, name: str, only: Filter | None = None) -> Iterator[Results]:
    """Whatever the block reads, it sees a running sweep at one moment."""
    with snapshot(db):
        yield Results(db, name, only)


@contextmanager
def read_subject(
    db: Connection,
    names: Sequence[str],
    only: Filter | None = None,
    choices: Choices | None = None,
    *,
    earlier: str | None = None,
) -> Iterator[Subject]:
    """As `read_results`, for sections. A name in the filter needs to be in only one of the sweeps."""
    names = list(dict.fromkeys(names))
    if not 1 <= len(names) <= MAX_SWEEPS:
        raise InputError(f"Name 1 to {MAX_SWEEPS} sweeps.")
    with snapshot(db):
        opened = _opened(db, names if earlier is None else [*names, earlier], only or Filter())
        yield Subject(opened[: len(names)], choices or Choices(), None if earlier is None else opened[-1])


def _opened(db: Connection, names: Sequence[str], only: Filter) -> list[Results]:
    sweeps = [Results(db, name, only, checked=len(names) == 1) for name in names]
    for column, wanted in only.wanted().items():
        known = list(dict.fromkeys(name for results in sweeps for name in results.names(column)))
        for name in wanted:
            if name not in known:
                advice = f"{suggestion(name, known)} They have {listing(known)}."
                raise InputError(f"These sweeps have no {column} '{name}'.{advice}")
    return sweeps


def grid_notes(results: Results, grid: Grid) -> list[str]:
    notes = [caution.marked_text for caution in corrected(results)]
    if grid.unsorted:
        notes.insert(0, f"{grid.unsorted:,} more wrong answers were not sorted by kind. Narrow by model or k.")
    return notes


def verdict(subject: Subject) -> list[str]:
    return sentences_of(subject, "verdict")


def sentences_of(subject: Subject, section: str) -> list[str]:
    """The findings of one section, in words."""
    (entry,) = asked_for(subject, section)
    return [block.sentence for block in entry.read().blocks if isinstance(block, Finding)]


@contextmanager
def read_export(
    db: Connection,
    name: str,
    form: str,
    *,
    everything: bool = False,
    only: Filter | None = None,
    every_reply: bool = False,
) -> Iterator[Iterator[bytes]]:
    """The exported rows in chunks. `db` serves nothing else until the block ends."""
    with snapshot(db):
        chunks = export_chunks(db, name, form, everything=everything, only=only, every_reply=every_reply)
        with closing(chunks):
            yield chunks


def read_eval_records(db: Connection, name: str, publisher: Publisher) -> tuple[list[EvalRecord], list[str]]:
    """The records for Every Eval Ever, and the cautions to read before publishing them."""
    with read_results(db, name) as results:
        cautions = caution_texts(results)
        records = eval_records(results, publisher, cautions)
        if not records:
            raise InputError(f"Sweep '{name}' has no results yet.")
        return records, cautions


def save_eval_records(records: list[EvalRecord], path: Path) -> list[Path]:
    """A path that ends in .json or .jsonl is one file. Any other is a folder, laid out as their data store is."""
    suffix = path.suffix.lower()
    if suffix == ".json" and len(records) > 1:
        raise InputError(
            f"A .json file holds one record, and there are {len(records)}: one for each model and data set. "
            "Name a folder, or a .jsonl file.",
            str(path),
        )
    if suffix in (".json", ".jsonl"):
        save(path, json_lines(record.content for record in records))
        return [path]
    for record in records:
        save(path / record.path, json_lines([record.content]))
    return [path / record.path for record in records]


def accuracy_by(results: Results, by: str | None) -> list[rows.Accuracy]:
    """Accuracy by k, by a built-in split under its name in the views, or by whatever `results --by` takes."""
    is_facet = by == "label" and any(row.facet == by for row in results.facet_values())
    if by is None or (by in get_args(Split) and not is_facet):
        return results.accuracy(cast(Split | None, by))
    return split_by(results, by).cells


def accuracy_json(results: Results, split: Breakdown | None) -> dict[str, Any]:
    return {**coverage_json(results), "cells": split.as_json() if split else _cells_by_k(results)}


def difference_json(difference: Comparison) -> dict[str, Any]:
    return {**asdict(difference), "conclusion": Conclusion(difference).sentence()}


def worded_horizons(results: Results, by: str | None = None) -> list[SeriesHorizon]:
    found = reported_horizons(results) if by is None else horizons_by(results, by)
    return [replace(row, warnings=list(warnings(row).values())) for row in found]


def rules_json(results: Results) -> list[dict[str, Any]]:
    """The horizons of the rules that follow no chain. They are kept apart, so that none is taken for a model's."""
    return [{"dataset": dataset, **asdict(found)} for dataset, found in rule_horizons(results).items()]


def coverage_json(results: Results) -> dict[str, Any]:
    """How complete the sweep is, and what to know before quoting it."""
    return {
        "sweep": results.sweep.name,
        **asdict(results.coverage()),
        "cautions": caution_texts(results),
        "corrections": len(results.corrections()),
        "served_by": [asdict(row) for row in results.served_by()],
        "unavailable_metrics": {row.metric: row.reason for row in results.unavailable_metrics()},
    }


def _cells_by_k(results: Results) -> list[dict[str, Any]]:
    """Each accuracy with its cell's baseline and latency, and its failed jobs by cause."""
    baselines = {(row.dataset, row.k, row.all_k): row.accuracy for row in results.baseline()}
    latencies = {(rows.series_of(row), row.k, row.all_k): row for row in results.distribution("latency_ms")}
    cells = []
    for row in results.every_accuracy():
        series, place = rows.series_of(row), (row.dataset, row.k, row.all_k)
        latency = latencies.get((series, row.k, row.all_k))
        its_losses = [
            loss for loss in losses(results) if rows.series_of(loss) == series and (row.all_k or loss.k == row.k)
        ]
        cell = asdict(row)
        del cell["part"]
        cell["baseline"] = baselines[place]
        cell["strongest_baseline"] = strongest_baselines(results)[place].accuracy
        cell["truncated_share"] = truncation(results).share(row)
        cell["truncated"] = truncation(results).marks(row)
        cell |= {cause: sum(loss.jobs for loss in its_losses if loss.cause == cause) for cause in UNASKED}
        cell["latency_mean_ms"] = latency and latency.mean
        cell["latency_median_ms"] = latency and latency.median
        cells.append(cell)
    return cells
