"""`lineage`: long chains that end in general terms, such as a second cousin twice removed."""

from collections import Counter

from orchestrator.datasets.builtin.chains import ONE_MOVE_SPLITS, Chain
from orchestrator.datasets.builtin.draws import Draws
from orchestrator.datasets.builtin.streams import Generator, Slot
from orchestrator.datasets.builtin.telling import tell
from orchestrator.datasets.builtin.tree import term_for
from orchestrator.datasets.sample import Dataset, Sample
from orchestrator.datasets.selection import Selection

# Leaves enough of the 165 names of each gender for the most that noise adds, which is 20 people.
_MAX_PEOPLE_OF_A_GENDER = 145


def _relation(k: int, draws: Draws) -> str:
    """The direct way to the answer. It takes half to all of the k facts, so counting sentences does not find it."""
    length = k - draws.below(k - k // 2 + 1)
    ways = ["U" * length, "D" * length, "U" * (length - 1) + "B", "B" + "D" * (length - 1)]
    if length >= 3:
        up = 1 + draws.below(length - 2)
        # Cousins have more labels the longer the way is: up to half of the stories are theirs.
        ways += ["U" * up + "B" + "D" * (length - 1 - up)] * min((length - 1) // 2, len(ways))
    return draws.pick(ways)


def _make(slot: Slot) -> Sample:
    draws = slot.draws("chain")
    relation = _relation(slot.k, draws)
    while True:
        chain = Chain(draws, relation, ONE_MOVE_SPLITS)
        chain.grow_to(slot.k)
        if max(Counter(link.end & 1 for link in chain.links).values()) < _MAX_PEOPLE_OF_A_GENDER:
            return tell(chain, term_for(relation, chain.last), slot)


_GENERATOR = Generator(
    "lineage", _make, allowed_k=range(2, 201), default_k=(5, 10, 20, 50), options=("noise",), open_labels=True
)


def open_lineage(selection: Selection, seed: int) -> list[Dataset]:
    return _GENERATOR.open(selection, seed)
