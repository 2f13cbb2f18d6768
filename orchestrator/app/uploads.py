"""Uploaded files. They are kept, so that a sweep over one can be enqueued again, and named by id, never by path."""

import hashlib
import re
import shutil
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from orchestrator.datasets.sources import STORED_NAME, found_file
from orchestrator.errors import InputError, NotFoundError
from orchestrator.files.rows import ExpectedColumns
from orchestrator.files.saving import save
from orchestrator.files.tables import SUFFIXES, DataFile
from orchestrator.model.options import Selection
from orchestrator.model.source import SOURCES
from orchestrator.paths import home_dir

MAX_UPLOAD_BYTES = 50_000_000
UPLOAD_PREFIX = "upload:"

_ID_CHARACTERS = 16
_STEM_CHARACTERS = 60
_FOLDER_PREFIX = "upload."  # no stored data set has a dot in its name, so none can be taken for such a folder


@dataclass(frozen=True)
class Upload:
    source: str  # how a client names it
    name: str
    size: int
    uploaded_at: datetime


def web_dir() -> Path:
    return home_dir() / "web"


def uploads_dir() -> Path:
    return web_dir() / "uploads"


def keep_upload(name: str, content: bytes, *, unmapped: bool = False) -> Upload:
    """A file that cannot be read as a data set is refused, and not kept. With `unmapped`, any table is kept."""
    name = plain_file_name(name)
    file, selection = DataFile(name, content), Selection(source=name, limit=1)
    try:
        found = found_file(file, selection)
        found.open(found.checked(selection), 0)
    except InputError:
        if not unmapped or len(_headings(file)) < 2:
            raise
    digest = hashlib.sha256(name.encode() + b"\0" + content).hexdigest()[:_ID_CHARACTERS]
    path = uploads_dir() / f"{_FOLDER_PREFIX}{digest}" / name
    save(path, [content])
    return _upload(path)


def headings_of(source: str) -> list[str]:
    """The columns of an upload, for a form that says which holds what."""
    return _headings(read_upload(upload_path(source)))


def _headings(file: DataFile) -> list[str]:
    try:
        return list(file.table(ExpectedColumns(known=(), missing=lambda columns: (), advice="")).columns)
    except InputError:
        return []


def list_uploads() -> list[Upload]:
    """The uploads, newest first."""
    found = map(_upload, uploads_dir().glob(f"{_FOLDER_PREFIX}*/[!.]*"))
    return sorted(found, key=lambda upload: upload.uploaded_at, reverse=True)


def upload_path(source: str) -> Path:
    digest = source.removeprefix(UPLOAD_PREFIX)
    if re.fullmatch(f"[0-9a-f]{{{_ID_CHARACTERS}}}", digest):
        for path in uploads_dir().glob(f"{_FOLDER_PREFIX}{digest}/[!.]*"):
            return path
    raise NotFoundError(f"There is no upload named {source!r}. Upload the file again.")


def delete_upload(source: str) -> None:
    shutil.rmtree(upload_path(source).parent)


def plain_file_name(name: str) -> str:
    stem, dot, ending = re.split(r"[/\\]", name)[-1].rpartition(".")
    if (dot + ending).lower() not in SUFFIXES:
        raise InputError(f"A file's name must end in one of {', '.join(SUFFIXES)}.")
    stem = re.sub(r"[^\w.-]+", "-", stem).strip(".-")[:_STEM_CHARACTERS]
    return f"{stem or 'upload'}.{ending.lower()}"


def located(source: str) -> str:
    """A client's source as a sweep names it, relative to the folder of uploads."""
    if source.startswith(UPLOAD_PREFIX):
        return upload_path(source).relative_to(uploads_dir()).as_posix()
    if source not in SOURCES and not STORED_NAME.fullmatch(source):
        raise InputError("A source is a built-in, a stored data set or an upload. To use a file, upload it first.")
    return source


def as_offered(located_source: str) -> str:
    """The reverse of `located`."""
    if uploaded_name(located_source):
        return UPLOAD_PREFIX + PurePosixPath(located_source).parent.name.removeprefix(_FOLDER_PREFIX)
    return located_source


def uploaded_name(located_source: str) -> str | None:
    """The name of the file, if a sweep's source is an upload."""
    path = PurePosixPath(located_source)
    return path.name if str(path.parent).startswith(_FOLDER_PREFIX) else None


def read_upload(path: Path) -> DataFile:
    """Read an upload. Messages call it by its name alone: a client has no use for where the server keeps it."""
    if not path.is_file():
        raise NotFoundError("There is no such upload. Upload the file again.", path.name)
    return replace(DataFile.read(path), name=path.name)


def _upload(path: Path) -> Upload:
    status = path.stat()
    source = UPLOAD_PREFIX + path.parent.name.removeprefix(_FOLDER_PREFIX)
    return Upload(source, path.name, status.st_size, datetime.fromtimestamp(status.st_mtime, UTC))
