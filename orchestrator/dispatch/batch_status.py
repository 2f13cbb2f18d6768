"""What `status` says of a sweep's batches at providers."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from orchestrator.dispatch.batch_policy import waits_for_batches
from orchestrator.dispatch.snapshot import BatchState, ProviderBatch, Snapshot, SweepSnapshot

_CLOSED_BATCHES_SHOWN = 20
_STATE_WORDS = {
    "planned": "being sent",
    "creating": "being confirmed",
    "submitted": "at the provider",
    "collecting": "being fetched",
    "closed": "ended",
}


@dataclass(frozen=True)
class BatchStatus:
    id: str | None  # the provider's, once it is known
    account: str
    model: str
    state: BatchState
    provider_status: str | None
    jobs: int
    finished: int  # as the provider counts them; some count none until the end
    replies: int  # stored
    reserved_usd: float | None  # the most that its open jobs are expected to cost; None with no price
    problem: str | None
    created_at: datetime

    @property
    def in_words(self) -> str:
        if not self.provider_status or self.state == "collecting":
            return _STATE_WORDS[self.state]
        return self.provider_status.replace("_", " ")


def batch_statuses(sweep: SweepSnapshot, snapshot: Snapshot) -> list[BatchStatus]:
    """All of the sweep's open batches and the latest that have ended, oldest first."""
    batches = [batch for batch in snapshot.provider_batches if batch.sweep_id == sweep.id]
    closed_ids = [batch.id for batch in batches if not batch.is_open]
    hidden = set(closed_ids[:-_CLOSED_BATCHES_SHOWN])
    return [_status(batch, sweep) for batch in batches if batch.id not in hidden]


def open_batches(sweep: SweepSnapshot, snapshot: Snapshot) -> list[ProviderBatch]:
    return [batch for batch in snapshot.provider_batches if batch.sweep_id == sweep.id and batch.is_open]


def is_busy_with_batches(sweep: SweepSnapshot, snapshot: Snapshot) -> bool:
    """Whether a worker has something to send, fetch or look up now, so that `run --no-wait` should stay."""
    for batch in open_batches(sweep, snapshot):
        is_due = batch.hurry or (sweep.enqueued and batch.generation != sweep.generation)
        has_work = is_due or (batch.state != "submitted" and not batch.problem)
        if has_work and snapshot.workers_for(sweep, batch.account):
            return True
    return False


def reasons_to_wait(sweep: SweepSnapshot, snapshot: Snapshot) -> Iterator[tuple[Literal["batch", "halted"], str]]:
    """Why jobs wait for batches. `run` prints each new message, so none holds a figure that changes with a poll."""
    batches = open_batches(sweep, snapshot)
    waiting: dict[tuple[str, str], list[ProviderBatch]] = defaultdict(list)
    for batch in batches:
        if batch.problem and not batch.hurry:
            name = f"Batch {batch.remote_id}" if batch.remote_id else "A batch"
            message = f"{name} of {batch.model} on account {batch.account}: {batch.problem}"
            yield "halted" if batch.stuck else "batch", message
        elif batch.state == "submitted":
            waiting[batch.account, batch.model].append(batch)
    if is_busy_with_batches(sweep, snapshot):
        return
    wanting = [lane for lane in sweep.lanes if lane.unreplied and lane.funded]  # the budget gives its own reason
    held = {lane.model for lane in wanting if waits_for_batches(snapshot, lane)}
    for (account, model), submitted in waiting.items():
        which = f"batch {submitted[0].remote_id}" if len(submitted) == 1 else f"{len(submitted)} batches"
        jobs = sum(batch.lines for batch in submitted)
        message = (
            f"{model} waits for {which} on account {account} ({jobs:,} jobs). "
            "A batch may take up to a day, and goes on while this machine is off."
        )
        yield "batch", message
    if sweep.enqueued:
        for model in sorted(held - {batch.model for batch in batches}):
            yield "batch", f"{model} waits for room in its account's queue of batches."


def _status(batch: ProviderBatch, sweep: SweepSnapshot) -> BatchStatus:
    routes = [route for lane in sweep.lanes for route in lane.routes]
    ceilings = [route.ceiling_usd for route in routes if (route.model, route.account) == (batch.model, batch.account)]
    reserved_usd = None
    if ceilings and ceilings[0] is not None:
        reserved_usd = ceilings[0] * batch.remaining
    return BatchStatus(
        id=batch.remote_id,
        account=batch.account,
        model=batch.model,
        state=batch.state,
        provider_status=batch.remote_status,
        jobs=batch.lines,
        finished=batch.finished,
        replies=batch.replies,
        reserved_usd=reserved_usd,
        problem=batch.problem,
        created_at=datetime.fromisoformat(batch.created_at),
    )
