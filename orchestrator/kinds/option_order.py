"""The order of options that a file lists with the right one first, or apart from the others.

An option's place never depends on whether it is right, and one that points at others keeps its meaning.
"""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from orchestrator.model.seeded import draw

_OF_THE_OTHERS = re.compile(
    r"(?P<word>all|both|none|neither|any|either)"
    r"(?: of(?: the)? (?:above|these|them|those|options|choices|answers|foregoing|preceding|previous|other)\b.{0,30}|"
    r" (?:the )?above| (?:options |answers )?(?:are|is) (?:correct|true|right))?\.?",
    re.IGNORECASE,
)
_LETTER = r"(?:\(?[A-F]\)?|\([a-f]\))"
_OF_LETTERS = re.compile(
    rf"(?i:(?P<word>both|neither|either|only) )?(?i:options? |answers? )?{_LETTER}"
    rf"(?:(?:,? and|,? n?or|,| &) {_LETTER})+(?i: only| are correct| are true)?\.?"
)


def shuffled(options: Sequence[str]) -> list[str]:
    """The options in a drawn order, which is the same for rows with the same options."""
    if any(map(_OF_LETTERS.fullmatch, options)):
        return list(options)
    key = sorted(options)
    ordinary = [each for each in options if not _OF_THE_OTHERS.fullmatch(each)]
    ordinary.sort(key=lambda each: draw(0, each, *key))
    # "All of the above" goes before "None of the above", which it would otherwise include.
    closing = sorted(filter(_OF_THE_OTHERS.fullmatch, options), key=lambda each: (each[0] in "nN", each))
    return ordinary + closing


def joined(right: str, wrong: Sequence[str]) -> list[str]:
    """The right option among the wrong ones, where the file does not say at which place it stood."""
    others = [each for each in dict.fromkeys(wrong) if each != right]
    pointers = [found for found in map(_OF_LETTERS.fullmatch, others) if found]
    if not pointers and not _OF_LETTERS.fullmatch(right):
        return shuffled([right, *others])
    # The others keep their order, and the right one stands before the first of them that points at any.
    is_ordinary = [not (_OF_LETTERS.fullmatch(each) or _OF_THE_OTHERS.fullmatch(each)) for each in others]
    last = [*is_ordinary, False].index(False)
    if _OF_LETTERS.fullmatch(right) or _OF_THE_OTHERS.fullmatch(right):
        place = max((index + 1 for index, each in enumerate(others) if not _OF_THE_OTHERS.fullmatch(each)), default=0)
    else:
        places = [place for place in range(last + 1) if all(_stays_wrong(each, place) for each in pointers)] or [last]
        place = places[draw(0, *sorted([right, *others])) % len(places)]
    return [*others[:place], right, *others[place:]]


def _stays_wrong(pointer: re.Match[str], place: int) -> bool:
    """Whether an option such as "Neither A nor B" is wrong with the only right one at that place."""
    named = ascii_uppercase[place : place + 1] in re.findall(r"\b[A-F]\b", pointer[0].upper())
    if " nor " in pointer[0]:
        return named
    return not named or " or " not in pointer[0]
