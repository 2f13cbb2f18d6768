"""The child process that fetches a model. Arguments: the repository, its GGUF file or "", and where to put it.

Downloads go to the Hub's usual cache, which resumes them and shares them with other tools.
"""

import os
import signal
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

from orchestrator.embedded.children import report_failure
from orchestrator.embedded.model_ids import parts_of


def link_download(repo: str, file: str, target: Path) -> None:
    # llama.cpp looks for a split model's other parts beside the first, whose link comes last and marks the end.
    for part in reversed(parts_of(file)):
        downloaded, link = hf_hub_download(repo, part), target.with_name(Path(part).name)
        link.unlink(missing_ok=True)
        link.symlink_to(Path(downloaded).absolute())


def convert_download(repo: str, target: Path) -> None:
    from orchestrator.embedded.conversion import CHECKPOINT_FILES, convert

    files = {name: Path(hf_hub_download(repo, name)) for name in CHECKPOINT_FILES}
    print(f"Converting {repo} to GGUF", file=sys.stderr)
    partial = target.with_suffix(".partial")
    convert(repo, files, partial)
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
            convert_download(repo, Path(target))
    except Exception as error:  # the Hub's client, its HTTP library and the disk each have errors of their own
        report_failure(error)
        sys.exit(1)


if __name__ == "__main__":
    main()
