"""Finds the route that a reply concludes with: compass moves of one step each."""

import re
from itertools import takewhile

from orchestrator.model.kind import NO_ANSWER, Reading
from orchestrator.reading import prose
from orchestrator.reading.numerals import NUMBER_WORDS, read_number
from orchestrator.tasks.spatial.maps import STEPS

MAX_MOVES = 10_000

DIRECTIONS = frozenset(STEPS)
INITIALS = {direction[0]: direction for direction in STEPS}
_CARDINALS = [word for word in NUMBER_WORDS if not word.endswith(("st", "nd", "rd", "th"))]
_COUNT = rf"\d{{1,4}}|{'|'.join(sorted(_CARDINALS, key=len, reverse=True))}"
_UNIT = r"(?:more )?(?:steps?|times?|moves?|blocks?|units?)"
_MOVE = re.compile(
    rf"\b(?:(?<!step )(?<!move )(?P<before>{_COUNT})(?: ?x| {_UNIT})? (?:to the |towards? the |due |further )?)?"
    r"(?P<direction>north|south|east|west)(?:-?(?P<diagonal>east|west)(?![-a-z]))?(?:wards?)?\b"
    rf"(?P<relative> of\b)?(?: \(?(?:(?P<adverb>twice|thrice)|x ?(?P<times>\d{{1,4}})|"
    rf"(?:for |by )?(?P<after>{_COUNT}) {_UNIT}\b(?! (?:to the )?(?:north|south|east|west))))?"
)
_ONLY_INITIALS = re.compile(r"[nsew](?:[ ,>'-]++[nsew])*+[.']?")
_HYPHENATED = re.compile(r"(?<=[ht])-(?=north|south|east|west)")
_HEDGE = re.compile(r"\b(?:or|not|either)\b")
_REASON = re.compile(r"\b(?:because|since)\b")
_SUMS_UP = re.compile(r"\b(?:route|path|moves|directions)(?: [^:.]{0,200}?)?(?: is| are| would be|:)")
_CONCLUDES = re.compile(r"(?:so|therefore|thus|hence|overall|in total|in summary)\b")
_NOT_LETTERS = re.compile(r"[^a-z]+")


def end_point(route: str) -> tuple[int, int]:
    steps = [STEPS[move] for move in route.split() if move in STEPS]
    return sum(east for east, _ in steps), sum(north for _, north in steps)


def read_route(text: str) -> Reading:
    """The route in plain `text`. A diagonal counts as its two moves, and makes the reading loose."""
    sentences = prose.sentences(prose.lowered(text))
    last = len(sentences) - 1
    for place in range(last, -1, -1):
        said = prose.announced(sentences[place])
        if said is None:
            continue
        following = sentences[place + 1 :]
        if following and sentences[place].startswith("answer:") and not _is_bare(said):
            break  # this "Answer:" opens a whole working
        if _has_moves(said) or prose.UNDETERMINED.search(said):
            if any(map(_has_moves, following)) and prose.CORRECTION.search(" ".join(following)):
                break
            if not _is_one_move(said):
                return _read([said])._replace(marked=True)
            # A move to a line: the list is known to be whole only once something else follows it.
            listed = list(takewhile(_is_one_move, following))
            return _read([said, *listed])._replace(marked=len(listed) < len(following), closes=True)
    answers_first = last > 0 and _is_bare(sentences[0]) and not _is_one_move(sentences[0])
    if answers_first and not _is_bare(sentences[1]) and not prose.CORRECTION.search(" ".join(sentences)):
        return _read(sentences[:1])._replace(opens=True)
    return _last_directions(sentences)


def _last_directions(sentences: list[str]) -> Reading:
    last = len(sentences) - 1
    for place in range(last, -1, -1):
        sentence = sentences[place]
        if prose.UNDETERMINED.search(sentence):
            return NO_ANSWER
        if not _has_moves(sentence):
            continue
        summary = _SUMS_UP.search(sentence)
        if summary:
            return _read([sentence[summary.end() :]])._replace(closes=place == last)
        # Directions may be told a leg to a line, but a whole route in one line stands alone.
        start = place
        if not _CONCLUDES.match(sentence) and (_is_one_move(sentence) or not _is_bare(sentence)):
            while start and _has_moves(sentences[start - 1]):
                start -= 1
        reading = _read(sentences[start : place + 1])
        is_whole_reply = last == 0 and _is_bare(sentence) and not _is_one_move(sentence)
        return reading._replace(opens=is_whole_reply, closes=place == last)
    return NO_ANSWER


def _moves(sentence: str) -> list[re.Match[str]]:
    """The moves, without what only says where a place lies: "the mill is north of the inn"."""
    if _ONLY_INITIALS.fullmatch(sentence.strip(" '")):
        sentence = " ".join(INITIALS[letter] for letter in _NOT_LETTERS.sub("", sentence))
    if len(_HYPHENATED.findall(sentence)) > 1:
        sentence = _HYPHENATED.sub(" ", sentence)
    return [match for match in _MOVE.finditer(sentence) if not match["relative"]]


def _has_moves(sentence: str) -> bool:
    return not sentence.endswith("?") and bool(_moves(sentence))


def _is_bare(sentence: str) -> bool:
    rest = _NOT_LETTERS.sub(" ", _MOVE.sub("", sentence)).split()
    return _has_moves(sentence) and set(rest) <= {"go", "then", "and", "move", *INITIALS}


def _is_one_move(sentence: str) -> bool:
    return len(_moves(sentence)) == 1 and _is_bare(sentence)


def _read(sentences: list[str]) -> Reading:
    route: list[str] = []
    diagonal = False
    for sentence in sentences:
        reason = _REASON.search(sentence)
        if reason and _has_moves(sentence[: reason.start()]):
            sentence = sentence[: reason.start()]
        if _HEDGE.search(sentence):
            return NO_ANSWER
        for move in _moves(sentence):
            count = move["before"] or move["adverb"] or move["times"] or move["after"]
            diagonal = diagonal or bool(move["diagonal"])
            steps = [move["direction"]]
            if move["diagonal"]:
                steps.append(move["diagonal"])
            route += steps * (read_number(count or "1") or 0)
            if len(route) > MAX_MOVES:
                return NO_ANSWER
    return Reading(" ".join(route), loose=diagonal) if route else NO_ANSWER
