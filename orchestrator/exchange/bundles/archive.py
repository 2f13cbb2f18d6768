"""The zip file and its manifest. Nothing is ever unpacked to disk, so no name in it is used as a path."""

import hashlib
import io
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, BinaryIO, TypeVar, cast

import orjson
from pydantic import BaseModel, ValidationError

from orchestrator.errors import InputError
from orchestrator.exchange.bundles.records import Record
from orchestrator.files.blocks import opened
from orchestrator.version import VERSION

FORMAT = "infersweep-bundle"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
README = "README.txt"
SWEEP_FILE = "sweep.yaml"
HEADER = "sweep.json"
SAMPLES = "samples.jsonl"
PROMPTS = "prompts.jsonl"
REPLIES = "replies.jsonl"
RESULTS = "results.jsonl"
REQUIRED = (SWEEP_FILE, HEADER, SAMPLES, PROMPTS, REPLIES, RESULTS)

MAX_FILES = 100
MAX_UNPACKED_BYTES = 50_000_000_000
FREE_UNPACKED_BYTES = 100_000_000
MAX_EXPANSION = 200  # beyond that size. Prompts shrink about thirtyfold, and a bomb a thousandfold.
MAX_LINE_BYTES = 20_000_000
MAX_DOCUMENT_BYTES = 2_000_000  # of a file that is read whole

