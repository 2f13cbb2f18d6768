"""The three ways of asking: where a request goes, how the key travels, and the form of the body."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

Messages = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Dialect:
    path: Callable[[str, str, str | None], str]  # from the base URL's path, the model id and the account id
    body: Callable[[str, Messages], dict[str, Any]]
    key_header: str = "Authorization"
    key_prefix: str = "Bearer "
    headers: tuple[tuple[str, str], ...] = ()


def _openai_path(base: str, model_id: str, account_id: str | None) -> str:
    return base.removesuffix("/chat/completions") + "/chat/completions"


def _openai_body(model_id: str, messages: Messages) -> dict[str, Any]:
    return {"model": model_id, "messages": messages}


def _anthropic_path(base: str, model_id: str, account_id: str | None) -> str:
    # Anthropic's own SDK takes its base URL without /v1, so people write it both ways.
    return base.removesuffix("/messages").removesuffix("/v1") + "/v1/messages"


def _anthropic_body(model_id: str, messages: Messages) -> dict[str, Any]:
    body: dict[str, Any] = {"model": model_id, "messages": [turn for turn in messages if turn["role"] != "system"]}
    if system := [turn["content"] for turn in messages if turn["role"] == "system"]:
        body["system"] = "\n\n".join(system)
    return body


def _cloudflare_path(base: str, model_id: str, account_id: str | None) -> str:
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


def _cloudflare_body(model_id: str, messages: Messages) -> dict[str, Any]:
    return {"messages": messages}


DIALECTS = {
    "openai": Dialect(_openai_path, _openai_body),
    "anthropic": Dialect(_anthropic_path, _anthropic_body, "x-api-key", "", (("anthropic-version", "2023-06-01"),)),
    "cloudflare": Dialect(_cloudflare_path, _cloudflare_body),
}
