"""How a llama.cpp server is run."""

import os
import secrets
import signal
import socket
from dataclasses import dataclass
from pathlib import Path

from orchestrator.embedded import llama_builds
from orchestrator.embedded.children import inherited_variables
from orchestrator.embedded.layout import KEY_VARIABLE, Recipe
from orchestrator.errors import InputError

CALLS_AT_ONCE = 4
DEFAULT_CONTEXT_TOKENS = 4096
_CONTEXT_RANGE_TOKENS = range(256, 1_048_577)

# OpenMP's threads otherwise spin long after each step, on cores that another model's server needs.
# With no spin at all, GNU's OpenMP writes a reply a quarter slower.
_SLEEPING_THREADS = {"OMP_WAIT_POLICY": "PASSIVE", "KMP_BLOCKTIME": "0", "GOMP_SPINCOUNT": "2000"}
# What a system's GPU build needs in order to find its device.
_PASSED_ON = ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "GGML_VK_VISIBLE_DEVICES")


@dataclass(frozen=True)
class Settings:
    context_tokens: int  # prompt and reply together, for each call
    exact: bool


def read_settings() -> Settings:
    return Settings(read_context() or DEFAULT_CONTEXT_TOKENS, exact=os.environ.get("INFERSWEEP_LOCAL_EXACT") == "1")


def read_context() -> int | None:
    context = os.environ.get("INFERSWEEP_LOCAL_CONTEXT")
    if not context:
        return None
    if not (context.isdecimal() and len(context) < 10 and int(context) in _CONTEXT_RANGE_TOKENS):
        raise InputError(
            f"'{context}' is not a number of tokens from {_CONTEXT_RANGE_TOKENS[0]} to {_CONTEXT_RANGE_TOKENS[-1]}.",
            where="INFERSWEEP_LOCAL_CONTEXT",
        )
    return int(context)


def devices() -> dict[str, str]:
    return inherited_variables(_PASSED_ON)


def program() -> Path:
    return llama_builds.server(tuple(_tuning(read_settings())))


def program_description() -> str:
    return llama_builds.description(tuple(_tuning(read_settings())))


def prepare(model: Path, settings: Settings) -> Recipe:
    server, port = program(), _free_port()
    alias = model.stem.replace(",", "_")  # replies carry this in place of the file's whole path
    options = ["--model", str(model), "--alias", alias, "--host", "127.0.0.1", "--port", str(port)]
    return Recipe(
        protocol="llama",
        command=[str(server), *options, *_tuning(settings)],
        address=str(port),
        url=f"http://127.0.0.1:{port}/v1",
        stop_signal=signal.SIGKILL,  # it has nothing to save
        environment={KEY_VARIABLE: secrets.token_urlsafe(32), **_SLEEPING_THREADS, **devices()},
        outlives_supervisor=False,
    )


def _tuning(settings: Settings) -> list[str]:
    slots = 1 if settings.exact else CALLS_AT_ONCE
    options = ["--parallel", str(slots), "--ctx-size", str(slots * settings.context_tokens), "--poll", "0"]
    # A slot keeps its last prompt, which is all that a shared prefix needs. Older ones would grow to 8 GB.
    options += ["--cache-ram", "0", "--no-webui", "--no-slots"]
    if settings.exact:
        options.append("--no-cache-prompt")
    return options


def _free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])
