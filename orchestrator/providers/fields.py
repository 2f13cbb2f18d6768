"""Take a value out of a reply's JSON, where a server may have written anything."""

import json
import re
from typing import Any

MAX_TOKEN_COUNT = 10_000_000  # above this a count is a provider's bug, and would wreck budgets and limits
MAX_NAME_CHARS = 200  # of a finish reason or a served model's id

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def first(value: object) -> dict[str, Any]:
    """The object that opens a list."""
    return mapping(value[0]) if isinstance(value, list) and value else {}


def objects(value: object) -> list[dict[str, Any]]:
    """The objects in a list."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def string(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def storable(text: str) -> str:
    """Replace the NULs and lone surrogates, which Postgres refuses."""
    return _UNSTORABLE.sub("\ufffd", text)


def as_text(value: object) -> str:
    """Cloudflare hands over output that happens to be valid JSON already parsed."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def token_count(value: object) -> int | None:
    if (type(value) is int or type(value) is float) and 0 <= value <= MAX_TOKEN_COUNT:
        return int(value)
    return None


def amount(value: object) -> float | None:
    """A sum of dollars or milliseconds, if the value can be one."""
    if (type(value) is int or type(value) is float) and 0 <= value < 1e15:
        return float(value)
    return None
