"""The value of a number in closed form, such as 2√2, 3π/4 or 7.5 x 10^3. Nothing here runs a model's text as code."""

import math
import re
from fractions import Fraction

MAX_CHARACTERS = 80  # which also bounds the depth of brackets
_MAX_BITS = 4000

_TOKEN = re.compile(r"[0-9]+(?:\.[0-9]+)?|\.[0-9]+|\S")
_THOUSANDS_MARK = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_SCIENTIFIC = re.compile(r"-?[\d.]+ ?x ?10\^\(?[-+]?\d+\)?")
_ARITHMETIC = re.compile(r"[\d)] ?[-+x÷(]|/[\d. ]+/")


def closed_form_value(text: str) -> Fraction | None:
    """The value, or None. A sum or product of plain numbers is work left undone, or a range, so it has none.

    An irrational value is as exact as a float.
    """
    if len(text) > MAX_CHARACTERS:
        return None
    text = _THOUSANDS_MARK.sub("", text.strip())
    is_irrational = "√" in text or "π" in text or "^(1/" in text
    if not is_irrational and _ARITHMETIC.search(text) and not _SCIENTIFIC.fullmatch(text):
        return None
    try:
        return _Parser(_TOKEN.findall(text)).whole()
    except (ValueError, ArithmeticError):
        return None


class _Parser:
    """Recursive descent. Raises ValueError for what it does not know."""

    def __init__(self, tokens: list[str]) -> None:
        self._tokens = ["", *reversed(tokens)]  # the next one is last

    def whole(self) -> Fraction:
        value = self._sum()
        if self._tokens != [""] or _bits(value) > _MAX_BITS:
            raise ValueError
        return value

    def _sum(self) -> Fraction:
        value = self._product()
        while self._tokens[-1] in ("+", "-"):
            value += self._product()  # which takes the sign
        return value

    def _product(self) -> Fraction:
        value = self._signed()
        while True:
            if self._take("/") or self._take("÷"):
                value /= self._signed()
            elif self._take("x") or self._tokens[-1] in ("√", "π", "("):
                value *= self._signed()
            else:
                return value

    def _signed(self) -> Fraction:
        if self._take("-"):
            return -self._signed()
        self._take("+")
        base = self._atom()
        return _power(base, self._signed()) if self._take("^") else base

    def _atom(self) -> Fraction:
        if self._take("√"):
            return _power(self._atom(), Fraction(1, 2))
        if self._take("π"):
            return Fraction(math.pi)
        if not self._take("("):
            return Fraction(self._tokens.pop())
        value = self._sum()
        if not self._take(")"):
            raise ValueError
        return value

    def _take(self, token: str) -> bool:
        if self._tokens[-1] != token:
            return False
        self._tokens.pop()
        return True


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if exponent.denominator != 1:
        return Fraction(math.pow(base, exponent))
    if _bits(base) * abs(exponent) > _MAX_BITS:
        raise OverflowError
    return base**exponent.numerator


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())
