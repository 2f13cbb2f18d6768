"""How much work to keep on its way to each account, and in groups of what size. Part of the pure policy."""

import math
from collections import Counter, defaultdict
from itertools import count

from orchestrator.dispatch.snapshot import RouteSnapshot, Snapshot, Traffic
from orchestrator.dispatch.supply import Supply

BUFFER_S = 1.5  # of work that waits behind an account's calls in flight
MAX_BUFFER_JOBS = 8000
MAX_GROUP_JOBS = 256
_TRIPS_TO_REFILL = 16  # from a reply's commit, through the feeder's step, to a worker's claim
_MIN_BUFFER_JOBS = 2
_BUFFERED_GROUPS_PER_WORKER = 4
_GROUPS_A_SECOND = 60  # over all accounts: each costs about as much as a few jobs
_SMALL_CALL_TOKENS = 200  # turns a limit on tokens into the most calls that it is likely to allow
_RATE_MEMORY_S = 1.0
_LEAST_RATE = 0.01

# An account, and one of its provider's models.
AccountModel = tuple[str, str]
# What one buffer is kept for: an account, with a model that waits for limits of its own, or "" for all its others.
Pool = tuple[str, str]


class Buffers:
    def __init__(self) -> None:
        self._turns = count()
        self._last_turn: dict[tuple[object, ...], int] = {}  # whoever was served longest ago is served next
        self._outstanding: Counter[AccountModel] = Counter()  # jobs in groups
        self._rates: dict[AccountModel, float] = {}  # jobs finished a second
        self._measured_at = 0.0

    def measure(self, snapshot: Snapshot, now: float) -> None:
        """Update each rate: a moving average of how fast the outstanding jobs fall between steps."""
        if not snapshot.sweeps:
            self._last_turn.clear()
        outstanding: Counter[AccountModel] = Counter()
        for group in snapshot.groups:
            if not group.recalled and group.account in snapshot.accounts and group.provider_model:
                outstanding[group.account, group.provider_model] += group.remaining
        elapsed = max(now - self._measured_at, 0.001)
        weight = 1 - math.exp(-elapsed / (_RATE_MEMORY_S + 4 * snapshot.furthest_trip_s))
        rates = {}
        for key in self._rates.keys() | self._outstanding.keys():
            finished = max(0, self._outstanding[key] - outstanding[key])
            rate = self._rates.get(key, 0.0)
            rate += weight * (finished / elapsed - rate)
            account, _ = key
            if rate > _LEAST_RATE and account in snapshot.accounts:
                rates[key] = rate
        self._outstanding, self._rates, self._measured_at = outstanding, rates, now

    def fill(self, snapshot: Snapshot, routes: list[RouteSnapshot], idle: set[str], supply: Supply) -> None:
        """Order groups for each buffer. Idle accounts choose first, and then the quickest."""
        routes_of: dict[Pool, list[RouteSnapshot]] = defaultdict(list)
        for route in routes:
            routes_of[_pool(snapshot, route.account, route.provider_model)].append(route)
        rates: dict[Pool, float] = defaultdict(float)
        for key, rate in self._rates.items():
            rates[_pool(snapshot, *key)] += rate
        outstanding: Counter[Pool] = Counter()
        for key, jobs in self._outstanding.items():
            outstanding[_pool(snapshot, *key)] += jobs
        least_group_jobs = sum(rates.values()) / _GROUPS_A_SECOND
        shares = _shares_of_the_rest(routes_of, rates, supply)
        for pool in sorted(routes_of, key=lambda pool: (pool[0] not in idle, -rates[pool])):
            account, _ = pool
            in_flight = snapshot.traffic.get(account, Traffic(account)).in_flight
            has_run_dry = outstanding[pool] <= in_flight + 1
            near_jobs = _near_buffer_jobs(snapshot, pool, rates[pool], has_run_dry)
            buffer_s = BUFFER_S + _TRIPS_TO_REFILL * snapshot.furthest_trip_s
            buffer_jobs = min(max(near_jobs * buffer_s / BUFFER_S, _MIN_BUFFER_JOBS), MAX_BUFFER_JOBS)
            most_jobs = max(shares[pool], snapshot.accounts[account].concurrency)
            missing = min(in_flight + buffer_jobs - outstanding[pool], most_jobs)
            if missing > 0:
                workers = sum(account in worker.accounts for worker in snapshot.workers)
                even_share = near_jobs / (_BUFFERED_GROUPS_PER_WORKER * workers)
                smallest_worth_sending = min(least_group_jobs, 2 * near_jobs)
                group_jobs = min(max(even_share, smallest_worth_sending, 1), MAX_GROUP_JOBS, most_jobs)
                self._top_up(routes_of[pool], missing, int(group_jobs), supply)

    def _top_up(self, routes: list[RouteSnapshot], missing: float, group_jobs: int, supply: Supply) -> None:
        """Order `missing` jobs. Sweeps take turns, and so do the models within a sweep."""
        while routes and missing > 0:
            route = min(routes, key=self._last_turns)
            taken = supply.take(route, group_jobs)
            missing -= taken
            if taken:
                self._outstanding[route.account, route.provider_model] += taken
                turn = next(self._turns)
                self._last_turn[route.account, route.sweep_id] = turn
                self._last_turn[route.account, route.sweep_id, route.model] = turn
            if taken < group_jobs:
                routes.remove(route)

    def _last_turns(self, route: RouteSnapshot) -> tuple[int, int]:
        of_the_sweep = self._last_turn.get((route.account, route.sweep_id), -1)
        of_the_model = self._last_turn.get((route.account, route.sweep_id, route.model), -1)
        return of_the_sweep, of_the_model


def _shares_of_the_rest(
    routes_of: dict[Pool, list[RouteSnapshot]], rates: dict[Pool, float], supply: Supply
) -> dict[Pool, float]:
    """The jobs left, split by pace. A few accounts that took all the last ones would end long after the others."""
    paces = {pool: max(rates[pool], _LEAST_RATE) for pool in routes_of}
    lane_paces: dict[tuple[int, str], float] = defaultdict(float)
    for pool, routes in routes_of.items():
        for route in routes:
            lane_paces[route.sweep_id, route.model] += paces[pool]
    return {
        pool: sum(supply.left_for(route) * (paces[pool] / lane_paces[route.sweep_id, route.model]) for route in routes)
        for pool, routes in routes_of.items()
    }


def _near_buffer_jobs(snapshot: Snapshot, pool: Pool, rate: float, has_run_dry: bool) -> float:
    """BUFFER_S of work at the measured rate, and no more than the minute's limits allow in that time."""
    name, provider_model = pool
    account = snapshot.accounts[name]
    jobs = rate * BUFFER_S
    if has_run_dry:  # so the measured rate is below what the account can do
        jobs = max(jobs, account.concurrency)
    for limits in (account.limits, account.limits_of(provider_model)):
        if limits.rpm:
            jobs = min(jobs, limits.rpm / 60 * BUFFER_S)
        if limits.tpm:
            jobs = min(jobs, limits.tpm / _SMALL_CALL_TOKENS / 60 * BUFFER_S)
    return jobs


def _pool(snapshot: Snapshot, name: str, provider_model: str) -> Pool:
    """The buffer of a model. One that waits for limits of its own must not fill the buffer that the others share."""
    hold = snapshot.holds.get((name, provider_model))
    if (hold and hold.model_only) or provider_model in snapshot.accounts[name].model_limits:
        return name, provider_model
    return name, ""
