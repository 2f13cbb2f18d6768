"""The published CLUTRR test sets (Sinha et al. 2019, CC BY-NC 4.0), downloaded once and checked by their hash."""

import hashlib
import os
import tempfile
from pathlib import Path

from orchestrator.datasets.questions.dataset import question_datasets
from orchestrator.datasets.sample import Dataset
from orchestrator.datasets.selection import Selection
from orchestrator.errors import InputError, ServiceError, suggestion
from orchestrator.files.tables import DataFile
from orchestrator.paths import cache_dir

PUBLISHED_AT = (
    "https://raw.githubusercontent.com/kliang5/CLUTRR_huggingface_dataset/e5b496941e91abb7c319d2618a3ce96752bc4ab7"
)
DEFAULT_CONFIG = "gen_train23_test2to10"
SHA256_OF_CONFIG = {
    DEFAULT_CONFIG: "d49c7cbe4f575b48b279313e706ef43e127bfa85b0e860db94fdeb617aea07e9",
    "gen_train234_test2to10": "e139a9ebeece6901f0aa076dd6dd86ee9ff4a750473e3d477362b7f81da359cf",
    "rob_train_clean_23_test_all_23": "42435d393b75601d96e0acefb8cd1104b860161152d8675822274180da7b7f3f",
}
MAX_DOWNLOAD_BYTES = 50_000_000
TIMEOUT_S = 20


def open_clutrr(selection: Selection, seed: int) -> list[Dataset]:
    selection.allow_only(["tasks", "config"], "'clutrr'")
    config = selection.config or DEFAULT_CONFIG
    if config not in SHA256_OF_CONFIG:
        advice = suggestion(config, SHA256_OF_CONFIG) or f" There are: {', '.join(SHA256_OF_CONFIG)}."
        raise InputError(f"CLUTRR has no published set named '{config}'.{advice}")
    mirror = os.environ.get("INFERSWEEP_CLUTRR_URL") or PUBLISHED_AT
    kept = kept_path(config)
    content = fetch(f"{mirror.rstrip('/')}/{config}/test.csv", SHA256_OF_CONFIG[config], kept)
    return question_datasets(
        "clutrr", [DataFile(str(kept), content)], selection.model_copy(update={"config": None}), seed
    )


def kept_path(config: str) -> Path:
    return cache_dir() / "clutrr" / f"{config}.csv"


def fetch(url: str, sha256: str, kept: Path) -> bytes:
    """The content with that hash: from `kept` if it is there and whole, or else from `url`, and then kept."""
    try:
        if kept.is_file() and hashlib.sha256(content := kept.read_bytes()).hexdigest() == sha256:
            return content
        content = _download(url)
        if hashlib.sha256(content).hexdigest() != sha256:
            raise _unavailable(url, "what came is not the published file, as its SHA-256 differs")
        kept.parent.mkdir(parents=True, exist_ok=True)
        # Written aside and renamed, so that two commands at once never see half a file.
        with tempfile.TemporaryDirectory(dir=kept.parent) as aside:
            (Path(aside) / kept.name).write_bytes(content)
            (Path(aside) / kept.name).replace(kept)
    except OSError as error:
        raise ServiceError(
            f"Cannot keep CLUTRR at {kept}: {error.strerror}. Set INFERSWEEP_CACHE to a folder."
        ) from None
    return content


def _download(url: str) -> bytes:
    import httpx

    content = bytearray()
    try:
        # httpx reads HTTPS_PROXY, NO_PROXY and SSL_CERT_FILE.
        with httpx.stream("GET", url, timeout=TIMEOUT_S, follow_redirects=True) as response:
            if response.status_code != httpx.codes.OK:
                raise _unavailable(url, f"the server answered {response.status_code}")
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_DOWNLOAD_BYTES:
                    raise _unavailable(url, "what came is far larger than the published file")
    except (
        httpx.HTTPError,
        httpx.InvalidURL,
        ImportError,
        OSError,
        ValueError,
    ) as error:  # the last three: bad settings
        raise _unavailable(url, str(error).rstrip(".") or type(error).__name__) from None
    return bytes(content)


def _unavailable(url: str, reason: str) -> ServiceError:
    return ServiceError(
        f"Cannot download CLUTRR from {url}: {reason}. Behind a proxy, set HTTPS_PROXY. Offline, fetch that file "
        "elsewhere and point at it with `source: path/to/test.csv` (a folder of CLUTRR's task files works too)."
    )
