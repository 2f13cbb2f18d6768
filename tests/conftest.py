"""Real Postgres and Redis, started as the product starts them, with a fresh database for each test."""

import itertools
import shutil
import tempfile
from contextlib import ExitStack

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from orchestrator.store.database import connect

_numbers = itertools.count()


@pytest.fixture(scope="session")
def services():
    from orchestrator.embedded.services import open_services, stop_services

    home = tempfile.mkdtemp(prefix="infersweep-test-")

    def enter_home(patch):
        patch.setenv("INFERSWEEP_HOME", home)
        patch.delenv("INFERSWEEP_DATABASE_URL", raising=False)
        patch.delenv("INFERSWEEP_REDIS_URL", raising=False)

    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            enter_home(patch)
            running = stack.enter_context(open_services())
        yield running
    with pytest.MonkeyPatch.context() as patch:
        enter_home(patch)
        stop_services()
    shutil.rmtree(home, ignore_errors=True)


@pytest.fixture
def empty_database_url(services):
    name = f"test_{next(_numbers)}"
    with psycopg.connect(services.database_url, autocommit=True) as admin:
        admin.execute(f"create database {name}")
    yield make_conninfo(services.database_url, dbname=name)
    with psycopg.connect(services.database_url, autocommit=True) as admin:
        admin.execute(f"drop database {name} with (force)")


@pytest.fixture
def database_url(empty_database_url):
    connect(empty_database_url).close()
    return empty_database_url


@pytest.fixture
def db(database_url):
    with connect(database_url) as connection:
        yield connection
