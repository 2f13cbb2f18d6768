"""The search for a horizon through the real engine, on `ancestry` from k = 1 to 10,000."""

import json
from dataclasses import replace

import numpy as np
import pytest

from orchestrator.analysis.results import Results
from orchestrator.app.sharing import bundle_sweep, import_bundle, verify_bundle
from orchestrator.stats.stopping.prefix import Prefix
from orchestrator.store.horizons import fit_horizons
from orchestrator.store.pilot import project
from orchestrator.sweeps.loading import load_sweep
from orchestrator.sweeps.searches import searches_of
from tests.engine.searching import falling_at, horizons, write
from tests.stopping import simulating as sim
from tests.stopping.curves import THRESHOLD
from tests.stopping.reasoners import Reasoner
from tests.support import wait_until


def stored_calls(rig):
    query = "select model, k, count(*) from job_results where sweep = 's' group by 1, 2"
    return {(row["model"], row["k"]): row["count"] for row in rig.query(query)}


def pure_calls(rig, path):
    """What the rule asks with no engine, given the same answers in the stories' own order."""
    sweep = load_sweep(path, None)
    query = "select model, sample_id, correct from job_results where sweep = 's'"
    correct = {(row["model"], row["sample_id"]): row["correct"] for row in rig.query(query)}

    def read(index, stream, length):
        scores = [correct[stream.model, f"k{stream.k}-{place + 1}"] for place in range(length)]
        return Prefix(stream, np.array(scores, float), np.arange(length) + stream.k * stream.samples)

    calls = {}
    for search in searches_of(sweep):
        found = sim.run_rule("horizon", replace(search.goal, threshold=THRESHOLD), search.streams, read)
        calls |= {(search.streams[0].model, k): count for k, count in found.calls_by_k.items()}
    return calls


@pytest.mark.parametrize(
    "truths", [(2, 30), pytest.param((400, 5000), marks=[pytest.mark.slow, pytest.mark.timeout(900)])], ids=str
)
def test_it_finds_each_models_horizon_and_decides_as_the_pure_rule_does(rig, server, truths):
    server.models |= {f"m{truth}": falling_at(truth, tokens_a_step=150) for truth in truths}
    path = write(rig, server)
    rig.command("run", path)
    for truth in truths:
        found = horizons(rig)[f"m{truth}"]
        assert found["horizon"] == pytest.approx(truth, rel=0.2)
        assert (found["threshold"], found["partial"], found["ended_by"]) == (THRESHOLD, False, None)
    assert stored_calls(rig) == pure_calls(rig, path)
    assert rig.query("select count(*) from samples")[0]["count"] <= rig.status().done


@pytest.mark.slow
def test_a_pilot_and_a_loose_target_are_the_beginning_of_a_tight_one(rig, server):
    server.models["m"] = falling_at(25, slope=5, tokens_a_step=100)
    path = write(rig, server)
    rig.command("run", path, "--pilot", 2)
    assert (rig.status().done, rig.status().until.findings[0].stopped) == (40, "pilot")
    projected = project(rig.db, load_sweep(path, None)).cost_usd
    planned = json.loads(rig.command("plan", path, "--json").stdout)
    assert planned["cost_usd"] == pytest.approx(projected, rel=0.05)
    assert len(planned["cells"]) < 20

    rig.enqueue(path)
    rig.workers(1)
    loose = rig.finish()
    assert 1 / 2 < projected / loose.spent_usd < 2
    rests = []
    rig.enqueue(write(rig, server, until=0.1, concurrency=2))
    tight = rig.wait_for(lambda status: rests.append(status.until.likely_usd_left) or status.state == "finished")
    assert 1 / 4 < rests[0] / (tight.spent_usd - loose.spent_usd) < 4
    assert loose.done < tight.done == len(server.answered) == len(set(server.answered))
    assert tight.until.uncounted == 0

    wait_until(lambda: not horizons(rig)["m"]["partial"])
    (finding,) = tight.until.findings
    assert horizons(rig)["m"]["horizon"] == pytest.approx(finding.estimate)
    bundle_sweep(rig.db, "s", rig.folder / "s.zip")
    assert verify_bundle(rig.folder / "s.zip").differences == []
    rig.command("import", rig.folder / "s.zip", "--name", "copy")
    assert horizons(rig, "copy")["m"] == pytest.approx(horizons(rig)["m"] | {"sweep": "copy"})


@pytest.mark.slow
def test_each_padding_has_a_search_and_a_horizon_of_its_own(rig, server):
    server.models["m"] = Reasoner(lambda k: 1, context=3000)
    selection = {"source": "ancestry", "k": "1-10000", "padding": [0, 250]}
    rig.command("run", write(rig, server, datasets=[selection]))
    deepest = {row["dataset"]: row["k_max"] for row in rig.query("select * from horizons")}
    assert deepest["ancestry, padding 0"] > 2 * deepest["ancestry, padding 250"] > 2

    results = Results(rig.db, "s")
    fits = fit_horizons(rig.db, results.sweep.id, map(vars, results.accuracy_by_facet("padding")), "padding")
    assert [(each.value, each.horizon.ended_by) for each in fits] == [("0", "context"), ("250", "context")]


def test_many_models_may_search_a_wide_range(rig, server):
    server.models |= {f"m{number}": falling_at(5) for number in range(12)}
    assert rig.enqueue(write(rig, server)).jobs == 12 * 5
    assert rig.query("select count(*) from samples")[0]["count"] == 5


@pytest.mark.slow
def test_what_is_not_the_models_reasoning_is_named(rig, server):
    server.models["short-context"] = Reasoner(lambda k: 1, context=4000)
    server.models["long-winded"] = falling_at(900, tokens_a_step=100)
    rig.command("run", write(rig, server, params={"max_tokens": 2000}))
    found, calls = horizons(rig), {each.model: each.total for each in rig.status().models}
    short, cut = found["short-context"], found["long-winded"]
    assert (short["horizon"], short["bound"], short["ended_by"]) == (None, "above", "context")
    assert 80 < short["ci_low"] < 130
    assert (cut["horizon"], cut["ci_low"], cut["truncated"]) == (None, None, True)
    assert max(calls.values()) <= 45

    bundle_sweep(rig.db, "s", rig.folder / "s.zip")
    import_bundle(lambda: rig.db, rig.folder / "s.zip", "copy")
    assert horizons(rig, "copy")["short-context"]["ended_by"] == "context"


@pytest.mark.slow
def test_a_model_that_thinks_though_asked_not_to_gets_no_figure(rig, server):
    server.models |= {"thinks": falling_at(50, tokens_a_step=40), "obeys": falling_at(6)}
    rig.command("run", write(rig, server, strategies=["direct"]))
    shown = json.loads(rig.command("horizon", "s", "--json").stdout)
    found = {row["model"]: row for row in shown["horizons"]}
    assert [found["thinks"][name] for name in ("thought", "horizon", "bound", "ci_low", "calls")] == [
        True,
        *[None] * 3,
        5,
    ]
    assert (found["obeys"]["thought"], found["obeys"]["horizon"]) == (False, pytest.approx(6, rel=0.2))
    assert {model: row["thought"] for model, row in horizons(rig).items()} == {"thinks": True, "obeys": False}
