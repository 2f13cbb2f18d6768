"""The state of sweeps, accounts and workers, as Prometheus metrics.

It is read from Postgres at each scrape, so it is there when no worker is. Labels are fixed words and the names of
accounts, sweeps and models; a sweep that has ended drops out once newer ones have.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, get_args

from prometheus_client import Metric, generate_latest
from prometheus_client.registry import Collector

from orchestrator.dispatch.snapshot import ParkKind, Snapshot, Stage, SweepSnapshot
from orchestrator.dispatch.snapshot_reader import read_snapshot
from orchestrator.dispatch.status import USAGE_OF_LIMIT, State, SweepStatus, account_statuses, sweep_statuses
from orchestrator.store.database import Connection

ENDED_SWEEPS_SHOWN = 5  # so that a graph of progress reaches its end

GAUGES = {
    "jobs": "Jobs by state.",
    "jobs_unmeasured": "Done jobs that wait for their similarities.",
    "jobs_per_second": "Replies a second, lately.",
    "model_seconds_left": "Time left for one model's calls. Absent where it is unknown.",
    "model_accounts": "Accounts that may answer for a model, by whether they are parked for it.",
    "sweep_jobs": "All of a sweep's jobs, even those that an enqueue has yet to store.",
    "sweep_state": "1 for the state that a sweep is in.",
    "sweep_waits": "1 for each reason why some of a sweep's jobs wait.",
    "sweep_seconds_left": "Time left for a sweep's calls. Absent where it is unknown.",
    "sweep_spent_usd": "What a sweep has spent. Absent unless all its accounts give prices.",
    "sweep_lost_calls": "A sweep's calls that brought no reply, and may have been billed.",
    "sweep_lost_usd": "The estimated cost of those calls. Absent unless all had prices.",
    "sweep_budget_usd": "A sweep's budget, if it has one.",
    "trend_change_timestamp_seconds": "When the latest change in a trend was found. Absent while there is none.",
    "account_state": "1 for the state that an account is in.",
    "account_usage": "What an account has used of each kind of limit.",
    "account_limit": "The limits that an account has.",
    "account_workers": "Live workers that hold an account's key.",
    "account_parked_models": "Models that are parked on an account.",
    "account_parked_until_timestamp_seconds": "When a parked account is tried again. Absent if it waits for the user.",
    "account_day_reset_timestamp_seconds": "When an account's daily limits start again.",
    "queue_jobs": "Jobs that have left the backlog, by whether they are on a queue or held by a worker.",
    "workers": "Live workers that take new work.",
    "workers_without_sandbox": "Live workers whose programs wait for the sandbox.",
}
_JOB_STATES = ("unreplied", "unjudged", "done", "failed")
_SHOWN_SWEEPS = """
    select name from (
        select name, ended, row_number() over (partition by ended order by updated_at desc, id desc) as recency
        from sweeps s, lateral (
            select s.state = 'cancelled' or s.enqueued and coalesce(sum(unreplied + unjudged + unmeasured), 0) = 0
            from tallies t where (t.sweep_id, t.generation) = (s.id, s.generation)
        ) as progress (ended)
        where not playground
    ) as ranked
    where not ended or recency <= %s
"""
_LATEST_CHANGES = """
    select distinct on (sweep, model, dataset, strategy) found_at, name as sweep, model,
           coalesce(dataset, '') as dataset, coalesce(strategy, '') as strategy, change
    from trend_points where change is not null order by sweep, model, dataset, strategy, at desc
