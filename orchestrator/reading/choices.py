"""Finds the option that a reply picks."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from orchestrator.model.kind import NO_ANSWER, Reading
from orchestrator.reading import conclusions, numbers, option_mentions, prose, quantities
from orchestrator.reading.option_mentions import ANY, CAPITAL, CONFLICT, KEYED, WORDED, mentions_in, position_of

_IS = r"(?: is| would be| must be| should be| seems to be| appears to be|:)"
_CHOOSES = re.compile(
    rf"\b(?:(?:correct|right|best|closest|nearest|final|my|only|likely|plausible|matching|selected) "
    rf"(?:option|choice|pick|one|match|statement)(?: [^,:]{{0,60}}?)?{_IS}|^(?:option|choice|selection):|"
    rf"(?:closest|nearest|best|correct) answer [^,:]{{0,60}}?{_IS}|"
    r"(?:i|we)(?:'ll|'d| will| would| must)? (?:choose|pick|select|go with))"
)
_RIGHT = r"(?:correct|right|true|answer|best|closest|one that|yes)\b"
_WRONG = r"(?:not|wrong|incorrect|false|impossible|invalid|ruled out|eliminated|out|fails?|no|never|contradicts)\b"
_ENDORSED = re.compile(
    rf"({ANY})(?:,? (?:is|must be|seems|would be|is therefore)(?: to be)?(?: the)?(?: only| most)? "
    rf"{_RIGHT}(?! (?:of|if|only if))|"
    r" (?:fits|matches|works)\b)"
)
_TICKED = re.compile(rf"(?:[-:(]|\b(?:this|that|which|it) is(?: the)?) ?{_RIGHT}(?! of)|[✓✔✅]")
_CROSSED = re.compile(rf"\b{_WRONG}|[✗✘❌]")
_SEVERAL = rf"{ANY}(?:(?:,| or| and| nor|, or|, and) {ANY}){{0,25}}"
_DENIED = re.compile(
    rf"\b(?:not(?: be)?|neither|never|than|instead of|except|anything but|eliminates?|rules? out|unlike)"
    rf"(?: in| at| the| an?){{0,2}} {_SEVERAL}|"
    rf"{_SEVERAL} (?:(?:is|are|was|can|does|do|would|must) (?:be |also |clearly )?{_WRONG}|fails?\b)"
)
_REASON = re.compile(r"\b(?:because|since|as|while|whereas|although|though|given)\b|;| - (?=[a-z])|(?<=\S): (?=[a-z])")
_HEDGE = re.compile(r"\b(?:or|either|both|all of|none|neither)\b")
_CONDITION = re.compile(r"\b(?:if|whether|suppose|assum\w+|might|could|maybe|perhaps|check|consider|let)\b")
_CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence|(?:that|which|this) leaves|in conclusion|overall|i mean)\b")
_PREDICATE = re.compile(
    rf"(?:\b(?:is|are|was|were|be|it's|leaves|but|costs?|equals|get|so|therefore|thus|hence|mean|actually|"
    rf"matches|corresponds to|choose|pick)|[=:>≈])"
    rf",?(?: (?:now|actually|in|at|on|the|an?|about|approximately|clearly|probably|\w+ing with)){{0,3}} ?'?{ANY}"
    rf"(?! (?!because|since|as\b|is\b|now|instead)[a-z0-9]|'s)"
)
_SUBJECT = re.compile(rf"(?:(?:so|therefore|thus|hence),? )?(?:the )?{WORDED} (?:is|was) the\b")
_BARE = re.compile(rf"\W{{0,3}}?(?:(?:in|at|the|an?) ){{0,2}}{ANY}[.!)' ]*")
_BARE_CAPITAL = re.compile(rf"{CAPITAL}\W*")
_HEADING = re.compile(rf"(?:for |check |checking )?(?:{KEYED}|{CAPITAL}(?=[.:]| -)|{WORDED}(?=:| -))")
_LEADING_KEY = re.compile(
    r"(?:number |no\. ?)?'?([a-z]|\d{1,2})(?:\.0)?'?(?:$|[.!:)](?!\d)|, | [-(]| (?:because|since)\b)"
)
_MORE_KEYS = re.compile(r"(?:,|,? or|,? and|/) ?(?:[b-z]|\d{1,2})(?:$|[.,]| or | and )")
_AMOUNT = re.compile(r"(?:rs\.? ?|[€£₹])?([^a-z]+?)(?: ?[a-z][a-z/. ]{0,20})?")
_MAX_AMOUNT_CHARS = 40


def read_choice(text: str, keys: Sequence[str], options: Sequence[str], *, asked_for_key: bool = True) -> Reading:
    """The option that plain `text` picks, as one of `keys`, which are capital letters or numbers.

    A bare "2" may be one option's key and another's text. It is the key only if the prompt asked for that.
    """
    reader = _Reader(keys, options, asked_for_key)
    sentences = prose.sentences(option_mentions.with_mentions_marked(text, keys, options))
    if not sentences:
        return NO_ANSWER
    return conclusions.announced_answer(sentences, reader.sentence, _announced) or reader.unannounced(sentences)


def _announced(sentence: str) -> str | None:
    said = prose.announced(sentence)
    if said is not None:
        return said
    parts = _CHOOSES.split(sentence)
    return parts[-1].strip() if len(parts) > 1 else None


def _positions(text: str) -> set[int]:
    return set(map(position_of, mentions_in(text)))


class _Reader:
    def __init__(self, keys: Sequence[str], options: Sequence[str], asked_for_key: bool) -> None:
        self._keys = keys
        self._options = options
        self._asked_for_key = asked_for_key

    def sentence(self, sentence: str, marked: bool) -> Reading | None:
        return self._announced_pick(sentence) if marked else self._stated_pick(sentence)

    def unannounced(self, sentences: list[str]) -> Reading:
        first, last = sentences[0], sentences[-1]
        headings = [sentence for sentence in sentences if _HEADING.match(sentence)]
        surveys = len({position_of(mentions_in(heading)[0]) for heading in headings}) > 1
        opening = self._bare_pick(first)
        if opening is None and not surveys and _HEADING.match(first) and not _DENIED.match(first):
            opening = self._announced_pick(first)
        if opening and not (surveys and self._has_rival(first, sentences)):
            return self._unless_contradicted(opening._replace(opens=True, closes=len(sentences) == 1), sentences[1:])
        # After a survey of the options, a last heading is a pick only if it repeats an earlier one.
        is_new_heading = surveys and last is headings[-1] and mentions_in(last)[0] not in "".join(headings[:-1])
        closing = None if is_new_heading else self._stated_pick(last)
        endorsed = self._endorsed(sentences)
        if closing and (_CONCLUDES.search(last) or len(endorsed) < 2):
            return closing._replace(closes=True)
        if endorsed:
            return self._pick(endorsed)
        if len(sentences) > 1 and _CONCLUDES.match(sentences[-2]) and not mentions_in(last):
            earlier = self._stated_pick(sentences[-2]) or NO_ANSWER
            return conclusions.after_second_thoughts(earlier, [last], self.sentence)
        return NO_ANSWER

    def _unless_contradicted(self, opening: Reading, following: list[str]) -> Reading:
        if following and not any(map(conclusions.takes_back, following)):
            last = following[-1]
            closing = self._stated_pick(last)
            is_firm = self._bare_pick(last) or _CONCLUDES.match(last) or _ENDORSED.search(last)
            if is_firm and closing and closing.answer not in (None, opening.answer):
                return NO_ANSWER
        return conclusions.after_second_thoughts(opening, following, self.sentence)

    def _has_rival(self, first: str, sentences: list[str]) -> bool:
        """Whether the first line only starts a survey of the options: some other heading is not turned down."""
        others = [each for each in sentences if _HEADING.match(each) and _positions(each) != _positions(first)]
        return not all(_CROSSED.search(heading) for heading in others)

    def _endorsed(self, sentences: list[str]) -> set[int]:
        """The options that are called right, in so many words or under their heading, and not turned down later."""
        endorsed: set[int] = set()
        heading: set[int] = set()
        for sentence in sentences:
            if _HEADING.match(sentence):
                heading = {position_of(mentions_in(sentence)[0])}
            if sentence.endswith("?") or _CONDITION.search(sentence):
                continue
            if prose.RETRACTION.search(sentence):
                endorsed.clear()
            endorsed -= _positions("".join(_DENIED.findall(sentence)))
            if _ENDORSED.search(sentence):
                endorsed |= self._called_right(sentence)
            elif _TICKED.search(f":{sentence}") and not _CROSSED.search(sentence):
                endorsed |= heading
        return endorsed

    def _called_right(self, sentence: str) -> set[int]:
        """The options that a sentence calls right: both, in "A and B are correct"."""
        ends = [match.end(1) for match in _ENDORSED.finditer(sentence)]
        runs = re.finditer(_SEVERAL, sentence)
        return _positions("".join(run[0] for run in runs if run.end() in ends))

    def _bare_pick(self, sentence: str) -> Reading | None:
        if _BARE.fullmatch(sentence):
            return self._announced_pick(sentence)
        bare = sentence.rstrip(".")
        if len(bare) <= _MAX_AMOUNT_CHARS and (len(bare) == 1 or _AMOUNT.fullmatch(bare)) and not mentions_in(bare):
            return self._announced_pick(bare)
        return None

    def _stated_pick(self, sentence: str) -> Reading | None:
        bare = self._bare_pick(sentence)
        if bare or sentence.endswith("?"):
            return bare
        affirmed = _DENIED.sub("", sentence).removeprefix("no, ")
        if affirmed != sentence and _BARE.fullmatch(affirmed):
            return self._announced_pick(affirmed)
        conclusion = _CONCLUDES.split(affirmed)[-1]
        if _CONDITION.search(conclusion):
            return None
        if _ENDORSED.search(conclusion):
            return self._pick(self._called_right(conclusion))
        if mentions_in(_without_reason(conclusion)):
            is_picked = _PREDICATE.search(affirmed) or _SUBJECT.match(affirmed)
            if not is_picked or _CROSSED.search(_without_reason(conclusion)):
                return None
            return self._announced_pick(conclusion)
        if affirmed == sentence and any(self._values) and quantities.NUMBER.search(sentence):
            return self._by_value(sentence)
        return None

    def _announced_pick(self, said: str) -> Reading | None:
        leading = _LEADING_KEY.match(said)
        if leading and leading[1].upper() in self._keys:
            rest = said[leading.end(1) :]
            if _MORE_KEYS.match(rest) or self._is_also_a_text(leading[1]):
                return NO_ANSWER
            said = chr(option_mentions.BY_KEY + self._keys.index(leading[1].upper())) + rest
        affirmed = _without_reason(_DENIED.sub("", said))
        mentions = mentions_in(affirmed)
        if not mentions:
            if mentions_in(said) or said.startswith("not ") or _gives_up(said):
                return NO_ANSWER
            return self._by_value(f"final answer: {said}") if quantities.NUMBER.search(said) else None
        if prose.CORRECTION.search(affirmed):
            mentions = mentions_in(prose.CORRECTION.split(affirmed)[-1])
        elif _HEDGE.search(affirmed[: affirmed.index(mentions[0]) + 6]):
            return NO_ANSWER
        is_worded = all(re.match(WORDED, mention) for mention in mentions)
        if _BARE_CAPITAL.fullmatch(said) and self._is_also_a_text(self._keys[position_of(mentions[0])]):
            return NO_ANSWER
        return self._pick(set(map(position_of, mentions)))._replace(loose=is_worded)

    def _pick(self, positions: set[int]) -> Reading:
        if position_of(CONFLICT) in positions or len({self._options[position] for position in positions}) != 1:
            return NO_ANSWER
        return Reading(self._keys[min(positions)])

    def _is_also_a_text(self, key: str) -> bool:
        """Whether a bare key could as well be the text of another option."""
        key = key.upper()
        texts = [option.upper() for option in self._options]
        return not self._asked_for_key and key in texts and texts[self._keys.index(key)] != key

    def _by_value(self, sentence: str) -> Reading:
        answer = numbers.read_number_reply(sentence).answer
        if answer is None:
            return NO_ANSWER
        given = Fraction(answer)
        same = set()
        for position, value in enumerate(self._values):
            if value is not None and quantities.same_value(given, value):
                same.add(position)
        return self._pick(same)._replace(loose=True)

    @cached_property
    def _values(self) -> list[Fraction | None]:
        return list(map(_amount_of, self._options))


def _without_reason(said: str) -> str:
    """The sentence up to the words that start to explain the first option that it names."""
    mentions = mentions_in(said)
    reason = _REASON.search(said, said.index(mentions[0])) if mentions else None
    return said[: reason.start()] if reason else said


def _gives_up(said: str) -> bool:
    claim = _REASON.split(said, maxsplit=1)[0]
    return bool(prose.UNDETERMINED.search(claim) or _HEDGE.search(claim))


def _amount_of(option: str) -> Fraction | None:
    """The value of an option that is one number, perhaps with a unit."""
    if len(option) > _MAX_AMOUNT_CHARS:
        return None
    text = quantities.with_symbols(prose.plain(option)).lower().strip()
    if not _AMOUNT.fullmatch(text):
        return None
    answer = numbers.read_number_reply(re.sub(r"^rs\.? ?", "", text)).answer
    return None if answer is None else Fraction(answer)
