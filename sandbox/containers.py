"""Boxes that are Docker containers.

A container reads from one attached connection. When that closes, however the service ended, the engine closes the
runner's standard input, the runner exits and the engine removes the container.
"""

import contextlib
import os
import socket
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import docker
import docker.errors
import docker.types

from sandbox import janitor
from sandbox.boxes import ENVIRONMENT, runner_arguments
from sandbox.errors import MissingImageError, SandboxError, UnavailableError
from sandbox.image import ensure_image, has_image
from sandbox.libraries import library_folders
from sandbox.runner.protocol import MAX_SCRATCH_FILES, SCRATCH_FOLDERS, Limits

# The service's own version of Python, so that its NumPy fits.
DEFAULT_BASE_IMAGE = f"python:{sys.version_info.major}.{sys.version_info.minor}-slim"
NOBODY = "65534:65534"
RUNNER_MEMORY_MB = 128  # with NumPy and SymPy loaded
CHECK_TIMEOUT_S = 10
CALL_TIMEOUT_S = 120
EVIDENCE_TIMEOUT_S = 10
ENGINE_ERRORS = (docker.errors.DockerException, OSError)  # the errors of `requests` are OSErrors


@dataclass
class Container:
    connection: socket.socket
    client: docker.DockerClient
    id: str
    framed = True

    def read_stderr(self) -> str:
        return ""

    def died_of_its_program(self) -> bool:
        """The one way for a program to end its container is to exhaust the memory that it shares with the runner."""
        with contextlib.suppress(*ENGINE_ERRORS):
            with contextlib.suppress(docker.errors.NotFound):
                self.client.api.wait(self.id, timeout=EVIDENCE_TIMEOUT_S, condition="removed")
            # The container has removed itself, but the engine remembers recent events.
            events = self.client.events(
                since=1, until=int(time.time()) + 1, filters={"container": self.id}, decode=True
            )
            actions = {event.get("Action") for event in events}
            return "oom" in actions and "kill" not in actions
        return False

    def destroy(self) -> None:
        self.connection.close()
        _remove(self.client, self.id)


