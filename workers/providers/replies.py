"""Read a model's answer. The shape of the body decides how, so any account can face any server."""

import json
import re
from typing import Any

from workers.providers.outcomes import Reply
from workers.providers.payloads import first, mapping

MAX_TOKEN_COUNT = 10_000_000  # above this a count is a provider's bug, and would wreck budgets and limits

_TRUNCATED = frozenset({"length", "max_tokens", "model_length", "model_context_window_exceeded"})
_REFUSED = frozenset({"content_filter", "refusal", "safety"})
_BROKEN_OFF = frozenset({"error", "abort"})
_THINK_TAG = re.compile(r"<(/?)(?:think|thought)>")


def read_reply(data: object, max_tokens: object) -> Reply | None:
    """None where the body holds an error, or no answer in a known shape."""
    if not isinstance(data, dict) or data.get("error") or data.get("success") is False:
        return None
    result = data.get("result")
    if isinstance(result, dict):
        data = result
        reply = _from_choice(first(data.get("choices")))
        if (reply is None or not reply.text) and data.get("response") is not None:
            reply = Reply(_as_text(data["response"]), finish=reply.finish if reply else None)
        elif reply is None and "response" in data:
            reply = Reply("")
    elif "choices" in data:
        reply = _from_choice(first(data["choices"]))
    elif isinstance(data.get("content"), list) and "stop_reason" in data:
        reply = _from_blocks(data["content"], _string(data["stop_reason"]))
    else:
        return None
    if reply is None:
        return None

    if "<" in reply.text:
        _move_thinking(reply)
    _count_tokens(reply, mapping(data.get("usage")))
    reply.served_model = _string(data.get("model"))
    if reply.finish:
        finish = reply.finish.lower()
        if finish in _BROKEN_OFF:
            return None
        reply.truncated = finish in _TRUNCATED
        reply.refused = reply.refused or finish.partition(":")[0] in _REFUSED
    elif isinstance(max_tokens, int) and reply.output_tokens:
        reply.truncated = 0 < max_tokens <= reply.output_tokens
    return reply


def _from_choice(choice: dict[str, Any]) -> Reply | None:
    if choice.get("error"):
        return None
    finish = _string(choice.get("finish_reason"))
    message = choice.get("message")
    if not message or not isinstance(message, dict):
        # A filter or a spent budget can leave no message at all.
        explained = finish is not None and finish.lower().partition(":")[0] in _REFUSED | _TRUNCATED
        return Reply("", finish=finish) if explained else None
    content = message.get("content")
    if isinstance(content, list):
        if (reply := _from_blocks(content, finish)) is None:
            return None
    elif isinstance(content, dict):
        return None
    else:
        reply = Reply("" if content is None else _as_text(content), None, finish)
    reply.reasoning = _string(message.get("reasoning")) or _string(message.get("reasoning_content")) or reply.reasoning
    reply.refused = reply.refused or bool(message.get("refusal"))
    return reply


def _from_blocks(blocks: list[Any], finish: str | None) -> Reply | None:
    texts, thoughts, refused = [], [], False
    for block in blocks:
        kind = mapping(block).get("type")
        if kind == "text" and isinstance(block.get("text"), str):
            texts.append(block["text"])
        elif kind == "thinking":
            thought = block.get("thinking")
            parts = [mapping(part).get("text") for part in thought] if isinstance(thought, list) else [thought]
            thoughts += [part for part in parts if isinstance(part, str)]
        elif kind == "refusal":
            refused = True
        elif kind in (None, "text"):
            return None
    return Reply("".join(texts), "\n".join(thoughts) or None, finish, refused=refused)


def _move_thinking(reply: Reply) -> None:
    """Take <think> blocks out of the answer. A chat template may have opened one, and max_tokens may cut one off."""
    pieces = _THINK_TAG.split(reply.text)
    if len(pieces) == 1:
        return
    answer: list[str] = []
    thoughts = [reply.reasoning or ""]
    (thoughts if pieces[1] == "/" else answer).append(pieces[0])
    for slash, piece in zip(pieces[1::2], pieces[2::2], strict=True):
        (answer if slash else thoughts).append(piece)
    reply.text = "".join(answer).strip()
    reply.reasoning = "\n".join(filter(None, map(str.strip, thoughts))) or None


def _count_tokens(reply: Reply, usage: dict[str, Any]) -> None:
    if "input_tokens" in usage and "prompt_tokens" not in usage:
        given, made = _count(usage["input_tokens"]), _count(usage.get("output_tokens"))
        if given is not None:
            given += sum(_count(usage.get(f"cache_{use}_input_tokens")) or 0 for use in ("creation", "read"))
        thought = _count(mapping(usage.get("output_tokens_details")).get("thinking_tokens"))
    else:
        given, made = _count(usage.get("prompt_tokens")), _count(usage.get("completion_tokens"))
        details = usage.get("completion_tokens_details")
        thought = _count(details.get("reasoning_tokens")) if isinstance(details, dict) else None
        total = _count(usage.get("total_tokens"))
        if given and made is not None and total and total > given + made:
            # Gemini bills its thinking but shows it only in the total.
            thought, made = thought or total - given - made, total - given
    if thought and made is not None and thought > made:
        made += thought
    reply.input_tokens, reply.output_tokens, reply.reasoning_tokens = given, made, thought


def _count(value: object) -> int | None:
    if (type(value) is int or type(value) is float) and 0 <= value <= MAX_TOKEN_COUNT:
        return int(value)
    return None


def _string(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def _as_text(value: object) -> str:
    """Cloudflare hands over output that happens to be valid JSON already parsed."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
