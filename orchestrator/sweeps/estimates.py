"""What a number of calls would cost, and how long the accounts' limits would make them take."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from orchestrator.sweeps.accounts import Limits
from orchestrator.sweeps.sweep import Route, Sweep

RATE_USED = 0.98  # of a limit on requests a minute; the rest absorbs jitter between us and the provider
_DAY_S = 86_400


@dataclass(frozen=True)
class Load:
    jobs: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    call_seconds: float = 0  # the calls' latencies added up; 0 where they are unknown
    usd: float = 0  # what such calls have cost; 0 where that is unknown

    def __add__(self, other: "Load") -> "Load":
        return Load(
            self.jobs + other.jobs,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.call_seconds + other.call_seconds,
            self.usd + other.usd,
        )

    def __mul__(self, times: float) -> "Load":
        return Load(*(each * times for each in vars(self).values()))


def first_choices(sweep: Sweep, model: str) -> list[Route]:
    routes = sweep.routes_of[model]
    return [route for route in routes if not route.fallback] or routes


def estimate_cost_usd(sweep: Sweep, model: str, load: Load, *, in_batches: bool | None = None) -> float | None:
    """The load's cost at the dearest account that is not a fallback. None unless all of those have prices.

    `in_batches` overrides the accounts' own `batch`, where their provider has a batch API.
    """
    costs = []
    for route in first_choices(sweep, model):
        if route.pricing is None:
            return None
        account = sweep.accounts[route.account]
        batched = account.batch if in_batches is None else in_batches and account.preset.batches
        tariff = route.pricing.batch if batched else route.pricing.live
        jobs = load.jobs or 1
        costs.append(load.jobs * tariff.cost_usd(load.input_tokens / jobs, load.output_tokens / jobs))
    return max(costs)


def estimate_seconds(sweep: Sweep, loads: Mapping[str, Load]) -> float | None:
    """The time that the tightest limit imposes on these models' loads. None where no limit binds them."""
    accounts = sweep.accounts
    routes = {model: first_choices(sweep, model) for model, load in loads.items() if load.jobs}
    routes = {model: its for model, its in routes.items() if not any(route.batch for route in its)}
    pools = {model: frozenset(route.account for route in its) for model, its in routes.items()}
    times = []
    load_of_pool: dict[frozenset[str], Load] = defaultdict(Load)
    for model, pool in pools.items():
        load_of_pool[pool] += loads[model]
    for pool in {*load_of_pool, frozenset().union(*load_of_pool)} - {frozenset()}:
        load = sum((its for inner, its in load_of_pool.items() if inner <= pool), Load())
        times.append(_seconds(load, [(accounts[name].limits, accounts[name].concurrency) for name in pool]))
    for model, its in routes.items():
        limits = [accounts[route.account].model_limits.get(sweep.served_as[model], Limits()) for route in its]
        times.append(_seconds(loads[model], [(each, each.concurrency) for each in limits]))
    return max(times, default=0) or None


def _seconds(load: Load, accounts: list[tuple[Limits, int | None]]) -> float:
    tokens_per_job = max(1, (load.input_tokens + load.output_tokens) / load.jobs)
    latency_s = load.call_seconds / load.jobs
    per_s = per_day = 0.0
    for limits, concurrency in accounts:
        per_s += _least(
            [
                limits.rpm and limits.rpm * RATE_USED / 60,
                limits.tpm and limits.tpm / tokens_per_job / 60,
                concurrency and latency_s and concurrency / latency_s,
            ]
        )
        per_day += _least([limits.rpd, limits.tpd and limits.tpd / tokens_per_job])
    full_days = max(0, math.ceil(load.jobs / per_day) - 1)
    on_last_day = load.jobs - full_days * per_day if full_days else load.jobs
    return max(load.jobs / per_s, full_days * _DAY_S + on_last_day / per_s)


def _least(rates: Iterable[float | None]) -> float:
    return min((rate for rate in rates if rate), default=math.inf)
