"""How far away a service is, judged by the latest round trips to it."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

_REMEMBERED = 32
_LONGEST_S = 2.0  # anything slower is an outage, and nothing is planned around it
_FAR_S = 0.02


class RoundTrips:
    def __init__(self) -> None:
        self.min_s = 0.0  # the distance itself, without the work that the service did
        self.p80_s = 0.0  # four in five are no slower
        self._latest: deque[float] = deque(maxlen=_REMEMBERED)

    @property
    def is_far(self) -> bool:
        return self.min_s >= _FAR_S

    def add(self, seconds: float) -> None:
        self._latest.append(min(seconds, _LONGEST_S))
        ordered = sorted(self._latest)
        self.min_s = ordered[0]
        self.p80_s = ordered[(len(ordered) - 1) * 4 // 5]

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Counts the block as one round trip, unless it fails."""
        started = time.monotonic()
        yield
        self.add(time.monotonic() - started)
