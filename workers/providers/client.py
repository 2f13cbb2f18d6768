"""Make one call to a provider. One `call` is at most one request, so the limiter sees them all."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlsplit

import httpx
import yarl

from orchestrator.model.dialect import CONTEXT, DIALECTS, Dialect, Messages
from orchestrator.model.provider import PROVIDERS, Provider
from orchestrator.providers.fields import MAX_NAME_CHARS, amount
from orchestrator.providers.own_terms import in_own_terms
from workers.providers import payloads
from workers.providers.backlog import Backlog
from workers.providers.context_sizes import UNCAPPED_REPLY_TOKENS, ContextSizes
from workers.providers.events import EventStream
from workers.providers.faults import NO_API, rejects_token_field
from workers.providers.interpreting import DIALECT_ERRORS, dialect_fault, interpret
from workers.providers.outcomes import Fault, Reply
from workers.providers.scrubbing import Scrubber, without_secrets
from workers.providers.streaming import StreamPolicy
from workers.providers.timing import rate_hint
from workers.providers.transport import Received, Transport

DEFAULT_TIMEOUT_S = 600.0

_LITELLM_COST = b"x-litellm-response-cost"
_HEADERS = {"Content-Type": "application/json", "Accept": "application/json", "User-Agent": "infersweep"}
# The job decides what is asked, and the account whether it is streamed.
_NOT_PARAMETERS = frozenset({"model", "messages", "stream", "stream_options", "max_tokens"})


@dataclass(frozen=True)
class Endpoint:
    provider: str
    base_url: str | None = None
    account_id: str | None = None
    timeout_s: float = DEFAULT_TIMEOUT_S
    headers: Mapping[str, str] = field(default_factory=dict)
    max_tokens_field: str | None = None  # overrides the provider's name for it
    api: str | None = None  # overrides the provider's dialect
    stream: bool | None = None  # None: only where a call may be long
    may_queue: bool = False  # nobody has said how many calls it serves at once
    socket: str | None = None  # the path of a Unix socket, in place of the address's host


@dataclass(slots=True)
class Prepared:
    """What is worked out once for a model and a key."""

    transport: Transport
    url: httpx.URL
    aiohttp_url: yarl.URL
    headers: dict[str, str]
    scrubber: Scrubber
    first_token_field: str
    has_key: bool
    requests_are_daily: bool
    standing_params: Callable[[Mapping[str, Any]], dict[str, Any]] | None


class ProviderClient:
    """Calls one endpoint, from one event loop. It sets no limit of its own on calls in flight."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.backlog = Backlog()
        self._endpoint = endpoint
        self._preset = PROVIDERS[endpoint.provider]
        self._dialect = DIALECTS[endpoint.api or self._preset.dialect]
        self._transport: Transport | None = None
        self._prepared: dict[tuple[str, str | None], Prepared] = {}
        self._learned_token_fields: dict[str, str] = {}  # by model id
        self._streams = StreamPolicy(self._dialect.stream, endpoint.stream, endpoint.timeout_s)
        self._contexts = ContextSizes()
        self._dialects_tried = {self._dialect.name}
        self._is_on_trial = False  # the dialect is one that we turned to, and it has brought no reply yet

    async def call(
        self, model_id: str, messages: Messages, params: Mapping[str, Any], key: str | None
    ) -> Reply | Fault:
        """Send one request. Every failure comes back as a Fault: it raises only if it is cancelled."""
        try:
            prepared = self._prepared.get((model_id, key)) or self.prepare(model_id, key)
            if isinstance(prepared, Fault):
                outcome: Reply | Fault = prepared
            else:
                outcome = await self._ask(prepared, model_id, messages, params)
        except Exception as error:  # whatever a server sends, the group goes on
            outcome = Fault("retry", f"The call failed: {type(error).__name__}: {error}")
        if isinstance(outcome, Fault):
            outcome.message = without_secrets(outcome.message, key, params)
        return outcome

    async def aclose(self) -> None:
        transport, self._transport = self._transport, None
        self._prepared.clear()
        if transport:
            await transport.aclose()

    async def _ask(
        self, prepared: Prepared, model_id: str, messages: Messages, params: Mapping[str, Any]
    ) -> Reply | Fault:
        dialect, streams = self._dialect, self._streams  # another call may change them meanwhile
        token_field = self._learned_token_fields.get(model_id, prepared.first_token_field)
        sent, max_tokens = parameters_to_send(params, self._preset, token_field)
        if prepared.standing_params:
            sent = prepared.standing_params(sent)
        if dialect.sets_context:
            max_tokens = max_tokens or sent.setdefault("max_tokens", UNCAPPED_REPLY_TOKENS)
            sent[CONTEXT] = self._contexts.size_for(model_id, messages, max_tokens)
        choice = streams.choose(model_id, max_tokens, sent, time.perf_counter())
        try:
            received = await _post(dialect, prepared, model_id, messages, sent, choice.stream_fields)
        finally:
            streams.release(choice)
        took_s = time.perf_counter() - choice.sent_at
        if isinstance(received, Fault):
            streams.faulted(choice, received, took_s)
            if received.unreachable and self._preset.if_unreachable and not self._endpoint.base_url:
                received.message = f"{self._preset.if_unreachable} {received.message}"
            return received

        outcome = interpret(dialect, received, max_tokens)
        outcome.hint = rate_hint(received.headers, prepared.requests_are_daily)
        if isinstance(outcome, Reply):
            streams.replied(choice, took_s)
            outcome.latency_ms = took_s * 1000
            if outcome.cost_usd is None and _LITELLM_COST in received.headers:
                outcome.cost_usd = _cost_in(received.headers[_LITELLM_COST])
            if dialect is self._dialect:
                self._is_on_trial = False
            if outcome.native_dialect and not (self._endpoint.api or prepared.has_key):
                self._turn_to(outcome.native_dialect)
            scrub(outcome, prepared.scrubber)
        elif dialect.sets_context and self._lacks_the_api(dialect, received.status, outcome):
            self._turn_to("openai", again=True)
            return Fault("retry", "The server is asked in OpenAI's form from now on.", 0.0, excused=True)
        elif dialect.sets_context and outcome.failure == "overflow":
            self._contexts.forget(model_id)
        elif outcome.reaction == "throttled":
            outcome.model_only = self._preset.counts_by_model
        elif token_field == prepared.first_token_field and self.wants_renaming(outcome, params):
            # Only the first name is ever given up, so a server that refuses both cannot keep a job going round.
            other = self._learned_token_fields[model_id] = self.other_token_field(prepared.first_token_field)
            message = f"The server wants {other}, which is sent from now on."
            return Fault("retry", message, 0.0, excused=True, hint=outcome.hint)
        else:
            streams.faulted(choice, outcome, took_s)
        return outcome

    def _lacks_the_api(self, dialect: Dialect, status: int, fault: Fault) -> bool:
        """Whether the server does not offer this dialect. A 404 that names the model is Ollama's own."""
        if self._is_on_trial or dialect is not self._dialect:
            return not fault.prompt_specific
        return status in (404, 405) and (NO_API in fault.message or "model" not in fault.message.lower())

    def _turn_to(self, name: str, *, again: bool = False) -> None:
        """Switch dialect. A server's own API is tried once, since a gateway may pass on only OpenAI's."""
        if name != self._dialect.name and name in DIALECTS and (again or name not in self._dialects_tried):
            self._dialects_tried.add(name)
            self._dialect, self._is_on_trial = DIALECTS[name], not again
            self._streams = StreamPolicy(self._dialect.stream, self._endpoint.stream, self._endpoint.timeout_s)
            self._prepared.clear()

    def prepare(self, model_id: str, key: str | None) -> Prepared | Fault:
        if key and not (key.isascii() and key.isprintable() and key == key.strip()):
            return Fault("bad_key", "The key holds a line break, a stray space or a non-ASCII character. Set it again.")
        try:
            base = self._base_url()
            base_path, mark, query = base.raw_path.decode().partition("?")
            path = self._dialect.path(base_path.rstrip("/"), model_id, self._endpoint.account_id)
            url = base.copy_with(raw_path=(path + mark + query).encode())
            aiohttp_url = yarl.URL(str(url), encoded=True)
            headers = self._headers(key)
        except (ValueError, httpx.InvalidURL) as error:
            return Fault("bad_model", f"The account's settings give no valid request: {error}", model_only=True)
        except DIALECT_ERRORS as error:
            return dialect_fault(self._dialect, "address the request", error)
        try:
            self._transport = self._transport or Transport(
                base, self._endpoint.timeout_s, self._endpoint.may_queue, self.backlog, self._endpoint.socket
            )
        except (ValueError, OSError) as error:
            return Fault("retry", f"Check HTTPS_PROXY and SSL_CERT_FILE: {error}", unreachable=True)
        host_owner = _provider_at(base.host, self._preset)
        first_token_field = self._endpoint.max_tokens_field or usual_token_field(base.host, self._preset)
        standing_params = self._preset.standing_params
        requests_are_daily = self._preset.request_limit_is_daily
        if host_owner:
            standing_params = standing_params or host_owner.standing_params
            requests_are_daily = requests_are_daily or host_owner.request_limit_is_daily
        prepared = self._prepared[model_id, key] = Prepared(
            self._transport,
            url,
            aiohttp_url,
            headers,
            Scrubber(key or ""),
            first_token_field,
            has_key=bool(key),
            requests_are_daily=requests_are_daily,
            standing_params=standing_params,
        )
        return prepared

    def wants_renaming(self, fault: Fault, params: Mapping[str, Any]) -> bool:
        """Whether the server refused our name for max_tokens, and would take the other."""
        if params.get("max_completion_tokens") is not None:  # we chose no name for this call
            return False
        if not (params.get("max_tokens") or self._preset.default_max_tokens):
            return False
        other = self._dialect.other_max_tokens_field
        if not other or self._endpoint.max_tokens_field:  # a name that the user chose is kept
            return False
        return rejects_token_field(fault, other)

    def other_token_field(self, refused: str) -> str:
        if refused == "max_tokens" and self._dialect.other_max_tokens_field:
            return self._dialect.other_max_tokens_field
        return "max_tokens"

    def _base_url(self) -> httpx.URL:
        address = (self._endpoint.base_url or self._preset.base_url or "").strip()
        if "{account_id}" in address:
            if not self._endpoint.account_id:
                raise ValueError("account_id is missing")
            address = address.replace("{account_id}", quote(self._endpoint.account_id, safe=""))
        url = httpx.URL(address)
        if url.scheme not in ("http", "https") or not url.host:
            raise ValueError("base_url must start with http:// or https://")
        # Ollama and its like print their address without the path.
        if url.path == "/" and not self._preset.needs_key:
            return url.copy_with(path="/v1")
        if self._preset.usual_path and url.path.rstrip("/") in ("", self._preset.usual_path.removesuffix("/v1")):
            return url.copy_with(path=self._preset.usual_path)
        return url

    def _headers(self, key: str | None) -> dict[str, str]:
        headers = httpx.Headers({**_HEADERS, "Accept-Encoding": "identity", **self._dialect.headers})
        for name, value in self._endpoint.headers.items():
            if not (name and f"{name}{value}".isascii() and f"{name}{value}".isprintable()):
                raise ValueError(f"the header {name!r} holds a line break or a non-ASCII character")
            headers[name] = value
        if key:
            headers[self._dialect.key_header] = self._dialect.key_prefix + key
        return {name.decode(): value.decode() for name, value in headers.raw}


