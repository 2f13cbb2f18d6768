"""Whether a story leaves room for a step-relation or a half-relation.

The solver's world has one marriage each, but no prompt says so. To a reader, a father's wife may be a stepmother and a
father's daughter a half-sister, while a stated "mother" or "sister" is just that.
"""

from collections.abc import Sequence
from typing import NamedTuple

from orchestrator.model.sample import Fact, Given, Query
from orchestrator.tasks.kinship.terms import Kin, meaning
from orchestrator.tasks.kinship.tree import backwards, blood_moves

STEP, HALF = "step", "half"
_KEY = "ties"  # in `given`


class _Move(NamedTuple):
    letter: str  # as in tree.py
    ties: frozenset[str] = frozenset()


# Two moves that make one, and the tie that this opens.
_JOINED = {
    "US": ("U", STEP),
    "SD": ("D", STEP),
    "UD": ("B", HALF),
    "DU": ("S", None),
    "BU": ("U", None),
    "DB": ("D", None),
    "BB": ("B", None),
}


def given_ties(chain: Sequence[Fact], query: Query, label: str) -> dict[str, list[str]]:
    """The part of a sample's `given` that lists them, for a story whose only way between the two is `chain`."""
    kin = meaning(label)
    if kin is None or not chain:
        return {}
    ties: set[str] = set()
    for letters in _readings(chain, query[0]):
        moves = _reduced(letters)
        direct = "".join(move.letter for move in moves)
        if direct in _ways_of(kin) or backwards(direct) in _ways_of(kin):
            ties.update(tie for move in moves for tie in move.ties)
    return {_KEY: sorted(ties)} if ties else {}


def leaves_open(given: Given, tie: str) -> bool:
    return tie in given.get(_KEY, ())


def _readings(chain: Sequence[Fact], start: str) -> list[str]:
    """The chain as moves. There are several where a term can be read in several ways, as "brother-in-law" can."""
    readings, here = [""], start
    for a, term, b in chain:
        kin = meaning(term)
        if kin is None:
            return []
        ways = _ways_of(kin, is_stated=True)
        if a != here:
            ways = list(map(backwards, ways))
        readings = [reading + way for reading in readings for way in ways]
        here = b if a == here else a
    return readings


def _ways_of(kin: Kin, *, is_stated: bool = False) -> list[str]:
    blood = blood_moves(kin) or "S"
    by_marriage = []
    if kin.up >= kin.down:
        by_marriage.append(f"S{blood}" if kin.in_law else f"{blood}S")
    if kin.down >= kin.up:
        by_marriage.append(f"{blood}S" if kin.in_law else f"S{blood}")
    if kin.in_law:
        return by_marriage
    is_uncle_or_nephew = min(kin.up, kin.down) == 1 and kin.up != kin.down
    return [blood, *by_marriage] if is_uncle_or_nephew and not is_stated else [blood]


def _reduced(letters: str) -> list[_Move]:
    moves: list[_Move] = []
    for letter in letters.replace("SS", ""):
        move = _Move(letter)
        while moves and moves[-1].letter + move.letter in _JOINED:
            move = _joined(moves.pop(), move)
        if move.letter == "S" and moves and moves[-1].letter == "S":
            moves.pop()
        else:
            moves.append(move)
    return moves


def _joined(first: _Move, second: _Move) -> _Move:
    letters = first.letter + second.letter
    letter, opened = _JOINED[letters]
    ties = set(first.ties | second.ties)
    if letter == "S":
        return _Move(letter)
    # A half-sibling's parent may be a step-parent, and a half-sibling's half-sibling may share no parent.
    if (letter != "B" and ties) or (letters == "BB" and HALF in first.ties & second.ties):
        ties.add(STEP)
    if letter != "B":
        ties.discard(HALF)
    if opened:
        ties.add(opened)
    return _Move(letter, frozenset(ties))
