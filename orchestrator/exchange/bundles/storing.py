"""Stores a sweep whose replies were bought elsewhere. It gets no account and no route, so it can buy nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson
import psycopg
from psycopg import sql

from orchestrator.errors import ConflictError, InputError
from orchestrator.exchange.bundles.records import Entry, Header, JobRow, PromptRow, SampleRow
from orchestrator.exchange.bundles.searches import store_searches
from orchestrator.store.corrections import store_recorded
from orchestrator.store.database import Connection, first_line, one_row
from orchestrator.store.horizons import refit_stale
from orchestrator.store.identity import answer_key, judging_key, prompt_digest
from orchestrator.store.queries import as_json, load_queries
from orchestrator.sweeps.spec import Judging

MAX_SETUPS = 10_000

_SQL = load_queries(Path(__file__).with_suffix(".sql"))
_CHUNK_BYTES = 2_000_000
_IDS_AT_ONCE = 1000
_SAMPLE_COLUMNS = (
    *("dataset", "sample_id", "k", "kind", "expected", "template", "name_set", "pair_id", "verdict", "closed"),
    *("cluster", "chance"),
)
_DETAIL = ("query", "facts", "genders", "possible", "chain", "proof")
_JOB_COLUMNS = (
    *("model", "repeat", "state", "error", "account", "provider_model", "outcome", "extracted", "truncated"),
    *("reversed", "similarity", "sbert", "sts_roberta", "rouge2", "latency_ms", "input_tokens", "output_tokens"),
    *("reasoning_tokens", "cost_usd", "cut_by", "failure", "backend"),
)
_REPLY_COLUMNS = (
    *("refused", "finish_reason", "response", "reasoning", "served_model", "reused_from", "first_cost_usd"),
    "their_correct",
)
_LEFT_TO_THE_USER = "It came unjudged in a bundle, and only a plug-in can judge it. `rescore` does, if you trust both."

Row = dict[str, Any]


def store_sweep(db: Connection, header: Header, spec: Mapping[str, Any], entries: Iterable[Entry], file: str) -> int:
    """Store all of the sweep or nothing, and return its number of jobs. `file` is named as the replies' origin."""
    try:
        with db.transaction():
            writer = _Writer(db, header, spec, file)
            for entry in entries:
                writer.add(entry)
            writer.flush()
            for each in header.corrections:
                store_recorded(db, writer.sweep, dict(each), each.created_at)
            refit_stale(db, header.name)
            return writer.jobs
    except (psycopg.DataError, psycopg.IntegrityError, psycopg.errors.ProgramLimitExceeded) as error:
        cause = f"{first_line(error)}. {error.diag.message_detail or '':.300}".strip()
        raise InputError(f"Nothing was stored, because Postgres refused a row: {cause}", file) from None


def _with_our_metrics(spec: Mapping[str, Any], judging: Judging) -> dict[str, Any]:
    """The spec without metrics that name their own model, since a worker would load any folder or download."""
    if not judging.metrics:
        return dict(spec)
    return {**spec, "metrics": {name: None for name, model in judging.metrics.items() if not model}}


