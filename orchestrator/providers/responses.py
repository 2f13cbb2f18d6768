"""OpenAI's Responses API."""

from collections.abc import Mapping
from typing import Any

from orchestrator.model.dialect import Completion, Dialect, Messages, StreamForm
from orchestrator.providers.fields import mapping, objects, string
from orchestrator.providers.finishes import is_filter, is_truncation
from orchestrator.providers.openai_batches import batch_form
from orchestrator.providers.text_buffer import TextBuffer
from orchestrator.providers.usage import add_usage


def _path(base: str, model_id: str, account_id: str | None) -> str:
    return base.removesuffix("/chat/completions").removesuffix("/responses") + "/responses"


def _body(model_id: str, messages: Messages, params: Mapping[str, Any]) -> dict[str, Any]:
    """Parameters of chat completions get their names here, so that one sweep can serve both APIs."""
    body: dict[str, Any] = {"model": model_id, "input": messages, "store": False, **params}
    for name in ("max_tokens", "max_completion_tokens"):
        if name in body:
            body.setdefault("max_output_tokens", body.pop(name))
    if "reasoning_effort" in body:
        body["reasoning"] = {"effort": body.pop("reasoning_effort"), **mapping(body.get("reasoning"))}
    if "verbosity" in body:
        body["text"] = {"verbosity": body.pop("verbosity"), **mapping(body.get("text"))}
    if "response_format" in body:
        form = dict(mapping(body.pop("response_format")))
        form.update(mapping(form.pop("json_schema", None)))
        body["text"] = {"format": form, **mapping(body.get("text"))}
    return body


def _read(data: Any) -> Completion | None:
    if not isinstance(data, dict) or not isinstance(data.get("output"), list):
        return None
    finish = _finish(data)
    if finish is None:
        return None
    texts, thoughts, refused = [], [], False
    for item in objects(data["output"]):
        parts = objects(item.get("content"))
        if item.get("type") == "reasoning":
            thoughts += [part["text"] for part in parts or objects(item.get("summary")) if string(part.get("text"))]
        elif item.get("type") == "message":
            text = "".join(part["text"] for part in parts if string(part.get("text")))
            refused = refused or any(part.get("type") == "refusal" for part in parts)
            if item.get("phase") == "commentary":  # said on the way to the answer
                thoughts.append(text)
            else:
                texts.append(text)
    completion = Completion("\n".join(texts), "\n".join(thoughts) or None, finish, refused=refused)
    add_usage(completion, data)
    return completion


def _finish(response: dict[str, Any]) -> str | None:
    """The finish reason. None if the response failed, is still running, or stopped for a cause not the model's."""
    status = response.get("status")
    if status == "completed":
        return "completed"
    reason = string(mapping(response.get("incomplete_details")).get("reason")) or "max_output_tokens"
    if status == "incomplete" and (is_truncation(reason) or is_filter(reason)):
        return reason
    return None


class _EventReader:
    """The last event holds the whole response. Some servers leave its text out, so the pieces are kept too."""

    def __init__(self) -> None:
        self.finished = False
        self._text, self._reasoning = TextBuffer(), TextBuffer()
        self._response: dict[str, Any] = {}

    def add(self, event: dict[str, Any]) -> int:
        match event.get("type"):
            case "response.output_text.delta":
                return self._text.add(event.get("delta"))
            case "response.reasoning_text.delta" | "response.reasoning_summary_text.delta":
                return self._reasoning.add(event.get("delta"))
            case "response.completed" | "response.incomplete" | "response.failed" as kind:
                self._response = {"status": kind.removeprefix("response."), **mapping(event.get("response"))}
                self.finished = True
        return 0

    def reply(self, closed: bool) -> Any:
        if not self.finished:
            return None
        output = objects(self._response.get("output"))
        for kind, pieces in (("reasoning", self._reasoning), ("message", self._text)):
            if not any(item.get("type") == kind for item in output):
                output.append({"type": kind, "content": [{"text": pieces.joined()}]})
        return {**self._response, "output": output}


DIALECT = Dialect(
    name="responses",
    path=_path,
    body=_body,
    read=_read,
    lists_models=True,
    stream=StreamForm(reader=_EventReader),
    batch=batch_form("/responses"),
)
