"""The five twins. Each is a stream of candidates, of which the first with the right proved label is taken."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from orchestrator.model.sample import Dataset, Sample
from orchestrator.model.twins import UNKNOWN, NoTwinError, Twin
from orchestrator.tasks.generating.draws import Draws
from orchestrator.tasks.twinning.stories import Sentence, Story

_MOST_CANDIDATES = 500
_FEWEST_DISTRACTIONS, _MOST_DISTRACTIONS = 2, 10


@dataclass(frozen=True, kw_only=True)
class TwinMaker:
    """Makes twins from what a family of problems knows about its own stories."""

    story: Callable[[Sample, Draws], Story]  # in the sample's own sentences if they are ours, and else told again
    # The sample that asks this story, with the label that follows: UNKNOWN where no fact links the two who are asked
    # about. None where the facts clash or allow several answers, or the data set's prompts do not offer the label.
    solved: Callable[[Story, Sample, Dataset], Sample | None]
    other_relations: Callable[[Story, Sentence], Sequence[str]]  # that it could state instead
    other_names: Callable[[Story, Sample, Draws], Mapping[str, str]]
    with_newcomers: Callable[[Story, Sample, int, Draws], Story]  # a sentence for each, linking them to one other

    def twins(self, sample: Sample, wanted: Sequence[Twin], dataset: Dataset, seed: int) -> list[Sample]:
        """The original, and then its twins."""

        def draws(purpose: str) -> Draws:
            # A story's two name sets share these, so that their twins too differ in the names alone.
            return Draws(seed, sample.pair_id or sample.sample_id, purpose)

        if sample.query is None:
            raise NoTwinError("its question names no pair")
        story = self.story(sample, draws("retold"))
        original: Sample | None = sample
        if story.text() != sample.story:
            original = self.solved(story, sample, dataset)
        if original is None or original.expected != sample.expected:
            raise NoTwinError("its facts do not prove its label")
        return [original, *(self._twin(twin, story, original, dataset, draws(twin)) for twin in wanted)]

    def _twin(self, twin: Twin, story: Story, original: Sample, dataset: Dataset, draws: Draws) -> Sample:
        for candidate in islice(_CANDIDATES[twin](self, story, original, draws), _MOST_CANDIDATES):
            solved = self.solved(candidate, original, dataset)
            if solved and solved.story not in ("", original.story) and _has_its_label(twin, solved, original):
                return solved
        raise NoTwinError(f"no {twin} twin can be made of it")


def other_names(names: Sequence[str], pool: Sequence[str], draws: Draws) -> dict[str, str]:
    """A new name for each: unused ones as far as the pool has them, and after that each other's."""
    taken = set(names)
    unused = list(islice((name for name in draws.dealt(pool) if name not in taken), len(names)))
    if not unused:
        return dict(zip(names, [*names[1:], *names[:1]], strict=True))
    return dict(zip(names, [*unused, *names], strict=False))


def _has_its_label(twin: Twin, solved: Sample, original: Sample) -> bool:
    if twin == "unanswerable":
        return solved.expected == UNKNOWN
    if twin == "changed":
        return solved.expected not in (UNKNOWN, original.expected, *original.possible)
    return solved.expected == original.expected


def _chain_places(story: Story, original: Sample) -> list[int]:
    places = {fact: place for place, fact in enumerate(story.facts)}
    return [places[fact] for fact in original.chain]


def _ordered(maker: TwinMaker, story: Story, original: Sample, draws: Draws) -> Iterator[Story]:
    """Tell the chain's facts in order. Facts off the chain keep their places."""
    places = _chain_places(story, original)
    slots = sorted(places)
    if places == slots:
        places.reverse()
    sentences = list(story.sentences)
    for slot, place in zip(slots, places, strict=True):
        sentences[slot] = story.sentences[place]
    yield replace(story, sentences=tuple(sentences))


def _distracted(maker: TwinMaker, story: Story, original: Sample, draws: Draws) -> Iterator[Story]:
    count = min(max(len(original.chain) // 2, _FEWEST_DISTRACTIONS), _MOST_DISTRACTIONS)
    while True:
        grown = maker.with_newcomers(story, original, count, draws)
        sentences = list(story.sentences)
        for sentence in grown.sentences[len(sentences) :]:
            sentences.insert(draws.below(len(sentences) + 1), sentence)
        yield replace(grown, sentences=tuple(sentences))


def _renamed(maker: TwinMaker, story: Story, original: Sample, draws: Draws) -> Iterator[Story]:
    yield story.renamed(maker.other_names(story, original, draws))


def _changed(maker: TwinMaker, story: Story, original: Sample, draws: Draws) -> Iterator[Story]:
    for place in draws.dealt(_chain_places(story, original)):
        for relation in draws.dealt(maker.other_relations(story, story.sentences[place])):
            yield story.with_relation(place, relation)


def _unanswerable(maker: TwinMaker, story: Story, original: Sample, draws: Draws) -> Iterator[Story]:
    """Drop one fact of the chain. Its ends come last: without one, the story may not name whom it asks about."""
    places = _chain_places(story, original)
    for place in [*draws.dealt(places[1:-1]), *draws.dealt([places[0], places[-1]])]:
        yield story.without(place)


_CANDIDATES: dict[Twin, Callable[[TwinMaker, Story, Sample, Draws], Iterator[Story]]] = {
    "ordered": _ordered,
    "distracted": _distracted,
    "renamed": _renamed,
    "changed": _changed,
    "unanswerable": _unanswerable,
}
