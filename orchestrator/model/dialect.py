"""A dialect: the form of a provider's requests and replies. The reactions to faults are the same for all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from orchestrator.model.batch_form import BatchForm
from orchestrator.model.registry import Registry

CONSTRAINT = "infersweep.constrain"  # among a setup's parameters: the only answers that a reply may give
EFFORT = "infersweep.effort"  # among them too: a level of effort, or a thinking budget in tokens
# Among a call's parameters, where the dialect `sets_context`: the tokens to make room for.
CONTEXT = "infersweep.context"

Messages = Sequence[Mapping[str, Any]]  # each with a `role` and a `content`


@dataclass(slots=True)
class Completion:
    """What a dialect finds in a reply."""

    text: str
    reasoning: str | None = None
    finish: str | None = None  # the provider's own word; the usual ones for truncation and refusal are understood
    truncated: bool = False
    refused: bool = False  # the model declined
    input_tokens: int | None = None
    output_tokens: int | None = None  # reasoning included
    reasoning_tokens: int | None = None
    served_model: str | None = None
    cached_tokens: int | None = None  # of the input, read from the provider's cache
    cache_write_tokens: int | None = None  # of the input, written to it
    filtered: str | None = None  # why the provider's filter stopped it, so that there is no answer of the model's
    cost_usd: float | None = None  # as the provider states it
    service_tier: str | None = None  # at whose price it was served
    backend: str | None = None  # where a router sent the call
    working_ms: float | None = None  # the server's own time for it, without its queue
    native_dialect: str | None = None  # the server is known to speak this one better than the one it was asked in


class StreamReader(Protocol):
    """Puts the events of one stream together. Events that report an error never reach it."""

    finished: bool  # the event that ends the answer has come

    def add(self, event: dict[str, Any]) -> int:
        """Take one event's JSON, and say how many characters of text and reasoning it brought."""

    def reply(self, closed: bool) -> Any:
        """The JSON that a plain reply would have had, or None if the stream was cut. `closed`: [DONE] came."""


@dataclass(frozen=True, kw_only=True)
class StreamForm:
    """How a dialect asks for server-sent events, and reads them."""

    reader: Callable[[], StreamReader]  # a new one for each call
    fields: Mapping[str, Any] = field(default_factory=lambda: {"stream": True})  # added to the request's JSON
    usage_fields: Mapping[str, Any] = field(default_factory=dict)  # added too, unless the server refuses them


@dataclass(frozen=True, kw_only=True)
class Dialect:
    name: str
    # The request's path, from the base URL's path, the model id and the account id.
    # A ValueError says that the account's settings give no request.
    path: Callable[[str, str, str | None], str]
    # The request's JSON, from the model id, the messages and the parameters that are set.
    body: Callable[[str, Messages, Mapping[str, Any]], dict[str, Any]]
    # From the JSON of a 2xx reply. None where it holds no answer.
    read: Callable[[Any], Completion | None]
    key_header: str = "Authorization"
    key_prefix: str = "Bearer "
    headers: Mapping[str, str] = field(default_factory=dict)
    other_max_tokens_field: str | None = None  # sent in place of max_tokens to a server that asks for it
    lists_models: bool = False  # at /models, as {"data": [{"id": ...}]}
    stream: StreamForm | None = None  # with none, no call is streamed
    batch: BatchForm | None = None
    sets_context: bool = False  # each request says how large a context it needs


DIALECTS = Registry(Dialect, "orchestrator.providers")
