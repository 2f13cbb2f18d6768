"""What a story's facts make anyone in it to anyone else."""

from contextlib import suppress
from functools import cached_property

from orchestrator.model.sample import Sample
from orchestrator.tasks.graphs import neighbours_of, reach
from orchestrator.tasks.kinship.family import Family, OutOfWorkError, WorkBudget
from orchestrator.tasks.kinship.family_search import families
from orchestrator.tasks.kinship.solver import MAX_FACTS, MAX_STEPS
from orchestrator.tasks.kinship.terms import Kin, meaning


class RelationFinder:
    """Finds how any two people in a story are related. The solver runs once, at the first question."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._links = [(a, kin, b) for a, term, b in sample.facts if (kin := meaning(term))]
        self._readings: dict[tuple[str, str], list[set[Kin]]] = {}

    def readings(self, a: str, b: str) -> list[set[Kin]]:
        """What b is to a, in each family that fits. Empty if nothing links them, or the solver cannot say."""
        if (a, b) not in self._readings:
            self._readings[a, b] = []
            if self.facts_between(a, b):
                with suppress(OutOfWorkError):
                    self._readings[a, b] = [family.relations(at[a], at[b]) for family, at in self._families]
        return self._readings[a, b]

    def facts_between(self, a: str, b: str) -> int | None:
        """The fewest facts that link the two, or None if none do."""
        reached = reach(self._neighbours, a)
        if b not in reached:
            return None
        count = 0
        while b != a:
            b, count = reached[b][0], count + 1
        return count

    @cached_property
    def generations(self) -> dict[str, int]:
        """How far above the first person of the query each one is. A group apart from them starts again from 0."""
        found: dict[str, int] = {}
        for start in [*(self._sample.query or ()), *self._neighbours]:
            if start in found:
                continue
            found[start] = 0
            for person, (before, index) in list(reach(self._neighbours, start).items())[1:]:
                a, kin, _ = self._links[index]
                rise = kin.up - kin.down
                found[person] = found[before] + (rise if before == a else -rise)
        return found

    @cached_property
    def _neighbours(self) -> dict[str, list[tuple[str, int]]]:
        return neighbours_of((a, b) for a, _, b in self._links)

    @cached_property
    def _families(self) -> list[tuple[Family, dict[str, int]]]:
        if len(self._links) <= MAX_FACTS:
            with suppress(OutOfWorkError):
                return list(families(self._links, self._sample.genders, WorkBudget(MAX_STEPS)))
        return []


def is_among(said: Kin, relations: set[Kin]) -> bool:
    """Whether `said` fits one of the relations. It may leave open the gender, or which cousin is the elder."""
    depths = {(said.up, said.down)}
    if min(said.up, said.down) > 1:
        depths.add((said.down, said.up))
    return any(
        (kin.up, kin.down) in depths and kin.in_law == said.in_law and said.gender in (None, kin.gender)
        for kin in relations
    )
