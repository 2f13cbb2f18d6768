"""Whether two formulas are the same but for the order of their terms and factors. Nothing here runs text as code.

They must have the same value at several points, and the same outline. So 3 + 2x is 2x + 3, but (x + 1)(x + 2) is not
x^2 + 3x + 2: to expand or to factor may be the very task.
"""

import cmath
import re
import zlib
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

MAX_CHARACTERS = 200

FUNCTIONS: dict[str, Callable[[complex], complex]] = {
    **{name: getattr(cmath, name) for name in ("sinh", "cosh", "tanh", "sin", "cos", "tan", "exp")},
    **{f"arc{name}": getattr(cmath, f"a{name}") for name in ("sin", "cos", "tan")},
    "cot": lambda x: 1 / cmath.tan(x),
    "sec": lambda x: 1 / cmath.cos(x),
    "csc": lambda x: 1 / cmath.sin(x),
    "ln": cmath.log,
    "log": cmath.log10,  # whichever base is meant, it is not written as ln is
    "abs": abs,
}
_FUNCTION_NAME = re.compile(f"(?:{'|'.join(FUNCTIONS)})(?![a-z])")
_VARIABLE = r"[a-zα-ω∂ⓐ-ⓩ](?:_(?:\d+|[^\W_]|\([^()]+\)))?'*"
_TOKEN = re.compile(rf"{'|'.join(FUNCTIONS)}|{_VARIABLE}|\d+(?:\.\d+)?|\.\d+|\S")
_SPELLINGS = (("**", "^"), ("sqrt", "√"), ("pi", "π"), ("<=", "≤"), (">=", "≥"), ("!=", "≠"))
_IS_VARIABLE = re.compile(_VARIABLE)
_IS_NUMBER = re.compile(r"(?:0|[1-9]\d*)(?:\.\d+)?|\.\d+")
_CLOSERS = {"(": ")", "{": "}", "[": "]"}
_SEPARATORS = (",", "=", "<", ">", "≤", "≥", "≠")
_CONSTANTS = {"π": cmath.pi, "e": cmath.e}
_SIGNS_OF_A_FORMULA = re.compile(r"[-+^/√=<>≤≥≠α-ω×*,]|\d[abnxyz]+$")
_LETTERS_OF_A_WORD = re.compile(r"[a-z]{4}|^[^+^=α-ω]*[a-z]{3}[^+^=α-ω]*$")
_A_PATH = re.compile(r"\w+([-/])\w+(?:\1\w+)+")  # as A-B-C is, whose order matters
_POINTS = 4


class _Part(NamedTuple):
    values: tuple[complex, ...]  # at each point
    outline: tuple[int, int, int]  # its terms, every + and - between two things, and every variable


def is_formula(label: str) -> bool:
    """Whether a label is a formula. It must be in lower case, and without LaTeX."""
    label = _respelled(label)
    rest = _FUNCTION_NAME.sub("^", label)
    if _LETTERS_OF_A_WORD.search(rest) or not _SIGNS_OF_A_FORMULA.search(rest) or _A_PATH.fullmatch(label):
        return False
    parsed = _parsed(label)
    if parsed is None:
        return False
    # 3-1 may be a score, and "ab, cd" two words.
    parts, between = parsed
    has_variables = any(part.outline[2] for part in parts)
    if len(parts) == 1:
        return has_variables or rest != label
    return set(between) != {"", ","} or not has_variables or bool(re.search(r"[\d+^]", rest))


def are_the_same(label: str, reply: str) -> bool:
    ours, theirs = _parsed(_respelled(label)), _parsed(_respelled(reply))
    if ours is None or theirs is None or ours[1] != theirs[1]:
        return False
    return all(map(_are_equal, ours[0], theirs[0]))


def _are_equal(a: _Part, b: _Part) -> bool:
    return a.outline == b.outline and all(
        cmath.isclose(x, y, rel_tol=1e-11) for x, y in zip(a.values, b.values, strict=True)
    )


def _respelled(text: str) -> str:
    for spelling, symbol in _SPELLINGS:
        text = text.replace(spelling, symbol)
    return text.strip()


