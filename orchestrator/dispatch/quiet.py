"""Why a sweep that could run has had no job end lately, and has no call in flight."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from orchestrator.advice import Advice, Step
from orchestrator.dispatch.policy import WORKER_GRACE_S
from orchestrator.dispatch.snapshot import Hold, Lane, RouteSnapshot, Snapshot, SweepSnapshot
from orchestrator.dispatch.waits import Wait, WaitKind, describe_account, describe_park

QUIET_S = 10  # sooner than this, a reason would only be noise
STALLED_S = 25

_HOLD_WORDS: dict[str, tuple[WaitKind, str]] = {
    "limit": ("limit", "waits for its rate limit"),
    "throttled": ("throttled", "has been told to slow down"),
    "shut_out": ("throttled", "answers only 429, and is parked if that lasts 75 s"),
    "retry": ("retry", "has had errors, and its calls wait to be retried"),
}
_STORING = Wait("starting", "Its jobs are being stored, by the command that enqueues it.")


def reasons_for_quiet(sweep: SweepSnapshot, snapshot: Snapshot) -> list[Wait]:
    workers = snapshot.workers_for(sweep)
    if sweep.enqueuing and not any(lane.unreplied for lane in sweep.lanes):
        return [_STORING]  # an edit may store answered jobs for minutes, and none of them ends
    if sweep.quiet_s < QUIET_S or any(sweep.id in worker.calling for worker in workers):
        return []
    reasons = [reason for lane in sweep.lanes for reason in _of_lane(sweep, lane, snapshot)]
    if sweep.enqueuing:
        reasons.append(_STORING)
    if sweep.decision_due:
        reasons.append(Wait("starting", "The next round is being chosen, and its samples made."))
    if reasons or sweep.quiet_s < STALLED_S:
        return reasons
    if min([sweep.unchanged_s, *(worker.age_s for worker in workers)]) < STALLED_S:
        return [Wait("starting", "Work is starting: the sweep has just changed, or a worker has just joined.")]
    message = f"The sweep is stalled: no job has ended for {STALLED_S} s or more, and no cause is known."
    return [Wait("stalled", message, advice=Advice(Step.RESTART_WORKERS))]


def _of_lane(sweep: SweepSnapshot, lane: Lane, snapshot: Snapshot) -> Iterator[Wait]:
    held_stages = {group.stage for group in snapshot.groups if group.claimed}
    if lane.unjudged and "judge" in held_stages:
        yield Wait("judging", "Replies are being judged. A program may run up to its time-out.")
    if lane.unmeasured and "similarity" in held_stages:
        yield Wait("measuring", "Similarities are being measured. The first time, their models are downloaded.")
    if not lane.unreplied or not lane.funded:
        return
    for route in lane.routes:
        if not snapshot.is_closed(route):
            yield from _of_route(sweep, route, snapshot)
    unserved = [route for route in lane.routes if not route.fallback and not snapshot.workers_for(sweep, route.account)]
    has_groups = any((group.sweep_id, group.model) == (sweep.id, lane.model) for group in snapshot.groups)
    if unserved and not has_groups and any(route.fallback for route in lane.routes):
        message = f"A fallback takes over once account {unserved[0].account} has had no worker for {WORKER_GRACE_S} s."
        yield Wait("starting", message)


def _of_route(sweep: SweepSnapshot, route: RouteSnapshot, snapshot: Snapshot) -> Iterator[Wait]:
    park, traffic = snapshot.park_of(route), snapshot.traffic.get(route.account)
    # Its own jobs may still be on the queue, behind those of another model that the account's limit holds.
    holds = [hold for hold in snapshot.holds.values() if hold.account == route.account and not hold.model_only]
    hold = snapshot.hold_of(route) or next(iter(holds), None)
    if hold:
        yield _hold_wait(hold)
    elif park and snapshot.workers_for(sweep, route.account):
        cause = describe_park(park.account, park.provider_model, park.kind, park.reason)
        yield Wait("retry", f"{cause} It is being tried again.")
    elif traffic and traffic.in_flight:
        yield Wait("turn", f"Account {route.account} is busy with earlier calls. The next follow as they end.")


def _hold_wait(hold: Hold) -> Wait:
    kind, words = _HOLD_WORDS[hold.kind]
    message = f"{describe_account(hold.account, hold.provider_model if hold.model_only else '')} {words}."
    if hold.wait_s < 1:
        return Wait(kind, f"{message} That ends by itself, usually within a minute.")
    until = (datetime.now(UTC) + timedelta(seconds=hold.wait_s)).replace(microsecond=0)
    return Wait(kind, f"{message} The next call goes at about {until:%H:%M:%S} UTC.", until)
