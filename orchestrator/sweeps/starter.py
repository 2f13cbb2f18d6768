"""The sweep files that `init` and `eval --write` make, each with a link to its schema for editors."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from orchestrator.datasets.templates.exchange import as_yaml
from orchestrator.errors import InputError

SCHEMA_FILE = "sweep.schema.json"


def write_starter(path: Path) -> Path:
    target = path if path.suffix in (".yaml", ".yml") and not path.is_dir() else path / "sweep.yaml"
    return _write_linked(target, Path(__file__).with_name("starter.yaml").read_text(encoding="utf-8"))


def write_sweep_file(path: Path, fields: Mapping[str, Any]) -> Path:
    """Write the fields as a sweep file. Paths among them are relative to the working folder."""
    written = dict(fields)
    if path.absolute().parent != Path.cwd():  # a sweep file's paths are relative to its own folder
        written["datasets"] = [_with_absolute_source(selection) for selection in fields["datasets"]]
    return _write_linked(path, as_yaml(written))


def _with_absolute_source(selection: dict[str, Any]) -> dict[str, Any]:
    source = Path(selection["source"])
    if source.exists():
        return selection | {"source": str(source.absolute())}
    return selection


def schema_text() -> str:
    from orchestrator.sweeps.json_schema import sweep_schema  # slow: it opens every source

    return json.dumps(sweep_schema(), indent=1, ensure_ascii=False) + "\n"


def _write_linked(path: Path, text: str) -> Path:
    write_new_file(path, f"# yaml-language-server: $schema={SCHEMA_FILE}\n{text}")
    if not path.with_name(SCHEMA_FILE).exists():
        write_new_file(path.with_name(SCHEMA_FILE), schema_text())
    return path


def write_new_file(path: Path, text: str, mode: int = 0o666) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode, exist_ok=False)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        cause = f"Cannot write it: {error.strerror}."
        if isinstance(error, FileExistsError) and path.exists():  # a failed write also leaves a file there
            cause = "It exists already, and is left as it is."
        raise InputError(f"{cause} Give another path.", str(path)) from None
