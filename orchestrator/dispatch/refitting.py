"""Keeps the view `horizons` current while replies come in, on a thread that exists only while a fit is stale."""

import logging
import threading
import time

import psycopg

from orchestrator.errors import InfersweepError
from orchestrator.store.database import connect, describe_outage
from orchestrator.store.horizons import refit_stale

_LEAST_REST_S = 2.0
_SHARE_OF_THE_TIME = 0.05  # a fit reads every job of its sweep

log = logging.getLogger(__name__)


class Refitting:
    def __init__(self, database_url: str) -> None:
        self._database_url = database_url
        self._thread: threading.Thread | None = None
        self._next_at = time.monotonic() + _LEAST_REST_S

    def start_if_due(self, *, is_idle: bool) -> None:
        """Start a fit in the background. With no call left to make, the fits are final, so it starts at once."""
        if (is_idle or time.monotonic() >= self._next_at) and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._refit, name="refitting", daemon=True)
            self._thread.start()

    def _refit(self) -> None:
        began = time.monotonic()
        try:
            with connect(self._database_url) as db:
                db.execute("set idle_in_transaction_session_timeout = '60s'")  # a frozen worker gives up its locks
                refit_stale(db)
        except (psycopg.Error, InfersweepError) as error:
            log.warning("The view `horizons` cannot be updated for now. %s", describe_outage(error))
            time.sleep(_LEAST_REST_S)
        now = time.monotonic()
        self._next_at = now + max(_LEAST_REST_S, (now - began) / _SHARE_OF_THE_TIME)
