"""More records than memory should hold, kept in an anonymous temporary file."""

import marshal
import os
import struct
import tempfile
import weakref
from collections.abc import Callable, Iterator
from typing import IO, Any, Generic, TypeVar

from orchestrator.errors import ServiceError

T = TypeVar("T")

_SIZE = struct.Struct("<Q")
_BLOCK_BYTES = 2**17
_USUAL_RECORD_BYTES = 2048


class Spool(Generic[T]):
    """Tuples of plain values go in, and come out through `make`. Once it is filled, any thread may read it.

    A spool of less than a block never touches the disk. `marshal` is safe here: it reads only what it wrote.
    """

    def __init__(self, make: Callable[..., T]) -> None:
        self._make = make
        self._file: IO[bytes] | None = None
        self._written = 0
        self._unwritten = bytearray()
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def append(self, fields: tuple[Any, ...]) -> int:
        """Add a record, and return the place from which `at` reads it."""
        place = self._written + len(self._unwritten)
        record = marshal.dumps(tuple(fields))
        self._unwritten += _SIZE.pack(len(record)) + record
        self._count += 1
        if len(self._unwritten) >= _BLOCK_BYTES:
            self._write()
        return place

    def at(self, place: int) -> T:
        return self._make(*marshal.loads(self._read(place, _USUAL_RECORD_BYTES)[_SIZE.size :]))

    def __iter__(self) -> Iterator[T]:
        place = 0
        while place < self._written + len(self._unwritten):
            block, start = self._read(place, _BLOCK_BYTES), 0
            while start + _SIZE.size < len(block):
                body = start + _SIZE.size
                end = body + _SIZE.unpack_from(block, start)[0]
                if end > len(block):
                    break
                yield self._make(*marshal.loads(block[body:end]))
                start = end
            place += start

    def _read(self, place: int, size: int) -> bytes:
        """About `size` bytes, and always the whole of the record at `place`."""
        block = self._bytes(place, size)
        needed = _SIZE.size + _SIZE.unpack_from(block)[0]
        return block if needed <= len(block) else self._bytes(place, needed)

    def _bytes(self, place: int, size: int) -> bytes:
        if self._file and place < self._written:
            return os.pread(self._file.fileno(), size, place)
        start = place - self._written
        return bytes(self._unwritten[start : start + size])

    def _write(self) -> None:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115  # closed with the spool
                weakref.finalize(self, self._file.close)
            while self._unwritten:
                done = self._file.write(self._unwritten)
                self._written += done
                del self._unwritten[:done]
        except OSError as error:
            raise ServiceError(
                f"Cannot keep a large file's rows in a temporary file: {error.strerror}. "
                "Set TMPDIR to a folder with room for three times the file's size."
            ) from None
