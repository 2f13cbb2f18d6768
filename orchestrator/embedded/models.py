"""The server side of the `local` provider: one server for each model, shared among processes."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from orchestrator.embedded import leases, llama, transformers_server
from orchestrator.embedded.checkpoints import BASE_MODEL_MARK, CONFIG, base_of, can_convert, files_without_adapter
from orchestrator.embedded.children import run_task
from orchestrator.embedded.layout import short_digest
from orchestrator.embedded.locks import locked
from orchestrator.embedded.model_ids import (
    CONVERTED_ENDING,
    Folder,
    HubModel,
    check_gguf,
    folder_beside,
    locate,
    parts_of,
)
from orchestrator.embedded.programs import make_readable_folder
from orchestrator.errors import InputError, ServiceError
from orchestrator.paths import cache_dir


@dataclass(frozen=True)
class LlamaServer:
    base_url: str
    api_key: str = field(repr=False)


@dataclass(frozen=True)
class TransformersServer:
    base_url: str
    socket: str
    model: str  # the only name that it answers to
    context_tokens: int | None


def resolve_model(model_id: str, base_dir: Path) -> str:
    """Check an id without the network, make a path absolute, and add a folder's digest."""
    found = locate(model_id, base_dir)
    return model_id if isinstance(found, HubModel) else str(found)


def known_to_need_transformers(model_id: str) -> bool:
    """Fetches nothing, so it is False for a checkpoint on the Hub until `prepare_model` has fetched that."""
    found = locate(model_id, Path())
    if isinstance(found, Path):
        return False
    prepared = _prepared_path(_cache_path(found))
    if prepared:
        return prepared.is_dir()
    if isinstance(found, HubModel) or not found.path.is_dir():
        return False
    return base_of(found.path) is not None or not can_convert(files_without_adapter(found.path))


def prepare_model(model_id: str) -> Path:
    """Fetch whatever serving this model needs, with progress on stderr. Quick once it is all here."""
    path = _model_path(model_id)
    if path.is_dir():
        transformers_server.require_installed(model_id)
    else:
        llama.program()
    return path


def prepare_models(model_ids: Iterable[str]) -> None:
    """A sweep's models take turns, so all are loaded at once."""
    folders = [path for path in map(prepare_model, model_ids) if path.is_dir()]
    needed = sum(file.stat().st_size for folder in folders for file in folder.iterdir())
    memory = psutil.virtual_memory().total
    if len(folders) > 1 and needed > memory:
        raise InputError(
            f"These {len(folders)} local models need {needed / 1e9:,.0f} GB at once, and this machine has "
            f"{memory / 1e9:,.0f} GB. Run fewer in each sweep. `report` can show several sweeps together."
        )


@contextmanager
def serve_model(model_id: str, *, to_chat: bool = True) -> Iterator[LlamaServer | TransformersServer]:
    """Hold the model's server for the block. If it has died, leave and enter again: that waits for its successor."""
    path, settings = _model_path(model_id), llama.read_settings()
    if to_chat and path.with_name(BASE_MODEL_MARK).exists():
        raise InputError(
            f"{model_id} has no chat template, so it is a base model. Set `api: completions`, or --api completions."
        )
    status = path.stat()
    # A file that was replaced is another model, which a lingering server must not answer for.
    identity = short_digest(f"{path} {status.st_size} {status.st_mtime_ns} {settings} {llama.read_context()}")
    label = re.sub(r"[^\w.-]", "_", path.name.removesuffix(".gguf"), flags=re.ASCII)[:60]
    name = f"{label}-{identity}"
    if not path.is_dir():
        with leases.lease({name: lambda _: llama.prepare(path, settings)}) as recipes:
            yield LlamaServer(recipes[name].url, recipes[name].api_key)
        return
    transformers_server.require_installed(model_id)
    with leases.lease({name: lambda slot: transformers_server.prepare(path, slot)}) as recipes:
        _model_path(model_id)  # its folder may have changed while it loaded
        recipe = recipes[name]
        yield TransformersServer(recipe.url, recipe.address, path.name, transformers_server.context_of(path))


def _model_path(model_id: str) -> Path:
    """A GGUF file for llama.cpp, or a folder for Transformers."""
    found = locate(model_id, Path())
    if isinstance(found, Path):
        return found
    if isinstance(found, Folder):
        return _from_folder(found)
    try:
        path = _from_the_hub(found)
    except (OSError, ServiceError) as error:
        raise ServiceError(
            f"Cannot fetch {model_id} from Hugging Face: {error}. Check the name, the network and, for a gated model, "
            "HF_TOKEN; or download a GGUF file and give its path."
        ) from error
    if not path.is_dir():
        check_gguf(path)
    return path


def _cache_path(model: Folder | HubModel) -> Path:
    """Where the model's GGUF file is kept, if it has one."""
    if isinstance(model, Folder):
        return cache_dir() / "models" / short_digest(str(model)) / (model.path.name + CONVERTED_ENDING)
    folder = cache_dir() / "models" / short_digest(f"{model.repo}/{model.file}")
    if model.file:
        return folder / Path(parts_of(model.file)[0]).name
    return folder / (Path(model.repo).name + CONVERTED_ENDING)


def _from_the_hub(model: HubModel) -> Path:
    target = _cache_path(model)
    with _preparation_lock(target) as lock:
        if lock is not None:
            print(f"Fetching {model.file or model.repo} from Hugging Face (once)", file=sys.stderr)
            run_task("orchestrator.embedded.hub", [model.repo, model.file or "", target], lock=lock)
    return _prepared_path(target) or target


def _from_folder(folder: Folder) -> Path:
    target = _cache_path(folder)
    if target.exists():  # a copy, which outlasts its folder
        return target
    with _preparation_lock(target) as lock:
        if lock is not None:
            _check_unchanged(folder, target)
            try:
                run_task("orchestrator.embedded.hub", [folder.path, "", target], lock=lock)
            except ServiceError as error:
                raise InputError(f"Cannot use the checkpoint in {folder.path}: {error}.") from error
        _check_unchanged(folder, target)  # a trainer may have saved over it meanwhile
    return _prepared_path(target) or target


def _check_unchanged(folder: Folder, target: Path) -> None:
    if locate(str(folder.path), Path()) != folder:
        target.unlink(missing_ok=True)
        raise InputError(
            f"{folder.path} has changed since the sweep was enqueued, so it is another model. Run it again."
        )


def _prepared_path(target: Path) -> Path | None:
    """The GGUF file, or the folder for Transformers in its place, if either is complete."""
    if target.exists():
        return target
    folder = folder_beside(target)
    return folder if (folder / CONFIG).exists() else None


@contextmanager
def _preparation_lock(target: Path) -> Iterator[int | None]:
    """The lock under which to prepare the model, or None if it is there."""
    if _prepared_path(target):
        yield None
        return
    make_readable_folder(target.parent)
    with locked(target.parent / "lock") as lock:
        yield None if _prepared_path(target) else lock
