"""The context size to ask for, where a server sets it call by call."""

import math

from orchestrator.model.dialect import Messages

UNCAPPED_REPLY_TOKENS = 16_384  # the context has to end somewhere, and a cap says that we ended it

_STEP_TOKENS = 4096
_TEMPLATE_TOKENS = 512
_BYTES_PER_TOKEN = 2  # made-up names take more tokens than prose


class ContextSizes:
    """Each change makes Ollama load the model again, so a model's context only grows, and by half at least."""

    def __init__(self) -> None:
        self._sizes: dict[str, int] = {}

    def size_for(self, model_id: str, messages: Messages, max_tokens: int) -> int:
        prompt_tokens = sum(len(message["content"].encode()) for message in messages) // _BYTES_PER_TOKEN
        needed = prompt_tokens + _TEMPLATE_TOKENS + max_tokens
        size = self._sizes.get(model_id, 0)
        if size < needed:
            size = self._sizes[model_id] = _STEP_TOKENS * math.ceil(max(needed, 1.5 * size) / _STEP_TOKENS)
        return size

    def forget(self, model_id: str) -> None:
        """Start again after an overflow, since the size may have been more than the server's memory holds."""
        self._sizes.pop(model_id, None)
