"""Finds the relation that a reply concludes with."""

import re
from functools import lru_cache

from orchestrator.datasets.kinship import terms
from orchestrator.scoring import prose
from orchestrator.scoring.claims import ASKED, ASKER, Claim, Strength, read_claims
from orchestrator.scoring.mentions import Vocabulary
from orchestrator.scoring.prose import NO_ANSWER, Reading

_HOLDS_ASKER, _HOLDS_ASKED = "\x01", "\x02"  # survive lower-casing; `prose.plain` has removed any others
_PLACEHOLDER = re.compile(r"\bperson ?([12])\b")
_BARE_APOSTROPHE = re.compile(rf"(?<=[{ASKER}{ASKED}])(?:'|s)(?= )")
_SHARED_OWNERS = re.compile(rf"(?<=is )(?:({ASKER})(?:'s)? and [a-z]++|[a-z]++(?:'s)? and ({ASKER}))'s (?![a-z-]+'s)")
_CONCLUDES = re.compile(r"\b(?:therefore|thus|hence|so|consequently|conclu\w+|means|mak(?:es|ing)|finally|overall)\b")
_ALTERNATIVE = re.compile(r"^(?:or|alternatively)\b|\b(?:could|might|may|can) also\b|\balso possible\b")
_ABOUT_THE_ANSWER = re.compile(r"relat|answer|determin|^\W*(?:\w+\W+){0,5}\w*$")
_ABOUT_A_DETAIL = re.compile(r"\b(?:explicit|direct|outright|blood|biolog|side\b|maternal|paternal|gender|name)")
_CANNOT_TELL = re.compile(r"\bcan not be determined|\bnot enough information|\bimpossible to (?:determine|say|tell)")
_SHORT_CHARS = 200
_MOST_RIVALS = 2  # more plain statements of different relations are a list, and no conclusion


def read_kinship(text: str, query: tuple[str, str] | None, vocabulary: Vocabulary) -> Reading:
    """`text` is plain. Where the reading is reversed, its answer is what a is to b."""
    text = _with_people_marked(text, query)
    return (_read_short if len(text) <= _SHORT_CHARS else _read)(text, query is not None, vocabulary)


@lru_cache(maxsize=2048)
def _read_short(text: str, named: bool, vocabulary: Vocabulary) -> Reading:
    """Without their names, a sweep's short replies are the same few hundred sentences."""
    return _read(text, named, vocabulary)


def _read(text: str, named: bool, vocabulary: Vocabulary) -> Reading:
    sentences = prose.sentences(text)
    best: Claim | None = None
    first_said = last_said = -1
    rivals: set[str] = set()
    correcting = listing = False
    for place, sentence in enumerate(sentences):
        corrects = bool(best and prose.CORRECTION.search(sentence))
        correcting = correcting or corrects
        claims, marked = _read_sentence(sentence, named, vocabulary)
        if best and best.mention and any(claim.denied and _same(claim, best) for claim in claims):
            best = best._replace(mention=None, strength=min(best.strength, Strength.FULL))
        claim = _conclusion(sentence, claims, marked)
        if claim is None:
            continue
        if best and claim.mention and best.mention and (_same(claim, best) or _restates(claim, best)):
            kept = claim if best.reversed and not claim.reversed else best
            best, last_said = kept._replace(strength=max(best.strength, claim.strength)), place
            correcting = False
            continue
        decides = marked or correcting or bool(best and _CONCLUDES.search(sentence))
        if best and claim.strength > Strength.TENTATIVE and decides:
            floor = best.strength if correcting and claim.mention else Strength.FULL
            claim, rivals = claim._replace(strength=max(claim.strength, floor)), set()
        elif best and best.mention and claim.mention and not marked and _ALTERNATIVE.search(sentence):
            claim = Claim(None, best.strength)
        elif best and claim.strength == best.strength and claim.strength in (Strength.BARE, Strength.TENTATIVE):
            claim, listing = Claim(None, claim.strength), True
        if claim.mention and claim.strength == Strength.FULL:
            rivals.add(claim.mention.term)
            if len(rivals) > _MOST_RIVALS:
                claim = Claim(None, Strength.FULL)
        if best is None or claim.strength >= best.strength or _settles(claim, best, listing):
            best, first_said, last_said, correcting = claim, place, place, False
    if best is None or best.mention is None:
        return NO_ANSWER
    firm = best.strength >= Strength.BARE
    return Reading(
        best.mention.term,
        loose=best.mention.loose,
        words=best.mention.words,
        reversed=best.reversed,
        marked=best.strength == Strength.MARKED,
        opens=firm and first_said == 0,
        closes=firm and last_said == len(sentences) - 1,
    )


