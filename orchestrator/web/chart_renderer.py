"""Charts are rendered in other processes: the renderer holds the interpreter's lock, and would stall every page."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from importlib import import_module
from typing import TypeVar

from orchestrator.errors import ServiceError

Result = TypeVar("Result")

_PROCESSES = 2  # a report takes seconds, and a page's chart should not wait for it


class ChartRenderer:
    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._lock = threading.Lock()

    def run(self, work: Callable[[], Result]) -> Result:
        """Run `work` in a rendering process. It must be something that can be pickled."""
        try:
            return self._submit(work).result()
        except BrokenProcessPool:
            raise ServiceError("The process that draws charts has died. Try again.") from None

    def warm_up(self) -> None:
        """The first chart takes a second longer than the rest, which is better spent before anyone waits for it."""
        if self._pool is None:
            threading.Thread(target=self._submit, args=(_first_chart,), daemon=True).start()

    def _submit(self, work: Callable[[], Result]) -> "Future[Result]":
        with self._lock:
            if self._pool is not None:
                try:
                    return self._pool.submit(work)
                except BrokenProcessPool:
                    pass
            self._pool = ProcessPoolExecutor(_PROCESSES, multiprocessing.get_context("spawn"), _follow_parent)
            return self._pool.submit(work)


def _follow_parent() -> None:
    """Ctrl-C is for the server. This process ends with it, even after `kill -9`."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _first_chart() -> None:
    import vl_convert

    import_module("orchestrator.reporting.render.figures")
    vl_convert.vegalite_to_svg({"mark": "point", "data": {"values": [{}]}}, allowed_base_urls=[])
