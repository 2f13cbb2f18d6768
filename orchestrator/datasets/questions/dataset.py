"""Question files turned into data sets."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import PurePath

from orchestrator.datasets.kinship.solver import check
from orchestrator.datasets.questions.columns import LAYOUT
from orchestrator.datasets.questions.kin_rows import NOISE_OF_TASK, task_in
from orchestrator.datasets.questions.reader import Entry, QuestionReader
from orchestrator.datasets.sample import Dataset, Sample
from orchestrator.datasets.seeded import draw
from orchestrator.datasets.selecting import limited, listing, nothing_selected, wanted
from orchestrator.datasets.selection import Selection
from orchestrator.errors import InputError
from orchestrator.files.tables import DataFile


def question_datasets(
    name: str, files: Iterable[DataFile], selection: Selection, seed: int, notes: Sequence[str] = ()
) -> list[Dataset]:
    """One data set, or one for each kind of noise that CLUTRR's tasks have."""
    selection.allow_only(["tasks", "sheet", "kind", "decimal"], f"the question file '{name}'")
    name = selection.name or name
    entries: list[Entry] = []
    notes, hashes = list(notes), []
    for file in files:
        file_entries, file_notes = QuestionReader(file.table(LAYOUT), selection).read()
        entries += file_entries
        notes += file_notes
        hashes.append(hashlib.sha256(file.content).hexdigest())
    content_hash = hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()
    labels = tuple(sorted({entry.sample.expected for entry in entries if entry.sample.kind == "kinship"}))
    tasks = _wanted_tasks(name, entries, selection)

    groups: dict[str, list[Sample]] = defaultdict(list)
    for entry, sample in zip(entries, _identified(entries), strict=True):
        if tasks is None or entry.task in tasks:
            groups[entry.task.partition(".")[0] if entry.task else "1"].append(sample)
    datasets: list[Dataset] = []
    for kind in sorted(groups, key=int):
        taken = _take(groups[kind], selection, seed)
        counts, selection_notes = limited({k: len(samples) for k, samples in taken.items()}, selection)
        noise = NOISE_OF_TASK.get(kind, f"task-{kind}")
        if counts:
            datasets.append(
                Dataset(
                    name=f"{name}-{noise}" if noise else name,
                    counts=counts,
                    samples=partial(_stream, taken),
                    labels=labels,
                    content_hash=content_hash,
                    templated=any(sample.template for sample in groups[kind]),
                    notes=(*([] if datasets else notes), *selection_notes),
                )
            )
    if not datasets:
        raise nothing_selected(name, (sample.k for samples in groups.values() for sample in samples), selection)
    return datasets


def _stream(taken: dict[int | None, list[Sample]], k: int | None) -> Iterator[Sample]:
    return iter(taken[k])


def _wanted_tasks(name: str, entries: Sequence[Entry], selection: Selection) -> set[str] | None:
    if selection.tasks is None:
        return None
    held = sorted({entry.task for entry in entries if entry.task}, key=lambda task: [*map(int, task.split("."))])
    for task in selection.tasks:
        if task_in(task) not in held:
            advice = f"It has {listing(held)}." if held else "Only CLUTRR files have tasks."
            raise InputError(f"'{name}' has no task {task}. {advice}")
    return {task_in(task) or task for task in selection.tasks}


def _identified(entries: Sequence[Entry]) -> Iterator[Sample]:
    """Each sample with an id of its own, which adding a row or mending a label leaves as it was."""
    uses = Counter((entry.file, entry.sample.sample_id) for entry in entries)
    ids = [_own_id(entry, uses[entry.file, entry.sample.sample_id] > 1) for entry in entries]
    files_of: dict[str, set[str]] = defaultdict(set)
    for entry, own in zip(entries, ids, strict=True):
        files_of[own].add(entry.file)
    reserved, seen = set(ids), Counter[str]()
    for entry, own in zip(entries, ids, strict=True):
        first = own if len(files_of[own]) == 1 else f"{PurePath(entry.file).stem}:{own}"
        while True:
            seen[first] += 1
            unique = first if seen[first] == 1 else f"{first}#{seen[first]}"
            if unique == own or unique not in reserved:
                break
        reserved.add(unique)
        # GSM-Symbolic's id names the template, whose instances are not independent.
        given = entry.sample.sample_id
        clustered = given and (entry.instance or uses[entry.file, given] > 1)
        yield replace(entry.sample, sample_id=unique, template=given if clustered else None)


def _own_id(entry: Entry, repeats: bool) -> str:
    sample = entry.sample
    if not sample.sample_id:
        return hashlib.sha256(f"{sample.story}\n{sample.question}".encode()).hexdigest()[:12]
    return f"{sample.sample_id}-{entry.instance}" if entry.instance and repeats else sample.sample_id


def _take(samples: Iterable[Sample], selection: Selection, seed: int) -> dict[int | None, list[Sample]]:
    """For each k, the first in a seeded order that pass `only`. The solver sees no more than that needs."""
    by_k: dict[int | None, list[Sample]] = defaultdict(list)
    for sample in sorted(samples, key=lambda each: draw(seed, each.sample_id)):
        if wanted(selection, sample.k):
            by_k[sample.k].append(sample)
    only = selection.only
    return {
        k: list(islice((each for each in map(_checked, ordered) if not only or each.verdict in only), selection.limit))
        for k, ordered in by_k.items()
    }


def _checked(sample: Sample) -> Sample:
    if not sample.facts:
        return sample
    found = check(sample.facts, sample.query, sample.expected, sample.genders)
    return replace(sample, verdict=found.verdict, possible=found.possible, chain=found.chain, proof=found.proof)
