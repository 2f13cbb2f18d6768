"""What to queue next, and what to take back: fail-over, fairness, priority and budgets. No I/O."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from orchestrator.dispatch.board import Batch, Board, Lane, Route, Stage, SweepRow, Traffic
from orchestrator.dispatch.queues import JUDGE_QUEUE, SIMILARITY_QUEUE, call_queue

BUFFER_S = 1.5  # of work that waits behind an account's calls in flight
MAX_BUFFER_JOBS = 8000
MAX_BATCH_JOBS = 256
WORKER_GRACE_S = 15  # an account whose worker is restarting is not yet given up for a fallback
SUSPECT_GROUP_JOBS = 64
_SMALL_CALL_TOKENS = 200
_RATE_MEMORY_S = 1.0
_CALLS_BEFORE_A_COST_IS_KNOWN = 4
_STAGES: list[tuple[Stage, str, int, int]] = [  # jobs in a batch, batches for each worker
    ("judge", JUDGE_QUEUE, 64, 6),
    ("similarity", SIMILARITY_QUEUE, 256, 2),
]

Pool = tuple[str, str]  # an account, and the model where each has limits of its own


@dataclass(frozen=True, slots=True)
class Order:
    stage: Stage
    queue: str
    sweep: SweepRow
    jobs: int
    route: Route | None = None
    probe: bool = False
    crashes: int | None = None  # take only the suspects that have seen this many


Fill = Callable[[Order], int]  # makes the batch, and says how many jobs it got


class Policy:
    def __init__(self) -> None:
        self._turns = count()
        self._last_turn: dict[tuple[object, ...], int] = {}
        self._workerless_since: dict[tuple[int, str], float] = {}
        self._outstanding: Counter[Pool] = Counter()
        self._rates: dict[Pool, float] = defaultdict(float)  # jobs finished a second
        self._last_step = 0.0

    def step(self, board: Board, now: float, recall: Callable[[list[Batch]], None], fill: Fill) -> None:
        if not board.sweeps:
            self._last_turn.clear()
        open_routes = self._open_routes(board, now)
        if stale := [batch for batch in board.batches if not _is_wanted(batch, board, open_routes)]:
            recall(stale)
        self._measure(board, now)
        supply = _Supply(board, fill)
        pools: dict[Pool, list[Route]] = defaultdict(list)
        for lane, route in open_routes:
            if board.sweeps[route.sweep_id].playground:
                supply.take(route, 1, urgent=True, probe=board.park_of(route) is not None)
            elif board.park_of(route):
                supply.probe(lane, route)
            else:
                supply.try_suspects(lane, route)
                pools[_pool(board, route.account, route.provider_model)].append(route)
        # The quickest account chooses first, so that the last jobs of a sweep go to it.
        for pool in sorted(pools, key=lambda pool: -self._rates[pool]):
            self._top_up(board, pool, pools[pool], supply)
        for order in self._later_stages(board):
            fill(order)

    def _open_routes(self, board: Board, now: float) -> list[tuple[Lane, Route]]:
        open_routes: list[tuple[Lane, Route]] = []
        workerless = {}
        for sweep in board.sweeps.values():
            for lane in sweep.lanes if sweep.state == "active" and not sweep.over_budget else ():
                if not lane.unreplied:
                    continue
                first_choice_serves = False
                for route in sorted(lane.routes, key=lambda route: route.fallback):
                    park = board.park_of(route)
                    if route.halted or (park and park.holds) or (route.fallback and first_choice_serves):
                        continue
                    if board.workers_for(sweep, route.account):
                        open_routes.append((lane, route))
                        serves = not park
                    else:
                        key = (sweep.id, route.account)
                        workerless[key] = self._workerless_since.get(key, now)
                        serves = not park and now - workerless[key] < WORKER_GRACE_S
                    first_choice_serves |= serves and not route.fallback
        self._workerless_since = workerless
        return open_routes

    def _measure(self, board: Board, now: float) -> None:
        outstanding: Counter[Pool] = Counter()
        for batch in board.batches:
            if batch.account in board.accounts and batch.account and batch.provider_model and not batch.recalled:
                outstanding[_pool(board, batch.account, batch.provider_model)] += batch.remaining
        elapsed = max(now - self._last_step, 0.001)
        weight = 1 - math.exp(-elapsed / _RATE_MEMORY_S)
        for pool in {*self._rates, *self._outstanding}:
            finished = max(0, self._outstanding[pool] - outstanding[pool])
            self._rates[pool] += weight * (finished / elapsed - self._rates[pool])
        self._outstanding, self._last_step = outstanding, now

    def _top_up(self, board: Board, pool: Pool, routes: list[Route], supply: "_Supply") -> None:
        name, model = pool
        account, traffic = board.accounts[name], board.traffic.get(name, Traffic(name))
        hungry = self._outstanding[pool] <= traffic.in_flight + 1
        buffer = min(MAX_BUFFER_JOBS, max(self._rates[pool] * BUFFER_S, account.concurrency if hungry else 0))
        for limits in (account.limits, account.limits_of(model)):
            for per_minute in filter(None, [limits.rpm, limits.tpm and limits.tpm / _SMALL_CALL_TOKENS]):
                buffer = min(buffer, per_minute / 60 * BUFFER_S)
        workers = sum(name in worker.accounts for worker in board.workers)
        size = int(min(max(buffer / (4 * workers), 1), MAX_BATCH_JOBS))
        while routes and self._outstanding[pool] < traffic.in_flight + max(buffer, 2):
            route = min(routes, key=lambda route: (self._turn(name, route.sweep_id), self._turn(name, *_lane(route))))
            taken = supply.take(route, size)
            self._outstanding[pool] += taken
            self._last_turn[name, route.sweep_id] = self._last_turn[(name, *_lane(route))] = next(self._turns)
            if taken < size:
                routes.remove(route)

    def _later_stages(self, board: Board) -> Iterator[Order]:
        for stage, queue, size, depth in _STAGES:
            batches = [batch for batch in board.batches if batch.stage == stage]
            room = depth * size * len(board.workers) - sum(batch.remaining for batch in batches)
            for sweep in sorted(board.sweeps.values(), key=lambda sweep: self._turn(stage, sweep.id)):
                waiting = sum(lane.unjudged if stage == "judge" else lane.unmeasured for lane in sweep.lanes)
                waiting -= sum(batch.remaining for batch in batches if batch.sweep_id == sweep.id)
                while room > 0 and waiting > 0 and board.workers_for(sweep):
                    yield Order(stage, queue, sweep, size)
                    self._last_turn[stage, sweep.id] = next(self._turns)
                    room, waiting = room - size, waiting - size

    def _turn(self, *who: object) -> int:
        return self._last_turn.get(who, -1)


class _Supply:
    """Hands out a step's call jobs, within what each lane holds and each budget allows."""

    def __init__(self, board: Board, fill: Fill) -> None:
        self._board, self._fill = board, fill
        calls = [batch for batch in board.batches if batch.stage == "call"]
        self._probed = {(batch.account, batch.provider_model) for batch in calls if batch.probe}
        self._suspects_are_out = any(batch.suspect for batch in calls)
        self._pending = {_lane(lane): lane.unreplied for sweep in board.sweeps.values() for lane in sweep.lanes}
        self._affordable = {sweep.id: _affordable_calls(sweep, board) for sweep in board.sweeps.values()}
        for batch in calls:
            if sweep := board.sweeps.get(batch.sweep_id):
                self._affordable[sweep.id] -= batch.remaining
                if batch.generation == sweep.generation and batch.model and (sweep.id, batch.model) in self._pending:
                    self._pending[sweep.id, batch.model] -= batch.remaining

    def take(
        self, route: Route, jobs: int, *, urgent: bool = False, probe: bool = False, crashes: int | None = None
    ) -> int:
        jobs = int(min(jobs, self._pending[_lane(route)], self._affordable[route.sweep_id]))
        if jobs <= 0:
            return 0
        queue = call_queue(route.account, urgent=urgent)
        taken = self._fill(Order("call", queue, self._board.sweeps[route.sweep_id], jobs, route, probe, crashes))
        self._pending[_lane(route)] -= taken
        self._affordable[route.sweep_id] -= taken
        return taken

    def probe(self, lane: Lane, route: Route) -> None:
        key = (route.account, route.provider_model)
        if key not in self._probed and (self.take(route, 1, probe=True) or self.try_suspects(lane, route, probe=True)):
            self._probed.add(key)

    def try_suspects(self, lane: Lane, route: Route, *, probe: bool = False) -> bool:
        """Jobs that two workers died with go in one small batch at a time, and after a third death one by one."""
        if lane.suspect_crashes is None or self._suspects_are_out:
            return False
        jobs = SUSPECT_GROUP_JOBS if lane.suspect_crashes == 2 and not probe else 1
        self._suspects_are_out = self.take(route, jobs, urgent=True, probe=probe, crashes=lane.suspect_crashes) > 0
        return self._suspects_are_out


