"""Ollama's own chat API.

Its OpenAI-compatible one cannot set the context. There it cuts a long prompt in silence, or shifts it out during
a long reply.
"""

from collections.abc import Mapping
from typing import Any

from orchestrator.model.dialect import CONTEXT, Completion, Dialect, Messages, StreamForm
from orchestrator.providers.fields import amount, mapping, string, token_count
from orchestrator.providers.text_buffer import TextBuffer

_BESIDE_THE_OPTIONS = ("think", "format", "keep_alive", "logprobs", "top_logprobs")


def _path(base: str, model_id: str, account_id: str | None) -> str:
    return base.removesuffix("/chat/completions").removesuffix("/v1").removesuffix("/api") + "/api/chat"


def _body(model_id: str, messages: Messages, params: Mapping[str, Any]) -> dict[str, Any]:
    """Parameters of chat completions get their names here, so that one sweep can serve both APIs."""
    options = dict(params)
    body = {"model": model_id, "messages": messages, "stream": False, "truncate": False, "shift": False}
    body |= {name: options.pop(name) for name in _BESIDE_THE_OPTIONS if name in options}
    effort = options.pop("reasoning_effort", None) or mapping(options.pop("reasoning", None)).get("effort")
    if effort:
        body.setdefault("think", False if effort == "none" else effort)
    if "response_format" in options:
        schema = mapping(mapping(options.pop("response_format")).get("json_schema")).get("schema")
        body.setdefault("format", schema or "json")
    if isinstance(options.get("stop"), str):
        options["stop"] = [options["stop"]]
    for name, ours in (("num_predict", "max_tokens"), ("num_predict", "max_completion_tokens"), ("num_ctx", CONTEXT)):
        if ours in options:
            options.setdefault(name, options.pop(ours))
    options |= mapping(options.pop("options", None))
    return body | {"options": options}


def _read(data: Any) -> Completion | None:
    if not isinstance(data, dict) or data.get("done") is not True:
        return None
    message = mapping(data.get("message"))
    completion = Completion(string(message.get("content")) or "", string(message.get("thinking")))
    completion.finish, completion.served_model = string(data.get("done_reason")), data.get("model")
    completion.input_tokens = token_count(data.get("prompt_eval_count"))
    completion.output_tokens = token_count(data.get("eval_count"))
    nanoseconds = (amount(data.get("prompt_eval_duration")) or 0) + (amount(data.get("eval_duration")) or 0)
    completion.working_ms = nanoseconds / 1e6
    return completion


class _LineReader:
    """Each line is a piece of the message. The last has the counts."""

    def __init__(self) -> None:
        self.finished = False
        self._text, self._thinking = TextBuffer(), TextBuffer()
        self._last: dict[str, Any] = {}

    def add(self, event: dict[str, Any]) -> int:
        if "done" not in event:
            return 0
        if event["done"] is True:
            self._last, self.finished = event, True
        message = mapping(event.get("message"))
        return self._text.add(message.get("content")) + self._thinking.add(message.get("thinking"))

    def reply(self, closed: bool) -> Any:
        if not self.finished:
            return None
        return self._last | {"message": {"content": self._text.joined(), "thinking": self._thinking.joined()}}


DIALECT = Dialect(
    name="ollama",
    path=_path,
    body=_body,
    read=_read,
    lists_models=True,
    sets_context=True,
    stream=StreamForm(reader=_LineReader),
)
