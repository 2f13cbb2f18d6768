"""`serve`: the web app and its REST API."""

from pathlib import Path
from typing import Annotated

import typer


def serve(
    accounts: Annotated[
        Path | None, typer.Option(help="A file of accounts, or a sweep file. Default: the local models.")
    ] = None,
    host: Annotated[str, typer.Option(help="Any address but loopback needs INFERSWEEP_WEB_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free port.")] = 8080,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A name by which clients reach this server; repeat it for more.")
    ] = None,
) -> None:
    """Serve the web app: playground, data sets, evaluations and results."""
    from orchestrator.web.server import run_server

    run_server(accounts, host, port, allow_host or [])
