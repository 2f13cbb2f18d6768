"""The nine directions on a grid, in a label and in a reply."""

import re
from functools import partial

from orchestrator.model.kind import NO_ANSWER, Reading
from orchestrator.model.sample import Query
from orchestrator.reading import conclusions, prose
from orchestrator.reading.whole_words import replace_whole

# Each direction's step to the right, and its step up.
STEP_OF_LABEL = {
    **{"above": (0, 1), "below": (0, -1), "left": (-1, 0), "right": (1, 0)},
    **{"upper-left": (-1, 1), "upper-right": (1, 1), "lower-left": (-1, -1), "lower-right": (1, -1)},
    "overlap": (0, 0),
}
_LABEL_OF_STEP = {step: label for label, step in STEP_OF_LABEL.items()}
LABELS = tuple(STEP_OF_LABEL)

_SPELLINGS = {
    **{label: label for label in LABELS},
    **{f"top-{side}": f"upper-{side}" for side in ("left", "right")},
    **{f"bottom-{side}": f"lower-{side}" for side in ("left", "right")},
}
_WORDS = {
    "above": "above up upper upward upwards top north higher over",
    "below": "below down lower downward downwards bottom south beneath under underneath",
    "left": "left west",
    "right": "right east",
}
_STEP_OF_WORD = {word: STEP_OF_LABEL[label] for label, words in _WORDS.items() for word in words.split()}

_REFERENCE, _ASKED = "\x01", "\x02"  # stand for the two things; `prose.plain` has removed any others
_THING = f"[{_REFERENCE}{_ASKED}]"
_QUESTION = re.compile(
    r"\b(?:relation|position|location|direction) of (?:the )?(?:agent )?([\w ]{1,40}?) "
    r"(?:relative to|with respect to|to|from) (?:the )?(?:agent )?([\w ]{1,40}?) ?[?.]|"
    r"\bwhere is (?:the )?(?:agent )?([\w ]{1,40}?) (?:relative to|in relation to|with respect to|from) "
    r"(?:the )?(?:agent )?([\w ]{1,40}?) ?\?",
    re.IGNORECASE,
)
_SEARCHED_CHARACTERS = 600  # at a question's end
_COMPOUND = re.compile(r"\b(north|south|upper|lower|top|bottom)(?=east|west|left|right)")
_INITIALS = {"ne": "north east", "nw": "north west", "se": "south east", "sw": "south west"}
_DIRECTION = re.compile(
    rf"\b(?:({'|'.join(_STEP_OF_WORD)})|overlap\w{{0,4}}|coincides?|same (?:position|location|place|spot|point|cell))\b"
)
_NO_DIRECTION = re.compile(
    r"\b(?:right (?=above|below|under|on top|answer|next|now)|(?:that's|that is|all|am i) right|"
    r"(?:sum|sums|add|adds|end|ends|set|adding|summing) up|left with)"
)
_A_DIRECTION = rf"(?:(?:to|the|on|at|directly) ){{0,3}}{_DIRECTION.pattern}(?:[ -](?:left|right|east|west))?"
_DENIED = re.compile(rf"\b(?:not|neither|nor|rather than|instead of) (?:be )?{_A_DIRECTION}")
_HEDGE = re.compile(r"\b(?:or|either|not|maybe|perhaps)\b|/")
_RESTATED = re.compile(r",? \(?(?:or|i\.e\.,?) (?=\w+[ -]?(?:left|right|east|west))")
_CONDITION = re.compile(r"\b(?:if|whether|suppose|assum\w+)\b")
_REASON = re.compile(r"\b(?:because|since|as(?! \W))\b")
_CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence|which means|meaning)\b")
_COORDINATES = re.compile(r"\([-\d, ]{3,20}\)")
_OBJECT = re.compile(
    rf"\b(?:to|from|than|with|as|above|below|under|over|beneath|"
    rf"(?<!relation )(?<!position )(?<!location )(?<!direction )of)"
    rf"(?: the)?(?: agent)? ({_THING})|({_THING})'s (?!position|relation|location)"
)
_OTHER_AGENT = re.compile(r"(?<![\w'.-])(?:[b-hj-z]|a(?= is|\W*$)|i(?= is|\W*$))(?![\w'=-]| ?[=:]| axis| coord|\.\w)")
_OTHER_THING = re.compile(r"\b(?:of|above|below) the (?!two|grid|other|agent|left|right|top|bottom|upper|lower)[a-z]")


def parse_direction(label: str) -> str | None:
    return _SPELLINGS.get(re.sub(r"[\s_-]+", "-", label.lower().strip(" .")))


def opposite(direction: str) -> str:
    right, up = STEP_OF_LABEL[direction]
    return _LABEL_OF_STEP[-right, -up]


