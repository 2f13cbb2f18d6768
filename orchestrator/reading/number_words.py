"""Quantities that are spelled out: "minus eight", "two and a half", "seven thousand five hundred"."""

import re
from fractions import Fraction

from orchestrator.reading.numerals import CARDINAL_WORDS, read_number

SCALES = {"thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7, "billion": 10**9, "trillion": 10**12}

_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_CARDINAL = "|".join(sorted({*CARDINAL_WORDS, "zero", "hundred", *SCALES}, key=len, reverse=True))
_WHOLE = rf"(?:a (?=hundred|thousand|million))?(?:{_CARDINAL})\b(?:(?:[ -]|(?<=[dn]) and )(?:{_CARDINAL})\b){{0,14}}"
_PART = rf"(?P<top>a|{_CARDINAL})[ -](?P<part>{'|'.join(_PARTS)})s?\b"
_QUANTITY = re.compile(
    rf"\b(?P<sign>minus |negative )?(?:(?:(?P<mixed>{_WHOLE}) and )?{_PART}|(?P<half>half$|half(?=\.))|"
    rf"(?P<dozen>a dozen\b)|(?P<whole>{_WHOLE})(?: point(?P<decimals>(?: (?:{_CARDINAL})\b){{1,9}}))?)"
)
_PRONOUN_BEFORE = re.compile(r"\b(?:no|this|that|which|the|each|any|every|[a-z]+est) $")


def with_digits(text: str) -> str:
    """Lower-case `text` with its spelled-out numbers in digits. A fraction becomes "5/2"."""
    return _QUANTITY.sub(_in_digits, text)


def _in_digits(match: re.Match[str]) -> str:
    if match[0] == "one":
        before = match.string[max(match.start() - 20, 0) : match.start()]
        if _PRONOUN_BEFORE.search(before) or match.string.startswith((" of ", " another"), match.end()):
            return match[0]
    value = _value(match)
    if value is None:
        return match[0]
    return str(-value if match["sign"] else value)


def _value(match: re.Match[str]) -> Fraction | None:
    if match["half"]:
        return Fraction(1, 2)
    if match["dozen"]:
        return Fraction(12)
    whole = _whole_number(match["whole"] or match["mixed"] or "zero")
    if whole is None:
        return None
    if match["part"]:
        top = 1 if match["top"] == "a" else _whole_number(match["top"])
        return whole + Fraction(top, _PARTS[match["part"]]) if top else None
    value, scale = Fraction(whole), 1
    for place, word in enumerate((match["decimals"] or "").split(), start=1):
        digit = 0 if word == "zero" else read_number(word)
        if word in SCALES:
            scale = SCALES[word]
        elif digit is None or digit > 9:
            return None
        else:
            value += Fraction(digit, 10**place)
    return value * scale


def _whole_number(phrase: str) -> int | None:
    if phrase == "zero":
        return 0
    total = 0
    rest = phrase.removeprefix("a ").replace("-", " ")
    for word, scale in reversed(SCALES.items()):
        count, found, after = rest.partition(word)
        if found:
            factor = _below_a_thousand(count.strip() or "one")
            if factor is None:
                return None
            total, rest = total + factor * scale, after.strip().removeprefix("and ")
    last = _below_a_thousand(rest) if rest else 0
    return None if last is None else total + last


def _below_a_thousand(phrase: str) -> int | None:
    """The value of a phrase with no word above "hundred". It also reads "twelve hundred"."""
    hundreds, found, rest = phrase.partition(" hundred")
    if not found:
        return read_number(phrase)
    count = read_number(hundreds)
    more = read_number(rest.removeprefix(" and")) if rest else 0
    return None if count is None or more is None else count * 100 + more
