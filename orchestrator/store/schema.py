"""The schema's version, and the SQL that makes the schema or brings an older one up to date."""

from pathlib import Path
from typing import Any

import psycopg

from orchestrator.errors import ServiceError

SCHEMA_VERSION = 3

_MIGRATIONS = Path(__file__).with_name("migrations")  # N.sql takes the tables from version N - 1 to N
_DEFINITIONS_MARKER = b"\n-- Functions, triggers and views ==="


def stored_version(db: psycopg.Connection[dict[str, Any]]) -> int | None:
    """The database's schema version, or None if it is empty."""
    # A query on the catalogue sees what another process has just committed; to_regclass may not.
    found = "select from pg_tables where tablename = 'schema_version' and schemaname = any(current_schemas(false))"
    if not db.execute(found).rowcount:
        return None
    (row,) = db.execute("select version from schema_version").fetchall()
    return int(row["version"])


def schema_script() -> bytes:
    in_wheel = Path(__file__).with_name("schema.sql")
    if in_wheel.exists():
        return in_wheel.read_bytes()
    return (Path(__file__).parents[2] / "schema.sql").read_bytes()


def migration_scripts(found: int) -> list[bytes]:
    """Each later version's changes to the tables, and then all of today's functions, triggers and views."""
    paths = [_MIGRATIONS / f"{version}.sql" for version in range(found + 1, SCHEMA_VERSION + 1)]
    if not all(path.exists() for path in paths):
        raise ServiceError(f"No release of infersweep wrote schema version {found}; it cannot be migrated.")
    schema = schema_script()
    definitions = schema[schema.index(_DEFINITIONS_MARKER) :]
    return [*(path.read_bytes() for path in paths), definitions]


def version_mismatch(found: int) -> ServiceError:
    remedy = "Run `pip install --upgrade infersweep`."
    if found < SCHEMA_VERSION:
        remedy = "Stop its workers and web app, and back it up. Then run `orchestrator migrate`."
    return ServiceError(f"The database has schema version {found}, and this program needs {SCHEMA_VERSION}. {remedy}")