def asked_about(question: str) -> Query | None:
    """(a, b), where the question asks where b lies from a."""
    found = _QUESTION.findall(question[-_SEARCHED_CHARACTERS:])
    if not found:
        return None
    asked, reference = filter(None, found[-1])
    return (reference, asked) if reference != asked else None


def read_direction(text: str, query: Query | None = None) -> Reading:
    """The direction in plain `text`. Where the reading is reversed, it is where a lies from b."""
    if query:
        for name, holder in sorted(zip(query, (_REFERENCE, _ASKED), strict=True), key=lambda pair: -len(pair[0])):
            text = replace_whole(replace_whole(text, name, holder), name.capitalize(), holder)
    sentences = prose.sentences(prose.lowered(text))
    if not sentences:
        return NO_ANSWER
    read = partial(_read_sentence, named=query is not None)
    return conclusions.announced_answer(sentences, read) or _unannounced(sentences, read)


def _unannounced(sentences: list[str], read: conclusions.SentenceReader) -> Reading:
    """A bare first line, else the last statement about the two things, else the last sentence."""
    last = len(sentences) - 1
    if _is_bare(sentences[0]):
        opening = read(sentences[0], False) or NO_ANSWER
        if last and _is_bare(sentences[1]) and read(sentences[1], False) != opening:
            return NO_ANSWER
        return conclusions.after_second_thoughts(opening._replace(opens=True, closes=not last), sentences[1:], read)
    for place in range(last, -1, -1):
        sentence = sentences[place]
        if place == last or (_ASKED in sentence and _REFERENCE in sentence):
            reading = read(sentence, False)
            if reading:
                reading = reading._replace(closes=place == last)
                return conclusions.after_second_thoughts(reading, sentences[place + 1 :], read)
    return NO_ANSWER


def _is_bare(sentence: str) -> bool:
    return not _DIRECTION.sub("", _COMPOUND.sub(r"\1 ", sentence)).strip(" .-")


def _read_sentence(sentence: str, marked: bool, *, named: bool) -> Reading | None:
    if prose.UNDETERMINED.search(sentence):
        return NO_ANSWER
    if sentence.endswith("?"):
        return None
    clause = _concluding_clause(_INITIALS.get(sentence.rstrip("."), sentence))
    affirmed = _DENIED.sub("", clause)
    first = _DIRECTION.search(affirmed)
    if first is None:
        return None if affirmed == clause else NO_ANSWER
    if _CONDITION.search(affirmed):
        return None
    if named and (_OTHER_AGENT.search(affirmed) or _OTHER_THING.search(affirmed)):
        return NO_ANSWER if marked else None
    # "Upper-left, or north-west" says one thing twice.
    directions = set(map(_direction_in, _RESTATED.split(affirmed)))
    direction = directions.pop()
    if directions or direction is None or _is_a_list(affirmed):
        return NO_ANSWER
    is_reversed = direction != "overlap" and _is_turned_round(affirmed, first.start())
    return Reading(direction, loose=direction not in affirmed.replace(" ", "-"), reversed=is_reversed)


def _concluding_clause(sentence: str) -> str:
    sentence = _NO_DIRECTION.sub("", _COMPOUND.sub(r"\1 ", _COORDINATES.sub("", sentence)))
    clause = next((part for part in reversed(_CONCLUDES.split(sentence)) if _DIRECTION.search(part)), sentence)
    reason = _REASON.search(clause)
    if reason is None:
        return clause
    if _DIRECTION.search(clause, 0, reason.start()):
        return clause[: reason.start()]
    return clause.rpartition(",")[2]  # "Since ..., R is left of Q"


def _direction_in(text: str) -> str | None:
    """The one direction that the words add up to, or None where they contradict each other."""
    steps = {_STEP_OF_WORD.get(word, (0, 0)) for word in _DIRECTION.findall(text)}
    right, up = sum(step[0] for step in steps), sum(step[1] for step in steps)
    is_consistent = len(steps) == max(abs(right) + abs(up), 1)
    if not is_consistent or _HEDGE.search(text):
        return None
    return _LABEL_OF_STEP[right, up]


def _is_a_list(clause: str) -> bool:
    """Whether it offers several directions, as "left, upper-left" does. "Up, left" is one."""
    items = clause.split(",")
    return all(map(_is_bare, items)) and len(set(map(_direction_in, items))) > 1 and len(_DIRECTION.findall(clause)) > 2


def _is_turned_round(clause: str, direction_at: int) -> bool:
    subjects = re.findall(_THING, _OBJECT.sub("", clause[:direction_at]))
    if subjects:
        return bool(subjects[-1] == _REFERENCE)
    return any(_ASKED in match for match in _OBJECT.findall(clause))
