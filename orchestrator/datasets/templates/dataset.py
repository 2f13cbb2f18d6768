"""Contexts turned into a data set."""

import hashlib
import itertools
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from orchestrator.datasets.selecting import limited, nothing_selected, wanted
from orchestrator.datasets.templates.item import Item, items_of
from orchestrator.datasets.templates.model import Context
from orchestrator.datasets.templates.variables import Lists, with_shared
from orchestrator.model.options import NameSet, TemplateOptions
from orchestrator.model.sample import Dataset, Sample
from orchestrator.model.seeded import draw
from orchestrator.units import listing

DEFAULT_VARIATIONS = 10


def template_datasets(
    name: str,
    contexts: Sequence[Context],
    defaults: Lists,
    options: TemplateOptions,
    seed: int,
    notes: Sequence[str] = (),
) -> list[Dataset]:
    items = [item for context in contexts for item in items_of(context, defaults)]
    by_k: dict[int | None, list[_Run]] = defaultdict(list)
    # Each context's first question comes before any context's second, so that a prefix spans the most stories.
    for item in sorted(items, key=lambda each: (each.position, draw(seed, each.id))):
        if wanted(options, item.context.k):
            by_k[item.context.k].append(_Run(item, options, seed))
    counts, selection_notes = limited({k: sum(run.count for run in runs) for k, runs in by_k.items()}, options)
    if not counts:
        raise nothing_selected(name, (item.context.k for item in items), options)

    def samples(k: int | None) -> Iterator[Sample]:
        return itertools.islice(_in_turn(run.variations() for run in by_k[k] if run.count), counts[k])

    runs = [run for k in counts for run in by_k[k]]
    return [
        Dataset(
            name=options.name or name,
            counts=counts,
            samples=samples,
            labels=tuple(sorted({label for item in items for label in item.labels()})),
            content_hash=_content_hash(contexts, defaults),
            templated=True,
            notes=(*notes, *selection_notes, *_notes(contexts, runs, options)),
        )
    ]


class _Run:
    """What a selection takes from one question."""

    def __init__(self, item: Item, options: TemplateOptions, seed: int) -> None:
        self.item = item
        self._seed = seed
        self._only = options.only
        self.length = min(options.variations or DEFAULT_VARIATIONS, item.capacity)
        asked = options.names or (item.own_names,)
        self.name_sets: list[NameSet] = [each for each in asked if item.has_names or each == item.own_names]
        # Filling the first variation meets any fault now, not in the middle of a stream.
        first = next(self.variations(), [])
        self.count = sum(map(len, self.variations())) if item.verdict_varies else len(first) * self.length

    def variations(self) -> Iterator[list[Sample]]:
        """The samples of each variation, which differ only in their names."""
        streams = [self.item.samples(self._seed, name_set) for name_set in self.name_sets]
        for pair in itertools.islice(zip(*streams, strict=True), self.length):
            yield [sample for sample in pair if not self._only or sample.verdict in self._only]


def _in_turn(streams: Iterable[Iterator[list[Sample]]]) -> Iterator[Sample]:
    """One variation from each stream, then the next, so that more variations only ever add to the end."""
    while streams:
        unfinished = []
        for stream in streams:
            if (samples := next(stream, None)) is not None:
                unfinished.append(stream)
                yield from samples
        streams = unfinished


def _notes(contexts: Sequence[Context], runs: Sequence[_Run], options: TemplateOptions) -> Iterator[str]:
    asked = options.variations or 0
    name_sets = len(options.names or ())
    affected = {
        "These contexts have no questions, and give no samples": [
            context.id for context in contexts if not context.questions and wanted(options, context.k)
        ],
        f"These questions have fewer than {asked:,} different fillings, so each is taken once": [
            f"{run.item.id} ({run.length:,})" for run in runs if run.length < asked
        ],
        "These questions draw no names from male_name or female_name, so they run only as written": [
            run.item.id for run in runs if len(run.name_sets) < name_sets
        ],
        "These questions have too few names in one set, so some of its fillings repeat": [
            run.item.id for run in runs for each in run.name_sets if run.item.slots(each).capacity() < run.length
        ],
        "These truths state no kin term, so a reply must match the whole sentence": [
            run.item.id for run in runs if run.item.is_text_sentence
        ],
        "These answers hold a value that neither story nor question shows": [
            f"{{{name}}} in {run.item.id}" for run in runs for name in run.item.unseen_placeholders()
        ],
    }
    for finding, ids in affected.items():
        if ids:
            yield f"{finding}: {listing(ids)}."


def _content_hash(contexts: Sequence[Context], defaults: Lists) -> str:
    digest = hashlib.sha256()
    for context in sorted(contexts, key=lambda each: each.id):
        digest.update(json.dumps(with_shared(context, defaults).content(), sort_keys=True).encode())
    return digest.hexdigest()
