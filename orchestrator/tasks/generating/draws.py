"""Seeded choices that are the same on every machine and Python version."""

import random
from collections.abc import Iterator, Sequence
from typing import TypeVar

from orchestrator.model.seeded import draw

T = TypeVar("T")


class Draws:
    """Seeded choices, all built on `random()`: Python promises no stable sequence for `choice` or `shuffle`."""

    def __init__(self, seed: int, *labels: str | int) -> None:
        self.fraction = random.Random(draw(seed, *labels)).random

    def below(self, bound: int) -> int:
        return int(self.fraction() * bound)

    def pick(self, items: Sequence[T]) -> T:
        return items[int(self.fraction() * len(items))]

    def dealt(self, items: Sequence[T]) -> Iterator[T]:
        """Yield the items in a random order. Only those that are taken use up a draw."""
        left = list(items)
        while left:
            index = int(self.fraction() * len(left))
            left[index], left[-1] = left[-1], left[index]
            yield left.pop()
