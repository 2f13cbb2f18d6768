"""The order of a sweep's samples: every prefix holds the same share of each data set and k."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from orchestrator.model.sample import Dataset, Sample


class OrderedSample(NamedTuple):
    dataset: Dataset
    sample: Sample
    ordinal: int  # among the samples of its data set and k
    total: int  # of those samples


def interleave(datasets: Iterable[Dataset], at_most: int | None = None) -> Iterator[OrderedSample]:
    """The samples in the sweep's order, with up to `at_most` from each data set and k."""
    streams = [_of_one_k(dataset, k, at_most) for dataset in datasets for k in dataset.counts]
    return heapq.merge(*streams, key=lambda ordered: ordered.ordinal / ordered.total)


def _of_one_k(dataset: Dataset, k: int | None, at_most: int | None) -> Iterator[OrderedSample]:
    count = dataset.counts[k]
    for ordinal, sample in enumerate(islice(dataset.samples(k), at_most)):
        yield OrderedSample(dataset, sample, ordinal, count)
