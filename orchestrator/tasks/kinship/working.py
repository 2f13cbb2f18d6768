"""A story's chain worked through, as a reply to train on."""

from orchestrator.model.sample import Sample
from orchestrator.tasks.kinship.relations import RelationFinder
from orchestrator.tasks.kinship.sentences import state
from orchestrator.tasks.kinship.terms import spell


def working(sample: Sample) -> list[str]:
    """Each fact, and then what it makes the person reached, where the facts settle that and it has a term."""
    if sample.query is None:
        return []
    finder = RelationFinder(sample)
    start = here = sample.query[0]
    lines = []
    for a, term, b in sample.chain:
        here = b if a == here else a
        line = f"{state((a, b), term)}."
        readings = [set(map(spell, relations)) for relations in finder.readings(start, here)]
        certain = sorted(set.intersection(*readings)) if readings else []
        if here == sample.query[1]:
            certain = [sample.expected]
        if certain and (a, b) != (start, here):
            line += f" So {state((start, here), certain[0])}."
        lines.append(line)
    return lines
