"""Cloudflare Workers AI's native API."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from orchestrator.model.dialect import Completion, Dialect, Messages, StreamForm
from orchestrator.providers.fields import as_text, first, mapping
from orchestrator.providers.openai import ChunkReader, read_choice
from orchestrator.providers.text_buffer import TextBuffer
from orchestrator.providers.usage import add_usage


def _path(base: str, model_id: str, account_id: str | None) -> str:
    model = quote(model_id.strip("/"), safe="@/:")
    if ".." in model.split("/"):
        raise ValueError("a Cloudflare model id cannot hold '..'")
    if base.endswith("/workers-ai"):  # AI Gateway has no /run
        return f"{base}/{model}"
    root = re.sub(r"(?<=/ai)/v1$|/run$", "", base)
    if re.search(r"/accounts/[^/]+$", root):
        root += "/ai"
    elif account_id and not root.endswith("/ai"):
        root = f"{root.removesuffix('/accounts')}/accounts/{quote(account_id, safe='')}/ai"
    return f"{root}/run/{model}"


def _body(model_id: str, messages: Messages, params: Mapping[str, Any]) -> dict[str, Any]:
    return {"messages": messages, **params}


def _read(data: Any) -> Completion | None:
    """The result holds OpenAI's `choices`, a `response` of its own, or both."""
    result = mapping(mapping(data).get("result"))
    completion = read_choice(first(result.get("choices")))
    has_text = completion is not None and completion.text != ""
    if not has_text and result.get("response") is not None:
        finish = completion.finish if completion else None
        completion = Completion(as_text(result["response"]), finish=finish)
    elif completion is None and "response" in result:
        completion = Completion("")
    if completion:
        add_usage(completion, result)
    return completion


class _EventReader:
    """Events hold a `response` or are OpenAI's chunks. The older models give no finish reason, only [DONE]."""

    def __init__(self) -> None:
        self.finished = False
        self._chunks = ChunkReader()
        self._response: TextBuffer | None = None

    def add(self, event: dict[str, Any]) -> int:
        kept = self._chunks.add(event)
        self.finished = self._chunks.finished
        if "response" in event and "type" not in event:  # an event of Responses has both
            self._response = self._response or TextBuffer()
            if event["response"] is not None:
                kept = max(kept, self._response.add(as_text(event["response"])))
        return kept

    def reply(self, closed: bool) -> Any:
        result = self._chunks.so_far()
        if first(result["choices"]).get("error"):
            return result
        if self._response:
            result["response"] = self._response.joined()
        has_content = self._response or any(result["choices"][0]["message"].values())
        return {"result": result} if self.finished or (closed and has_content) else None


DIALECT = Dialect(name="cloudflare", path=_path, body=_body, read=_read, stream=StreamForm(reader=_EventReader))
