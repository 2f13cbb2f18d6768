"""The sweep that `init` writes."""

from pathlib import Path

from orchestrator.errors import InputError


def write_starter(path: Path) -> Path:
    target = path if path.suffix in (".yaml", ".yml") and not path.is_dir() else path / "sweep.yaml"
    write_new_file(target, Path(__file__).with_name("starter.yaml").read_text(encoding="utf-8"))
    return target


def write_new_file(path: Path, text: str, mode: int = 0o666) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode, exist_ok=False)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        cause = "It exists already, and is left as it is." if path.exists() else f"Cannot write it: {error.strerror}."
        raise InputError(f"{cause} Give another path.", str(path)) from None
