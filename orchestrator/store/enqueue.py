"""Storing a sweep and its jobs, as a stream of chunks that workers can start on at once.

Each chunk commits whole, and storing one again changes nothing, so an interrupted enqueue is simply repeated.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from orchestrator.datasets.sample import Sample
from orchestrator.store.database import Connection, in_transaction, one_row, prefer_indexes
from orchestrator.store.queries import as_json, load_queries
from orchestrator.store.rescoring import rescore_changed_labels
from orchestrator.sweeps.accounts import AccountSpec
from orchestrator.sweeps.order import Turn, interleave
from orchestrator.sweeps.plan import call_ceiling_usd, find_warnings, preview_prompts
from orchestrator.sweeps.spec import Judging
from orchestrator.sweeps.sweep import Sweep
from orchestrator.version import VERSION

_SQL = load_queries(Path(__file__).with_suffix(".sql"))
_FIRST_CHUNK_JOBS = 64
_CHUNK_JOBS = 8000
_CHUNK_SAMPLES = 1000
_TEMPLATE_TRIAL_PROMPTS = 2000  # of each data set, so that a faulty template is refused before anything is stored


@dataclass(frozen=True)
class Enqueued:
    sweep_id: int
    jobs: int
    unreplied: int
    paused: bool
    warnings: list[str]


@contextmanager
def sweep_lock(db: Connection, name: str) -> Iterator[None]:
    db.execute(_SQL["lock_sweep"], {"name": name})
    try:
        yield
    finally:
        if not db.broken:
            db.execute(_SQL["unlock_sweep"], {"name": name})


def enqueue(
    db: Connection,
    sweep: Sweep,
    *,
    pilot: int | None = None,
    on_progress: Callable[[int, int], None] = lambda sweep_id, samples: None,
) -> Enqueued:
    """`on_progress` hears the sweep's id and the samples stored so far, first when the sweep itself is stored."""
    own_wording = any(entry.template or entry.examples for entry in sweep.spec.strategies)
    previews = preview_prompts(sweep, _TEMPLATE_TRIAL_PROMPTS if own_wording else 1)
    with sweep_lock(db, sweep.spec.name):
        stored = in_transaction(db, partial(_store_settings, db, sweep, pilot, call_ceiling_usd(sweep, previews)))
        key = {"sweep": stored["id"], "generation": stored["generation"]}
        on_progress(stored["id"], 0)
        if not stored["enqueued"]:
            writer = _JobWriter(db, sweep, key, pilot, merge=stored["had_jobs"])
            # A pilot of a sweep that has run before keeps every reply in view, so it has to see every sample.
            for chunk in _chunks(interleave(sweep.datasets, None if writer.merge else pilot), sweep):
                writer.store(chunk)
                on_progress(stored["id"], writer.samples_stored)
            if writer.merge:
                rescore_changed_labels(db, sweep.spec.name)
        row = one_row(db.execute(_SQL["finish"], key))
    return Enqueued(
        stored["id"], row["jobs"], row["unreplied"], row["state"] == "paused", find_warnings(sweep, previews)
    )


def store_accounts(db: Connection, accounts: Mapping[str, AccountSpec]) -> None:
    for name, account in sorted(accounts.items()):
        derived = {"concurrency": account.concurrency, "day_zone": account.preset.day_zone}
        db.execute(_SQL["store_account"], {"name": name, "config": account.stored().model_dump_json(), **derived})


def _store_settings(db: Connection, sweep: Sweep, pilot: int | None, ceiling_usd: float | None) -> dict[str, Any]:
    spec = sweep.spec
    settings = {
        "name": spec.name,
        "fingerprint": f"{sweep.fingerprint()} {pilot}",
        "planned_jobs": sweep.job_count,
        "pilot": pilot,
        "spec": as_json(spec.model_dump(mode="json", exclude_unset=True)),
        "seed": spec.seed,
        "version": VERSION,
        "budget_usd": spec.budget_usd,
        "call_ceiling_usd": ceiling_usd,
    }
    db.execute(_SQL["forget_unavailable_metrics"], settings)
    stored = one_row(db.execute(_SQL["store_sweep"], settings))
    key = {"sweep": stored["id"]}
    store_accounts(db, sweep.accounts)
    db.execute(_SQL["forgive_accounts"], {"accounts": list(sweep.accounts)})
    db.execute(_SQL["clear_settings"], key)
    for route in sweep.routes:
        prices = {"input_price": route.price and route.price.input, "output_price": route.price and route.price.output}
        db.execute(_SQL["store_route"], key | vars(route) | prices)
    for dataset in sweep.datasets:
        row = {"name": dataset.name, "source": sweep.sources[dataset.name], "content_hash": dataset.content_hash}
        db.execute(_SQL["store_dataset"], key | row)
    return stored


