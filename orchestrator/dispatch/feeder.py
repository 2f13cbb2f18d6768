"""Keeps a few seconds of work on each queue, and repairs what crashes leave. One worker at a time runs it."""

import logging
import math
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psycopg
import redis

from orchestrator.dispatch.paces import Paces
from orchestrator.dispatch.policy import Decision, Policy
from orchestrator.dispatch.provider_batches import plan_a_batch
from orchestrator.dispatch.queues import JUDGE_QUEUE, LIMITS_RESTORED_KEY, SIMILARITY_QUEUE, Queues, call_queue
from orchestrator.dispatch.reaping import SESSION_NAME, Reaper, end_frozen_sessions
from orchestrator.dispatch.refitting import Refitting
from orchestrator.dispatch.round_trips import RoundTrips
from orchestrator.dispatch.snapshot import Snapshot
from orchestrator.dispatch.snapshot_reader import read_snapshot
from orchestrator.dispatch.steering import Steering
from orchestrator.dispatch.supply import Order
from orchestrator.errors import InfersweepError, NotFoundError
from orchestrator.store import control
from orchestrator.store.database import Connection, connect, describe_outage, first_line, one_row, prepare_to_repeat
from orchestrator.store.queries import as_json, load_queries

_SHORTEST_STEP_S = 0.1
_LONGEST_STEP_S = 0.5
_SHARE_OF_A_CORE = 0.04  # with thousands of routes a step costs more, so there are fewer
_UPKEEP_S = 1.0
_REPUBLISH_S = 10.0
_TRIPS_BEFORE_REPUBLISHING = 20  # a far worker's groups wait longer on their queue
_STAND_BACK_S = 5.0
_FROM_THE_START = -1
_SQL = load_queries(Path(__file__).with_suffix(".sql"))
# A frozen or cut-off leader loses its session, and the lead with it. A frozen worker's locks hold it up only briefly.
_SESSION = {
    "idle_session_timeout": "8s",
    "idle_in_transaction_session_timeout": "5s",
    "lock_timeout": "2s",
    "application_name": SESSION_NAME,
}

Scan = tuple[object, ...]

log = logging.getLogger(__name__)


def feed_while_leading(database_url: str, client: redis.Redis, trips: RoundTrips, stop: threading.Event) -> None:
    """Wait for the lead and feed, through any outage, until `stop` is set. `trips` are this worker's to Postgres."""
    has_warned = False
    steering, refitting = Steering(database_url), Refitting(database_url)
    while not stop.is_set():
        try:
            with connect(database_url) as db:
                prepare_to_repeat(db, **_SESSION)
                _wait_for_the_lead(db, stop)
                feeder = Feeder(db, client, trips, steering, refitting)
                while not stop.is_set() and not feeder.should_hand_over:
                    cpu_before_s = time.thread_time()
                    with suppress(psycopg.errors.DeadlockDetected, psycopg.errors.LockNotAvailable):
                        feeder.step()
                    has_warned = False
                    rest_s = (time.thread_time() - cpu_before_s) / _SHARE_OF_A_CORE
                    stop.wait(min(max(rest_s, _SHORTEST_STEP_S), _LONGEST_STEP_S))
            stop.wait(_STAND_BACK_S)
        except (psycopg.OperationalError, psycopg.InternalError, redis.RedisError, InfersweepError) as error:
            if not has_warned:
                is_redis = isinstance(error, redis.RedisError)
                log.warning(
                    "No jobs can be queued for now. %s", first_line(error) if is_redis else describe_outage(error)
                )
            has_warned = True
            stop.wait(_UPKEEP_S / 2)


def _wait_for_the_lead(db: Connection, stop: threading.Event) -> None:
    while not stop.is_set() and not one_row(db.execute(_SQL["take_the_lead"]))["leads"]:
        end_frozen_sessions(db)  # the leader's may be one
        stop.wait(_UPKEEP_S / 2)


