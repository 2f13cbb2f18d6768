"""When a route that uses its provider's batch API gets another batch, and how large. No I/O and no clock."""

import math
from dataclasses import dataclass

from orchestrator.dispatch.snapshot import Lane, ProviderBatch, RouteSnapshot, Snapshot

# Well below the providers' caps: some give no result before a batch's last line, and a failed upload is repeated whole.
DEFAULT_LINES = 10_000
_LEAST_SHARE_OF_THE_QUEUE = 0.25


@dataclass(frozen=True, slots=True)
class BatchOrder:
    route: RouteSnapshot
    lines: int
    tokens: float  # of input; infinite where no limit is known
    first_line_always: bool  # otherwise a prompt that is larger than the queue would wait for ever


def next_order(snapshot: Snapshot, lane: Lane, route: RouteSnapshot) -> BatchOrder | None:
    """The route's next batch, or None if it must wait. One may take a day, so no small one joins others."""
    sweep, account = snapshot.sweeps[route.sweep_id], snapshot.accounts[route.account]
    out = [batch for batch in snapshot.provider_batches if batch.is_open]
    if not sweep.enqueued or any(batch.sweep_id == sweep.id and batch.generation != sweep.generation for batch in out):
        return None
    of_account = [batch for batch in out if batch.account == route.account]
    of_model = [batch for batch in of_account if batch.provider_model == route.provider_model]
    if any(batch.is_on_its_way for batch in of_model):
        return None
    if snapshot.park_of(route) and any(not batch.accepted for batch in of_model):
        return None  # that one is the park's probe

    caps, own_limits = account.preset.batches, account.limits_of(route.provider_model)
    size = own_limits.batch_lines or account.limits.batch_lines or DEFAULT_LINES
    if caps:
        size = min(size, caps.lines)
    taken = lane.submitted + _in_live_groups(snapshot, lane)
    wanted = min(size, lane.unreplied - taken)
    lines = min(wanted, lane.funded - taken)
    if caps and caps.queued_lines:
        lines = min(lines, caps.queued_lines - sum(batch.lines for batch in of_account))
    if lines <= 0 or (lines < wanted and lane.submitted):
        return None

    queues = [(account.limits.queued_tokens, of_account), (own_limits.queued_tokens, of_model)]
    queues.append((route.learned_queue_tokens, of_model))
    tokens = min(_room(limit, queued) for limit, queued in queues)
    if not tokens:
        return None
    is_alone = not any(limit and queued for limit, queued in queues)
    return BatchOrder(route, int(lines), tokens, is_alone)


def waits_for_batches(snapshot: Snapshot, lane: Lane) -> bool:
    """Whether the lane can send nothing more until a provider ends a batch."""
    if lane.submitted and lane.submitted >= min(lane.unreplied, lane.funded):
        return True
    routes = [route for route in lane.routes if not snapshot.is_closed(route)]
    routes = [route for route in routes if not route.fallback] or routes
    return bool(routes) and all(route.batch and not next_order(snapshot, lane, route) for route in routes)


def _in_live_groups(snapshot: Snapshot, lane: Lane) -> int:
    calls = [group for group in snapshot.groups if group.stage == "call"]
    return sum(group.remaining for group in calls if (group.sweep_id, group.model) == (lane.sweep_id, lane.model))


def _room(limit: int | None, queued: list[ProviderBatch]) -> float:
    if not limit:
        return math.inf
    room = limit - sum(batch.tokens for batch in queued)
    if room < _LEAST_SHARE_OF_THE_QUEUE * limit:
        return 0
    return room
