"""What the generated sources share: their options, their sample ids, and streams that hold nothing."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from orchestrator.errors import InputError
from orchestrator.model.options import GeneratorOptions, Options, Split
from orchestrator.model.sample import Dataset, Sample
from orchestrator.tasks.generating.draws import Draws
from orchestrator.tasks.generating.words import content_hash

DEFAULT_STORIES = 100  # for each k


@dataclass(frozen=True, slots=True)
class Slot:
    """A story's place. The limit and the other values of k are not here, so they cannot change the story."""

    source: str
    seed: int
    k: int
    index: int  # of the story within its k, from 0
    split: Split = "test"

    @property
    def story_id(self) -> str:
        story_id = f"k{self.k}-{self.index + 1}"
        return story_id if self.split == "test" else f"{self.split}-{story_id}"

    @property
    def _stream(self) -> str:
        return self.source if self.split == "test" else f"{self.source} {self.split}"

    def draws(self, purpose: str) -> Draws:
        return Draws(self.seed, self._stream, self.k, self.index, purpose)

    def turn(self, choices: int) -> int:
        """A number below `choices`. Each run of that many stories has every number once, in a seeded order."""
        run, place = divmod(self.index, choices)
        return _order(choices, self.seed, self._stream, self.k, run)[place]


@lru_cache(maxsize=256)
def _order(choices: int, seed: int, *labels: str | int) -> Sequence[int]:
    return array("H", Draws(seed, *labels, "order").dealt(range(choices)))


@dataclass(frozen=True, slots=True)
class Generator:
    source: str
    allowed_k: range
    default_k: tuple[int, ...]
    labels: tuple[str, ...] = ()
    open_labels: bool = False

    def open(self, options: GeneratorOptions, seed: int, versions: Sequence[Callable[[Slot], Sample]]) -> Dataset:
        """A data set that tells each story once in each of `versions`, such as with common and with rare names."""
        self._check(options)
        count = options.limit or DEFAULT_STORIES * len(versions)
        counts: dict[int | None, int] = dict.fromkeys(options.k or self.default_k, count)

        def samples(k: int | None, start: int = 0) -> Iterator[Sample]:
            if k is None or k not in counts:
                return
            for number in range(start, count):
                index, version = divmod(number, len(versions))
                yield versions[version](Slot(self.source, seed, k, index, options.split))

        return Dataset(
            self.source,
            counts,
            samples,
            self.labels,
            content_hash(self.source),
            open_labels=self.open_labels,
            seek=samples,
        )

    def _check(self, options: Options) -> None:
        for k in options.k or ():
            if k not in self.allowed_k:
                first, last = self.allowed_k[0], self.allowed_k[-1]
                raise InputError(f"`{self.source}` has no k = {k}. Choose k from {first} to {last}.")
        if options.only and "proved" not in options.only:
            raise InputError(
                f"`only: {', '.join(options.only)}` selects nothing: every sample of `{self.source}` is proved. "
                "Leave `only` out."
            )
