"""Draws that are the same on every machine and Python version, which `random` does not promise."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Iterator


def draw(seed: int, *labels: str | int) -> int:
    """A 128-bit number that depends on the seed and the labels alone."""
    text = "\x1f".join(map(str, (seed, *labels)))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:16], "big")


class Shuffle:
    """A seeded shuffle of whole numbers, in 16 bytes each. The first 72 bits of each one's draw set the order."""

    def __init__(self) -> None:
        # By the draw's first byte, so that only a small part is ever sorted as Python objects.
        self._buckets: dict[int, array[int]] = defaultdict(lambda: array("Q"))

    def add(self, number: int, seed: int, label: str) -> None:
        bucket, rank = divmod(draw(seed, label) >> 56, 2**64)
        self._buckets[bucket].extend((rank, number))

    def drain(self) -> Iterator[int]:
        for bucket in sorted(self._buckets):
            pairs = self._buckets.pop(bucket)
            for _, number in sorted(zip(pairs[::2], pairs[1::2], strict=True)):
                yield number
