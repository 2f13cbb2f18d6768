"""Reads the limit on tokens out of a refusal. Each server words it in its own way."""

import re

from workers.providers.outcomes import Limit

_N = r"`?(\d[\d,]{0,12})"
_CAP = r"max[_ ]?(?:completion_|output_?|new_)?tokens"
_OUTPUT_LIMIT = re.compile(
    rf"supports at most {_N} (?:completion|output) tokens"  # OpenAI
    rf"|> {_N}, which is the maximum allowed number of output"  # Anthropic
    rf"|{_CAP}\W{{0,3}}(?:must|should) be (?:less than or equal to|at most|<=) {_N}"  # Groq
    rf"|range of {_CAP} (?:is|should be) \[\d+, ?{_N}\]"  # DeepSeek, Alibaba
    rf"|maximum tokens you requested exceeds the model limit of {_N}"  # Bedrock
)
_ABOVE_THE_OUTPUT_LIMIT = re.compile(rf"{_CAP}.{{0,80}}\(inclusive\) to {_N} \(exclusive\)")  # Gemini
_CAP_TOO_LARGE = re.compile(rf"{_CAP}.{{0,60}}(?:too (?:large|high|big)|exceed|greater than|out of range)")
_ACCOUNT_LIMIT = re.compile(rf"request too large.*limit:? {_N}, requested:? {_N}")
_WINDOW = re.compile(
    rf"context[ _](?:length|window|size)(?: limit)?(?: is| of|:)? (?:only )?\(?{_N}"
    rf"|\d+ \+ \d+ > {_N}|> {_N} maximum|max_new_tokens` must be <= {_N}|max_model_len=(?:[a-z_]+=)?{_N}"
    rf"|model takes at most {_N}"  # Transformers
)
_PROMPT = re.compile(
    rf"(?<!at least )(?<![\d,]){_N} "
    r"(?:in the messages|in your prompt|input tokens|of text input|tokens from the input|`inputs`)"
    rf"|{_N} \+ \d+ > \d|prompt is too long: {_N}|request \({_N} tokens\)|prompt has {_N} tokens"
)


def stated_limit(said: str, is_overflow: bool, max_tokens: object) -> Limit | None:
    """`said` is the message in lower case. `is_overflow`: it blames the context, or the size of the request."""
    of_the_account = _ACCOUNT_LIMIT.search(said)
    if of_the_account:
        limit, requested = (int(number.replace(",", "")) for number in of_the_account.groups())
        prompt_tokens = requested - max_tokens if isinstance(max_tokens, int) else None
        return Limit("max_tokens", limit, prompt_tokens)
    window = _number(_WINDOW, said)
    if window:
        return Limit("context", window, _number(_PROMPT, said))
    most, above = _number(_OUTPUT_LIMIT, said), _number(_ABOVE_THE_OUTPUT_LIMIT, said)
    if most or above:
        return Limit("output_limit", most or (above or 1) - 1)
    if is_overflow:
        return Limit("context")
    if _CAP_TOO_LARGE.search(said):
        return Limit("output_limit")
    return None


def _number(pattern: re.Pattern[str], said: str) -> int | None:
    found = pattern.search(said)
    return int(found[found.lastindex or 1].replace(",", "")) if found else None
