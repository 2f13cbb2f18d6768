"""The release's schema, once migrated, is the one that schema.sql makes."""

import pytest

from orchestrator.store.database import connect_unchecked
from orchestrator.store.migration import migrate
from tests.release.catalogue import catalogue


@pytest.fixture
def released(empty_database_url, release):
    with connect_unchecked(empty_database_url) as db:
        db.execute((release.folder / "schema.sql").read_bytes())
        yield db


def test_migrations_arrive_at_the_schema_file(released, empty_database_url, release):
    assert migrate(released, empty_database_url) == release.schema_version
    migrated = catalogue(released)

    released.execute("drop schema public cascade; create schema public")
    assert migrate(released, empty_database_url) is None
    assert migrated == catalogue(released)


def test_a_migration_keeps_grants_on_the_views_and_users_own_views_on_them(released, empty_database_url):
    views = [row["viewname"] for row in released.execute("select viewname from pg_views where schemaname = 'public'")]
    released.execute("create schema mine")
    for view in views:
        released.execute(f"create view mine.{view} as select * from {view}")
        released.execute(f"grant select on {view} to pg_monitor")

    migrate(released, empty_database_url)

    for view in views:
        assert released.execute(f"select * from mine.{view}").fetchall() == []
        granted = released.execute("select where has_table_privilege('pg_monitor', %s, 'select')", [view])
        assert granted.rowcount == 1, view
