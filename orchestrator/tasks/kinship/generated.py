"""`kinship-generated`: fresh stories whose answers are everyday kin terms, each as often as the others."""

from functools import partial

from orchestrator.model.options import GeneratorOptions, NameSets
from orchestrator.model.sample import Dataset, Sample
from orchestrator.model.source import Source
from orchestrator.tasks.generating.streams import Generator, Slot
from orchestrator.tasks.kinship.chains import ALL_SPLITS, Chain
from orchestrator.tasks.kinship.noise import Noise
from orchestrator.tasks.kinship.telling import tell
from orchestrator.tasks.kinship.terms import EVERYDAY
from orchestrator.tasks.kinship.tree import term_for

# An uncle or a nephew is by blood twice as often as by marriage.
_RELATIONS = (
    *("U", "D", "B", "S", "UU", "DD", "UUU", "DDD", "UBD", "SU", "DS", "SB", "BS"),
    *("UB", "UB", "UBS", "BD", "BD", "SBD"),
)
_WAYS = {label: [way for way in _RELATIONS if label in (term_for(way, 0), term_for(way, 1))] for label in EVERYDAY}


def draw_chain(slot: Slot) -> tuple[Chain, str]:
    """A story's chain of k links, and its label."""
    label = EVERYDAY[slot.turn(len(EVERYDAY))]
    draws = slot.draws("chain")
    way = draws.pick(_WAYS[label])
    while True:
        chain = Chain(draws, [way], ALL_SPLITS)
        if term_for(way, chain.last) == label and (slot.k == 1 or chain.grow_to(slot.k)):
            return chain, label


def _make(slot: Slot, name_set: str, noise: Noise) -> Sample:
    return tell(*draw_chain(slot), slot, name_set, noise)


_GENERATOR = Generator(
    "kinship-generated",
    allowed_k=range(1, 13),
    default_k=tuple(range(2, 11)),
    labels=EVERYDAY,
)


class _Options(GeneratorOptions):
    names: NameSets = None
    noise: Noise = ()


def _open(options: _Options, seed: int) -> Dataset:
    versions = [partial(_make, name_set=name_set, noise=options.noise) for name_set in options.names or ("common",)]
    return _GENERATOR.open(options, seed, versions)


GENERATED = Source(
    name=_GENERATOR.source,
    description="Fresh family stories, k = 1 to 12",
    task="the model reads k shuffled sentences that link two people through their relatives, and names their "
    "relation, which is one of 27 everyday terms.",
    options=_Options,
    open=_open,
    proved=True,
)
