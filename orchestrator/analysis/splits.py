"""Accuracy split by something other than k: any facet of the samples, or a split that has a view of its own."""

from dataclasses import asdict, dataclass
from typing import Any

from orchestrator.analysis import rows
from orchestrator.analysis.results import Results, Split
from orchestrator.errors import InputError, suggestion
from orchestrator.units import grouped

_VIEWS: dict[str, Split] = {
    "relation": "relation",
    "label": "label",
    "verdict": "verdict",
    "names": "name_set",
    "account": "account",
    "provider-model": "provider_model",
}


@dataclass(frozen=True)
class Breakdown:
    title: str
    field: str  # of the part, in JSON
    cells: list[rows.Accuracy]
    predicted: dict[rows.Accuracy, float]

    def as_json(self) -> list[dict[str, Any]]:
        """Each part is under `value`, and under the split's own name unless a figure has that name."""
        found = []
        for row in self.cells:
            cell = asdict(row)
            part = cell.pop("part")
            found.append({self.field: part, **cell, "value": part, "predicted_from_k": self.predicted.get(row)})
        return found


def split_by(results: Results, by: str) -> Breakdown:
    """Accuracy split by `by`. A user's facet wins over a built-in split of the same name."""
    facets = list(dict.fromkeys(row.facet for row in results.facet_values()))
    if by in facets:
        cells = results.accuracy_by_facet(by)
        return Breakdown(by, by, cells, predicted_from_k(results, cells))
    if by in _VIEWS:
        cells = results.accuracy(_VIEWS[by])
        return Breakdown(_VIEWS[by].replace("_", " "), _VIEWS[by], cells, predicted_from_k(results, cells))
    known = [*facets, *_VIEWS]
    raise InputError(
        f"Sweep '{results.sweep.name}' cannot be split by '{by}'.{suggestion(by, known)} It has: {', '.join(known)}. "
        "`columns: {facets: [NAME]}` makes a facet of a file's column."
    )


def predicted_from_k(results: Results, cells: list[rows.Accuracy]) -> dict[rows.Accuracy, float]:
    """For each part's figure over all k: what it would be if the model's accuracy depended on k alone."""
    accuracy_at = {(rows.series_of(row), row.k): row.accuracy for row in results.accuracy() if not row.all_k}
    predicted: dict[rows.Accuracy, float] = {}
    apart = results.servers_apart()
    scored = (row for row in cells if row.samples and row.model not in apart)
    for (series, _), group in grouped(scored, lambda row: (rows.series_of(row), row.part)).items():
        at_each_k = [row for row in group if not row.all_k]
        expected_right = sum(row.samples * (accuracy_at.get((series, row.k)) or 0) for row in at_each_k)
        for row in group:
            if row.all_k:
                predicted[row] = expected_right / sum(each.samples for each in at_each_k)
    return predicted
