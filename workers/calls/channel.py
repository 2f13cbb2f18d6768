"""The way to an account's provider: its keys in turn, or the local server of each of its models."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass

from orchestrator.errors import InfersweepError
from orchestrator.sweeps.accounts import Account
from workers.calls.call import Call
from workers.providers import transformers_terms
from workers.providers.client import Endpoint, ProviderClient
from workers.providers.outcomes import Fault, Reply

log = logging.getLogger(__name__)


def open_channel(name: str, account: Account) -> "RemoteChannel | LocalChannel":
    return LocalChannel(account) if account.runs_here else RemoteChannel(name, account)


def client_for(account: Account, base_url: str | None, socket: str | None = None) -> ProviderClient:
    return ProviderClient(
        Endpoint(
            account.provider,
            base_url,
            account.account_id,
            account.timeout_s,
            account.headers,
            account.max_tokens_field,
            account.api,
            account.stream,
            account.may_queue,
            socket,
        )
    )


class RemoteChannel:
    def __init__(self, name: str, account: Account) -> None:
        self._name = name
        self._client = client_for(account, account.base_url)
        self._keys = account.keys_at_hand()
        self._live = list(self._keys)
        self._turn = 0

    @property
    def is_behind(self) -> bool:
        return self._client.backlog.is_long

    async def send(self, call: Call) -> Reply | Fault | None:
        """None where the key was refused and another is left to try."""
        self._turn += 1
        variable = self._live[self._turn % len(self._live)] if self._live else None
        key = self._keys[variable] if variable else None
        outcome = await self._client.call(call.group.provider_model, call.messages, call.params, key)
        if isinstance(outcome, Fault) and outcome.reaction == "bad_key" and variable:
            if self._live == [variable]:
                return outcome
            if variable in self._live:
                self._live.remove(variable)
                log.warning("Account %s: the key in %s is set aside (%s).", self._name, variable, outcome.message)
            return None
        return outcome

    async def close(self) -> None:
        await self._client.aclose()


@dataclass(frozen=True)
class _Served:
    ask: Callable[[Call], Awaitable[Reply | Fault]]
    client: ProviderClient
    lease: ExitStack


class LocalChannel:
    is_behind = False  # a model on this machine writes slower than we read

    def __init__(self, account: Account) -> None:
        self._account = account
        self._served: dict[str, _Served] = {}
        self._changing = asyncio.Lock()

    async def send(self, call: Call) -> Reply | Fault | None:
        model = call.group.provider_model
        async with self._changing:
            if model not in self._served:
                try:
                    self._served[model] = await asyncio.to_thread(self._serve, model)
                except InfersweepError as error:
                    return Fault("bad_model", str(error), model_only=True)
            served = self._served[model]
        outcome = await served.ask(call)
        if isinstance(outcome, Fault) and (outcome.unreachable or outcome.reaction == "bad_key"):
            if self._served.get(model) is served:  # the server died; entering again waits for its successor
                await self._leave(model)
            return Fault("retry", outcome.message)
        return outcome

    async def close(self) -> None:
        for model in list(self._served):
            await self._leave(model)

    def _serve(self, model: str) -> _Served:
        from orchestrator.embedded.models import LlamaServer, serve_model

        lease = ExitStack()
        server = lease.enter_context(serve_model(model, to_chat=self._account.api != "completions"))
        if isinstance(server, LlamaServer):
            client, key = client_for(self._account, server.base_url), server.api_key
            return _Served(lambda call: client.call(model, call.messages, call.params, key), client, lease)
        client = client_for(self._account, server.base_url, server.socket)

        async def ask(call: Call) -> Reply | Fault:
            params = transformers_terms.params_for(call.params, server.context_tokens)
            outcome = await client.call(server.model, call.messages, params, None)
            if isinstance(outcome, Reply):
                transformers_terms.mark_if_cut(outcome, server.context_tokens)
            return outcome

        return _Served(ask, client, lease)

    async def _leave(self, model: str) -> None:
        served = self._served.pop(model)
        served.lease.close()
        await served.client.aclose()
