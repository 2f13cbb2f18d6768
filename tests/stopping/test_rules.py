"""The rules alone. `bench.findings` measures their cost and coverage over many more runs."""

import numpy as np
import pytest

from orchestrator.errors import InputError
from orchestrator.stats.stopping.precision import PRECISION
from orchestrator.stats.stopping.prefix import Prefix
from orchestrator.stats.stopping.rule import Goal
from orchestrator.sweeps.loading import load_sweep
from tests.stopping import simulating as sim


def reasons(outcome):
    return [finding.stopped for finding in outcome.findings]


def test_a_target_that_clusters_put_out_of_reach_is_said_to_be_so():
    rng = np.random.default_rng(0)
    clusters = np.arange(5000) % 10
    scores = rng.random(5000) < sim.correlated_rates(0.6, 0.3, 10, rng)[clusters]
    found = sim.search("precision", [sim.stream_of(samples=5000)], [scores], target=0.05, clusters=[clusters])
    assert reasons(found) == ["clusters"]
    assert found.calls < 1000


@pytest.mark.parametrize(("correlation", "reason"), [(0.01, "precise"), (0.99, "clusters")])
def test_repeats_come_after_every_sample_and_only_while_they_can_help(correlation, reason):
    rng = np.random.default_rng(0)
    scores = rng.random(3000) < np.tile(sim.correlated_rates(0.5, correlation, 300, rng), 10)
    found = sim.search("precision", [sim.stream_of(samples=300, repeats=10)], [scores], target=0.04)
    assert reasons(found) == [reason]
    assert 300 < found.calls < 1200


def test_a_cell_with_every_answer_right_goes_on_until_it_is_precise():
    for answered in range(200, 220):
        prefix = Prefix(sim.stream_of(samples=5000), np.ones(answered), np.arange(answered))
        assert PRECISION.decide(Goal(target=0.005), [prefix]).lengths[0] > answered


def test_equal_models_are_seldom_called_different_however_often_it_looks():
    streams = [sim.stream_of("a"), sim.stream_of("b")]
    found = [
        reasons(sim.search("settled", streams, sim.paired_scores(0, 20_000, np.random.default_rng(seed)), target=0.1))
        for seed in range(100)
    ]
    assert found.count(["equivalent"]) >= 93


def test_a_race_drops_the_weakest_first_and_batches_take_fewer_rounds():
    streams = [sim.stream_of(name) for name in "abc"]
    scores = sim.raced_scores([0.62, 0.7, 0.3], 20_000, np.random.default_rng(0))
    live, batched = (sim.search("best", streams, scores, few_rounds=few) for few in (False, True))
    assert reasons(live)[1:] == reasons(batched)[1:] == ["best", "beaten"]
    assert live.prefixes[2].asked < live.prefixes[0].asked == live.prefixes[1].asked
    assert batched.rounds < live.rounds / 2


def sweep_file(tmp_path, until, k="[2, 3]"):
    path = tmp_path / "s.yaml"
    account = "{provider: vllm, base_url: 'http://127.0.0.1:9/v1', models: [m]}"
    path.write_text(f"accounts: {{a: {account}}}\nmodels: m\ndatasets: [{{source: lineage, k: {k}}}]\nuntil: {until}\n")
    return path


@pytest.mark.parametrize(
    ("written", "read"),
    [("horizon", {"horizon": 0.1}), ("{precision: 5%}", {"precision": 0.05}), ("Precision", {"precision": 0.03})],
)
def test_until_is_read(tmp_path, written, read):
    assert load_sweep(sweep_file(tmp_path, written), None).spec.until == read


@pytest.mark.parametrize(
    ("written", "k", "message"),
    [
        ("horizons", "[2, 3]", "Did you mean 'horizon'"),
        ("{precision: 3}", "[2, 3]", "such as 0.03 for 3%"),
        ("{precision: .nan}", "[2, 3]", "takes a share"),
        ("{precision: 0.03, best: 0.03}", "[2, 3]", "Give one rule"),
        ("{best: 0.03}", "[2, 3]", "two models or more"),
        ("{settled: 0.05}", "[2, 3]", "two models, or two strategies"),
        ("horizon", "[2]", "two values of k"),
    ],
)
def test_an_until_that_cannot_run_is_refused_at_its_line(tmp_path, written, k, message):
    with pytest.raises(InputError, match=message) as refusal:
        load_sweep(sweep_file(tmp_path, written, k), None)
    assert "s.yaml:4" in str(refusal.value)
