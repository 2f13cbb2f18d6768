"""Writing a sweep's bundle, checking one, and storing one."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from orchestrator.app.results import read_results
from orchestrator.errors import InfersweepError, InputError
from orchestrator.exchange.bundles.archive import first_fault, open_archive
from orchestrator.exchange.bundles.corrections import notes_of_corrections
from orchestrator.exchange.bundles.licences import licence_notes
from orchestrator.exchange.bundles.reading import Bundle
from orchestrator.exchange.bundles.storing import store_sweep
from orchestrator.exchange.bundles.verifying import Verification, verify
from orchestrator.exchange.bundles.writing import Bundled, write_bundle
from orchestrator.files.saving import draft_of
from orchestrator.store.database import Connection
from orchestrator.sweeps.names import Name
from orchestrator.units import listing


@dataclass(frozen=True)
class Imported:
    sweep: str
    jobs: int
    notes: list[str]


def bundle_sweep(db: Connection, name: str, path: Path) -> Bundled:
    if path.exists() and not path.is_file():
        raise InputError("A bundle is written to a file, such as sweep.zip.", str(path))
    with read_results(db, name) as results, draft_of(path) as file:
        return write_bundle(results, file)


def verify_bundle(path: Path) -> Verification:
    with open_archive(path) as archive:
        return verify(archive)


def import_bundle(database: Callable[[], Connection], path: Path, name: str | None = None) -> Imported:
    """Store a bundle after checking its hashes and the form of every row. Scores are stored as recorded."""
    with open_archive(path) as archive:
        altered = archive.altered_files()
        if altered:
            raise InfersweepError(
                f"{path}: Changed since it was written, so nothing was stored: {listing(altered)}. "
                "`orchestrator verify` names the rows that differ."
            )
        bundle = Bundle(archive)
        header = bundle.header
        if name is not None:
            header = header.model_copy(update={"name": checked_name(name)})
        entries = (entry for _, entry in bundle.entries())
        jobs = store_sweep(database(), header, bundle.spec, entries, file_name(path))
        notes = [*archive.notes(), *licence_notes(header.datasets), *notes_of_corrections(header)]
        notes.append("Its scores are stored as they were recorded. `orchestrator verify` checks them.")
        return Imported(header.name, jobs, notes)


def import_uploaded_bundle(db: Connection, content: bytes, name: str | None = None) -> Imported:
    with _uploaded(content) as path:
        return import_bundle(lambda: db, path, name)


def verify_uploaded_bundle(content: bytes) -> Verification:
    with _uploaded(content) as path:
        return verify_bundle(path)


@contextmanager
def _uploaded(content: bytes) -> Iterator[Path]:
    """The upload as a temporary file. Errors leave out its folder, which is of no use to a client."""
    with tempfile.TemporaryDirectory(prefix="infersweep-") as folder:
        path = Path(folder) / "bundle.zip"
        path.write_bytes(content)
        try:
            yield path
        except InfersweepError as error:
            error_type = type(error) if isinstance(error, InputError) else InputError
            raise error_type(str(error).replace(f"{folder}/", "")) from None


def checked_name(name: str) -> str:
    try:
        return TypeAdapter(Name).validate_python(name)
    except ValidationError as failure:
        raise InputError(first_fault(failure), "--name") from None


def file_name(path: Path) -> str:
    return path.name.encode(errors="replace").decode()
