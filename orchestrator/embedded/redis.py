"""The embedded Redis. It keeps nothing on disk, because Postgres is the only record."""

import re
import shutil
import signal
from pathlib import Path

from orchestrator.embedded import programs
from orchestrator.embedded.children import version_output
from orchestrator.embedded.layout import Recipe, Slot
from orchestrator.paths import cache_dir

OLDEST_VERSION = (6, 2)


def socket_path(slot: Slot) -> Path:
    return slot.socket_folder() / "redis.sock"


def url(slot: Slot) -> str:
    return f"unix://{socket_path(slot)}"


def prepare(slot: Slot) -> Recipe:
    program = _system_program() or programs.install("redis", ["redis-server >=7"]) / "bin" / "redis-server"
    socket = socket_path(slot)
    settings = {
        "port": "0",
        "unixsocket": str(socket),
        "unixsocketperm": "700",
        "dir": str(socket.parent),
        "save": "",
        "appendonly": "no",
    }
    command = [str(program)]
    for name, value in settings.items():
        command += [f"--{name}", value]
    return Recipe(
        protocol="redis",
        command=command,
        address=str(socket),
        url=url(slot),
        stop_signal=signal.SIGTERM,
        socket_folder=str(socket.parent),
    )


def program_description() -> str:
    return str(_system_program() or f"from conda-forge, in {cache_dir() / 'programs'}")


def _system_program() -> Path | None:
    if not programs.system_programs_allowed():
        return None
    for name in ("redis-server", "valkey-server"):
        if on_path := shutil.which(name):
            program = Path(on_path).absolute()
            found = re.search(r"v=(\d+)\.(\d+)", version_output(program))
            if found and (int(found[1]), int(found[2])) >= OLDEST_VERSION:
                return program
    return None
