"""How the release's database comes to this version: by itself if it is the embedded one, else by `migrate`."""

import resource
import subprocess
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from orchestrator.embedded import postgres
from orchestrator.embedded.services import open_services, stop_services
from orchestrator.store.database import connect_unchecked
from orchestrator.store.schema import SCHEMA_VERSION
from tests.release.catalogue import catalogue
from tests.release.outputs import differences, parsed_output, released
from tests.release.releases import LATEST
from tests.release.workspace import Workspace
from tests.support import wait_until

WAS = LATEST.schema_version


@pytest.fixture(scope="module")
def home(tmp_path_factory, stand_in):
    workspace = Workspace(tmp_path_factory.mktemp("embedded"), stand_in)
    try:
        with ExitStack() as stack:
            with workspace.entered():
                workspace.database_url = stack.enter_context(open_services()).database_url
            yield workspace
    finally:
        with workspace.entered():
            stop_services()


@pytest.fixture
def embedded(home):
    """An embedded database as the release left it."""
    home.query("drop schema public cascade; create schema public")
    home.load_dump()
    for path in backups(home):
        path.unlink()
    return home


def backups(workspace):
    return sorted(workspace.folder.glob("home/backups/*"))


def version(workspace):
    return workspace.query("select version from schema_version")[0]["version"]


def contents(workspace):
    """The schema, and every row of every table."""
    with connect_unchecked(workspace.database_url) as db:
        found = catalogue(db)
        del found["view account_status"]  # a restore gives its subqueries other aliases
        for row in db.execute("select tablename from pg_tables where schemaname = 'public'").fetchall():
            found[row["tablename"]] = db.execute(f"select t::text from {row['tablename']} t order by 1").fetchall()
    return found


def assert_opens_as_released(workspace):
    command = "results finished --json"
    assert list(differences(released("stored", workspace.release)[command], parsed_output(workspace, command))) == []


def waiting_for_locks(workspace):
    waiting = "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"
    return len(workspace.query(waiting))


@pytest.mark.parametrize("command", ["status", "migrate"])
def test_the_embedded_database_is_backed_up_and_migrated_once(embedded, command):
    told = embedded.run(command).stderr
    (backup,) = backups(embedded)
    assert str(backup) in told
    assert backup.parent.stat().st_mode & 0o777 == 0o700
    assert version(embedded) == SCHEMA_VERSION
    assert_opens_as_released(embedded)
    embedded.output(command)
    assert backups(embedded) == [backup]


def test_a_worker_migrates_it_too(embedded):
    with embedded.serving("worker --metrics-port"):
        assert (version(embedded), len(backups(embedded))) == (SCHEMA_VERSION, 1)


def test_the_backup_restores_as_the_manual_says(embedded):
    before = contents(embedded)
    embedded.output("delete finished --yes")
    assert contents(embedded) != before

    with embedded.entered():
        pg_restore = Path(postgres.running_recipe().command[0]).with_name("pg_restore")
    options = [
        "--clean",
        "--if-exists",
        "--create",
        "--exit-on-error",
        "--dbname",
        f"{embedded.database_url}&dbname=postgres",
    ]
    subprocess.run([pg_restore, *options, *backups(embedded)], check=True)
    assert contents(embedded) == before
    assert_opens_as_released(embedded)


def test_a_backup_that_cannot_be_written_stops_the_migration(embedded):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    before = contents(embedded)
    told = embedded.run("status", expect=1, preexec_fn=fill_the_disk).stderr
    assert f"is unchanged at {WAS}. Cannot write a backup in" in told
    assert (backups(embedded), contents(embedded)) == ([], before)


def test_a_pg_dump_that_fails_stops_the_migration(embedded):
    embedded.query("create table damaged as select 1 as one")
    embedded.query("checkpoint")  # one that came later would miss the file, and stop the server
    (damaged,) = embedded.query("select pg_relation_filepath('damaged') as path")
    (embedded.folder / "home/postgres/data" / damaged["path"]).unlink()
    told = embedded.run("status", expect=1).stderr
    assert f"is unchanged at {WAS}. Cannot make a backup: pg_dump:" in told
    assert (version(embedded), backups(embedded)) == (WAS, [])


def test_two_commands_at_once_make_one_backup_and_one_migration(embedded):
    with ExitStack() as stack:
        with psycopg.connect(embedded.database_url) as gate:
            gate.execute("select pg_advisory_xact_lock(hashtextextended('migrate', 0))")
            commands = [stack.enter_context(embedded.started(command)) for command in ("status", "accounts")]
            wait_until(lambda: waiting_for_locks(embedded) == 2)
        told = "".join(command.communicate()[1] for command in commands)
    assert [command.returncode for command in commands] == [0, 0], told
    assert told.count("Backing up") == len(backups(embedded)) == 1


def test_it_is_not_migrated_under_a_process_that_is_still_connected(embedded):
    with psycopg.connect(embedded.database_url, autocommit=True):
        assert "Stop any `orchestrator worker`" in embedded.run("status", expect=1).stderr
    assert (version(embedded), backups(embedded)) == (WAS, [])


def test_a_migration_that_postgres_refuses_says_why_and_changes_nothing(embedded):
    embedded.query("drop view costs; create table costs (mine integer)")
    before = contents(embedded)
    told = embedded.run("status", expect=1).stderr
    assert f'is unchanged at {WAS}. Postgres says: "costs" is not a view' in told
    assert (backups(embedded), contents(embedded)) == ([], before)


@pytest.mark.parametrize("release", [LATEST], ids=["latest"])
@pytest.mark.parametrize("which", ["embedded", "unmigrated"])
def test_a_migration_that_is_killed_leaves_the_old_version_whole(request, which, release):
    workspace = request.getfixturevalue(which)
    # The migration stalls at one of its last views, with the tables already changed, until the gate is opened.
    workspace.query("""
        create table gate (closed boolean);
        insert into gate values (true);
        create function stall() returns event_trigger language plpgsql as $$
        begin
            while exists (select from pg_event_trigger_ddl_commands() where object_identity = 'public.costs')
                  and (select closed from gate) loop
                perform pg_sleep(0.05);
            end loop;
        end $$;
        create event trigger stall on ddl_command_end execute function stall();
    """)
    before = contents(workspace)
    # Watched from another database, so that the watcher does not count as a client of this one.
    with (
        psycopg.connect(make_conninfo(workspace.database_url, dbname="postgres"), autocommit=True) as watcher,
        workspace.started("migrate") as command,
    ):
        stalled = "select pid from pg_stat_activity where wait_event = 'PgSleep'"
        ((backend,),) = wait_until(lambda: watcher.execute(stalled).fetchall())
        command.kill()
        command.wait()
        workspace.query("update gate set closed = false")
        wait_until(lambda: not watcher.execute("select from pg_stat_activity where pid = %s", [backend]).rowcount)

    assert contents(workspace) == before | {"gate": [{"t": "(f)"}]}
    workspace.output("migrate")
    assert_opens_as_released(workspace)


@pytest.mark.slow
def test_an_external_database_is_left_alone_until_migrate_is_run(unmigrated, release):
    for command in ("status", "worker", "run half.yaml"):
        assert "run `orchestrator migrate`" in unmigrated.run(command, expect=1).stderr
    assert (version(unmigrated), unmigrated.provider.count()) == (release.schema_version, 0)
    assert f"was at version {release.schema_version}, and is at schema version {SCHEMA_VERSION}" in unmigrated.output(
        "migrate"
    )
    assert backups(unmigrated) == []
