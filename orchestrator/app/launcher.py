"""Starting sweeps, so that an enqueue outlives its request, its tab and this process.

A marker file, named by the sweep's fingerprint, says that an enqueue is this server's to finish. One that the command
line left unfinished is not: its paths are relative to a folder that is not recorded.
"""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import psycopg

from orchestrator.advice import Notice
from orchestrator.app.sweep_request import open_sweep
from orchestrator.app.uploads import web_dir
from orchestrator.errors import ConflictError, InfersweepError, InputError
from orchestrator.files.saving import save
from orchestrator.store import control
from orchestrator.store.corrections import copy_corrections
from orchestrator.store.database import Connection, connect, describe_outage
from orchestrator.store.enqueue import enqueue
from orchestrator.store.queries import as_json, load_queries
from orchestrator.sweeps.sweep import Sweep

_SQL = load_queries(Path(__file__).with_suffix(".sql"))

log = logging.getLogger(__name__)


class _Abandoned(Exception):
    """The sweep was cancelled, or the server is stopping."""


class Launcher:
    def __init__(self, database_url: str, stopping: threading.Event) -> None:
        self._url, self._stopping = database_url, stopping
        self._under_way: set[str] = set()
        self._lock = threading.Lock()
        self._one_finisher = threading.Lock()
        self.obstacles: dict[str, Notice] = {}  # why a sweep's enqueue cannot go on by itself

    def start(
        self, sweep: Sweep, *, pilot: int | None = None, edit: bool = False, corrections_from: str | None = None
    ) -> None:
        """Returns once the sweep is stored. Its jobs follow in the background, and then any corrections."""
        if edit:
            self._launch(sweep, lambda db: control.sweep_id(db, sweep.spec.name), pilot)
            return

        def refuse_taken(db: Connection) -> None:
            if db.execute(_SQL["taken"], {"name": sweep.spec.name}).rowcount:
                raise _taken(sweep.spec.name)

        with connect(self._url) as db:
            refuse_taken(db)  # the same check under the sweep's lock would first wait for a running enqueue
            if corrections_from is not None:
                control.sweep_id(db, corrections_from)  # says so if there is no such sweep
        self._launch(sweep, refuse_taken, pilot, corrections_from)

    def finish_interrupted(self, name: str | None = None) -> None:
        """Finish interrupted enqueues. One that the user names goes on even if its data set has changed since."""
        with self._one_finisher, connect(self._url) as db:
            self._finish_each(db.execute(_SQL["interrupted"], {"name": name}).fetchall(), asked=name is not None)

    def _finish_each(self, rows: list[dict[str, Any]], *, asked: bool) -> None:
        for row in rows:
            held_back = not asked and row["name"] in self.obstacles
            if held_back or row["name"] in self._under_way or not _marker_file(row["fingerprint"]).exists():
                continue
            try:
                self._finish(open_sweep(row["spec"], self._url), row["fingerprint"], as_it_is_now=asked)
            except InputError as error:
                self.obstacles[row["name"]] = _obstacle(error)
                if asked:
                    raise

    def _finish(self, sweep: Sweep, fingerprint: str, *, as_it_is_now: bool) -> None:
        def refuse_overtaken(db: Connection) -> None:
            row = db.execute(_SQL["interrupted"], {"name": sweep.spec.name}).fetchone()
            if row is None or row["fingerprint"] != fingerprint:
                raise _Abandoned

        if sweep.fingerprint() != fingerprint and not as_it_is_now:
            raise ConflictError("Its data set has changed since. Resume it to go on with the data set as it is now.")
        self._launch(sweep, refuse_overtaken)

    def _launch(
        self,
        sweep: Sweep,
        check: Callable[[Connection], object],
        pilot: int | None = None,
        corrections_from: str | None = None,
    ) -> None:
        name = sweep.spec.name
        with self._lock:
            if name in self._under_way:
                raise ConflictError(f"A sweep named '{name}' exists, and its jobs are still being stored.")
            self._under_way.add(name)
        stored: Future[None] = Future()
        threading.Thread(
            target=self._enqueue,
            args=(sweep, check, pilot, corrections_from, stored),
            name=f"enqueue {name}",
            daemon=True,
        ).start()
        stored.result()

    def _enqueue(
        self,
        sweep: Sweep,
        check: Callable[[Connection], object],
        pilot: int | None,
        corrections_from: str | None,
        stored: "Future[None]",
    ) -> None:
        name, marker = sweep.spec.name, _marker_file(sweep.fingerprint())
        try:
            with connect(self._url) as db, control.sweep_lock(db, name):

                def on_progress(sweep_id: int, _samples: int) -> None:
                    if not stored.done():
                        stored.set_result(None)
                    if self._stopping.is_set() or not db.execute(_SQL["still_wanted"], {"sweep": sweep_id}).rowcount:
                        raise _Abandoned

                check(db)
                self.obstacles.pop(name, None)
                save(marker, [])
                enqueue(db, sweep, pilot=pilot, on_progress=on_progress)
            marker.unlink(missing_ok=True)
            if corrections_from is not None:
                with connect(self._url) as db:
                    copy_corrections(db, corrections_from, name)
        except _Abandoned:
            pass
        except Exception as error:
            if stored.done():
                self._record_stop(name, error)
            else:
                stored.set_exception(error)
        finally:
            self._under_way.discard(name)
            if not stored.done():
                stored.set_result(None)

    def _record_stop(self, name: str, error: Exception) -> None:
        if isinstance(error, InputError):
            log.warning("The enqueue of %s stopped: %s", name, error)
            self.obstacles[name] = _obstacle(error)
        elif isinstance(error, InfersweepError | psycopg.OperationalError):
            # An outage is no obstacle: it ends by itself, and the enqueue is then taken up again.
            log.warning("The enqueue of %s stopped: %s", name, describe_outage(error))
        else:
            log.error("The enqueue of %s stopped.", name, exc_info=error)
            self.obstacles[name] = Notice("Something went wrong in the server. Its log has the details.")


def set_budget(db: Connection, name: str, budget_usd: float) -> None:
    """What enqueueing the file again with another `budget_usd` would do, for those who have no file."""
    key = {"sweep": control.sweep_id(db, name)}
    with db.transaction():
        row = db.execute(_SQL["priced_spec"], key).fetchone()
        if row is None:
            raise InputError(f"'{name}' was started without a budget, so it has none to change.")
        spec = as_json(row["spec"] | {"budget_usd": budget_usd})
        db.execute(_SQL["set_budget"], key | {"budget_usd": budget_usd, "spec": spec})


def _obstacle(error: InputError) -> Notice:
    return Notice(error.message, error.advice)


def _marker_file(fingerprint: str) -> Path:
    return web_dir() / "enqueues" / (fingerprint or "none")


def _taken(name: str) -> ConflictError:
    return ConflictError(f"A sweep named '{name}' exists. Choose another name.")
