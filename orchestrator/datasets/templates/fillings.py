"""Different values for a template's placeholders, drawn by a seed."""

import bisect
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from orchestrator.model.seeded import draw

Filling = dict[str, str]

_RENAMING_ATTEMPTS = 200


@dataclass(frozen=True, slots=True)
class Slots:
    """Placeholders in the order of drawing. The story's come first, so that its questions share one story."""

    lists: Mapping[str, str]  # placeholder -> the name of its list
    values: Mapping[str, Sequence[str]]  # the name of a list -> its distinct values
    shown: tuple[str, ...]  # the placeholders that reach the prompt; fillings differ in these

    def capacity(self) -> int:
        """How many different fillings there are."""
        uses = Counter(self.lists[placeholder] for placeholder in self.shown)
        return math.prod(math.perm(len(self.values[name]), count) for name, count in uses.items())

    def drawn(self, wanted: Iterable[str], seed: int, *labels: str | int) -> Filling:
        filling = {}
        taken: dict[str, list[int]] = {}
        for placeholder in wanted:
            values = self.values[self.lists[placeholder]]
            used = taken.setdefault(self.lists[placeholder], [])
            index = draw(seed, *labels, placeholder) % (len(values) - len(used))
            for earlier in used:
                index += earlier <= index
            bisect.insort(used, index)
            filling[placeholder] = values[index]
        return filling

    def signature(self, filling: Filling) -> int:
        return draw(0, *(filling[placeholder] for placeholder in self.shown))


def fillings(slots: Slots, seed: int, label: str) -> Iterator[Filling]:
    """Yield every different filling once. None depends on how many follow it."""
    seen: set[int] = set()
    for variation in range(slots.capacity()):
        for attempt in itertools.count():
            filling = slots.drawn(slots.lists, seed, label, variation, attempt)
            if (signature := slots.signature(filling)) not in seen:
                break
        seen.add(signature)
        yield filling


def renamed(
    originals: Iterable[Filling], slots: Slots, names: Sequence[str], seed: int, label: str
) -> Iterator[Filling]:
    """`originals` with other values for `names` alone. One repeats only where those lists run out."""
    seen: set[int] = set()
    for variation, original in enumerate(originals):
        for attempt in range(_RENAMING_ATTEMPTS):
            filling = original | slots.drawn(names, seed, label, "renamed", variation, attempt)
            if (signature := slots.signature(filling)) not in seen:
                break
        seen.add(signature)
        yield filling
