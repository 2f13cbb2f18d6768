"""The numbers inside kin terms: "third" cousin, "twenty-two" times removed."""

_SMALL = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_CARDINALS = dict(zip([*range(1, 20), *range(20, 100, 10)], f"{_SMALL} {_TENS}".split(), strict=True))
_IRREGULAR = {1: "first", 2: "second", 3: "third", 5: "fifth", 8: "eighth", 9: "ninth", 12: "twelfth"}
_ORDINALS = {
    value: _IRREGULAR.get(value) or (f"{word[:-1]}ieth" if word.endswith("y") else f"{word}th")
    for value, word in _CARDINALS.items()
}
_VALUES = {word: value for table in (_CARDINALS, _ORDINALS) for value, word in table.items()}
_VALUES |= {"once": 1, "twice": 2, "thrice": 3}
_LARGEST_SPELLED = 20
_MAX_DIGITS = 6

CARDINAL_WORDS = frozenset(_CARDINALS.values())
NUMBER_WORDS = frozenset({*_VALUES, "hundred", "hundredth"})


def ordinal(value: int) -> str:
    if value <= _LARGEST_SPELLED:
        return _ORDINALS[value]
    if value % 100 in (11, 12, 13):
        return f"{value}th"
    ending = {1: "st", 2: "nd", 3: "rd"}.get(value % 10, "th")
    return f"{value}{ending}"


def times(value: int) -> str:
    if value <= 2:
        return ("once", "twice")[value - 1]
    return f"{_CARDINALS[value] if value <= _LARGEST_SPELLED else value}-times"


def read_number(text: str) -> int | None:
    """The value of "3", "3rd", "third", "thrice" or "one hundred and two", given in lower case with spaces."""
    digits = text[:-2] if text.endswith(("st", "nd", "rd", "th")) else text
    if digits.isascii() and digits.isdigit():
        return int(digits) if len(digits) <= _MAX_DIGITS else None
    total, ceiling = 0, 100
    for word in text.split():
        if word in ("hundred", "hundredth") and total < 10:
            total, ceiling = max(total, 1) * 100, 100
        elif word == "and" and total >= 100:
            continue
        elif _VALUES.get(word, ceiling) < ceiling:
            total += _VALUES[word]
            ceiling = 10 if _VALUES[word] >= 20 else 0  # only a unit may follow, and only after a ten
        else:
            return None
    return total or None
