"""`doctor`: checks of the set-up, each of which says what it found."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli.output import JsonFlag, print_json, print_table


def doctor(
    file: Annotated[Path | None, typer.Argument(help="Also try each of this sweep's accounts and models.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check the set-up. With a sweep file, make one tiny call for each account and model."""
    from orchestrator.app.doctor import check_setup

    checks = check_setup(file)
    if as_json:
        print_json([asdict(each) for each in checks])
    else:
        print_table(map(asdict, checks), {"check": "check", "result": "result", "detail": "detail"})
    raise typer.Exit(int(any(each.result == "failed" for each in checks)))
