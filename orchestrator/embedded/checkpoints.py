"""A Hugging Face checkpoint: its files, whether our converter takes it, and what tells it from another."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from orchestrator.embedded.layout import short_digest
from orchestrator.embedded.programs import make_readable_folder
from orchestrator.errors import InputError
from orchestrator.paths import cache_dir

CONFIG, ADAPTER_CONFIG = "config.json", "adapter_config.json"
CONVERTED_FILES = (CONFIG, "tokenizer.json", "tokenizer_config.json", "model.safetensors")
TEMPLATE_FILE = "chat_template.jinja"  # newer checkpoints have it, and older ones have the template in their config
BASE_MODEL_MARK = "no-chat-template"  # a file beside the prepared model

# A trainer's folder also has its optimiser's state, which is large and no part of the model.
SETTINGS = (
    *(CONFIG, ADAPTER_CONFIG, "generation_config.json", "*processor_config.json", "*.index.json", "chat_template.*"),
    *("tokenizer*", "special_tokens_map.json", "added_tokens.json", "vocab.*", "merges.txt", "*.model", "*.tiktoken"),
)
WEIGHTS = ("*model*.safetensors", "*model*.bin")  # the first that matches

_SMOLLM2_VOCABULARY = 49152

Files = Mapping[str, Path]  # by name


def read_config(file: Path) -> dict[str, Any]:
    try:
        config = json.loads(file.read_bytes())
    except ValueError as error:
        raise InputError(f"It is not JSON: {error}.", str(file)) from None
    if not isinstance(config, dict):
        raise InputError("It is not a mapping of settings.", str(file))
    return config


def weights_in(folder: Path) -> list[Path]:
    for pattern in WEIGHTS:
        if found := list(folder.glob(pattern)):
            return found
    return []


def files_in(folder: Path) -> dict[str, Path]:
    found = [file for pattern in SETTINGS for file in folder.glob(pattern)] + weights_in(folder)
    return {file.name: file for file in sorted(found) if file.is_file()}


def files_without_adapter(folder: Path) -> dict[str, Path]:
    """A merged model may still have its adapter beside it."""
    return {name: file for name, file in files_in(folder).items() if not name.startswith("adapter")}


def base_of(folder: Path) -> Path | str | None:
    """The folder or repository of the model that an adapter was trained on. None for a full model."""
    if (folder / CONFIG).is_file() and any(not file.name.startswith("adapter") for file in weights_in(folder)):
        return None
    if not (folder / ADAPTER_CONFIG).is_file():
        return None
    named = read_config(folder / ADAPTER_CONFIG).get("base_model_name_or_path")
    if not named or not isinstance(named, str):
        raise InputError("It names no model in `base_model_name_or_path`.", str(folder / ADAPTER_CONFIG))
    # A relative path is from where the trainer ran, which is usually above its checkpoints.
    for start in folder.parents:
        if (start / named / CONFIG).is_file():
            return start / named
    if named.startswith(("/", ".")):
        raise InputError(f"Its base model is not at {named}. Correct the path.", str(folder / ADAPTER_CONFIG))
    return named


def check_folder(folder: Path) -> None:
    if not weights_in(folder):
        inner = sorted(each.parent for each in folder.glob(f"*/*{CONFIG}") if weights_in(each.parent))
        advice = f" Name one inside it, such as {inner[0].name}, or all with `/*`." if inner else ""
        raise InputError(f"{folder} has no weights, such as model.safetensors.{advice}")
    if base_of(folder):
        return
    if not (folder / CONFIG).is_file():
        raise InputError(f"{folder} has no {CONFIG}. Save the model there with `save_pretrained`.")
    read_config(folder / CONFIG)
    # Transformers would make up an empty tokenizer, and the model would read nothing.
    if not any(name.startswith(("tokenizer.", "vocab.")) or name.endswith(".model") for name in files_in(folder)):
        raise InputError(f"{folder} has no tokenizer.json. Save the tokenizer there too.")


def can_convert(files: Files) -> bool:
    is_whole = ADAPTER_CONFIG not in files and all(name in files for name in CONVERTED_FILES)
    return is_whole and is_like_smollm2(read_config(files[CONFIG]))


def is_like_smollm2(config: Mapping[str, Any]) -> bool:
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    return (
        config.get("model_type") == "llama"
        and config.get("vocab_size") == _SMOLLM2_VOCABULARY
        and rope.get("rope_type", rope.get("type", "default")) == "default"
        and not any(map(config.get, ("attention_bias", "mlp_bias", "quantization_config")))
    )


def chat_template(files: Files) -> Any:
    if TEMPLATE_FILE in files:
        return files[TEMPLATE_FILE].read_text("utf-8")
    for name in ("chat_template.json", "tokenizer_config.json"):
        if name in files and (template := read_config(files[name]).get("chat_template")):
            return template
    return None


def folder_digest(folder: Path) -> str:
    """A digest of the contents, so that saving again changes nothing. It is cached until a file changes."""
    files = list(files_in(folder).values())
    base = base_of(folder)
    if isinstance(base, Path):
        files += files_in(base).values()
    states = []
    for file in files:
        status = file.stat()
        states.append((str(file), status.st_size, status.st_ctime_ns))
    cache_file = cache_dir() / "models" / "digests" / short_digest(repr(states))
    if cache_file.exists() and (known := cache_file.read_text()):
        return known
    hashes = []
    for file in files:
        with file.open("rb") as content:
            hashes.append(hashlib.file_digest(content, "sha256").hexdigest())
    digest = short_digest(" ".join(hashes))
    make_readable_folder(cache_file.parent)
    cache_file.write_text(digest)
    return digest
