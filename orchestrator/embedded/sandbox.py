"""The sandbox that programs are sent to: the deployment's, or a service of the caller's own.

A caller's service reads a pipe that only the caller holds, and ends when that closes. So it needs no lock and no
supervisor, and cannot outlive the caller.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from orchestrator.embedded import programs
from orchestrator.embedded.children import bare_environment, python_command, python_path
from orchestrator.errors import ServiceError

URL_VARIABLE = "INFERSWEEP_SANDBOX_URL"
TOKEN_VARIABLE = "INFERSWEEP_SANDBOX_TOKEN"
BUBBLEWRAP = ("bubblewrap", ["bubblewrap >=0.7"])
STOP_TIMEOUT_S = 30
REMEDY = f"Start Docker, install bubblewrap, or point {URL_VARIABLE} at a sandbox service."

# Listed by name, since a provider's key can be under any other.
_PASSED_ON = (
    *("HOME", "TMPDIR", "XDG_RUNTIME_DIR", "INFERSWEEP_LOG_FORMAT", "SSL_CERT_FILE", "PIP_CERT"),
    *("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_TLS_VERIFY"),
)


@dataclass(frozen=True)
class SandboxEndpoint:
    url: str
    token: str = field(repr=False)
    description: str = ""


@contextmanager
def open_sandbox() -> Iterator[SandboxEndpoint]:
    """Blocks until programs can be sent, which takes a minute or so where the image has to be built."""
    if deployed := _deployed():
        yield deployed
        return
    token = secrets.token_urlsafe(32)
    with _service(["--host", "127.0.0.1", "--port", "0"], token) as report:
        yield SandboxEndpoint(f"http://127.0.0.1:{report['port']}", token, report["description"])


def check_sandbox() -> str:
    """What `open_sandbox` would use. It builds no image and starts no container."""
    if url := _deployed_url():
        return f"the service at {urlsplit(url).netloc.rpartition('@')[2]}"
    with _service(["--check"], token="") as report:
        return str(report["description"])


def service_environment() -> dict[str, str]:
    """All that a sandbox service may see of this process's environment: no key, and no database."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name in _PASSED_ON or (name.startswith("INFERSWEEP_SANDBOX_") and name != URL_VARIABLE)
    }
    return bare_environment() | python_path() | kept | {"PYTHONUTF8": "1"}


def _deployed_url() -> str:
    url = os.environ.get(URL_VARIABLE, "").strip().rstrip("/")
    if url and not url.lower().startswith(("http://", "https://")):
        raise ServiceError(f"{URL_VARIABLE} must start with http:// or https://.")
    return url


def _deployed() -> SandboxEndpoint | None:
    if not (url := _deployed_url()):
        return None
    if not (token := os.environ.get(TOKEN_VARIABLE, "").strip()):
        raise ServiceError(f"{URL_VARIABLE} is set but {TOKEN_VARIABLE} is not. Set it to that service's token.")
    return SandboxEndpoint(url, token, check_sandbox())


@contextmanager
def _service(arguments: list[str], token: str) -> Iterator[dict[str, Any]]:
    """The service's report. Bubblewrap is downloaded only once nothing on this system has worked."""
    if not programs.system_programs_allowed() or not shutil.which("bwrap"):
        first_try = _with_own_bwrap(arguments)  # if it is not installed yet, the report says so
    else:
        first_try = arguments
    with _process(first_try, token) as report:
        if "error" not in report:
            yield report
            return
    refusal = f"{report['error']} {REMEDY}" if report["unavailable"] else report["error"]
    if not report["wants_bwrap"] or sys.platform != "linux" or os.environ.get("INFERSWEEP_SANDBOX_BWRAP"):
        raise ServiceError(refusal)
    try:
        programs.install(*BUBBLEWRAP)
    except ServiceError as error:
        raise ServiceError(f"{refusal} {error}") from error
    with _process(_with_own_bwrap(arguments), token) as report:
        if "error" in report:
            raise ServiceError(f"{report['error']} {REMEDY}")
        yield report


def _with_own_bwrap(arguments: list[str]) -> list[str]:
    chosen = os.environ.get("INFERSWEEP_SANDBOX_BWRAP") or programs.prefix_of(*BUBBLEWRAP) / "bin" / "bwrap"
    return [*arguments, "--bwrap", str(chosen)]


@contextmanager
def _process(arguments: list[str], token: str) -> Iterator[dict[str, Any]]:
    with subprocess.Popen(
        python_command("sandbox", "--embedded", *arguments),
        env=service_environment() | {TOKEN_VARIABLE: token},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # after Ctrl-C, the caller may still want its running programs
    ) as process:
        assert process.stdout is not None
        try:
            if not (line := process.stdout.readline()):
                raise ServiceError(f"The sandbox service ended with status {process.wait()}; its message is above.")
            yield json.loads(line)
        finally:
            process.terminate()
            try:
                process.wait(STOP_TIMEOUT_S)
            except subprocess.TimeoutExpired:
                process.kill()
