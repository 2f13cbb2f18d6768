"""Simulated models, and the rules run on them with no engine."""

from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np

from orchestrator.stats.stopping.prefix import Prefix, Stream
from orchestrator.stats.stopping.rule import RULES, Goal, SearchResult
from tests.stopping.curves import THRESHOLD

DEEP_KS = range(1, 10_001)
EIGHT_MODELS = (0.75, 0.70, 0.65, 0.60, 0.55, 0.45, 0.35, 0.25)


@dataclass(frozen=True)
class Outcome:
    findings: list[SearchResult]
    prefixes: list[Prefix]
    history: list[Counter]  # the calls of each round, by k

    @property
    def rounds(self):
        return len(self.history)

    @property
    def calls(self):
        return sum(prefix.asked for prefix in self.prefixes)

    @property
    def calls_by_k(self):
        return {prefix.stream.k: prefix.asked for prefix in self.prefixes if prefix.asked}


def search(rule, streams, scores, *, target=None, clusters=None, **goal):
    """`scores` holds every job of each stream. Unless `clusters` are given likewise, each sample stands alone."""

    def read(index, stream, length):
        seen = np.asarray(scores[index][:length], float)
        codes = clusters[index][:length] if clusters else _lone_clusters(stream, length)
        return Prefix(stream, seen, codes, failed=int(np.isnan(seen).sum()))

    return run_rule(rule, Goal(target or RULES[rule].default_target, **goal), streams, read)


def run_rule(rule, goal, streams, read):
    """`read(index, stream, length)` gives a stream's prefix."""
    prefixes = [_unasked(stream) for stream in streams]
    history = []
    while True:
        decision = RULES[rule].decide(goal, prefixes)
        prefixes += map(_unasked, decision.opened)
        if decision.lengths == [prefix.asked for prefix in prefixes]:
            return Outcome(decision.findings, prefixes, history)
        history.append(Counter())
        for index, length in enumerate(decision.lengths):
            if length != prefixes[index].asked:
                history[-1][prefixes[index].stream.k] += length - prefixes[index].asked
                prefixes[index] = read(index, prefixes[index].stream, length)


def _unasked(stream):
    return Prefix(stream, np.zeros(0), np.zeros(0, int))


def _lone_clusters(stream, length):
    return np.arange(length) % stream.samples + (stream.k or 0) * stream.samples


def stream_of(model="m", k=None, samples=20_000, repeats=1):
    return Stream(model, "d", "direct", k, samples, repeats)


def logistic(x):
    return 1 / (1 + np.exp(-np.clip(x, -500, 500)))


def find_horizon(accuracy, seed, ks=DEEP_KS, samples=5000, target=0.2, fate=None, **goal):
    """The same seed gives the same answers, whatever the search asks.

    `fate(k, nth)` may name a count of a Prefix that the job adds to, such as "truncated". The job is then not right.
    """

    def read(index, stream, length):
        draws = np.random.default_rng([seed, stream.k]).random(length)
        scores = (draws < accuracy(stream.k)).astype(float)
        counts = Counter()
        for nth in range(length if fate else 0):
            if befell := fate(stream.k, nth):
                counts[befell] += 1
                scores[nth] = np.nan if befell in ("failed", "overflowed") else 0
        counts["failed"] += counts["overflowed"]
        return Prefix(stream, scores, _lone_clusters(stream, length), **counts)

    goal = Goal(target, threshold=THRESHOLD, samples=_samples_at(ks, samples), **goal)
    return run_rule("horizon", goal, [stream_of(k=ks[0], samples=samples)], read)


@cache
def _samples_at(ks, samples):
    return dict.fromkeys(ks, samples)


def holds(finding, truth):
    """An end that is missing is open."""
    return (finding.ci_low is None or finding.ci_low <= truth) and (finding.ci_high is None or truth <= finding.ci_high)


def grid_accuracies():
    """Twelve series, of horizons from 3 to 27.5, at k from 2 to 10."""
    return 0.05 + 0.92 * logistic(-3 * np.log(np.arange(2, 11) / np.geomspace(3, 27.5, 12)[:, None]))


def correlated_rates(accuracy, correlation, count, rng):
    """The chances of `count` clusters, whose answers then correlate that much."""
    concentration = 1 / correlation - 1
    return rng.beta(accuracy * concentration, (1 - accuracy) * concentration, count)


def paired_scores(gap, count, rng, disagreement=0.3):
    draws = rng.random(count)
    only_a, both = (disagreement + gap) / 2, (1 + disagreement) / 2
    return [(draws < only_a) | (draws > both), (draws >= only_a) & (draws < disagreement) | (draws > both)]


def raced_scores(accuracies, count, rng, difficulty_sd=1.8):
    """Every model meets the same stories, whose difficulty is normal in logits."""
    normal, weights = np.polynomial.hermite_e.hermegauss(41)
    skills = np.linspace(-8, 8, 1601)
    means = logistic(skills[:, None] - difficulty_sd * normal) @ weights / weights.sum()
    difficulty = rng.normal(0, difficulty_sd, count)
    return [rng.random(count) < logistic(np.interp(accuracy, means, skills) - difficulty) for accuracy in accuracies]