async def _post(
    dialect: Dialect,
    prepared: Prepared,
    model_id: str,
    messages: Messages,
    params: Mapping[str, Any],
    stream_fields: Mapping[str, Any] | None,
) -> Received | Fault:
    try:
        request = dialect.body(model_id, messages, params)
        body = payloads.encode(request if stream_fields is None else {**request, **stream_fields})
    except DIALECT_ERRORS as error:
        return dialect_fault(dialect, "write the request", error)
    events = None if stream_fields is None else EventStream(dialect)
    return await prepared.transport.post(prepared.aiohttp_url, prepared.headers, body, events)


def _cost_in(header: bytes) -> float | None:
    """The cost in LiteLLM's header. It says 0 where it has no price, and at the start of a stream."""
    return amount(payloads.decode(header)) or None


def parameters_to_send(params: Mapping[str, Any], preset: Provider, token_field: str) -> tuple[dict[str, Any], Any]:
    """The parameters in the provider's own terms, and the cap on the reply, under whichever name it is sent."""
    sent = {name: value for name, value in params.items() if value is not None and name not in _NOT_PARAMETERS}
    sent = in_own_terms(sent, preset)
    max_tokens = sent.get("max_completion_tokens")
    if max_tokens is None:
        max_tokens = params.get("max_tokens") or preset.default_max_tokens
        if max_tokens:
            sent[token_field] = max_tokens
    return sent, sent.get("max_output_tokens", max_tokens)


def usual_token_field(host: str, preset: Provider) -> str:
    host_owner = _provider_at(host, preset) if preset.base_url or not preset.max_tokens_field else preset
    if host_owner and host_owner.max_tokens_field:
        return host_owner.max_tokens_field
    return "max_tokens"


def _provider_at(host: str, preset: Provider) -> Provider | None:
    """The provider that owns this host. An account may point one provider's name at another's server."""
    for provider in (preset, *PROVIDERS.built_in.values()):
        own_host = urlsplit(provider.base_url or "").hostname
        if own_host and f".{host}".endswith(f".{own_host}"):
            return provider
    return None


def scrub(reply: Reply, scrubber: Scrubber) -> None:
    reply.text = scrubber.reply(reply.text)
    reply.reasoning = reply.reasoning and scrubber.reply(reply.reasoning)
    for field_name in ("finish", "served_model", "filtered", "backend"):
        name = getattr(reply, field_name)
        if name:
            setattr(reply, field_name, scrubber.reply(name)[:MAX_NAME_CHARS])
