"""Boxes made of Linux namespaces by bubblewrap, around this machine's own Python."""

import contextlib
import importlib.util
import os
import shutil
import signal
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from sandbox.boxes import ENVIRONMENT, PACKAGES_FOLDER, RUNNER_SOURCE, runner_arguments
from sandbox.errors import SandboxError, UnavailableError
from sandbox.libraries import library_folders
from sandbox.runner.protocol import MIB, SCRATCH_FOLDERS, Limits

SYSTEM_PATHS = (
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/share/zoneinfo"),
    *("/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"),
)
PYTHON_FOLDER = "/opt/python"
SPARE_USER_IDS = range(60706, 61184)  # neither distributions nor systemd hand these out
NOBODY = "65534"
TRIAL_TIMEOUT_S = 60


@dataclass
class BubblewrapBox:
    connection: socket.socket
    process: subprocess.Popen[bytes]
    held: contextlib.ExitStack
    framed = False

    def read_stderr(self) -> str:
        assert self.process.stderr is not None
        os.set_blocking(self.process.stderr.fileno(), False)
        return (self.process.stderr.read() or b"").decode(errors="replace")

    def died_of_its_program(self) -> bool:
        return False  # a program cannot signal the runner, and shares no memory limit with it

    def destroy(self) -> None:
        if self.process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)  # bwrap and the runner; the kernel ends the rest
        self.process.wait()
        self.held.close()


class BubblewrapBackend:
    name = "bubblewrap"

    def __init__(self, limits: Limits, program: str | None = None) -> None:
        self._limits = limits
        self._program = shutil.which(program or "bwrap")
        self._mounts: list[str] = []

    def describe(self) -> str:
        return f"bubblewrap ({self._program})"

    def check(self) -> None:
        if sys.platform != "linux":
            raise UnavailableError("it needs Linux")
        if self._program is None:
            raise UnavailableError("bwrap is not installed")
        self._mounts = _mounts(self._limits)
        box = self.start_box()
        try:
            # Told nothing, a runner that could set itself up exits with 0.
            box.connection.close()
            if box.process.wait(TRIAL_TIMEOUT_S) != 0:
                reason = box.read_stderr().strip().rpartition("\n")[2]
                raise UnavailableError(f"{self._program} cannot make a sandbox: {reason}")
        except subprocess.TimeoutExpired:
            raise UnavailableError(f"{self._program} did not finish within {TRIAL_TIMEOUT_S} s") from None
        finally:
            box.destroy()

    def prepare(self) -> None:
        # Some installers write no bytecode, and a box cannot: each would spend many seconds compiling SymPy.
        folders = [folder for folder in library_folders() if folder.suffix != ".libs" and os.access(folder, os.W_OK)]
        if not all(Path(importlib.util.cache_from_source(str(folder / "__init__.py"))).exists() for folder in folders):
            first_use = "import numpy, sympy; sympy.solve(sympy.Symbol('x') ** 2 - 2)"
            command = [sys.executable, "-E", "-P", "-c", first_use]  # -P: never the working folder's numpy.py
            subprocess.run(command, stdin=subprocess.DEVNULL, check=False)

    def start_box(self) -> BubblewrapBox:
        try:
            with contextlib.ExitStack() as held:
                user_id = _reserve_user_id(held) if os.geteuid() == 0 else None
                ours, theirs = socket.socketpair()
                held.enter_context(ours)
                with theirs:
                    process = subprocess.Popen(
                        self._command(user_id),
                        stdin=theirs.fileno(),
                        stdout=theirs.fileno(),
                        stderr=subprocess.PIPE,
                        env={},
                        cwd="/",
                        start_new_session=True,  # no terminal to type into, and a group to kill
                    )
                held.enter_context(process)
                return BubblewrapBox(ours, process, held.pop_all())
        except OSError as error:
            raise SandboxError(f"{self._program} could not be started: {error}") from error

    def close(self) -> None:
        """Nothing is kept but the boxes."""

    def _command(self, user_id: int | None) -> list[str]:
        command = [str(self._program), "--as-pid-1", "--unshare-pid", "--unshare-net", "--unshare-ipc"]
        command += ["--unshare-uts", "--unshare-cgroup-try", "--hostname", "sandbox", "--cap-drop", "ALL"]
        if user_id is None:
            command += ["--unshare-user", "--uid", NOBODY, "--gid", NOBODY]
        else:
            # A user namespace would only rename root. Root mounts a Python that others may be unable to reach,
            # and the runner then becomes a real, unprivileged user.
            command += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        python = {"PYTHONHOME": PYTHON_FOLDER, "LD_LIBRARY_PATH": f"{PYTHON_FOLDER}/lib"}
        for name, value in (ENVIRONMENT | python | {"PATH": f"{PYTHON_FOLDER}/bin:/usr/bin:/bin"}).items():
            command += ["--setenv", name, value]
        arguments = runner_arguments(self._limits, user_id=user_id, count_processes=True)
        return [*command, *self._mounts, "--chdir", "/", f"{PYTHON_FOLDER}/bin/python3", *arguments]


def _mounts(limits: Limits) -> list[str]:
    """Mount only libraries and programs, read-only: nothing of a home folder, of /etc's settings or of the project."""
    mounts = []
    for path in SYSTEM_PATHS:
        mounts += ["--ro-bind-try", path, path]
    for folder in (PYTHON_FOLDER, f"{PYTHON_FOLDER}/bin", PACKAGES_FOLDER, "/opt", "/usr", "/usr/share", "/etc"):
        mounts += ["--dir", folder, "--chmod", "0755", folder]
    mounts += ["--ro-bind", str(Path(sys.executable).resolve()), f"{PYTHON_FOLDER}/bin/python3"]
    for name in ("lib", "lib64"):
        mounts += ["--ro-bind-try", str(Path(sys.base_prefix, name)), f"{PYTHON_FOLDER}/{name}"]
    for package in (RUNNER_SOURCE, *library_folders()):
        mounts += ["--ro-bind", str(package), f"{PACKAGES_FOLDER}/{package.name}"]
    mounts += ["--proc", "/proc", "--dev", "/dev"]
    for folder in SCRATCH_FOLDERS:
        mounts += ["--perms", "1777", "--size", str(limits.scratch_mb * MIB), "--tmpfs", folder]
    return [*mounts, "--remount-ro", "/dev", "--remount-ro", "/"]


def _reserve_user_id(held: contextlib.ExitStack) -> int:
    """A user of the box's own, since the kernel counts processes by user.

    An abstract socket's name is the lock: it holds across services, and goes when its holder dies.
    """
    lock = held.enter_context(socket.socket(socket.AF_UNIX))
    for user_id in SPARE_USER_IDS:
        with contextlib.suppress(OSError):
            lock.bind(f"\0infersweep-sandbox-user-{user_id}")
            return user_id
    raise SandboxError("every user id that is set aside for boxes is in use")
