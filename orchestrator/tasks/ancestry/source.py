"""`ancestry`: which of several people is an ancestor of one, k facts up one of several lines that look alike."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any

from pydantic import Field, field_validator

from orchestrator.model.options import Amounts, GeneratorOptions, NameSet, NameSets
from orchestrator.model.sample import Dataset, Fact, Gender, Sample
from orchestrator.model.source import Source
from orchestrator.tasks.ancestry import wording
from orchestrator.tasks.ancestry.lines import Link, family, other_families
from orchestrator.tasks.ancestry.names import GENDERS, first_names
from orchestrator.tasks.ancestry.solver import checked
from orchestrator.tasks.ancestry.wording import Wording
from orchestrator.tasks.generating.draws import Draws
from orchestrator.tasks.generating.splits import mark_split
from orchestrator.tasks.generating.streams import Generator, Slot

DEFAULT_WIDTH = 4
MAX_WIDTH = 100
MAX_PADDING = 1_000_000


@dataclass
class _Draft:
    """A story before its people have names."""

    genders: dict[int, Gender] = field(default_factory=dict)
    # Each link with a number that sorts it into its place, and whether its term names its upper end.
    told: list[tuple[float, Link, bool]] = field(default_factory=list)

    def add(self, links: Iterable[Link], draws: Draws) -> None:
        fraction = draws.fraction
        for link in links:
            self.told.append((fraction(), link, fraction() < 0.5))
            for person in (link.lower, link.upper):
                if person not in self.genders:
                    self.genders[person] = GENDERS[fraction() < 0.5]

    def names(self, slot: Slot, name_set: NameSet | None) -> dict[int, str]:
        counts = Counter(self.genders.values())
        pools = {gender: first_names(gender, counts[gender], name_set) for gender in GENDERS}
        decks = {gender: slot.draws(f"{gender} names").dealt(pools[gender]) for gender in GENDERS}
        return {person: next(decks[gender]) for person, gender in self.genders.items()}

    def facts(self, names: Mapping[int, str], genders: Mapping[str, Gender]) -> tuple[Fact, ...]:
        return tuple(
            wording.fact(names[lower], relation, names[upper], genders, names_upper=names_upper)
            for _, (lower, relation, upper), names_upper in sorted(self.told, key=itemgetter(0))
        )


@dataclass(frozen=True)
class _Version:
    """One way to tell every story. An option that the user left out is None, and is then no facet or name set."""

    width: int
    wording: Wording
    padding: int | None
    name_set: NameSet | None

    def __call__(self, slot: Slot) -> Sample:
        sample = checked(self._labelled(slot, self._told(slot)))
        if sample.verdict != "proved" or len(sample.chain) != slot.k:
            raise AssertionError(f"{slot} does not prove its label in k facts: {sample.proof}")
        return sample

    def _told(self, slot: Slot) -> Sample:
        # Padding has draws of its own, so a story's own lines are the same at any padding.
        draft = _Draft()
        draft.add(family(slot.k, self.width, slot.draws("lines")), slot.draws("telling"))
        if self.padding:
            draws = slot.draws("padding")
            draft.add(other_families(self.padding, slot.k, self.width, draws), draws)
        names = draft.names(slot, self.name_set)
        mark_split(slot, names, range((slot.k + 1) * self.width), draft.genders.__getitem__)
        genders = {names[person]: gender for person, gender in draft.genders.items()}
        facts = draft.facts(names, genders)
        # The lines are interchangeable, so the question may as well be about the first.
        asked = names[0]
        answer, *options = (names[slot.k * self.width + line] for line in range(self.width))
        options.insert(slot.turn(self.width), answer)
        given: dict[str, Any] = {"asked": asked, "options": options}
        if self.wording != "plain":
            given["wording"] = self.wording
        return Sample(
            sample_id=slot.story_id,
            k=slot.k,
            story=wording.sentences(facts, given),
            question=wording.question(asked, options),
            expected=answer,
            kind="ancestor",
            truth=answer,
            facts=facts,
            genders=genders,
            given=given,
        )

    def _labelled(self, slot: Slot, sample: Sample) -> Sample:
        """The sample with its id, which names every option that is not the default. Versions share a cluster."""
        story_id = slot.story_id
        if self.width != DEFAULT_WIDTH:
            story_id += f"-w{self.width}"
        if self.wording != "plain":
            story_id += f"-{self.wording}"
        pair_id = f"{story_id}-p{self.padding}" if self.padding else story_id
        sample = replace(sample, sample_id=f"{pair_id}-wildcard" if self.name_set == "wildcard" else pair_id)
        if self.name_set:
            sample = replace(sample, name_set=self.name_set, pair_id=pair_id)
        if self.padding is not None:
            sample = replace(sample, facets={"padding": str(self.padding)}, cluster=story_id)
        return sample


class _Options(GeneratorOptions):
    width: int = Field(default=DEFAULT_WIDTH, ge=2, le=MAX_WIDTH, description="Family lines, and so options")
    padding: Amounts | None = Field(
        default=None, description="Facts about other families. With several values, every story is told with each"
    )
    wording: Wording = Field(default="plain", description="The form of its sentences")
    names: NameSets = None

    @field_validator("padding")
    @classmethod
    def _within_the_limit(cls, padding: tuple[int, ...] | None) -> tuple[int, ...] | None:
        if padding and max(padding) > MAX_PADDING:
            raise ValueError(f"A story takes at most {MAX_PADDING:,} facts of padding.")
        return padding


_GENERATOR = Generator("ancestry", allowed_k=range(1, 10_001), default_k=(2, 4, 8, 16, 32, 64))


def _open(options: _Options, seed: int) -> Dataset:
    versions = [
        _Version(options.width, options.wording, padding, name_set)
        for padding in options.padding or (None,)
        for name_set in options.names or (None,)
    ]
    return _GENERATOR.open(options, seed, versions)


ANCESTRY = Source(
    name=_GENERATOR.source,
    description="One family line among several, with no shortcut; k up to 10,000",
    task="the model reads shuffled sentences about several family lines that differ in their names alone, and picks "
    "the one person, among the tops of the lines, who is an ancestor of a given person. k is the number of "
    "facts on a line, and guessing scores one over the number of lines.",
    options=_Options,
    open=_open,
    proved=True,
    levels=("padding",),
)
