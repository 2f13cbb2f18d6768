"""Judging replies that are already stored. Nothing here makes a call."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from orchestrator.errors import one_line
from orchestrator.model.dialect import Completion
from orchestrator.model.kind import Target
from orchestrator.providers import cut_prompts
from orchestrator.providers.finishes import filter_message, is_filter, is_server_fault
from orchestrator.scoring.judge import SCORER_VERSION, Judgement, Scorer
from orchestrator.store.control import sweep_id, sweep_lock
from orchestrator.store.database import Connection, Row, in_transaction, one_row
from orchestrator.store.queries import as_json, load_queries
from orchestrator.sweeps.spec import Judging

_SQL = load_queries(Path(__file__).with_suffix(".sql"))
_PAGE_JOBS = 2000


@dataclass
class Rescored:
    replies: int = 0
    changes: Counter[tuple[str, str]] = field(default_factory=Counter)  # by old and new outcome
    programs_to_run: int = 0  # left for a worker
    to_measure: int = 0  # similarities that were unavailable, left for a worker to try again
    reopened: int = 0  # empty replies, whose jobs are to be asked again
    overflows: int = 0  # replies to prompts that the server had cut
    errors: Counter[str] = field(default_factory=Counter)  # replies that could not be scored, by cause


@dataclass(frozen=True)
class ProgramToRun:
    program: str


@dataclass(frozen=True)
class Unscored:
    cause: str


@dataclass(frozen=True)
class NoAnswer:
    """The reply is the server's doing. A filtered job fails, and any other is asked again."""

    filtered: str | None = None


Judged = Judgement | ProgramToRun | Unscored | NoAnswer


def stored_replies(db: Connection, jobs: Sequence[int]) -> list[Row]:
    return db.execute(_SQL["stored_replies"], {"jobs": list(jobs)}).fetchall()


def judge_stored(row: Row, scorer: Scorer, timeout_s: float) -> Judged:
    """Judge one stored reply. A scorer's or plug-in's error is returned, so that it costs no other reply its score."""
    if is_filter(row.get("finish_reason")):
        return NoAnswer(row["finish_reason"])
    try:
        return _judge(row, scorer, timeout_s)
    except (Exception, SystemExit) as error:
        return Unscored(f"Scoring a reply of the kind '{row['kind']}' raised {one_line(error)}")


def _is_server_fault(row: Row) -> bool:
    """Whether the server sent no answer. An imported blank is not that: it is the other tool's record of one."""
    thought = "some" if row["has_reasoning"] else None
    reply = Completion(row["response"], thought, row["finish_reason"], row["truncated"], row["refused"])
    reply.output_tokens = row["output_tokens"]
    return not row["is_imported"] and is_server_fault(reply)


def _judge(row: Row, scorer: Scorer, timeout_s: float) -> Judgement | ProgramToRun:
    target = Target(row["kind"], row["expected"], row["given"] or {})
    flags = {"truncated": row["truncated"], "refused": row["refused"]}
    if row["style"] != "pot":
        return scorer.reply(target, row["response"], **flags)
    program = scorer.program_in(target, row["response"], truncated=row["truncated"])
    if program is None:
        return scorer.program(target, status=None, result=None, **flags)
    if program != row["program"] or not _holds_under(row, timeout_s):
        return ProgramToRun(program)
    return scorer.program(target, status=row["status"], result=row["result"], **flags)


def judgement_row(row: Row, judged: Judged, run: Row | None = None) -> Row:
    identity = {"id": row["id"], "state": row["state"], "answer_key": row["answer_key"], "run": run}
    if isinstance(judged, ProgramToRun):
        return identity
    if isinstance(judged, NoAnswer) and judged.filtered:
        return identity | {"instead": "failed", "failure": "filtered", "error": filter_message(judged.filtered)}
    if isinstance(judged, NoAnswer):
        return identity | {"instead": "pending"}
    if isinstance(judged, Unscored):
        return identity | {"error": judged.cause}
    return identity | {"outcome": judged.outcome, "extracted": judged.extracted, "reversed": judged.reversed}


def store_judgements(db: Connection, rows: Sequence[Row]) -> None:
    db.execute(_SQL["store_judgements"], {"rows": as_json(rows), "scorer": SCORER_VERSION})


