"""Single jobs with their texts: a whole sweep as a stream, or a page of one cell."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast, get_args
from uuid import uuid4

from psycopg import sql
from typing_extensions import TypedDict  # pydantic reads only this one before Python 3.12

from orchestrator.analysis.design import design
from orchestrator.analysis.diagnosing import LONG_REPLY_BYTES, Case, Cases
from orchestrator.analysis.results import Filter, Results, find_sweep, planned, storable
from orchestrator.errors import InputError, suggestion
from orchestrator.model.options import NameSet
from orchestrator.model.sample import Verdict
from orchestrator.prompts.strategy import as_text
from orchestrator.scoring.judge import Outcome
from orchestrator.store.database import Connection, one_row
from orchestrator.store.queries import load_queries
from orchestrator.sweeps.private_params import public_params
from orchestrator.units import listing

MAX_PAGE_ROWS = 500
MOST_DRAWN = 1000  # replies of each series that a diagnosis reads
_SQL = load_queries(Path(__file__).with_suffix(".sql"))
_FETCH_ROWS = 500
_MAX_INTEGER = 2**31 - 1
_CLOSED_VALUES: dict[str, Sequence[str]] = {
    "state": ("pending", "queued", "replied", "judging", "done", "failed", "unscored"),
    "outcome": get_args(Outcome),
    "verdict": get_args(Verdict),
    "name_set": get_args(NameSet),
}


class JobRow(TypedDict):
    """An exported row. The order here is the order of a CSV file's columns."""

    sweep: str
    model: str
    account: str | None
    provider_model: str | None
    dataset: str
    sample_id: str
    k: int | None
    strategy: str
    repeat: int
    state: str
    expected: str
    extracted: str | None
    outcome: str | None
    correct: bool | None
    truncated: bool
    reversed: bool
    prompt: str
    response: str | None
    reasoning: str | None
    finish_reason: str | None
    served_model: str | None
    received_at: str | None
    latency_ms: float | None
    input_tokens: int | None
    output_tokens: int | None
    reasoning_tokens: int | None
    cost_usd: float | None
    sbert: float | None
    sts_roberta: float | None
    rouge2: float | None
    kind: str
    template: str | None
    name_set: str | None
    pair_id: str | None
    verdict: str
    shortest_k: int | None
    proof: str | None
    story: str
    question: str
    truth: str
    style: str
    params: dict[str, Any]
    program: str | None
    program_status: str | None
    program_result: str | None
    program_output: str | None
    program_error: str | None
    program_ms: float | None
    error: str | None
    facets: dict[str, str]
    cluster: str | None
    scorer_version: int | None
    reused_from: str | None
    imported_from: str | None
    first_cost_usd: float | None
    their_correct: bool | None
    wrong_kind: str | None
    steps: list[dict[str, str]] | None
    false_step: str | None
    false_step_number: int | None
    false_step_cause: str | None
    false_step_span: int | None
    false_step_is_answer: bool | None
    false_step_instead: str | None
    excluded: bool
    corrections: list[dict[str, str | None]] | None


FIELDS = tuple(JobRow.__annotations__)


@dataclass(frozen=True)
class JobFilter(Filter):
    """Each field names a column of `job_results`. None keeps everything."""

    k: int | Sequence[int] | None = None
    state: str | None = None
    correct: bool | None = None
    outcome: str | None = None
    expected: str | None = None
    extracted: str | None = None
    verdict: str | None = None
    name_set: str | None = None
    account: str | None = None
    provider_model: str | None = None
    sample_id: str | None = None


@dataclass(frozen=True)
class JobPage:
    total: int
    rows: list[JobRow]
    cases: list[Case]  # of each row


def check_filter(db: Connection, name: str, only: Filter | None) -> None:
    """Refuse a value that no job can have, since a misspelt name would look like an empty result."""
    only = only or Filter()
    results = Results(db, name, Filter(only.model, only.dataset, only.strategy))
    for column, values in only.wanted().items():
        known = _CLOSED_VALUES.get(column)
        if column in ("account", "provider_model"):
            known = [row[column] for row in db.execute(_SQL["servers"], {"sweep": results.sweep.id})]
        if known is None:
            continue
        for value in values:
            if value not in known:
                valid = listing(dict.fromkeys(known))
                raise InputError(f"There is no {column} '{value}'.{suggestion(value, known)} It is one of: {valid}.")


def stream_jobs(
    db: Connection, name: str, *, everything: bool = False, only: Filter | None = None, every_reply: bool = False
) -> Generator[JobRow, None, None]:
    """The done and unscored jobs, or all, as of one moment. `db` serves nothing else until the stream is over."""
    with planned(db, "plan_by_keys"), db.cursor(f"jobs_{uuid4().hex}") as cursor:
        cursor.itersize = _FETCH_ROWS
        tests, values = _tests(only)
        query = _rows_query(sql.SQL(_SQL["of_sweep"]).format(tests=tests))
        cursor.execute(query, {"sweep": name, "everything": everything or "state" in values, **values})
        cases = Cases()
        for row in cursor:
            yield _job_row(row, cases.of(row), every_reply=every_reply)


def stream_prompts(db: Connection, name: str) -> Iterator[dict[str, Any]]:
    """Each prompt once, with its sample, whether or not it has been answered."""
    sweep = find_sweep(db, name)
    with planned(db, "plan_by_keys"), db.cursor(f"prompts_{uuid4().hex}") as cursor:
        cursor.itersize = _FETCH_ROWS
        yield from cursor.execute(_SQL["prompts"], {"sweep": sweep.id})


