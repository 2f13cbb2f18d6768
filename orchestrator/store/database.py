"""Connections to Postgres."""

from collections.abc import Callable
from typing import Any, TypeVar

import orjson
import psycopg
from psycopg.rows import dict_row
from psycopg.types.json import set_json_loads

from orchestrator.embedded.postgres import DISK_IS_FULL, full_disk, is_embedded
from orchestrator.errors import InfersweepError, ServiceError, UnreachableError
from orchestrator.store.migration import migrate
from orchestrator.store.schema import SCHEMA_VERSION, stored_version, version_mismatch

Row = dict[str, Any]
Connection = psycopg.Connection[Row]
Result = TypeVar("Result")

# A peer that vanished is noticed in seconds, not after the kernel's quarter of an hour.
_NETWORK: dict[str, Any] = {
    "connect_timeout": 10,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 15_000,
}

_POOLER_PROBES = 2
_BY_INDEX = dict.fromkeys(["enable_seqscan", "enable_bitmapscan", "enable_mergejoin", "enable_hashjoin"], "off")

# An error while connecting has no SQLSTATE, only the system's words.
_NO_ROOM = ("No space left on device", "Disk quota exceeded")

_with_own_sessions: set[str] = set()  # URLs that have been checked


def connect(url: str) -> Connection:
    """An autocommit connection to a database of this version.

    An empty database is given the schema, and the embedded one is migrated. Any other is for its owner to migrate.
    """
    db = connect_unchecked(url)
    try:
        found = stored_version(db)
        if found is None or (found < SCHEMA_VERSION and is_embedded(url)):
            migrate(db, url)
        elif found != SCHEMA_VERSION:
            raise version_mismatch(found)
    except BaseException:
        db.close()
        raise
    return db


def connect_unchecked(url: str) -> Connection:
    db = _open(url)
    # A pooler makes up the process id that it gives a client.
    if url not in _with_own_sessions and _server_process(db) != db.info.backend_pid and _shares_sessions(db, url):
        db.close()
        raise ServiceError(
            "INFERSWEEP_DATABASE_URL leads to a pooler, such as PgBouncer, that shares sessions between transactions. "
            "infersweep's locks and settings need a session of their own. Connect to Postgres itself, or use "
            "`pool_mode = session`."
        )
    _with_own_sessions.add(url)
    set_json_loads(orjson.loads, db)
    db.execute("set jit = off")
    return db


def _shares_sessions(db: Connection, url: str) -> bool:
    """Whether a pooler gives one server process to two clients, or two to one."""
    with _open(url) as other:
        ours, theirs = {_server_process(db)}, set()
        for _ in range(_POOLER_PROBES):
            theirs.add(_server_process(other))
            ours.add(_server_process(db))
    return len(ours) > 1 or not ours.isdisjoint(theirs)


def _server_process(db: Connection) -> int:
    return int(one_row(db.execute("select pg_backend_pid() as pid", prepare=False))["pid"])


def _open(url: str) -> Connection:
    try:
        return psycopg.connect(url, autocommit=True, row_factory=dict_row, client_encoding="utf8", **_NETWORK)
    except psycopg.OperationalError as error:
        raise UnreachableError(describe_outage(error)) from None
    except psycopg.ProgrammingError:  # its message quotes the URL, password and all
        raise ServiceError("Cannot reach Postgres: INFERSWEEP_DATABASE_URL is not a postgresql:// URL.") from None


def prepare_to_repeat(db: Connection, **further_settings: str) -> None:
    """Tune a connection that runs the same small queries many times a second, where planning is the main cost."""
    _set(db, _BY_INDEX | {"plan_cache_mode": "force_generic_plan"} | further_settings, in_this_transaction=False)


def prefer_indexes(db: Connection, *, in_this_transaction: bool = False) -> None:
    """Make Postgres use indexes for queries of a few rows, since tables here outgrow their statistics."""
    _set(db, _BY_INDEX, in_this_transaction)


def _set(db: Connection, settings: dict[str, str], in_this_transaction: bool) -> None:
    db.execute(
        "select set_config(name, value, %s) from unnest(%s::text[], %s::text[]) as settings (name, value)",
        [in_this_transaction, list(settings), list(settings.values())],
    )


def in_one_trip(db: Connection, work: Callable[[], Result]) -> Result:
    """As `in_transaction`, with all statements sent together. Their rows can be read only once it has returned."""
    while True:
        try:
            with db.pipeline():
                return work()
        except psycopg.errors.DeadlockDetected:
            continue


def in_transaction(db: Connection, work: Callable[[], Result]) -> Result:
    """Run `work` in a transaction, and again after a deadlock: writers meet the same jobs in different orders."""
    while True:
        try:
            with db.transaction():
                return work()
        except psycopg.errors.DeadlockDetected:
            continue


def one_row(cursor: psycopg.Cursor[Row]) -> Row:
    (row,) = cursor.fetchall()
    return row


def describe_outage(error: BaseException) -> str:
    """Why Postgres cannot be used just now, for a message or a log. An error of ours already says why."""
    cause = first_line(error)
    if isinstance(error, InfersweepError):
        return cause
    headline = "Cannot reach Postgres" if _is_cut_off(error) else "Postgres failed"
    return _blame_the_disk(error) or f"{headline}: {cause}"


def describe_failure(error: psycopg.Error, advice: str) -> str:
    """The message for a command or a request that gives up. A full disk has advice of its own."""
    return _blame_the_disk(error) or f"Postgres failed: {first_line(error).rstrip('.')}. {advice}"


def _blame_the_disk(error: BaseException) -> str | None:
    if isinstance(error, psycopg.errors.DiskFull) or any(words in str(error) for words in _NO_ROOM):
        return full_disk() or f"{DISK_IS_FULL}: {first_line(error)}. Make room on it. What was stored is kept."
    # Without room for its write-ahead log Postgres stops, and most clients see only a broken connection.
    return full_disk() if _is_cut_off(error) else None


def _is_cut_off(error: BaseException) -> bool:
    """Whether the cause is a broken connection or a shutdown, and not a statement that was refused."""
    state = getattr(error, "sqlstate", None)
    return state is None or state.startswith(("08", "57P"))


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
