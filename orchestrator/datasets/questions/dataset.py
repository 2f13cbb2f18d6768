"""Question files turned into data sets. The samples wait in a spool, and memory holds only their places in it."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from orchestrator.datasets.questions.compact_counter import CompactCounter
from orchestrator.datasets.questions.ids import with_ids
from orchestrator.datasets.questions.options import QuestionOptions
from orchestrator.datasets.questions.reader import DraftSample, QuestionReader, digest
from orchestrator.datasets.questions.repeats import refuse_repeated_files
from orchestrator.datasets.questions.tables import question_table
from orchestrator.datasets.refusals import RefusedDataError
from orchestrator.datasets.selecting import limited, nothing_selected, wanted
from orchestrator.errors import InputError
from orchestrator.files.spool import Spool
from orchestrator.files.tables import DataFile
from orchestrator.model.kind import KINDS, MIXED
from orchestrator.model.sample import Dataset, Sample, sample_fields
from orchestrator.model.seeded import Shuffle
from orchestrator.model.shape import OPEN_LABELS
from orchestrator.model.task_names import chosen_tasks
from orchestrator.units import in_natural_order


@dataclass(slots=True)
class _Part:
    """The samples of one data set."""

    by_k: dict[int | None, Shuffle] = field(default_factory=lambda: defaultdict(Shuffle))
    task: str = ""  # any of its own, by which the parts are put in order
    templated: bool = False
    has_facts: bool = False


class _Contents:
    """What only all the rows together show: the tasks, and which stories have several questions."""

    def __init__(self) -> None:
        self.tasks: set[str] = set()
        self.questions_on = CompactCounter()
        self._count = 0
        self._has_one_story = False

    def add(self, row: DraftSample) -> None:
        self._count += 1
        if row.task:
            self.tasks.add(row.task)
        questions_on_its_story = self.questions_on.add(row.story) if row.story else 0
        self._has_one_story = self._count > 1 and questions_on_its_story == self._count

    def cluster_of(self, row: DraftSample, template: str | None) -> str | None:
        if row.cluster or template or self._has_one_story or not self.questions_on.has_repeats:
            return row.cluster
        return digest(row.story) if self.questions_on[row.story] > 1 else None

    def notes(self) -> list[str]:
        if not self._has_one_story:
            return []
        return ["Every question has the same story, so the intervals hold for that story alone."]


class _Index:
    """The samples that `tasks` and `k` let through, and what the source holds besides."""

    def __init__(self, options: QuestionOptions, seed: int, wanted_tasks: set[str]) -> None:
        self._options = options
        self._seed = seed
        self._wanted_tasks = wanted_tasks
        self.samples = Spool(Sample)
        self.parts: dict[str, _Part] = defaultdict(_Part)
        self.labels: set[str] = set()
        self.open_labels = False
        self.ks: set[int | None] = set()

    def add(self, draft: DraftSample, sample: Sample) -> None:
        if draft.offered is not None:
            self.labels.update(draft.offered)
            self.open_labels |= draft.offered == OPEN_LABELS
        if KINDS[sample.kind].closed and MIXED not in sample.given:
            self.labels.add(sample.expected)
        if self._wanted_tasks and draft.task not in self._wanted_tasks:
            return
        self.ks.add(sample.k)
        part = self.parts[draft.part]
        part.task = draft.task or ""
        part.templated |= bool(sample.template)
        if wanted(self._options, sample.k):
            part.has_facts |= bool(sample.facts)
            part.by_k[sample.k].add(self.samples.append(sample_fields(sample)), self._seed, sample.sample_id)

    def take(self, part: _Part) -> dict[int | None, Sequence[int]]:
        """For each k, the places of the first samples in a seeded order that pass `only`. No more are checked."""
        taken: dict[int | None, Sequence[int]] = {}
        for k, shuffle in part.by_k.items():
            places = shuffle.drain()
            if part.has_facts or self._options.only:
                places = self._passing(places)
            taken[k] = array("Q", islice(places, self._options.limit))
        return taken

    def _passing(self, places: Iterable[int]) -> Iterator[int]:
        only = self._options.only
        for place in places:
            sample = self.samples.at(place)
            if sample.facts:
                sample = KINDS[sample.kind].check(sample)
                place = self.samples.append(sample_fields(sample))
            if not only or sample.verdict in only:
                yield place


def question_datasets(
    name: str,
    files: Sequence[DataFile],
    options: QuestionOptions,
    seed: int,
    notes: Sequence[str] = (),
    *,
    of_a_folder: bool = False,
) -> list[Dataset]:
    """One data set, or one for each part that the files' shape sets apart."""
    hashes = [file.sha256() for file in files]
    content_hash = hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()
    try:
        datasets = _read(options.name or name, files, options, seed, list(notes), of_a_folder)
    except InputError as error:
        raise RefusedDataError(error, options.name or name, content_hash) from None
    return [replace(dataset, content_hash=content_hash) for dataset in datasets]


def _read(
    name: str, files: Sequence[DataFile], options: QuestionOptions, seed: int, notes: list[str], of_a_folder: bool
) -> list[Dataset]:
    draft = Spool(DraftSample)
    contents = _Contents()
    for file in files:
        reader = QuestionReader(question_table(file, options.columns), options)
        contents.questions_on.expect(len(reader))
        for row in reader:
            draft.append(row)
            contents.add(row)
        notes += file.notes + reader.notes()
    if of_a_folder and len(files) > 1:
        refuse_repeated_files(draft)
    notes += contents.notes()
    tasks = tuple(sorted(contents.tasks, key=in_natural_order))
    index = _Index(options, seed, chosen_tasks(options.tasks or (), tasks, name))
    for row, sample_id, template in with_ids(draft, several_files=len(files) > 1):
        index.add(row, row.sample(sample_id, template, contents.cluster_of(row, template)))

    datasets: list[Dataset] = []
    for suffix, part in sorted(index.parts.items(), key=lambda item: in_natural_order(item[1].task)):
        taken = index.take(part)
        counts, selection_notes = limited({k: len(places) for k, places in taken.items()}, options)
        if not counts:
            continue
        datasets.append(
            Dataset(
                name=f"{name}-{suffix}" if suffix else name,
                counts=counts,
                samples=partial(_stream, index.samples, taken),
                labels=() if index.open_labels else tuple(sorted(index.labels)),
                open_labels=index.open_labels,
                templated=part.templated,
                notes=(*notes, *selection_notes),
                tasks=tasks,
            )
        )
        notes = []  # those on the files are given once
    if not datasets:
        raise nothing_selected(name, index.ks, options)
    return datasets


def checked_samples(rows: Spool[DraftSample]) -> Iterator[Sample]:
    """Every row in its own order, with the id, cluster and verdict that it would have in a data set."""
    contents = _Contents()
    contents.questions_on.expect(len(rows))
    for row in rows:
        contents.add(row)
    for row, sample_id, template in with_ids(rows, several_files=False):
        sample = row.sample(sample_id, template, contents.cluster_of(row, template))
        yield KINDS[sample.kind].check(sample) if sample.facts else sample


def _stream(samples: Spool[Sample], taken: Mapping[int | None, Sequence[int]], k: int | None) -> Iterator[Sample]:
    return map(samples.at, taken[k])
