"""Builds the boxes' image on first use: the base, then NumPy and SymPy, then the runner.

A tag is a digest of all that went into the image, so a change to any of it builds a new one.
"""

import hashlib
import importlib.metadata
import io
import logging
import os
import sysconfig
import tarfile
import tempfile
from collections.abc import Mapping
from pathlib import Path

import docker
import docker.errors

from sandbox.boxes import PACKAGES_FOLDER, RUNNER_SOURCE
from sandbox.errors import UnavailableError
from sandbox.libraries import NAMES, library_folders

log = logging.getLogger(__name__)

REPOSITORY = "infersweep-sandbox"
STANDARD_LIBRARY = "$(python3 -c 'import os; print(os.path.dirname(os.__file__))')"
# The root is read-only at run time and slim images ship no bytecode, so it is written now. A file that does not
# compile is one that nothing imports; the import that follows is the check.
FINISH = f"""\
RUN python3 -m compileall -qq -j 0 -x '/(tests?|site-packages)/' {PACKAGES_FOLDER} {STANDARD_LIBRARY}; \\
    chmod -R a+rX {PACKAGES_FOLDER} && PYTHONPATH={PACKAGES_FOLDER} python3 -S -c 'import numpy, sympy'
"""
COPY_LIBRARIES = f"USER root\nCOPY packages {PACKAGES_FOLDER}\n{FINISH}"
INSTALL_LIBRARIES = f"""\
USER root
COPY trust /tmp/trust
RUN if [ -s /tmp/trust ]; then export PIP_CERT=/tmp/trust; fi; python3 -m venv /tmp/installer \\
    && /tmp/installer/bin/pip install --no-cache-dir --only-binary :all: --target {PACKAGES_FOLDER} numpy sympy \\
    && rm -r /tmp/installer /tmp/trust
{FINISH}"""
ADD_RUNNER = f"COPY runner {PACKAGES_FOLDER}/runner\nRUN python3 -m compileall -q {PACKAGES_FOLDER}/runner\n"
PRINT_ABI = "import sysconfig; print(sysconfig.get_config_var('SOABI'))"


def ensure_image(client: docker.DockerClient, base_name: str) -> str:
    """The image's tag. The base is pulled if the engine does not have it."""
    if not has_image(client, base_name):
        log.warning("Pulling %s for the sandbox.", base_name)
        client.images.pull(base_name)
    base = client.images.get(base_name)
    if (base.attrs.get("Config") or {}).get("Volumes"):
        raise UnavailableError(f"{base_name} declares volumes, where one program could leave files for the next")

    versions = [importlib.metadata.version(name) for name in NAMES]
    libraries = _tag("libraries", str(base.id), _own_abi(), COPY_LIBRARIES, INSTALL_LIBRARIES, *versions)
    sources = sorted(RUNNER_SOURCE.glob("*.py"))
    image = _tag("runner", libraries, ADD_RUNNER, *(path.read_text(encoding="utf-8") for path in sources))
    if has_image(client, image):
        return image
    if not has_image(client, libraries):
        log.warning("Building the sandbox image on %s. This is done once, and takes about a minute.", base_name)
        _build_libraries(client, str(base.id), libraries)
    _build(client, image, f"FROM {libraries}\n{ADD_RUNNER}", {f"runner/{path.name}": path for path in sources})
    return image


def has_image(client: docker.DockerClient, name: str) -> bool:
    try:
        client.images.get(name)
    except docker.errors.NotFound:
        return False
    return True


def _build_libraries(client: docker.DockerClient, base: str, tag: str) -> None:
    """Copy this installation's libraries where they fit the base's Python, which needs no network; else use pip."""
    folders = library_folders()
    abi = client.containers.run(base, ["-c", PRINT_ABI], entrypoint="python3", network_mode="none", remove=True)
    self_contained = any(folder.name == "numpy.libs" for folder in folders)
    if self_contained and abi.decode().strip() == _own_abi():
        _build(client, tag, f"FROM {base}\n{COPY_LIBRARIES}", {f"packages/{path.name}": path for path in folders})
        return
    bundle = os.environ.get("PIP_CERT") or os.environ.get("SSL_CERT_FILE")
    trust = Path(bundle).read_bytes() if bundle else b""
    _build(client, tag, f"FROM {base}\n{INSTALL_LIBRARIES}", {"trust": trust}, network="host")


def _build(
    client: docker.DockerClient, tag: str, dockerfile: str, files: Mapping[str, Path | bytes], network: str = "none"
) -> None:
    with tempfile.TemporaryFile() as context:
        with tarfile.open(fileobj=context, mode="w", dereference=True) as archive:
            for name, content in {"Dockerfile": dockerfile.encode(), **files}.items():
                if isinstance(content, Path):
                    archive.add(content, name, filter=_readable_unless_needless)
                else:
                    entry = tarfile.TarInfo(name)
                    entry.size = len(content)
                    archive.addfile(entry, io.BytesIO(content))
        context.seek(0)
        try:
            client.images.build(fileobj=context, custom_context=True, tag=tag, forcerm=True, network_mode=network)
        except docker.errors.BuildError as error:
            printed = "".join(str(step.get("stream", "")) for step in error.build_log)
            raise UnavailableError(f"the image could not be built: {error.msg}\n{printed[-1000:]}") from error


def _readable_unless_needless(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    entry.mode = 0o755
    # numpy.testing imports from numpy/_core/tests in some releases.
    needless = entry.name.endswith(("/__pycache__", "/tests")) and not entry.name.endswith("_core/tests")
    return None if needless else entry


def _own_abi() -> str:
    return str(sysconfig.get_config_var("SOABI"))


def _tag(kind: str, *ingredients: str) -> str:
    digest = hashlib.sha256("\0".join(ingredients).encode()).hexdigest()
    return f"{REPOSITORY}:{kind}-{digest[:16]}"
