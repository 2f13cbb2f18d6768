"""The secret that opens the web app. Other users of this machine can reach loopback too."""

import os
import secrets
import tempfile
from contextlib import suppress

from orchestrator.app.uploads import web_dir
from orchestrator.errors import InputError

TOKEN_VARIABLE = "INFERSWEEP_WEB_TOKEN"

_LEAST_CHARACTERS = 16


def given_token() -> str:
    """The token in the environment, or "". It is taken out of there, since no child process needs it."""
    token = os.environ.pop(TOKEN_VARIABLE, "").strip()
    return token and _long_enough(token, TOKEN_VARIABLE)


def own_token() -> str:
    """The server's own token, which is made once and kept where only its owner can read it."""
    path = web_dir() / "token"
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(secrets.token_urlsafe(32))
        draft.flush()
        path.hardlink_to(draft.name)  # of two servers that start at once, the first one's stands
    path.chmod(0o600)
    return _long_enough(path.read_text(encoding="utf-8").strip(), str(path))


def _long_enough(token: str, where: str) -> str:
    if len(token) < _LEAST_CHARACTERS:
        raise InputError(
            f"This token is too short, and could be guessed. Use {_LEAST_CHARACTERS} random characters or more.", where
        )
    return token
