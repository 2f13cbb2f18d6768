"""One number in a sentence: how it is written, what it is worth, and whether what surrounds it changes that."""

import re
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache

from orchestrator.reading import prose
from orchestrator.reading.expressions import MAX_CHARACTERS, closed_form_value
from orchestrator.reading.number_words import SCALES
from orchestrator.reading.units import unit_at

RELATIVE_TOLERANCE = Fraction(1, 10**9)  # float noise, and far less than any rounding
_ZERO_TOLERANCE = Fraction(1, 10**12)
_SHOWN_DIGITS = 12

_SCALES = {"hundred thousand": 10**5, "hundred million": 10**8, "hundred": 10**2, **SCALES}
NUMBER = re.compile(
    r"(?<![\w.])(?P<sign>(?<![\w)%])-|minus |negative )?[€£¥₹]?"
    r"(?:(?:(?P<whole>\d{1,30})(?: | and ))?(?P<top>\d{1,60}) ?/ ?(?P<bottom>\d{1,60})(?![.,]?\d)|"
    r"(?P<digits>(?:\d{1,3}(?:,\d{3}){1,30}(?!\d)|\d{1,2}(?:,\d\d){1,4},\d{3}(?!\d)|"
    r"\d{1,3}(?: \d{3}){1,30}(?![\w-])|\d{1,400}+)(?:\.\d{1,400}+)?|\.\d{1,400}+)(?P<power>e[-+]?\d{1,3})?)"
    rf"(?!\d)(?P<half> and a half)?(?: (?P<scale>{'|'.join(_SCALES)})s?\b)?"
    r"(?P<below>(?: degrees)? below zero)?|(?P<pi_sign>(?<![\w)%π])-|minus |negative )?π",
    re.ASCII,
)

# What is written against a number and makes it part of an expression. A lone letter is a variable.
_LETTER = r"(?:(?<![a-z'])[a-z](?![a-z])|[α-ορ-ω])"
_OPERAND = r"[(√±-]{0,4}(?:\d[\d,]{0,40}(?:\.\d{1,40})?(?<!,)|π)\){0,4}"
_JOINED_AFTER = re.compile(
    rf"(?:\){{0,4}}(?: ?[-+x/÷^±] ?{_OPERAND}|(?: (?=[√π])|(?=[√π(])){_OPERAND}|:(?!00)\d+)){{1,20}}"
)
_JOINED_BEFORE = re.compile(r"(?:[√±] ?|[\d)π] ?[-+x/÷^] ?|\d:|[\d)](?=\())[(-]{0,4}$")
_EXPRESSION_BACKWARDS = re.compile(
    r"(?:[\d√π()^/÷:]|[.,](?=\d)| ?[-+x/±] ?(?=[\d)π])| (?=[√±])|(?<=[√π]) (?=\d)|[-±])*"
)
_VARIABLE = r"[abcijknpqrtxyzα-ορ-ω](?![a-z])(?! [a-z]{2})"  # not the h of "18/h", nor the article of "18 - a lot"
_SYMBOLIC_AFTER = re.compile(
    r"(?:[abeijnqrtuxyz]|[abxyz]{2,3})(?![a-z])| ?[α-ορ-ω∞\\]|π|(?: x)? [xyz]\W*$| x [α-ορ-ω]|"
    rf"\+(?! ?\d)| ?[+^√] ?\(?{_LETTER}|(?:-| - |/){_VARIABLE}|\({_LETTER}|\.\d| ?/ ?\(|"
    r" ?(?:sin|cos|tan|log|ln)\b| (?:squared|cubed|factorial|to the power)\b"
)
_POWER_AFTER = re.compile(r" ?[a-z]{1,3}[²³]")  # a unit, or else a product such as mv²
_SYMBOLIC_BEFORE = re.compile(
    rf"(?:{_LETTER}(?: ?[+^/] ?| - |-)|\b(?:(?:arc)?(?:sin|cos|tan)h?|cot|csc|log|ln|exp|root of|power of) ?\(?|"
    r"plus or |\d\.)$"
)

_ABBREVIATIONS = {"k": "thousand", "K": "thousand", "M": "million", "B": "billion", "bn": "billion", "mn": "million"}
_ABBREVIATED = re.compile(rf"(?<=\d)({'|'.join(_ABBREVIATIONS)})\b")
_UNIT_POWER = re.compile(r"\^(?:(?<=[a-zA-Z]{2}\^)|(?<=[ \d/][ms]\^))[23]\b")
_RELATION = re.compile(r"(?<![-=])>=|<=(?!>)|(?<![\w)])!=|=/=")  # 5!=120 has a factorial
_GREEK_UNIT = re.compile(r"(?<=\d) ?(?:Ω|μ(?= ?[a-zA-Z]{1,3}\b))")
_NAMED_SYMBOL = re.compile(r"(?<![a-z])(?:sqrt ?|(?:the )?square root of |pi\b)|\+/?-")


