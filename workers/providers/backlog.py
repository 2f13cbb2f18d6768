"""Makes fast streams take turns at being read, so that they hold up no heartbeat, commit or other call."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

LARGE_CHUNK_BYTES = 8192  # a larger chunk shows that we read slower than the server writes
_LONG_WAIT_S = 0.5


class Backlog:
    """While a stream waits, its socket's buffer fills and the server is made to wait too."""

    def __init__(self) -> None:
        self.is_long = False
        self._lock = asyncio.Lock()
        self._waiting = 0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        asked_at = time.monotonic()
        self._waiting += 1
        try:
            async with self._lock:
                await asyncio.sleep(0)
                self.is_long = time.monotonic() - asked_at > _LONG_WAIT_S
                yield
        finally:
            self._waiting -= 1
            if not self._waiting:
                self.is_long = False
