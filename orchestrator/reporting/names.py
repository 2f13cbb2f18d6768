"""The shortest names that tell rows of results apart."""

from collections.abc import Iterable
from typing import Self

from orchestrator.analysis.results import Results
from orchestrator.analysis.rows import InSeries
from orchestrator.reporting.blocks import Column
from orchestrator.reporting.formats import NAME

METRIC_NAMES = {"sbert": "S-BERT", "sts_roberta": "STS-RoBERTa", "rouge2": "ROUGE-2"}


class Names:
    def __init__(self, rows: Iterable[InSeries]) -> None:
        self.rows = list(rows)
        self._varying = [name for name in ("strategy", "sweep") if self._varies(name)]

    @classmethod
    def of(cls, results: Results) -> Self:
        return cls(row for row in results.accuracy() if row.all_k)

    def __call__(self, row: InSeries) -> str:
        """The model, with its strategy and sweep where the rows have several."""
        further = [getattr(row, name) for name in self._varying]
        return f"{row.model} ({', '.join(further)})" if further else row.model

    def placed(self, row: InSeries) -> str:
        """The row's name, with its data set where the rows have several."""
        return f"{self(row)} on {row.dataset}" if self._varies("dataset") else self(row)

    @property
    def columns(self) -> list[Column]:
        return [Column(name.capitalize(), NAME, name) for name in ("model", *self._varying)]

    def _varies(self, name: str) -> bool:
        return len({getattr(row, name, None) for row in self.rows}) > 1
