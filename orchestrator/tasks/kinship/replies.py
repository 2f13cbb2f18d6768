"""Finds the relation that a reply concludes with."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from orchestrator.model.kind import NO_ANSWER, Reading
from orchestrator.reading import prose
from orchestrator.tasks.kinship import terms
from orchestrator.tasks.kinship.claims import ASKED, Claim, Strength, read_claims
from orchestrator.tasks.kinship.mentions import Vocabulary
from orchestrator.tasks.kinship.people import with_people_marked
from orchestrator.tasks.kinship.shorthand import without_shorthand

_CONCLUDES = re.compile(r"\b(?:therefore|thus|hence|so|consequently|conclu\w+|means|mak(?:es|ing)|finally|overall)\b")
_ALTERNATIVE = re.compile(r"^(?:or|alternatively)\b|\b(?:could|might|may|can) also\b|\balso possible\b")
_ABOUT_THE_ANSWER = re.compile(r"relat|answer|determin|^\W*(?:\w+\W+){0,5}\w*$")
_ABOUT_A_DETAIL = re.compile(r"\b(?:explicit|direct|outright|blood|biolog|side\b|maternal|paternal|gender|name)")
_CANNOT_TELL = re.compile(r"\bcan not be determined|\bnot enough information|\bimpossible to (?:determine|say|tell)")
_SHORT_CHARS = 200
_MOST_RIVALS = 2  # more plain statements of different relations are a list, and no conclusion


def read_kinship(text: str, query: tuple[str, str] | None, vocabulary: Vocabulary) -> Reading:
    """The relation that plain `text` concludes with. Where the reading is reversed, it is what a is to b."""
    text = without_shorthand(with_people_marked(text, query))
    named = query is not None
    if len(text) <= _SHORT_CHARS:
        return _read_short(text, named, vocabulary)
    return _read(text, named, vocabulary)


@lru_cache(maxsize=2048)
def _read_short(text: str, named: bool, vocabulary: Vocabulary) -> Reading:
    """`_read`, cached: without their names, a sweep's short replies are the same few hundred sentences."""
    return _read(text, named, vocabulary)


def _read(text: str, named: bool, vocabulary: Vocabulary) -> Reading:
    sentences = prose.sentences(text)
    if len(sentences) > 1 and sentences[-1].startswith("final answer:"):
        # Nothing before a plain final answer can overrule it, so the working need not be read.
        final = _read_short(sentences[-1][:_SHORT_CHARS], named, vocabulary)
        if final.marked and not final.reversed and len(sentences[-1]) <= _SHORT_CHARS:
            return final._replace(opens=False)
    current = _CurrentAnswer()
    for place, sentence in enumerate(sentences):
        current.add(place, sentence, *_read_sentence(sentence, named, vocabulary))
    best = current.claim
    if best is None or best.mention is None:
        return NO_ANSWER
    firm = best.strength >= Strength.BARE
    return Reading(
        best.mention.term,
        loose=best.mention.loose,
        words=best.mention.words,
        reversed=best.reversed,
        marked=best.strength == Strength.MARKED,
        opens=firm and current.first_said == 0,
        closes=firm and current.last_said == len(sentences) - 1,
    )


