"""One snapshot of all work in hand. The feeder acts on it and `status` explains it, so the two cannot disagree."""

import math
from dataclasses import dataclass, field
from typing import Literal

from orchestrator.sweeps.accounts import Account

ParkKind = Literal["quota", "daily_limit", "down", "bad_key", "bad_model", "refused"]
HoldKind = Literal["limit", "throttled", "shut_out", "retry"]
Stage = Literal["call", "judge", "similarity"]
BatchState = Literal["planned", "creating", "submitted", "collecting", "closed"]


@dataclass(slots=True)
class RouteSnapshot:
    """One account that may serve one lane."""

    sweep_id: int
    model: str
    account: str
    provider_model: str
    fallback: bool
    priced: bool
    ceiling_usd: float | None
    capped: bool
    halted: str | None  # why it is closed until the user acts
    batch: bool = False  # through the provider's batch API; see batch_policy.py
    learned_queue_tokens: int | None = None
    jobs_per_sample: int = 1


@dataclass(slots=True)
class Lane:
    """One model's jobs in one sweep."""

    sweep_id: int
    model: str
    unreplied: int
    unjudged: int
    done: int
    failed: int
    truncated: int
    unmeasured: int
    cost_usd: float
    jobs_per_s: float | None
    suspect_crashes: int | None  # the most worker deaths that any of its suspects has seen
    suspects: int = 0  # jobs that two workers have died with, and that are in no group
    routes: list[RouteSnapshot] = field(default_factory=list)
    funded: float = math.inf  # of its jobs without a reply, how many the budget allows; see budget.py
    submitted: int = 0  # of its jobs without a reply, those in providers' batches

    @property
    def replied(self) -> int:
        return self.unjudged + self.done


@dataclass(slots=True)
class SweepSnapshot:
    id: int
    name: str
    playground: bool
    state: Literal["active", "paused", "cancelled"]
    generation: int
    enqueued: bool
    enqueuing: bool
    planned_jobs: int
    pilot: int | None
    budget_usd: float | None
    spent_usd: float
    lost_calls: int  # that may have been billed, and brought no reply
    lost_unpriced: int
    lost_usd: float
    created_at: str
    quiet_s: float = 0.0  # since one of its jobs was stored or ended
    unchanged_s: float = 0.0  # since it was enqueued or resumed
    deciding: bool = False  # its `until` may yet add more jobs
    decision_due: bool = False  # this field and the next two are read only for sweeps that are asked for by name
    decision_problem: str | None = None
    adaptive: bool = False
    lanes: list[Lane] = field(default_factory=list)


@dataclass(slots=True)
class Park:
    """An account, or one of its models, that gets no work for now."""

    account: str
    provider_model: str  # "" for the whole account
    kind: ParkKind
    reason: str
    until: str | None
    holds: bool  # otherwise its time is up, and it wants a probe


@dataclass(slots=True)
class Hold:
    """What keeps a model's calls waiting in a worker. It passes by itself, unlike most parks."""

    account: str
    provider_model: str
    kind: HoldKind  # shut_out: nothing but 429s
    wait_s: float  # until the next call
    model_only: bool


@dataclass(slots=True)
class WorkerSnapshot:
    accounts: frozenset[str]
    only_sweep: int | None
    sandbox_error: str | None
    redis_error: str | None
    store_error: str | None = None
    trip_s: float = 0.0  # to Postgres or Redis, whichever is further
    age_s: float = math.inf
    calling: list[int] = field(default_factory=list)  # sweeps for which it has calls in flight
    late_groups: list[int] = field(default_factory=list)


@dataclass(slots=True)
class Traffic:
    account: str
    in_flight: int = 0


@dataclass(slots=True)
class DailyUse:
    account: str
    provider_model: str
    requests: int
    tokens: int


@dataclass(slots=True)
class JobGroup:
    id: int
    stage: Stage
    queue: str
    sweep_id: int
    generation: int
    model: str | None
    account: str | None
    provider_model: str | None
    remaining: int
    probe: bool
    suspect: bool
    recalled: bool
    claimed: bool


@dataclass(slots=True)
class ProviderBatch:
    """A row of `provider_batches`, where schema.sql explains the fields."""

    id: int
    sweep_id: int
    generation: int
    model: str
    account: str
    provider_model: str
    state: BatchState
    lines: int
    remaining: int
    wanted: int
    replies: int
    tokens: int
    has_candidate: bool
    remote_id: str | None
    remote_status: str | None
    finished: int
    accepted: bool
    problem: str | None
    stuck: bool
    hurry: bool
    created_at: str

    @property
    def is_open(self) -> bool:
        return self.state != "closed"

    @property
    def is_on_its_way(self) -> bool:
        return self.state == "planned" or (self.state == "creating" and not self.has_candidate)


@dataclass(slots=True)
class Snapshot:
    sweeps: dict[int, SweepSnapshot]
    accounts: dict[str, Account]
    parks: dict[tuple[str, str], Park]
    workers: list[WorkerSnapshot]
    traffic: dict[str, Traffic]
    used_today: dict[str, list[DailyUse]]  # by account; only for named sweeps
    groups: list[JobGroup]
    provider_batches: list[ProviderBatch] = field(default_factory=list)  # all open ones, and named sweeps' others
    holds: dict[tuple[str, str], Hold] = field(default_factory=dict)
    furthest_trip_s: float = 0.0
    has_stale_horizons: bool = False

    def hold_of(self, route: RouteSnapshot) -> Hold | None:
        return self.holds.get((route.account, route.provider_model))

    def park_of(self, route: RouteSnapshot) -> Park | None:
        """The park that stops this route, else one that wants a probe."""
        of_account = self.parks.get((route.account, ""))
        of_model = self.parks.get((route.account, route.provider_model))
        if of_account and of_account.holds:
            return of_account
        if of_model and of_model.holds:
            return of_model
        return of_account or of_model

    def is_closed(self, route: RouteSnapshot) -> bool:
        park = self.park_of(route)
        return bool(route.halted or (park and park.holds))

    def workers_for(self, sweep: SweepSnapshot, account: str | None = None) -> list[WorkerSnapshot]:
        return [
            worker
            for worker in self.workers
            if (sweep.playground or worker.only_sweep in (None, sweep.id))
            and (account is None or account in worker.accounts)
        ]
