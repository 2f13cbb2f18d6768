"""What every data set yields."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from operator import attrgetter
from typing import Any, Literal

Verdict = Literal["proved", "ambiguous", "wrong", "contradictory", "unchecked"]
Gender = Literal["male", "female"]
Fact = tuple[str, str, str]  # (a, term, b): b is a's term
Query = tuple[str, str]  # (a, b): the answer is what b is to a
Given = Mapping[str, Any]  # JSON


@dataclass(frozen=True, slots=True)
class Sample:
    sample_id: str  # unique in its data set, and the same whatever else is selected
    k: int | None
    story: str  # empty where the question stands alone
    question: str
    expected: str  # the canonical label: "mother-in-law", "1200", "west west north"
    kind: str  # the name of a Kind
    truth: str  # the answer as the reply format would state it: "Ann is Bob's mother-in-law"
    query: Query | None = None
    facts: tuple[Fact, ...] = ()
    genders: Mapping[str, Gender] = field(default_factory=dict)
    template: str | None = None  # samples of one template are one cluster in the error bars
    name_set: str | None = None  # "common" or "wildcard"
    pair_id: str | None = None  # shared by the samples that differ only in their name set
    verdict: Verdict = "unchecked"
    possible: tuple[str, ...] = ()  # every answer that the facts allow
    chain: tuple[Fact, ...] = ()  # the true shortest chain from a to b
    proof: str = ""  # the verdict in words: the chain, or a counter-example
    given: Given = field(default_factory=dict)  # what its kind needs to show it and to judge a reply
    facets: Mapping[str, str] = field(default_factory=dict)  # names and values to split results by
    cluster: str | None = None  # samples that share it are not independent, such as questions on one story


sample_fields = attrgetter(*Sample.__slots__)  # a sample's values in order, so `Sample(*values)` makes it again


@dataclass(frozen=True, slots=True)
class Dataset:
    """A selection from one source, checked and ready to stream."""

    name: str
    counts: Mapping[int | None, int]  # samples for each k, in order of k; never empty
    # A fresh stream of exactly counts[k] samples, in a seeded order whose every prefix is a fair sample.
    samples: Callable[[int | None], Iterator[Sample]]
    # The source's labels of closed kinds, whatever is selected, so that a wider selection leaves the prompts alone.
    labels: tuple[str, ...] = ()
    content_hash: str = ""  # changes whenever the source would give other samples for the same options and seed
    templated: bool = False
    # Labels are too many to list, and listing them would hint at the answer: the prompt describes them instead.
    open_labels: bool = False
    notes: tuple[str, ...] = ()  # for `plan` to show, such as a limit above what a k holds
    tasks: tuple[str, ...] = ()  # all that the option `tasks` can choose from
    # The stream of a k from a given place on, where a source can start there without making what comes before.
    seek: Callable[[int | None, int], Iterator[Sample]] | None = None

    def samples_from(self, k: int | None, start: int) -> Iterator[Sample]:
        if self.seek:
            return self.seek(k, start)
        return islice(self.samples(k), start, None)


def given_pair(query: Query | None, genders: Mapping[str, Gender] | None = None) -> dict[str, Any]:
    """The `given` of a question that asks what b is to a."""
    if query is None:
        return {}
    a, b = query
    return {"a": a, "b": b, "gender_of_a": (genders or {}).get(a)}


def pair_in(given: Given) -> Query | None:
    if "a" not in given:
        return None
    return given["a"], given["b"]
