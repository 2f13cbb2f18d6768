"""Keys that were pasted into the web app. Each is a file that only its user can read, and is bound to one address."""

import json
import os
import re
import secrets
from pathlib import Path

from orchestrator.paths import home_dir

REMOVED_KEY = "INFERSWEEP_SAVED_REMOVED"  # the variable of an account that was removed, which holds no key

_VARIABLE = re.compile(r"INFERSWEEP_SAVED_[0-9A-F]{12}")


def save_key(key: str, address: str) -> str:
    """Save a key, and return the name to give in `key_env`. It is new each time, so that workers see the change."""
    variable = f"INFERSWEEP_SAVED_{secrets.token_hex(6).upper()}"
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with os.fdopen(os.open(_folder() / variable, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        json.dump({"address": address, "key": key}, file)
    return variable


def saved_key(variable: str, address: str) -> str:
    """The saved key, or "" unless it was saved for exactly this address."""
    if not _VARIABLE.fullmatch(variable):
        return ""
    try:
        saved = json.loads((_folder() / variable).read_bytes())
    except (OSError, ValueError):
        return ""
    return str(saved["key"]) if saved["address"] == address else ""


def forget_key(variable: str) -> None:
    if _VARIABLE.fullmatch(variable):
        (_folder() / variable).unlink(missing_ok=True)


def _folder() -> Path:
    return home_dir() / "keys"
