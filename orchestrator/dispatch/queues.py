"""The Dramatiq queues on Redis. A message holds the id of a group, and nothing that Postgres does not also know."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

import redis
from dramatiq import ConnectionClosed, Message, MessageProxy
from dramatiq.brokers.redis import RedisBroker
from redis.backoff import NoBackoff
from redis.retry import Retry

from orchestrator.errors import ServiceError
from orchestrator.store.database import first_line

JUDGE_QUEUE = "judge"
SIMILARITY_QUEUE = "similarity"
# While this hash is missing, Redis has lost its limits and grants no call. The feeder restores it; see limits.lua.
LIMITS_RESTORED_KEY = "infersweep:limits-known"
REDIS_TIMEOUTS: dict[str, Any] = {"socket_timeout": 3, "socket_connect_timeout": 3}

_TRIPS_AT_ONCE = 16


def call_queue(account: str, *, urgent: bool = False) -> str:
    # Dramatiq reads a meaning into a dot and its ending, so the name is kept away from the end.
    return f"{account}:{'urgent' if urgent else 'calls'}"


def open_redis(url: str) -> redis.Redis:
    try:
        client: redis.Redis = redis.Redis.from_url(url, retry=Retry(NoBackoff(), 1), **REDIS_TIMEOUTS)
        client.ping()
    except ValueError:
        raise ServiceError("Cannot reach Redis: INFERSWEEP_REDIS_URL is not a redis:// URL.") from None
    except redis.RedisError as error:
        raise ServiceError(f"Cannot reach Redis: {first_line(error)}") from None
    return client


class Queues:
    """Dramatiq makes a round trip for each message, which would be most of a far worker's time. So they overlap."""

    def __init__(self, client: redis.Redis) -> None:
        # With Dramatiq's defaults, a killed worker's messages come back after many minutes.
        self._broker = RedisBroker(  # type: ignore[no-untyped-call]
            client=client, middleware=[], namespace="infersweep", heartbeat_timeout=10_000, maintenance_chance=1_000_000
        )
        self._threads = ThreadPoolExecutor(_TRIPS_AT_ONCE, "queues")

    def publish(self, groups: Iterable[tuple[str, int]]) -> None:
        """Publish each group id on its queue."""
        messages: list[Message[object]] = [
            Message(queue_name=queue, actor_name="take_group", args=(group,), kwargs={}, options={})
            for queue, group in groups
        ]
        list(self._threads.map(self._broker.enqueue, messages))

    def take(self, wanted: Mapping[str, int]) -> list[MessageProxy]:
        """Up to so many messages from each queue."""
        try:
            return [message for taken in self._threads.map(self._take, wanted, wanted.values()) for message in taken]
        except ConnectionClosed as error:
            raise redis.ConnectionError(str(error)) from None

    def acknowledge(self, messages: Iterable[MessageProxy]) -> None:
        """Does not wait. A message that is not acknowledged may come again, and then finds its group taken."""
        for message in messages:
            self._threads.submit(self._broker.consume(message.queue_name).ack, message)

    def _take(self, queue: str, count: int) -> list[MessageProxy]:
        consumer = self._broker.consume(queue, prefetch=count, timeout=0)
        return list(islice(iter(consumer.__next__, None), count))
