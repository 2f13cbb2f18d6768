"""How far a sweep has come, how long it has left, and why anything waits."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from orchestrator.advice import Advice, AdviceTexts, Notice, Step, advice_on_refusal, worded
from orchestrator.dispatch import batch_status
from orchestrator.dispatch.batch_policy import waits_for_batches
from orchestrator.dispatch.quiet import reasons_for_quiet
from orchestrator.dispatch.snapshot import Lane, Park, RouteSnapshot, Snapshot, SweepSnapshot
from orchestrator.dispatch.snapshot_reader import read_snapshot
from orchestrator.dispatch.waits import Wait, describe_park
from orchestrator.errors import NotFoundError
from orchestrator.model.provider import PROVIDERS
from orchestrator.store import control
from orchestrator.store.database import Connection
from orchestrator.store.findings import Until, read_findings
from orchestrator.sweeps.accounts import Limits
from orchestrator.units import dollars, listing

TRUNCATED_SHARE_TO_WARN = 0.1
USAGE_OF_LIMIT = {  # columns of the view account_status
    "concurrency": "in_flight",
    "rpm": "requests_last_minute",
    "tpm": "tokens_last_minute",
    "rpd": "requests_today",
    "tpd": "tokens_today",
}

# waiting: nothing can proceed now, but will by itself or once a worker starts. blocked: not until the user acts.
State = Literal["running", "waiting", "blocked", "paused", "cancelled", "finished"]
_NEEDS_THE_USER = {"bad_key", "bad_model", "halted", "enqueue"}


@dataclass(frozen=True)
class ModelStatus:
    model: str
    total: int
    done: int
    failed: int
    jobs_per_s: float | None


@dataclass(frozen=True)
class SweepProgress:
    name: str
    state: State
    total: int
    done: int
    failed: int
    unreplied: int
    unjudged: int  # replies whose program has yet to run
    unmeasured: int  # done, but for their similarities
    truncated: int
    pilot: int | None
    jobs_per_s: float | None
    seconds_left: float | None
    spent_usd: float | None  # None unless every account gives prices
    lost_calls: int  # that may have been billed, and brought no reply
    lost_usd: float | None  # an estimate, apart from `spent_usd`; None unless all had prices
    budget_usd: float | None
    created_at: datetime
    models: list[ModelStatus]
    batches: list[batch_status.BatchStatus]  # at providers
    until: Until | None  # of an adaptive sweep, whose `total` grows with each round


@dataclass(frozen=True)
class SweepStatus(SweepProgress):
    waits: list[Wait]
    warnings: list[Notice]

    def messages(self, advice_texts: AdviceTexts) -> list[str]:
        """The waits and then the warnings, each with its advice."""
        waits = [worded(wait, advice_texts) for wait in self.waits]
        return waits + [worded(warning, advice_texts) for warning in self.warnings]

    def as_json(self, advice_texts: AdviceTexts) -> dict[str, Any]:
        """The public form, in which advice is part of a message."""
        waits = [{"kind": wait.kind, "message": worded(wait, advice_texts), "until": wait.until} for wait in self.waits]
        warnings = [worded(warning, advice_texts) for warning in self.warnings]
        return asdict(self) | {"waits": waits, "warnings": warnings}


def sweep_status(db: Connection, name: str) -> SweepStatus:
    control.sweep_id(db, name)
    for status in sweep_statuses(db, [name]):
        return status
    raise NotFoundError(f"The sweep '{name}' has been deleted.")


def sweep_statuses(db: Connection, names: Sequence[str] | None = None) -> list[SweepStatus]:
    """The status of the named sweeps, or of all, oldest first."""
    snapshot = read_snapshot(db, control.sweep_names(db) if names is None else names)
    untils = read_findings(db, [sweep.id for sweep in snapshot.sweeps.values() if sweep.adaptive])
    return [status_of(sweep, snapshot, untils.get(sweep.id)) for sweep in snapshot.sweeps.values()]


def account_statuses(db: Connection) -> list[dict[str, Any]]:
    return db.execute("select * from account_status order by account").fetchall()


def status_of(sweep: SweepSnapshot, snapshot: Snapshot, until: Until | None = None) -> SweepStatus:
    lanes = sweep.lanes
    counts = {
        name: sum(getattr(lane, name) for lane in lanes)
        for name in ("done", "failed", "unreplied", "unjudged", "unmeasured", "truncated")
    }
    waits = list(dict.fromkeys(_waits(sweep, snapshot))) if sweep.state == "active" else []
    state = _state(sweep, snapshot, waits)
    if state == "running" and not batch_status.open_batches(sweep, snapshot):
        waits += dict.fromkeys(reasons_for_quiet(sweep, snapshot))
    elif state == "waiting" and not waits:
        waits += reasons_for_quiet(sweep, snapshot)
    stored = sum(map(_total, lanes))
    total = stored if sweep.enqueued or sweep.pilot else max(stored, sweep.planned_jobs)
    pace = sum(lane.jobs_per_s or 0 for lane in lanes if lane.unreplied) if state == "running" else 0
    priced = bool(lanes) and all(_is_priced(lane) for lane in lanes)
    return SweepStatus(
        name=sweep.name,
        state=state,
        total=total,
        **counts,
        pilot=sweep.pilot,
        jobs_per_s=pace or None,
        seconds_left=_seconds_left(sweep, snapshot, total - stored) if pace and not sweep.deciding else None,
        spent_usd=sweep.spent_usd if priced else None,
        lost_calls=sweep.lost_calls,
        lost_usd=None if sweep.lost_unpriced else sweep.lost_usd,
        budget_usd=sweep.budget_usd,
        created_at=datetime.fromisoformat(sweep.created_at),
        models=[ModelStatus(lane.model, _total(lane), lane.done, lane.failed, lane.jobs_per_s) for lane in lanes],
        batches=batch_status.batch_statuses(sweep, snapshot),
        until=until,
        waits=waits,
        warnings=list(_warnings(sweep)),
    )


def _is_priced(lane: Lane) -> bool:
    """Whether the lane's cost is known. An imported sweep has no prices, and a provider may state a cost itself."""
    return bool(lane.routes) and (all(route.priced for route in lane.routes) or lane.cost_usd > 0)


