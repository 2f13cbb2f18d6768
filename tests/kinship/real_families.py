"""Whole families and their kin terms by plain set arithmetic: a reference that shares no reasoning with the solver."""

from dataclasses import dataclass, field

# Each term, by the steps that reach it. A stated fact is by blood where a term has both.
BY_BLOOD = {
    ("father", "mother"): ["parent"],
    ("son", "daughter"): ["child"],
    ("brother", "sister"): ["sibling"],
    ("husband", "wife"): ["spouse"],
    ("grandfather", "grandmother"): ["parent parent"],
    ("grandson", "granddaughter"): ["child child"],
    ("great-grandfather", "great-grandmother"): ["parent parent parent"],
    ("great-grandson", "great-granddaughter"): ["child child child"],
    ("uncle", "aunt"): ["parent sibling"],
    ("nephew", "niece"): ["sibling child"],
    ("great-uncle", "great-aunt"): ["parent parent sibling"],
    ("great-nephew", "great-niece"): ["sibling child child"],
    ("cousin", "cousin"): ["parent sibling child"],
    ("first-cousin-once-removed",) * 2: ["parent sibling child child", "parent parent sibling child"],
    ("second-cousin",) * 2: ["parent parent sibling child child"],
    ("father-in-law", "mother-in-law"): ["spouse parent"],
    ("son-in-law", "daughter-in-law"): ["child spouse"],
    ("brother-in-law", "sister-in-law"): ["spouse sibling", "sibling spouse", "spouse sibling spouse"],
}
BY_MARRIAGE = {
    ("uncle", "aunt"): ["parent sibling spouse"],
    ("nephew", "niece"): ["spouse sibling child"],
    ("great-uncle", "great-aunt"): ["parent parent sibling spouse"],
    ("great-nephew", "great-niece"): ["spouse sibling child child"],
}
TERMS = {term for terms in BY_BLOOD for term in terms}


@dataclass
class RealFamily:
    genders: dict = field(default_factory=dict)
    spouses: dict = field(default_factory=dict)
    parents: dict = field(default_factory=dict)  # person: frozenset of two

    def step(self, person, word):
        if word == "spouse":
            return {self.spouses[person]}
        if word == "parent":
            return self.parents.get(person, set())
        if word == "child":
            return {child for child, parents in self.parents.items() if person in parents}
        own = self.parents.get(person)
        return {other for other, parents in self.parents.items() if parents == own and other != person}

    def relatives(self, person, table):
        """Every (term, relative) of the person."""
        found = set()
        for (male, female), ways in table.items():
            for way in ways:
                people = {person}
                for word in way.split():
                    people = {reached for each in people for reached in self.step(each, word)}
                found |= {(male if self.genders[each] == "male" else female, each) for each in people}
        return sorted(found)

    def answers(self, a, b):
        return {term for table in (BY_BLOOD, BY_MARRIAGE) for term, other in self.relatives(a, table) if other == b}

    def add_couple(self):
        man, woman = f"P{len(self.genders)}", f"P{len(self.genders) + 1}"
        self.genders |= {man: "male", woman: "female"}
        self.spouses |= {man: woman, woman: man}
        return man, woman


def random_family(rng, couples):
    family = RealFamily()
    family.add_couple()
    for _ in range(couples):
        person = rng.choice(list(family.genders))
        couple = family.add_couple()
        if person not in family.parents and rng.random() < 0.5:
            family.parents[person] = frozenset(couple)
        else:
            family.parents[rng.choice(couple)] = frozenset((person, family.spouses[person]))
    return family


def random_facts(rng, family, count):
    """True facts along a walk, which may revisit people, and the query from its start to someone else on it."""
    start = person = rng.choice(list(family.genders))
    facts = []
    for _ in range(count):
        term, other = rng.choice(family.relatives(person, BY_BLOOD))
        facts.append((person, term, other))
        person = other
    return facts, (start, next(b for _, _, b in reversed(facts) if b != start))


def from_solver(found):
    """One of the solver's families in this module's form."""
    couples = {found.couple(couple) for couple in range(len(found.merged_into))}
    name = {seat: found.names[seat] or f"unnamed{seat}" for couple in couples for seat in (2 * couple, 2 * couple + 1)}
    return RealFamily(
        genders={name[seat]: "female" if seat % 2 else "male" for seat in name},
        spouses={name[seat]: name[seat ^ 1] for seat in name},
        parents={name[seat]: frozenset((name[2 * c], name[2 * c + 1])) for seat, c in found.births().items()},
    )
