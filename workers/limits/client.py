"""The event loop's Redis client."""

import asyncio
from typing import Any

from redis.asyncio import Redis

from orchestrator.dispatch.queues import REDIS_TIMEOUTS


def open_async_redis(url: str) -> Redis:
    return _CancellableRedis.from_url(url, **REDIS_TIMEOUTS)


class _CancellableRedis(Redis):
    """redis-py sends through `asyncio.wait_for`, which before Python 3.12 drops a cancellation that comes as it ends.

    The cancelled task would then run on, and its worker never stop.
    """

    async def execute_command(self, *args: Any, **options: Any) -> Any:
        try:
            return await super().execute_command(*args, **options)  # type: ignore[no-untyped-call]
        finally:
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError
