"""Stores the results of a batch that has ended."""

import asyncio
from contextlib import aclosing
from typing import NamedTuple

from orchestrator.model.batch_form import LineResult, RemoteBatch
from orchestrator.sweeps.tokens import UNCAPPED_OUTPUT_TOKENS
from workers.calls.call import Call
from workers.calls.reactions import MAX_ATTEMPTS
from workers.database import Row
from workers.provider_batches import refusals
from workers.provider_batches.api import BatchApi, BatchError
from workers.provider_batches.store import LINES_AT_A_TIME, BatchStore
from workers.providers.outcomes import Fault, Reply

_REJECTIONS_TO_HALT = 4  # under a budget, the first batch may have no more lines
_NO_RESULT = LineResult("", "answered", 504, {"error": {"message": "The batch ended with no result for this line."}})


class _Faulted(NamedTuple):
    job: int | None
    attempts: int  # before this one
    fault: Fault
    lost: Row | None


class Collector:
    """Replies are stored as they are read. Faults wait for the end, which shows whether any line was answered."""

    def __init__(self, store: BatchStore, api: BatchApi) -> None:
        self._store, self._api = store, api
        self._faulted: list[_Faulted] = []
        self._token_field: str | None = None  # the name for max_tokens that refused lines asked for

    async def collect(self, remote: RemoteBatch) -> None:
        unseen = {line["job"] for line in await self._store.read("open_lines")}
        results: dict[int, LineResult] = {}
        custom_ids = set()
        async with aclosing(self._api.results(remote)) as lines:
            async for result in lines:
                custom_ids.add(result.custom_id)
                job = self._store.batch.job_of(result.custom_id)
                if job is not None and job in unseen:
                    unseen.remove(job)
                    results[job] = result
                if len(results) == LINES_AT_A_TIME:
                    await self._store_replies(results)
                    results = {}
        await self._store_replies(results)
        # What is missing may have been paid for, so it is fetched again, and not bought again.
        if unseen and len(custom_ids) < remote.finished_lines:
            message = f"Only {len(custom_ids):,} of its {remote.finished_lines:,} results could be read."
            raise BatchError(Fault("bad_prompt", message))
        if remote.completed:
            await self._store_replies(dict.fromkeys(unseen, _NO_RESULT))
        await self._settle_faults()

    async def _store_replies(self, results: dict[int, LineResult]) -> None:
        """Store the answered lines. Expired and cancelled ones stay open, and go back when the batch is closed."""
        calls = await self._store.calls([job for job, result in results.items() if result.ending == "answered"])
        if calls:
            await self._store.settle([], await asyncio.to_thread(self._score, calls, results))

    def _score(self, calls: list[Call], results: dict[int, LineResult]) -> list[Row]:
        replies = []
        for call in calls:
            outcome = self._api.outcome(call, results[call.job or 0])
            if isinstance(outcome, Reply):
                replies.append(call.reply_row(outcome) | {"latency_ms": None})
                continue
            better_field = self._api.better_token_field(self._store.batch.token_field, call, outcome)
            if better_field:
                self._token_field = better_field
                continue
            lost = call.lost_row("provider", call.cap or UNCAPPED_OUTPUT_TOKENS) if outcome.maybe_billed else None
            self._faulted.append(_Faulted(call.job, call.attempts, outcome, lost))
        return replies

    async def _settle_faults(self) -> None:
        """Fail or retry the lines that met faults. A job is blamed only where the provider answers others."""
        batch, faulted = self._store.batch, self._faulted
        rejections = sum(each.fault.reaction == "bad_prompt" and not each.fault.prompt_specific for each in faulted)
        rejects_all = not batch.replies and rejections >= _REJECTIONS_TO_HALT
        endings: list[Row] = []
        of_the_account: dict[str, Fault] = {}  # one for each reaction
        for job, attempts, fault, _ in faulted:
            ending: Row = {"job": job}
            if fault.reaction == "bad_prompt" and (fault.prompt_specific or not rejects_all):
                ending |= {"attempts": attempts + 1, "error": fault.message, "failure": fault.failure}
            elif fault.reaction == "retry" and (batch.replies or attempts):
                ending["attempts"] = attempts + 1
                if attempts + 1 >= MAX_ATTEMPTS:
                    ending["error"] = f"After {attempts + 1} attempts: {fault.message}"
            elif fault.reaction == "quota" or not batch.replies:
                of_the_account[fault.reaction] = fault
            endings.append(ending)
        if self._token_field:
            await self._store.write("learn_token_field", field=self._token_field)
        for fault in of_the_account.values():
            await refusals.react(self._store, fault)
        await self._store.settle(endings, lost=[each.lost for each in faulted if each.lost])
