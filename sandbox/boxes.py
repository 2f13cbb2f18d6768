"""What a back end has to provide. A box is one confined runner: a container, or a bubblewrap sandbox."""

import json
import socket
from pathlib import Path
from typing import Protocol

from sandbox.runner.protocol import SCRATCH_FOLDERS, Limits

RUNNER_SOURCE = Path(__file__).parent / "runner"
PACKAGES_FOLDER = "/opt/packages"  # in a box: the runner, NumPy and SymPy

ENVIRONMENT = {
    "HOME": SCRATCH_FOLDERS[0],
    "PYTHONPATH": PACKAGES_FOLDER,
    "PYTHONUTF8": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",  # the order of a set is the same in every box
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",  # or each thread reserves 64 MB of the address space limit
}


class Box(Protocol):
    """One confined runner. All of these calls block."""

    @property
    def connection(self) -> socket.socket:
        """The runner's standard input and output. The runner ends when it closes."""

    @property
    def framed(self) -> bool:
        """Whether what arrives is cut into Docker's frames."""

    def read_stderr(self) -> str:
        """What a dead runner wrote to a standard error that is not part of the connection."""

    def died_of_its_program(self) -> bool:
        """Whether there is evidence that the program ended the box."""

    def destroy(self) -> None:
        """End the box and free what it held. It never raises."""


class Backend(Protocol):
    """A way to make boxes. All of these calls block, and raise SandboxError."""

    name: str

    def describe(self) -> str: ...

    def check(self) -> None:
        """See, cheaply, whether this machine has what the back end needs."""

    def prepare(self) -> None:
        """Do what is needed once before the first box. It may take minutes."""

    def start_box(self) -> Box: ...

    def close(self) -> None: ...


def runner_arguments(limits: Limits, *, user_id: int | None, count_processes: bool) -> list[str]:
    """What follows the name of the interpreter. With a `user_id`, the runner begins as root and becomes that user."""
    settings = {"limits": limits, "user_id": user_id, "count_processes": count_processes}
    return ["-S", "-m", "runner", json.dumps(settings)]
