"""Every family that fits a set of facts."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from orchestrator.model.sample import Gender
from orchestrator.tasks.kinship.family import Family, WorkBudget, spouse
from orchestrator.tasks.kinship.terms import GENDERS, Kin, opposite

KinFact = tuple[str, Kin, str]  # a fact with its term understood


class Descent(NamedTuple):
    """One reading of a fact: the couple `up` generations above `first` is the one `down` above `second`."""

    first: int
    up: int
    second: int
    down: int


def families(
    links: Sequence[KinFact], genders: Mapping[str, Gender], budget: WorkBudget
) -> Iterator[tuple[Family, dict[str, int]]]:
    """Each family that fits, with the place of each name in it. Raises OutOfWorkError when the budget ends."""
    budget.spend(4 * len(links))
    names = list(dict.fromkeys(name for a, _, b in links for name in (a, b)))
    known = _stated_genders(links, {name: genders[name] for name in names if name in genders})
    if known is None:
        return
    possible_seats = [(GENDERS.index(known[name]),) if name in known else (0, 1) for name in names]
    for seats in product(*possible_seats):
        people = {name: 2 * couple + seat for couple, (name, seat) in enumerate(zip(names, seats, strict=True))}
        family = Family.of_strangers(people, budget)
        open_facts = []
        for a, kin, b in links:
            descents = _descents(people[a], kin, people[b])
            if len(descents) > 1 or kin.up > 1 or kin.down > 1:
                open_facts.append(descents)
            elif not (descents and _join(family, descents[0], (), ())):
                break
        else:
            for whole in _search(family, open_facts):
                yield whole, people


def _stated_genders(links: Sequence[KinFact], known: dict[str, Gender]) -> dict[str, Gender] | None:
    """`known` with what the terms add to it, or None where someone would have both genders."""
    for a, kin, b in links:
        if kin.gender is None:
            continue
        if known.setdefault(b, kin.gender) != kin.gender:
            return None
        if kin.up == kin.down == 0 and known.setdefault(a, opposite(kin.gender)) == kin.gender:
            return None
    return known


def _descents(a: int, kin: Kin, b: int) -> list[Descent]:
    up, down = kin.up, kin.down
    if up == down == 0 and (a & 1) == (b & 1):
        return []
    either_way = up == down or min(up, down) > 1
    ends = [(a, b)]
    if kin.in_law:
        of_spouse, married_in = (spouse(a), b), (a, spouse(b))
        if either_way:
            ends = [of_spouse, married_in]
        else:
            ends = [of_spouse if up > down else married_in]
        if up == down == 1:
            ends.append((spouse(a), spouse(b)))
    depths = [(up, down), (down, up)] if either_way and up != down else [(up, down)]
    return [Descent(first, up, second, down) for first, second in ends for up, down in depths]


def _search(family: Family, open_facts: list[list[Descent]]) -> Iterator[Family]:
    """Yield each lawful family, depth first. It keeps its own stack: there may be more facts than Python has frames."""
    stack = [iter((family,))]
    while stack:
        current = next(stack[-1], None)
        if current is None:
            stack.pop()
            continue
        settled = len(stack) - 1
        if 0 < settled < len(open_facts):
            stack.append(_readings(current, open_facts[settled]))
            continue
        births = current.births()
        if not current.is_lawful(births):
            continue
        if settled < len(open_facts):
            stack.append(_readings(current, open_facts[settled]))
        elif pair := current.undecided_pair(births):
            stack.append(_two_people_or_one(current, pair))
        else:
            yield current


def _readings(family: Family, descents: list[Descent]) -> Iterator[Family]:
    """The family with one more fact, once for each choice of father or mother along its two lines."""
    for descent in descents:
        for rising in product((0, 1), repeat=max(descent.up - 1, 0)):
            for falling in product((0, 1), repeat=max(descent.down - 1, 0)):
                grown = family.copy()
                if _join(grown, descent, rising, falling):
                    yield grown


def _two_people_or_one(family: Family, pair: tuple[int, int]) -> Iterator[Family]:
    merged = family.copy()
    family.apart.append(pair)
    yield family
    if merged.merge(pair[0] >> 1, pair[1] >> 1):
        yield merged


def _join(family: Family, descent: Descent, rising: tuple[int, ...], falling: tuple[int, ...]) -> bool:
    family.budget.spend(2 * (descent.up + descent.down))
    first, second = descent.first, descent.second
    for seat in rising:
        first = 2 * family.parents(first) + seat
    for seat in falling:
        second = 2 * family.parents(second) + seat
    if descent.up and descent.down:
        family.apart.append((first, second))
    first_couple = family.parents(first) if descent.up else first >> 1
    second_couple = family.parents(second) if descent.down else second >> 1
    return family.merge(first_couple, second_couple)
