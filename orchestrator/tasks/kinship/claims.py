"""Reads one sentence: which relation it gives, between whom, and how firmly.

The sentence is in lower case, but for ASKER and ASKED (the query's a and b: b is a's relation) and TERM.
"""

import re
from enum import IntEnum
from itertools import pairwise, permutations
from typing import NamedTuple

from orchestrator.tasks.kinship.mentions import TERM, Mention, covers, is_mutual, split_tie

ASKER, ASKED = "A", "B"
EITHER = " or "  # in the words of a claim that offers a term both with and without a tie
_PRONOUN, _OTHER, _BOTH = "pronoun", "other", "both"
_NO_PREDICATE = ""  # in the place of a subject, where the term is said of nobody: "A hugged her mother"


class Strength(IntEnum):
    TENTATIVE = 0  # "B might be A's aunt"
    PARTIAL = 1  # "she is his aunt"
    BARE = 2  # "Aunt."
    FULL = 3  # "B is A's aunt"
    MARKED = 4  # "Final answer: aunt"


class Claim(NamedTuple):
    mention: Mention | None  # None: the sentence declines to give one relation
    strength: Strength
    reversed: bool = False
    denied: bool = False
    vague: bool = False  # says of nobody whose relative it is: "she is a sister"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TOKEN = re.compile(r"'s\b|i\.e\.|\w+(?:-\w+)*|[,;:=(/|]|->?")
_NEEDLESS_BRACKETS = re.compile(rf"\([a-z]\)|(?<=s )\(({TERM})\)")
_PEOPLE = _words(f"{ASKER} {ASKED}")
_SUBJECT_PRONOUNS = _words("he she they him her them")
_OWNER_PRONOUNS = _words("his her their")
_COPULAS = _words("is are was were be being been becomes 's = : - -> as")
_MAKES = _words("makes make making made")
_NEGATIONS = _words("not never neither nor no than")
_MODALS = _words("could might may possibly perhaps maybe potentially")
_ADVERBS = _words(
    "also therefore thus hence so then actually indeed most likely probably clearly definitely certainly simply just "
    "both either would must should will can has have to appears seems considered known called really still rather "
    "by instead technically essentially effectively logically consequently in fact turn that of one here now "
    "namely specifically i.e."
)
_JOINERS = _words(", ( and but which or / | ;")
_LINKS = _COPULAS | _NEGATIONS | _MODALS | _ADVERBS | _JOINERS | {"who"}
_PREDICATES = _COPULAS | {",", "("}
_ARTICLES = _words("a an the")
_ADJECTIVES = _words(
    "maternal paternal biological adopted adoptive older younger elder eldest oldest youngest little big twin only own "
    "full blood other baby first second third late"
)
_LABELS = _words("answer relation relationship it this conclusion guess say think yes ok okay result term option a")
_VERBS = _words("has have are were would must should will can appears seems")
_REASONS = _words("because since by on from through based")
_AFTER_BARE = (_LINKS - _VERBS) | _REASONS | _ARTICLES | _OWNER_PRONOUNS | _PEOPLE | {TERM}
_BETWEEN_OPTIONS = _MODALS | _ARTICLES | _ADJECTIVES | _OWNER_PRONOUNS | _JOINERS | _words(f"'s {ASKER} {ASKED} even")
_CLAUSE_STARTS = _words(", ; : ( - but so then and because since therefore thus")
_CONDITIONS = _words("if whether suppose supposing assume assuming unless check verify")
_LOOK_BACK = 40  # tokens


class _Phrase(NamedTuple):
    place: int  # among the tokens
    mention: Mention
    claim: Claim | None


