"""`kinship-generated`: fresh stories whose answers are everyday kin terms, each as often as the others."""

from orchestrator.datasets.builtin.chains import ALL_SPLITS, Chain
from orchestrator.datasets.builtin.streams import Generator, Slot
from orchestrator.datasets.builtin.telling import tell
from orchestrator.datasets.builtin.tree import term_for
from orchestrator.datasets.kinship.terms import EVERYDAY
from orchestrator.datasets.sample import Dataset, Sample
from orchestrator.datasets.selection import Selection

# An uncle or a nephew is by blood twice as often as by marriage.
_RELATIONS = (
    *("U", "D", "B", "S", "UU", "DD", "UUU", "DDD", "UBD", "SU", "DS", "SB", "BS"),
    *("UB", "UB", "UBS", "BD", "BD", "SBD"),
)
_WAYS = {label: [way for way in _RELATIONS if label in (term_for(way, 0), term_for(way, 1))] for label in EVERYDAY}


def _make(slot: Slot) -> Sample:
    label = EVERYDAY[slot.turn(len(EVERYDAY))]
    draws = slot.draws("chain")
    way = draws.pick(_WAYS[label])
    while True:
        chain = Chain(draws, [way], ALL_SPLITS)
        if term_for(way, chain.last) == label and chain.grow_to(slot.k):
            return tell(chain, label, slot)


_GENERATOR = Generator(
    "kinship-generated",
    _make,
    allowed_k=range(2, 13),
    default_k=tuple(range(2, 11)),
    options=("names", "noise"),
    labels=EVERYDAY,
)


def open_generated(selection: Selection, seed: int) -> list[Dataset]:
    return _GENERATOR.open(selection, seed)
