"""What to queue next, and what to take back: fail-over, fairness, priority and budgets.

It does no I/O and reads no clock. The feeder gives it a snapshot and the time, and carries out what it decides.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

from orchestrator.dispatch.buffers import Buffers
from orchestrator.dispatch.snapshot import JobGroup, Lane, RouteSnapshot, Snapshot, Stage, SweepSnapshot
from orchestrator.dispatch.supply import Order, Supply

WORKER_GRACE_S = 15  # an account whose worker is restarting is not yet given up for a fallback
LATE_S = 2.0  # a job that has waited so long for its account may go to another
TRIPS_BEFORE_LATE = 10


class _LaterStage(NamedTuple):
    name: Stage
    group_jobs: int
    groups_per_worker: int
    jobs_in: Callable[[Lane], int]


_LATER_STAGES = [
    _LaterStage("judge", 64, 6, lambda lane: lane.unjudged),
    _LaterStage("similarity", 256, 2, lambda lane: lane.unmeasured),
]

OpenRoutes = list[tuple[Lane, RouteSnapshot]]


class Decision(NamedTuple):
    recalls: list[JobGroup]
    orders: list[Order]


class Policy:
    def __init__(self) -> None:
        self._buffers = Buffers()
        self._turns = count()
        self._last_turn: dict[tuple[Stage, int], int] = {}  # of each sweep in the later stages
        self._workerless_since: dict[tuple[int, str], float] = {}  # by sweep and account
        self._unclaimed_since: dict[int, float] = {}
        self.batch_routes: OpenRoutes = []  # left to provider_batches.py

    def step(self, snapshot: Snapshot, now: float) -> Decision:
        if not snapshot.sweeps:
            self._last_turn.clear()
        open_routes = self._open_routes(snapshot, now)
        self.batch_routes = [(lane, route) for lane, route in open_routes if route.batch]
        open_routes = [(lane, route) for lane, route in open_routes if not route.batch]
        self._buffers.measure(snapshot, now)
        supply = Supply(snapshot)
        late = self._late_groups(snapshot, now)
        idle = _idle_routes(snapshot, open_routes, late)
        recalls = _unwanted(snapshot, open_routes) + _wanted_elsewhere(late, idle, supply)
        self._order_calls(snapshot, open_routes, {route.account for route in idle}, supply)
        return Decision(recalls, [*supply.orders, *self._later_stages(snapshot)])

    def _open_routes(self, snapshot: Snapshot, now: float) -> OpenRoutes:
        """The routes that may be given calls. A fallback is open only while no first choice serves its lane."""
        open_routes: OpenRoutes = []
        workerless_since = {}
        for sweep, lane in _lanes_that_want_calls(snapshot):
            first_choice_serves = False
            served = frozenset().union(*(worker.accounts for worker in snapshot.workers_for(sweep)))
            for route in sorted(lane.routes, key=lambda route: route.fallback):
                if snapshot.is_closed(route) or (route.fallback and first_choice_serves):
                    continue
                if route.account in served:
                    open_routes.append((lane, route))
                    expects_a_worker = True
                else:
                    key = (sweep.id, route.account)
                    workerless_since[key] = self._workerless_since.get(key, now)
                    expects_a_worker = now - workerless_since[key] < WORKER_GRACE_S
                if expects_a_worker and not route.fallback and not _is_in_doubt(route, snapshot):
                    first_choice_serves = True
        self._workerless_since = workerless_since
        return open_routes

    def _late_groups(self, snapshot: Snapshot, now: float) -> list[JobGroup]:
        """The groups whose jobs have long waited for their first call, on a queue or in a worker."""
        calls = [group for group in snapshot.groups if group.stage == "call" and not group.probe]
        unclaimed = [group.id for group in calls if not group.claimed]
        self._unclaimed_since = {group: self._unclaimed_since.get(group, now) for group in unclaimed}
        patience_s = LATE_S + TRIPS_BEFORE_LATE * snapshot.furthest_trip_s
        late = {group for group, since in self._unclaimed_since.items() if now - since >= patience_s}
        late.update(*(worker.late_groups for worker in snapshot.workers))
        return [group for group in calls if group.id in late]

    def _order_calls(self, snapshot: Snapshot, open_routes: OpenRoutes, idle: set[str], supply: Supply) -> None:
        to_fill = []
        for lane, route in open_routes:
            wants_a_probe = snapshot.park_of(route) is not None
            if snapshot.sweeps[route.sweep_id].playground:
                supply.take(route, 1, urgent=True, probe=wants_a_probe)
            elif wants_a_probe:
                supply.probe(lane, route)
            else:
                supply.try_suspects(lane, route)
                to_fill.append(route)
        self._buffers.fill(snapshot, to_fill, idle, supply)

    def _later_stages(self, snapshot: Snapshot) -> Iterator[Order]:
        for stage in _LATER_STAGES:
            out: Counter[int] = Counter()
            for group in snapshot.groups:
                if group.stage == stage.name:
                    out[group.sweep_id] += group.remaining
            room = stage.groups_per_worker * stage.group_jobs * len(snapshot.workers) - out.total()
            for sweep in sorted(snapshot.sweeps.values(), key=lambda s: self._last_turn.get((stage.name, s.id), -1)):
                waiting = sum(map(stage.jobs_in, sweep.lanes)) - out[sweep.id]
                while room > 0 and waiting > 0 and snapshot.workers_for(sweep):
                    yield Order(stage.name, sweep, min(stage.group_jobs, waiting))
                    self._last_turn[stage.name, sweep.id] = next(self._turns)
                    room -= stage.group_jobs
                    waiting -= stage.group_jobs


def _lanes_that_want_calls(snapshot: Snapshot) -> Iterator[tuple[SweepSnapshot, Lane]]:
    for sweep in snapshot.sweeps.values():
        if sweep.state != "active":
            continue
        for lane in sweep.lanes:
            if lane.unreplied and lane.funded:
                yield sweep, lane


def _is_in_doubt(route: RouteSnapshot, snapshot: Snapshot) -> bool:
    hold = snapshot.hold_of(route)
    return snapshot.park_of(route) is not None or (hold is not None and hold.kind == "shut_out")


def _unwanted(snapshot: Snapshot, open_routes: OpenRoutes) -> list[JobGroup]:
    routes = {(r.sweep_id, r.model, r.account, r.provider_model): r for _, r in open_routes}

    def is_wanted(group: JobGroup) -> bool:
        sweep = snapshot.sweeps.get(group.sweep_id)
        if sweep is None or sweep.generation != group.generation:
            return False
        if group.stage != "call":
            return bool(snapshot.workers_for(sweep))
        route = routes.get((group.sweep_id, group.model or "", group.account or "", group.provider_model or ""))
        return route is not None and (group.probe or not snapshot.park_of(route))

    return [group for group in snapshot.groups if not is_wanted(group)]


def _idle_routes(snapshot: Snapshot, open_routes: OpenRoutes, late: list[JobGroup]) -> list[RouteSnapshot]:
    """The routes that could begin a call at once."""
    jobs: Counter[str | None] = Counter()
    for group in snapshot.groups:
        jobs[group.account] += group.remaining
    behind = {(group.account, group.provider_model) for group in late}
    return [
        route
        for _, route in open_routes
        if jobs[route.account] < snapshot.accounts[route.account].concurrency
        and (route.account, route.provider_model) not in behind
        and not snapshot.hold_of(route)
        and not snapshot.park_of(route)
    ]


def _wanted_elsewhere(late: list[JobGroup], idle: list[RouteSnapshot], supply: Supply) -> list[JobGroup]:
    """Late groups are taken back once another account that serves their model can get no other jobs."""
    starved = {(route.sweep_id, route.model) for route in idle if supply.is_used_up(route)}
    return [group for group in late if (group.sweep_id, group.model) in starved]
