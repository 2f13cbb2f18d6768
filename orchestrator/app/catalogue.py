"""Built-in, plug-in, stored and uploaded data sets, seen as one list."""

from dataclasses import dataclass
from typing import Any, Literal

from orchestrator.app.uploads import UPLOAD_PREFIX, Upload, delete_upload, list_uploads
from orchestrator.datasets.sources import is_built_in
from orchestrator.errors import NotFoundError
from orchestrator.model.source import SOURCES, Source
from orchestrator.store import datasets as store
from orchestrator.store.database import Connection
from orchestrator.units import counted, listing

Origin = Literal["built-in", "plug-in", "stored", "upload"]


@dataclass(frozen=True)
class DatasetSummary:
    source: str  # how a sweep names it
    title: str
    origin: Origin
    description: str
    stored: dict[str, Any] | None = None  # a stored data set's counts and times

    @property
    def is_read_only(self) -> bool:
        return self.origin in ("built-in", "plug-in")

    @property
    def has_contexts(self) -> bool:
        if is_built_in(self.source):
            return SOURCES[self.source].templates is not None
        return self.origin == "stored"


def list_datasets(db: Connection, *, uploads: bool = True) -> list[DatasetSummary]:
    """Each name once, as what a sweep would open: a stored data set hides any source but a built-in."""
    stored = {row["name"]: _of_stored(row) for row in store.list_datasets(db)}
    summaries = [_of_source(source) for name, source in SOURCES.items() if name not in stored]
    summaries += stored.values()
    if uploads:
        summaries += map(_of_upload, list_uploads())
    return summaries


def find_dataset(db: Connection, source: str) -> DatasetSummary:
    for summary in list_datasets(db):
        if summary.source == source:
            return summary
    raise NotFoundError(f"There is no data set named {source!r}.")


def sweeps_using(db: Connection, source: str) -> list[str]:
    """The names of the latest few sweeps that used the source."""
    query = """
        select name from sweeps where id in (select sweep_id from sweep_datasets where source = %s)
        order by updated_at desc limit 10"""
    return [row["name"] for row in db.execute(query, [source])]


def create_dataset(db: Connection, name: str, copy_of: str | None = None) -> DatasetSummary:
    if copy_of is None:
        store.create_dataset(db, name)
    else:
        store.copy_dataset(db, copy_of, name)
    return find_dataset(db, name)


def delete_dataset(db: Connection, source: str) -> None:
    """Delete a stored data set or an upload."""
    if source.startswith(UPLOAD_PREFIX):
        delete_upload(source)
    else:
        store.delete_dataset(db, source)


def _of_source(source: Source) -> DatasetSummary:
    origin: Origin = "built-in" if source.name in SOURCES.built_in else "plug-in"
    return DatasetSummary(source.name, source.name, origin, source.description)


def _of_stored(row: dict[str, Any]) -> DatasetSummary:
    description = f"{counted(row['contexts'], 'context')}, {counted(row['questions'], 'question')}"
    if row["k"]:
        description += f", k = {listing(row['k'])}"
    return DatasetSummary(row["name"], row["name"], "stored", description, row)


def _of_upload(upload: Upload) -> DatasetSummary:
    description = f"{max(upload.size // 1000, 1):,} kB, uploaded {upload.uploaded_at:%Y-%m-%d %H:%M} UTC"
    return DatasetSummary(upload.source, upload.name, "upload", description)
