"""A prompt with the reply that it should get, as a row to train on."""

from collections.abc import Sequence
from typing import Any

from orchestrator.model.kind import KINDS
from orchestrator.model.sample import Sample
from orchestrator.prompts.strategy import Message

_TRUSTED_VERDICTS = ("proved", "unchecked")


def right_reply(sample: Sample, style: str) -> str | None:
    """A right reply in this style, or None where we know none."""
    if sample.verdict not in _TRUSTED_VERDICTS or style == "pot":
        return None
    if style == "cot" and not sample.proof:
        return None
    if style == "direct":
        return sample.truth
    steps = KINDS[sample.kind].working(sample) if sample.chain else []
    return "\n".join(filter(None, [*(steps or [sample.proof]), f"Final answer: {sample.truth}"]))


def training_row(dataset: str, sample: Sample, style: str, prompt: Sequence[Message]) -> dict[str, Any] | None:
    reply = right_reply(sample, style)
    if reply is None:
        return None
    return {
        "messages": [*prompt, {"role": "assistant", "content": reply}],
        "label": sample.expected,
        "proof": sample.proof or None,
        "style": style,
        "dataset": dataset,
        "sample_id": sample.sample_id,
        "k": sample.k,
        "kind": sample.kind,
        "verdict": sample.verdict,
        "facets": dict(sample.facets),
    }
