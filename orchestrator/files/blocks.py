"""A file's bytes, a block at a time, as often as they are needed."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from orchestrator.errors import InputError, suggestion

BLOCK_BYTES = 2**16

Blocks = Callable[[], Iterator[bytes]]  # each call starts from the beginning


def memory_blocks(content: bytes) -> Blocks:
    return lambda: (content[start : start + BLOCK_BYTES] for start in range(0, len(content), BLOCK_BYTES))


def file_blocks(path: Path) -> Blocks:
    with _opened(path) as file:
        if not file.seekable():  # a pipe can be read only once
            return memory_blocks(file.read())
        first_seen = _version(file)

    def blocks() -> Iterator[bytes]:
        with _opened(path) as file:
            while True:
                block = file.read(BLOCK_BYTES)
                # Otherwise what was checked and hashed might not be what is read.
                if _version(file) != first_seen:
                    raise InputError("The file changed while it was read. Try again once it is saved.", str(path))
                if not block:
                    return
                yield block

    return blocks


def read_bytes(path: Path, *, max_bytes: int | None = None) -> bytes:
    with _opened(path) as file:
        content = file.read(-1 if max_bytes is None else max_bytes + 1)
    if max_bytes is not None and len(content) > max_bytes:
        raise InputError(f"The file is over the limit of {max_bytes:,} bytes for its kind.", str(path))
    return content


def neighbours(path: Path) -> list[str]:
    """The names in the folder where `path` would be."""
    try:
        return sorted(entry.name for entry in path.parent.iterdir())
    except (OSError, ValueError):
        return []


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    try:
        mode = path.stat().st_mode
        if not (stat.S_ISREG(mode) or stat.S_ISFIFO(mode)):
            raise InputError(f"This is a {'folder' if stat.S_ISDIR(mode) else 'device'}. Name a file.", str(path))
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        raise InputError(f"There is no such file.{suggestion(path.name, neighbours(path))}", str(path)) from None
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.", str(path)) from None
    except ValueError:
        raise InputError(f"{str(path)!r} cannot be the name of a file.") from None


def _version(file: BinaryIO) -> tuple[int, int]:
    status = os.fstat(file.fileno())
    return status.st_size, status.st_mtime_ns
