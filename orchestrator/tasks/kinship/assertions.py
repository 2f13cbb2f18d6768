"""Finds what a text asserts about named people. Where a wording could mean something else, it finds nothing."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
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
_FREE = "(?=N)" + "".join(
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
_IN_REPLIES = tuple(map(re.compile, _STATEMENTS))
_IN_STORIES = tuple(map(re.compile, (*_STATEMENTS, *_ASIDES)))
_LOOSELY_IN_STORIES = tuple(map(re.compile, _LOOSE_ASIDES))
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


_Claim = tuple[int, str, int]  # a fact, with each person as their place among the sentence's names


class Assertion(NamedTuple):
    fact: Fact
    start: int
    end: int
    doubted_at: int | None  # where the text next doubts itself
    doubted_at_once: bool  # in this sentence or the next
    denied_later: bool


class _Form(NamedTuple):
    """What a sentence says, whoever it names."""

    skeleton: str
    terms: tuple[str, ...]
    last_doubt: int | None  # its place in the skeleton
    claims: tuple[_Claim, ...]
    denials: tuple[_Claim, ...]
    announces: bool
    supposes: bool
    hedges: bool


class _Sentence(NamedTuple):
    start: int
    end: int
    names: list[str]
    form: _Form


class Assertions:
    def __init__(self, names: Collection[str]) -> None:
        alternatives = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        self._name = re.compile(rf"(?<![\w-])({alternatives})(?![\w-])")

    def in_story(self, story: str) -> list[Fact]:
        return self._told(story, _IN_STORIES)

    def hinted_in_story(self, story: str) -> list[Fact]:
        return self._told(story, _LOOSELY_IN_STORIES)

    def in_reply(self, text: str) -> list[Assertion]:
        """What the reply asserts, in order, without its questions and hypotheses."""
        sentences = list(self._sentences(text))
        asserted = set(_asserted(sentences, text))
        found: list[Assertion] = []
        doubted_at = None
        denied: set[tuple[str, ...]] = set()
        for place in reversed(range(len(sentences))):
            sentence = sentences[place]
            form = sentence.form
            # "Actually, Ann is Bob's aunt" doubts what came before it, and not itself.
            at_once = form.last_doubt is not None and 0 <= form.skeleton.find(TERM) < form.last_doubt
            at_once |= place + 1 < len(sentences) and doubted_at == sentences[place + 1].start
            if place in asserted:
                for fact in reversed(_facts(sentence, form.claims)):
                    found.append(Assertion(fact, sentence.start, sentence.end, doubted_at, at_once, fact in denied))
            if form.last_doubt is not None:
                doubted_at = sentence.start
            if form.denials:
                denied.update(_facts(sentence, form.denials))
        return found[::-1]

    def _told(self, story: str, patterns: Sequence[re.Pattern[str]]) -> list[Fact]:
        told = []
        for sentence in self._sentences(story):
            told += _facts(sentence, _claims(sentence.form.skeleton, sentence.form.terms, patterns))
        return told

    def _sentences(self, text: str) -> Iterator[_Sentence]:
        for match in _SENTENCE.finditer(text):
            plain = prose.plain(match[0]).strip() if len(match[0]) <= _LONGEST_SENTENCE else ""
            pieces = self._name.split(plain)
            yield _Sentence(*match.span(), pieces[1::2], _form_of(_HOLDS_NAME.join(pieces[::2])))


@lru_cache(maxsize=4096)  # long thinking says the same things of many people
def _form_of(nameless: str) -> _Form:
    marked = prose.lowered(nameless).replace(_HOLDS_NAME, _NAME)
    marked = _MARRIED.sub("the spouse of ", marked.replace(f"{_NAME}' ", f"{_NAME}'s "))
    skeleton, mentions = _VOCABULARY.mark(marked)
    is_listing = " has " in skeleton  # "Ann has three children, Bob, Cy and Di"
    terms = tuple("" if mention.plural and not is_listing else mention.term for mention in mentions)
    denials: tuple[_Claim, ...] = ()
    if _DENIAL.search(skeleton):
        affirmed = skeleton.replace(" is not ", " is ").replace(" can not be ", " is ")
        denials = _claims(affirmed, terms, _IN_REPLIES)
    return _Form(
        skeleton,
        terms,
        last_doubt=max((doubt.start() for doubt in _DOUBTS.finditer(skeleton)), default=None),
        claims=_claims(skeleton, terms, _IN_REPLIES),
        denials=denials,
        announces=bool(prose.MARKER.search(skeleton)),
        supposes=bool(_SUPPOSES.search(skeleton)),
        hedges=TERM in skeleton and bool(_HEDGES.search(skeleton)),
    )


def _asserted(sentences: list[_Sentence], text: str) -> Iterator[int]:
    """The places of the sentences that assert. "Suppose" holds for its paragraph, and "if" while the text goes on."""
    is_supposing = is_conditional = False
    end = 0
    for place, sentence in enumerate(sentences):
        form, skeleton = sentence.form, sentence.form.skeleton
        if text.count("\n", end, sentence.start) > 1 or form.announces:
            is_supposing = is_conditional = False
        end = sentence.end
        is_supposing |= form.supposes and (_NAME in skeleton or skeleton.endswith(":"))
        is_conditional = form.hedges or (is_conditional and bool(_GOES_ON_SUPPOSING.search(skeleton)))
        if not (form.supposes or is_supposing or is_conditional or "?" in skeleton):
            yield place


def _facts(sentence: _Sentence, claims: Sequence[_Claim]) -> list[Fact]:
    names = sentence.names
    if sentence.form.skeleton.count(_NAME) != len(names):
        return []
    return [(names[a], term, names[b]) for a, term, b in claims]


def _claims(skeleton: str, terms: Sequence[str], patterns: Sequence[re.Pattern[str]]) -> tuple[_Claim, ...]:
    if skeleton.count(_NAME) < 2 or not terms:
        return ()
    found = {}
    for pattern in patterns:
        for match in pattern.finditer(skeleton):
            a, b = (skeleton.count(_NAME, 0, match.start(group)) for group in "ab")
            place = skeleton.count(TERM, 0, match.start("term"))
            if terms[place]:
                found[place] = (a, terms[place], b)
    return tuple(found[place] for place in sorted(found))
