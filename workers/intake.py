"""Takes messages off the Dramatiq queues and claims their groups, for all queues at once.

Dramatiq's own worker prefetches from every queue, so a worker that is full would sit on groups that an idle one could
run.
"""

import math
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import redis
from dramatiq import MessageProxy

from orchestrator.dispatch.queues import Queues
from orchestrator.errors import ServiceError
from workers.database import SQL, Database, Row

_SHORTEST_REST_S = 0.005
_LONGEST_REST_S = 0.05
_EMPTY_LOOKS_A_SECOND = 500  # over all queues
_OUTAGE_REST_S = 0.25
_MOST_GROUPS = 32  # from one queue at a time
_SPECS_KEPT = 64


@dataclass(slots=True)
class _Queue:
    rest_s: float = _SHORTEST_REST_S
    next_look_at: float = 0.0
    group_jobs: float = math.inf  # of the latest group
    stale: int = 0  # of the latest messages, those whose group was gone or taken


class Intake:
    def __init__(
        self, client: redis.Redis, database: Database, worker: str, deliver: Callable[[list[Row]], None]
    ) -> None:
        self.open_queues: Mapping[str, Callable[[], float]] = {}  # each with a way to ask how many jobs have room
        self._redis, self._database, self._worker, self._deliver = Queues(client), database, worker, deliver
        self._queues: dict[str, _Queue] = defaultdict(_Queue)
        self._specs: dict[str, Row] = {}  # by the version of their sweep's row

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self._take()
            except (redis.RedisError, ServiceError):
                stop.wait(_OUTAGE_REST_S)  # the feeder sends again whatever was taken and not claimed
            else:
                stop.wait(2 * _SHORTEST_REST_S if self.open_queues else _LONGEST_REST_S)

    def _take(self) -> None:
        wanted = self._wanted()
        messages = self._redis.take(wanted)
        self._rest(wanted, {message.queue_name for message in messages})
        self._redis.acknowledge(messages)  # from here on it is Postgres that knows who has each group
        if messages:
            self._claim(messages)

    def _wanted(self) -> dict[str, int]:
        """How many groups to take from each queue."""
        wanted, now = {}, time.monotonic()
        for name, room_in in self.open_queues.items():
            queue, room = self._queues[name], room_in()
            if room > 0 and now >= queue.next_look_at:
                wanted[name] = min(max(1, math.ceil(room / queue.group_jobs), 2 * queue.stale), _MOST_GROUPS)
        return wanted

    def _rest(self, looked_at: Mapping[str, int], had_work: set[str]) -> None:
        longest_s = max(_LONGEST_REST_S, len(self.open_queues) / _EMPTY_LOOKS_A_SECOND)
        for name in looked_at:
            queue = self._queues[name]
            if name in had_work:
                queue.rest_s = _SHORTEST_REST_S
            else:
                queue.rest_s = min(2 * queue.rest_s, longest_s)
                queue.next_look_at = time.monotonic() + queue.rest_s

    def _claim(self, messages: list[MessageProxy]) -> None:
        if len(self._specs) > _SPECS_KEPT:
            self._specs.clear()
        values = {
            "worker": self._worker,
            "groups": [message.args[0] for message in messages],
            "queues": [message.queue_name for message in messages],
            "specs_known": list(self._specs),
        }
        claims = self._database.run(lambda db: db.execute(SQL["claim"], values).fetchall())
        self._specs |= {claim["spec_version"]: claim["spec"] for claim in claims if claim["spec"] is not None}
        stale = Counter(message.queue_name for message in messages)
        stale.subtract(claim["queue"] for claim in claims)
        for name, count in stale.items():
            self._queues[name].stale = count
        for claim in claims:
            claim["spec"] = self._specs.get(claim["spec_version"])
            if claim["stage"] == "call":
                self._queues[claim["queue"]].group_jobs = max(1, len(claim["calls"] or ()))
        if claims:
            self._deliver(claims)
