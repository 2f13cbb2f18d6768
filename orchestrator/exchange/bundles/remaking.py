"""Generated samples and their prompts, made again from the seed. Only built-in generators and wordings are used."""

import pickle
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from orchestrator.datasets.sources import open_datasets
from orchestrator.errors import InputError
from orchestrator.exchange.bundles.licences import generator_of
from orchestrator.exchange.bundles.reading import Bundle
from orchestrator.exchange.bundles.records import SampleRow
from orchestrator.model.sample import Dataset, Sample
from orchestrator.prompts.strategy import Message, Renderer, Strategy, StrategySpec, load_strategy
from orchestrator.units import listing

# A bundle's samples are in the generator's order, unless an edit added some. This bounds the work that one can ask for.
_SPARE_SAMPLES = 2000


class Remaker:
    def __init__(self, bundle: Bundle, scratch: sqlite3.Connection, counts: dict[tuple[str, int | None], int]) -> None:
        """`counts` are of the bundle's samples, by data set and k."""
        self.faults: list[str] = []  # of the sweep file
        self._bundle, self._scratch, self._counts = bundle, scratch, counts
        self.datasets: dict[str, Dataset] = {}
        self._open_datasets()
        self._strategies: dict[str, Strategy] = {}
        self._with_templates: set[str] = set()
        self._load_strategies()
        self._renderers: dict[tuple[str, str], Renderer] = {}
        self._streams: dict[tuple[str, int | None], Iterator[Sample]] = {}
        scratch.execute("create table made_early (dataset, sample_id, sample, primary key (dataset, sample_id))")

    def notes(self) -> Iterator[str]:
        others = [dataset.name for dataset in self._bundle.header.datasets if dataset.name not in self.datasets]
        if others:
            yield f"The samples and prompts of {listing(others)} come from no built-in generator, so are unchecked."
        if self._with_templates and self.datasets:
            yield f"The prompts of {listing(sorted(self._with_templates))} come from a template, so are unchecked."

    def sample(self, row: SampleRow) -> Sample | None:
        """The sample with that id, if its generator makes one. Those that are made on the way wait on disk."""
        key = (row.dataset, row.sample_id)
        waiting = self._scratch.execute("select sample from made_early where (dataset, sample_id) = (?, ?)", key)
        for (pickled,) in waiting:
            early: Sample = pickle.loads(pickled)  # written below, and by nobody else
            return early
        for sample in self._stream(row.dataset, row.k):
            if sample.sample_id == row.sample_id:
                return sample
            kept = (row.dataset, sample.sample_id, pickle.dumps(sample))
            self._scratch.execute("insert or ignore into made_early values (?, ?, ?)", kept)
        return None

    def knows_strategy(self, strategy: str) -> bool:
        """Whether `prompt` can make that strategy's prompts."""
        return strategy in self._strategies

    def prompt(self, dataset: str, strategy: str, sample: Sample) -> list[Message] | None:
        """The sample's prompt. None for a strategy with a template, since nothing that a bundle holds is run."""
        if strategy in self._with_templates:
            return None
        if strategy not in self._strategies:
            raise InputError(f"sweep.yaml has no strategy '{strategy}'.")
        if (dataset, strategy) not in self._renderers:
            self._renderers[dataset, strategy] = self._strategies[strategy].renderer(self.datasets[dataset])
        return self._renderers[dataset, strategy](sample)

    def _stream(self, name: str, k: int | None) -> Iterator[Sample]:
        if (name, k) not in self._streams:
            self._streams[name, k] = self._made(self.datasets[name], k)
        return self._streams[name, k]

    def _made(self, dataset: Dataset, k: int | None) -> Iterator[Sample]:
        if k not in dataset.counts:
            return
        most = 2 * self._counts[dataset.name, k] + _SPARE_SAMPLES
        for _, sample in zip(range(most), dataset.samples(k), strict=False):
            yield sample

    def _open_datasets(self) -> None:
        header = self._bundle.header
        wanted = {each.name: each.source for each in header.datasets if generator_of(each.source)}
        for selection in self._bundle.outline.datasets:
            name = selection.name or selection.source
            if wanted.get(name) != selection.source:
                continue
            del wanted[name]
            try:
                (self.datasets[name],) = open_datasets(selection, base_dir=None, seed=header.seed, stored=None)
            except InputError as error:
                self.faults.append(f"This release cannot make '{name}'. {error.message}")
        self.faults += [f"It does not list the data set '{name}'." for name in wanted]

    def _load_strategies(self) -> None:
        if not self.datasets:
            return
        for entry in self._bundle.outline.strategies:
            try:
                spec = StrategySpec.model_validate(entry)
            except ValidationError:
                self.faults.append(f"This release cannot read the strategy {entry!r:.200}.")
                continue
            if spec.has_template:
                self._with_templates.add(spec.name)
            else:
                self._strategies[spec.name] = load_strategy(spec, Path())
