"""Token counts, where no tokenizer or reply is at hand."""

from collections.abc import Iterable, Mapping
from typing import Any

UNCAPPED_OUTPUT_TOKENS = 1024  # assumed of a reply whose length nothing limits
TYPICAL_OUTPUT_TOKENS = {"direct": 15, "cot": 250, "pot": 250, "free": 250}  # by style
_TOKENS_PER_MESSAGE = 8  # the chat template's own

Messages = Iterable[Mapping[str, Any]]


def likely_tokens(text: str) -> int:
    return len(text) // 4 + 1


def prompt_chars(messages: Messages) -> int:
    return sum(len(message["content"]) for message in messages)


def likely_input_tokens(messages: Messages) -> int:
    return sum(likely_tokens(message["content"]) + _TOKENS_PER_MESSAGE for message in messages)


def ample_input_tokens(messages: Messages) -> int:
    """An estimate on the high side, for limits that must not be exceeded."""
    return sum(len(message["content"].encode()) // 3 + _TOKENS_PER_MESSAGE for message in messages)
