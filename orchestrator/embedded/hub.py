"""The child process that fetches or converts a model. Arguments: its repository or folder, GGUF file or "", and target.

Downloads go to the Hub's usual cache, which resumes them and shares them with other tools.
"""

import os
import shutil
import signal
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download, snapshot_download

from orchestrator.embedded.checkpoints import (
    ADAPTER_CONFIG,
    BASE_MODEL_MARK,
    CONFIG,
    SETTINGS,
    TEMPLATE_FILE,
    WEIGHTS,
    Files,
    base_of,
    can_convert,
    chat_template,
    check_folder,
    files_in,
    files_without_adapter,
    is_like_smollm2,
    read_config,
    weights_in,
)
from orchestrator.embedded.children import report_failure
from orchestrator.embedded.model_ids import folder_beside, parts_of
from orchestrator.embedded.transformers_server import require_installed
from orchestrator.errors import InputError


def link_download(repo: str, file: str, target: Path) -> None:
    # llama.cpp looks for a split model's other parts beside the first, whose link comes last and marks the end.
    for part in reversed(parts_of(file)):
        downloaded = hf_hub_download(repo, part)
        link = target.with_name(Path(part).name)
        link.unlink(missing_ok=True)
        link.symlink_to(Path(downloaded).absolute())


def download_checkpoint(repo: str) -> Path:
    folder = Path(snapshot_download(repo, allow_patterns=list(SETTINGS)))
    if not (folder / CONFIG).exists() and not (folder / ADAPTER_CONFIG).exists():
        raise InputError(f"It has no {CONFIG}. For a GGUF file, write owner/repo/file.gguf")
    if not (folder / CONFIG).exists() or not is_like_smollm2(read_config(folder / CONFIG)):
        require_installed(repo)  # before gigabytes are fetched in vain
    for pattern in WEIGHTS:
        if weights_in(Path(snapshot_download(repo, allow_patterns=pattern, ignore_patterns="*/*"))):
            break
    check_folder(folder)
    return folder


def checkpoint_files(source: str) -> dict[str, Path]:
    """`source` is a repository, or the absolute path of a folder. An adapter's files come with its base model's."""
    folder = Path(source) if Path(source).is_absolute() else download_checkpoint(source)
    base = base_of(folder)
    if base is None:
        return files_without_adapter(folder)
    require_installed(source)
    inherited = checkpoint_files(str(base))
    if ADAPTER_CONFIG in inherited:
        raise InputError(f"Its base model {base} is an adapter too. Merge that one first")
    own = files_in(folder)
    if chat_template(own):
        inherited.pop(TEMPLATE_FILE, None)  # it would win over one in the adapter's tokenizer_config.json
    return inherited | own


def prepare_checkpoint(source: str, target: Path) -> None:
    """Makes the GGUF file `target` if it can, and otherwise a folder of links for Transformers."""
    files = checkpoint_files(source)
    if not chat_template(files):
        target.with_name(BASE_MODEL_MARK).touch()
    if can_convert(files):
        _convert(source, files, target)
        return
    require_installed(source)
    links = folder_beside(target)
    shutil.rmtree(links, ignore_errors=True)
    links.mkdir()
    for name in sorted(files, key=lambda name: name == CONFIG):  # the config comes last and marks the end
        (links / name).symlink_to(files[name].absolute())


def _convert(source: str, files: Files, target: Path) -> None:
    from orchestrator.embedded.conversion import convert

    print(f"Converting {source} to GGUF", file=sys.stderr)
    partial = target.with_suffix(".partial")
    convert(source, files, partial)
    with partial.open("rb") as written:
        os.fsync(written.fileno())
    partial.replace(target)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    repo, file, target = sys.argv[1:]
    try:
        if file:
            link_download(repo, file, Path(target))
        else:
            prepare_checkpoint(repo, Path(target))
    except Exception as error:  # the Hub's client, its HTTP library and the disk each have errors of their own
        report_failure(error)
        sys.exit(1)


if __name__ == "__main__":
    main()
