"""What a reply says of its tokens, cost, time and server. Gateways mix the dialects' fields, so all are read."""

from typing import Any

from orchestrator.model.dialect import Completion
from orchestrator.providers.fields import amount, mapping, token_count

_CACHE_FIELDS = frozenset(
    {
        "prompt_tokens_details",
        "input_tokens_details",
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
        "prompt_cache_hit_tokens",
        "cached_tokens",
    }
)


def add_usage(completion: Completion, data: dict[str, Any]) -> None:
    completion.served_model = data.get("model")
    usage = mapping(data.get("usage"))
    if "input_tokens" in usage and "prompt_tokens" not in usage:
        input_tokens, output_tokens, reasoning_tokens = _anthropic_counts(usage)
        details = usage.get("input_tokens_details")
    else:
        input_tokens, output_tokens, reasoning_tokens = _openai_counts(usage)
        details = usage.get("prompt_tokens_details")
    if not _CACHE_FIELDS.isdisjoint(usage):
        input_tokens = _add_cache_counts(completion, usage, mapping(details), input_tokens)
    if reasoning_tokens and output_tokens is not None and reasoning_tokens > output_tokens:
        output_tokens += reasoning_tokens  # the server counted the output without the reasoning
    completion.input_tokens = input_tokens
    completion.output_tokens = output_tokens
    completion.reasoning_tokens = reasoning_tokens
    completion.backend = data.get("provider")
    completion.service_tier = usage.get("speed") or data.get("service_tier")
    if "cost" in usage:
        completion.cost_usd = _stated_cost(usage)
    if "timings" in data:  # llama.cpp
        timings = mapping(data["timings"])
        completion.working_ms = (amount(timings.get("prompt_ms")) or 0) + (amount(timings.get("predicted_ms")) or 0)


def _stated_cost(usage: dict[str, Any]) -> float | None:
    cost = amount(usage["cost"])
    if cost is not None and usage.get("is_byok") is True:
        # With the user's own key at the backend, OpenRouter's cost is its fee alone.
        cost += amount(mapping(usage.get("cost_details")).get("upstream_inference_cost")) or 0
    return cost


def _add_cache_counts(
    completion: Completion, usage: dict[str, Any], details: dict[str, Any], input_tokens: int | None
) -> int | None:
    """Set the tokens read from and written to the cache. Returns the whole input, of which both are parts."""
    if input_tokens is None:
        return None
    read = _first_count(
        details.get("cached_tokens"),
        usage.get("cache_read_input_tokens"),
        usage.get("prompt_cache_hit_tokens"),  # DeepSeek
        usage.get("cached_tokens"),
    )
    written = _first_count(details.get("cache_write_tokens"), usage.get("cache_creation_input_tokens"))
    if read is not None:
        completion.cached_tokens = read
        if read > input_tokens:  # so the server left them out of its count
            input_tokens += read
    if written is not None:
        completion.cache_write_tokens = min(written, input_tokens - (completion.cached_tokens or 0))
    return input_tokens


def _first_count(*values: object) -> int | None:
    for value in values:
        if value:
            return token_count(value)
    return None


def _anthropic_counts(usage: dict[str, Any]) -> tuple[int | None, int | None, int | None]:
    """Input, output and reasoning tokens. It also reads Responses, whose `input_tokens` holds the cached ones."""
    input_tokens = token_count(usage["input_tokens"])
    if input_tokens is not None:
        input_tokens += token_count(usage.get("cache_creation_input_tokens")) or 0
        input_tokens += token_count(usage.get("cache_read_input_tokens")) or 0
    details = mapping(usage.get("output_tokens_details"))
    reasoning_tokens = token_count(details.get("thinking_tokens", details.get("reasoning_tokens")))
    return input_tokens, token_count(usage.get("output_tokens")), reasoning_tokens


def _openai_counts(usage: dict[str, Any]) -> tuple[int | None, int | None, int | None]:
    input_tokens = token_count(usage.get("prompt_tokens"))
    output_tokens = token_count(usage.get("completion_tokens"))
    details = usage.get("completion_tokens_details")
    reasoning_tokens = token_count(details.get("reasoning_tokens")) if isinstance(details, dict) else None
    total = token_count(usage.get("total_tokens"))
    if input_tokens and output_tokens is not None and total and total > input_tokens + output_tokens:
        # Gemini bills its thinking but shows it only in the total.
        reasoning_tokens = reasoning_tokens or total - input_tokens - output_tokens
        output_tokens = total - input_tokens
    return input_tokens, output_tokens, reasoning_tokens
