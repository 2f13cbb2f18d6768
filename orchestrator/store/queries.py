"""Named queries, read from .sql files."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, LiteralString

import orjson


def load_queries(path: Path) -> Mapping[str, LiteralString]:
    """Each query starts at a line `-- name: its_name`."""
    parts = re.split(r"^-- name: (\w+)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return {name: text.strip() for name, text in zip(parts[1::2], parts[2::2], strict=True)}


def as_json(value: Any) -> str:
    """Encode many rows as one parameter, which is several times cheaper than an array for each column."""
    return orjson.dumps(value).decode()
