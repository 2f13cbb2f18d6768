"""Carrying a sweep's unanswered jobs to an offline cluster and back, in OpenAI's batch format."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from orchestrator.analysis.results import Filter, Results, find_sweep, snapshot
from orchestrator.analysis.rows import SweepRecord
from orchestrator.app.session import Session
from orchestrator.dispatch.child_worker import ChildWorker
from orchestrator.dispatch.status import sweep_status
from orchestrator.embedded.sandbox import open_sandbox
from orchestrator.errors import InputError, ServiceError
from orchestrator.exchange.exports.rows import json_lines
from orchestrator.files import compressed
from orchestrator.files.blocks import blocks, file_opener
from orchestrator.files.text import encoding_of, text_pieces
from orchestrator.store import control
from orchestrator.store.database import Connection, in_transaction
from orchestrator.store.offline import OutputLine, request_lines, store_output, unanswered_by_model
from orchestrator.store.rescoring import rescore_changed_labels
from orchestrator.sweeps.spec import Judging
from orchestrator.units import counted

_POLL_S = 0.25
_WORKER_START_S = 60


@dataclass(frozen=True)
class Requests:
    jobs: dict[str, int]  # by model
    lines: Iterator[bytes]
    notes: list[str]


@dataclass(frozen=True)
class ImportedReplies:
    sweep: str
    stored: int
    already_answered: int
    outdated: int
    errors: int
    first_error: str | None
    unanswered: int  # of the sweep's jobs, afterwards
    why_unjudged: str | None  # where programs are stored but could not be run

    @property
    def summary(self) -> str:
        sentences = [f"{self.sweep}: {counted(self.stored, 'job')} answered, {self.unanswered:,} still unanswered."]
        if self.already_answered:
            sentences.append(f"Passed over {counted(self.already_answered, 'line')} for jobs that have a reply.")
        if self.outdated:
            sentences.append(
                f"Passed over {counted(self.outdated, 'line')} asked with a provider id or max_tokens since changed."
            )
        if self.errors:
            sentences.append(f"{counted(self.errors, 'line')} held an error; the first is {self.first_error!r}.")
        if self.why_unjudged:
            sentences.append(f"Some programs have not run yet. {self.why_unjudged} Importing again runs them.")
        return " ".join(sentences)


@contextmanager
def read_requests(db: Connection, name: str, model: str | None = None) -> Iterator[Requests]:
    """The unanswered jobs as a batch's requests. `db` serves nothing else until the block ends."""
    with snapshot(db):
        results = Results(db, name, Filter(model=model))
        unanswered = unanswered_by_model(db, results.sweep.id)
        jobs = {each: count for each, count in unanswered.items() if model in (None, each)}
        notes = [f"{name}: {counted(sum(jobs.values()), 'request')}."]
        if len(jobs) > 1:
            notes.append(f"They are for {len(jobs)} models, and a batch serves one. --model writes one model's.")
        if jobs and results.coverage().state == "active":
            notes.append(f"A worker would buy these too. `orchestrator pause {name}` prevents that.")
        with closing(request_lines(db, results.sweep.id, list(jobs))) as lines:
            yield Requests(jobs, json_lines(lines), notes)


def import_replies(session: Session, name: str, path: Path) -> ImportedReplies:
    """Store and score the output of a batch, all of it or none. It makes no call."""
    db = session.database()
    find_sweep(db, name)  # says so if there is no such sweep
    file_name = path.name.encode(errors="replace").decode()
    lines = _OutputFile(path)
    with control.sweep_lock(db, name):
        sweep = find_sweep(db, name)
        intake = in_transaction(db, lambda: store_output(db, sweep.id, file_name, lines))
        rescore_changed_labels(db, name)
    why_unjudged = run_programs(db, sweep)
    unanswered = sum(unanswered_by_model(db, sweep.id).values())
    return ImportedReplies(name, **asdict(intake), unanswered=unanswered, why_unjudged=why_unjudged)


class _OutputFile:
    """A batch's output, which can be read more than once, as a transaction that lost a deadlock has to."""

    def __init__(self, path: Path) -> None:
        self._name, self._opener = str(path), file_opener(path)
        if next(blocks(self._opener), b"").startswith(compressed.SIGNATURE):
            self._opener = compressed.unpacking(self._opener, self._name)

    def __iter__(self) -> Iterator[OutputLine]:
        pieces = text_pieces(self._opener, encoding_of(self._opener, self._name), self._name)
        texts = (text for piece in pieces for text in piece.removesuffix("\n").split("\n"))
        is_empty = True
        for number, text in enumerate(texts, 1):
            if text.strip():
                is_empty = False
                where = f"{self._name}:{number}"
                yield OutputLine(where, _parsed(text.lstrip("\ufeff"), where))  # joined files have several marks
        if is_empty:
            raise InputError("The file is empty.", self._name)


def _parsed(text: str, where: str) -> dict[str, Any]:
    try:
        line = json.loads(text, strict=False)  # a reply may hold a lone surrogate or a NaN, which orjson refuses
    except (ValueError, RecursionError):
        raise InputError("This line is not JSON; the file may be cut short. Nothing was stored.", where) from None
    if not isinstance(line, dict) or "custom_id" not in line:
        raise InputError("This line has no `custom_id`, so it is not a batch's output. Nothing was stored.", where)
    if "response" not in line and "error" not in line:
        raise InputError("This line has no `response`. Import the batch's output, not its requests.", where)
    return line


def run_programs(db: Connection, sweep: SweepRecord) -> str | None:
    """Run stored programs on a worker that has no account, and so buys nothing. Returns why any is left unjudged."""
    status = sweep_status(db, sweep.name)
    if not status.unjudged:
        return None
    if status.state == "cancelled":
        return "The sweep is cancelled."
    patience_s = Judging.of(sweep.spec).program_timeout_s + _WORKER_START_S
    try:
        with open_sandbox(), ChildWorker(f"--only-sweep={sweep.id}", "--account=") as worker:
            unjudged, moved_at = status.unjudged, time.monotonic()
            while unjudged:
                if time.monotonic() - moved_at > patience_s:
                    return "The sandbox did not answer."
                worker.keep_running()
                time.sleep(_POLL_S)
                before, unjudged = unjudged, sweep_status(db, sweep.name).unjudged
                if unjudged != before:
                    moved_at = time.monotonic()
    except ServiceError as error:
        return str(error)
    return None
