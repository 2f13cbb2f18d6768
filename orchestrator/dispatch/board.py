"""One snapshot of all work in hand. The feeder acts on it and `status` explains it, so the two cannot disagree."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal

from orchestrator.store.database import Connection, one_row
from orchestrator.store.queries import load_queries
from orchestrator.sweeps.accounts import Account

_SQL = load_queries(Path(__file__).with_suffix(".sql"))

ParkKind = Literal["quota", "daily_limit", "down", "bad_key", "bad_model"]
Stage = Literal["call", "judge", "similarity"]


@dataclass(slots=True)
class Route:
    sweep_id: int
    model: str
    account: str
    provider_model: str
    fallback: bool
    priced: bool
    halted: str | None  # why it is closed until the user acts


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
    jobs_per_s: float | None
    suspect_crashes: int | None  # the most that any job under suspicion has seen
    routes: list[Route] = field(default_factory=list)

    @property
    def replied(self) -> int:
        return self.unjudged + self.done


@dataclass(slots=True)
class SweepRow:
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
    call_ceiling_usd: float | None
    spent_usd: float
    created_at: str
    lanes: list[Lane] = field(default_factory=list)

    @property
    def over_budget(self) -> bool:
        return self.budget_usd is not None and bool(self.call_ceiling_usd) and self.spent_usd >= self.budget_usd


@dataclass(slots=True)
class Park:
    account: str
    provider_model: str
    kind: ParkKind
    reason: str
    until: str | None
    holds: bool  # otherwise its time is up, and it wants a probe


@dataclass(slots=True)
class Worker:
    accounts: list[str]
    only_sweep: int | None
    sandbox_error: str | None
    redis_error: str | None


@dataclass(slots=True)
class Traffic:
    account: str
    in_flight: int = 0
    demand: int = 0


@dataclass(slots=True)
class DailyUse:
    account: str
    provider_model: str
    requests: int
    tokens: int


@dataclass(slots=True)
class Batch:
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
class Board:
    sweeps: dict[int, SweepRow]
    accounts: dict[str, Account]
    parks: dict[tuple[str, str], Park]
    workers: list[Worker]
    traffic: dict[str, Traffic]
    used_today: list[DailyUse]  # only for named sweeps
    batches: list[Batch]

    def park_of(self, route: Route) -> Park | None:
        """The park that stops this route, else one that wants a probe."""
        parks = [park for model in ("", route.provider_model) if (park := self.parks.get((route.account, model)))]
        return max(parks, key=lambda park: park.holds, default=None)

    def workers_for(self, sweep: SweepRow, account: str | None = None) -> list[Worker]:
        return [
            worker
            for worker in self.workers
            if (sweep.playground or worker.only_sweep in (None, sweep.id))
            and (account is None or account in worker.accounts)
        ]


def read_board(db: Connection, names: Sequence[str] | None = None) -> Board:
    """For the named sweeps, or else for all that have work left."""
    row = one_row(db.execute(_SQL["board"], {"names": None if names is None else list(names)}))
    sweeps = {each["id"]: SweepRow(**each) for each in row["sweeps"] or ()}
    lanes = {(each["sweep_id"], each["model"]): Lane(**each) for each in row["lanes"] or ()}
    for lane in lanes.values():
        sweeps[lane.sweep_id].lanes.append(lane)
    for each in row["routes"] or ():
        if served := lanes.get((each["sweep_id"], each["model"])):
            served.routes.append(Route(**each))
    return Board(
        sweeps=sweeps,
        accounts={name: parse_account(config) for name, config in (row["accounts"] or {}).items()},
        parks={(each["account"], each["provider_model"]): Park(**each) for each in row["parks"] or ()},
        workers=[Worker(**each) for each in row["workers"] or ()],
        traffic={each["account"]: Traffic(**each) for each in row["traffic"] or ()},
        used_today=[DailyUse(**each) for each in row["used_today"] or ()],
        batches=[Batch(**each) for each in row["batches"] or ()],
    )


def stored_accounts(db: Connection) -> dict[str, Account]:
    return {row["name"]: parse_account(row["config"]) for row in db.execute("select name, config::text from accounts")}


@lru_cache(maxsize=1024)
def parse_account(config: str) -> Account:
    return Account.model_validate_json(config)
