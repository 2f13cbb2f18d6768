"""Format adherence: how close a reply's wording is to the ground-truth sentence. It says nothing of truth."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

from orchestrator.errors import InputError, suggestion
from orchestrator.reading.thinking import without_thinking

METRICS = ("sbert", "sts_roberta", "rouge2")
DEFAULT_MODELS = {"sbert": "Xenova/all-MiniLM-L6-v2", "sts_roberta": "sentence-transformers/stsb-roberta-base-v2"}

_ROUGE_WORD = re.compile(r"[a-z0-9]+")


class Metric(Protocol):
    def measure(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """A value for each (reply, truth)."""


def load_metric(name: str, model: str | None = None) -> Metric:
    """A metric by name. `model` is a Hub name or a folder. Raises ServiceError if it cannot be loaded."""
    if name not in METRICS:
        raise InputError(f"'{name}' is not a metric.{suggestion(name, METRICS)} Choose from {', '.join(METRICS)}.")
    if name == "rouge2":
        return Rouge2()
    from orchestrator.scoring.embeddings import CosineSimilarity
    from orchestrator.scoring.encoder import load_encoder

    return CosineSimilarity(load_encoder(model or DEFAULT_MODELS[name]))


class Rouge2:
    """The share of the truth's word pairs that the reply holds, as rouge-score counts them without stemming."""

    def measure(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return [_recall(without_thinking(reply), truth) for reply, truth in pairs]


def _recall(reply: str, truth: str) -> float:
    wanted = Counter(pairwise(_ROUGE_WORD.findall(truth.lower())))
    words = (match[0] for match in _ROUGE_WORD.finditer(reply.lower()))
    given = Counter(pair for pair in pairwise(words) if pair in wanted)
    return (wanted & given).total() / max(wanted.total(), 1)