class _Writer:
    def __init__(self, db: Connection, header: Header, spec: Mapping[str, Any], file: str) -> None:
        self.jobs = 0
        self._db, self._file = db, file
        self._now = datetime.now(UTC)
        judging = Judging.of(dict(spec))
        self._judging = judging_key(judging)
        self._waiting: dict[str, list[bytes]] = defaultdict(list)  # rows as JSON, by table
        self._columns: dict[str, list[str]] = {}
        self._waiting_bytes = 0
        self._ids = {table: self._new_ids(table) for table in ("samples", "prompts", "jobs")}
        self._setups: dict[bytes, int] = {}
        self._setup_of_cell: dict[tuple[str, str, str], int] = {}
        self.sweep = self._store_header(header, _with_our_metrics(spec, judging) | {"name": header.name})

    def _store_header(self, header: Header, spec: Row) -> int:
        stored = self._db.execute(_SQL["sweep"], dict(header) | {"spec": as_json(spec)}).fetchone()
        if stored is None:
            raise ConflictError(f"A sweep named '{header.name}' exists. Give this one another with --name.")
        key = {"sweep_id": stored["id"]}
        for dataset in header.datasets:
            self._queue("sweep_datasets", key | dataset.model_dump(exclude={"credit"}))
        for metric, reason in header.unavailable_metrics.items():
            self._queue("unavailable_metrics", key | {"metric": metric, "reason": reason})
        for lost in header.lost_calls:
            self._queue("lost_calls", key | dict(lost))
        if header.until:
            store_searches(self._db, stored["id"], header.until)
        return int(stored["id"])

    def add(self, entry: Entry) -> None:
        if isinstance(entry, JobRow):
            self._add_job(entry)
        elif isinstance(entry, PromptRow):
            self._add_prompt(entry)
        else:
            self._add_sample(entry)
        if self._waiting_bytes >= _CHUNK_BYTES:
            self.flush()

    def flush(self) -> None:
        for table, rows in self._waiting.items():
            columns = sql.SQL(", ").join(map(sql.Identifier, self._columns[table]))
            query = sql.SQL(_SQL["rows"]).format(table=sql.Identifier(table), columns=columns)
            self._db.execute(query, [(b"[" + b",".join(rows) + b"]").decode()])
        self._waiting.clear()
        self._waiting_bytes = 0

    def _add_sample(self, row: SampleRow) -> None:
        self._sample, self._sample_id = row, next(self._ids["samples"])
        self._prompt_by_id: dict[str, int] = {}
        self._prompt_by_digest: dict[str, int] = {}
        sample = row.as_sample()
        self._answer_keys = {measured: answer_key(sample, measured, self._judging) for measured in (False, True)}
        derived = {"shortest_k": len(row.chain) or None, "facets": row.facets or None}
        self._queue("samples", {"id": self._sample_id, "sweep_id": self.sweep} | _pick(row, _SAMPLE_COLUMNS) | derived)
        texts = _pick(row, ("story", "question", "truth")) | {"detail": _pick(row, _DETAIL), "given": row.given or None}
        self._queue("sample_texts", {"sample": self._sample_id} | texts)

    def _add_prompt(self, row: PromptRow) -> None:
        messages = row.plain_messages()
        digest = prompt_digest(orjson.dumps(messages)).hex()
        if digest not in self._prompt_by_digest:
            prompt = self._prompt_by_digest[digest] = next(self._ids["prompts"])
            self._queue("prompts", {"id": prompt, "sample": self._sample_id, "digest": digest, "messages": messages})
        self._prompt_by_id[row.prompt_id] = self._prompt_by_digest[digest]

    def _add_job(self, row: JobRow) -> None:
        job = next(self._ids["jobs"])
        columns = _pick(row, _JOB_COLUMNS) | {
            "id": job,
            "position": self.jobs,
            "sample": self._sample_id,
            "prompt": self._prompt_by_id[row.prompt_id],
            "answer_key": self._answer_keys[row.similarity is not None],
            "sweep_id": self.sweep,
            "generation": 1,
            "setup": self._setup(row),
            "max_tokens": row.max_tokens or 0,
            "scorer": row.scorer_version or 1,
        }
        if row.state == "replied" and self._sample.needs_a_plugin:
            columns |= {"state": "unscored", "error": _LEFT_TO_THE_USER}
        self._queue("jobs", columns)
        self.jobs += 1
        if row.response is None:
            return
        origin = {"received_at": row.received_at or self._now, "imported_from": row.imported_from or self._file}
        if row.reused_from is None and row.imported_from is None:
            origin["first_cost_usd"] = row.cost_usd
        self._queue("replies", {"job": job} | _pick(row, _REPLY_COLUMNS) | origin)
        if row.program:
            run = row.program.model_dump(exclude={"text"})
            self._queue("program_runs", {"job": job, "program": row.program.text} | run)

    def _setup(self, row: JobRow) -> int:
        fields = _pick(row, ("model", "strategy", "style", "params"))
        identity = orjson.dumps(fields, option=orjson.OPT_SORT_KEYS)
        if identity not in self._setups:
            if len(self._setups) >= MAX_SETUPS:
                raise InputError(f"This is over the limit of {MAX_SETUPS:,} models times strategies.", self._file)
            stored = self._db.execute(_SQL["setup"], fields | {"sweep": self.sweep, "params": as_json(row.params)})
            self._setups[identity] = one_row(stored)["id"]
        setup = self._setups[identity]
        if self._setup_of_cell.setdefault((row.model, row.strategy, row.dataset), setup) != setup:
            message = f"The jobs of '{row.model}' under '{row.strategy}' differ in their parameters or style."
            raise InputError(message, self._file)
        return setup

    def _queue(self, table: str, row: Row) -> None:
        if table not in self._columns:
            self._columns[table] = list(row)
        try:
            # orjson leaves spare room in what it returns, which a copy does not keep.
            encoded = bytes(memoryview(orjson.dumps(row)))
        except TypeError as error:
            raise InputError(f"A row cannot be stored: {error}.", self._file) from None
        self._waiting[table].append(encoded)
        self._waiting_bytes += len(encoded)

    def _new_ids(self, table: str) -> Iterator[int]:
        while True:
            drawn = self._db.execute(_SQL["new_ids"], {"sequence": f"{table}_id_seq", "count": _IDS_AT_ONCE})
            yield from one_row(drawn)["ids"]


def _pick(record: object, fields: Iterable[str]) -> Row:
    values = vars(record)
    return {field: values[field] for field in fields}
