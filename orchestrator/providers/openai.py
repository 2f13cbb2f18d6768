"""OpenAI's chat completions, which most other servers speak too."""

from collections.abc import Mapping
from typing import Any

from orchestrator.model.dialect import Completion, Dialect, Messages, StreamForm
from orchestrator.providers.anthropic import read_blocks
from orchestrator.providers.fields import as_text, first, mapping, string
from orchestrator.providers.finishes import is_filter, is_truncation
from orchestrator.providers.openai_batches import batch_form
from orchestrator.providers.text_buffer import TextBuffer
from orchestrator.providers.usage import add_usage

_OF_THE_WHOLE_REPLY = ("model", "usage", "provider", "service_tier", "timings", "system_fingerprint")


def _path(base: str, model_id: str, account_id: str | None) -> str:
    return base.removesuffix("/chat/completions") + "/chat/completions"


def _body(model_id: str, messages: Messages, params: Mapping[str, Any]) -> dict[str, Any]:
    return {"model": model_id, "messages": messages, **params}


def _read(data: Any) -> Completion | None:
    if not isinstance(data, dict):
        return None
    completion = read_choice(first(data.get("choices")))
    if completion:
        add_usage(completion, data)
        if data.get("system_fingerprint") == "fp_ollama":
            completion.native_dialect = "ollama"
    return completion


def read_choice(choice: dict[str, Any]) -> Completion | None:
    if choice.get("error"):
        return None
    finish = string(choice.get("finish_reason"))
    message = choice.get("message")
    if not message or not isinstance(message, dict):
        # A filter or a spent budget can leave no message at all.
        if is_filter(finish) or is_truncation(finish):
            return Completion("", finish=finish)
        return None
    completion = _read_content(message.get("content"), finish)
    if completion:
        reasoning = string(message.get("reasoning")) or string(message.get("reasoning_content"))
        completion.reasoning = reasoning or completion.reasoning
        completion.refused = completion.refused or bool(message.get("refusal"))
    return completion


def _read_content(content: object, finish: str | None) -> Completion | None:
    if isinstance(content, str):
        return Completion(content, None, finish)
    if isinstance(content, list):  # some compatible servers answer in blocks, as Anthropic does
        return read_blocks(content, finish)
    if isinstance(content, dict):
        return None
    return Completion("" if content is None else as_text(content), None, finish)


class ChunkReader:
    """A stream is whole once a chunk gives a finish reason. The usage follows in a later one."""

    def __init__(self) -> None:
        self.finished = False
        self._text, self._reasoning = TextBuffer(), TextBuffer()
        self._refused = False
        self._choice: dict[str, Any] = {}
        self._top: dict[str, Any] = {}

    def add(self, event: dict[str, Any]) -> int:
        for name in _OF_THE_WHOLE_REPLY:
            if event.get(name):
                self._top[name] = event[name]
        if "x_groq" in event:
            self._add_groq(mapping(event["x_groq"]))
        choice = first(event.get("choices"))
        if choice.get("error"):
            self._choice["error"], self.finished = choice["error"], True
        if choice.get("finish_reason") and not self._choice.get("finish_reason"):
            self._choice["finish_reason"], self.finished = choice["finish_reason"], True
        if "delta" in choice:
            return self._add_delta(mapping(choice["delta"]))
        return self._add_delta(mapping(choice.get("message")))  # a plain reply, wrapped in one event

    def reply(self, closed: bool) -> Any:
        return self.so_far() if self.finished else None

    def so_far(self) -> dict[str, Any]:
        message = {"content": self._text.joined(), "reasoning": self._reasoning.joined(), "refusal": self._refused}
        return {**self._top, "choices": [{**self._choice, "message": message}]}

    def _add_groq(self, extra: dict[str, Any]) -> None:
        if extra.get("usage"):
            self._top["usage"] = extra["usage"]
        if extra.get("error"):
            self._choice["error"], self.finished = extra["error"], True

    def _add_delta(self, delta: dict[str, Any]) -> int:
        if delta.get("refusal"):
            self._refused = True
        kept = self._reasoning.add(delta.get("reasoning") or delta.get("reasoning_content"))
        content = delta.get("content")
        if content is None or isinstance(content, str):
            return kept + self._text.add(content)
        piece = _read_content(content, None)
        if piece is None:
            self._choice["error"], self.finished = "A piece of the answer is malformed.", True
            return kept
        return kept + self._text.add(piece.text) + self._reasoning.add(piece.reasoning)


DIALECT = Dialect(
    name="openai",
    path=_path,
    body=_body,
    read=_read,
    lists_models=True,
    other_max_tokens_field="max_completion_tokens",
    stream=StreamForm(reader=ChunkReader, usage_fields={"stream_options": {"include_usage": True}}),
    batch=batch_form("/chat/completions"),
)
