"""Seeded simulations: how often the views' intervals hold the truth. Each data set is one experiment."""

import numpy as np
import pytest

from orchestrator.analysis.results import Results
from tests.analysis.sweeps import Item, Job, store

EXPERIMENTS = 400  # so a share near 95% is known to within about 2 points


def simulate(db, accuracies, *, clusters, variations, repeats):
    """Templates differ much in difficulty, and a model's rate on one is drawn around its true accuracy."""
    draw = np.random.default_rng(7)
    jobs = []
    for experiment, cluster in np.ndindex(EXPERIMENTS, clusters):
        ease = draw.beta(2, 2) - 0.5
        template = f"t{cluster}" if variations > 1 else None
        items = [Item(f"{cluster}.{n}", f"e{experiment}", None, template=template) for n in range(variations)]
        for model, accuracy in accuracies.items():
            rate = accuracy + 2 * min(accuracy, 1 - accuracy) * ease
            jobs += [
                Job(item, "exact" if draw.random() < rate else "wrong", model, repeat=repeat)
                for item in items
                for repeat in range(repeats)
            ]
    return Results(db, store(db, jobs, texts=False))


def share_holding(rows, truth):
    overall = [row for row in rows if row.all_k]
    assert len(overall) == EXPERIMENTS
    share = np.mean([row.ci_low <= truth <= row.ci_high for row in overall])
    print(f"{share:.1%} of the intervals hold the truth")
    return share


@pytest.mark.parametrize(
    ("accuracy", "clusters", "variations", "repeats"),
    [(0.5, 10, 6, 1), (0.85, 10, 3, 2), (0.7, 50, 1, 1), (0.3, 20, 1, 3)],
)
def test_about_95_in_100_intervals_hold_the_true_accuracy(db, accuracy, clusters, variations, repeats):
    results = simulate(db, {"alpha": accuracy}, clusters=clusters, variations=variations, repeats=repeats)
    assert 0.92 <= share_holding(results.accuracy(), accuracy) <= 0.985


@pytest.mark.parametrize("other", [0.6, 0.45])
def test_about_95_in_100_paired_intervals_hold_the_true_difference(db, other):
    results = simulate(db, {"alpha": 0.6, "beta": other}, clusters=12, variations=3, repeats=1)
    assert 0.92 <= share_holding(results.differences("model"), 0.6 - other) <= 0.985
