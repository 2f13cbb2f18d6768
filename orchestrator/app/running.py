"""Enqueueing a sweep file, and running it to its end."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import Literal, Protocol

import psycopg

from orchestrator.advice import Advised, Notice
from orchestrator.analysis.trends import has_trend, record_trend
from orchestrator.app.session import Session
from orchestrator.dispatch.child_worker import ChildWorker
from orchestrator.dispatch.status import SweepStatus, sweep_status
from orchestrator.embedded.services import Services
from orchestrator.errors import NotFoundError, UnreachableError
from orchestrator.store import control, runs
from orchestrator.store.database import Connection, connect, describe_outage, prepare_to_repeat
from orchestrator.store.enqueue import Enqueued, enqueue
from orchestrator.store.horizons import refit_stale
from orchestrator.store.repointing import find_repointings
from orchestrator.store.sweep_versions import SweepVersion, read_sweep_version, require_current
from orchestrator.sweeps.loading import check_local_servers, require_keys
from orchestrator.sweeps.stored_jobs import Repointed
from orchestrator.sweeps.sweep import Sweep

_POLL_S = 0.25
# How long each kind of wait must last to count: a service may be back at once, and our own worker has to start.
_PATIENCE_S = {"down": 3, "sandbox": 3, "redis": 5, "no_worker": 30}

# Whether to wait while a sweep stands still. Only the user can end a wait for money, in another terminal.
Waiting = bool | Literal["not for money"]


class Watcher(Protocol):
    def tell(self, notice: Advised) -> None: ...

    def storing(self, samples: int, of: int) -> None: ...

    def working(self, status: SweepStatus) -> None: ...


def prepare_local_models(sweep: Sweep) -> None:
    """Download local models here, and not in a worker, so that the user sees the progress."""
    local = [route.provider_model for route in sweep.routes if sweep.spec.accounts[route.account].runs_here]
    if local:
        from orchestrator.embedded.models import prepare_models

        prepare_models(dict.fromkeys(local))
        check_local_servers(sweep)  # only now is it known which server a checkpoint from the Hub needs


def _tell_of_repointings(
    db: Connection, sweep: Sweep, repointed: Repointed | None, tell: Callable[[Advised], None]
) -> None:
    if repointed is None:
        return
    for each in find_repointings(db, sweep, only_new=repointed == "keep"):
        tell(each.notice(repointed))


def enqueue_sweep(
    session: Session, sweep: Sweep, tell: Callable[[Advised], None], *, repointed: Repointed | None = None
) -> Enqueued:
    """Store a sweep's jobs for workers that run elsewhere, or later."""
    session.check_redis()
    if sweep.runs_programs and session.services.embedded:
        from orchestrator.embedded.sandbox import check_sandbox

        check_sandbox()
    db = session.database()
    _tell_of_repointings(db, sweep, repointed, tell)
    return enqueue(db, sweep, repointed=repointed)


def run_sweep(
    session: Session,
    sweep: Sweep,
    watcher: Watcher,
    *,
    pilot: int | None,
    wait: Waiting,
    repointed: Repointed | None = None,
    fresh: bool = False,
    shared_worker: ChildWorker | None = None,
) -> SweepStatus:
    """Enqueue and work until the sweep is finished or blocked; without `wait`, also once it has to wait.

    A `shared_worker` outlives the run, for a caller that goes on to run the same sweep again.
    """
    name = sweep.spec.name
    require_keys(sweep)
    session.check_redis()
    services = session.services
    if sweep.runs_programs:
        from orchestrator.embedded.sandbox import open_sandbox

        with open_sandbox():  # builds the image, or refuses the sweep, before any call
            pass
    prepare_local_models(sweep)
    ours: list[SweepVersion] = []
    with nullcontext(shared_worker) if shared_worker else ChildWorker() as worker:
        try:
            with connect(services.database_url) as db:
                if fresh:
                    sweep = replace(sweep, spec=sweep.spec.model_copy(update={"reuse": False}))
                    if told := runs.archive_latest(db, name):
                        watcher.tell(Notice(told))

                def on_progress(sweep_id: int, samples: int) -> None:
                    if samples:
                        worker.keep_running()
                    else:
                        ours.append(read_sweep_version(db, name))  # while the enqueue has the sweep's lock
                        control.activate(db, name)
                        if fresh:
                            runs.mark_fresh(db, name)
                        worker.arguments = [f"--only-sweep={sweep_id}"]
                    watcher.storing(samples, sweep.sample_count)

                _tell_of_repointings(db, sweep, repointed, watcher.tell)
                stored = enqueue(db, sweep, pilot=pilot, repointed=repointed, on_progress=on_progress)
                for warning in stored.warnings:
                    watcher.tell(Notice(warning))
            status = _follow(services, ours[0], worker, watcher, wait)
        except KeyboardInterrupt:
            watcher.tell(Notice("Stopping once the calls in flight are stored. Ctrl-C again gives them up."))
            raise
    # The lock lasts as long as the session, so the results that the caller goes on to read are still this run's.
    db = session.database()
    session.enter_context(control.sweep_lock(db, name))
    require_current(db, ours[0])
    refit_stale(db, name)  # here, since a command leaves its session by raising its exit code
    if has_trend(db, name):
        record_trend(db, name)
    return status


def _follow(
    services: Services, ours: SweepVersion, worker: ChildWorker, watcher: Watcher, wait: Waiting
) -> SweepStatus:
    moved_at = time.monotonic()
    outages: set[str] = set()
    told: set[str] = set()
    while True:
        try:
            with connect(services.database_url) as db:
                prepare_to_repeat(db)
                while True:
                    try:
                        status = sweep_status(db, ours.name)
                    except NotFoundError:  # not `finally`: a query after Ctrl-C would fail, and pass for an outage
                        require_current(db, ours)
                        raise
                    require_current(db, ours)
                    outages.clear()
                    watcher.working(status)
                    if status.state == "running":
                        moved_at = time.monotonic()
                    still_s = time.monotonic() - moved_at
                    for each in status.waits:
                        is_news = each.kind != "no_worker" or still_s >= _PATIENCE_S["no_worker"]
                        if is_news and each.topic not in told:
                            told.add(each.topic)
                            watcher.tell(each)
                    patience_s = max((_PATIENCE_S.get(each.kind, 0) for each in status.waits), default=0)
                    stands_still = status.state != "running" and still_s >= patience_s
                    needs_money = {each.kind for each in status.waits} == {"budget"}
                    gives_up = not wait or (needs_money and wait == "not for money")
                    if status.state in ("finished", "cancelled", "blocked") or (stands_still and gives_up):
                        return status
                    worker.keep_running()
                    time.sleep(_POLL_S)
        except (psycopg.OperationalError, UnreachableError) as error:
            _wait_out(error, watcher, outages)


def _wait_out(error: Exception, watcher: Watcher, told: set[str]) -> None:
    """Each kind of outage is told once: a broken connection may turn out to be a full disk."""
    outage = describe_outage(error)
    kind = outage.partition(":")[0]
    if kind not in told:
        told.add(kind)
        watcher.tell(Notice(f"Waiting for Postgres: {outage}"))
    time.sleep(4 * _POLL_S)
