"""Finds the kin terms in a text, each one whole: "great-grandson" and "son-in-law" hold no "son"."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from orchestrator.tasks.kinship import terms
from orchestrator.tasks.kinship.shorthand import NUMBER

TERM = "T"  # stands for a term in lower-case text

_EVERYDAY_WORDS = {
    "mother": "mom mum mam ma mama momma mamma mommy mummy",
    "father": "dad daddy pa papa poppa pop",
    "grandmother": "granny grannie gran nana grandmom",
    "grandfather": "grandad gramps grampa",
    "aunt": "auntie aunty",
    "sister": "sis",
    "brother": "bro",
    "husband": "hubby",
    "child": "kid",
}
_STANDARD_OF = {word: standard for standard, words in _EVERYDAY_WORDS.items() for word in words.split()}
_PLURALS = {"children": "child", "wives": "wife"}
_STEMS = "father mother parent son daughter child brother sister sibling husband wife spouse uncle aunt pibling "
_STEMS += "nephew niece nibling cousin"
_OTHER_TIES = {"step": "step", "half": "half-", "ex": "ex-", "former": "ex-", "god": "god", "foster": "foster-"}
_JOINED_TO_A_TIE = tuple(_STEMS.split())  # "stepson", but "step-grandson"

_COUNT_BEFORE = re.compile(rf"\b{NUMBER}[ -]?(?:x|times)?[ -]?$")
_REMOVED = re.compile(rf"s?,?[ -]\(?{NUMBER}[ -]?(?:x|times?)?[ -]?removed\b\)?")
_COUNT_CHARS = 60
_PREFIX = r"(?:great(?: ?\(?x ?\d{1,6}\)?)?,?|grand|step|half|ex|former|god|foster)[ -]?"
_SUFFIX = r"[ -]?in[ -]?laws?| (?:by|through) marriage"


class Mention(NamedTuple):
    term: str  # canonical
    loose: bool  # an everyday word, or one that the sweep added
    plural: bool
    words: str  # as written


class Vocabulary:
    def __init__(self, added: Mapping[str, str]) -> None:
        """`added` gives the term for each lower-case word that a sweep adds."""
        # Words that already mean something keep their meaning here; the scorer accepts them for the other term too.
        self._added = {_spaced(word): term for word, term in added.items()}
        stems = [*_STEMS.split(), *_STANDARD_OF, *_PLURALS]
        self._known = _pattern(stems)
        self._added = {word: term for word, term in self._added.items() if not self._known.fullmatch(word)}
        self._pattern = _pattern([*stems, *self._added]) if self._added else self._known

    def mark(self, sentence: str) -> tuple[str, list[Mention]]:
        """The sentence with TERM in the place of each term, and those terms."""
        pieces, mentions, done = [], [], 0
        for match in self._pattern.finditer(sentence):
            start, end = match.span()
            prefix, stem, plural, suffix = match.groups("")
            if not stem:
                continue
            count = removed = ""
            if stem == "cousin" or "great" in prefix:
                before = _COUNT_BEFORE.search(sentence, max(done, start - _COUNT_CHARS), start)
                if before:
                    count, start = before[0], before.start()
            if stem == "cousin":
                after = _REMOVED.match(sentence, end)
                if after:
                    removed, end = after[0].lstrip("s"), after.end()
            added = self._added.get(_spaced(stem)) if self._added else None
            standard = added or _STANDARD_OF.get(stem)
            term = _spell(count, prefix, standard or _PLURALS.get(stem, stem), removed, suffix)
            loose = bool(standard) or "marriage" in suffix
            mentions.append(Mention(term, loose, bool(plural) or stem in _PLURALS, sentence[start:end]))
            pieces += [sentence[done:start], TERM]
            done = end
        return "".join(pieces) + sentence[done:], mentions


def covers(general: str, specific: str) -> bool:
    """Whether one term is the other without its gender, as "grandchild" is "grandson"."""
    wide, narrow = terms.meaning(general), terms.meaning(specific)
    return wide is not None and narrow is not None and wide == narrow._replace(gender=None)


def split_tie(term: str) -> tuple[str, str]:
    """A term such as "half-sister" as "half" and "sister". The first is empty for a term that has no such tie."""
    tie = next((tie for tie in _OTHER_TIES.values() if term.startswith(tie)), "")
    return tie.rstrip("-"), term.removeprefix(tie).lstrip("-")


def turned_round(term: str, like: str) -> str | None:
    """What b is to a, where a is b's `term`. That leaves b's gender open, so it is taken from the term `like`."""
    word, untied = split_tie(term)
    tie = _OTHER_TIES.get(word, "")
    options = terms.inverses(untied)
    if not options:
        return None
    gender = terms.gender_of(like)
    kin = terms.meaning(options[0])
    if kin and gender is None and terms.meaning(like) == kin._replace(gender=None):
        return _tied(tie, like)
    fitting = [option for option in options if terms.gender_of(option) == gender]
    return _tied(tie, (fitting or options)[0])


def is_mutual(term: str) -> bool:
    """Whether each of two people can be it to the other, as cousins are."""
    kin = terms.meaning(split_tie(term)[1])
    return kin is not None and (kin.up == kin.down or "cousin" in term)


def letters_of(words: str) -> str:
    return _spaced(words).replace(" ", "")


def _spaced(word: str) -> str:
    return word.replace("-", " ")


def _pattern(stems: list[str]) -> re.Pattern[str]:
    words = "|".join("[ -]".join(map(re.escape, stem.split())) for stem in sorted(stems, key=len, reverse=True))
    # The second branch skips a run of prefixes that leads to no term, which would else be tried from each of them.
    return re.compile(rf"\b(?:((?:{_PREFIX})*)({words})(s?)({_SUFFIX})?\b|(?:{_PREFIX}){{3,}})")


@lru_cache(maxsize=256)
def _spell(count: str, prefix: str, stem: str, removed: str, suffix: str) -> str:
    ties = ""
    for word, spelling in _OTHER_TIES.items():
        if re.search(rf"{word}(?! ?\d)", prefix):
            ties, prefix = ties + spelling, prefix.replace(word, "")
    by_marriage = "marriage" in suffix
    # An uncle by marriage is an uncle; a brother by marriage is a brother-in-law.
    in_law = bool(suffix) and not (by_marriage and stem in ("uncle", "aunt", "nephew", "niece", "husband", "wife"))
    ending = " in law" if in_law else ""
    phrase = f"{count} {prefix}{stem}{removed}{ending}".strip(" -")
    term = terms.canonical(phrase) or "-".join(re.findall(r"\w+", phrase))
    return _tied(ties, term)


def _tied(ties: str, term: str) -> str:
    if ties in ("step", "god") and not term.startswith(_JOINED_TO_A_TIE):
        return f"{ties}-{term}"
    return ties + term
