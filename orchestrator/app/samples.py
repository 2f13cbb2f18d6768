"""Opening a data set without a sweep, to see its samples and check its labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from orchestrator.app.session import Session
from orchestrator.app.uploads import located, read_upload, uploads_dir
from orchestrator.datasets.audit import verdicts_by_k
from orchestrator.datasets.sources import FoundSource, find_source
from orchestrator.datasets.unstored import for_training
from orchestrator.errors import InputError
from orchestrator.files.documents import Document, validated
from orchestrator.model.kind import Style
from orchestrator.model.options import Selection
from orchestrator.model.sample import Dataset, Sample
from orchestrator.prompts.strategy import StrategySpec, as_text, load_strategy
from orchestrator.store.database import Connection
from orchestrator.store.datasets import StoredSources

MAX_BROWSED_SAMPLES = 10_000  # of one k: a generated sample is reached by making those before it
MAX_AUDITED_SAMPLES = 200_000


@dataclass(frozen=True)
class Shown:
    """A sample with the exact prompt that a sweep would send."""

    dataset: str
    sample: Sample
    prompt: str


def open_local(written: Document, seed: int, *, to_train: bool = False) -> list[Dataset]:
    """Open a source for a user of this machine, who may name any file. Postgres starts only for a stored one."""
    selection = validated(Selection, written)
    with Session() as session:
        found = find_source(selection, base_dir=Path(), stored=StoredSources(session.database))
        options = found.checked(selection, written)
        return found.open(for_training(options) if to_train else options, seed)


def find_offered(db: Connection, selection: Selection) -> FoundSource:
    """Find a source for a server's client, who may name only what the catalogue lists."""
    stored = StoredSources(lambda: db)
    return find_source(_located(selection), base_dir=uploads_dir(), stored=stored, read_file=read_upload)


def open_offered(db: Connection, selection: Selection, seed: int = 0) -> list[Dataset]:
    found = find_offered(db, selection)
    return found.open(found.checked(_located(selection)), seed)


def audit_offered(db: Connection, selection: Selection, seed: int) -> list[dict[str, Any]]:
    """The verdicts for each k. A client may not keep the server busy with a selection of any size."""
    datasets = open_offered(db, selection, seed)
    if sum(sum(dataset.counts.values()) for dataset in datasets) > MAX_AUDITED_SAMPLES:
        raise InputError(f"An audit takes at most {MAX_AUDITED_SAMPLES:,} samples. Give a lower `limit`.")
    return verdicts_by_k(datasets)


def browse(datasets: Iterable[Dataset], strategy: Style, offset: int, limit: int) -> tuple[list[Shown], int]:
    """A page of samples, by data set and k, and the number of all that can be browsed."""
    page: list[Shown] = []
    passed = 0
    for dataset in datasets:
        for k, held in dataset.counts.items():
            count = min(held, MAX_BROWSED_SAMPLES)
            first = max(offset - passed, 0)
            last = min(offset + limit - passed, count)
            if first < last:
                page += with_prompts(dataset, islice(dataset.samples_from(k, first), last - first), strategy)
            passed += count
    return page, passed


def with_prompts(dataset: Dataset, samples: Iterable[Sample], strategy: Style) -> list[Shown]:
    render = load_strategy(StrategySpec(name=strategy), uploads_dir()).renderer(dataset)
    return [Shown(dataset.name, sample, as_text(render(sample))) for sample in samples]


def _located(selection: Selection) -> Selection:
    return selection.model_copy(update={"source": located(selection.source)})
