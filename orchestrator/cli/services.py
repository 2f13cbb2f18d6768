"""`worker`, `sandbox`, `migrate` and `down`: the processes behind a sweep."""

import os
from typing import Annotated

import typer

from orchestrator.app.session import Session
from orchestrator.cli.output import note


def worker(
    account: Annotated[
        list[str] | None, typer.Option(help="Only this account; repeat it for more. Default: all whose key is at hand.")
    ] = None,
    concurrency: Annotated[
        int | None, typer.Option(min=1, help="The most calls that this worker has in flight for one account.")
    ] = None,
    metrics_port: Annotated[int | None, typer.Option(min=1, max=65535, help="Serve /metrics on this port.")] = None,
    metrics_host: Annotated[str, typer.Option(help="The address for /metrics.")] = "127.0.0.1",
) -> None:
    """Work on enqueued sweeps until signalled. SIGTERM or Ctrl-C lets the calls in flight end."""
    from orchestrator.embedded.children import python_command, python_path

    if account:
        from orchestrator.app.accounts import require_usable

        with Session() as session:
            require_usable(session.database(), account, "--account")
    options = {"concurrency": concurrency, "metrics-port": metrics_port, "metrics-host": metrics_host}
    arguments = [f"--{name}={value}" for name, value in options.items() if value]
    arguments += [f"--account={name}" for name in account or ()]
    _exec(python_command("workers", *arguments), os.environ | python_path())


def sandbox(context: typer.Context) -> None:
    """Run the sandbox service, which runs model-written programs."""
    from orchestrator.embedded.children import python_command
    from orchestrator.embedded.sandbox import bwrap_setting, service_environment

    _exec(python_command("sandbox", *context.args), service_environment() | bwrap_setting(context.args))


def migrate() -> None:
    """Bring the database up to this version's schema. The embedded one is backed up first."""
    from orchestrator.store import migration
    from orchestrator.store.database import connect_unchecked
    from orchestrator.store.schema import SCHEMA_VERSION

    with Session() as session:
        url = session.services.database_url
        with connect_unchecked(url) as db:
            found = migration.migrate(db, url)
    was = "empty" if found is None else f"at version {found}"
    print(f"The database was {was}, and is at schema version {SCHEMA_VERSION}.")


def down() -> None:
    """Stop the embedded Postgres, Redis and model servers now. Their data stays."""
    from orchestrator.embedded.services import stop_services

    note("The embedded services are stopped." if stop_services() else "No embedded service was running.")


def _exec(command: list[str], environment: dict[str, str]) -> None:
    """Replace this process. It keeps its id, so signals reach the command directly."""
    os.execve(command[0], command, environment)