class Feeder:
    """A step is at most three round trips, however many groups it makes, and two more with its upkeep."""

    def __init__(
        self, db: Connection, client: redis.Redis, trips: RoundTrips, steering: Steering, refitting: Refitting
    ) -> None:
        self.should_hand_over = False  # a much nearer worker could lead
        self._steering, self._refitting = steering, refitting
        self._db, self._redis, self._queues, self._trips = db, client, Queues(client), trips
        self._policy, self._reaper, self._paces = Policy(), Reaper(), Paces()
        self._published_at: dict[int, float] = {}
        # Where each scan left off, so that it need not step over the index entries of jobs already taken.
        self._cursors: dict[Scan, int] = {}
        self._next_upkeep = 0.0

    def step(self) -> None:
        now = time.monotonic()
        snapshot = read_snapshot(self._db)
        self._steering.follow(snapshot.sweeps.values())
        if snapshot.has_stale_horizons:
            self._refitting.start_if_due(is_idle=not snapshot.sweeps)
        self.should_hand_over = self._trips.is_far and any(
            worker.trip_s < self._trips.min_s / 4 and not worker.redis_error for worker in snapshot.workers
        )
        if now >= self._next_upkeep:
            self._upkeep(snapshot, now)
            self._next_upkeep = time.monotonic() + _UPKEEP_S
        self._publish(self._carry_out(self._policy.step(snapshot, now)))
        plan_a_batch(self._db, snapshot, self._policy.batch_routes)

    def _carry_out(self, decision: Decision) -> list[tuple[str, int]]:
        """Recall and make the groups that the policy decided on. Returns the queue and id of each new one."""
        recalled = [group.id for group in decision.recalls if not (group.claimed and group.recalled)]
        if not recalled and not decision.orders:
            return []
        with self._db.pipeline():
            if recalled:
                self._db.execute(_SQL["recall"], {"groups": recalled})
                self._cursors.clear()
            sent = [(order, self._db.execute(*self._statement_for(order))) for order in decision.orders]
        made, ran_short = [], set()
        for order, cursor in sent:
            group = cursor.fetchone()
            if group:
                made.append((_queue_of(order), group["id"]))
                self._cursors[_scan_of(order)] = group["last_position"]
            if not group or group["jobs"] < order.jobs:
                ran_short.add(_scan_of(order))
        for scan in ran_short:
            self._cursors.pop(scan, None)  # jobs that were handed back lie behind the cursor
        return made

    def _statement_for(self, order: Order) -> tuple[Any, dict[str, object]]:
        route, suspect = order.route, order.crashes is not None
        choice = "choose_suspect" if suspect else f"choose_{order.stage}"
        cursor = self._cursors.get(_scan_of(order), _FROM_THE_START)
        if order.earliest:
            cursor = _FROM_THE_START
        return _SQL["make_group"].replace("CHOICE", _SQL[choice]), {
            "stage": order.stage,
            "queue": _queue_of(order),
            "sweep": order.sweep.id,
            "generation": order.sweep.generation,
            "model": route and route.model,
            "account": route and route.account,
            "provider_model": route and route.provider_model,
            "probe": order.probe,
            "suspect": suspect,
            "crashes": order.crashes,
            "jobs": order.jobs,
            "after": cursor,
            "funded_usd": route.ceiling_usd if route and order.sweep.budget_usd is not None else None,
        }

    def _publish(self, groups: list[tuple[str, int]]) -> None:
        self._queues.publish(groups)
        self._published_at |= dict.fromkeys([group for _, group in groups], time.monotonic())

    def _upkeep(self, snapshot: Snapshot, now: float) -> None:
        if self._restore_limits():
            self._published_at.clear()
        unclaimed = [group for group in snapshot.groups if not group.claimed]
        self._published_at = {group.id: self._published_at.get(group.id, -math.inf) for group in unclaimed}
        lost_before = now - _REPUBLISH_S - _TRIPS_BEFORE_REPUBLISHING * snapshot.furthest_trip_s
        self._publish([(group.queue, group.id) for group in unclaimed if self._published_at[group.id] < lost_before])
        with self._db.pipeline():
            end_frozen_sessions(self._db)
            reaping = self._reaper.send(self._db, now, snapshot.furthest_trip_s)
            self._db.execute(_SQL["tidy"])
            self._db.execute(_SQL["store_paces"], {"rows": as_json(self._paces.measure(snapshot, now))})
            forgotten = self._db.execute(_SQL["forgotten_prompts"])
        self._reaper.receive(reaping, time.monotonic())
        self._cursors.clear()  # jobs that were handed back lie behind them
        for row in forgotten.fetchall():
            with suppress(NotFoundError):
                control.delete(self._db, row["name"])

    def _restore_limits(self) -> bool:
        """If Redis is new, emptied or back from an old snapshot, tell it when each account was last in use."""
        with self._redis.pipeline(transaction=False) as together:
            together.info("server")
            together.hget(LIMITS_RESTORED_KEY, ":server")
            about, restored_for = together.execute()
        server = str(about["run_id"])
        if restored_for == server.encode():
            return False
        idle_s = {row["name"]: row["idle_s"] for row in self._db.execute(_SQL["lately_busy"])}
        with self._redis.pipeline() as together:
            together.delete(LIMITS_RESTORED_KEY)
            together.hset(LIMITS_RESTORED_KEY, mapping={":server": server, **idle_s})
            together.execute()
        return True


def _scan_of(order: Order) -> Scan:
    model = order.route and order.route.model
    return order.stage, order.sweep.id, order.sweep.generation, model, order.crashes is not None


def _queue_of(order: Order) -> str:
    if order.route:
        return call_queue(order.route.account, urgent=order.urgent)
    return JUDGE_QUEUE if order.stage == "judge" else SIMILARITY_QUEUE
