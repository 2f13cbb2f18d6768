"""The Dramatiq queues on Redis. A message holds the id of a batch, and nothing that Postgres does not also know."""

from typing import Any

import redis
from dramatiq import Message
from dramatiq.brokers.redis import RedisBroker
from redis.backoff import NoBackoff
from redis.retry import Retry

from orchestrator.errors import ServiceError
from orchestrator.store.database import first_line

JUDGE_QUEUE = "judge"
SIMILARITY_QUEUE = "similarity"
# While this hash is missing, Redis has lost its limits and grants no call. The feeder restores it; see limits.lua.
LIMITS_RESTORED_KEY = "infersweep:limits-restored"
REDIS_TIMEOUTS: dict[str, Any] = {"socket_timeout": 3, "socket_connect_timeout": 3}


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


def open_broker(client: redis.Redis) -> RedisBroker:
    # With Dramatiq's defaults, a killed worker's messages come back after many minutes.
    return RedisBroker(  # type: ignore[no-untyped-call]
        client=client, middleware=[], namespace="infersweep", heartbeat_timeout=10_000, maintenance_chance=1_000_000
    )


def publish(broker: RedisBroker, queue: str, batch: int) -> None:
    broker.enqueue(Message(queue_name=queue, actor_name="take_batch", args=(batch,), kwargs={}, options={}))
