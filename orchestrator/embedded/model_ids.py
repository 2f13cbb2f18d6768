"""What a `local` model id means: a GGUF file on disk, one on the Hub, or a checkpoint in either place."""

import re
from dataclasses import dataclass
from pathlib import Path

from orchestrator.embedded.checkpoints import check_folder, folder_digest
from orchestrator.errors import InputError
from orchestrator.paths import is_path

DEFAULT_MODELS = {f"smollm2-{size.lower()}": f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M")}
_HUB_REPO = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_WITH_DIGEST = re.compile(r"(/.+)@([0-9a-f]{12})")
_HUB_FILE = re.compile(r"(\w[\w.-]*/\w[\w.-]*)/((?:\w[\w.+ -]*/)*\w[\w.+ -]*\.gguf)", re.ASCII | re.IGNORECASE)
_PART = re.compile(r"(.+)-\d{5}-of-(\d{5})\.gguf")
_LONGEST_ID = 4096  # characters
CONVERTED_ENDING = "-Q8_0.gguf"


@dataclass(frozen=True)
class HubModel:
    repo: str
    file: str | None  # None: the repository's checkpoint


@dataclass(frozen=True)
class Folder:
    """A checkpoint on disk. Its id holds the digest of its files, so a folder that has changed is another model."""

    path: Path
    digest: str

    def __str__(self) -> str:
        return f"{self.path}@{self.digest}"


def locate(model_id: str, base_dir: Path) -> Path | Folder | HubModel:
    if len(model_id) > _LONGEST_ID or "\0" in model_id:
        raise InputError(f"A local model's id has at most {_LONGEST_ID} characters, and no NUL.")
    if resolved := _WITH_DIGEST.fullmatch(model_id):
        return Folder(Path(resolved[1]), resolved[2])
    if not is_path(model_id) and not model_id.lower().endswith(".gguf"):
        if _HUB_REPO.fullmatch(model_id):
            return HubModel(model_id, None)
        raise InputError(
            f"'{model_id}' is not a model that `local` can serve. Give a checkpoint or a GGUF file, on disk (./folder, "
            "./model.gguf) or on the Hub (owner/repo, owner/repo/file.gguf)."
        )
    try:
        path = (base_dir / Path(model_id).expanduser()).absolute()
        if (on_hub := _HUB_FILE.fullmatch(model_id)) and not path.exists():
            return HubModel(on_hub[1], on_hub[2])
        if path.is_dir():
            check_folder(path)
            return Folder(path, folder_digest(path))
        check_gguf(path)
    except (OSError, RuntimeError) as error:  # RuntimeError: ~user of no such user
        raise InputError(f"Cannot read the model file '{model_id}': {error}.") from error
    return path


def check_gguf(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"There is no model file or folder at {path}. A path is relative to the file that names it.")
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise InputError(f"{path} is not a GGUF file. If it is a Git LFS pointer, download the file itself.")


def folder_beside(converted: Path) -> Path:
    """The folder that takes the place of the GGUF file for a checkpoint that we cannot convert."""
    return converted.with_name(converted.name.removesuffix(CONVERTED_ENDING))


def parts_of(file: str) -> list[str]:
    """Every file of a model that may be split, starting with the one that llama.cpp opens."""
    if split := _PART.fullmatch(file):
        return [f"{split[1]}-{number:05}-of-{split[2]}.gguf" for number in range(1, int(split[2]) + 1)] or [file]
    return [file]
