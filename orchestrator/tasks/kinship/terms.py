"""The vocabulary of kinship: what each term means, and its one canonical, hyphenated spelling."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from orchestrator.model.sample import Gender
from orchestrator.reading.numerals import ordinal, read_number, times

ALLOWED = (
    *("father", "mother", "son", "daughter", "brother", "sister", "husband", "wife"),
    *("grandfather", "grandmother", "grandson", "granddaughter", "uncle", "aunt", "cousin", "niece", "nephew"),
    *("father-in-law", "mother-in-law"),
)
# What `kinship` and `kinship-generated` keep to.
EVERYDAY = (
    *ALLOWED,
    *("son-in-law", "daughter-in-law", "brother-in-law", "sister-in-law"),
    *("great-grandfather", "great-grandmother", "great-grandson", "great-granddaughter"),
)
GENDERS: tuple[Gender, Gender] = ("male", "female")
MAX_SPELLED_GREATS = 4  # past this the canonical form counts them: "5x-great-grandmother"
MAX_TERM_CHARACTERS = 4000

Stem = Literal["parent", "child", "sibling", "spouse", "pibling", "nibling"]
_WORDS: dict[Stem, tuple[str, str]] = {
    "parent": ("father", "mother"),
    "child": ("son", "daughter"),
    "sibling": ("brother", "sister"),
    "spouse": ("husband", "wife"),
    "pibling": ("uncle", "aunt"),
    "nibling": ("nephew", "niece"),
}
_STEMS: dict[str, tuple[Stem, Gender | None]] = {
    word: (stem, gender)
    for stem, words in _WORDS.items()
    for word, gender in zip((*words, stem), (*GENDERS, None), strict=True)
}

_SEPARATORS = re.compile(r"[\s_,\-\u2010-\u2015\u2212]+")
_IN_LAW = re.compile(r" ?in ?law$")
_STEM = re.compile(rf"(?P<greats>.*?)(?P<grand>grand ?)?(?P<word>{'|'.join(_STEMS)})")
_REPEATED_GREATS = re.compile(r"(?:great ?)*")
_COUNTED_GREATS = re.compile(r"(?:(?P<before>.+?) ?(?:x|times?)? ?great|great ?\(?x ?(?P<after>\d+)\)?) ?")
_COUSIN = re.compile(r"(?:(?P<degree>.+) )?cousin(?: \(?(?P<removed>.+?) ?(?:x|times?)? removed\)?)?")
_EITHER_GENDER = re.compile(
    rf"\b(?P<prefix>(?:great[ -]?|grand[ -]?){{0,9}})(?P<first>{'|'.join(_STEMS)})(?P<suffix>[ -]in[ -]law|)"
    rf"(?:[ -]or[ -]| ?/ ?)(?:an? )?(?P=prefix)(?P<second>{'|'.join(_STEMS)})(?P=suffix)\b(?![ -]in[ -]law)",
    re.IGNORECASE | re.ASCII,
)


class Kin(NamedTuple):
    """What b is to a: climb `up` generations from a, then descend `down` to b. A spouse is (0, 0)."""

    up: int
    down: int
    gender: Gender | None = None
    in_law: bool = False


def canonical(text: str) -> str | None:
    """The canonical spelling of a whole label, or None where it is no kin term. Pet names ("mum") are none."""
    kin = meaning(text)
    return spell(kin) if kin else None


def with_neutral_terms(text: str) -> str:
    """The text with "pibling" for "aunt or uncle", "grandchild" for "grandson/granddaughter", and so on."""
    return _EITHER_GENDER.sub(_neutral_term, text)


def _neutral_term(pair: re.Match[str]) -> str:
    (stem, gender), (other_stem, other_gender) = _STEMS[pair["first"].lower()], _STEMS[pair["second"].lower()]
    if stem != other_stem or gender == other_gender:
        return pair[0]
    return f"{pair['prefix']}{stem}{pair['suffix']}"


def gender_of(term: str) -> Gender | None:
    kin = meaning(term)
    return kin.gender if kin else None


def inverses(term: str) -> tuple[str, ...]:
    """Where b is a's `term`, the terms that a may bear to b: "uncle" gives "nephew" and "niece"."""
    kin = meaning(term)
    if kin is None:
        return ()
    married = (kin.up, kin.down) == (0, 0)
    genders = [gender for gender in GENDERS if not (married and gender == kin.gender)]
    return tuple(dict.fromkeys(spell(Kin(kin.down, kin.up, gender, kin.in_law)) for gender in genders))


