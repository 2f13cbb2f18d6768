"""A story's lines, recovered from its facts."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from orchestrator.model.sample import Fact, Sample
from orchestrator.tasks.ancestry.wording import MEANINGS
from orchestrator.tasks.graphs import neighbours_of, reach

TRUE_LINE = 0


class Position(NamedTuple):
    line: int
    step: int  # that ends at this person: 0 at the bottom, and k at the top


@dataclass(frozen=True)
class Layout:
    lines: list[list[str]]  # each from the bottom up, and the true one first
    places: dict[str, Position]  # of everyone on a line. Padding is on none.
    facts: dict[tuple[str, str], Fact]  # by its two people, in either order

    @classmethod
    def of(cls, sample: Sample) -> Self | None:
        """The sample's lines, or None unless it has a proved line for each option."""
        if not sample.chain:
            return None
        asked, k = sample.given["asked"], len(sample.chain)
        neighbours = neighbours_of((fact[0], fact[2]) for fact in sample.facts if not is_by_marriage(fact))
        lines = []
        for top in sorted(sample.given["options"], key=lambda option: option not in sample.possible):
            towards_top = reach(neighbours, top)
            furthest = next(reversed(towards_top))
            line = [asked if asked in towards_top else furthest]
            while line[-1] != top:
                line.append(towards_top[line[-1]][0])
            if len(line) != k + 1:
                return None
            lines.append(line)
        places = {name: Position(number, step) for number, line in enumerate(lines) for step, name in enumerate(line)}
        facts = {pair: fact for fact in sample.facts for pair in ((fact[0], fact[2]), (fact[2], fact[0]))}
        return cls(lines, places, facts)

    @cached_property
    def names(self) -> set[str]:
        return {name for name, _ in self.facts}

    @property
    def k(self) -> int:
        return len(self.lines[TRUE_LINE]) - 1

    def line_of(self, name: str | None) -> int | None:
        place = self.places.get(name or "")
        return place.line if place else None

    def step_of(self, fact: Fact) -> int | None:
        """The step that a fact is part of, from 1 to k. None for a fact about someone who is on no line."""
        a, _, b = fact
        if a not in self.places or b not in self.places:
            return None
        return max(self.places[a].step, self.places[b].step)


def is_by_marriage(fact: Fact) -> bool:
    return MEANINGS[fact[1]][0] == "parent-in-law"
