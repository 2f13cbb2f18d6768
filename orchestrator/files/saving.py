"""Files that appear whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from orchestrator.errors import InputError


def save(path: Path, chunks: Iterable[bytes]) -> None:
    with draft_of(path) as file:
        file.writelines(chunks)


@contextmanager
def draft_of(path: Path) -> Iterator[BinaryIO]:
    """A file that replaces `path` if the block ends well. A pipe or a device is written to directly."""
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{uuid4().hex}.part")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write here: {error.strerror}. Choose another path.", str(path)) from None
