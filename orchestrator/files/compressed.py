"""gzip, round any other format."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

from orchestrator.errors import InputError
from orchestrator.files.blocks import Opener, blocks

SIGNATURE = b"\x1f\x8b"
FREE_UNPACKED_BYTES = 200_000_000
MAX_EXPANSION = 100  # beyond that size. Text shrinks about fivefold.


def unpacking(packed: Opener, name: str) -> Opener:
    """An opener of the unpacked bytes. It reads them all once first, to refuse a damaged or huge file early."""

    @contextmanager
    def unpacked() -> Iterator[BinaryIO]:
        with packed() as file:
            try:
                yield cast(BinaryIO, gzip.GzipFile(fileobj=file))
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                message = f"The gzip file is damaged or cut short: {error}. Download or pack it again."
                raise InputError(message, name) from None

    packed_bytes = sum(map(len, blocks(packed)))
    size = 0
    for block in blocks(unpacked):
        size += len(block)
        check_expansion(size, packed_bytes, name)
    return unpacked


def check_expansion(unpacked_bytes: int, packed_bytes: int, name: str) -> None:
    if unpacked_bytes > max(FREE_UNPACKED_BYTES, MAX_EXPANSION * packed_bytes):
        limit = f"{FREE_UNPACKED_BYTES:,} bytes and {MAX_EXPANSION} times its own size"
        raise InputError(f"Unpacked, the file is over the limit of {limit}. Save it without compression.", name)
