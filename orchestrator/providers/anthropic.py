"""Anthropic's Messages API."""

from collections.abc import Mapping
from typing import Any

from orchestrator.model.dialect import Completion, Dialect, Messages, StreamForm
from orchestrator.providers.anthropic_batches import BATCH_FORM
from orchestrator.providers.fields import mapping, string
from orchestrator.providers.text_buffer import TextBuffer
from orchestrator.providers.usage import add_usage


def _path(base: str, model_id: str, account_id: str | None) -> str:
    # Anthropic's own SDK takes its base URL without /v1, so people write it both ways.
    return base.removesuffix("/messages").removesuffix("/v1") + "/v1/messages"


def _body(model_id: str, messages: Messages, params: Mapping[str, Any]) -> dict[str, Any]:
    body: dict[str, Any] = {"model": model_id, "messages": [turn for turn in messages if turn["role"] != "system"]}
    system = [turn["content"] for turn in messages if turn["role"] == "system"]
    if system:
        body["system"] = "\n\n".join(system)
    body.update(params)
    return body


def _read(data: Any) -> Completion | None:
    if not isinstance(data, dict) or not isinstance(data.get("content"), list) or "stop_reason" not in data:
        return None
    completion = read_blocks(data["content"], string(data["stop_reason"]))
    if completion:
        add_usage(completion, data)
        if completion.finish == "refusal":
            category = string(mapping(data.get("stop_details")).get("category"))
            completion.filtered = f"refusal: {category}" if category else "refusal"
    return completion


def read_blocks(blocks: list[Any], finish: str | None) -> Completion | None:
    """Read a reply's content blocks, skipping unknown types. None if one is malformed."""
    texts, thoughts, refused = [], [], False
    for block in blocks:
        block_type = mapping(block).get("type")
        if block_type == "text" and isinstance(block.get("text"), str):
            texts.append(block["text"])
        elif block_type == "thinking":
            thoughts += _thoughts(block.get("thinking"))
        elif block_type == "refusal":
            refused = True
        elif block_type in (None, "text"):
            return None
    return Completion("".join(texts), "\n".join(thoughts) or None, finish, refused=refused)


def _thoughts(thinking: object) -> list[str]:
    """A thinking block holds a string, or a list of text blocks."""
    parts = [thinking]
    if isinstance(thinking, list):
        parts = [mapping(part).get("text") for part in thinking]
    return [part for part in parts if isinstance(part, str)]


class _EventReader:
    """Only `message_stop` marks a whole stream."""

    def __init__(self) -> None:
        self.finished = False
        self._text, self._thinking = TextBuffer(), TextBuffer()
        self._has_thought = False
        self._message: dict[str, Any] = {"stop_reason": None}
        self._usage: dict[str, Any] = {}

    def add(self, event: dict[str, Any]) -> int:
        match event.get("type"):
            case "content_block_delta":
                return self._add_text(mapping(event.get("delta")))
            case "content_block_start":
                return self._start_block(mapping(event.get("content_block")))
            case "message_start":
                message = mapping(event.get("message"))
                self._message["model"] = message.get("model")
                self._usage = {**mapping(message.get("usage")), "output_tokens": None}  # so far a token or two
            case "message_delta":
                delta = mapping(event.get("delta"))
                self._message |= {name: delta[name] for name in ("stop_reason", "stop_details") if delta.get(name)}
                self._usage |= {name: count for name, count in mapping(event.get("usage")).items() if count}
            case "message_stop":
                self.finished = True
        return 0

    def reply(self, closed: bool) -> Any:
        if not self.finished:
            return None
        thinking = {"type": "thinking", "thinking": self._thinking.joined()}
        text = {"type": "text", "text": self._text.joined()}
        return {**self._message, "content": [thinking, text], "usage": self._usage}

    def _start_block(self, block: dict[str, Any]) -> int:
        if block.get("type") == "thinking":
            if self._has_thought:
                self._thinking.add("\n")
            self._has_thought = True
        return self._add_text(block)

    def _add_text(self, piece: dict[str, Any]) -> int:
        return self._text.add(piece.get("text")) + self._thinking.add(piece.get("thinking"))


DIALECT = Dialect(
    name="anthropic",
    path=_path,
    body=_body,
    read=_read,
    lists_models=True,
    key_header="x-api-key",
    key_prefix="",
    headers={"anthropic-version": "2023-06-01"},
    stream=StreamForm(reader=_EventReader),
    batch=BATCH_FORM,
)
