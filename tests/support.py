"""Small helpers that tests of every area share."""

import os
import socket
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def missing(reason):
    """Skip on a laptop, fail in CI."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def shared_file(relative):
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        missing(f"../shared/{relative} is absent")
    return path


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_until(condition, timeout_s=90):
    """The condition's first true value. The time-out only ends a hang; it is no measure of speed."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return value
