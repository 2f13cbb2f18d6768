"""The kinds of wrong kin answer."""

from collections.abc import Callable

from orchestrator.model.mistakes import Mistakes
from orchestrator.model.sample import Sample
from orchestrator.tasks.kinship.relations import RelationFinder, is_among
from orchestrator.tasks.kinship.terms import Kin, meaning, with_neutral_terms

ANOTHER_READING = "another reading"
WRONG_GENDER = "wrong gender"
REVERSED = "reversed"
IN_LAW = "in-law against blood"
STOPPED_EARLY = "stopped early"
WRONG_GENERATION = "wrong generation"


def _sorter(sample: Sample) -> Callable[[str], str | None]:
    label = meaning(with_neutral_terms(sample.expected))
    finder = RelationFinder(sample)

    def kind_of(answer: str) -> str | None:
        said = meaning(answer)
        if said is None or label is None:
            return None
        if answer in sample.possible:
            return ANOTHER_READING
        if said._replace(gender=label.gender) == label:
            return WRONG_GENDER
        if _is_reversed(said, label, sample):
            return REVERSED
        if said._replace(in_law=label.in_law) == label:
            return IN_LAW
        if _is_on_the_way(said, sample, finder):
            return STOPPED_EARLY
        if _is_another_generation(said, label):
            return WRONG_GENERATION
        return None

    return kind_of


def _is_reversed(said: Kin, label: Kin, sample: Sample) -> bool:
    """Whether it is the inverse relation, in either person's gender: a reply may still describe the one asked about."""
    gender_of_a = sample.genders.get(sample.query[0]) if sample.query else None
    is_inverse = (said.up, said.down, said.in_law) == (label.down, label.up, label.in_law)
    return is_inverse and (gender_of_a is None or said.gender in (None, gender_of_a, label.gender))


def _is_on_the_way(said: Kin, sample: Sample, finder: RelationFinder) -> bool:
    """Whether it is what someone between the two on the chain must be to the first."""
    if sample.query is None:
        return False
    for person in {name for a, _, b in sample.chain for name in (a, b)}.difference(sample.query):
        # Generation and gender rule most people out without the solver.
        if abs(finder.generations[person]) != abs(said.up - said.down):
            continue
        if said.gender and sample.genders.get(person, said.gender) != said.gender:
            continue
        readings = finder.readings(sample.query[0], person)
        if readings and all(is_among(said, relations) for relations in readings):
            return True
    return False


def _is_another_generation(said: Kin, label: Kin) -> bool:
    """Whether it is the same sort of relative, too near or too far: a father for a grandfather."""
    if said.in_law != label.in_law or (said.gender and label.gender and said.gender != label.gender):
        return False
    if (0, 0) in (said[:2], label[:2]):
        return False
    return min(said.up, said.down, 2) == min(label.up, label.down, 2)


KIN_MISTAKES = Mistakes((ANOTHER_READING, WRONG_GENDER, REVERSED, IN_LAW, STOPPED_EARLY, WRONG_GENERATION), _sorter)