def _chunks(turns: Iterator[Turn], sweep: Sweep) -> Iterator[list[Turn]]:
    """Small at first, so that the first call does not wait for the rest."""
    jobs_per_sample = sweep.job_count // sweep.sample_count
    jobs = _FIRST_CHUNK_JOBS
    while chunk := list(islice(turns, min(max(1, jobs // jobs_per_sample), _CHUNK_SAMPLES))):
        yield chunk
        jobs = min(jobs * 2, _CHUNK_JOBS)


class _JobWriter:
    def __init__(self, db: Connection, sweep: Sweep, key: dict[str, int], pilot: int | None, *, merge: bool) -> None:
        self.merge = merge
        self.samples_stored = 0
        self._db, self._sweep, self._key, self._pilot = db, sweep, key, pilot
        self._judging = sweep.spec.model_dump_json(include=set(Judging.model_fields)).encode()
        self._ways_to_ask = {
            dataset.name: [
                (strategy.name, strategy.renderer(dataset), sweep.measures_similarity(dataset, strategy))
                for strategy in sweep.strategies
            ]
            for dataset in sweep.datasets
        }
        self._setups = []
        for setup in sweep.setups:
            row = {"model": setup.model, "strategy": setup.strategy.name, "style": setup.strategy.style}
            stored = one_row(db.execute(_SQL["store_setup"], key | row | {"params": as_json(setup.params)}))
            self._setups.append(row | {"setup": stored["id"], "max_tokens": setup.max_tokens or 0})

    def store(self, chunk: list[Turn]) -> None:
        prompts = in_transaction(self._db, partial(self._store_prompts, chunk))
        wanted = self._key | {"prompts": as_json(prompts), "setups": as_json(self._setups)}
        repeats = self._sweep.spec.repeats if self.merge else max(prompt["repeats"] for prompt in prompts)
        for first in range(0, repeats, _CHUNK_JOBS):
            span = {"first_repeat": first, "last_repeat": min(first + _CHUNK_JOBS, repeats) - 1}
            in_transaction(self._db, partial(self._store_jobs, wanted | span))
        self.samples_stored += len(chunk)

    def _store_jobs(self, wanted: dict[str, Any]) -> None:
        prefer_indexes(self._db, in_this_transaction=True)
        self._db.execute(_SQL["wanted_jobs"] + "\n" + _SQL["merge_jobs" if self.merge else "add_jobs"], wanted)

    def _store_prompts(self, chunk: list[Turn]) -> list[dict[str, Any]]:
        """Stores samples and their prompts, and returns what the jobs of each prompt have in common."""
        sample_ids = self._store_samples(chunk)
        repeats = self._sweep.spec.repeats
        position = self.samples_stored * len(self._sweep.strategies) * repeats
        distinct, prompts, keys = {}, [], []
        for turn, sample_id in zip(chunk, sample_ids, strict=True):
            # A pilot's N jobs of a cell are N different samples, as far as there are that many.
            to_run = repeats if self._pilot is None else min(repeats, -((turn.ordinal - self._pilot) // turn.of))
            for strategy, render, measured in self._ways_to_ask[turn.dataset.name]:
                messages = orjson.dumps(render(turn.sample))
                digest = hashlib.blake2b(messages, digest_size=16).hexdigest()
                keys.append((sample_id, digest))
                distinct[keys[-1]] = {"sample": sample_id, "digest": digest, "messages": orjson.Fragment(messages)}
                prompts.append(
                    {
                        "position": position,
                        "sample": sample_id,
                        "answer_key": self._answer_key(turn.sample, measured),
                        "strategy": strategy,
                        "similarity": "pending" if measured else None,
                        "repeats": to_run,
                    }
                )
                position += repeats
        stored = self._db.execute(_SQL["store_prompts"], {"rows": as_json(list(distinct.values()))}).fetchall()
        prompt_ids = {(row["sample"], row["digest"]): row["id"] for row in stored}
        for prompt, key in zip(prompts, keys, strict=True):
            prompt["prompt"] = prompt_ids[key]
        return prompts

    def _store_samples(self, chunk: list[Turn]) -> list[int]:
        rows = [_sample_row(turn.dataset.name, turn.sample) for turn in chunk]
        stored = self._db.execute(_SQL["store_samples"], self._key | {"rows": as_json(rows)}).fetchall()
        by_name = {(row["dataset"], row["sample_id"]): row["id"] for row in stored}
        ids = [by_name[turn.dataset.name, turn.sample.sample_id] for turn in chunk]
        texts = [_text_row(sample_id, turn.sample) for sample_id, turn in zip(ids, chunk, strict=True)]
        self._db.execute(_SQL["store_sample_texts"], {"rows": as_json(texts)})
        return ids

    def _answer_key(self, sample: Sample, measured: bool) -> int:
        judged_by = (
            orjson.dumps([sample.kind, sample.expected, _people(sample), sample.truth, measured]) + self._judging
        )
        return int.from_bytes(hashlib.blake2b(judged_by, digest_size=8).digest(), signed=True)


def _sample_row(dataset: str, sample: Sample) -> dict[str, Any]:
    return {
        "dataset": dataset,
        "sample_id": sample.sample_id,
        "k": sample.k,
        "kind": sample.kind,
        "expected": sample.expected,
        "template": sample.template,
        "name_set": sample.name_set,
        "pair_id": sample.pair_id,
        "verdict": sample.verdict,
        "shortest_k": len(sample.chain) or None,
    }


def _text_row(sample_id: int, sample: Sample) -> dict[str, Any]:
    detail = {
        "query": sample.query,
        "facts": sample.facts,
        "genders": dict(sample.genders),
        "possible": sample.possible,
        "chain": sample.chain,
        "proof": sample.proof,
    }
    return {
        "sample": sample_id,
        "story": sample.story,
        "question": sample.question,
        "truth": sample.truth,
        "detail": detail,
        "people": _people(sample),
    }


def _people(sample: Sample) -> list[str | None] | None:
    return [*sample.query, sample.genders.get(sample.query[0])] if sample.query else None
