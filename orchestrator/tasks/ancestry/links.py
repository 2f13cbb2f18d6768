"""The pairs of people that a reply links, in whatever words. Names carry this, since a story's are all different."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from orchestrator.model.sample import Fact
from orchestrator.tasks.ancestry.layout import Layout

_CAPITALISED = re.compile(r"[A-Z][a-z]{2,}+")
_MARKUP = str.maketrans({"’": "'", **dict.fromkeys('*_`"“”$\\{}')})
_TERM = r"(?:(?:grand)?(?:father|mother|parent|son|daughter|child)|brother|sister|sibling)(?:-in-law)?"
_ARROW = r"(?:-+>|=>|<-+|[→←⟶↑↓⇒]|rightarrow)"
_NOTE = r"(?: ?\([^()\n]{0,40}\))?"
# What stands between two names, up to the second, where the text links them.
_LINKING = re.compile(
    rf" has an? {_TERM}(?: named| called|,) |"
    rf"'s {_TERM}(?: is|:| ?=|)\s?|{_NOTE},?(?: who)? is (?:the|an?) {_TERM} of |"
    rf"(?:'s {_TERM})?{_NOTE}\s*(?:-+\W?{_TERM}\W?)?{_ARROW}\s*(?:\(?{_TERM}\)?:?\s*(?:{_ARROW}\s*)?)?"
)
_PRONOUN = re.compile(rf"\b(?:[Hh]is|[Hh]er|whose) {_TERM} is $")
_IS = re.compile(rf"{_NOTE},?(?: who)? is (?:also )?")
_POSSESSIVE = re.compile(rf"'s {_TERM}(?![\w'])")
_SENTENCE = re.compile(r"[^.!?\n]*+[.!?]?")
_LONGEST_GAP_CHARS = 80
_LONGEST_SENTENCE_CHARS = 300
_SHORTEST_ECHO = 3  # facts in the story's own order


class ReplyLink(NamedTuple):
    a: str
    b: str
    start: int  # with `end`, from one name to the other in the text
    end: int
    fact: Fact | None  # the story's own about these two


def links_in(text: str, layout: Layout) -> Iterator[ReplyLink]:
    """Two names in a row are linked if the story links them, or else if the words between them do."""
    before_last, last = "", None
    for found in _CAPITALISED.finditer(text):
        name = found[0]
        if name not in layout.names:
            continue
        if last and last[0] != name:
            other = _linked_to(found, last, before_last, layout)
            if other:
                yield ReplyLink(other, name, last.start(), found.end(), layout.facts.get((other, name)))
            before_last = last[0]
        last = found


def _linked_to(found: re.Match[str], last: re.Match[str], before_last: str, layout: Layout) -> str | None:
    if (last[0], found[0]) in layout.facts:
        return last[0]
    if found.start() - last.end() > _LONGEST_GAP_CHARS:
        return None
    between = found.string[last.end() : found.start()].translate(_MARKUP)
    after = found.string[found.end() : found.end() + _LONGEST_GAP_CHARS].translate(_MARKUP)
    if _LINKING.fullmatch(between) or (_IS.fullmatch(between) and _POSSESSIVE.match(after)):
        return last[0]
    # In "Walter is Nancy's father. His sister is Paula", the pronoun is the higher of the two before it.
    if _PRONOUN.search(between):
        people = [name for name in (last[0], before_last) if name in layout.places and name != found[0]]
        return max(people, key=lambda name: layout.places[name].step, default=None)
    return None


def without_echoes(links: Sequence[ReplyLink], order: Mapping[Fact, int]) -> list[ReplyLink]:
    """The links, without stretches that only copy the story out. `order` gives each fact's place in it."""
    places = [order[link.fact] if link.fact else None for link in links]
    last_seen: dict[int, int] = {}
    run_length = [1] * len(links)
    is_echo = [False] * len(links)
    for index, place in enumerate(places):
        if place is None:
            continue
        # Neighbouring sentences of the story can name two who are linked elsewhere, so a run may skip a link or two.
        previous = last_seen.get(place - 1, -_SHORTEST_ECHO - 1)
        if index - previous <= _SHORTEST_ECHO:
            run_length[index] = run_length[previous] + 1
        last_seen[place] = index
        if run_length[index] >= _SHORTEST_ECHO:
            first = last_seen[place - _SHORTEST_ECHO + 1]
            is_echo[first : index + 1] = [True] * (index + 1 - first)
    return [link for link, echoed in zip(links, is_echo, strict=True) if not echoed]


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    earliest = max(start - _LONGEST_SENTENCE_CHARS, 0)
    opening = max(text.rfind(stop, earliest, start) for stop in ".!?\n") + 1
    if not opening and earliest:  # the sentence is too long to find where it begins
        opening = start
    rest = _SENTENCE.match(text, end, end + _LONGEST_SENTENCE_CHARS)
    assert rest
    return start - len(text[opening:start].lstrip()), rest.end()
