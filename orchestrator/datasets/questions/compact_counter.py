"""A Counter for millions of keys, in 18 bytes a key."""

from array import array
from collections.abc import Hashable

_SLOTS_PER_KEY = 1.5
_FIRST_SLOTS = 64


class CompactCounter:
    """An open-addressed table of 64-bit hashes. The odds that two of 270,000 keys share one are 1 in 500 million."""

    def __init__(self, expected: int = 0) -> None:
        """Room for `expected` keys is made at once, but only when more than a few have come."""
        self._expected = expected
        self._keys = 0
        self.has_repeats = False
        self._hashes, self._counts = _empty(_FIRST_SLOTS)

    def expect(self, more: int) -> None:
        self._expected += more

    def __getitem__(self, key: Hashable) -> int:
        return self._counts[self._slot(hash(key))]

    def add(self, key: Hashable) -> int:
        """How often `key` has now been added."""
        hashed = hash(key)
        slot = self._slot(hashed)
        count = self._counts[slot] = self._counts[slot] + 1
        if count == 1:
            self._hashes[slot] = hashed
            self._keys += 1
            if self._keys * _SLOTS_PER_KEY > len(self._counts):
                self._grow()
        else:
            self.has_repeats = True
        return count

    def _slot(self, hashed: int) -> int:
        hashes, counts = self._hashes, self._counts
        slot = hashed % len(counts)
        while counts[slot] and hashes[slot] != hashed:
            slot -= 1  # a negative index wraps round, and some slot is always free
        return slot

    def _grow(self) -> None:
        held = zip(self._hashes, self._counts, strict=True)
        self._hashes, self._counts = _empty(int(max(2 * self._keys, self._expected + 1) * _SLOTS_PER_KEY))
        for hashed, count in held:
            if count:
                slot = self._slot(hashed)
                self._hashes[slot], self._counts[slot] = hashed, count


def _empty(slots: int) -> "tuple[array[int], array[int]]":
    return array("q", [0]) * slots, array("I", [0]) * slots
