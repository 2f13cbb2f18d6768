"""Each model's horizon, from the same views as its accuracy."""

from dataclasses import asdict, dataclass, replace

import numpy as np

from orchestrator.analysis import rows
from orchestrator.analysis.design import design
from orchestrator.analysis.results import Results, read_once
from orchestrator.analysis.truncation import truncation
from orchestrator.analysis.usage import usage
from orchestrator.errors import InputError, suggestion
from orchestrator.stats.horizon import Fit, Horizon
from orchestrator.store.horizons import Fitted, find_mixed_datasets, fit_horizons
from orchestrator.store.servers import model_of
from orchestrator.units import grouped, in_natural_order, listing

_FIT_SHOWN_WITHIN = 0.6  # of the way from the threshold to 100%; further out the curve is not meant to fit
_CURVE_POINTS = 60


@dataclass(frozen=True)
class Point:
    """One k as it was measured. `fitted` is the curve's accuracy, near the horizon only."""

    k: int
    accuracy: float
    ci_low: float | None
    ci_high: float | None
    calls: int
    fitted: float | None
    truncated: bool


@dataclass(frozen=True)
class SeriesHorizon(Horizon, rows.Series):
    chance: float
    warnings: list[str]  # `worded_horizons` in app/results.py writes them
    points: list[Point]
    curve: list[tuple[float, float]]  # k and fitted accuracy
    output_tokens: float | None = None  # with `cost_usd`, of one reply at the horizon
    cost_usd: float | None = None
    value: str | None = None  # of the facet that the horizons are split by

    def unsplit(self, facet: str) -> str:
        """Its data set's name, less the value by which a search split that."""
        return self.dataset.replace(f", {facet} {self.value}", "")


@read_once
def fits(results: Results) -> list[Fitted]:
    return fit_horizons(results.db, results.sweep.id, map(vars, results.accuracy()))


@read_once
def horizons(results: Results) -> list[SeriesHorizon]:
    """A horizon for each model, data set and strategy that has an answer at a k of 1 or more."""
    return [_horizon(results, each, results.accuracy()) for each in fits(results)]


@read_once
def horizons_apart(results: Results) -> list[SeriesHorizon]:
    """A horizon for each server of a model whose servers differ."""
    cells = results.accuracy_apart()
    found = fit_horizons(
        results.db,
        results.sweep.id,
        [vars(row) | {"model": model_of(row.model, row.part)} for row in cells],
        by_server=True,
    )
    return [replace(_horizon(results, each, cells), value=None) for each in found]


def measured_horizons_apart(results: Results) -> dict[rows.Series, SeriesHorizon]:
    """Those of `horizons_apart` that rest on several k, by series."""
    return {rows.series_of(row): row for row in horizons_apart(results) if row.k_min < row.k_max}


def horizons_by(results: Results, facet: str) -> list[SeriesHorizon]:
    """A horizon for each model, data set, strategy and value of the facet."""
    known = list(dict.fromkeys(row.facet for row in results.facet_values()))
    if facet not in known:
        advice = suggestion(facet, known) or f" It has {listing(known) or 'none'}."
        raise InputError(f"Sweep '{results.sweep.name}' has no facet '{facet}'.{advice}")
    cells = results.accuracy_by_facet(facet)
    found = fit_horizons(results.db, results.sweep.id, map(vars, cells), facet=facet)
    found.sort(key=lambda each: in_natural_order(each.value or ""))
    return [_horizon(results, each, cells, facet) for each in found]


@read_once
def mixed_datasets(results: Results) -> dict[str, str]:
    return find_mixed_datasets(results.db, results.sweep.id)


def reported_horizons(results: Results) -> list[SeriesHorizon]:
    """The horizons to report: a mixed data set has one for each value of its facet, and no pooled one."""
    mixed = mixed_datasets(results)
    shown = [row for row in horizons(results) if row.dataset not in mixed]
    for facet in dict.fromkeys(mixed.values()):
        shown += [row for row in horizons_by(results, facet) if mixed.get(row.dataset) == facet]
    return shown + horizons_apart(results)


def over_several_k(results: Results) -> dict[str, list[SeriesHorizon]]:
    """Each row's one horizon, by data set.

    A data set with one k has only "above" or "below" to give, and a mixed one has several, so both are left out.
    """
    ks = grouped({(row.dataset, row.k) for row in results.accuracy() if row.k}, lambda pair: pair[0])
    kept = {dataset for dataset, its_ks in ks.items() if len(its_ks) > 1 or design(results).finds_horizons}
    if not kept:
        return {}
    kept -= mixed_datasets(results).keys()
    return grouped((row for row in horizons(results) if row.dataset in kept), lambda row: row.dataset)


def _horizon(results: Results, each: Fitted, accuracy: list[rows.Accuracy], facet: str | None = None) -> SeriesHorizon:
    series = rows.series_of(each)
    fit, found, chance = each.fit, each.horizon, each.chance
    cells = (row for row in accuracy if rows.series_of(row) == series and row.part == each.value)
    measured = {row.k: row for row in cells if row.done and row.k is not None}
    used = usage(results, series, facet, each.value)
    fitted = _fitted(fit, found, [k for k in measured if k])
    points = [
        Point(k, row.accuracy or 0, row.ci_low, row.ci_high, row.done, fitted.get(k), truncation(results).marks(row))
        for k, row in measured.items()
    ]
    curve = _fitted(fit, found, np.geomspace(found.k_min, found.k_max, _CURVE_POINTS).tolist())
    return SeriesHorizon(
        **asdict(series),
        **asdict(found),
        chance=chance,
        warnings=[],
        points=points,
        curve=list(curve.items()),
        output_tokens=found.horizon and used.tokens_at(found.horizon),
        cost_usd=found.horizon and used.cost_at(found.horizon),
        value=each.value,
    )


def _fitted(fit: Fit, found: Horizon, ks: list[float]) -> dict[float, float]:
    if found.horizon is None:
        return {}
    margin = _FIT_SHOWN_WITHIN * (1 - found.threshold)
    accuracies = zip(ks, fit.accuracy_at(ks), strict=True)
    return {k: accuracy for k, accuracy in accuracies if abs(accuracy - found.threshold) <= margin}
