"""An endless family tree, of which only the part that a story touches is ever made.

A relation is a string of moves: U up to a parent, D down to a child, B across to a brother or sister, S to the
spouse. "UBD" is a cousin. A person is `2 * couple` for a man and `2 * couple + 1` for a woman.
"""

from functools import lru_cache

from orchestrator.tasks.generating.draws import Draws
from orchestrator.tasks.kinship.family import spouse
from orchestrator.tasks.kinship.terms import GENDERS, Kin, spell

_UP_FOR_DOWN = str.maketrans("UD", "DU")


@lru_cache(maxsize=256)
def backwards(moves: str) -> str:
    return moves[::-1].translate(_UP_FOR_DOWN)


def blood_moves(kin: Kin) -> str:
    """The direct way to a blood relative: up, across to a sibling if it also goes down, and down."""
    if kin.up and kin.down:
        return "U" * (kin.up - 1) + "B" + "D" * (kin.down - 1)
    return "U" * kin.up + "D" * kin.down


def term_for(moves: str, person: int) -> str:
    """What `person` is called by the relative who reaches them by `moves`."""
    return _term(moves, person & 1)


@lru_cache(maxsize=256)
def _term(moves: str, seat: int) -> str:
    across = moves.count("B")
    in_law = "S" in moves and moves not in ("S", "UBS", "SBD")
    return spell(Kin(moves.count("U") + across, moves.count("D") + across, GENDERS[seat], in_law))


class Tree:
    def __init__(self, draws: Draws) -> None:
        self._draws = draws
        self._children: list[list[int]] = []  # by couple
        self._parents: dict[int, int] = {}

    def stranger(self) -> int:
        self._children.append([])
        return 2 * (len(self._children) - 1) + self._draws.below(2)

    def step(self, person: int, move: str) -> int:
        """One relative by one move. A child or a sibling is always a new one."""
        if move == "S":
            return spouse(person)
        if move == "U":
            return 2 * self._parents_of(person) + self._draws.below(2)
        couple = person >> 1 if move == "D" else self._parents_of(person)
        child = self.stranger()
        self._parents[child] = couple
        self._children[couple].append(child)
        return child

    def relatives(self, person: int, moves: str, *, with_newborns: bool = False) -> list[int]:
        """Everyone whom `moves` reach. `with_newborns` adds a person wherever the last move leaves room for one."""
        people = [person]
        for count, move in enumerate(moves, 1):
            if with_newborns and count == len(moves) and move in "DB":
                for relative in people:
                    self.step(relative, move)
            people = [reached for relative in people for reached in self._next_to(relative, move)]
        return people

    def _next_to(self, person: int, move: str) -> list[int]:
        if move == "S":
            return [spouse(person)]
        if move == "D":
            return self._children[person >> 1]
        parents = self._parents_of(person)
        if move == "U":
            return [2 * parents, 2 * parents + 1]
        return [child for child in self._children[parents] if child != person]

    def _parents_of(self, person: int) -> int:
        if person not in self._parents:
            self._parents[person] = len(self._children)
            self._children.append([person])
        return self._parents[person]
