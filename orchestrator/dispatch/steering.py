"""Decides the rounds of adaptive sweeps for the feeder, on a thread and a connection that exist only while one runs.

A decision may have to fit a curve and make samples, which the feeder cannot wait for.
"""

import logging
import threading
import time
from collections.abc import Iterable

import psycopg

from orchestrator.dispatch.reaping import STEERING_SESSION_NAME
from orchestrator.dispatch.snapshot import SweepSnapshot
from orchestrator.errors import InfersweepError, one_line
from orchestrator.store.database import Connection, connect, describe_outage

_LOOK_ANYWAY_S = 2.0
_FEEDER_GONE_S = 10.0

log = logging.getLogger(__name__)


class Steering:
    def __init__(self, database_url: str) -> None:
        self._database_url = database_url
        self._progress: dict[int, int] = {}  # the jobs that have ended, by sweep
        self._heard_at = 0.0
        self._news = threading.Event()
        self._thread: threading.Thread | None = None

    def follow(self, sweeps: Iterable[SweepSnapshot]) -> None:
        """Pass the sweeps' progress to the thread, and start it if need be. It does not block."""
        progress = {each.id: sum(lane.done + lane.failed for lane in each.lanes) for each in sweeps if each.deciding}
        self._heard_at = time.monotonic()
        if progress != self._progress:
            self._progress = progress
            self._news.set()
        if progress and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._steer, name="steering", daemon=True)
            self._thread.start()

    def _steer(self) -> None:
        try:
            with connect(self._database_url) as db:
                # A frozen worker loses its session, and the sweep's lock with it.
                db.execute("set idle_session_timeout = '60s'; set idle_in_transaction_session_timeout = '10s'")
                db.execute("select set_config('application_name', %s, false)", [STEERING_SESSION_NAME])
                self._steer_on(db)
        except (psycopg.Error, InfersweepError) as error:
            log.warning("The next rounds of adaptive sweeps cannot be chosen for now. %s", describe_outage(error))
            time.sleep(_LOOK_ANYWAY_S)

    def _steer_on(self, db: Connection) -> None:
        from orchestrator.store.rounds import advance, record_problem  # most workers never need NumPy

        looked: dict[int, tuple[int, float]] = {}  # at what progress, and when
        while self._progress and time.monotonic() - self._heard_at < _FEEDER_GONE_S:
            self._news.clear()
            for sweep, ended in self._progress.items():
                ended_before, looked_at = looked.get(sweep, (-1, 0))
                if ended == ended_before and time.monotonic() - looked_at < _LOOK_ANYWAY_S:
                    continue
                looked[sweep] = (ended, time.monotonic())
                try:
                    advance(db, sweep)
                except psycopg.OperationalError:
                    raise
                except Exception as error:  # one sweep's fault must not hold up the others
                    record_problem(db, sweep, error.message if isinstance(error, InfersweepError) else one_line(error))
            self._news.wait(_LOOK_ANYWAY_S)
