"""Has the release make its database, its outputs and its lists of names. Run it to pin something more.

    git worktree add ../released ea996d7       # and make its .venv
    ../released/.venv/bin/python -P tests/release/make_pins.py PG_DUMP

PG_DUMP is the program of that name beside the embedded Postgres. The sandbox needs bubblewrap.
A dump that is there is kept; delete its data.sql to have another made.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import orchestrator  # the release's, before this checkout comes first for `tests`

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from orchestrator.embedded.services import open_services
from tests.release import outputs
from tests.release.releases import LATEST
from tests.release.surfaces import SURFACES
from tests.release.workspace import PLACEHOLDER_URL, Workspace
from tests.standin import StandIn

CHECKOUT = Path(orchestrator.__file__).parents[1]
REPLIES_BEFORE_THE_QUOTA = {"half": 11, "half-searched": 10, "half-files": 4}


def fill_database(workspace):
    workspace.run("dataset defaults --set defaults.yaml")
    workspace.run("dataset import outings.yaml")
    workspace.run("run finished.yaml", expect=1)  # it has failed jobs
    workspace.run("run programs.yaml")
    workspace.run("run edited-before.yaml", expect=1)
    workspace.run("run edited.yaml")
    for sweep in ("searched", "own-files", "twinned", "borrowed"):
        workspace.run(f"run {sweep}.yaml")
    workspace.run("run faulty.yaml", expect=1)
    for sweep, replies in REPLIES_BEFORE_THE_QUOTA.items():
        workspace.provider.configure("key-trial", quota=replies)
        workspace.run(f"run {sweep}.yaml --no-wait", expect=75)
        workspace.run(f"resume {sweep}")  # or the account would stay parked until a time of that day
    workspace.provider.configure("key-trial", quota=None)


def write_dump(workspace, pg_dump):
    # Inserts, unlike COPY, load without psql. The two tables left out describe the last minute.
    options = ["--data-only", "--inserts", "--exclude-table-data=paces", "--exclude-table-data=recent_usage"]
    dump = subprocess.check_output([pg_dump, *options, workspace.database_url], text=True)
    dump = re.sub(r"^\\(un)?restrict \w+\n", "", dump, flags=re.MULTILINE)  # commands for psql alone
    (LATEST.folder / "data.sql").write_text(dump.replace(workspace.provider.url, PLACEHOLDER_URL).rstrip() + "\n")
    (LATEST.folder / "schema.sql").write_bytes((CHECKOUT / "schema.sql").read_bytes())


def write_outputs(name, values):
    """One line for each, which keeps the files short."""
    lines = [
        f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False, default=str)}" for key, value in values.items()
    ]
    (LATEST.folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def write_pins(workspace):
    for name, commands in (("stored", outputs.commands_on_the_dump(LATEST)), ("from_files", outputs.FROM_FILES)):
        write_outputs(name, {command: outputs.parsed_output(workspace, command) for command in commands})
    write_outputs("plan", outputs.planned_jobs(workspace))
    views = workspace.query("select viewname from pg_views where schemaname = 'public' order by 1")
    names = [row["viewname"] for row in views if row["viewname"] != "account_status"]  # that one depends on the moment
    write_outputs("views", {name: outputs.view_rows(workspace, name) for name in names})
    for sweep in LATEST.bundled:
        workspace.output(f"bundle {sweep} -o {LATEST.folder / sweep}.zip")
    for surface in SURFACES:
        lines = sorted(set(surface(workspace)))
        (LATEST.folder / "names" / f"{surface.__name__}.txt").write_text("\n".join(lines) + "\n")
    workspace.run("run half.yaml")
    write_outputs("half_when_finished", outputs.scores(workspace, "half"))


def main(pg_dump):
    commit = subprocess.check_output(["git", "-C", CHECKOUT, "rev-parse", "HEAD"], text=True)
    assert commit.startswith(LATEST.commit), f"Run this with the Python of a checkout of {LATEST.commit}."
    with tempfile.TemporaryDirectory() as folder, StandIn() as provider:
        embedded = Workspace(Path(folder), provider)
        try:
            with embedded.entered(), open_services() as services:
                workspace = Workspace(Path(folder), provider, services.database_url, services.redis_url)
                if not (LATEST.folder / "data.sql").exists():
                    fill_database(workspace)
                    write_dump(workspace, pg_dump)
                    workspace.query("drop schema public cascade; create schema public")
                workspace.load_dump()  # so that the pins are of the dump, as the tests will see it
                write_pins(workspace)
        finally:
            embedded.run("down")


if __name__ == "__main__":
    main(sys.argv[1])
