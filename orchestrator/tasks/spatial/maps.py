"""Where a story's facts put its places, and the route between two of them."""

from collections.abc import Sequence

from orchestrator.model.sample import Fact, Query
from orchestrator.tasks.graphs import neighbours_of, reach

Point = tuple[int, int]

STEPS: dict[str, Point] = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
OPPOSITE = {"north": "south", "east": "west", "south": "north", "west": "east"}


def moved(point: Point, move: str) -> Point:
    return point[0] + STEPS[move][0], point[1] + STEPS[move][1]


def move_from(place: str, fact: Fact) -> str:
    """The move that takes one from `place` to the fact's other place."""
    return fact[1] if fact[0] == place else OPPOSITE[fact[1]]


def points_from(start: str, facts: Sequence[Fact]) -> dict[str, Point]:
    """The point of every place that the facts link to `start`."""
    points = {start: (0, 0)}
    for place, (before, index) in reach(neighbours_of((a, b) for a, _, b in facts), start).items():
        if place != start:
            points[place] = moved(points[before], move_from(before, facts[index]))
    return points


def route_along(chain: Sequence[Fact], start: str) -> str:
    moves = []
    for fact in chain:
        moves.append(move_from(start, fact))
        start = fact[2] if fact[0] == start else fact[0]
    return " ".join(moves)


def ask(query: Query) -> str:
    return f"How do you go from the {query[0]} to the {query[1]}?"


def proof_of(chain: Sequence[Fact], route: str) -> str:
    stated = "; ".join(f"the {b} is {move} of the {a}" for a, move, b in chain)
    return f"T{stated[1:]}. So the route is {route}."
