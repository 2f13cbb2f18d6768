"""How Transformers' own server is run, for the checkpoints that we do not convert.

It takes no key, so it listens on a socket in a folder that is ours alone. As a program, this module is that server.
Arguments: the model's folder, the socket, and the context in tokens or "".
"""

import os
import signal
import socket
import sys
from importlib.util import find_spec
from pathlib import Path

from orchestrator.embedded.checkpoints import CONFIG, read_config
from orchestrator.embedded.children import inherited_variables, python_command, python_path
from orchestrator.embedded.layout import Recipe, Slot
from orchestrator.embedded.llama import devices, read_context
from orchestrator.errors import InputError

_PACKAGES = ("transformers", "torch", "accelerate", "openai", "peft")
# Where PyTorch and Triton keep what they compile.
_PASSED_ON = ("HOME", "XDG_CACHE_HOME", "OMP_NUM_THREADS")


def require_installed(model: str) -> None:
    if not all(map(find_spec, _PACKAGES)):
        raise InputError(
            f"{model} is served by Transformers, which is an extra. Install it with "
            "`pip install 'infersweep[transformers]'`, or give a GGUF file."
        )


def context_of(folder: Path) -> int | None:
    """The model's context length, unless the user has set a smaller one. Room that is not used takes no memory."""
    config = read_config(folder / CONFIG)
    config = config.get("text_config") or config
    limits = [config.get("max_position_embeddings") or config.get("n_positions"), read_context()]
    return min(filter(None, limits), default=None)


def prepare(folder: Path, slot: Slot) -> Recipe:
    address = slot.socket_folder() / "model" / "socket"
    passed_on = inherited_variables(_PASSED_ON)
    return Recipe(
        protocol="transformers",
        command=python_command(__name__, folder, address, str(context_of(folder) or "")),
        address=str(address),
        url="http://localhost/v1",
        stop_signal=signal.SIGKILL,  # it has nothing to save, and its model's process ends with it
        environment={"HF_HUB_OFFLINE": "1", "PYTHONUTF8": "1", **python_path(), **passed_on, **devices()},
        socket_folder=str(slot.socket_folder()),
        stale_files=[str(address)],
        outlives_supervisor=False,
    )


def main() -> None:
    from transformers.cli.serve import Serve

    folder, address, context = Path(sys.argv[1]), sys.argv[2], sys.argv[3]
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(address)

    class OnSocket(Serve):
        def run(self) -> None:
            super().run(listener)

    os.chdir(folder.parent)  # replies then carry the model's name, and not its whole path
    OnSocket(folder.name, max_model_len=int(context) if context else None, log_level="warning")


if __name__ == "__main__":
    main()
