"""Has the calls of a busy account end in bursts.

Scoring a dozen replies in a row, and then sending a dozen calls, takes less CPU than doing each alone with cold caches.
"""

import asyncio

BUSY_PACE = 1000  # calls a second, below which a burst would hold too few
_BURST_S = 0.005


class Bursts:
    def __init__(self) -> None:
        self._next: asyncio.Event | None = None

    async def wait(self) -> None:
        if self._next is None:
            self._next = asyncio.Event()
            asyncio.get_running_loop().call_later(_BURST_S, self._release, self._next)
        await self._next.wait()

    def _release(self, burst: asyncio.Event) -> None:
        self._next = None
        burst.set()
