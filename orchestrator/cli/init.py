"""`init`: files to start from."""

from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli.output import note


def init(
    path: Annotated[Path, typer.Argument(help="A file or folder.")] = Path("sweep.yaml"),
) -> None:
    """Write a starter sweep, which needs no key."""
    from orchestrator.sweeps.starter import write_starter

    written = write_starter(path)
    print(written)
    note(f"Next: orchestrator run {written}")
