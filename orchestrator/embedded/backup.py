"""A backup of the embedded database, made by the pg_dump of the server that is running."""

import os
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from orchestrator.embedded import postgres
from orchestrator.embedded.children import bare_environment
from orchestrator.embedded.layout import make_private_folder
from orchestrator.errors import ServiceError
from orchestrator.paths import home_dir


def back_up(label: str) -> Path:
    """Write a complete backup and flush it to disk. The caller must make only one at a time."""
    folder = home_dir() / "backups"
    partial = folder / "partial"  # one name, so that what a killed command left is overwritten
    backup = folder / f"{label}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.dump"
    try:
        make_private_folder(folder)
        try:
            with partial.open("wb") as file:
                _dump_into(file)
                file.flush()
                os.fsync(file.fileno())
            partial.rename(backup)
        finally:
            partial.unlink(missing_ok=True)
        _sync_folder(folder)
    except OSError as error:
        raise ServiceError(
            f"Cannot write a backup in {folder}: {error.strerror}. Free some space or fix that, and try again."
        ) from error
    return backup


def _dump_into(file: BinaryIO) -> None:
    """Dump through a pipe, so that pg_dump ends if we are killed."""
    recipe = postgres.running_recipe()
    if recipe is None:
        raise ServiceError("Cannot make a backup: the embedded Postgres was stopped. Try again.")
    pg_dump = Path(recipe.command[0]).with_name("pg_dump")
    if not pg_dump.exists():
        raise ServiceError(f"Cannot make a backup: {pg_dump} is missing. Install that Postgres's client programs.")
    with subprocess.Popen(
        [pg_dump, "--format=custom", "--compress=1", recipe.url],
        env=bare_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        assert process.stdout and process.stderr
        shutil.copyfileobj(process.stdout, file)
        stderr = " ".join(process.stderr.read().decode(errors="replace").split())
    if process.returncode:
        reason = stderr or f"pg_dump ended with status {process.returncode}."
        raise ServiceError(f"Cannot make a backup: {reason}")


def _sync_folder(folder: Path) -> None:
    """Flush the folder, so that the backup's name survives a power failure, as the migration will."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
