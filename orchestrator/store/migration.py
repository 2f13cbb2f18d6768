"""Brings a database to this program's schema version, in one transaction. The embedded one is backed up first."""

import sys
import time
from typing import Any

import psycopg

from orchestrator.embedded.backup import back_up
from orchestrator.embedded.postgres import is_embedded
from orchestrator.errors import ServiceError
from orchestrator.store.horizons import refit_stale
from orchestrator.store.schema import (
    SCHEMA_VERSION,
    migration_scripts,
    schema_script,
    stored_version,
    version_mismatch,
)

_Connection = psycopg.Connection[dict[str, Any]]

_CLIENTS_LEAVE_WITHIN_S = 3  # one that has just connected needs a moment to reach our lock
# Those that wait for this connection's locks are no danger: they will find the new version.
_OTHER_CLIENTS = """
    select application_name from pg_stat_activity
    where datname = current_database() and backend_type = 'client backend'
      and pid <> pg_backend_pid() and pg_backend_pid() <> all(pg_blocking_pids(pid))
"""


def migrate(db: _Connection, url: str) -> int | None:
    """Create or upgrade the schema. Returns the version that the database had, or None if it was empty."""
    with db.transaction():
        db.execute("select pg_advisory_xact_lock(hashtextextended('migrate', 0))")
        found = stored_version(db)
        if found is None:
            db.execute(schema_script())
        elif found > SCHEMA_VERSION:
            raise version_mismatch(found)
        elif found < SCHEMA_VERSION and is_embedded(url):
            _upgrade_embedded(db, found)
        elif found < SCHEMA_VERSION:
            _upgrade(db, found)
    return found


def _upgrade_embedded(db: _Connection, found: int) -> None:
    """Check that nothing else is connected, take a backup and upgrade. The user was not asked to do either."""
    _require_no_other_client(db, found)
    print(f"Backing up the database, to migrate it from schema version {found} to {SCHEMA_VERSION}.", file=sys.stderr)
    try:
        backup = back_up(f"schema-{found}")
    except ServiceError as error:
        raise _not_migrated(found, str(error)) from None
    # If this process is killed, the server gives up the statement in hand, and its locks with it.
    db.execute("set local client_connection_check_interval = '1s'")
    try:
        # From here on a client waits at its check of the version. The backup had to read this table first.
        db.execute("lock table schema_version")
        _require_no_other_client(db, found)
        _upgrade(db, found)
    except BaseException:
        backup.unlink()  # nothing was committed, and each later command would add another
        raise
    print(f"The backup is {backup}. docs/embedded.md says how to restore it.", file=sys.stderr)


def _upgrade(db: _Connection, found: int) -> None:
    scripts = migration_scripts(found)
    try:
        db.execute("update schema_version set version = %s", [SCHEMA_VERSION])
        for script in scripts:
            db.execute(script)
        refit_stale(db)
    except psycopg.Error as error:
        reason = " ".join(filter(None, [error.diag.message_primary or str(error), _detail(error)]))
        raise _not_migrated(found, f"Postgres says: {reason}") from None


def _detail(error: psycopg.Error) -> str:
    """Postgres's detail, which names what stands in the way, such as a user's own view on one of the tables."""
    detail = error.diag.message_detail
    return f"({detail})" if detail else ""


def _require_no_other_client(db: _Connection, found: int) -> None:
    """A worker of the earlier release would go on buying replies, and might be unable to store them."""
    deadline = time.monotonic() + _CLIENTS_LEAVE_WITHIN_S
    while True:
        db.execute("select pg_stat_clear_snapshot()")
        clients = db.execute(_OTHER_CLIENTS).fetchall()
        if not clients:
            return
        if time.monotonic() > deadline:
            break
        time.sleep(0.1)
    names = sorted({client["application_name"] or "unnamed" for client in clients})
    raise _not_migrated(
        found,
        f"It has {len(clients)} other connection(s): {', '.join(names)}. Stop any `orchestrator worker`, `serve` or "
        "`run` of the earlier release, close other clients such as psql, and try again.",
    )


def _not_migrated(found: int, reason: str) -> ServiceError:
    return ServiceError(
        f"The database was not migrated to schema version {SCHEMA_VERSION}, and is unchanged at {found}. {reason}"
    )
