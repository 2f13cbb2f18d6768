"""The files through which commands and the supervisor talk.

run/supervisor.lock      held by the supervisor for its life
run/gate.lock            held to write a recipe, to start the supervisor, and throughout `down`
run/supervisor.log
run/NAME/users.lock      shared by every command that uses this server; touched on leaving
run/NAME/prepare.lock    held while a command installs or initialises it
run/NAME/recipe.json     how to run it; removing the file stops it
run/NAME/process.json    what runs, so that a later supervisor can take it over
run/NAME/failed          it keeps ending before it is ready
run/NAME/log
"""

import hashlib
import json
import os
import re
import stat
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from orchestrator.errors import ServiceError
from orchestrator.paths import home_dir

# A socket's whole path holds 103 bytes on macOS; the longest name below its folder takes 17.
_SOCKET_FOLDER_BYTES = 85

KEY_VARIABLE = "LLAMA_API_KEY"


@dataclass(frozen=True)
class Recipe:
    protocol: Literal["postgres", "redis", "llama", "transformers"]
    command: list[str]
    address: str  # a socket's path, or a port on loopback
    url: str
    stop_signal: int
    environment: dict[str, str] = field(default_factory=dict)
    user: list[int] | None = None  # uid and gid, where they are not ours
    socket_folder: str | None = None
    data_folder: str | None = None  # which the server makes its working folder
    stale_files: list[str] = field(default_factory=list)  # what a killed server leaves in its successor's way
    outlives_supervisor: bool = True
    linger_s: float = 0

    @property
    def api_key(self) -> str:
        return self.environment[KEY_VARIABLE]


@dataclass(frozen=True)
class Slot:
    """One server's files."""

    folder: Path

    @property
    def users_lock(self) -> Path:
        return self.folder / "users.lock"

    @property
    def recipe_file(self) -> Path:
        return self.folder / "recipe.json"

    @property
    def process_file(self) -> Path:
        return self.folder / "process.json"

    @property
    def failed_mark(self) -> Path:
        return self.folder / "failed"

    @property
    def log(self) -> Path:
        return self.folder / "log"

    def read_recipe(self) -> Recipe | None:
        try:
            return Recipe(**self.read_state(self.recipe_file))
        except TypeError:
            return None

    def write_recipe(self, recipe: Recipe) -> None:
        self.write_state(self.recipe_file, asdict(recipe))

    def write_state(self, path: Path, content: dict[str, object]) -> None:
        partial = path.with_suffix(".partial")
        partial.write_text(json.dumps({"slot": str(self.folder), "content": content}))
        partial.replace(path)

    def read_state(self, path: Path) -> dict[str, Any]:
        """Empty if missing, or if written elsewhere: a copy of a home must leave the original's servers alone."""
        try:
            state = json.loads(path.read_text())
        except (OSError, ValueError):
            return {}
        if state["slot"] != str(self.folder):
            return {}
        return dict(state["content"])

    def socket_folder(self) -> Path:
        """The slot's own folder if a socket's path and a URL can hold it, else one in /tmp that is no one else's."""
        if re.fullmatch(rf"[\w./-]{{1,{_SOCKET_FOLDER_BYTES - 2}}}", str(self.folder), re.ASCII):
            return self.folder / "s"
        number = 0
        while True:
            folder = Path(f"/tmp/infersweep-{short_digest(str(self.folder))}-{number}")
            if not os.path.lexists(folder) or _is_ours(folder):
                return folder
            number += 1


def run_folder() -> Path:
    return home_dir().resolve() / "run"


def slots_in(run: Path) -> list[Slot]:
    try:
        return [Slot(Path(entry.path)) for entry in os.scandir(run) if entry.is_dir()]
    except FileNotFoundError:
        return []


def short_digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]


def make_private_folder(folder: Path) -> None:
    """The folder's mode is all that keeps other users from the sockets and data below it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not _is_ours(folder):
        raise ServiceError(
            f"{folder} is a link or belongs to another user. Run as its owner, or set INFERSWEEP_HOME elsewhere."
        )
    folder.chmod(0o700)


def _is_ours(folder: Path) -> bool:
    status = folder.lstat()
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid()
