"""What a rule sees: the scores of the first jobs of a seeded order, every one of which has ended."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from orchestrator.stats.clustered import Clustered, Codes, Floats

Obstacle = Literal["ceiling", "clusters", "failures"]

_FAILURES_TO_GIVE_UP = 4
# Once noise within clusters is less than this share of the variance, no more calls can narrow an interval by a tenth.
_NOISE_WORTH_BUYING = 0.19


@dataclass(frozen=True)
class Stream:
    """One model's jobs under one strategy, in order: every sample once, then every sample again for each repeat."""

    model: str
    dataset: str
    strategy: str
    k: int | None  # None also where it runs through every k of the data set
    samples: int
    repeats: int = 1
    run: int = 1  # samples that it takes to pass through its values of k once

    @property
    def ceiling(self) -> int:
        return self.samples * self.repeats


@dataclass(frozen=True)
class Prefix:
    """The scores of a stream's first jobs, all of which have ended."""

    stream: Stream
    scores: Floats  # of each job: 1, 0, or NaN where it failed or is outside the headline accuracy
    clusters: Codes  # of each job, numbered from 0
    failed: int = 0
    overflowed: int = 0  # failed jobs whose prompt did not fit the model's context
    truncated: int = 0  # incorrect replies that our max_tokens cut
    cut_by_output_limit: int = 0  # these two: incorrect replies that the model's own limits cut
    cut_by_context: int = 0
    thought: int = 0  # replies that came with reasoning

    @property
    def asked(self) -> int:
        return len(self.scores)

    @cached_property
    def answered(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.scores)))

    @cached_property
    def sample_scores(self) -> Floats:
        """The mean of each sample's repeats."""
        if self.asked <= self.stream.samples:
            return self.scores
        sample = np.arange(self.asked) % self.stream.samples
        done = np.bincount(sample, ~np.isnan(self.scores))
        return np.asarray(np.bincount(sample, np.nan_to_num(self.scores)) / np.where(done, done, np.nan))

    @cached_property
    def accuracy(self) -> Clustered:
        return Clustered.of(self.sample_scores, self.clusters[: self.stream.samples])

    @cached_property
    def obstacle(self) -> Obstacle | None:
        """Why nothing more can be asked."""
        if self.failed >= _FAILURES_TO_GIVE_UP and self.failed > self.answered:
            return "failures"
        if self.asked >= self.stream.ceiling:
            return "ceiling"
        return None

    def after(self, more: float) -> int:
        """The length that brings about `more` further scores, in whole runs and within the ceiling."""
        jobs_for_a_score = self.asked / self.answered if self.answered else 1
        run = self.stream.run
        return min(math.ceil((self.asked + more * jobs_for_a_score) / run) * run, self.stream.ceiling)


def narrowest_share(values: Floats, clusters: Codes) -> float | None:
    """Where more of the same clusters would hardly narrow the interval of a mean: the share of its width that stays.

    None while new clusters still come, or while noise within them is a good part of the variance.
    """
    known = ~np.isnan(values)
    values, clusters = values[known], clusters[known]
    half = len(clusters) // 2
    if not half or clusters[half:].max() > clusters[:half].max() or not np.isin(clusters, clusters[:half]).all():
        return None
    whole = Clustered.of(values, clusters)
    if whole.clusters == 1:
        return 1.0
    sizes = np.bincount(clusters)
    residuals = values - (np.bincount(clusters, values) / np.maximum(sizes, 1))[clusters]
    noise = float(residuals @ residuals) / (whole.values - whole.clusters) / whole.values
    if noise > _NOISE_WORTH_BUYING * whole.se**2:
        return None
    return math.sqrt(1 - noise / whole.se**2) if noise else 1.0