def _state(sweep: SweepSnapshot, snapshot: Snapshot, waits: list[Wait]) -> State:
    if _is_finished(sweep) and not batch_status.open_batches(sweep, snapshot):
        return "finished"
    if sweep.state != "active":
        return sweep.state
    if _can_proceed(sweep, snapshot) or batch_status.is_busy_with_batches(sweep, snapshot):
        return "running"
    return "blocked" if waits and all(map(_needs_the_user, waits)) else "waiting"


def _needs_the_user(wait: Wait) -> bool:
    return wait.kind in _NEEDS_THE_USER or (wait.kind == "refused" and wait.until is None)


def _is_finished(sweep: SweepSnapshot) -> bool:
    has_work = sweep.deciding or any(lane.unreplied + lane.unjudged + lane.unmeasured for lane in sweep.lanes)
    return sweep.enqueued and not has_work


def _can_proceed(sweep: SweepSnapshot, snapshot: Snapshot) -> bool:
    workers = snapshot.workers_for(sweep)
    if workers and all(worker.redis_error for worker in workers):
        return False
    if sweep.decision_due and workers and not sweep.decision_problem:
        return True
    if sweep.enqueuing:
        return True
    calls_are_out = any(group.sweep_id == sweep.id and group.stage == "call" for group in snapshot.groups)
    has_a_sandbox = any(not worker.sandbox_error for worker in workers)
    for lane in sweep.lanes:
        if lane.unreplied and (_can_call(sweep, lane, snapshot) or (calls_are_out and workers)):
            return True
        if (lane.unjudged and has_a_sandbox) or (lane.unmeasured and workers):
            return True
    return False


def _can_call(sweep: SweepSnapshot, lane: Lane, snapshot: Snapshot) -> bool:
    if waits_for_batches(snapshot, lane):
        return False
    return bool(lane.funded) and any(_is_open(sweep, route, snapshot) for route in lane.routes)


def _is_open(sweep: SweepSnapshot, route: RouteSnapshot, snapshot: Snapshot) -> bool:
    return not route.halted and not _holding_park(route, snapshot) and bool(snapshot.workers_for(sweep, route.account))


def _waits(sweep: SweepSnapshot, snapshot: Snapshot) -> Iterator[Wait]:
    if not sweep.enqueued and not sweep.enqueuing:
        yield Wait("enqueue", "The enqueue was interrupted.", advice=Advice(Step.FINISH_ENQUEUE))
    yield from (Wait(*reason) for reason in batch_status.reasons_to_wait(sweep, snapshot))
    workers = snapshot.workers_for(sweep)
    no_worker = Wait("no_worker", "No worker is running.", advice=Advice(Step.START_WORKER))
    if not workers and (sweep.decision_due or batch_status.open_batches(sweep, snapshot)):
        yield no_worker
    if sweep.decision_problem:
        yield Wait("halted", f"The next round cannot be chosen. {sweep.decision_problem}")
    if workers and all(worker.redis_error for worker in workers) and not _is_finished(sweep):
        yield Wait("redis", f"The workers cannot reach Redis: {workers[0].redis_error}")
    for worker in workers:
        if worker.store_error and not _is_finished(sweep):
            yield Wait("postgres", f"A worker makes no calls, since it cannot store replies. {worker.store_error}")
    for lane in sweep.lanes:
        if lane.unjudged + lane.unmeasured and not workers:
            yield no_worker
        if lane.unjudged and workers and all(worker.sandbox_error for worker in workers):
            yield Wait("sandbox", f"Programs wait for the sandbox, which is down: {workers[0].sandbox_error}")
        if not lane.unreplied:
            continue
        if not lane.routes:
            yield Wait("enqueue", "The sweep was imported, and has no accounts. Run a sweep file of its name to go on.")
            continue
        if not lane.funded:
            if not _others_catch_up(sweep, snapshot):
                yield _budget_wait(sweep)
            continue
        for route in lane.routes:
            park = _holding_park(route, snapshot)
            if route.halted:
                yield Wait("halted", route.halted)
            elif park:
                yield _park_wait(park)
            elif not workers:
                yield no_worker
            elif not snapshot.workers_for(sweep, route.account):
                yield Wait("no_worker", _why_unserved(route.account, snapshot.accounts[route.account].provider))