def _affordable_calls(sweep: SweepRow, board: Board) -> float:
    """How many calls may be out at once, were each to cost all that it can."""
    if sweep.budget_usd is None:
        return math.inf
    replied = sum(lane.replied for lane in sweep.lanes)
    each_usd = max(sweep.call_ceiling_usd or 0, 1.5 * sweep.spent_usd / replied if replied else 0)
    affordable = max(1, (sweep.budget_usd - sweep.spent_usd) // each_usd) if each_usd else math.inf
    if replied:
        return affordable
    in_flight = [board.accounts[route.account].concurrency for lane in sweep.lanes for route in lane.routes]
    return min(affordable, _CALLS_BEFORE_A_COST_IS_KNOWN, *in_flight)


def _is_wanted(batch: Batch, board: Board, open_routes: list[tuple[Lane, Route]]) -> bool:
    sweep = board.sweeps.get(batch.sweep_id)
    if sweep is None or sweep.generation != batch.generation:
        return False
    if batch.stage != "call":
        return bool(board.workers_for(sweep))
    return any(
        (*_lane(route), route.account, route.provider_model)
        == (batch.sweep_id, batch.model, batch.account, batch.provider_model)
        and (batch.probe or not board.park_of(route))
        for _, route in open_routes
    )


def _pool(board: Board, name: str, provider_model: str) -> Pool:
    """A model that waits for limits of its own must not fill the buffer that the account's others share."""
    account = board.accounts[name]
    apart = account.preset.counts_by_model or provider_model in account.model_limits
    return name, provider_model if apart else ""


def _lane(of: Lane | Route) -> tuple[int, str]:
    return of.sweep_id, of.model
