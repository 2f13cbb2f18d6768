"""Finds a batch at the provider after the request that created it got no answer.

No provider creates a batch idempotently. OpenAI's list shows our token. Anthropic's shows only a time and a count of
lines, so a batch that fits both is a candidate until it ends, when the ids in its results tell.
"""

from contextlib import aclosing
from typing import NamedTuple

from orchestrator.model.batch_form import RemoteBatch
from workers.provider_batches.api import BatchApi, BatchError
from workers.provider_batches.store import BatchRow, BatchStore
from workers.providers.outcomes import Fault


class Match(NamedTuple):
    found: RemoteBatch | None = None
    candidate: RemoteBatch | None = None


async def find_unconfirmed(store: BatchStore, api: BatchApi) -> Match:
    batch = store.batch
    recent = await _made_since(batch, api)
    if api.form.creation:
        ours = [each for each in recent if batch.token == each.token or batch.file_id == each.file_id]
        return Match(found=ours[0] if ours else None)

    alike = [each for each in recent if each.lines == batch.lines]
    known = {row["remote_id"] for row in await store.read("known_remote_ids", ids=[each.id for each in alike])}
    candidate = None
    for each in alike:
        if each.id in known:
            continue
        if each.phase != "ended":
            candidate = each
        elif await _holds_our_lines(batch, api, each):
            return Match(found=each)
        else:
            await store.update(not_ours=[*batch.not_ours, each.id])
    return Match(candidate=candidate)


async def _made_since(batch: BatchRow, api: BatchApi) -> list[RemoteBatch]:
    """The batches made since ours was sent. Only the provider's times are compared, as our clock may be wrong."""
    since = batch.newest_before or 0
    listed: list[RemoteBatch] = []
    cursor: dict[str, str] | None = {}
    while cursor is not None:
        page, cursor = await api.page(cursor)
        listed += page
        if page and page[-1].created_at < min(since, listed[0].created_at):  # newest first, and past the time
            break
    return [each for each in listed if each.created_at >= since and each.id not in batch.not_ours]


async def _holds_our_lines(batch: BatchRow, api: BatchApi, remote: RemoteBatch) -> bool:
    async with aclosing(api.results(remote)) as results:
        async for result in results:
            return batch.job_of(result.custom_id) is not None
    raise BatchError(Fault("bad_prompt", f"The results of batch {remote.id} came empty."))
