"""What every data set yields."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

AnswerKind = Literal["kinship", "number", "text", "route"]
Verdict = Literal["proved", "ambiguous", "wrong", "contradictory", "unchecked"]
Gender = Literal["male", "female"]
Fact = tuple[str, str, str]  # (a, term, b): b is a's term


@dataclass(frozen=True, slots=True)
class Sample:
    sample_id: str  # unique in its data set, and the same whatever else is selected
    k: int | None
    story: str  # empty where the question stands alone
    question: str
    expected: str  # the canonical label: "mother-in-law", "1200", "west west north"
    kind: AnswerKind
    truth: str  # the answer as the reply format would state it: "Ann is Bob's mother-in-law"
    query: tuple[str, str] | None = None  # (a, b): b is a's `expected`
    facts: tuple[Fact, ...] = ()
    genders: Mapping[str, Gender] = field(default_factory=dict)
    template: str | None = None  # samples of one template are one cluster in the error bars
    name_set: str | None = None  # "common" or "wildcard"
    pair_id: str | None = None  # shared by the samples that differ only in their name set
    verdict: Verdict = "unchecked"
    possible: tuple[str, ...] = ()  # every answer that the facts allow
    chain: tuple[Fact, ...] = ()  # the true shortest chain from a to b
    proof: str = ""  # the verdict in words: the chain, or a counter-example


@dataclass(frozen=True, slots=True)
class Dataset:
    """A selection from one source, checked and ready to stream."""

    name: str
    counts: Mapping[int | None, int]  # samples for each k, in order of k; never empty
    # A fresh stream of exactly counts[k] samples, in a seeded order whose every prefix is a fair sample.
    samples: Callable[[int | None], Iterator[Sample]]
    # The source's kin labels, whatever is selected, so that a wider selection leaves the prompts as they were.
    labels: tuple[str, ...]
    content_hash: str  # sha256 of the source's content, whatever is selected
    templated: bool = False
    # Labels are too many to list, and listing them would hint at the answer: the prompt describes them instead.
    open_labels: bool = False
    notes: tuple[str, ...] = ()  # for `plan` to show, such as a limit above what a k holds