def read_claims(sentence: str, mentions: list[Mention], *, named: bool, marked: bool) -> list[Claim]:
    """Every claim about the two people. Without `named`, nobody's name is known and anyone may be meant."""
    tokens = _TOKEN.findall(_NEEDLESS_BRACKETS.sub(r"\1", sentence) if "(" in sentence else sentence)
    places = [index for index, token in enumerate(tokens) if token == TERM]
    phrases: list[_Phrase] = []
    subject: str | None = _OTHER
    for index, mention in zip(places, mentions, strict=False):
        start, owner = _owner(tokens, index)
        if owner == TERM and start < index and tokens[start + 1] == "'s":
            continue  # further along a chain, whose first link has set the subject
        is_step = tokens[index + 1 : index + 2] == ["'s"]  # the mother of "mother's sister"
        subject, owner, links = _subject(tokens, start, owner, subject)
        shared = subject == _BOTH
        if shared:
            subject, owner = ASKED, ASKER
        if is_step or owner == TERM:
            continue
        said_of = _subject_after(tokens, index, marked) if subject is None else subject
        claim = _claim(mention, said_of, owner, named)
        if (shared or mention.plural) and not is_mutual(mention.term):
            claim = None
        if claim and links == {","} and said_of is not None:  # "B, A's aunt, ..." retells the story
            claim = claim._replace(strength=Strength.PARTIAL)
        if claim:
            claim = _qualified(claim, tokens, start, links)
        phrases.append(_Phrase(index, mention, claim))
        subject = _BOTH if shared else said_of
    return _without_hedges(tokens, phrases)


def _owner(tokens: list[str], index: int) -> tuple[int, str | None]:
    """Where the term's phrase starts, and whose relative it speaks of."""
    for start in range(index - 1, max(index - 4, -1), -1):
        token = tokens[start]
        if token == "'s" and start and tokens[start - 1] not in ("he", "she", "it", "that"):
            start -= 1
            if tokens[start] == TERM or tokens[start - 1 : start] == ["'s"]:
                return start, TERM
            return start, tokens[start] if tokens[start] in _PEOPLE else _OTHER
        if token in _OWNER_PRONOUNS:
            return start, _PRONOUN
        if token in _LINKS or token in _ARTICLES or token in _PEOPLE or token == TERM:
            break
    start = index
    while start and (tokens[start - 1] in _ADJECTIVES or tokens[start - 1] in _ARTICLES):
        start -= 1
    link, whose, after = [*tokens[index + 1 : index + 4], "", "", ""][:3]
    if link not in ("of", "to"):
        return start, None
    if after == "'s" or (whose in _OWNER_PRONOUNS and after):
        return start, TERM
    return start, _person(whose)


def _person(token: str) -> str:
    if token in _PEOPLE:
        return token
    return _PRONOUN if token in _SUBJECT_PRONOUNS else _OTHER


def _subject(
    tokens: list[str], start: int, owner: str | None, previous: str | None
) -> tuple[str | None, str | None, set[str]]:
    """Of whom the phrase is said (None: of nobody in particular), its owner, and the words that link the two."""
    floor, at = max(start - _LOOK_BACK, 0), start
    while at > floor and tokens[at - 1] in _LINKS:
        at -= 1
    links, lead = set(tokens[at:start]), tokens[floor:at]
    before, head = ["", "", *lead][-2:]  # the two words before the links
    if not head or head in _LABELS:
        return None, owner, links
    is_person = head in _PEOPLE or head in _SUBJECT_PRONOUNS
    if head in _PEOPLE and before == "to" and owner in (None, _PRONOUN, head):  # "B's relation to A is aunt"
        others = [token for token in lead[-9:] if token in _PEOPLE and token != head]
        return others[-1] if others else _PRONOUN, head, links
    if head in _PEOPLE and before == "and" and owner is None and _PEOPLE.issubset(lead[-3:]):  # "A and B are cousins"
        if "between" in lead[-4:]:
            return ASKED, ASKER, links
        return _BOTH, None, links
    if is_person and before not in ("of", "to", "with") and (links & _PREDICATES or before in _MAKES):
        return _person(head), owner, links
    if "who" not in links and tokens[at] in _JOINERS and not is_person:
        if tokens[at] == "," and not links.isdisjoint(_COPULAS) and "which" not in links:  # "B, as C's son, is ..."
            set_off = [token for token, then in pairwise(lead) if token in _PEOPLE and then == ","]
            return set_off[0] if set_off else _OTHER, owner, links
        return previous, owner, links  # "B is C's sister and so A's aunt"
    if links.isdisjoint(_COPULAS):
        return _NO_PREDICATE, owner, links
    return _OTHER, owner, links