_BLOCK_BYTES = 2**18
_LITTER = ("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError, OverflowError)

Model = TypeVar("Model", bound=BaseModel)
Contents = Mapping[str, Callable[[], Iterable[bytes]]]  # by file name, its lines


class _Version(Record):
    format: str = ""
    version: int = 0


class FileEntry(Record):
    sha256: str
    bytes: int
    required: bool = True  # a reader that does not know such a file must refuse the bundle


class Manifest(_Version):
    written_by: str
    files: dict[str, FileEntry]


def write_archive(file: BinaryIO, contents: Contents) -> None:
    """Write the zip file. Text that shrinks as a zip bomb does is left uncompressed, or it could not be opened."""
    for method in (zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED):
        file.seek(0)
        file.truncate()
        with zipfile.ZipFile(file, "w") as archive:
            files = {name: _write_member(archive, name, lines(), method) for name, lines in contents.items()}
            manifest = Manifest(format=FORMAT, version=FORMAT_VERSION, written_by=VERSION, files=files)
            _write_member(archive, MANIFEST, [as_document(manifest)], method)
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise InputError(f"This sweep is over a bundle's limit of {MAX_UNPACKED_BYTES:,} bytes. Use `export`.")
        if not _expands_too_far(unpacked, file.tell()):
            return


def as_document(record: BaseModel) -> bytes:
    return record.model_dump_json(indent=2).encode() + b"\n"


def _write_member(archive: zipfile.ZipFile, name: str, lines: Iterable[bytes], method: int) -> FileEntry:
    member = zipfile.ZipInfo(name)  # with no date, so that the same sweep gives the same bytes
    member.compress_type = method
    member.external_attr = (stat.S_IFREG | 0o644) << 16
    limit = MAX_LINE_BYTES if name.endswith(".jsonl") else MAX_DOCUMENT_BYTES
    digest = hashlib.sha256()
    with archive.open(member, "w", force_zip64=True) as packed:
        block = bytearray()
        for line in lines:
            if len(line) > limit:
                raise InputError(f"A part of {name} would be over a bundle's limit of {limit:,} bytes. Use `export`.")
            digest.update(line)
            block += line
            if len(block) >= _BLOCK_BYTES:
                packed.write(block)
                block.clear()
        packed.write(block)
    return FileEntry(sha256=digest.hexdigest(), bytes=member.file_size, required=name != README)


def _expands_too_far(unpacked: int, packed: int) -> bool:
    return unpacked > max(FREE_UNPACKED_BYTES, MAX_EXPANSION * packed)


class _ShortReads:
    """zipfile reads a list of files whole, and one of millions would take minutes and gigabytes."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self._name = file, name
        self.is_limited = True

    def read(self, size: int = -1) -> bytes:
        if self.is_limited and size > _BLOCK_BYTES:
            raise _too_many_files(self._name)
        return self._file.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


def _too_many_files(name: str) -> InputError:
    return InputError(f"This is over a bundle's limit of {MAX_FILES} files.", name)


@contextmanager
def open_archive(path: Path) -> Iterator["Archive"]:
    with opened(path) as file:
        guarded = _ShortReads(file, str(path))
        try:
            packed = zipfile.ZipFile(cast(IO[bytes], guarded))
        except (*_DAMAGE, ValueError):
            raise InputError("This is not a bundle: it is no zip file, or was cut short.", str(path)) from None
        guarded.is_limited = False
        with packed:
            yield Archive(str(path), packed, path.stat().st_size)


class Archive:
    def __init__(self, name: str, packed: zipfile.ZipFile, size: int) -> None:
        self.name, self._packed = name, packed
        self._check_limits(size)
        self._members = self._find_members()
        self.manifest = self._read_manifest()

    def where(self, file: str, line: int | None = None) -> str:
        return f"{self.name}: {file}" if line is None else f"{self.name}: {file}:{line}"

    def notes(self) -> Iterator[str]:
        for file in self._members:
            if file not in (*self.manifest.files, MANIFEST):
                yield f"{file} is not in the manifest, and was passed over."
            elif file not in (*REQUIRED, README, MANIFEST):
                yield f"{file} is from a newer release, and optional. Only its hash was checked."

    def altered_files(self) -> list[str]:
        """The files that are missing, or whose hash is not the manifest's."""
        return [file for file, entry in self.manifest.files.items() if self._hash(file) != entry.sha256]

    def text(self, file: str) -> bytes:
        if self._members[file].file_size > MAX_DOCUMENT_BYTES:
            raise InputError(f"This file is over the limit of {MAX_DOCUMENT_BYTES:,} bytes.", self.where(file))
        with self._open(file) as stream:
            return stream.read(MAX_DOCUMENT_BYTES)

    def document(self, file: str, model: type[Model]) -> Model:
        return self._parsed(self.text(file), model, file, None)

    def rows(self, file: str, model: type[Model]) -> Iterator[tuple[int, Model]]:
        """The rows of a file, each with its line number."""
        with self._open(file) as stream:
            for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_BYTES + 1), b""), 1):
                if len(line) > MAX_LINE_BYTES:
                    raise InputError(f"This is over the limit of {MAX_LINE_BYTES:,} bytes.", self.where(file, number))
                yield number, self._parsed(line, model, file, number)

    def _parsed(self, text: bytes, model: type[Model], file: str, line: int | None) -> Model:
        try:
            if b"\\u0000" in text and b"\\u0000" in text.replace(b"\\\\", b""):
                raise InputError("This holds a NUL character, which text never does.", self.where(file, line))
            return model.model_validate(orjson.loads(text))
        except orjson.JSONDecodeError as error:
            raise InputError(f"This is not JSON: {error.msg}.", self.where(file, line)) from None
        except ValidationError as failure:
            raise InputError(first_fault(failure), self.where(file, line)) from None

    @contextmanager
    def _open(self, file: str) -> Iterator[IO[bytes]]:
        """zipfile yields no more than the size that a member states, which `_check_limits` has seen."""
        try:
            with self._packed.open(self._members[file]) as stream:
                yield io.BufferedReader(cast(io.RawIOBase, stream), _BLOCK_BYTES)
        except _DAMAGE:
            raise InputError("The zip file is damaged here. Get another copy.", self.where(file)) from None

    def _hash(self, file: str) -> str | None:
        if file not in self._members:
            return None
        with self._open(file) as stream:
            return hashlib.file_digest(cast(io.BufferedReader, stream), "sha256").hexdigest()

    def _check_limits(self, size: int) -> None:
        members = self._packed.infolist()
        if len(members) > MAX_FILES:
            raise _too_many_files(self.name)
        unpacked = sum(member.file_size for member in members)
        if unpacked > MAX_UNPACKED_BYTES:
            raise InputError(f"Unpacked, this is over the limit of {MAX_UNPACKED_BYTES:,} bytes.", self.name)
        if _expands_too_far(unpacked, size):
            limit = f"{FREE_UNPACKED_BYTES:,} bytes and {MAX_EXPANSION} times its own size"
            raise InputError(f"Unpacked, this is over the limit of {limit}.", self.name)
        for member in members:
            path = PurePosixPath(member.filename.replace("\\", "/"))
            if path.is_absolute() or ".." in path.parts or stat.S_ISLNK(member.external_attr >> 16):
                raise InputError(f"{member.filename!r:.200} is a link or a path that leads out of it.", self.name)
            if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError("A bundle has no password, and no compression but deflate.", self.name)

    def _find_members(self) -> dict[str, zipfile.ZipInfo]:
        """The files by their names beside the manifest: a bundle that was unpacked and zipped again is in a folder."""
        members = [
            member
            for member in self._packed.infolist()
            if not member.filename.endswith("/") and set(member.filename.split("/")).isdisjoint(_LITTER)
        ]
        manifests = [member.filename for member in members if PurePosixPath(member.filename).name == MANIFEST]
        if not manifests:
            raise InputError(f"This is not a bundle: it has no {MANIFEST}.", self.name)
        folder = min(manifests, key=len).removesuffix(MANIFEST)
        found = {member.filename.removeprefix(folder): member for member in members}
        if len(found) < len(members) or MANIFEST not in found:
            raise InputError("Two files in it have the same name.", self.name)
        return found

    def _read_manifest(self) -> Manifest:
        stated = self.document(MANIFEST, _Version)
        if stated.format != FORMAT or stated.version < 1:
            raise InputError(f"This is not a bundle: its {MANIFEST} is another program's.", self.name)
        upgrade = "Upgrade infersweep to read it."
        if stated.version > FORMAT_VERSION:
            message = f"This bundle's format is version {stated.version}, newer than our {FORMAT_VERSION}."
            raise InputError(f"{message} {upgrade}", self.name)
        manifest = self.document(MANIFEST, Manifest)
        for file, entry in manifest.files.items():
            if entry.required and file not in (*REQUIRED, README):
                raise InputError(f"This bundle needs {file!r:.200}, from a newer release. {upgrade}", self.name)
        for file in REQUIRED:
            if file not in manifest.files or file not in self._members:
                raise InputError(f"This bundle lacks {file}. Get another copy.", self.name)
        return manifest


def first_fault(failure: ValidationError) -> str:
    fault = failure.errors(include_url=False, include_input=False)[0]
    message = fault["msg"].removeprefix("Value error, ").removesuffix(".")
    field = ".".join(map(str, fault["loc"]))
    return f"`{field:.200}`: {message}." if field else f"{message}."
