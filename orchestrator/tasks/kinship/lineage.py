"""`lineage`: long chains that end in general terms, such as a second cousin twice removed."""

from bisect import bisect_right
from collections import Counter
from functools import partial
from itertools import accumulate

from orchestrator.model.options import GeneratorOptions
from orchestrator.model.sample import Sample
from orchestrator.model.source import Source
from orchestrator.tasks.generating.coined import coined_names
from orchestrator.tasks.generating.streams import Generator, Slot
from orchestrator.tasks.kinship.chains import ONE_MOVE_SPLITS, Chain
from orchestrator.tasks.kinship.noise import Noise
from orchestrator.tasks.kinship.telling import tell
from orchestrator.tasks.kinship.terms import GENDERS, Kin, spell
from orchestrator.tasks.kinship.tree import backwards, blood_moves, term_for

# Leaves enough of the 165 names of each gender for the most that noise adds, which is 20 people.
_MAX_PEOPLE_OF_A_GENDER = 145
# Past this k a story also takes coined names, and its label is drawn: there are too many labels to deal them in turn.
_MAX_SHALLOW_K = 200


def _label_count(length: int) -> int:
    return 6 if length == 1 else 8 + (length - 1) // 2


def _labels(length: int) -> list[Kin]:
    """Every blood relation that is `length` steps away, where a step goes to a parent, a child or a sibling."""
    gendered = dict.fromkeys([(length, 0), (0, length), (length, 1), (1, length)])
    cousins = [Kin(up, length + 1 - up) for up in range(2, (length + 1) // 2 + 1)]
    return [Kin(up, down, gender) for up, down in gendered for gender in GENDERS] + cousins


def _label(slot: Slot) -> Kin:
    """The direct way to the answer takes half to all of the k facts, so counting sentences does not find it."""
    lengths = range(max(1, slot.k // 2), slot.k + 1)
    starts = [0, *accumulate(map(_label_count, lengths))]
    if slot.k <= _MAX_SHALLOW_K:
        turn = slot.turn(starts[-1])
    else:
        turn = slot.draws("label").below(starts[-1])
    place = bisect_right(starts, turn) - 1
    return _labels(lengths[place])[turn - starts[place]]


def draw_chain(slot: Slot) -> tuple[Chain, str]:
    """A story's chain of k links, and its label."""
    kin = _label(slot)
    draws = slot.draws("chain")
    moves = blood_moves(kin)
    if kin.gender is None and draws.below(2):
        moves = backwards(moves)  # a removed cousin is the elder as often as the younger
    most_people = _MAX_PEOPLE_OF_A_GENDER
    if slot.k > _MAX_SHALLOW_K:
        most_people += len(coined_names("male"))
    while True:
        chain = Chain(draws, moves, ONE_MOVE_SPLITS)
        if term_for(moves, chain.last) == spell(kin) and chain.grow_to(slot.k):
            genders = Counter(link.end & 1 for link in chain.links)
            if max(genders.values()) < most_people:
                return chain, spell(kin)


def _make(slot: Slot, noise: Noise) -> Sample:
    return tell(*draw_chain(slot), slot, "common", noise)


_GENERATOR = Generator("lineage", allowed_k=range(1, 1001), default_k=(5, 10, 20, 50), open_labels=True)


class _Options(GeneratorOptions):
    noise: Noise = ()


LINEAGE = Source(
    name=_GENERATOR.source,
    description="Distant kin, k up to 1,000",
    task="the model reads k shuffled sentences that link two people through parents, children, siblings and spouses, "
    "and names their blood relation, such as second cousin twice removed.",
    options=_Options,
    open=lambda options, seed: _GENERATOR.open(options, seed, [partial(_make, noise=options.noise)]),
    proved=True,
)
