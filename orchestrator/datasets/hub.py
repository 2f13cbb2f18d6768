"""`hf://datasets/OWNER/NAME[@REVISION][/PATH]`: a file or folder of a data set on the Hugging Face Hub."""

import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from orchestrator.datasets.shards import choose_shards
from orchestrator.errors import InputError, NotFoundError, ServiceError, one_line
from orchestrator.files.tables import SUFFIXES, stem_of

PREFIX = "hf://"

_ADDRESS = re.compile(
    r"hf://datasets/(?P<repo>[\w.-]+/[\w.-]+)(?:@(?P<revision>refs/convert/\w+|[^/]+))?(?:/(?P<path>.*))?"
)


class HubFiles(NamedTuple):
    name: str
    paths: list[Path]
    note: str


def download(address: str) -> HubFiles:
    """Fetch only the files that will be read, with the Hub's own cache and settings, such as HF_TOKEN."""
    from huggingface_hub import HfApi, errors

    parts = _ADDRESS.fullmatch(address)
    if parts is None or ".." in address.split("/"):
        raise InputError(f"Expected hf://datasets/OWNER/NAME, with any @REVISION and /PATH, but found '{address}'.")
    repo, path = parts["repo"], (parts["path"] or "").strip("/")
    revision = unquote(parts["revision"]) if parts["revision"] else None
    hub = HfApi()
    try:
        if PurePosixPath(path).suffix.lower() in SUFFIXES:
            name, wanted, note = stem_of(path), [path], ""
        else:
            folder = f"{path}/" if path else ""
            listed = hub.list_repo_files(repo, repo_type="dataset", revision=revision)
            inside = [each.removeprefix(folder) for each in listed if each.startswith(folder) and each[0] != "."]
            shards = choose_shards(inside, address)
            name = "-".join(part for part in (repo.partition("/")[2], *path.split("/")) if part not in ("", "data"))
            wanted, note = [folder + each for each in shards.paths], shards.note
        fetched = [hub.hf_hub_download(repo, each, repo_type="dataset", revision=revision) for each in wanted]
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, errors.RemoteEntryNotFoundError):
        advice = "Check the address. A private or gated data set needs HF_TOKEN."
        raise NotFoundError(f"The Hub has no '{address}' that you may read. {advice}") from None
    except InputError:
        raise
    except Exception as error:  # the client raises kinds of its own, and those of whichever HTTP library it uses
        advice = "Offline, download it elsewhere and name the file or folder."
        raise ServiceError(f"Cannot download {address}. {one_line(error).rstrip('.')}. {advice}") from None
    return HubFiles(name, [Path(str(each)) for each in fetched], note)