def fail_cut_prompts(db: Connection, windows: Sequence[Row]) -> int:
    """Fail the jobs whose prompts were cut. Each row names a sweep, a server, and the `window` at which it cuts."""
    rows = [row | {"error": cut_prompts.cut_message(row["window"])} for row in windows]
    return db.execute(_SQL["fail_cut_prompts"], {"rows": as_json(rows), "tolerance": cut_prompts.TOLERANCE}).rowcount


def rescore_changed_labels(db: Connection, name: str) -> None:
    _rescore(db, one_row(db.execute(_SQL["sweep"], {"name": name})), ["replied"])


def rescore(db: Connection, name: str) -> Rescored:
    """Apply today's scorer to every reply of a sweep."""
    sweep_id(db, name)  # says so if there is no such sweep
    with sweep_lock(db, name):
        sweep = one_row(db.execute(_SQL["sweep"], {"name": name}))
        overflows = in_transaction(db, lambda: fail_cut_prompts(db, _windows(db, sweep)))
        rescored = _rescore(db, sweep, ["replied", "done", "unscored"])
        rescored.overflows = overflows
        key = {"id": sweep["id"], "generation": sweep["generation"]}
        rescored.to_measure = in_transaction(db, lambda: db.execute(_SQL["retry_metrics"], key).rowcount)
    return rescored


def _windows(db: Connection, sweep: Row) -> list[Row]:
    fields = ("sweep", "account", "provider_model", "address")
    detectors: dict[tuple[Any, ...], cut_prompts.CutDetector] = defaultdict(cut_prompts.CutDetector)
    with db.cursor("prompt_counts") as rows:
        rows.itersize = _PAGE_JOBS
        for row in rows.execute(_SQL["prompt_counts"], sweep | {"least_tokens": cut_prompts.TELLING_TOKENS}):
            detectors[tuple(row[field] for field in fields)].was_cut(row["chars"] or 0, row["input_tokens"])
    return [
        dict(zip(fields, server, strict=True), window=each.window) for server, each in detectors.items() if each.window
    ]


def _holds_under(run: Row, timeout_s: float) -> bool:
    """Whether a stored run would have ended the same way under this time limit."""
    if abs(run["timeout_s"] - timeout_s) < 0.001:
        return True
    if run["status"] == "timeout":
        return bool(run["timeout_s"] > timeout_s)
    return bool(run["run_ms"] <= timeout_s * 1000)


def _rescore(db: Connection, sweep: Row, states: list[str]) -> Rescored:
    judging = Judging.of(sweep["spec"])
    scorer, rescored = Scorer(judging.equivalents), Rescored()
    for page in _pages(db, sweep, states):
        changed = []
        for row in page:
            judged = judge_stored(row, scorer, judging.program_timeout_s)
            if not isinstance(judged, NoAnswer) and _is_server_fault(row):
                judged = NoAnswer()
            if _count(rescored, row, judged):
                changed.append(judgement_row(row, judged))
        rescored.replies += len(page)
        in_transaction(db, partial(store_judgements, db, changed))
    return rescored


def _count(rescored: Rescored, row: Row, judged: Judged) -> bool:
    """Count what rescoring did to one job, and return whether the job has to be stored again."""
    if isinstance(judged, ProgramToRun):
        rescored.programs_to_run += 1
        return bool(row["state"] != "replied")
    if isinstance(judged, NoAnswer):
        rescored.changes[row["outcome"] or "unscored", "filtered" if judged.filtered else "reopened"] += 1
        rescored.reopened += not judged.filtered
        return True
    if isinstance(judged, Unscored):
        rescored.errors[judged.cause] += 1
        return bool(row["state"] != "done")  # a score that it has is kept
    if row["state"] == "done" and judged == Judgement(row["outcome"], row["extracted"], row["reversed"]):
        return bool(row["scorer"] != SCORER_VERSION)
    if row["outcome"] or row["state"] == "unscored":
        rescored.changes[row["outcome"] or "unscored", judged.outcome] += 1
    return True


def _pages(db: Connection, sweep: Row, states: list[str]) -> Iterator[list[Row]]:
    with db.cursor("replies_to_rescore", withhold=True) as ids:
        ids.execute(_SQL["ids_of_replies"], {"id": sweep["id"], "generation": sweep["generation"], "states": states})
        while page := ids.fetchmany(_PAGE_JOBS):
            yield [row for row in stored_replies(db, [row["id"] for row in page]) if row["state"] in states]
