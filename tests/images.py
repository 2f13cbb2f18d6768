"""A Debian base image for tests and benchmarks, made from packages, so that no registry is needed.

It is built once and kept by the engine. `python -m tests.images` builds it and prints its name.
"""

import contextlib
import fcntl
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support import missing

BASE_IMAGE = "infersweep-test-base:bookworm"
BASE_PACKAGES = ("python3", "python3-venv", "ca-certificates")


def why_no_docker():
    if shutil.which("docker") is None:
        return "Docker is not installed"
    answer = subprocess.run(["docker", "version"], capture_output=True, check=False)
    return "no Docker engine answers" if answer.returncode else None


def has_image(name):
    return subprocess.run(["docker", "image", "inspect", name], capture_output=True, check=False).returncode == 0


@contextlib.contextmanager
def build_lock(name):
    """Held across processes, so that parallel test runs build an image once."""
    with (Path(tempfile.gettempdir()) / f"infersweep-image-{name.replace('/', '-')}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def debian_image(name, packages):
    """`name`, once the engine has an image of that name: Debian 12 with these packages."""
    if reason := why_no_docker():
        missing(reason)
    with build_lock(name):
        if has_image(name):
            return name
        if shutil.which("mmdebstrap") is None:
            missing("mmdebstrap is not installed")
        with tempfile.TemporaryDirectory() as folder:
            archive = f"{folder}/root.tar"
            _run("mmdebstrap", "--variant=apt", f"--include={','.join(packages)}", "bookworm", archive)
            _run("docker", "import", archive, name)
    return name


def base_image():
    return debian_image(BASE_IMAGE, BASE_PACKAGES)


def _run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        missing(f"{command[0]} failed: {done.stderr[-2000:]}")


if __name__ == "__main__":
    print(base_image())
