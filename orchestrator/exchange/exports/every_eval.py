"""A sweep's accuracies as records of Every Eval Ever, one for each model and data set."""

import hashlib
import re
import time
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

import orjson

from orchestrator.analysis import rows
from orchestrator.analysis.design import Setup, design
from orchestrator.analysis.results import Results
from orchestrator.exchange.privacy import without_folders
from orchestrator.sweeps.private_params import public_params
from orchestrator.units import grouped

SCHEMA_VERSION = "0.3.0"
_NAME_CHARACTERS = 100
_ACCURACY = {
    "metric_id": "accuracy",
    "metric_name": "Accuracy",
    "metric_kind": "accuracy",
    "metric_unit": "proportion",
    "lower_is_better": False,
    "score_type": "continuous",
    "min_score": 0,
    "max_score": 1,
}
Json = dict[str, Any]


@dataclass(frozen=True)
class Publisher:
    organization: str = "unknown"
    relationship: str = "other"  # to the model's maker


@dataclass(frozen=True)
class EvalRecord:
    path: PurePosixPath  # where their data store keeps it
    content: Json


def eval_records(results: Results, publisher: Publisher, cautions: list[str]) -> list[EvalRecord]:
    setups = {(setup.model, setup.strategy): _asked(results, setup) for setup in design(results).setups}
    hashes = {source.name: source.content_hash for source in results.sources()}
    scored = [cell for cell in results.accuracy() if cell.accuracy is not None and (cell.all_k or cell.k is not None)]
    now = str(time.time())
    source = {
        "source_name": results.sweep.name,
        "source_type": "evaluation_run",
        "source_organization_name": publisher.organization,
        "evaluator_relationship": publisher.relationship,
        "additional_details": _texts(seed=results.sweep.seed, cautions=cautions),
    }
    records = []
    for (dataset, model), cells in grouped(scored, lambda cell: (cell.dataset, cell.model)).items():
        model_info = _model_info(results, model)
        content = {
            "schema_version": SCHEMA_VERSION,
            "evaluation_id": f"{dataset}/{model_info['id']}/{now}",
            "retrieved_timestamp": now,
            "source_metadata": source,
            "eval_library": {"name": "infersweep", "version": results.sweep.version or "unknown"},
            "model_info": model_info,
            "evaluation_results": [
                _result(cell, setups[model, cell.strategy], hashes.get(dataset, "")) for cell in cells
            ],
        }
        records.append(EvalRecord(_path(results.sweep.name, dataset, model, model_info["id"]), content))
    return records


def _asked(results: Results, setup: Setup) -> Json:
    caps = design(results).job_bounds[setup.id]
    return {
        "style": setup.style,
        "params": public_params(setup.params),
        "max_tokens": caps.most_max_tokens if caps.least_max_tokens > 0 else None,
    }


def _model_info(results: Results, model: str) -> Json:
    """Whether a model's weights are open, or who runs its server, is not for us to guess."""
    served = {row.provider_model for row in results.served_by() if row.model == model and row.provider_model}
    ids = sorted(map(without_folders, served))  # a local model's id is the path of its file
    details = _texts(deployment_type="unknown", model_availability="unknown", provider_ids=ids)
    return {"name": model, "id": ids[0] if len(ids) == 1 else model, "additional_details": details}


def _result(cell: rows.Accuracy, setup: Json, content_hash: str) -> Json:
    name = f"{cell.dataset}/{cell.strategy}"
    if not cell.all_k:
        name += f"/k={cell.k}"
    counts = _texts(
        k="all" if cell.all_k else str(cell.k), replies=cell.done, clusters=cell.clusters, no_answer=cell.no_answer
    )
    coverage = _texts(failed=cell.failed, unfinished=cell.unfinished, partial=cell.partial)
    return {
        "evaluation_result_id": name,
        "evaluation_name": name,
        "source_data": {
            "dataset_name": cell.dataset,
            "source_type": "other",
            "additional_details": {"content_hash": content_hash},
        },
        "metric_config": _ACCURACY,
        "score_details": {"score": cell.accuracy, "details": counts | coverage, "uncertainty": _uncertainty(cell)},
        "generation_config": {
            "generation_args": _generation_args(setup),
            "additional_details": _texts(strategy=cell.strategy, style=setup["style"], params=setup["params"]),
        },
    }


def _uncertainty(cell: rows.Accuracy) -> Json:
    found: Json = {"num_samples": cell.samples}
    if cell.se is not None:
        found["standard_error"] = {"value": cell.se, "method": "clustered"}
    if cell.ci_low is not None:
        method = "Wilson, on the effective sample size"
        bounds = {"lower": cell.ci_low, "upper": cell.ci_high}
        found["confidence_interval"] = bounds | {"confidence_level": 0.95, "method": method}
    return found


def _generation_args(setup: Json) -> Json:
    sent = setup["params"] | {"max_tokens": setup["max_tokens"]}
    names = ("temperature", "top_p", "top_k", "max_tokens")
    return {name: sent[name] for name in names if type(sent.get(name)) in (int, float)}


def _texts(**details: object) -> dict[str, str]:
    """The schema takes further details only as strings."""
    return {name: value if isinstance(value, str) else orjson.dumps(value).decode() for name, value in details.items()}


def _path(sweep: str, dataset: str, model: str, model_id: str) -> PurePosixPath:
    """A record's path, which is the same at each export, so that a later one replaces an earlier."""
    developer, _, name = model_id.rpartition("/")
    folders = [re.sub(r"[^\w.-]", "_", part).strip(".")[:_NAME_CHARACTERS] for part in (dataset, developer, name)]
    digest = hashlib.blake2b(orjson.dumps([sweep, dataset, model]), digest_size=16).digest()
    return PurePosixPath("data", *(folder or "unknown" for folder in folders), f"{UUID(bytes=digest, version=4)}.json")