class DockerBackend:
    name = "docker"
    _client: docker.DockerClient

    def __init__(
        self, limits: Limits, base_image: str | None = None, runtime: str | None = None, *, offline: bool = False
    ) -> None:
        self._limits = limits
        self._base_image = base_image or DEFAULT_BASE_IMAGE
        self._runtime = runtime
        self._offline = offline
        self._service_id = uuid.uuid4().hex
        self._janitor: subprocess.Popen[bytes] | None = None
        self._caps_cpu = True
        self.image = ""

    def describe(self) -> str:
        description = f"Docker, on {self._base_image}"
        if self._runtime:
            description += f", with the runtime {self._runtime}"
        if not self._caps_cpu:
            description += ", with no cap on a program's CPU, as the kernel has no CFS quota"
        return description

    def check(self) -> None:
        library_folders()  # raises if one is missing
        if os.environ.get("DOCKER_TLS_VERIFY") or os.environ.get("DOCKER_HOST", "").startswith("ssh:"):
            raise UnavailableError("an engine behind TLS or SSH cannot be used; run the service on that machine")
        try:
            client = docker.from_env(timeout=CHECK_TIMEOUT_S)
        except ENGINE_ERRORS as error:
            raise UnavailableError(f"no engine answers ({_reason(error)})") from error
        with contextlib.closing(client), _engine_faults("the engine cannot be used"):
            engine = client.info()
            self._caps_cpu = engine.get("CpuCfsQuota", True)  # without it, the engine refuses any container with a cap
            known = engine.get("Runtimes", {})
            if self._runtime and self._runtime not in known:
                raise UnavailableError(f"the engine has no runtime '{self._runtime}', only {', '.join(known)}")
            if has_image(client, self._base_image):
                return
            if self._offline:
                raise MissingImageError(
                    f"the base image {self._base_image} is not here yet. A sweep that runs programs tries to pull it, "
                    f"as `docker pull {self._base_image}` does"
                )
            with _engine_faults(f"the base image {self._base_image} is not here and cannot be pulled"):
                client.images.get_registry_data(self._base_image)

    def prepare(self) -> None:
        with _engine_faults("the image could not be made"):
            self._client = docker.from_env(timeout=CALL_TIMEOUT_S)
            self.image = ensure_image(self._client, self._base_image)
            janitor.remove_abandoned(self._client)
        self._janitor = subprocess.Popen(
            [sys.executable, "-P", janitor.__file__, self._service_id],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def start_box(self) -> Container:
        api = self._client.api
        with _engine_faults("a container could not be started"), contextlib.ExitStack() as undo:
            try:
                container_id = self._create()
            except docker.errors.ImageNotFound:  # pruned while no box was using it
                self.image = ensure_image(self._client, self._base_image)
                container_id = self._create()
            undo.callback(_remove, self._client, container_id)
            stream: Any = api.attach_socket(container_id, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
            # The SDK's objects close their socket when collected, so the box keeps a copy.
            with contextlib.closing(stream._response):
                connection = undo.enter_context(socket.socket(fileno=os.dup(stream.fileno())))
            api.start(container_id)
            undo.pop_all()
        return Container(connection, self._client, container_id)

    def close(self) -> None:
        if self._janitor is not None:
            self._janitor.kill()  # every box has been destroyed, so it has nothing to do
            self._janitor.communicate()
            self._client.close()

    def _create(self) -> str:
        limits = self._limits
        memory = f"{limits.memory_mb + len(SCRATCH_FOLDERS) * limits.scratch_mb + RUNNER_MEMORY_MB}m"
        scratch = f"rw,noexec,nosuid,nodev,mode=1777,size={limits.scratch_mb}m,nr_inodes={MAX_SCRATCH_FILES}"
        confinement = self._client.api.create_host_config(
            auto_remove=True,
            init=False,
            runtime=self._runtime,
            network_mode="none",
            ipc_mode="private",
            read_only=True,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=memory,
            memswap_limit=memory,
            nano_cpus=10**9 if self._caps_cpu else None,
            pids_limit=limits.processes,
            tmpfs=dict.fromkeys(SCRATCH_FOLDERS, scratch),
            log_config=docker.types.LogConfig(type="none"),
        )
        created = self._client.api.create_container(
            self.image,
            name=f"infersweep-box-{uuid.uuid4().hex[:12]}",
            entrypoint=["python3"],
            # Containers share a user, so the kernel's count of a user's processes would join them.
            command=runner_arguments(limits, user_id=None, count_processes=False),
            environment=ENVIRONMENT,
            use_config_proxy=False,  # a proxy's address may hold a password
            user=NOBODY,
            hostname="sandbox",
            working_dir="/",
            stdin_open=True,
            network_disabled=True,
            healthcheck={"test": ["NONE"]},
            labels={janitor.LABEL: self._service_id},
            host_config=confinement,
        )
        return str(created["Id"])


def _remove(client: docker.DockerClient, container_id: str) -> None:
    with contextlib.suppress(*ENGINE_ERRORS):
        try:
            client.api.remove_container(container_id, force=True)
        except docker.errors.APIError:  # it is removing itself already
            client.api.wait(container_id, timeout=EVIDENCE_TIMEOUT_S, condition="removed")


@contextlib.contextmanager
def _engine_faults(what: str) -> Iterator[None]:
    try:
        yield
    except ENGINE_ERRORS as error:
        raise SandboxError(f"{what} ({_reason(error)})") from error


def _reason(error: BaseException) -> str:
    """The engine's own words or the first cause, without the layers that the SDK wraps round them."""
    while not isinstance(error, docker.errors.APIError) and (cause := error.__cause__ or error.__context__):
        error = cause
    return str(getattr(error, "explanation", None) or error)
