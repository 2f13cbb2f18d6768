"""Where Transformers' server departs from OpenAI's API, and would give a wrong result without saying so."""

import json
from collections.abc import Mapping
from typing import Any

from orchestrator.providers.own_terms import in_own_terms
from orchestrator.providers.presets import LOCAL
from workers.providers.outcomes import Reply

_OF_GENERATION = ("top_k", "min_p", "repetition_penalty")


def params_for(params: Mapping[str, Any], context: int | None) -> dict[str, Any]:
    sent = in_own_terms(dict(params), LOCAL)
    generation = {name: sent.pop(name) for name in _OF_GENERATION if name in sent}
    if sent.get("temperature"):
        generation["do_sample"] = True  # or it ignores the temperature, unless the checkpoint's own settings sample
    cap = sent.get("max_tokens")
    if context and (not cap or cap >= context):
        # With no cap it stops at 1,024 tokens, and with one it writes on past the context.
        sent.pop("max_tokens", None)
        generation |= {"max_new_tokens": None, "max_length": context}
    if generation:
        sent["generation_config"] = json.dumps(generation)
    return sent


def mark_if_cut(reply: Reply, context: int | None) -> None:
    """It says that a reply which filled the context has finished."""
    if context and (reply.input_tokens or 0) + (reply.output_tokens or 0) >= context:
        reply.truncated, reply.cut_by = True, "context"
