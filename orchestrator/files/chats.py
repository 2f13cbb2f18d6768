"""A chat in a cell of a file: a list of turns, or JSON that spells one."""

from typing import Any

from orchestrator.files.json_values import json_cell

_ROLES = {"human": "user", "gpt": "assistant"}  # as ShareGPT names them


def turns_in(value: Any) -> list[tuple[str, Any]] | None:
    """Each turn's role and content. None for a value that is no chat."""
    if isinstance(value, str):
        if not value.startswith("["):
            return None
        try:
            value = json_cell(value)
        except ValueError:
            return None
    if not isinstance(value, list) or not value:
        return None
    turns = []
    for turn in value:
        role = turn.get("role", turn.get("from")) if isinstance(turn, dict) else None
        if not isinstance(role, str):
            return None
        turns.append((_ROLES.get(role, role), turn.get("content", turn.get("value")) or ""))
    return turns


def text_of(content: Any) -> str:
    """The text of a turn's content, without any image or sound."""
    if isinstance(content, list):
        return "\n".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    return str(content)


def is_all_text(content: Any) -> bool:
    if isinstance(content, list):
        return all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in content)
    return isinstance(content, str)


def messages_in(value: Any) -> list[dict[str, str]] | None:
    """A chat's messages as OpenAI's API takes them. None for a value that is no chat."""
    turns = turns_in(value)
    if turns is None:
        return None
    return [{"role": role, "content": text_of(content)} for role, content in turns]
