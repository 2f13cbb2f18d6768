"""Keys and settings from .env files."""

import io
import os
from pathlib import Path


def load_env_file(folder: Path) -> None:
    """Set the variables of the folder's .env file. One that already has a value keeps it."""
    path = folder / ".env"
    if not path.is_file():
        return
    from dotenv import dotenv_values

    from orchestrator.files.text import read_text

    for name, value in dotenv_values(stream=io.StringIO(read_text(path)), interpolate=False).items():
        if value is not None and not os.environ.get(name):
            os.environ[name] = value