def _others_catch_up(sweep: SweepSnapshot, snapshot: Snapshot) -> bool:
    return any(lane.submitted or (lane.unreplied and _can_call(sweep, lane, snapshot)) for lane in sweep.lanes)


def _budget_wait(sweep: SweepSnapshot) -> Wait:
    message = f"${sweep.spent_usd:,.4f} of a budget of ${sweep.budget_usd:,.4f} is spent"
    if sweep.lost_usd:
        message += f", and about ${sweep.lost_usd:,.4f} more on calls that brought no reply"
    behind = [lane.model for lane in sweep.lanes if lane.unreplied and lane.funded]
    if behind:
        message += f". The rest is kept so that {listing(behind)} can reach the same samples"
    elif sweep.spent_usd + sweep.lost_usd < (sweep.budget_usd or 0):
        message += ". The rest would not buy the next sample from every model"
    return Wait("budget", f"{message}.", advice=Advice(Step.RAISE_BUDGET))


def _why_unserved(account: str, provider: str) -> str:
    if provider in PROVIDERS.built_in:
        return f"No worker has a key for account {account}."
    return f"No worker has both a key for account {account} and the plug-in that offers its provider, '{provider}'."


def _holding_park(route: RouteSnapshot, snapshot: Snapshot) -> Park | None:
    park = snapshot.park_of(route)
    return park if park and park.holds else None


def _park_wait(park: Park) -> Wait:
    cause = describe_park(park.account, park.provider_model, park.kind, park.reason)
    if not park.until:
        return Wait(park.kind, cause, advice=advice_on_refusal(park.reason) or Advice(Step.FIX_ACCOUNT))
    until = datetime.fromisoformat(park.until).astimezone(UTC)
    return Wait(park.kind, f"{cause} It is parked until {until:%Y-%m-%d %H:%M:%S} UTC.", until)


def _seconds_left(sweep: SweepSnapshot, snapshot: Snapshot, unstored: int) -> float | None:
    """The time left for the slowest set of models that share accounts. None while any set stands still."""
    by_accounts: dict[frozenset[str], list[Lane]] = defaultdict(list)
    for lane in sweep.lanes:
        if lane.unreplied:
            by_accounts[frozenset(route.account for route in lane.routes)].append(lane)
    times = []
    for lanes in by_accounts.values():
        jobs = sum(lane.unreplied + unstored / len(sweep.lanes) for lane in lanes)
        pace = sum(lane.jobs_per_s or 0 for lane in lanes)
        if not pace or not all(_can_call(sweep, lane, snapshot) for lane in lanes):
            return None
        if not _fits_today(lanes, jobs, snapshot):  # the current pace says nothing of a wait for midnight
            return None
        times.append(jobs / pace)
    return max(times, default=None)


def _fits_today(lanes: list[Lane], jobs: float, snapshot: Snapshot) -> bool:
    """Whether the accounts' and models' daily limits leave room for these jobs today."""

    def calls_left(limits: Limits, account: str, provider_model: str | None = None) -> float:
        used = [use for use in snapshot.used_today.get(account, ()) if provider_model in (None, use.provider_model)]
        requests, tokens = sum(each.requests for each in used), sum(each.tokens for each in used)
        by_tokens = (limits.tpd - tokens) * requests / max(tokens, 1) if limits.tpd else math.inf
        return min(limits.rpd - requests if limits.rpd else math.inf, by_tokens)

    def own_calls_left(route: RouteSnapshot) -> float:
        limits = snapshot.accounts[route.account].limits_of(route.provider_model)
        return calls_left(limits, route.account, route.provider_model)

    accounts = {route.account for route in lanes[0].routes}
    if jobs > sum(calls_left(snapshot.accounts[name].limits, name) for name in accounts):
        return False
    return all(lane.unreplied <= sum(map(own_calls_left, lane.routes)) for lane in lanes)


def _warnings(sweep: SweepSnapshot) -> Iterator[Notice]:
    if sweep.lost_calls:
        cost = "Their cost is unknown" if sweep.lost_unpriced else f"They cost about {dollars(sweep.lost_usd)} more"
        calls = "1 call" if sweep.lost_calls == 1 else f"{sweep.lost_calls:,} calls"
        yield Notice(f"{calls} brought no reply, and may have been billed. {cost}.")
    for lane in sweep.lanes:
        if lane.truncated and lane.truncated >= TRUNCATED_SHARE_TO_WARN * lane.replied:
            message = f"{lane.truncated:,} of {lane.replied:,} replies of {lane.model} were truncated."
            yield Notice(message, Advice(Step.RAISE_MAX_TOKENS))


def _total(lane: Lane) -> int:
    return lane.unreplied + lane.replied + lane.failed