def with_symbols(text: str) -> str:
    """Plain text with one spelling for scales, roots, π and bounds, and with cm² so that its 2 is no number."""
    text = _ABBREVIATED.sub(lambda letters: f" {_ABBREVIATIONS[letters[1]]}", text)
    if "^" in text:
        text = _UNIT_POWER.sub(lambda power: "²" if power[0] == "^2" else "³", text)
    if "=" in text:
        text = _RELATION.sub(lambda relation: {">": "≥", "<": "≤"}.get(relation[0][0], "≠"), text)
    if not text.isascii():
        text = _GREEK_UNIT.sub(lambda unit: " ohm" if "Ω" in unit[0] else " micro", text)
    if "sq" in text or "pi" in text or "+" in text:
        text = _NAMED_SYMBOL.sub(lambda name: {"p": "π", "+": "±"}.get(name[0][0], "√"), text)
    return text


def value_in_context(number: re.Match[str]) -> Fraction | None:
    """The value of the expression that a match of NUMBER is part of: 3√2 is not 3, and 12:30 or 2x+1 have none."""
    sentence, (start, end) = number.string, _expression_span(number)
    if _SYMBOLIC_AFTER.match(sentence, end) or _SYMBOLIC_BEFORE.search(sentence, max(start - 12, 0), start):
        return None
    if _POWER_AFTER.match(sentence, end) and not unit_at(sentence, end)[0]:
        return None
    if (start, end) == number.span():
        return plain_value(number)
    return closed_form_value(_balanced(sentence, start, end))


def written(number: re.Match[str]) -> str:
    """The expression that a match of NUMBER is part of, as it was written, with any % after it."""
    start, end = _expression_span(number)
    expression = _balanced(number.string, start, end)
    return f"{expression}%" if unit_at(number.string, end)[0] == "%" else expression


def unit_of(number: re.Match[str]) -> str:
    return unit_at(number.string, _expression_span(number)[1])[0]


def _expression_span(number: re.Match[str]) -> tuple[int, int]:
    sentence, (start, end) = number.string, number.span()
    before = sentence[max(start - MAX_CHARACTERS, 0) : start]
    if _JOINED_BEFORE.search(before[-9:]) or (number[0] == "π" and before.rstrip()[-1:].isdigit()):
        start -= _expression_length(before + number[0][0]) - 1
    joined = _JOINED_AFTER.match(sentence, end)
    return start, joined.end() if joined else end


@lru_cache(maxsize=1024)
def amount_of(label: str) -> tuple[Fraction, str] | None:
    """The value and the unit of a label such as "45 days" or "3 million"."""
    text = with_symbols(prose.plain(label)).strip()
    number = NUMBER.match(text.lower()) if len(text) <= MAX_CHARACTERS else None
    if number is None:
        return None
    end = _expression_span(number)[1]
    unit, rest = unit_at(number.string, end)
    value = value_in_context(number)
    # "1990s" is a decade, and "12 Monkeys" a title.
    is_a_name = text[end:] == "s" or (len(unit) > 3 and text[end:].istitle())
    if value is None or rest or is_a_name or not (unit or number["scale"]):
        return None
    return value, unit


def plain_value(number: re.Match[str]) -> Fraction | None:
    if number["digits"]:
        value = Fraction(number["digits"].replace(",", "").replace(" ", "") + (number["power"] or ""))
    elif number[0].endswith("π"):
        return closed_form_value("-π" if number["pi_sign"] else "π")
    elif int(number["bottom"]):
        value = int(number["whole"] or 0) + Fraction(int(number["top"]), int(number["bottom"]))
    else:
        return None
    if number["half"]:
        value += Fraction(1, 2)
    if number["scale"]:
        value *= _SCALES[number["scale"]]
    return -value if number["sign"] or number["below"] else value


@lru_cache(maxsize=1024)
def value_of(label: str) -> Fraction | None:
    """The value of a label that is one number, and else None. The value of "50%" is 50."""
    if label.isascii() and label.isdigit() and len(label) <= MAX_CHARACTERS:
        return Fraction(int(label))
    text = with_symbols(prose.plain(label)).replace(prose.BOX_OPEN, "").replace(prose.BOX_CLOSE, "")
    text = text.lower().strip().removesuffix("%").rstrip()
    number = NUMBER.fullmatch(text)
    return plain_value(number) if number else closed_form_value(text)


def same_value(given: Fraction, expected: Fraction) -> bool:
    if given.denominator == expected.denominator == 1:
        return given == expected
    # However large the number, noise is far less than a cent.
    tolerance = min(abs(expected) * RELATIVE_TOLERANCE, Fraction(1, 1000))
    return abs(given - expected) <= (tolerance or _ZERO_TOLERANCE)


def spelled(value: Fraction) -> str:
    if value.denominator == 1:
        return str(value.numerator)
    digits = Context(prec=max(_SHOWN_DIGITS, len(str(int(value))) + 4))
    return f"{digits.divide(Decimal(value.numerator), Decimal(value.denominator)).normalize(digits):f}"


def _expression_length(before: str) -> int:
    """The length of the expression that `before` ends with."""
    joined = _EXPRESSION_BACKWARDS.match(before[::-1])
    return joined.end() if joined else 0


def _balanced(sentence: str, start: int, end: int) -> str:
    """The expression, with the brackets beside it that it needs and without those of the sentence around it."""
    text = sentence[start:end]
    unclosed = text.count("(") - text.count(")")
    if unclosed > 0:
        if sentence.startswith(")" * unclosed, end):
            return text + ")" * unclosed
        return text.removeprefix("(" * unclosed)
    if unclosed < 0 and text.endswith(")" * -unclosed):
        return text[:unclosed]
    return "(" * -unclosed + text