@lru_cache(maxsize=1024)
def _parsed(text: str) -> tuple[list[_Part], list[str]] | None:
    """The parts of an equation, a list or a pair in brackets, and what stands round them. None for any other text."""
    if not 0 < len(text) <= MAX_CHARACTERS:
        return None
    tokens = _TOKEN.findall(text)
    attempts = [("", tokens, "")]
    if "," in tokens and tokens[0] in _CLOSERS and tokens[-1] in _CLOSERS.values():
        attempts.append((tokens[0], tokens[1:-1], tokens[-1]))
    for opener, inside, closer in attempts:
        try:
            at_each_point = [_Parser(inside, point).parts() for point in range(_POINTS)]
        except (ValueError, ArithmeticError, RecursionError):
            continue
        parts = [_Part(tuple(value for value, _ in part), part[0][1]) for part in zip(*at_each_point, strict=True)]
        return parts, [opener, *(token for token in inside if token in _SEPARATORS), closer]
    return None


class _Parser:
    """Recursive descent, which evaluates as it goes. Raises ValueError for what it does not know."""

    def __init__(self, tokens: list[str], point: int) -> None:
        self._tokens = ["", *reversed(tokens)]  # the next one is last
        self._point = point
        self._operators = self._variables = 0

    def parts(self) -> list[tuple[complex, tuple[int, int, int]]]:
        parts = []
        while True:
            self._operators = self._variables = 0
            value, terms = self._sum()
            parts.append((value, (terms, self._operators, self._variables)))
            following = self._tokens.pop()
            if not following:
                return parts
            if following not in _SEPARATORS:
                raise ValueError

    def _sum(self) -> tuple[complex, int]:
        value, terms = self._product()
        while self._tokens[-1] in ("+", "-"):
            term, more = self._product()  # which takes the sign
            value, terms = value + term, terms + more
            self._operators += 1
        return value, terms

    def _product(self) -> tuple[complex, int]:
        """A product's value and its number of terms. That is one, except that (x + 1)/2 has two, like x/2 + 1/2."""
        value, terms = self._signed()
        while True:
            if self._take("/", "÷"):
                value /= self._signed()[0]
            elif self._take("×", "*", "·") or self._starts_a_factor():
                value, terms = value * self._signed()[0], 1
            else:
                return value, terms

    def _starts_a_factor(self) -> bool:
        token = self._tokens[-1]
        return token in _CLOSERS or token in FUNCTIONS or token == "√" or bool(_IS_VARIABLE.fullmatch(token))

    def _signed(self) -> tuple[complex, int]:
        if self._take("-"):
            return -self._signed()[0], 1
        self._take("+")
        base, terms = self._atom()
        if self._take("^"):
            return _off_the_cut(base) ** self._signed()[0], 1
        return base, terms

    def _atom(self) -> tuple[complex, int]:
        token = self._tokens.pop()
        if token in _CLOSERS:
            inside = self._sum()
            if not self._take(_CLOSERS[token]):
                raise ValueError
            return inside
        if token == "√":
            return cmath.sqrt(_off_the_cut(self._atom()[0])), 1
        if token in FUNCTIONS:
            power = self._atom()[0] if self._take("^") else 1
            return FUNCTIONS[token](_off_the_cut(self._argument())) ** power, 1
        if _IS_NUMBER.fullmatch(token):
            return complex(token), 1
        if not _IS_VARIABLE.fullmatch(token):
            raise ValueError
        if token in _CONSTANTS:
            return _CONSTANTS[token], 1
        self._variables += 1
        value = _value_of(token, self._point)
        if token[0] in "fgh" and self._tokens[-1] == "(":  # a function, so f(g(x)) is not g(f(x))
            return cmath.sin(value * self._atom()[0] + value), 1
        return value, 1

    def _argument(self) -> complex:
        """A function's argument: in brackets, or else up to the next function or operator, as in sin 2x cos x."""
        if self._tokens[-1] in _CLOSERS:
            return self._atom()[0]
        value = self._signed()[0]
        while self._tokens[-1] == "/" or _IS_VARIABLE.fullmatch(self._tokens[-1]):
            if self._take("/"):
                value /= self._signed()[0]
            else:
                value *= self._signed()[0]
        return value

    def _take(self, *tokens: str) -> bool:
        if self._tokens[-1] not in tokens:
            return False
        self._tokens.pop()
        return True


def _value_of(variable: str, point: int) -> complex:
    """A variable's value at a test point. Its size is 0.5 to 1.5, and it is negative at some, so |x| is not x."""
    drawn = zlib.crc32(f"{point * 7919} {variable} {point}".encode()) ** 2 % 1_000_003
    size = 0.5 + drawn / 1_000_003
    is_negative = point == 1 or (point > 1 and drawn % 2)
    return complex(-size if is_negative else size)


def _off_the_cut(value: complex) -> complex:
    """The value without a negative zero, which would put a root of it on the other side of the branch cut."""
    return complex(value.real, value.imag + 0.0)
