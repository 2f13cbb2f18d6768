"""Start child processes that get no more of the caller than they need."""

import os
import site
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from orchestrator.errors import ServiceError

_PASSED_ON = ("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")
_LAUNCHER = Path(__file__).absolute().with_name("launch.py")


def inherited_variables(names: Sequence[str]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


def bare_environment() -> dict[str, str]:
    """A child's environment, from an allowlist, since a provider's key can be under any name."""
    return inherited_variables(_PASSED_ON) | {"LC_ALL": "C"}


def python_command(module: str, *arguments: str | Path) -> list[str]:
    """A command that runs one of our modules. Its environment needs `python_path`."""
    return [sys.executable, "-P", str(_LAUNCHER), module, *map(str, arguments)]


def python_path() -> dict[str, str]:
    """The variables under which a child imports what is installed or on PYTHONPATH, and nothing else.

    This process's `sys.path` is not passed on, since it holds the folder of the user's script or notebook.
    """
    entries = []
    if not sys.flags.ignore_environment:
        entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    # An empty entry, as `PYTHONPATH=$PYTHONPATH:x` leaves, means the working folder without anyone asking for it.
    folders = [str(Path(entry).absolute()) for entry in entries if entry]
    variables = {
        "PYTHONPATH": os.pathsep.join(folders),
        "PYTHONSAFEPATH": "1",  # for any Python that the child starts in turn
        "PYTHONUSERBASE": site.getuserbase(),  # a child without HOME must find what `pip install --user` installed
    }
    if not site.ENABLE_USER_SITE:
        variables["PYTHONNOUSERSITE"] = "1"
    return variables


def run_task(module: str, arguments: Sequence[str | Path], *, lock: int) -> str:
    """Run heavy work in a child, so that its memory is given back, and return what it printed.

    The child shares our stderr for progress, and holds `lock` too in case it outlives us. If it fails,
    what it printed is the reason.
    """
    done = subprocess.run(
        python_command(module, *arguments),
        env=os.environ | python_path(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        pass_fds=[lock],
        umask=0o022,
        check=False,
    )
    printed = os.fsdecode(done.stdout).strip()
    if done.returncode:
        raise ServiceError(" ".join(printed.split()) or f"the process ended with status {done.returncode}")
    return printed


def report_failure(error: Exception) -> None:
    """In `run_task`'s child: give the parent the reason, if it is still there to hear it."""
    with suppress(BrokenPipeError):  # unbuffered, so that nothing is left to fail again at exit
        os.write(sys.stdout.fileno(), os.fsencode(str(error).rstrip(". \n") or type(error).__name__))


def as_user(user: Sequence[int] | None) -> dict[str, Any]:
    """Popen's options for running as (uid, gid), or as ourselves."""
    return {"user": user[0], "group": user[1], "extra_groups": []} if user else {}


@contextmanager
def through_descriptors(command: Sequence[str], folders: Sequence[str]) -> Iterator[tuple[list[str], list[int]]]:
    """A command that reaches these folders through open descriptors, and the descriptors to pass it.

    A process of another user can then work in a folder below one that it may not enter, such as /root,
    and no permission is loosened. A folder is replaced where it is a whole argument. Linux only.
    """
    with ExitStack() as stack:
        descriptors = {}
        for folder in folders:
            descriptors[folder] = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            stack.callback(os.close, descriptors[folder])
        rewritten = [f"/proc/self/fd/{descriptors[word]}" if word in descriptors else word for word in command]
        yield rewritten, list(descriptors.values())


def version_output(program: Path, user: Sequence[int] | None = None) -> str:
    """What `program --version` prints, or nothing if that user cannot run it."""
    try:
        done = subprocess.run(
            [program, "--version"],
            env=bare_environment(),
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=30,
            check=True,
            **as_user(user),
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(done.stdout)