@dataclass
class _CurrentAnswer:
    """The answer that stands so far, as a reply's sentences are added in order."""

    claim: Claim | None = None
    first_said: int = -1
    last_said: int = -1
    rivals: set[str] = field(default_factory=set)
    correcting: bool = False  # the reply has said "wait", and not yet what it thinks instead
    listing: bool = False

    def add(self, place: int, sentence: str, claims: list[Claim], marked: bool) -> None:
        best = self.claim
        if best and prose.CORRECTION.search(sentence):
            self.correcting = True
        if best and any(claim.denied and _same(claim, best) for claim in claims):
            self.claim = best = Claim(None, min(best.strength, Strength.FULL))
        claim = _conclusion(sentence, claims, marked)
        if claim is None:
            return
        if best and (_same(claim, best) or _restates(claim, best)):
            self.claim = best._replace(strength=max(best.strength, claim.strength))
            self.last_said, self.correcting = place, False
            return
        if best:
            claim = self._weighed(claim, best, sentence)
        claim = self._unless_one_of_many(claim)
        if best is None or claim.strength >= best.strength or self._settles(claim, best):
            self.claim, self.first_said, self.last_said, self.correcting = claim, place, place, False

    def _weighed(self, claim: Claim, best: Claim, sentence: str) -> Claim:
        """A claim that differs from the standing one may overrule it, or turn it into a hedge."""
        decides = claim.strength == Strength.MARKED or self.correcting or _CONCLUDES.search(sentence)
        if claim.vague and claim.strength == Strength.PARTIAL:
            return claim
        if decides and claim.strength > Strength.TENTATIVE:
            self.rivals.clear()
            floor = best.strength if self.correcting and claim.mention else Strength.FULL
            return claim._replace(strength=max(claim.strength, floor))
        if best.mention and claim.mention and _ALTERNATIVE.search(sentence):
            return Claim(None, best.strength)
        if claim.strength == best.strength and claim.strength in (Strength.BARE, Strength.TENTATIVE):
            self.listing = self.listing or claim.strength == Strength.BARE
            return Claim(None, claim.strength)
        return claim

    def _unless_one_of_many(self, claim: Claim) -> Claim:
        if claim.mention is None or claim.strength != Strength.FULL:
            return claim
        self.rivals.add(claim.mention.term)
        return Claim(None, Strength.FULL) if len(self.rivals) > _MOST_RIVALS else claim

    def _settles(self, claim: Claim, best: Claim) -> bool:
        """Whether a plain answer replaces an earlier doubt, although the doubt was put more firmly."""
        doubted = best.mention is None and best.strength < Strength.MARKED
        return doubted and not self.listing and claim.strength >= Strength.BARE


def _read_sentence(sentence: str, named: bool, vocabulary: Vocabulary) -> tuple[list[Claim], bool]:
    marked = prose.BOX_OPEN in sentence
    if marked:
        unboxed = sentence.replace(prose.BOX_OPEN, "").replace(prose.BOX_CLOSE, "")
        sentence = prose.announced(sentence) or ""
        # The words around the box may deny it, or turn the two people round.
        around = _read_sentence(unboxed, named, vocabulary)[0]
        claims = [claim for claim in around if not claim.mention or claim.mention.words in sentence]
        if claims:
            return claims, True
    elif not sentence.startswith(("if ", "maybe ", "perhaps ")):
        marker = prose.MARKER.search(sentence)
        if marker:
            marked, sentence = True, sentence[marker.end() :]
    skeleton, mentions = vocabulary.mark(sentence)
    if not mentions or sentence.endswith("?"):
        return [], marked
    return read_claims(skeleton, mentions, named=named, marked=marked), marked


def _conclusion(sentence: str, claims: list[Claim], marked: bool) -> Claim | None:
    """The firmest claim of a sentence, and of equals the last that has the people the right way round."""
    affirmed = [claim for claim in claims if not claim.denied]
    if affirmed:
        claim = max(reversed(affirmed), key=lambda claim: (claim.strength, not claim.reversed))
        doubt = _CANNOT_TELL.search(sentence)
        if doubt and _withdraws(sentence, doubt, claim):
            claim = Claim(None, Strength.FULL)
    elif marked and claims:
        claim = Claim(None, Strength.FULL)
    elif prose.UNDETERMINED.search(sentence) and (marked or _ABOUT_THE_ANSWER.search(sentence)):
        # "Their relation is not stated directly" takes back no answer.
        claim = Claim(None, Strength.TENTATIVE if _ABOUT_A_DETAIL.search(sentence) else Strength.FULL)
    else:
        return None
    return claim._replace(strength=Strength.MARKED) if marked else claim


def _withdraws(sentence: str, doubt: re.Match[str], claim: Claim) -> bool:
    if claim.strength == Strength.TENTATIVE:
        return True
    return ASKED not in sentence[doubt.end() :] and not _ABOUT_A_DETAIL.search(sentence)


def _same(claim: Claim, other: Claim) -> bool:
    both = claim.mention and other.mention and claim.mention.term == other.mention.term
    return bool(both) and claim.reversed == other.reversed


def _restates(claim: Claim, other: Claim) -> bool:
    """Whether the claim says the other the other way round, as "A is B's nephew" does "B is A's aunt"."""
    if not (claim.mention and other.mention and claim.reversed and not other.reversed):
        return False
    return claim.mention.term in terms.inverses(other.mention.term)