"""


class _Gauges(Collector):
    def __init__(self) -> None:
        self._families = {name: Metric(f"infersweep_{name}", text, "gauge") for name, text in GAUGES.items()}

    def set(self, name: str, value: float | datetime | None, **labels: str) -> None:
        """An unknown value is left out, since 0 would be read as a fact."""
        if value is not None:
            family = self._families[name]
            family.add_sample(family.name, labels, value.timestamp() if isinstance(value, datetime) else float(value))

    def collect(self) -> Iterable[Metric]:
        return self._families.values()


def state_metrics(db: Connection) -> bytes:
    """In Prometheus's text format, version 0.0.4. The cost does not grow with a sweep's size."""
    names = [row["name"] for row in db.execute(_SHOWN_SWEEPS, [ENDED_SWEEPS_SHOWN])]
    snapshot, accounts = read_snapshot(db, names), account_statuses(db)
    statuses = {status.name: status for status in sweep_statuses(db, names)}
    gauges = _Gauges()
    for sweep in snapshot.sweeps.values():
        status = statuses.get(sweep.name)
        if status:  # unless it has just been deleted
            _add_sweep(gauges, status)
            _add_models(gauges, sweep, status, snapshot)
    for row in db.execute(_LATEST_CHANGES):
        gauges.set("trend_change_timestamp_seconds", row.pop("found_at"), **row)
    for account in accounts:
        _add_account(gauges, account)
    _add_queues(gauges, snapshot, [account["account"] for account in accounts])
    gauges.set("workers", len(snapshot.workers))
    gauges.set("workers_without_sandbox", sum(bool(worker.sandbox_error) for worker in snapshot.workers))
    return generate_latest(gauges)


def _add_sweep(gauges: _Gauges, status: SweepStatus) -> None:
    for state in get_args(State):
        gauges.set("sweep_state", state == status.state, sweep=status.name, state=state)
    for reason in sorted({wait.kind for wait in status.waits}):
        gauges.set("sweep_waits", 1, sweep=status.name, reason=reason)
    gauges.set("sweep_jobs", status.total, sweep=status.name)
    gauges.set("sweep_seconds_left", status.seconds_left, sweep=status.name)
    gauges.set("sweep_spent_usd", status.spent_usd, sweep=status.name)
    gauges.set("sweep_lost_calls", status.lost_calls, sweep=status.name)
    gauges.set("sweep_lost_usd", status.lost_usd, sweep=status.name)
    gauges.set("sweep_budget_usd", status.budget_usd, sweep=status.name)


def _add_models(gauges: _Gauges, sweep: SweepSnapshot, status: SweepStatus, snapshot: Snapshot) -> None:
    for lane in sweep.lanes:
        labels = {"sweep": sweep.name, "model": lane.model}
        for state in _JOB_STATES:
            gauges.set("jobs", getattr(lane, state), **labels, state=state)
        gauges.set("jobs_unmeasured", lane.unmeasured, **labels)
        pace = 0.0
        if lane.unreplied and status.state == "running":
            pace = lane.jobs_per_s or 0
        gauges.set("jobs_per_second", pace, **labels)
        if pace and status.seconds_left is not None and sweep.enqueued:
            # A model speeds up when another on its accounts ends, so it takes no longer than the sweep.
            gauges.set("model_seconds_left", min(lane.unreplied / pace, status.seconds_left), **labels)
        # A park whose time is up counts until its probe succeeds, so that an outage reads as one stretch.
        parked = sum(snapshot.park_of(route) is not None for route in lane.routes)
        gauges.set("model_accounts", parked, **labels, state="parked")
        gauges.set("model_accounts", len(lane.routes) - parked, **labels, state="open")


def _add_account(gauges: _Gauges, row: dict[str, Any]) -> None:
    name = row["account"]
    for state in ("ready", "no_worker", *get_args(ParkKind)):
        gauges.set("account_state", state == row["state"], account=name, state=state)
    for limit, column in USAGE_OF_LIMIT.items():
        gauges.set("account_usage", row[column], account=name, limit=limit)
        gauges.set("account_limit", row[limit], account=name, limit=limit)
    gauges.set("account_workers", row["workers"], account=name)
    gauges.set("account_parked_models", len(row["parked_models"]), account=name)
    gauges.set("account_parked_until_timestamp_seconds", row["parked_until"], account=name)
    gauges.set("account_day_reset_timestamp_seconds", row["day_resets_at"], account=name)


def _add_queues(gauges: _Gauges, snapshot: Snapshot, accounts: list[str]) -> None:
    queues = [("call", account) for account in accounts]
    queues += [(stage, "") for stage in get_args(Stage) if stage != "call"]
    jobs = {(*queue, state): 0 for queue in queues for state in ("queued", "held")}
    for group in snapshot.groups:
        key = (group.stage, group.account or "", "held" if group.claimed else "queued")
        jobs[key] = jobs.get(key, 0) + group.remaining
    for (stage, account, state), count in jobs.items():
        gauges.set("queue_jobs", count, stage=stage, account=account, state=state)