def opposite(gender: Gender) -> Gender:
    return "female" if gender == "male" else "male"


@lru_cache(maxsize=4096)
def spell(kin: Kin) -> str:
    term = _blood_term(kin.up, kin.down, kin.gender)
    return f"{term}-in-law" if kin.in_law else term


def meaning(text: str) -> Kin | None:
    """What a term means, or None. A removed cousin is read as the younger, since the term is the same for both."""
    return _meaning(text) if len(text) <= MAX_TERM_CHARACTERS else None


def _blood_term(up: int, down: int, gender: Gender | None) -> str:
    near, far = sorted((up, down))
    if near >= 2:
        return _cousin_term(near, far)
    stem = _stem_of(up, down)
    word = _WORDS[stem][GENDERS.index(gender)] if gender else stem
    if near == 0 and far > 1:
        word = f"grand{word}"
    greats = max(far - 2, 0)
    if greats > MAX_SPELLED_GREATS:
        return f"{greats}x-great-{word}"
    return "great-" * greats + word


def _cousin_term(near: int, far: int) -> str:
    if far == 2:
        return "cousin"
    removed = f"-{times(far - near)}-removed" if far > near else ""
    return f"{ordinal(near - 1)}-cousin{removed}"


def _stem_of(up: int, down: int) -> Stem:
    if up == down:
        return "sibling" if up else "spouse"
    if up == 0 or down == 0:
        return "parent" if up else "child"
    return "pibling" if up > down else "nibling"


@lru_cache(maxsize=4096)
def _meaning(text: str) -> Kin | None:
    words = _SEPARATORS.sub(" ", text.lower().replace("×", "x")).strip(" .")
    words, in_law = _IN_LAW.subn("", words)
    kin = _cousin(words) if "cousin" in words else _lineal(words)
    if kin is None or (in_law and (kin.up, kin.down) == (0, 0)):
        return None
    return kin._replace(in_law=bool(in_law))


def _cousin(words: str) -> Kin | None:
    if words.count("cousin") > 1:
        return None
    match = _COUSIN.fullmatch(words)
    if match is None:
        return None
    degree = read_number(match["degree"]) if match["degree"] else 1
    removed = read_number(match["removed"]) if match["removed"] else 0
    return Kin(degree + 1, degree + 1 + removed) if degree and removed is not None else None


def _lineal(words: str) -> Kin | None:
    match = _STEM.fullmatch(words)
    if match is None:
        return None
    greats = _count_greats(match["greats"])
    if greats is None:
        return None
    stem, gender = _STEMS[match["word"]]
    extra = greats + bool(match["grand"])
    if stem in ("pibling", "nibling"):
        return Kin(2 + extra, 1, gender) if stem == "pibling" else Kin(1, 2 + extra, gender)
    if stem in ("sibling", "spouse"):
        generations = int(stem == "sibling")
        return None if extra else Kin(generations, generations, gender)
    if greats and not match["grand"]:
        return None
    return Kin(1 + extra, 0, gender) if stem == "parent" else Kin(0, 1 + extra, gender)


def _count_greats(prefix: str) -> int | None:
    if _REPEATED_GREATS.fullmatch(prefix):
        return prefix.count("great")
    match = _COUNTED_GREATS.fullmatch(prefix)
    if match is None:
        return None
    return read_number(match["before"] or match["after"]) or None
