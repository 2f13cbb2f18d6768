"""`init`: files to start from."""

import secrets
from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli.output import note
from orchestrator.errors import InputError

_SECRETS = {
    "WEB_TOKEN": "Signs you in to the web app.",
    "GRAFANA_PASSWORD": "For Grafana's user `admin`. Read only at the first start.",
    "POSTGRES_PASSWORD": "For the superuser. Postgres takes it only at the first start.",
    "DATABASE_PASSWORD": "For the role `infersweep`, which the web app and workers use.",
    "GRAFANA_DATABASE_PASSWORD": "For the role `grafana`, which reads the views.",
    "REDIS_PASSWORD": "For Redis.",
    "SANDBOX_TOKEN": "Lets workers use the sandbox.",
}
_SECRET_BYTES = 24
_KEYS = """\
# Providers' keys, as NAME='value' on a line each. Only workers are given these.
# After a change, run `docker compose up -d`.
"""


def init(
    path: Annotated[
        Path | None, typer.Argument(help="A file or folder. Default: sweep.yaml, or with --deploy the stack's folder.")
    ] = None,
    deploy: Annotated[
        bool, typer.Option("--deploy", help="Instead, write the Compose stack's .env, with random passwords.")
    ] = False,
) -> None:
    """Write a starter sweep, which needs no key. No file is ever overwritten."""
    from orchestrator.sweeps.starter import write_starter

    if deploy:
        _write_stack_settings(path or _stack_folder())
        return
    written = write_starter(path or Path("sweep.yaml"))
    print(written)
    note(f"Next: orchestrator run {written}")


def _stack_folder() -> Path:
    for folder in (Path("deploy"), Path()):
        if (folder / "compose.yaml").is_file():
            return folder
    raise InputError("There is no compose.yaml here or in deploy/. Give the stack's folder.", "--deploy")


def _write_stack_settings(path: Path) -> None:
    from orchestrator.sweeps.starter import write_new_file

    folder = path.parent if path.name == ".env" else path
    settings, keys = folder / ".env", folder / "keys.env"
    # Hexadecimal needs no quoting in a URL, a shell or a Compose file.
    lines = [f"# {use}\n{name}={secrets.token_hex(_SECRET_BYTES)}\n" for name, use in _SECRETS.items()]
    write_new_file(settings, "".join(lines), mode=0o600)
    print(settings)
    if not keys.exists():
        write_new_file(keys, _KEYS, mode=0o600)
        print(keys)
    note(f"Next: put your providers' keys in {keys}, then run `docker compose up -d` in {folder.absolute()}.")
