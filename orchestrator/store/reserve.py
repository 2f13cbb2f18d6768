"""The jobs that an adaptive sweep may come to ask. They are stored under the negative of its generation.

So they are neither run nor counted until a round takes them, and a reply that no round takes is simply kept.
A file's samples all go into the reserve at the enqueue. A generator's are made when a round first needs them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from orchestrator.datasets.sources import open_datasets
from orchestrator.errors import InputError
from orchestrator.model.sample import Dataset, Sample
from orchestrator.model.source import SOURCES
from orchestrator.prompts.strategy import load_strategy
from orchestrator.store.database import Connection
from orchestrator.store.job_writer import JobWriter
from orchestrator.store.queries import as_json, load_queries
from orchestrator.sweeps.order import OrderedSample
from orchestrator.sweeps.searches import rule_of
from orchestrator.sweeps.spec import SweepSpec
from orchestrator.sweeps.sweep import Sweep

_SQL = load_queries(Path(__file__).with_suffix(".sql"))
_SAMPLES_AT_ONCE = 100
_STEPS_AT_ONCE = 20_000  # deep samples are slow to make, and a session that is idle for long loses its lock
_NO_K = -1

SampleOrder = tuple[str, int]  # a data set, and the k that has an order of its own


def order_of(dataset: str, k: int | None) -> SampleOrder:
    return dataset, _NO_K if k is None else k


def stocked_at_enqueue(db: Connection, sweep: Sweep, holders: Sequence[int]) -> Sweep:
    """The sweep, with its generated data sets cut to the samples that the sweeps in `holders` may have replies to."""
    pools_k = rule_of(sweep)[0].pools_k
    held = {row["k"]: row["samples"] for row in db.execute(_SQL["samples_held"], {"sweeps": list(holders)})}
    datasets = []
    for dataset in sweep.datasets:
        if not (dataset.seek and sweep.sources[dataset.name] in SOURCES.built_in):
            datasets.append(dataset)
            continue
        counts = {k: min(count, held.get(k, 0)) for k, count in dataset.counts.items()}
        if pools_k:
            counts = dict.fromkeys(counts, max(1, *counts.values()))
        counts = {k: count for k, count in counts.items() if count} or {next(iter(counts)): 1}  # never empty
        datasets.append(replace(dataset, counts=counts, samples=partial(_first_samples, dataset, counts), seek=None))
    return replace(sweep, datasets=datasets)


def recording_places(
    db: Connection, sweep: Sweep, sweep_id: int, chunks: Iterable[list[OrderedSample]]
) -> Iterator[list[OrderedSample]]:
    """Passes on an enqueue's chunks, and notes each sample's place in its order."""
    pools_k = rule_of(sweep)[0].pools_k
    placed: Counter[SampleOrder] = Counter()
    for chunk in chunks:
        rows = []
        for ordered in chunk:
            order = order_of(ordered.dataset.name, None if pools_k else ordered.sample.k)
            rows.append(_place(order, placed[order], ordered))
            placed[order] += 1
        db.execute(_SQL["store_places"], {"sweep": sweep_id, "rows": as_json(rows)})
        yield chunk


def restock(db: Connection, key: dict[str, int], needed: Mapping[SampleOrder, int]) -> None:
    """Makes the samples that are missing from the first `needed` of each order. Repeating it after a crash is safe."""
    wanted = [{"dataset": dataset, "k": k, "samples": count} for (dataset, k), count in needed.items()]
    short = db.execute(_SQL["short_orders"], key | {"rows": as_json(wanted)}).fetchall()
    if not short:
        return
    (stored,) = db.execute(_SQL["stored_sweep"], key).fetchall()
    sweep = _reopened(stored, {row["dataset"] for row in short})
    writer = JobWriter(db, sweep, key | {"generation": -key["generation"]}, None, merge=True)
    writer.samples_stored = stored["samples"]
    datasets = {dataset.name: dataset for dataset in sweep.datasets}
    missing = (each for row in short for each in _missing(datasets[row["dataset"]], row))
    while chunk := _next_chunk(missing):
        writer.store_jobs(writer.store_samples([ordered for ordered, _ in chunk]))
        db.execute(_SQL["store_places"], key | {"rows": as_json([place for _, place in chunk])})


def _next_chunk(missing: Iterator[tuple[OrderedSample, dict[str, Any]]]) -> list[tuple[OrderedSample, dict[str, Any]]]:
    chunk, steps = [], 0
    for ordered, place in islice(missing, _SAMPLES_AT_ONCE):
        chunk.append((ordered, place))
        steps += ordered.sample.k or 0
        if steps >= _STEPS_AT_ONCE:
            break
    return chunk


def _first_samples(dataset: Dataset, counts: Mapping[int | None, int], k: int | None) -> Iterator[Sample]:
    return islice(dataset.samples(k), counts.get(k, 0))


def _place(order: SampleOrder, place: int, ordered: OrderedSample) -> dict[str, Any]:
    return {"dataset": order[0], "k": order[1], "place": place, "sample_id": ordered.sample.sample_id}


def _reopened(stored: Mapping[str, Any], names: set[str]) -> Sweep:
    """The stored sweep with only the named data sets. It reads no file, since a worker has none of the user's."""
    # Of an account, jobs take only its parameters. This worker may lack the plug-in of its provider.
    accounts = {
        name: {"provider": "openai", "models": account["models"], "params": account.get("params", {})}
        for name, account in stored["spec"]["accounts"].items()
    }
    spec = SweepSpec.model_validate(stored["spec"] | {"accounts": accounts})
    datasets, sources = [], {}
    for selection in spec.datasets:
        if (selection.name or selection.source) in names:
            (dataset,) = open_datasets(selection, base_dir=None, seed=spec.seed, stored=None)
            if dataset.content_hash != stored["content_hashes"][dataset.name]:
                raise InputError(
                    f"This worker's release makes other samples of '{dataset.name}' than were enqueued. "
                    "Run the workers with the release that enqueued the sweep."
                )
            datasets.append(dataset)
            sources[dataset.name] = selection.source
    strategies = [load_strategy(entry, Path(), stored["templates"].get(entry.name)) for entry in spec.strategies]
    return Sweep(spec, datasets, sources, strategies, lambda *keys: spec.name)


def _missing(dataset: Dataset, short: Mapping[str, Any]) -> Iterator[tuple[OrderedSample, dict[str, Any]]]:
    """The samples that an order lacks. A generator has as many at each k, so an order of every k takes them in turn."""
    ks = list(dataset.counts) if short["k"] == _NO_K else [short["k"]]
    streams: dict[int | None, Iterator[Sample]] = {}
    for place in range(short["stored"], short["samples"]):
        ordinal, k = place // len(ks), ks[place % len(ks)]
        if k not in streams:
            streams[k] = dataset.samples_from(k, ordinal)
        ordered = OrderedSample(dataset, next(streams[k]), ordinal, dataset.counts[k])
        yield ordered, _place((dataset.name, short["k"]), place, ordered)
