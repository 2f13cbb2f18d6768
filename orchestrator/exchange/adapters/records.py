"""A sample as another tool carries it: all that is needed to ask it, to score a reply, and to import the tool's log."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import orjson

from orchestrator.errors import InputError
from orchestrator.model.kind import Target
from orchestrator.model.sample import Dataset
from orchestrator.model.twins import is_twin
from orchestrator.prompts.strategy import as_text, load_without_sandbox
from orchestrator.scoring.judge import Judgement, Scorer
from orchestrator.version import VERSION

_MARK = "infersweep"  # the field by which a log's record is known for ours. It holds the release.
_TEXTS = ("sample_id", "story", "question", "expected", "truth", "kind", "verdict")
_SCORER = Scorer()

Record = Mapping[str, Any]


def records(datasets: Iterable[Dataset], strategy: str) -> Iterator[dict[str, Any]]:
    """Flat, and with mappings as JSON text, since the tools keep them in tables."""
    asking = load_without_sandbox(strategy)
    for dataset in datasets:
        render = asking.renderer(dataset)
        for sample in (sample for k in dataset.counts for sample in dataset.samples(k)):
            if is_twin(sample.facets):
                raise InputError("Another tool would count twins towards its accuracy. Leave `twins` out.")
            yield {
                _MARK: VERSION,
                "dataset": dataset.name,
                "strategy": strategy,
                "prompt": as_text(render(sample)),
                "k": sample.k,
                **{name: getattr(sample, name) for name in _TEXTS},
                "cluster": sample.cluster or sample.template or sample.pair_id or "",
                "given": orjson.dumps(dict(sample.given)).decode(),
                "facets": orjson.dumps(dict(sample.facets)).decode(),
            }


def target_of(record: Record) -> Target:
    return Target(record["kind"], record["expected"], orjson.loads(record["given"]))


def judge(record: Record, reply: str, *, truncated: bool = False) -> Judgement:
    return _SCORER.reply(target_of(record), reply, truncated=truncated)


def is_ours(record: Record | None) -> bool:
    return _MARK in (record or {})


def as_question(record: Record) -> dict[str, Any]:
    """The cells of a row of `dataset sample`, which is read back as the sample that it was."""
    cells = {name: record.get(name) for name in (*_TEXTS, "k", "cluster", "given", "facets")}
    return {name: str(value) for name, value in cells.items() if value not in (None, "")}
