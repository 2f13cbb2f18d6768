"""The kinds of wrong answer that a family of problems tells apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from orchestrator.model.sample import Sample
from orchestrator.model.twins import UNKNOWN

ABSTAINED = "abstained"
INVENTED = "invented"  # any answer to an unanswerable twin
OTHER = "other"


@dataclass(frozen=True)
class Mistakes:
    kinds: tuple[str, ...]  # in the order in which they are tried
    sorter: Callable[[Sample], Callable[[str], str | None]]  # from a wrong answer, as it was extracted, to its kind
    # What a guess chooses among. Without it, the labels of other samples stand for random answers.
    options: Callable[[Sample], Sequence[str]] | None = None

    def of(self, sample: Sample) -> Callable[[str], str]:
        """A function that names the kind of each wrong answer. Reuse it for one sample: it caches the solver's work."""
        if sample.expected == UNKNOWN:
            return lambda answer: INVENTED
        sort = self.sorter(sample)

        def kind_of(answer: str) -> str:
            if answer == UNKNOWN:
                return ABSTAINED
            return sort(answer) or OTHER

        return kind_of
