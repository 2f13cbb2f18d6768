"""Which build of llama.cpp serves local models: the system's, else Debian's, else conda-forge's."""

import shlex
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from orchestrator.embedded import debian, programs
from orchestrator.embedded.children import bare_environment
from orchestrator.errors import ServiceError

_NAME = "llama.cpp"
# OpenBLAS doubles the speed at which a long prompt is read.
_DEBIAN_PACKAGES = ["llama.cpp-tools", "libggml0-backend-blas", "libopenblas0-openmp"]
_DEBIAN_SUITE = "forky"  # earlier suites have no llama.cpp
_DEBIAN_SPECS = [*_DEBIAN_PACKAGES, _DEBIAN_SUITE]
# On Linux the solver would otherwise pick a CUDA build of several gigabytes.
_CONDA_SPECS = ["llama.cpp * cpu*" if sys.platform == "linux" else "llama.cpp"]


def server(options: tuple[str, ...]) -> Path:
    """A llama-server that takes these options. Downloads one if need be."""
    on_path = _on_path(options)
    if on_path:
        return on_path
    if not _may_use_debian():
        return conda_server()
    try:
        return debian_server(options)
    except ServiceError as error:
        print(f"{error} Using conda-forge's slower build.", file=sys.stderr)
        fallback = conda_server()
        # Written last: when the network is down both builds fail, and Debian's deserves another try.
        _debian_failure().write_text(str(error))
        return fallback


def description(options: tuple[str, ...]) -> str:
    """Which build is or would be used. Downloads nothing."""
    on_path = _on_path(options)
    if on_path:
        return f"the system's, {on_path}"
    if _may_use_debian():
        return f"Debian's build, which picks this processor's vector instructions; {_state(_DEBIAN_SPECS)}"
    text = f"conda-forge's build, which on x86-64 uses no vector instructions and is slow; {_state(_CONDA_SPECS)}."
    if _debian_failure().exists():
        return f"{text} To try Debian's again, delete {_debian_failure()}, which says why it failed."
    return f"{text} A llama-server on PATH would be used in its place."


def conda_server() -> Path:
    return programs.install(_NAME, _CONDA_SPECS) / "bin" / "llama-server"


def debian_server(options: tuple[str, ...]) -> Path:
    prefix = programs.prefix_of(_NAME, _DEBIAN_SPECS)
    launcher = prefix / "launcher" / "llama-server"

    def fill(_lock: int) -> None:
        debian.unpack(_DEBIAN_PACKAGES, _DEBIAN_SUITE, prefix)
        _write_launcher(prefix, launcher)
        if not _accepts(launcher, options):
            raise ServiceError("its server does not start")

    programs.install_once(_NAME, "Debian", prefix, fill)
    return launcher


def _write_launcher(prefix: Path, launcher: Path) -> None:
    """The server needs a newer C library than the system may have, so the loader that came with it starts it."""
    try:
        (loader,) = prefix.glob("usr/lib/*/ld-linux*")
        (back_ends,) = loader.parent.glob("ggml/backends*")
    except ValueError as error:
        raise ServiceError("its files are not where they were expected") from error
    # ggml looks for its build for each processor beside the running program, which is the loader.
    moved_loader = shutil.copy(loader, back_ends)
    libraries = ":".join(f"$ORIGIN/../lib/{loader.parent.name}/{folder}" for folder in ("", "llama", "openblas-openmp"))
    command = [str(moved_loader), "--library-path", libraries, str(prefix / "usr/bin/llama-server")]
    launcher.parent.mkdir()
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n', errors="surrogateescape")
    launcher.chmod(0o755)


def _may_use_debian() -> bool:
    return programs.system_programs_allowed() and debian.is_this_system() and not _debian_failure().exists()


def _debian_failure() -> Path:
    prefix = programs.prefix_of(_NAME, _DEBIAN_SPECS)
    return prefix.with_name(f"{prefix.name}.failed")


def _state(specs: list[str]) -> str:
    if programs.is_installed(_NAME, specs):
        return f"in {programs.prefix_of(_NAME, specs)}"
    return "fetched when first needed"


def _on_path(options: tuple[str, ...]) -> Path | None:
    found = shutil.which("llama-server")
    if not (found and programs.system_programs_allowed()):
        return None
    return _if_recent_enough(Path(found).absolute(), options)


@cache
def _if_recent_enough(program: Path, options: tuple[str, ...]) -> Path | None:
    if _accepts(program, options):
        return program
    print(f"{program} is too old or does not start, so another llama.cpp is used.", file=sys.stderr)
    return None


def _accepts(program: Path, options: tuple[str, ...]) -> bool:
    """The server exits at an option that it lacks. Its version would say less: many packaged builds give 0."""
    command = [str(program), *options, "--version"]
    try:
        subprocess.run(
            command,
            env=bare_environment(),
            cwd="/",  # ggml loads libraries from the working folder
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return False
    return True
