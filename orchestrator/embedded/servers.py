"""One server's process: start it, take it over from a killed supervisor, stop it."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from orchestrator.embedded.children import as_user, bare_environment, through_descriptors
from orchestrator.embedded.layout import Recipe, Slot, make_private_folder

_STOP_TIMEOUT_S = {"postgres": 120, "redis": 5, "llama": 5, "transformers": 5}
_PR_SET_PDEATHSIG = 1


class Server:
    def __init__(self, slot: Slot) -> None:
        self.slot = slot
        self.recipe = slot.read_recipe()
        self._child: subprocess.Popen[bytes] | None = None
        self._process: psutil.Process | None = None
        if record := slot.read_state(slot.process_file):
            with suppress(psutil.Error):
                process = psutil.Process(record["pid"])
                if _start_time(process) == record["birth"]:
                    self._process, self.recipe = process, Recipe(**record["recipe"])

    def is_alive(self) -> bool:
        if self._child:
            return self._child.poll() is None
        return self._process is not None and _is_alive(self._process)

    def start(self, recipe: Recipe) -> None:
        self.recipe = recipe
        _clear_leftovers(recipe)
        folders = []
        if recipe.user and recipe.data_folder:
            folders = [recipe.data_folder, str(Path(recipe.address).parent)]
        if recipe.socket_folder:
            _make_socket_folders(Path(recipe.socket_folder), recipe)
        with self.slot.log.open("ab") as log, through_descriptors(recipe.command, folders) as (command, descriptors):
            self._child = subprocess.Popen(
                command,
                env=bare_environment() | recipe.environment,
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=descriptors,
                preexec_fn=None if recipe.outlives_supervisor else _die_with_parent,
                **as_user(recipe.user),
            )
        self._process = psutil.Process(self._child.pid)
        record = {"pid": self._child.pid, "birth": _start_time(self._process), "recipe": vars(recipe)}
        self.slot.write_state(self.slot.process_file, record)

    def stop(self) -> None:
        if not self.recipe:
            return
        for stop_signal in (self.recipe.stop_signal, signal.SIGKILL):
            if self._process and self.is_alive():
                with suppress(psutil.NoSuchProcess):
                    self._process.send_signal(stop_signal)
                deadline = time.monotonic() + _STOP_TIMEOUT_S[self.recipe.protocol]
                while self.is_alive() and time.monotonic() < deadline:
                    time.sleep(0.01)
        if self.recipe.socket_folder:
            shutil.rmtree(self.recipe.socket_folder, ignore_errors=True)


def _start_time(process: psutil.Process) -> str:
    """Tells a process from a later one with its id. Linux's creation times shift with the clock, so it uses ticks."""
    if sys.platform != "linux":
        return str(process.create_time())
    try:
        ticks = Path(f"/proc/{process.pid}/stat").read_bytes().rpartition(b")")[2].split()[19]
    except (FileNotFoundError, ProcessLookupError) as error:
        raise psutil.NoSuchProcess(process.pid) from error
    return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {int(ticks)}"


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _clear_leftovers(recipe: Recipe) -> None:
    """A killed Postgres leaves busy backends and lock files, and either keeps a new one from starting."""
    if recipe.data_folder:
        for process in psutil.process_iter(["name"]):
            with suppress(psutil.Error):
                if process.info["name"] == Path(recipe.command[0]).name and process.cwd() == recipe.data_folder:
                    process.kill()
    for stale in recipe.stale_files:
        Path(stale).unlink(missing_ok=True)


def _make_socket_folders(private: Path, recipe: Recipe) -> None:
    make_private_folder(private)
    inner = Path(recipe.address).parent
    inner.mkdir(mode=0o700, exist_ok=True)
    if recipe.user:
        os.chown(inner, *recipe.user)


def _die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
