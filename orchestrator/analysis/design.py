"""What a sweep asked, and what kinds of reply it holds. It is quick to read, so it decides which sections apply."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from orchestrator.analysis.results import Results, read_once
from orchestrator.model.kind import KINDS, Kind
from orchestrator.store.database import one_row
from orchestrator.store.queries import load_queries

_SQL = load_queries(Path(__file__).with_suffix(".sql"))


@dataclass(frozen=True)
class Setup:
    id: int
    model: str
    strategy: str
    style: str
    params: dict[str, Any]


@dataclass(frozen=True)
class JobBounds:
    """The bounds of one setup's jobs."""

    least_max_tokens: int  # 0 where none was sent, and AUTO where it followed the replies
    most_max_tokens: int
    repeats: int


@dataclass(frozen=True)
class DatasetShape:
    name: str
    ks: list[int]
    kinds: list[str]
    verdicts: int
    name_sets: int
    has_closed_kind: bool
    has_facets: bool
    has_variations: bool


@dataclass(frozen=True)
class ReplyTraits:
    """Whether any scored reply has each of these."""

    wrong: bool
    incorrect: bool
    other_outcomes: bool  # than exact and wrong
    similarity: bool
    latency: bool
    price: bool
    tokens: bool
    prose: bool  # more than a bare answer


class Design:
    """A sweep's setups, data sets and kinds of reply, as far as the filter keeps them."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self._key = {"sweep": results.sweep.id}

    @cached_property
    def setups(self) -> list[Setup]:
        """The setups that have a job, in the sweep's order."""
        results = self._results
        found = [Setup(**row) for row in results.db.execute(_SQL["setups"], self._key)]
        models, strategies = results.names("model"), results.names("strategy")
        kept = [setup for setup in found if results.only.keeps(model=setup.model, strategy=setup.strategy)]
        return sorted(kept, key=lambda setup: (models.index(setup.model), strategies.index(setup.strategy)))

    @cached_property
    def job_bounds(self) -> dict[int, JobBounds]:
        """The caps and repeats of each setup, by its id."""
        return {row.pop("setup"): JobBounds(**row) for row in self._results.db.execute(_SQL["job_bounds"], self._key)}

    @cached_property
    def datasets(self) -> list[DatasetShape]:
        found = [DatasetShape(**row) for row in self._results.db.execute(_SQL["datasets"], self._key)]
        return [shape for shape in found if self._results.only.keeps(dataset=shape.name)]

    @cached_property
    def reply_traits(self) -> ReplyTraits:
        values = self._key | {"setups": [setup.id for setup in self.setups]}
        return ReplyTraits(**one_row(self._results.db.execute(_SQL["reply_traits"], values)))

    @cached_property
    def has_repeats(self) -> bool:
        return bool(one_row(self._results.db.execute("select has_repeats(%(sweep)s)", self._key))["has_repeats"])

    @cached_property
    def has_closed_labels(self) -> bool:
        if any(shape.has_closed_kind for shape in self.datasets):
            return True
        found = self._results.db.execute("select few_label_datasets(%(sweep)s) as name", self._key)
        return any(self._results.only.keeps(dataset=row["name"]) for row in found)

    @cached_property
    def finds_horizons(self) -> bool:
        """Whether it is a search. Each model was then asked at its own k, and has no accuracy over all k."""
        until = self._results.until()
        return bool(until and until.finds_horizons)

    @property
    def has_several_k(self) -> bool:
        return self.finds_horizons or any(len(shape.ks) > 1 for shape in self.datasets)

    def kinds_with(self, part: Callable[[Kind], object]) -> list[Kind]:
        """The kinds of answer that bring this part of a diagnosis, plug-ins' too."""
        names = sorted({name for shape in self.datasets for name in shape.kinds})
        return [KINDS[name] for name in names if name in KINDS and part(KINDS[name])]


@read_once
def design(results: Results) -> Design:
    return Design(results)