def _read_sentence(sentence: str, named: bool, vocabulary: Vocabulary) -> tuple[list[Claim], bool]:
    marked = prose.BOX_OPEN in sentence
    if marked:
        unboxed = sentence.replace(prose.BOX_OPEN, "").replace(prose.BOX_CLOSE, "")
        sentence = prose.announced(sentence) or ""
        # The words around the box may deny it, or turn the two people round.
        around = _read_sentence(unboxed, named, vocabulary)[0]
        if claims := [claim for claim in around if not claim.mention or claim.mention.words in sentence]:
            return claims, True
    elif (marker := prose.MARKER.search(sentence)) and not sentence.startswith(("if ", "maybe ", "perhaps ")):
        marked, sentence = True, sentence[marker.end() :]
    skeleton, mentions = vocabulary.mark(sentence)
    if not mentions or sentence.endswith("?"):
        return [], marked
    return read_claims(skeleton, mentions, named=named, marked=marked), marked


def _conclusion(sentence: str, claims: list[Claim], marked: bool) -> Claim | None:
    """The firmest claim of a sentence, and of equals the last that has the people the right way round."""
    if affirmed := [claim for claim in claims if not claim.denied]:
        claim = max(reversed(affirmed), key=lambda claim: (claim.strength, not claim.reversed))
        if (doubt := _CANNOT_TELL.search(sentence)) and _withdraws(sentence, doubt, claim):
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


def _settles(claim: Claim, best: Claim, listing: bool) -> bool:
    """A plain answer after a doubt stands."""
    return best.mention is None and not listing and best.strength < Strength.MARKED and claim.strength >= Strength.BARE


def _same(claim: Claim, other: Claim) -> bool:
    both = claim.mention and other.mention and claim.mention.term == other.mention.term
    return bool(both) and claim.reversed == other.reversed


def _restates(claim: Claim, other: Claim) -> bool:
    """As "A is B's nephew" restates "B is A's aunt"."""
    if not (claim.mention and other.mention and claim.reversed and not other.reversed):
        return False
    return claim.mention.term in terms.inverses(other.mention.term)


def _with_people_marked(text: str, query: tuple[str, str] | None) -> str:
    if query:
        people = [(query[0], _HOLDS_ASKER), (query[1], _HOLDS_ASKED)]
        # The longer name first, since it may hold the other.
        for name, holder in people if len(query[0]) >= len(query[1]) else reversed(people):
            text = _replace_name(text, name, holder, query)
    text = prose.lowered(text).replace(_HOLDS_ASKER, ASKER).replace(_HOLDS_ASKED, ASKED)
    if "person" in text:
        text = _PLACEHOLDER.sub(lambda match: ASKED if match[1] == "1" else ASKER, text)
    text = _BARE_APOSTROPHE.sub("'s", text)
    return _SHARED_OWNERS.sub(lambda match: f"{match[1] or match[2]}'s ", text) if " and " in text else text


def _replace_name(text: str, name: str, holder: str, query: tuple[str, str]) -> str:
    """Other spellings are tried only where the name itself is absent: Will and May are also words."""
    if name in text and (replaced := _replace_word(text, name, holder)) != text:
        return replaced
    name = prose.plain(name).strip()
    spellings = [name, name.lower(), name.upper(), name.title()] if len(name) > 1 else []
    first_name = name.partition(" ")[0]
    if first_name != name and sum(first_name in person for person in query) == 1:
        spellings.append(first_name)
    for spelling in spellings:
        if (replaced := _replace_word(text, spelling, holder)) != text:
            return replaced
    return text


def _replace_word(text: str, word: str, holder: str) -> str:
    # No pattern, since compiling one for each name would cost more than all the rest.
    parts = text.split(word) if word else [text]
    pieces = [parts[0]]
    for before, after in zip(parts, parts[1:], strict=False):
        goes_on = after[:1].isalnum() and after[:2] != "s "  # "Bobs aunt" lacks only its apostrophe
        joined = before[-1:].isalnum() or goes_on or (after[:1] == "-" and after[1:2].isalpha())
        joined = joined or (before[-1:] == "-" and before[-2:-1].isalpha())
        pieces += [word if joined else holder, after]
    return "".join(pieces)
