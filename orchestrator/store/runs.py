"""Fresh runs. The latest has the sweep's name, and each earlier one that name with its date."""

from datetime import UTC, datetime, timedelta

from psycopg.types.json import Json

from orchestrator.store import control
from orchestrator.store.database import Connection
from orchestrator.sweeps.names import MAX_NAME_CHARACTERS

# A job that is retried should carry on, but the next night's should not mix its replies with these.
_CARRIED_ON_FOR = timedelta(hours=12)

_LATEST = """
    select spec, created_at, now() - created_at as age, run_of is not null as is_fresh, c.state, c.partial
    from sweeps join sweep_coverage c on sweep = name where name = %s
"""


def archive_latest(db: Connection, name: str) -> str | None:
    """Frees the name for a new run, unless a fresh one is to be carried on. Returns what to tell the user."""
    with control.sweep_lock(db, name), db.transaction():
        latest = db.execute(_LATEST, [name]).fetchone()
        if latest is None:
            return None
        began = latest["created_at"].astimezone(UTC)
        is_open = latest["partial"] and latest["state"] != "cancelled"
        if is_open and latest["is_fresh"] and latest["age"] < _CARRIED_ON_FOR:
            return f"Carrying on with the unfinished fresh run of {began:%Y-%m-%d %H:%M} UTC."
        if is_open:
            control.pause(db, name)
        dated = _dated_name(name, began, taken=set(control.sweep_names(db)))
        spec = Json(latest["spec"] | {"name": dated})  # from which it is bundled, and extended in the web app
        db.execute("update sweeps set name = %s, spec = %s, run_of = name where name = %s", [dated, spec, name])
    if is_open:
        return f"The earlier run is kept as {dated}. It was unfinished, and is paused."
    return f"The earlier run is kept as {dated}."


def _dated_name(name: str, began: datetime, taken: set[str]) -> str:
    """NAME@DATE, with a number after it if that is taken. A long name is shortened to make room."""
    date = f"@{began:%Y-%m-%dT%H%M}"
    suffix, number = date, 1
    while True:
        dated = name[: MAX_NAME_CHARACTERS - len(suffix)] + suffix
        if dated not in taken:
            return dated
        number += 1
        suffix = f"{date}-{number}"


def mark_fresh(db: Connection, name: str) -> None:
    """Mark the run as fresh, so that it takes no stored reply even if it is carried on without `--fresh`."""
    db.execute("update sweeps set run_of = name where name = %s", [name])
