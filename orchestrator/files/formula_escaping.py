"""Cells that a spreadsheet shows as text and never runs as a formula."""

import re

# Apostrophes already in front are escaped too, so that unescaping gives back exactly what was written.
_FORMULA_START = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")


def escape_cell(text: str) -> str:
    """`text`, behind an apostrophe where a spreadsheet would take it for a formula."""
    return f"'{text}" if _needs_escape(text) else text


def unescape_cell(text: str) -> str:
    """The inverse of `escape_cell`."""
    return text[1:] if text.startswith("'") and _needs_escape(text[1:]) else text


def _needs_escape(text: str) -> bool:
    return bool(_FORMULA_START.match(text)) and not _NEGATIVE_NUMBER.fullmatch(text)
