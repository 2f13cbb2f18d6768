"""One family in the solver's world, built up fact by fact.

Everyone marries once and children belong to a couple, so a family is a graph of couples. A person is a seat in
one: `2 * couple` for the man and `2 * couple + 1` for the woman. The other seat of a single person stays unnamed.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from orchestrator.tasks.kinship.terms import GENDERS, Kin

UNKNOWN = -1

# For each couple above a person: how many generations up it is, and through which of its children.
Ancestry = dict[int, list[tuple[int, int]]]


class OutOfWorkError(Exception):
    pass


@dataclass(slots=True)
class WorkBudget:
    """The work that the solver may still do. It counts steps, not seconds, so every machine gives one verdict."""

    steps: int

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OutOfWorkError


def spouse(person: int) -> int:
    return person ^ 1


@dataclass(slots=True)
class Family:
    budget: WorkBudget
    merged_into: list[int]  # by couple: a union-find forest
    born_to: list[int]  # by person: a couple, or UNKNOWN
    names: list[str | None]  # by person
    apart: list[tuple[int, int]]  # pairs that are two people, whether named or not

    @classmethod
    def of_strangers(cls, people: dict[str, int], budget: WorkBudget) -> "Family":
        """`people` gives each name a seat in a couple of its own."""
        names: list[str | None] = [None] * (2 * len(people))
        for name, person in people.items():
            names[person] = name
        budget.spend(len(names))
        return cls(budget, list(range(len(people))), [UNKNOWN] * len(names), names, [])

    def copy(self) -> "Family":
        self.budget.spend(10 + len(self.names) // 2)  # more than its time is worth, so as to bound memory too
        return Family(self.budget, self.merged_into[:], self.born_to[:], self.names[:], self.apart[:])

    def couple(self, couple: int) -> int:
        merged_into = self.merged_into
        while (above := merged_into[couple]) != couple:
            merged_into[couple] = merged_into[above]
            couple = above
        return couple

    def person(self, person: int) -> int:
        return 2 * self.couple(person >> 1) + (person & 1)

    def parents(self, person: int) -> int:
        """The person's parents, who join the family unnamed if they are not yet in it."""
        person = self.person(person)
        if self.born_to[person] == UNKNOWN:
            self.born_to[person] = len(self.merged_into)
            self.merged_into.append(len(self.merged_into))
            self.born_to += (UNKNOWN, UNKNOWN)
            self.names += (None, None)
        return self.couple(self.born_to[person])

    def merge(self, first: int, second: int) -> bool:
        """Make two couples one, and so their parents too. False where that would give someone two names."""
        pending = [(first, second)]
        while pending:
            self.budget.spend(4)
            first, second = pending.pop()
            kept, dropped = self.couple(first), self.couple(second)
            if kept == dropped:
                continue
            self.merged_into[dropped] = kept
            for stays, goes in ((2 * kept, 2 * dropped), (2 * kept + 1, 2 * dropped + 1)):
                if self.names[goes] is not None:
                    if self.names[stays] is not None:
                        return False
                    self.names[stays] = self.names[goes]
                if self.born_to[stays] == UNKNOWN:
                    self.born_to[stays] = self.born_to[goes]
                elif self.born_to[goes] != UNKNOWN:
                    pending.append((self.born_to[stays], self.born_to[goes]))
                self.born_to[goes] = UNKNOWN
        return True

    def births(self) -> dict[int, int]:
        """The parents of everyone whose parents are in the family."""
        self.budget.spend(len(self.born_to) + len(self.apart))
        return {person: self.couple(couple) for person, couple in enumerate(self.born_to) if couple != UNKNOWN}

    def is_lawful(self, births: dict[int, int]) -> bool:
        """Whether nobody is their own sibling, marries a sibling or is their own ancestor."""
        if any(self.person(first) == self.person(second) for first, second in self.apart):
            return False
        children_left: dict[int, int] = {}
        for person, couple in births.items():
            if births.get(spouse(person)) == couple:
                return False
            children_left[couple] = children_left.get(couple, 0) + 1
        # Peel the family from its youngest couples up: a cycle is what cannot be peeled.
        peeled = list({person >> 1 for person in births} - children_left.keys())
        for couple in peeled:
            for person in (2 * couple, 2 * couple + 1):
                if (above := births.get(person)) is not None:
                    children_left[above] -= 1
                    if not children_left[above]:
                        peeled.append(above)
        return not any(children_left.values())

    def undecided_pair(self, births: dict[int, int]) -> tuple[int, int] | None:
        """An unnamed relative and someone of the same sex and parents, who may yet be one person or two."""
        unnamed = [person for person in births if self.names[person] is None]
        self.budget.spend(len(unnamed) * len(births) // 4)
        apart = {frozenset((self.person(first), self.person(second))) for first, second in self.apart if unnamed}
        for person in unnamed:
            parents = births[person]
            for other, couple in births.items():
                alike = couple == parents and other != person and (other & 1) == (person & 1)
                if alike and frozenset((person, other)) not in apart:
                    return person, other
        return None

    def relations(self, a: int, b: int) -> set[Kin]:
        """Everything that b is to a: more than one thing only where relatives have married."""
        a, b = self.person(a), self.person(b)
        gender = GENDERS[b & 1]
        of_a, of_b, of_mate_a, of_mate_b = (self._ancestry(person) for person in (a, b, spouse(a), spouse(b)))
        found = {Kin(up, down, gender) for up, down in self._meetings(of_a, of_b)}
        for up, down in self._meetings(of_mate_a, of_b):
            if up:  # a spouse's nephew is a nephew
                found.add(Kin(up, down, gender, in_law=not (up == 1 and down > 1)))
        for up, down in self._meetings(of_a, of_mate_b):
            if down:  # an uncle's wife is an aunt
                found.add(Kin(up, down, gender, in_law=not (down == 1 and up > 1)))
        if (1, 1) in self._meetings(of_mate_a, of_mate_b):
            found.add(Kin(1, 1, gender, in_law=True))
        return found

    def route(self, a: int, b: int) -> list[tuple[Kin, str | None]]:
        """The fewest steps from a to b by parents, children, siblings and spouses, each with the name it reaches."""
        a, b = self.person(a), self.person(b)
        births = self.births()
        children: dict[int, list[int]] = {}
        for person, couple in births.items():
            children.setdefault(couple, []).append(person)

        def steps(person: int) -> Iterator[tuple[int, int, Iterable[int]]]:
            if (parents := births.get(person)) is not None:
                yield 1, 0, (2 * parents, 2 * parents + 1)
                yield 1, 1, children[parents]
            yield 0, 1, children.get(person >> 1, ())
            yield 0, 0, (spouse(person),)

        reached = {a: (a, 0, 0)}
        queue = [a]
        for person in queue:
            for up, down, others in steps(person):
                for other in others:
                    if other not in reached:
                        reached[other] = (person, up, down)
                        queue.append(other)
        route = []
        while b != a:
            before, up, down = reached[b]
            route.append((Kin(up, down, GENDERS[b & 1]), self.names[b]))
            b = before
        return route[::-1]

    def _ancestry(self, person: int) -> Ancestry:
        ancestry: Ancestry = {person >> 1: [(0, UNKNOWN)]}
        generation, depth = {person}, 0
        while generation:
            self.budget.spend(2 * len(generation))
            depth += 1
            elders: set[int] = set()
            for child in generation:
                if self.born_to[child] != UNKNOWN:
                    couple = self.couple(self.born_to[child])
                    ancestry.setdefault(couple, []).append((depth, child))
                    elders.update((2 * couple, 2 * couple + 1))
            generation = elders
        return ancestry

    def _meetings(self, first: Ancestry, second: Ancestry) -> set[tuple[int, int]]:
        """The (up, down) of each couple where two lines of descent part, or where one of them starts."""
        found = set()
        for couple in first.keys() & second.keys():
            self.budget.spend(len(first[couple]) * len(second[couple]))
            for up, child in first[couple]:
                for down, other_child in second[couple]:
                    if child != other_child or child == UNKNOWN:
                        found.add((up, down))
        return found
