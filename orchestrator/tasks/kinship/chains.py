"""Chains of facts that can end in only one relation.

A chain starts as the answer itself and grows by splitting one link into two that imply it, through someone new.
Each split keeps the answer certain, so no search is needed; the solver still checks every finished story.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from orchestrator.tasks.generating.draws import Draws
from orchestrator.tasks.kinship.tree import Tree, backwards


class Link(NamedTuple):
    start: int
    moves: str
    end: int


class Split(NamedTuple):
    first: str
    second: str
    chance: float


Splits = Mapping[str, Sequence[Split]]

# Each also holds backwards. A new sibling always fits, so those splits are made rarer, or they would be most of a
# story. Absent on purpose are the likes of an uncle's brother (maybe the father) and a son's grandmother.
_SPLITS = {
    "U": [Split("B", "U", 0.3), Split("U", "S", 1), Split("S", "SU", 0.6)],
    "B": [Split("B", "B", 0.1), Split("U", "D", 1)],
    "S": [Split("D", "U", 0.6)],
    "UU": [Split("U", "U", 1), Split("B", "UU", 0.4), Split("UU", "S", 1), Split("UB", "U", 1), Split("U", "SU", 1)],
    "UUU": [
        *(Split("U", "UU", 1), Split("UU", "U", 1), Split("B", "UUU", 0.4)),
        *(Split("UUU", "S", 0.6), Split("UB", "UU", 1), Split("UU", "SU", 1)),
    ],
    "UB": [Split("U", "B", 0.6), Split("B", "UB", 0.4)],
    "UBD": [Split("UB", "D", 1), Split("B", "UBD", 0.4)],
    "UBS": [Split("UB", "S", 1), Split("U", "BS", 1)],
    "SU": [Split("S", "U", 0.5), Split("SU", "S", 1)],
    "SB": [Split("S", "B", 0.5)],
}


def _both_ways(splits: Splits) -> Splits:
    table = {whole: list(options) for whole, options in splits.items()}
    for whole, options in splits.items():
        for first, second, chance in options:
            mirrored = Split(backwards(second), backwards(first), chance)
            if mirrored not in table.setdefault(backwards(whole), []):
                table[backwards(whole)].append(mirrored)
    return table


ALL_SPLITS = _both_ways(_SPLITS)
ONE_MOVE_SPLITS: Splits = {
    move: [split for split in ALL_SPLITS[move] if len(split.first + split.second) == 2] for move in "UDBS"
}
_MAX_NOISE_OF_A_KIND = 5
_FACTS_FOR_EACH_NOISE = 5
_MOST_TRIES_FOR_A_DETOUR = 2000


class Chain:
    def __init__(self, draws: Draws, relation: Sequence[str], splits: Splits) -> None:
        """One link for each of the strings of moves in `relation`, from a person chosen at random."""
        self._draws = draws
        self._splits = splits
        self._tree = Tree(draws)
        self.first = self.last = self._tree.stranger()
        self.links: list[Link] = []
        for moves in relation:
            start = self.last
            for move in moves:
                self.last = self._tree.step(self.last, move)
            self.links.append(Link(start, moves, self.last))
        self._named = {self.first, *(link.end for link in self.links)}

    def grow_to(self, k: int) -> bool:
        """Split links until there are k. False where k were too few to bring the last down to a single move.

        The last link is the asked person's own sentence. As "grandmother" it would all but give the answer away.
        """
        while len(self.links[-1].moves) > 1:
            if len(self.links) == k:
                return False
            self.links[-1:] = self._split(self.links[-1], self._splits) or self.links[-1:]
        while len(self.links) < k:
            index = self._draws.below(len(self.links))
            splits = ONE_MOVE_SPLITS if index == len(self.links) - 1 else self._splits
            if halves := self._split(self.links[index], splits):
                self.links[index : index + 1] = halves
        return True

    def noise(self, kinds: Iterable[str]) -> list[Link]:
        """Further true facts, none of which shortens the chain."""
        count = min(1 + len(self.links) // _FACTS_FOR_EACH_NOISE, _MAX_NOISE_OF_A_KIND)
        makers = {"supporting": self._detour, "irrelevant": self._branch, "disconnected": self._outsiders}
        return [link for kind in kinds for _ in range(count) for link in makers[kind]()]

    def _split(self, link: Link, splits: Splits) -> list[Link]:
        """Two links that imply `link`, or none where the split that was drawn has nobody new to go through."""
        first, second, chance = self._draws.pick(splits[link.moves])
        if self._draws.fraction() >= chance:
            return []
        from_start = self._tree.relatives(link.start, first, with_newborns=True)
        if self._named.issuperset(from_start):
            return []
        from_end = self._tree.relatives(link.end, backwards(second))
        between = [person for person in from_start if person not in self._named and person in from_end]
        if not between:
            return []
        middle = self._draws.pick(between)
        self._named.add(middle)
        return [Link(link.start, first, middle), Link(middle, second, link.end)]

    def _detour(self) -> list[Link]:
        """Another way along one link, if any is left: at k = 1, other noise may have named the only go-between."""
        for _ in range(_MOST_TRIES_FOR_A_DETOUR):
            if halves := self._split(self._draws.pick(self.links), self._splits):
                return halves
        return []

    def _branch(self) -> list[Link]:
        while True:
            link = self._draws.pick(self.links)
            if branch := self._new_relative(self._draws.pick((link.start, link.end))):
                return branch

    def _outsiders(self) -> list[Link]:
        return self._new_relative(self._tree.stranger())

    def _new_relative(self, person: int) -> list[Link]:
        move = self._draws.pick("UDBS")
        relative = self._tree.step(person, move)
        if relative in self._named:
            return []
        self._named.add(relative)
        return [Link(person, move, relative)]