def _subject_after(tokens: list[str], index: int, marked: bool) -> str | None:
    """The subject of a phrase that opens its clause: "A's aunt is B", or a bare "Aunt, because ..."."""
    rest = tokens[index + 1 : index + 7]
    if rest[:1] in (["of"], ["to"]):
        rest = rest[2:]
    first, second, third = [*rest, "", "", ""][:3]
    if first in ("is", "was"):
        if second in _PEOPLE and third != "'s":
            return second
        if second == "correct" or third in ("answer", "correct", "relation", "relationship"):
            return None
        return _NO_PREDICATE
    goes_on = (first and first not in _AFTER_BARE) or (first in _JOINERS and second and second not in _AFTER_BARE)
    return _NO_PREDICATE if goes_on and not marked else None


def _claim(mention: Mention, subject: str | None, owner: str | None, named: bool) -> Claim | None:
    if subject == _NO_PREDICATE:
        return None
    if not named:
        return Claim(mention, Strength.FULL if subject else Strength.BARE)
    if _OTHER in (subject, owner) or (subject == owner and subject in _PEOPLE):
        return None
    if subject is None:
        strength = Strength.BARE
    elif subject in _PEOPLE and owner in _PEOPLE:
        strength = Strength.FULL
    else:
        strength = Strength.PARTIAL
    return Claim(mention, strength, reversed=subject == ASKER or owner == ASKED, vague=bool(subject) and not owner)


def _qualified(claim: Claim, tokens: list[str], start: int, links: set[str]) -> Claim | None:
    floor, at = max(start - _LOOK_BACK, 0), start
    while at > floor and tokens[at - 1] not in _CLAUSE_STARTS:
        at -= 1
    clause = set(tokens[at:start])
    if not clause.isdisjoint(_CONDITIONS):
        return None
    # "No evidence that" denies; "given no other facts" does not.
    negations = clause & _NEGATIONS
    if "that" not in clause and "no" not in links:
        negations -= {"no"}
    if negations and clause.isdisjoint(("only", "doubt")):
        return claim._replace(denied=True)
    supposed = tokens[0] == "if" and "would" in clause
    if supposed or (clause | links) & _MODALS:
        return claim._replace(strength=Strength.TENTATIVE)
    return claim


def _without_hedges(tokens: list[str], phrases: list[_Phrase]) -> list[Claim]:
    """Terms that are offered side by side cancel out, unless they say the same."""
    claims: list[Claim] = []
    previous: _Phrase | None = None
    for phrase in phrases:
        claim = phrase.claim
        if previous and previous.claim and not previous.claim.denied and claims:
            between = tokens[previous.place + 1 : phrase.place]
            beside = _BETWEEN_OPTIONS.issuperset(between) and "but" not in between
            listed = claim is None and _JOINERS.issuperset(between)
            if listed or (claim and not claim.denied and (beside or "or" in between)):
                claims[-1] = _merged(claims[-1], claim or claims[-1]._replace(mention=phrase.mention))
                previous = phrase._replace(claim=claims[-1])
                continue
        if claim:
            claims.append(claim)
        previous = phrase
    return claims


def _merged(first: Claim, second: Claim) -> Claim:
    if first.mention and second.mention:
        if first.mention.term == second.mention.term or covers(second.mention.term, first.mention.term):
            return first
        if covers(first.mention.term, second.mention.term):
            return first._replace(mention=second.mention)
        # "Mother or stepmother" is the exact answer where the story leaves that open, which the kind knows.
        for plain, tied in permutations((first.mention, second.mention)):
            if split_tie(tied.term)[1] == plain.term:
                return first._replace(mention=tied._replace(words=f"{plain.words}{EITHER}{tied.words}"))
    return first._replace(mention=None)
