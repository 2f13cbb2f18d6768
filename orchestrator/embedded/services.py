"""Postgres and Redis for a command: the deployment's where their URLs are set, else our own."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from orchestrator.embedded import leases, llama, postgres, redis
from orchestrator.embedded.layout import Slot, run_folder, short_digest
from orchestrator.errors import ServiceError

DATABASE_URL_VARIABLE = "INFERSWEEP_DATABASE_URL"
REDIS_URL_VARIABLE = "INFERSWEEP_REDIS_URL"


@dataclass(frozen=True)
class Services:
    database_url: str
    redis_url: str
    embedded: bool  # at least one of the two is ours


@contextmanager
def open_services() -> Iterator[Services]:
    """Start whichever of the two has no URL set, if it is not running, and hold it for the block."""
    database_url, redis_url = os.environ.get(DATABASE_URL_VARIABLE), os.environ.get(REDIS_URL_VARIABLE)
    if database_url and redis_url:
        yield Services(database_url, redis_url, embedded=False)
        return
    redis_name = _redis_name(database_url)
    wanted: dict[str, leases.Prepare] = {}
    if not database_url:
        wanted["postgres"] = postgres.prepare
    if not redis_url:
        wanted[redis_name] = redis.prepare
    with leases.lease(wanted) as recipes:
        yield Services(database_url or recipes["postgres"].url, redis_url or recipes[redis_name].url, embedded=True)


def stop_services() -> bool:
    """Stop the embedded Postgres, Redis and model servers at once. False if none was running."""
    try:
        return leases.stop_all()
    except OSError as error:
        raise ServiceError(f"Cannot stop the embedded services: {error}. Run as the user who started them.") from error


def describe() -> list[tuple[str, str]]:
    """What is or would be used, and where. Starts nothing, and shows no password."""
    try:
        return list(_description())
    except OSError as error:
        raise ServiceError(f"Cannot read the embedded services' files: {error}. Check INFERSWEEP_HOME.") from error


def _description() -> Iterator[tuple[str, str]]:
    database_url, redis_url = os.environ.get(DATABASE_URL_VARIABLE), os.environ.get(REDIS_URL_VARIABLE)
    run, running, redis_name = run_folder(), leases.running(), _redis_name(database_url)

    def state(name: str) -> str:
        return "embedded, running" if name in running else "embedded, starts when needed"

    if database_url:
        yield "Postgres", f"{_without_password(database_url)} (from {DATABASE_URL_VARIABLE})"
    else:
        yield "Postgres", f"{state('postgres')}; {postgres.program_description()}"
        yield "Postgres data", str(postgres.data_folder())
        yield "Postgres URL", postgres.url(Slot(run / "postgres"))
    if redis_url:
        yield "Redis", f"{_without_password(redis_url)} (from {REDIS_URL_VARIABLE})"
    else:
        yield "Redis", f"{state(redis_name)}; {redis.program_description()}"
        yield "Redis URL", redis.url(Slot(run / redis_name))
    if database_url and not redis_url:
        yield "Note", f"Workers on other machines need one Redis in common: set {REDIS_URL_VARIABLE} too."
    yield "llama.cpp", llama.program_description()
    for name, recipe in sorted(running.items()):
        if recipe.protocol == "llama":
            yield "Model server", f"{name} at {recipe.url}"
        elif recipe.protocol == "transformers":
            yield "Model server", f"{name} at {recipe.address}"
    if running or not (database_url and redis_url):
        yield "Logs", str(run)


def _redis_name(database_url: str | None) -> str:
    """Queues hold job ids, which mean something in one database only, so each database gets a Redis of its own."""
    return f"redis-{short_digest(database_url)}" if database_url else "redis"


def _without_password(url: str) -> str:
    url = re.sub(r"(password\s*=\s*)('(?:\\.|[^'])*'|[^&\s]*)", r"\1***", url)
    return re.sub(r"(://[^:/@]*:).*@", r"\1***@", url)
