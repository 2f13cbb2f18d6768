"""A command's side of the supervisor: hold servers for a while, or stop them all."""

import dataclasses
import math
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from orchestrator.embedded.children import bare_environment, python_command, python_path
from orchestrator.embedded.layout import Recipe, Slot, make_private_folder, run_folder, slots_in
from orchestrator.embedded.locks import is_held, locked, locked_if_free
from orchestrator.embedded.probes import is_ready
from orchestrator.errors import InputError, ServiceError

DEFAULT_LINGER_S = 60.0
_POLL_S = 0.02
_START_TIMEOUT_S = 600  # long enough to replay a full write-ahead log, or to load a large model
_OUT_OF_FILES = ("insufficient file descriptors", "Too many open files")
_LOG_TAIL_BYTES = 4096

Prepare = Callable[[Slot], Recipe]


@contextmanager
def lease(wanted: Mapping[str, Prepare]) -> Iterator[dict[str, Recipe]]:
    """Keep the named servers running for the block. A server's `Prepare` is called only if it must be started."""
    run, linger_s = run_folder(), _linger_s()
    with ExitStack() as stack:
        try:
            make_private_folder(run)
            slots = {name: Slot(run / name) for name in wanted}
            for slot in slots.values():
                slot.folder.mkdir(exist_ok=True)
                users_lock = stack.enter_context(locked(slot.users_lock, shared=True))
                stack.callback(os.utime, users_lock)
            recipes = {name: _await_ready(slots[name], prepare, linger_s) for name, prepare in wanted.items()}
        except OSError as error:
            raise ServiceError(
                f"Cannot run the embedded services in {run.parent}: {error}. Set INFERSWEEP_HOME to a folder of yours."
            ) from error
        stack.callback(_replace_killed_supervisor, run)
        yield recipes


def running() -> dict[str, Recipe]:
    """The servers that answer now. Starts and creates nothing."""
    recipes = {slot.folder.name: slot.read_recipe() for slot in slots_in(run_folder())}
    return {name: recipe for name, recipe in recipes.items() if recipe and is_ready(recipe)}


def stop_all() -> bool:
    """Stop every server, in use or not. False if none ran."""
    from orchestrator.embedded.servers import Server

    run = run_folder()
    if not run.exists():
        return False
    with locked(run / "gate.lock"):
        servers = [Server(slot) for slot in slots_in(run)]
        any_ran = any(server.is_alive() for server in servers)
        for server in servers:
            server.slot.recipe_file.unlink(missing_ok=True)
        with locked(run / "supervisor.lock"):
            for server in servers:
                server.stop()  # these are left only if their supervisor was killed
    return any_ran


def _linger_s() -> float:
    setting = os.environ.get("INFERSWEEP_LINGER_S") or DEFAULT_LINGER_S
    with suppress(ValueError):
        if 0 <= float(setting) < math.inf:
            return float(setting)
    raise InputError(f"'{setting}' is not a number of seconds. Give one such as 60.", where="INFERSWEEP_LINGER_S")


def _await_ready(slot: Slot, prepare: Prepare, linger_s: float) -> Recipe:
    prepared = False
    deadline = time.monotonic() + _START_TIMEOUT_S
    while time.monotonic() < deadline:
        recipe = slot.read_recipe()
        if recipe and is_ready(recipe):
            _ensure_supervisor(slot.folder.parent)
            return recipe
        if recipe is None or slot.failed_mark.exists():
            # An earlier command's recipe may name a program or port that is gone, so ours gets a try.
            if prepared and recipe:
                raise ServiceError(_failure(slot))
            if prepared:
                raise ServiceError(f"{slot.folder.name} was stopped while it started.")
            _submit(slot, prepare, linger_s)
            prepared = True
            deadline = time.monotonic() + _START_TIMEOUT_S
        _ensure_supervisor(slot.folder.parent)
        time.sleep(_POLL_S)
    raise ServiceError(f"{slot.folder.name} did not answer in {_START_TIMEOUT_S} s. See {slot.log}")


def _submit(slot: Slot, prepare: Prepare, linger_s: float) -> None:
    with locked(slot.folder / "prepare.lock"):
        if slot.read_recipe() and not slot.failed_mark.exists():
            return
        recipe = dataclasses.replace(prepare(slot), linger_s=linger_s)
        with locked(slot.folder.parent / "gate.lock"):
            slot.write_recipe(recipe)
            slot.failed_mark.unlink(missing_ok=True)


def _ensure_supervisor(run: Path) -> None:
    if is_held(run / "supervisor.lock"):
        return
    with locked(run / "gate.lock"), locked_if_free(run / "supervisor.lock") as lock:
        if lock is None:
            return
        with (run / "supervisor.log").open("ab") as log:
            started = subprocess.run(
                python_command("orchestrator.embedded.supervisor", run, str(lock)),
                env=bare_environment() | python_path(),
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock],
                start_new_session=True,
                umask=0o077,
                check=False,
            )
    if started.returncode:
        raise ServiceError(f"The supervisor of the embedded services did not start. See {run / 'supervisor.log'}")


def _replace_killed_supervisor(run: Path) -> None:
    """Without a supervisor, nothing would stop the servers after we leave."""
    with suppress(OSError, ServiceError):
        if any(slot.recipe_file.exists() for slot in slots_in(run)):
            _ensure_supervisor(run)


def _failure(slot: Slot) -> str:
    tail = slot.log.read_bytes()[-_LOG_TAIL_BYTES:].decode(errors="replace")
    lines = tail.strip().splitlines() or ["no output"]
    errors = [line for line in lines if "FATAL" in line or "PANIC" in line or "error loading" in line]
    reason = (errors or lines)[-1].strip()
    if any(words in reason for words in _OUT_OF_FILES):
        return f"The limit on open files is too low to start {slot.folder.name}. Raise `ulimit -n` to 256 or more."
    return f"{slot.folder.name} did not start: {reason} (see {slot.log})"
