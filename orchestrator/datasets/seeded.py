"""Draws that are the same on every machine and Python version, which `random` does not promise."""

import hashlib


def draw(seed: int, *labels: str | int) -> int:
    """A 128-bit number that depends on the seed and the labels alone."""
    text = "\x1f".join(map(str, (seed, *labels)))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:16], "big")
