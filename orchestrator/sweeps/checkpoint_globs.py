"""A local model such as ./run/checkpoint-*, which is a row of results for each checkpoint of a training run."""

import glob
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.paths import is_path
from orchestrator.sweeps.models import ModelSpec

MAX_CHECKPOINTS = 50  # each has a server of its own

Runs = dict[str, dict[str, int | None]]  # by a glob's name: the name and training step of each of its checkpoints

_WILDCARD = re.compile(r"[*?[]")
# As Transformers, verl and Pythia name them. The number in model-7b or model-Q4_K is no step.
_STEP = re.compile(r"(?:checkpoint|ckpt|steps?|iter)[-_=]?(\d{1,15})", re.IGNORECASE)


def expand_globs(models: Mapping[str, str], base_dir: Path) -> tuple[dict[str, str], Runs]:
    """An account's names and ids, with each glob replaced by its checkpoints."""
    expanded: dict[str, str] = {}
    runs: Runs = {}
    for name, model_id in models.items():
        is_glob = is_path(model_id) and _WILDCARD.search(model_id)
        if not is_glob or (base_dir / model_id.partition("@")[0]).exists():
            expanded[name] = model_id
            continue
        runs[name] = {}
        for path, step in _checkpoints(model_id, base_dir):
            own_name = path if name == model_id else f"{name}/{_own_part(path, model_id)}"
            if own_name in models:
                raise InputError(f"'{own_name}' is named by itself, and also by '{model_id}'.")
            expanded[own_name], runs[name][own_name] = path, step
    return expanded, runs


def with_checkpoints(models: Sequence[ModelSpec], runs: Runs) -> list[ModelSpec]:
    found = []
    for model in models:
        if model.name not in runs:
            found.append(model)
            continue
        for name, step in runs[model.name].items():
            found.append(model.model_copy(update={"name": name, "step": step}))
    return found


def _checkpoints(pattern: str, base_dir: Path) -> list[tuple[str, int | None]]:
    """In the order of their steps."""
    spelt_out = str(Path(pattern).expanduser()) if pattern.startswith("~") else pattern.rstrip("/")
    found = []
    for path in glob.glob(spelt_out, root_dir=base_dir):  # noqa: PTH207 (the pattern may be absolute)
        # A trainer also keeps its logs there.
        if path.lower().endswith(".gguf") or any((base_dir / path).glob("*config.json")):
            number = _STEP.search(_own_part(path, pattern))
            found.append((path, int(number[1]) if number else None))
    if not found:
        raise InputError(f"'{pattern}' matches no checkpoint. A path is relative to the file that names it.")
    if len(found) > MAX_CHECKPOINTS:
        raise InputError(f"'{pattern}' matches {len(found):,} checkpoints, and the limit is {MAX_CHECKPOINTS}.")
    return sorted(found, key=lambda each: (each[1] is None, each[1], each[0]))


def _own_part(path: str, pattern: str) -> str:
    """From the first folder that the glob varies."""
    parts = Path(pattern).parts
    fixed = next(place for place, part in enumerate(parts) if _WILDCARD.search(part))
    return "/".join(Path(path).parts[fixed - len(parts) :])
