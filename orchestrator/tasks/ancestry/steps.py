"""Finds the step at which a reply left the true line.

A reply's steps are the k of that line, so the number of the false one says how far the reply got.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from orchestrator.model.sample import Sample
from orchestrator.model.steps import Reasoning, Step
from orchestrator.tasks.ancestry import wording
from orchestrator.tasks.ancestry.layout import TRUE_LINE, Layout
from orchestrator.tasks.ancestry.links import ReplyLink, links_in, sentence_around, without_echoes

IN_LAW, JUMPED, GUESSED = "in-law", "jumped", "guessed"

_NEARBY_LINKS = 3
_NOT_ASSERTED = re.compile(r"\b(?:if|whether|not|no|maybe|perhaps|suppose)\b|n['’]t\b|\?", re.IGNORECASE)
_DISMISSED = re.compile(r"\b(?:not|ignor\w+|skip|irrelevant|only|wait)\b|n['’]t\b", re.IGNORECASE)
_DISMISSAL_CHARS = 80
_ASIDE_CHARS = 60


class _Exit(NamedTuple):
    """A link from someone on the true line to someone who is not on it."""

    step: int  # the one that it takes the place of
    to: str
    link: ReplyLink


class _Checker:
    def __init__(self, sample: Sample, layout: Layout) -> None:
        self._sample, self._layout = sample, layout
        self._order = {fact: place for place, fact in enumerate(sample.facts)}
        self._step_of_fact = {fact: step for step, fact in enumerate(sample.chain, 1)}
        self._unsaid = [
            Step(wording.sentence(fact, sample.given), "undetermined", span=1, fact=fact) for fact in sample.chain
        ]

    def __call__(self, text: str, answer: str | None) -> list[Step]:
        """The reply's steps. There are none for a reply that only gives its answer."""
        links = list(links_in(text, self._layout))
        stated = {self._step_of_fact[link.fact]: link for link in links if link.fact in self._step_of_fact}
        links = without_echoes(links, self._order)
        if not links:
            return []
        steps = list(self._unsaid)
        for step, link in stated.items():
            steps[step - 1] = steps[step - 1]._replace(status="stated", start=link.start, end=link.end)
        followed = {self._step_of_fact[link.fact] for link in links if link.fact in self._step_of_fact}
        is_wrong = answer not in (None, self._sample.expected)
        # A reply that is not wrong has made up for leaving the line if it also takes the true step.
        exits = [way for way in self._exits(text, links, followed, answer) if is_wrong or way.step not in stated]
        if exits:
            way = self._taken(exits, answer)
            steps[way.step - 1] = self._false_step(text, way)
        elif is_wrong and answer and answer in self._layout.names:
            lost_at = next((step for step in range(1, self._layout.k) if step not in followed), self._layout.k)
            steps[lost_at - 1] = self._guess(text, answer, lost_at)
        return steps

    def _exits(self, text: str, links: Sequence[ReplyLink], followed: set[int], answer: str | None) -> Iterator[_Exit]:
        """The ways off the true line that the reply asserts, and goes on from."""
        places = self._layout.places
        for index, link in enumerate(links):
            on_the_line = [name for name in link[:2] if self._layout.line_of(name) == TRUE_LINE]
            if len(on_the_line) != 1:
                continue
            origin = on_the_line[0]
            way = _Exit(places[origin].step + 1, link.b if origin == link.a else link.a, link)
            if way.step > self._layout.k or (link.fact and way.to not in places):
                continue
            # "So Ralph is Nancy's grandfather" sums up steps that were taken, and is not one itself.
            if not link.fact and way.step in followed and self._distance(way) > 0:
                continue
            nearby = links[max(index - _NEARBY_LINKS, 0) : index + _NEARBY_LINKS + 1]
            goes_on = any(way.to in other[:2] and origin not in other[:2] for other in nearby)
            if (goes_on or way.to == answer) and _is_asserted(text, link):
                yield way

    def _taken(self, exits: Sequence[_Exit], answer: str | None) -> _Exit:
        """The exit of the reply's last try, preferring one that leads to its answer."""
        answers_line = self._layout.line_of(answer)
        leading_there = [way for way in exits if self._layout.line_of(way.to) == answers_line]
        candidates = leading_there or exits
        step = candidates[-1].step
        return min((way for way in reversed(candidates) if way.step == step), key=self._distance)

    def _distance(self, way: _Exit) -> int:
        """How many steps it lands from where the true step does."""
        place = self._layout.places.get(way.to)
        return abs(place.step - way.step) if place else 0

    def _false_step(self, text: str, way: _Exit) -> Step:
        origin = self._layout.lines[TRUE_LINE][way.step - 1]
        start, end = sentence_around(text, way.link.start, way.link.end)
        start, end = max(start, way.link.start - _ASIDE_CHARS), min(end, way.link.end + _ASIDE_CHARS)
        if way.link.fact:
            claim = f"{wording.sentence(way.link.fact, self._sample.given)}, and the line goes on from {way.to}"
        else:
            claim = f"The line goes from {origin} to {way.to}"
        return Step(
            claim,
            "contradicted",
            start,
            end,
            cause=IN_LAW if way.link.fact else JUMPED,
            instead=f"{self._unsaid[way.step - 1].claim}.",
            span=1,
            fact=(origin, "", way.to),
        )

    def _guess(self, text: str, answer: str, step: int) -> Step:
        at = max(text.rfind(answer), 0)
        start, end = sentence_around(text, at, at + len(answer))
        return Step(
            f"{answer} is an ancestor of {self._sample.given['asked']}",
            "contradicted",
            start,
            end,
            cause=GUESSED,
            instead=f"{self._unsaid[step - 1].claim}.",
            span=self._layout.k - step + 1,
            is_answer=True,
            fact=(self._layout.lines[TRUE_LINE][step - 1], "", answer),
        )


def _is_asserted(text: str, link: ReplyLink) -> bool:
    start, end = sentence_around(text, link.start, link.end)
    if link.fact is None:
        return not _NOT_ASSERTED.search(text, start, end)
    # Replies often name an in-law only to pass over them.
    next_end = sentence_around(text, end, min(end + 1, len(text)))[1]
    return not _DISMISSED.search(text, start, min(next_end, end + _DISMISSAL_CHARS))


def _checker(sample: Sample) -> _Checker | None:
    layout = Layout.of(sample)
    return _Checker(sample, layout) if layout else None


ANCESTOR_REASONING = Reasoning(
    step="The steps are the k of the true line, and the false one is where the reply left that line for good.",
    causes={IN_LAW: "take an in-law", JUMPED: "jump to another line", GUESSED: "lose the line and guess"},
    checker=_checker,
)
