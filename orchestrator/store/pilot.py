"""What a whole sweep would take, projected from the replies that it has so far."""

import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from orchestrator.store.database import Connection
from orchestrator.store.queries import load_queries
from orchestrator.sweeps.estimates import Load, estimate_seconds
from orchestrator.sweeps.previews import PromptLengths, preview_prompts
from orchestrator.sweeps.stored_jobs import CellMeans, StoredJobs
from orchestrator.sweeps.sweep import Sweep

_SQL = load_queries(Path(__file__).with_suffix(".sql"))
_MEASURES = ("input_tokens", "output_tokens", "latency_s", "cost_usd")  # in the order of a Load's


@dataclass(frozen=True)
class ModelProjection:
    """A figure is None unless every cell of the model has replies that give it."""

    model: str
    jobs: int
    replies: int
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    truncated_share: float | None


@dataclass(frozen=True)
class Projection:
    models: list[ModelProjection]
    cost_usd: float | None
    seconds: float | None
    warnings: list[str]


def measure_cells(db: Connection, name: str) -> list[CellMeans]:
    return [CellMeans(**row) for row in db.execute(_SQL["cell_means"], {"name": name})]


def project(db: Connection, sweep: Sweep) -> Projection:
    cells = measure_cells(db, sweep.spec.name)
    loads, warnings = _loads(sweep, cells)
    models, timed = [], {}
    for model, load in loads.items():
        own = [cell for cell in cells if cell.model == model and cell.replies]
        replies = sum(cell.replies for cell in own)
        known = {name for name in _MEASURES if load and all(getattr(cell, name) is not None for cell in own)}
        load = load or Load(sweep.jobs_of(model))
        models.append(
            ModelProjection(
                model=model,
                jobs=round(load.jobs),
                replies=replies,
                input_tokens=round(load.input_tokens) if "input_tokens" in known else None,
                output_tokens=round(load.output_tokens) if "output_tokens" in known else None,
                cost_usd=load.usd if "cost_usd" in known else None,
                truncated_share=sum(cell.truncated for cell in own) / replies if replies else None,
            )
        )
        if "latency_s" in known:
            timed[model] = load
    costs = [model.cost_usd for model in models if model.cost_usd is not None]
    return Projection(
        models,
        cost_usd=sum(costs) if len(costs) == len(models) else None,
        seconds=estimate_seconds(sweep, timed) if len(timed) == len(models) else None,
        warnings=warnings,
    )


def _loads(sweep: Sweep, cells: list[CellMeans]) -> tuple[dict[str, Load | None], list[str]]:
    """Each model's projected load, or None where it lacks replies, and the warnings."""
    models = [spec.name for spec in sweep.spec.models]
    if not sweep.spec.until:
        return {model: _of_every_cell(sweep, model, cells, 1) for model in models}, []
    from orchestrator.sweeps import outlook  # slow: it brings NumPy

    if not sweep.finds_horizons:
        likely, _ = outlook.outlook_of_rule(sweep)
        low, high = likely.likely_calls_low, likely.likely_calls_high
        share = math.sqrt(low * high) / sweep.job_count
        warning = f"That is for the middle of the {low:,} to {high:,} calls that `until` is likely to take."
        return {model: _of_every_cell(sweep, model, cells, share) for model in models}, [warning]
    settled = Counter({(cell.model, cell.dataset, cell.strategy, cell.k): cell.replies for cell in cells})
    lengths = PromptLengths(preview_prompts(sweep, 1))
    estimates = outlook.search_estimates(sweep, lengths, StoredJobs(settled, measured=cells))
    loads: dict[str, Load | None] = dict.fromkeys(models)
    for model in models:
        own = [each for each in estimates if each.model == model]
        if all(each.replies for each in own):
            loads[model] = sum((each.kept + each.rest[1] for each in own), Load())
    return loads, outlook.outlook_of_searches(sweep, estimates)[1]


def _of_every_cell(sweep: Sweep, model: str, cells: list[CellMeans], share: float) -> Load | None:
    samples = {(data.name, k): count for data in sweep.datasets for k, count in data.counts.items()}
    own = [cell for cell in cells if cell.model == model and cell.replies]
    if len(own) < len(samples) * len(sweep.setups_of[model]):
        return None
    load = Load()
    for cell in own:
        jobs = samples[cell.dataset, cell.k] * sweep.repeats_of[cell.strategy] * share
        load += Load(1, *(getattr(cell, name) or 0 for name in _MEASURES)) * jobs
    return load
