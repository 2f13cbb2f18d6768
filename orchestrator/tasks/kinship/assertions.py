"""Finds what a text asserts about named people. Where a wording could mean something else, it finds nothing."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from orchestrator.model.sample import Fact
from orchestrator.reading import prose
from orchestrator.tasks.kinship.mentions import TERM, Vocabulary

_NAME = "N"  # stands for a name in lower-case text, as TERM does for a term
_HOLDS_NAME = "\x01"  # survives lower-casing; `prose.plain` has removed any others
_VOCABULARY = Vocabulary({})
_SENTENCE = re.compile(r"[^\s.!?][^\n.!?]*+[.!?]*+[*_\"”)]*+")
_LONGEST_SENTENCE = 1000

_SURELY = r"(?:(?:also|therefore|thus|then|actually|indeed|in fact|in turn|clearly|definitely|both),? ){0,2}"
_IS = rf" {_SURELY}(?:is|was|becomes|=|(?:must|would|will|has to) {_SURELY}be),? {_SURELY}"
_KIN = r"(?:(?:maternal|paternal|biological|older|younger|elder|little|big|baby|twin|own|other|only) ){0,2}(?P<term>T)"
_A, _B = "(?P<a>N)", "(?P<b>N)"
# Not "the mother of N is", nor "N or N is".
_FREE = "".join(
    rf"(?<!\b{word} )" for word in ("of", "to", "with", "from", "for", "by", "than", "like", "or", "nor", "neither")
)
_FREE += r"(?<!/)(?<!/ )(?<!N and )(?<!N's T and )"
# Not "N's mother's sister", "N's mother or aunt", "N's sister N's son" or "N's mother figure".
_ENDS = (
    r"(?=$| ?[.;:)!]| -|,(?! ?(?:or\b|T|N's(?! T)))| \((?!or\b|T|in\b)| (?:and|so|but|because|since|as|which|"
    r"making|too|through|via|on|from|according|then|while|therefore|thus)\b)"
)
_STATEMENTS = [
    rf"(?:{_FREE}|(?<=N's T and )(?=N is N's)){_B}{_IS}{_A}'s {_KIN}{_ENDS}",
    rf"{_FREE}{_B}{_IS}N's T and {_SURELY}{_A}'s {_KIN}(?= ?[.;)]|$)",
    rf"{_FREE}{_B}{_IS}(?:the|an?) {_KIN} (?:of|to) {_A}{_ENDS}",
    rf"{_FREE}{_A}'s {_KIN}{_IS}{_B}{_ENDS}",
    rf"(?<!of )(?<!to ){_B}, who{_IS}{_A}'s {_KIN}{_ENDS}",
    rf"\b(?:makes|making|make) {_B} {_A}'s {_KIN}{_ENDS}",
    rf"{_FREE}{_A} has an? {_KIN}(?: named| called|,) {_B}{_ENDS}",
]
# A story also says who is who in passing.
_ASIDES = [
    rf"{_A}'s {_KIN},? {_B}(?!')",
    rf"^[^NT]*{_A}(?!')[^NT]* (?:his|her) {_KIN},? {_B}(?!')",
    rf"{_B}, {_A}'s {_KIN},",
]
# "His" may not be the nearest person's, so these tell only of two people whom a fact links.
_LOOSE_ASIDES = [
    rf"{_A}(?!')[^NT]* (?:his|her) (?:\w+ )?{_KIN},? (?={_B}(?!'))",
    rf"{_A} has (?:\w+ ){{1,2}}{_KIN}[,:] {_B}",
]
_IN_REPLIES = [re.compile(pattern) for pattern in _STATEMENTS]
_IN_STORIES = [re.compile(pattern) for pattern in (*_STATEMENTS, *_ASIDES)]
_LOOSELY_IN_STORIES = [re.compile(pattern) for pattern in _LOOSE_ASIDES]
_MARRIED = re.compile(r"\bmarried to (?=N)")
_DENIAL = re.compile(r"N (?:is not|can not be) N's|N is not the T of N")

_SUPPOSES = re.compile(
    r"\b(?:suppos\w+|assum\w+|imagine|let's say|hypothe\w+|(?:case|option|possibility|scenario) \w\b)"
)
_HEDGES = re.compile(
    r"\b(?:if|whether|unless|maybe|perhaps|possibl[ey]|might|could|may|either|alternatively|otherwise|check|verify|"
    r"wonder|tempt\w+|thought|mistak\w+|wrong(?:ly)?|incorrect(?:ly)?|false|impossible|contradict\w*)\b|"
    r"\b(?:not|never|no|nothing)\b[^,;:]*\bN (?:is|was|must)\b"
)
_GOES_ON_SUPPOSING = re.compile(
    r"^\W*(?:then|and then|so|in (?:that|this) case|(?:that|this|which) (?:means|makes))\b|\bwould\b"
)
_DOUBTS = re.compile(
    rf"{prose.CORRECTION.pattern}|{prose.RETRACTION.pattern}|"
    r"^\W*(?:no|nope|oops|hmm+|sorry)\b(?! (?:other|further|more))|"
    r"\b(?:contradict|impossible|misread|mistake|recheck|re-read|reread|"
    r"not (?:make sense|seem right|fit|right|correct))"
)


class Assertion(NamedTuple):
    fact: Fact
    start: int
    end: int
    doubted_at: int | None  # where the text next doubts itself
    doubted_at_once: bool  # in this sentence or the next
    denied_later: bool


class _Sentence(NamedTuple):
    start: int
    end: int
    skeleton: str
    names: list[str]
    terms: list[str]


class Assertions:
    def __init__(self, names: Collection[str]) -> None:
        alternatives = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        self._name = re.compile(rf"(?<![\w-])(?:{alternatives})(?![\w-])")

    def in_story(self, story: str) -> list[Fact]:
        return [fact for sentence in self._sentences(story) for fact in _facts(sentence, _IN_STORIES)]

    def hinted_in_story(self, story: str) -> list[Fact]:
        return [fact for sentence in self._sentences(story) for fact in _facts(sentence, _LOOSELY_IN_STORIES)]

    def in_reply(self, text: str) -> list[Assertion]:
        """What the reply asserts, in order, without its questions and hypotheses."""
        sentences = list(self._sentences(text))
        asserted = set(_asserted(sentences, text))
        found: list[Assertion] = []
        doubted_at = None
        denied: set[tuple[str, ...]] = set()
        for place in reversed(range(len(sentences))):
            sentence = sentences[place]
            # "Actually, Ann is Bob's aunt" doubts what came before it, and not itself.
            doubts = [doubt.start() for doubt in _DOUBTS.finditer(sentence.skeleton)]
            at_once = bool(doubts) and 0 <= sentence.skeleton.find(TERM) < doubts[-1]
            at_once |= place + 1 < len(sentences) and doubted_at == sentences[place + 1].start
            if place in asserted:
                for fact in reversed(_facts(sentence, _IN_REPLIES)):
                    found.append(Assertion(fact, sentence.start, sentence.end, doubted_at, at_once, fact in denied))
            if doubts:
                doubted_at = sentence.start
            if _DENIAL.search(sentence.skeleton):
                affirmed = sentence.skeleton.replace(" is not ", " is ").replace(" can not be ", " is ")
                denied.update(_facts(sentence._replace(skeleton=affirmed), _IN_REPLIES))
        return found[::-1]

    def _sentences(self, text: str) -> Iterator[_Sentence]:
        for match in _SENTENCE.finditer(text):
            plain = prose.plain(match[0]).strip() if len(match[0]) <= _LONGEST_SENTENCE else ""
            marked = prose.lowered(self._name.sub(_HOLDS_NAME, plain)).replace(_HOLDS_NAME, _NAME)
            marked = _MARRIED.sub("the spouse of ", marked.replace(f"{_NAME}' ", f"{_NAME}'s "))
            skeleton, mentions = _VOCABULARY.mark(marked)
            is_listing = " has " in skeleton  # "Ann has three children, Bob, Cy and Di"
            terms = ["" if mention.plural and not is_listing else mention.term for mention in mentions]
            yield _Sentence(*match.span(), skeleton, self._name.findall(plain), terms)


def _asserted(sentences: list[_Sentence], text: str) -> Iterator[int]:
    """The places of the sentences that assert. "Suppose" holds for its paragraph, and "if" while the text goes on."""
    is_supposing = is_conditional = False
    end = 0
    for place, sentence in enumerate(sentences):
        skeleton = sentence.skeleton
        if text.count("\n", end, sentence.start) > 1 or prose.MARKER.search(skeleton):
            is_supposing = is_conditional = False
        end = sentence.end
        supposes = bool(_SUPPOSES.search(skeleton))
        is_supposing |= supposes and (_NAME in skeleton or skeleton.endswith(":"))
        is_conditional &= bool(_GOES_ON_SUPPOSING.search(skeleton))
        is_conditional |= bool(_HEDGES.search(skeleton)) and TERM in skeleton
        if not (supposes or is_supposing or is_conditional or "?" in skeleton):
            yield place


def _facts(sentence: _Sentence, patterns: list[re.Pattern[str]]) -> list[Fact]:
    skeleton = sentence.skeleton
    if len(sentence.names) < 2 or not sentence.terms or skeleton.count(_NAME) != len(sentence.names):
        return []
    found = {}
    for pattern in patterns:
        for match in pattern.finditer(skeleton):
            a, b = (sentence.names[skeleton.count(_NAME, 0, match.start(group))] for group in "ab")
            place = skeleton.count(TERM, 0, match.start("term"))
            if sentence.terms[place]:
                found[place] = (a, sentence.terms[place], b)
    return [found[place] for place in sorted(found)]
