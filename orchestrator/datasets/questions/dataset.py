"""Question files turned into data sets. The samples wait in a spool, and memory holds only their places in it."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from operator import attrgetter

from orchestrator.datasets.kinship.solver import check
from orchestrator.datasets.questions.columns import LAYOUT
from orchestrator.datasets.questions.ids import identified
from orchestrator.datasets.questions.kin_rows import NOISE_OF_TASK, task_in, tasks_in_order
from orchestrator.datasets.questions.reader import Entry, QuestionReader
from orchestrator.datasets.sample import Dataset, Sample
from orchestrator.datasets.seeded import Shuffle
from orchestrator.datasets.selecting import limited, listing, nothing_selected, wanted
from orchestrator.datasets.selection import Selection
from orchestrator.errors import InputError
from orchestrator.files.spool import Spool
from orchestrator.files.tables import DataFile

_fields_of = attrgetter(*Sample.__slots__)


@dataclass(slots=True)
class _Group:
    """The samples with one kind of noise."""

    by_k: dict[int | None, Shuffle] = field(default_factory=lambda: defaultdict(Shuffle))
    templated: bool = False
    has_facts: bool = False


class _Index:
    """The samples that a selection's `tasks` and `k` let through, and what the source holds besides."""

    def __init__(self, selection: Selection, seed: int) -> None:
        self._selection = selection
        self._seed = seed
        self._wanted_tasks = selection.tasks and {task_in(task) for task in selection.tasks}
        self.samples = Spool(Sample)
        self.groups: dict[str, _Group] = defaultdict(_Group)
        self.labels: set[str] = set()
        self.tasks: set[str] = set()
        self.ks: set[int | None] = set()

    def add(self, entry: Entry, sample_id: str, template: str | None) -> None:
        if entry.kind == "kinship":
            self.labels.add(entry.expected)
        if entry.task:
            self.tasks.add(entry.task)
        if self._wanted_tasks and entry.task not in self._wanted_tasks:
            return
        self.ks.add(entry.k)
        group = self.groups[entry.task.partition(".")[0] if entry.task else "1"]
        group.templated |= bool(template)
        if wanted(self._selection, entry.k):
            group.has_facts |= bool(entry.facts)
            place = self.samples.append(entry.sample_fields(sample_id, template))
            group.by_k[entry.k].add(place, self._seed, sample_id)

    def take(self, group: _Group) -> dict[int | None, Sequence[int]]:
        """For each k, the first in a seeded order that pass `only`. The solver sees no more than that needs."""
        taken: dict[int | None, Sequence[int]] = {}
        for k, shuffle in group.by_k.items():
            places = self._passing(shuffle.drain()) if group.has_facts or self._selection.only else shuffle.drain()
            taken[k] = array("Q", islice(places, self._selection.limit))
        return taken

    def _passing(self, places: Iterable[int]) -> Iterator[int]:
        only = self._selection.only
        for place in places:
            sample = _checked(self.samples.at(place))
            if not only or sample.verdict in only:
                yield self.samples.append(_fields_of(sample)) if sample.facts else place


def question_datasets(
    name: str, files: Iterable[DataFile], selection: Selection, seed: int, notes: Sequence[str] = ()
) -> list[Dataset]:
    """One data set, or one for each kind of noise that CLUTRR's tasks have."""
    selection.allow_only(["tasks", "sheet", "kind", "decimal"], f"the question file '{name}'")
    name = selection.name or name
    entries = Spool(Entry)
    notes, hashes = list(notes), []
    for file in files:
        notes += QuestionReader(file.table(LAYOUT), selection).read(entries)[1]
        hashes.append(file.sha256())
    content_hash = hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()
    index = _Index(selection, seed)
    for entry, sample_id, template in identified(entries, several_files=len(hashes) > 1):
        index.add(entry, sample_id, template)
    _require_tasks(name, index.tasks, selection)

    datasets: list[Dataset] = []
    for kind in sorted(index.groups, key=int):
        taken = index.take(index.groups[kind])
        counts, selection_notes = limited({k: len(places) for k, places in taken.items()}, selection)
        noise = NOISE_OF_TASK.get(kind, f"task-{kind}")
        if counts:
            datasets.append(
                Dataset(
                    name=f"{name}-{noise}" if noise else name,
                    counts=counts,
                    samples=partial(_stream, index.samples, taken),
                    labels=tuple(sorted(index.labels)),
                    content_hash=content_hash,
                    templated=index.groups[kind].templated,
                    notes=(*([] if datasets else notes), *selection_notes),
                )
            )
    if not datasets:
        raise nothing_selected(name, index.ks, selection)
    return datasets


def _stream(samples: Spool[Sample], taken: Mapping[int | None, Sequence[int]], k: int | None) -> Iterator[Sample]:
    return map(samples.at, taken[k])


def _require_tasks(name: str, tasks: Collection[str], selection: Selection) -> None:
    for task in selection.tasks or ():
        if task_in(task) not in tasks:
            held = tasks_in_order(tasks)
            advice = f"It has {listing(held)}." if held else "Only CLUTRR files have tasks."
            raise InputError(f"'{name}' has no task {task}. {advice}")


def _checked(sample: Sample) -> Sample:
    if not sample.facts:
        return sample
    found = check(sample.facts, sample.query, sample.expected, sample.genders)
    return replace(sample, verdict=found.verdict, possible=found.possible, chain=found.chain, proof=found.proof)
