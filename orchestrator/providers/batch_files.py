"""The lines of OpenAI's batch files for chat completions, which `vllm run-batch` reads and writes too."""

from collections.abc import Mapping
from typing import Any

from orchestrator.model.dialect import Completion, Messages
from orchestrator.providers.fields import MAX_NAME_CHARS, mapping, storable, string
from orchestrator.providers.finishes import is_server_fault, read_finish
from orchestrator.providers.openai import DIALECT


def request_line(custom_id: str, model_id: str, messages: Messages, params: Mapping[str, Any]) -> dict[str, Any]:
    body = DIALECT.body(model_id, messages, params)
    return {"custom_id": custom_id, "method": "POST", "url": "/v1/chat/completions", "body": body}


def completion_in(line: Mapping[str, Any], max_tokens: int) -> Completion | None:
    """The answer in a line of output, ready to store. None where the request failed. A `max_tokens` of 0 is none."""
    response = mapping(line.get("response"))
    body = mapping(response.get("body"))
    if line.get("error") or body.get("error") or response.get("status_code", 200) != 200:
        return None
    completion = DIALECT.read(body)
    if completion is None:
        return None
    read_finish(completion, max_tokens)
    if is_server_fault(completion):
        return None
    completion.text = storable(completion.text)
    completion.reasoning = completion.reasoning and storable(completion.reasoning)
    completion.finish = _name(completion.finish)
    completion.served_model = _name(completion.served_model)
    completion.filtered = _name(completion.filtered)
    return completion


def error_in(line: Mapping[str, Any]) -> str:
    """Why a line of output has no answer. vLLM gives a string, or an object with another inside."""
    error = line.get("error") or mapping(mapping(line.get("response")).get("body")).get("error")
    error = mapping(error).get("error", error)
    return _name(mapping(error).get("message", error)) or "the line holds no answer"


def _name(value: object) -> str | None:
    text = string(value)
    return text and storable(text[:MAX_NAME_CHARS])
