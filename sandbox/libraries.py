"""This installation's NumPy and SymPy, which the boxes borrow."""

import importlib.util
from pathlib import Path

from sandbox.errors import UnavailableError

NAMES = ("numpy", "sympy", "mpmath")


def library_folders() -> list[Path]:
    folders = []
    for name in NAMES:
        found = importlib.util.find_spec(name)
        if found is None or found.origin is None:
            raise UnavailableError(f"{name} is not installed beside the sandbox; run `pip install {name}`")
        folder = Path(found.origin).parent
        folders += [path for path in (folder, folder.with_name(f"{name}.libs")) if path.is_dir()]
    return folders
