"""Numeric answers as files spell them, and their one canonical form."""

import re
from decimal import Decimal

from orchestrator.model.question_rows import DecimalMark

_MAX_CHARACTERS = 200
_DIGIT = re.compile("[0-9０-９]")
_CURRENCY = re.compile(r"^([-+]?)[$€£¥] ?| ?[$€£¥]$")
_GROUPED_BY_SPACES = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[ '’][0-9]{3})+(?:[.,][0-9]+)?")
# A leading zero marks a code, such as 007, which is text.
_NUMBER = re.compile(
    r"[-+]?(?:(?:0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})(?:\.[0-9]+)?|\.[0-9]+)"
    r"(?:[eE][-+]?[0-9]{1,2})?"
)
_PLAIN_CHARACTERS = str.maketrans("−－＋０１２３４５６７８９．，", "--+0123456789.,")
_SWAP_MARKS = str.maketrans(",.", ".,")


def canonical_number(text: str, mark: DecimalMark = "point") -> str | None:
    """1200.5 for $1,200.50, and None where the whole text is not one number."""
    if len(text) > _MAX_CHARACTERS or not _DIGIT.search(text):
        return None
    if text.isascii() and text.isdigit() and text[0] != "0":
        return text
    text = _CURRENCY.sub(r"\1", " ".join(text.translate(_PLAIN_CHARACTERS).split()))
    if _GROUPED_BY_SPACES.fullmatch(text):
        text = re.sub("[ '’]", "", text)
    if mark == "comma":
        text = text.translate(_SWAP_MARKS)
    if not _NUMBER.fullmatch(text):
        return None
    digits = format(Decimal(text.replace(",", "")), "f")
    digits = digits.rstrip("0").removesuffix(".") if "." in digits else digits
    return "0" if digits == "-0" else digits


def evident_mark(text: str) -> DecimalMark | None:
    """The decimal mark that `text` can only be read with, if there is one."""
    if "." not in text and "," not in text and text.isascii():
        return None
    point, comma = canonical_number(text), canonical_number(text, "comma")
    if (point is None) == (comma is None):
        return None
    return "comma" if point is None else "point"
