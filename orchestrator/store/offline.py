"""Exports unanswered jobs for a machine that we cannot call, and imports their replies.

A request's id is JOB-CAP-CHECK-MODEL: the job's number, its max_tokens, and digests of what was asked and of the
provider's id for the model.
"""

import hashlib
import re
from collections.abc import Generator, Iterable, Mapping
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Any, LiteralString

from orchestrator.errors import InputError
from orchestrator.providers.batch_files import completion_in, error_in, request_line
from orchestrator.providers.own_terms import in_own_terms
from orchestrator.providers.presets import VLLM
from orchestrator.store.database import Connection, Row, prefer_indexes
from orchestrator.store.queries import as_json, load_queries
from orchestrator.sweeps.auto_cap import AUTO
from orchestrator.sweeps.params import with_cap

_SQL = load_queries(Path(__file__).with_suffix(".sql"))
_ROWS_AT_ONCE = 500
_REQUEST_ID = re.compile(r"([0-9]{1,18})-([0-9]{1,8})-([0-9a-f]{16})-([0-9a-f]{8})")


@dataclass(frozen=True)
class OutputLine:
    where: str  # file:line
    content: Mapping[str, Any]


@dataclass
class LineCounts:
    """What became of a file's lines."""

    stored: int = 0
    already_answered: int = 0
    outdated: int = 0  # asked with a max_tokens or of a provider id that the sweep no longer has
    errors: int = 0
    first_error: str | None = None


@dataclass(frozen=True)
class _RequestId:
    job: int
    max_tokens: int
    job_check: str
    model_check: str


def unanswered_by_model(db: Connection, sweep: int) -> dict[str, int]:
    return {row["model"]: row["jobs"] for row in db.execute(_SQL["unanswered_by_model"], {"sweep": sweep})}


def request_lines(db: Connection, sweep: int, models: list[str]) -> Generator[Row, None, None]:
    """The unanswered jobs in the sweep's order, so that any first part is a fair sample. Call it in a transaction."""
    routes: dict[str, Row] = {}
    for route in db.execute(_SQL["routes"], {"sweep": sweep}):
        routes.setdefault(route["model"], route)
    unserved = set(models) - routes.keys()
    if unserved:
        raise InputError(f"No account of this sweep serves '{min(unserved)}'. Enqueue a sweep file that has one.")
    prefer_indexes(db, in_this_transaction=True)
    with db.cursor("unanswered_jobs") as jobs:
        jobs.itersize = _ROWS_AT_ONCE
        jobs.execute(_with_check("unanswered"), {"sweep": sweep, "models": models})
        for job in jobs:
            route = routes[job["model"]]
            if job["max_tokens"] == AUTO:
                raise InputError(
                    "Requests for a cluster need a number for `max_tokens`, and this sweep has `auto`. "
                    "Give it a number in the sweep file, and enqueue that again."
                )
            params = with_cap(job["params"], job["max_tokens"])
            params = in_own_terms(params, VLLM)  # whose `run-batch` reads these
            if route["max_tokens_field"] and "max_tokens" in params:
                params[route["max_tokens_field"]] = params.pop("max_tokens")
            custom_id = f"{job['id']}-{job['max_tokens']}-{job['job_check']}-{_model_check(route)}"
            yield request_line(custom_id, route["provider_model"], job["messages"], params)


def store_output(db: Connection, sweep: int, file_name: str, lines: Iterable[OutputLine]) -> LineCounts:
    """Store a file's replies. Call it in a transaction: it raises at a line that answers no request of this sweep."""
    prefer_indexes(db, in_this_transaction=True)
    routes: dict[tuple[str, str], Row] = {}
    for route in db.execute(_SQL["routes"], {"sweep": sweep}):
        routes.setdefault((route["model"], _model_check(route)), route)
    counts = LineCounts()
    remaining = iter(lines)
    while page := [(line, _request_id(line)) for line in islice(remaining, _ROWS_AT_ONCE)]:
        named = {"sweep": sweep, "jobs": list({request.job for _, request in page})}
        jobs = {job["id"]: job for job in db.execute(_with_check("named_jobs"), named)}
        replies = []
        for line, request in page:
            job = jobs.get(request.job)
            if job is None or job["job_check"] != request.job_check:
                raise _foreign(line)
            reply = _reply_row(counts, line, request, job, routes.get((job["model"], request.model_check)))
            if reply:
                replies.append(reply)
                job["is_open"] = False
        db.execute(_SQL["store_replies"], {"rows": as_json(replies), "file": file_name})
        counts.stored += len(replies)
    return counts


def _reply_row(counts: LineCounts, line: OutputLine, request: _RequestId, job: Row, route: Row | None) -> Row | None:
    """The row to store for a line. None for a line that is skipped, which is then counted by its reason."""
    completion = completion_in(line.content, request.max_tokens)
    if completion is None:
        counts.errors += 1
        counts.first_error = counts.first_error or f"{line.where}: {error_in(line.content)}"
        return None
    if not job["is_open"]:
        counts.already_answered += 1
        return None
    # An unanswered job takes a new cap. A reply under the old one serves if neither would have cut it.
    fits = not completion.truncated and not 0 < job["max_tokens"] < (completion.output_tokens or 0)
    if route is None or not (request.max_tokens == job["max_tokens"] or fits):
        counts.outdated += 1
        return None
    return asdict(completion) | {
        "id": job["id"],
        "account": route["account"],
        "provider_model": route["provider_model"],
    }


def _request_id(line: OutputLine) -> _RequestId:
    custom_id = line.content["custom_id"]
    parts = _REQUEST_ID.fullmatch(custom_id) if isinstance(custom_id, str) else None
    if parts is None:
        raise _foreign(line)
    return _RequestId(int(parts[1]), int(parts[2]), parts[3], parts[4])


def _foreign(line: OutputLine) -> InputError:
    return InputError(
        f"The `custom_id` {line.content['custom_id']!r:.80} names no request of this sweep, so nothing was stored. "
        "Import the file into the sweep, in the same database, whose requests were exported.",
        line.where,
    )


def _model_check(route: Row) -> str:
    return hashlib.blake2b(route["provider_model"].encode(), digest_size=4).hexdigest()


def _with_check(query: str) -> LiteralString:
    return _SQL[query].replace("JOB_CHECK", _SQL["job_check"])