def list_jobs(
    db: Connection,
    name: str,
    only: Filter | None = None,
    *,
    offset: int = 0,
    limit: int = 50,
    every_reply: bool = False,
) -> JobPage:
    if not (0 <= offset <= _MAX_INTEGER and 1 <= limit <= MAX_PAGE_ROWS):
        raise InputError(f"A page starts at an offset from 0 to {_MAX_INTEGER:,} and holds 1 to {MAX_PAGE_ROWS} rows.")
    check_filter(db, name, only)
    found = _choose(db, "page", name, only, offset=offset, limit=limit)
    return read_jobs(db, found["total"], found["ids"], every_reply=every_reply)


def example_errors(results: Results, *, limit: int) -> list[JobRow]:
    ids = _choose(results.db, "example_errors", results.sweep.name, results.only, limit=limit)["ids"]
    return read_jobs(results.db, len(ids), ids).rows


def drawn_wrong_answers(results: Results, kinds: Sequence[str]) -> Iterator[tuple[dict[str, Any], Case]]:
    """A fair draw of each series' wrong answers. Their replies, which may be long, are not read."""
    settings = {"replies": "wrong", "kinds": list(kinds), "most": MOST_DRAWN, "most_bytes": None}
    ids = _choose(results.db, "drawn", results.sweep.name, results.only, **settings)["ids"]
    yield from answers_of(results.db, ids)


def answers_of(db: Connection, ids: list[int]) -> Iterator[tuple[dict[str, Any], Case]]:
    """The answers of these jobs in the same order, each with its sample."""
    for start in range(0, len(ids), _FETCH_ROWS):
        with planned(db, "plan_by_keys"):
            jobs = db.execute(_SQL["answers"], {"ids": ids[start : start + _FETCH_ROWS]}).fetchall()
            samples = db.execute(_SQL["samples"], {"ids": list({job["sample"] for job in jobs})}).fetchall()
        cases = {row["id"]: Case(row) for row in samples}
        yield from ((job, cases[job["sample"]]) for job in jobs)


def drawn_reasoning(results: Results, kinds: Sequence[str], most_bytes: int | None) -> Iterator[tuple[JobRow, Case]]:
    """A fair draw of each series' replies that are not programs, of up to `most_bytes`, with their steps checked."""
    settings = {"replies": "prose", "kinds": list(kinds), "most": MOST_DRAWN, "most_bytes": most_bytes}
    ids = _choose(results.db, "drawn", results.sweep.name, results.only, **settings)["ids"]
    cases = Cases()
    for start in range(0, len(ids), _FETCH_ROWS):
        some = ids[start : start + _FETCH_ROWS]
        stored = {row["job"]: row for row in _stored(results.db, some)}
        for job in some:
            case = cases.of(stored[job])
            yield _job_row(stored[job], case, every_reply=True), case


def count_long_replies(results: Results) -> int:
    """The number of replies that are so long that their steps are checked only on request."""
    kinds = [kind.name for kind in design(results).kinds_with(lambda kind: kind.reasoning)]
    if not kinds:
        return 0
    settings = {"kinds": kinds, "bytes": LONG_REPLY_BYTES}
    return int(_choose(results.db, "long_replies", results.sweep.name, results.only, **settings)["count"])


def _choose(db: Connection, query: str, name: str, only: Filter | None, **page: object) -> dict[str, Any]:
    find_sweep(db, name)
    tests, values = _tests(only)
    with planned(db, "plan_by_scan"):
        return one_row(
            db.execute(sql.SQL(_SQL[query]).format(tests=tests), {"sweep": name, **values, **page}, prepare=False)
        )


def _tests(only: Filter | None) -> tuple[sql.Composed, dict[str, list[Any]]]:
    values = {
        column: [value for value in wanted if not isinstance(value, str) or storable(value)]
        for column, wanted in (only or Filter()).wanted().items()
    }
    tests = [sql.SQL("{} = any({})").format(sql.Identifier(column), sql.Placeholder(column)) for column in values]
    return sql.SQL(" and ").join([sql.SQL("true"), *tests]), values


def read_jobs(db: Connection, total: int, ids: list[int], *, every_reply: bool = False) -> JobPage:
    stored = _stored(db, ids)
    cases = list(map(Cases().of, stored))
    found = [_job_row(row, case, every_reply=every_reply) for row, case in zip(stored, cases, strict=True)]
    return JobPage(total, found, cases)


def _stored(db: Connection, ids: list[int]) -> list[dict[str, Any]]:
    with planned(db, "plan_by_keys"):
        return db.execute(_rows_query(sql.SQL(_SQL["with_ids"])), {"ids": ids}, prepare=False).fetchall()


def _rows_query(chosen: sql.Composable) -> sql.Composed:
    return sql.SQL(_SQL["rows"]).format(chosen=chosen)


def _job_row(row: dict[str, Any], case: Case, *, every_reply: bool) -> JobRow:
    row |= case.fields(row, every_reply=every_reply)
    row["excluded"] = any(each["action"] == "exclude" for each in row["corrections"] or ())
    row["prompt"] = as_text(row["messages"] or [])
    row["proof"] = (row["detail"] or {}).get("proof") or None
    row["received_at"] = row["received_at"] and row["received_at"].isoformat()
    row["params"] = public_params(row["params"])
    if row["max_tokens"]:
        row["params"]["max_tokens"] = row["max_tokens"]
    return cast(JobRow, {field: row[field] for field in FIELDS})
