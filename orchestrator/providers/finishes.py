"""How a reply ended, and whether it is the model's answer at all. Dialects share the finish reasons."""

from typing import Literal

from orchestrator.model.dialect import Completion

CutBy = Literal["max_tokens", "output_limit", "context"]

_OUT_OF_CONTEXT = frozenset({"model_length", "model_context_window_exceeded"})
_TRUNCATED = _OUT_OF_CONTEXT | {"length", "max_tokens", "max_output_tokens", "reasoning_deadline_exceeded"}
_FILTERED = frozenset(
    {
        *("content_filter", "content_filtered", "refusal", "sensitive", "guardrail_intervened"),
        *("safety", "recitation", "blocklist", "prohibited_content", "spii"),  # Gemini's
    }
)
_BROKEN_OFF = frozenset(
    {"error", "abort", "aborted", "insufficient_system_resource", "network_error", "schema_enforcement_failed"}
)
_NEAR_THE_CAP = 0.95  # servers count a few tokens of their own against it
_SPECIAL_TOKENS = 2


def is_truncation(finish: str | None) -> bool:
    return _word(finish) in _TRUNCATED


def is_filter(finish: str | None) -> bool:
    return _word(finish) in _FILTERED


def filter_message(reason: str) -> str:
    return f"The provider's filter stopped this call ({reason})."


def is_server_fault(completion: Completion) -> bool:
    """Whether the server broke off, or sent nothing in place of a reply. Asking again may well bring one."""
    if _word(completion.finish) in _BROKEN_OFF:
        return True
    if completion.truncated or completion.refused or completion.filtered or completion.text.strip():
        return False
    has_written = completion.output_tokens or completion.reasoning
    return not (has_written and completion.finish)


def read_finish(completion: Completion, max_tokens: object) -> None:
    """Sets `truncated` and `filtered` from the finish reason and the reply's length."""
    finish, written = completion.finish, completion.output_tokens
    if is_filter(finish):
        completion.filtered = completion.filtered or finish
    elif is_truncation(finish):
        completion.truncated = True
    elif written and isinstance(max_tokens, int) and not (completion.truncated or completion.refused):
        if finish:
            # Some servers say "stop" at the cap. Some leave reasoning out of the cap, so a larger count proves nothing.
            without_reasoning = written - (completion.reasoning_tokens or 0)
            completion.truncated = max_tokens > 0 and max_tokens in (written, without_reasoning)
        else:
            completion.truncated = 0 < max_tokens <= written


def what_cut(completion: Completion, max_tokens: int | None) -> CutBy:
    """What ended a truncated reply. One that stopped well short of our cap met a limit of the server's."""
    if _word(completion.finish) in _OUT_OF_CONTEXT:
        return "context"
    written = completion.output_tokens
    if not written or (max_tokens and written >= _NEAR_THE_CAP * max_tokens):
        return "max_tokens"
    if _is_round(written):
        # With no cap of ours this is the server's default, which a cap would lift.
        return "output_limit" if max_tokens else "max_tokens"
    if max_tokens or _is_round(written + (completion.input_tokens or 0)):
        return "context"
    return "max_tokens"


def _word(finish: str | None) -> str:
    return (finish or "").lower().partition(":")[0]  # Gemini adds its reason after a colon


def _is_round(tokens: int) -> bool:
    for unit in (512, 500):
        nearest = round(tokens / unit) * unit
        if nearest and abs(tokens - nearest) <= _SPECIAL_TOKENS:
            return True
    return False
