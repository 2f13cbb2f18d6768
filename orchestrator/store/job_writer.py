"""Stores a chunk of samples with their prompts and jobs, keeping whatever an earlier enqueue left that still serves."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import orjson

from orchestrator.model.kind import KINDS
from orchestrator.model.sample import Sample
from orchestrator.store.database import Connection, Row, in_transaction, one_row, prefer_indexes
from orchestrator.store.identity import answer_key, judging_key, prompt_digest
from orchestrator.store.queries import as_json, load_queries
from orchestrator.store.reuse import copy_replies, rename_jobs
from orchestrator.sweeps.order import OrderedSample
from orchestrator.sweeps.sweep import Sweep

_SQL = load_queries(Path(__file__).with_suffix(".sql"))
_REPEATS_AT_ONCE = 2000
# Of the columns in each `copy_` query. In binary, JSON and a uuid travel as their plain bytes.
_WIRE_TYPES = {
    "samples": [
        *("int8", "int4", "text", "text", "int4", "text", "text", "text", "text", "text", "text", "int4"),
        *("bool", "text", "bytea", "float8"),
    ],
    "sample_texts": ["int8", "text", "text", "text", "text", "text"],
    "prompts": ["int8", "int8", "bytea", "bytea"],
}
_JSONB_VERSION = b"\x01"  # precedes the text of a jsonb value

SampleKey = tuple[str, str]  # a data set, and an id in it


class JobWriter:
    def __init__(self, db: Connection, sweep: Sweep, key: dict[str, int], pilot: int | None, *, merge: bool) -> None:
        """`key` holds the sweep's id and generation. Without `merge`, the sweep has no sample yet."""
        self.merge = merge
        self.samples_stored = 0
        self.replies_reused = 0
        self._db, self._sweep, self._key, self._pilot = db, sweep, key, pilot
        self._judging = judging_key(sweep.spec)
        self._ways_to_ask = {
            dataset.name: [
                (strategy.name, strategy.renderer(dataset), sweep.measures_similarity(dataset, strategy))
                for strategy in sweep.strategies
            ]
            for dataset in sweep.datasets
        }
        self._setups: list[Row] = []
        for setup in sweep.setups:
            row = {"model": setup.model, "strategy": setup.strategy.name, "style": setup.strategy.style}
            stored = one_row(db.execute(_SQL["store_setup"], key | row | {"params": as_json(setup.params)}))
            self._setups.append(row | {"setup": stored["id"], "max_tokens": setup.stored_cap, "repeats": setup.repeats})

    @property
    def setup_ids(self) -> list[int]:
        return [setup["setup"] for setup in self._setups]

    def store_samples(self, chunk: list[OrderedSample]) -> list[Row]:
        """Store the samples and their prompts. Returns, for each prompt, what its jobs have in common."""
        prompts = in_transaction(self._db, partial(self._store_samples, chunk))
        self.samples_stored += len(chunk)
        return prompts

    def store_jobs(self, prompts: list[Row], *, paired: bool = False) -> None:
        """Store the jobs of these prompts. If they are `paired`, a Matcher has found stored replies for them."""
        if not prompts:
            return
        wanted = self._key | {"prompts": as_json(prompts), "setups": as_json(self._setups)}
        repeats = self._sweep.most_repeats if self.merge else max(prompt["repeats"] for prompt in prompts)
        for first in range(0, repeats, _REPEATS_AT_ONCE):
            span = {"first_repeat": first, "last_repeat": min(first + _REPEATS_AT_ONCE, repeats) - 1}
            if paired:
                self.replies_reused += in_transaction(self._db, partial(self._store_paired_jobs, wanted | span))
            else:
                in_transaction(self._db, partial(self._store_jobs, wanted | span))

    def _store_paired_jobs(self, wanted: Row) -> int:
        """Store jobs with their replies. It is one transaction, so that no worker buys a reply that we have."""
        prefer_indexes(self._db, in_this_transaction=True)
        if self.merge:
            rename_jobs(self._db, wanted)
        self._store_jobs(wanted)
        return copy_replies(self._db, wanted)

    def _store_jobs(self, wanted: Row) -> None:
        prefer_indexes(self._db, in_this_transaction=True)
        self._db.execute(_SQL["wanted_jobs"] + "\n" + _SQL["merge_jobs" if self.merge else "add_jobs"], wanted)

    def _store_samples(self, chunk: list[OrderedSample]) -> list[Row]:
        earlier = self._take_out(chunk) if self.merge else {}
        sample_ids = self._new_ids("samples", len(chunk) - len(earlier))
        prompt_ids = self._new_ids("prompts", len(chunk) * len(self._sweep.strategies))
        repeats = self._sweep.most_repeats
        position = self.samples_stored * len(self._sweep.strategies) * repeats
        samples, texts, new_prompts, wanted = [], [], [], []
        for dataset, sample, ordinal, total in chunk:
            sample_id, known_prompts = earlier.get((dataset.name, sample.sample_id)) or (next(sample_ids), {})
            samples.append((sample_id, self._key["sweep"], dataset.name, *_columns(sample)))
            texts.append((sample_id, sample.story, sample.question, sample.truth, _detail(sample), _given(sample)))
            # A pilot's N jobs of a cell are N different samples, as far as there are that many.
            to_run = repeats
            if self._pilot is not None:
                to_run = min(repeats, math.ceil((self._pilot - ordinal) / total))
            for strategy, render, measured in self._ways_to_ask[dataset.name]:
                messages = orjson.dumps(render(sample))
                digest = prompt_digest(messages).hex()
                if digest not in known_prompts:
                    known_prompts[digest] = next(prompt_ids)
                    new_prompts.append((known_prompts[digest], sample_id, bytes.fromhex(digest), messages))
                wanted.append(
                    {
                        "position": position,
                        "sample": sample_id,
                        "prompt": known_prompts[digest],
                        "answer_key": answer_key(sample, measured, self._judging),
                        "strategy": strategy,
                        "similarity": "pending" if measured else None,
                        "repeats": to_run,
                    }
                )
                position += repeats
        self._copy("samples", samples)
        self._copy("sample_texts", texts)
        self._copy("prompts", new_prompts)
        return wanted

    def _take_out(self, chunk: list[OrderedSample]) -> dict[SampleKey, tuple[int, dict[str, int]]]:
        """Delete the samples that were stored before. Returns their ids, and their prompts' ids by digest."""
        prefer_indexes(self._db, in_this_transaction=True)
        names = as_json([{"dataset": ordered.dataset.name, "sample_id": ordered.sample.sample_id} for ordered in chunk])
        rows = self._db.execute(_SQL["take_out_samples"], self._key | {"names": names})
        return {(row["dataset"], row["sample_id"]): (row["id"], row["prompts"] or {}) for row in rows}

    def _new_ids(self, table: str, count: int) -> Iterator[int]:
        drawn = one_row(self._db.execute(_SQL["new_ids"], {"sequence": f"{table}_id_seq", "count": count}))
        return iter(list(drawn["ids"]))

    def _copy(self, table: str, rows: Iterable[tuple[Any, ...]]) -> None:
        with self._db.cursor() as cursor, cursor.copy(_SQL[f"copy_{table}"]) as copy:
            copy.set_types(_WIRE_TYPES[table])
            for row in rows:
                copy.write_row(row)


def _columns(sample: Sample) -> tuple[Any, ...]:
    kind = KINDS[sample.kind]
    facets = _JSONB_VERSION + orjson.dumps(dict(sample.facets)) if sample.facets else None
    return (
        *(sample.sample_id, sample.k, sample.kind, sample.expected, sample.template, sample.name_set, sample.pair_id),
        *(sample.verdict, len(sample.chain) or None, kind.closed, sample.cluster, facets, kind.chance(sample.given)),
    )


def _given(sample: Sample) -> str | None:
    return as_json(dict(sample.given)) if sample.given else None


def _detail(sample: Sample) -> str:
    return as_json(
        {
            "query": sample.query,
            "facts": sample.facts,
            "genders": dict(sample.genders),
            "possible": sample.possible,
            "chain": sample.chain,
            "proof": sample.proof,
        }
    )
