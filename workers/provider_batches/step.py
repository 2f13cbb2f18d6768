"""Takes a batch as far as it can go now, and says when to look at it again."""

from collections.abc import Callable

from orchestrator.dispatch.snapshot_reader import parse_account
from orchestrator.model.batch_form import RemoteBatch
from workers.provider_batches import refusals
from workers.provider_batches.api import BatchApi, BatchError
from workers.provider_batches.collecting import Collector
from workers.provider_batches.keys import key_mark, keys_for, was_sent_with
from workers.provider_batches.recovery import find_unconfirmed
from workers.provider_batches.sending import send
from workers.provider_batches.store import BatchStore
from workers.providers.outcomes import Fault

# A provider may still be working on a request whose sender has died, and its list may lag.
UNLISTED_FOR_S = 120
_SOONEST_POLL_S = 0.5
_LATEST_POLL_S = 60.0
_LATEST_SEARCH_S = 10.0
_SHARE_OF_AGE_TO_WAIT = 0.25
_TRIES_TO_SEND = 4
_TRIES_BEFORE_STUCK = 6
_OTHER_KEY = "It was sent with a key that this worker lacks. Set that key again."
_WAY_OUT = "Retrying the sweep's failed jobs gives the batch up, and buys its open jobs again."


def poll_wait_s(age_s: float) -> float:
    return min(max(age_s * _SHARE_OF_AGE_TO_WAIT, _SOONEST_POLL_S), _LATEST_POLL_S)


class BatchStep:
    def __init__(self, store: BatchStore, on_intent: Callable[[], None]) -> None:
        self._store, self._batch, self._on_intent = store, store.batch, on_intent
        self._account = parse_account(self._batch.config)

    async def take(self) -> None:
        batch, keys = self._batch, keys_for(self._batch)
        if batch.state == "planned" and not (batch.may_be_sent and keys):
            await self._store.close()
            return
        error = BatchError(Fault("bad_key", _OTHER_KEY))
        for key in keys:
            try:
                await self._advance(key)
                return
            except BatchError as failure:
                error = failure
            is_the_keys_fault = error.fault.reaction in ("bad_key", "bad_model")
            if not is_the_keys_fault or was_sent_with(key, batch):
                break
        if batch.state == "planned":
            await self._could_not_send(error.fault)
        else:
            await self._could_not_follow(error)

    async def _advance(self, key: str | None) -> None:
        batch = self._batch
        params = [setup["params"] for setup in (batch.setups or {}).values()]
        async with BatchApi(self._account, batch.provider_model, key, params) as api:
            if batch.state == "planned":
                await self._send(api, key_mark(key, batch))
            elif batch.state == "creating":
                await self._find(api, is_its_key=was_sent_with(key, batch))
            elif batch.remote_id:
                await self._follow(api, await api.get(batch.remote_id))

    async def _send(self, api: BatchApi, mark: str) -> None:
        batch = self._batch
        try:
            await send(self._store, api, mark, self._on_intent)
        except BatchError as error:
            if batch.state == "creating" and error.may_have_acted:
                await self._store.write("restart_clock")
                raise
            file_id = batch.file_id
            await self._store.update(state="planned", key_mark=None, file_id=None)
            if file_id:
                await api.discard(file_id)
            raise
        if batch.state == "submitted":
            await self._store.wait(_SOONEST_POLL_S)

    async def _find(self, api: BatchApi, *, is_its_key: bool) -> None:
        batch, store = self._batch, self._store
        found, candidate = await find_unconfirmed(store, api)
        await store.update(has_candidate=candidate is not None)
        if found:
            await store.update(state="submitted", remote_id=found.id)
            await self._follow(api, await api.get(found.id))
        elif candidate:
            problem = f"Its creation was not confirmed. It is probably {candidate.id}, which will show when that ends."
            await store.wait(poll_wait_s(batch.age_s), problem)
        elif not is_its_key:
            raise BatchError(Fault("bad_key", _OTHER_KEY))
        elif batch.age_s < UNLISTED_FOR_S:
            problem = "Its creation was not confirmed. It is sent again unless the provider lists it in two minutes."
            await store.wait(min(poll_wait_s(batch.age_s), _LATEST_SEARCH_S), problem)
        else:
            await self._close(api)

    async def _follow(self, api: BatchApi, remote: RemoteBatch) -> None:
        batch, store = self._batch, self._store
        await store.update(remote_status=remote.status, finished=min(remote.finished_lines, batch.lines))
        if remote.phase in ("running", "ended") and not batch.accepted:
            await store.update(accepted=True)
            await store.write("unpark")
        if remote.phase in ("ended", "refused"):
            await self._end(api, remote)
        elif not batch.cancel_sent and (batch.sweep_state in (None, "cancelled") or not batch.wanted):
            await api.cancel(remote.id)
            await store.update(cancel_sent=True)
            await store.wait(_SOONEST_POLL_S)
        else:
            await store.wait(poll_wait_s(batch.age_s))

    async def _end(self, api: BatchApi, remote: RemoteBatch) -> None:
        batch, store, problem = self._batch, self._store, None
        if batch.sweep_state is not None and (remote.phase == "ended" or remote.result_paths):
            await store.update(state="collecting")
            await Collector(store, api).collect(remote)
        if remote.phase == "refused":
            fault = api.why_refused(remote)
            problem = fault.message
            if not batch.replies:
                await refusals.react(store, fault)
        await self._close(api, problem)

    async def _close(self, api: BatchApi, problem: str | None = None) -> None:
        if self._batch.file_id:
            await api.discard(self._batch.file_id)
        await self._store.close(problem)

    async def _could_not_send(self, fault: Fault) -> None:
        troubles = self._batch.troubles + 1
        may_pass = fault.reaction in ("retry", "throttled") and (fault.wait_s or 0) <= _LATEST_POLL_S
        if may_pass and troubles < _TRIES_TO_SEND:
            await self._store.wait(_backoff_s(troubles, fault), fault.message, troubles=troubles)
            return
        await refusals.react(self._store, fault)
        await self._store.close()

    async def _could_not_follow(self, error: BatchError) -> None:
        """Try again later. The provider may have the batch, so it is given up only if the user says so."""
        fault, troubles = error.fault, self._batch.troubles + 1
        problem = fault.message
        if error.status in (401, 403, 404) and not self._has_its_key():
            problem = _OTHER_KEY
        is_outage = fault.reaction in ("retry", "throttled", "quota")
        stuck = fault.reaction == "bad_key" or (troubles >= _TRIES_BEFORE_STUCK and not is_outage)
        if stuck and (self._batch.give_up or self._batch.sweep_state is None):
            await self._store.write("count_as_lost")
            await self._store.close(f"It was given up. {problem}")
            return
        if stuck:
            problem = f"{problem.rstrip('.')}. {_WAY_OUT}"
        await self._store.wait(_backoff_s(troubles, fault), problem, troubles=troubles, stuck=stuck)

    def _has_its_key(self) -> bool:
        return any(was_sent_with(key, self._batch) for key in keys_for(self._batch))


def _backoff_s(troubles: int, fault: Fault) -> float:
    return min(max(_SOONEST_POLL_S * 2.0 ** min(troubles - 1, 10), fault.wait_s or 0), _LATEST_POLL_S)
