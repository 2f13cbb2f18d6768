"""The detached process that keeps each server running while commands hold it, and ends with the last server.

Arguments: the run folder, and the inherited descriptor of its supervisor.lock. layout.py describes the files.
"""

import os
import shutil
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from orchestrator.embedded.layout import Recipe, Slot, slots_in
from orchestrator.embedded.locks import locked_if_free
from orchestrator.embedded.probes import is_ready
from orchestrator.embedded.servers import Server
from orchestrator.errors import ServiceError

_POLL_S = 0.1
_RETRY_STEP_S = 0.2
_LONGEST_RETRY_S = 5
_TRIES_BEFORE_REPORT = 3
_LOG_LIMIT_BYTES = 5_000_000


class Monitor:
    """What the supervisor does about one server."""

    def __init__(self, slot: Slot) -> None:
        self.slot = slot
        self.server = Server(slot)
        self._tries = 0  # starts since it was last ready
        self._next_try = 0.0
        self._last_used = time.monotonic()
        self._last_touch_ns = 0

    def poll(self) -> bool:
        """Start or stop the server as needed. Returns False once it is stopped for good."""
        with locked_if_free(self.slot.users_lock) as unused:
            recipe = self.slot.read_recipe()
            if recipe is None:
                self.server.stop()
                return False
            if unused is not None:
                if self.server.is_alive() and self._idle_s() < recipe.linger_s:
                    return True
                # A command that arrives now waits for the lock, and then asks for a new server.
                self.finish()
                return False
        self._last_used = time.monotonic()
        self._keep_running(recipe)
        _cap_log(self.slot.log)
        return True

    def finish(self) -> None:
        self.slot.recipe_file.unlink(missing_ok=True)
        self.server.stop()

    def _idle_s(self) -> float:
        # A quick command comes and goes between two looks at the lock, so it touches the file.
        touch_ns = self.slot.users_lock.stat().st_mtime_ns
        if touch_ns != self._last_touch_ns:
            self._last_touch_ns, self._last_used = touch_ns, time.monotonic()
        return time.monotonic() - self._last_used

    def _keep_running(self, recipe: Recipe) -> None:
        if self.server.is_alive():
            if self.server.recipe and self.server.recipe.address != recipe.address:
                self.server.stop()
            elif self._tries and is_ready(recipe):
                self._tries = 0
                self.slot.failed_mark.unlink(missing_ok=True)
            return
        if self._tries > _TRIES_BEFORE_REPORT and not self.slot.failed_mark.exists():
            self._tries, self._next_try = 0, 0  # a command has cleared the mark for a recipe of its own
        if time.monotonic() < self._next_try:
            return
        self._tries += 1
        self._next_try = time.monotonic() + min(self._tries * _RETRY_STEP_S, _LONGEST_RETRY_S)
        if self._tries == _TRIES_BEFORE_REPORT + 1:
            self.slot.failed_mark.touch()
            return
        try:
            self.server.start(recipe)
        except (OSError, ServiceError) as error:
            with self.slot.log.open("a") as log:
                print(f"FATAL: {error}", file=log)


def _cap_log(log: Path) -> None:
    """llama.cpp logs every call. The server keeps the file open, so it is emptied in place."""
    if log.exists() and log.stat().st_size > _LOG_LIMIT_BYTES:
        shutil.copyfile(log, log.with_suffix(".old"))
        os.truncate(log, 0)


def supervise(run: Path, lock: int) -> None:
    signals: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.append(received))
    monitors: dict[Slot, Monitor] = {}
    while not signals and _still_ours(run, lock):
        for slot in slots_in(run):
            if slot not in monitors and slot.read_recipe():
                monitors[slot] = Monitor(slot)
        for slot, monitor in list(monitors.items()):
            try:
                if not monitor.poll():
                    del monitors[slot]
            except OSError:  # a full disk passes; a deleted folder does not
                if not slot.folder.exists():
                    monitors.pop(slot).server.stop()
        if not monitors:
            return
        time.sleep(_POLL_S)
    for monitor in monitors.values():
        if signals:
            monitor.finish()
        else:
            monitor.server.stop()  # any files at these paths are now another supervisor's


def _still_ours(run: Path, lock: int) -> bool:
    """False once the home folder is deleted or moved, even if a new one has taken its place."""
    with suppress(OSError):
        return os.path.samestat((run / "supervisor.lock").stat(), os.fstat(lock))
    return False


def main() -> None:
    lock = int(sys.argv[2])
    # The command waits for this first process alone, and is left with no child.
    if supervisor := os.fork():
        os.pwrite(lock, b"%-10d\n" % supervisor, 0)  # padded, so that one write replaces any older id
        os._exit(0)
    supervise(Path(sys.argv[1]), lock)


if __name__ == "__main__":
    main()
