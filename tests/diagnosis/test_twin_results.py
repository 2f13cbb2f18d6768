import json
import os
import random
from dataclasses import replace
from unittest import mock

import pytest

from orchestrator.analysis.results import Results
from orchestrator.analysis.twins import twin_results
from orchestrator.model.twins import TWINS
from tests.analysis.sweeps import Item, Job, store, untidy_jobs
from tests.diagnosis import simulated
from tests.diagnosis.conftest import command
from tests.engine.offline_replies import answer, bring_in

# Views of what was bought and of single jobs, and the facet `twin`, are the only ones that twins enter.
COUNTING_VIEWS = (
    *("accuracy", "majority_vote", "accuracy_by_relation", "accuracy_by_verdict", "accuracy_by_name_set"),
    *("accuracy_by_account", "accuracy_by_provider_model", "outcome_counts", "confusion", "baseline"),
    *("repeat_spread", "variation_spread", "measures", "paired_differences", "accuracy_by_facet", "facet_values"),
)


@pytest.mark.slow
def test_a_planted_weakness_is_the_one_that_is_found(rig):
    models = list(simulated.WEAKNESSES)
    datasets = [{"source": "kinship-generated", "k": [4], "limit": 80, "twins": list(TWINS)}]
    path = rig.sweep(accounts={"a": rig.account(models=models)}, models=models, datasets=datasets, repeats=2)
    rng = random.Random(0)
    with mock.patch.dict(os.environ, rig.environment):
        command(rig, "enqueue", path)
        requests = list(map(json.loads, command(rig, "export", "s", "--requests").splitlines()))
        requests.sort(key=lambda request: json.dumps(request["body"]))
        replies = [
            answer(each, simulated.reply(each["body"]["model"], each["body"]["messages"][0]["content"], rng))
            for each in requests
        ]
        bring_in(rig, replies)
        found = json.loads(command(rig, "diagnose", "s", "--json"))["twins"]
        printed = command(rig, "diagnose", "s", "--model", "eager")
        headline = json.loads(command(rig, "results", "s", "--json"))["cells"]
    for model, weakness in simulated.WEAKNESSES.items():
        assert {row["weakness"] for row in found if row["model"] == model} == {None, weakness}
    assert "guessing" in printed and "wrongly abstains" in printed
    assert {cell["done"] for cell in headline} == {2 * found[0]["pairs"]}


def test_twins_change_no_figure_of_the_originals(db):
    jobs = untidy_jobs()
    facets = '{"twin": "changed", "size": "small"}'
    twins = [
        replace(job, item=replace(job.item, sample_id=f"{job.item.sample_id}~changed", facets=facets), outcome="wrong")
        for job in jobs
        if job.state == "done"
    ]
    store(db, jobs, "plain", texts=False)
    store(db, jobs + twins, "twinned", texts=False)

    def rounded(view, sweep):
        rows = db.execute(f"select * from {view} where sweep = %s", [sweep])
        kept = [row | {"sweep": 0} for row in rows if row.get("facet") != "twin"]
        return sorted(
            str([round(cell, 6) + 0 if isinstance(cell, float) else cell for cell in row.values()]) for row in kept
        )

    for view in COUNTING_VIEWS:
        assert rounded(view, "twinned") == rounded(view, "plain") != [], view
    assert {row.part for row in Results(db, "twinned").accuracy_by_facet("twin")} == {"changed", None}


def test_each_measure_of_a_pair(db):
    said = {
        "original": ("aunt", ["aunt", "aunt", "unknown", "niece"]),
        "renamed": ("aunt", ["aunt", "son", "son", "son"]),
        "changed": ("niece", ["aunt", "aunt", "aunt", "niece"]),
        "unanswerable": ("unknown", ["aunt", "son", "unknown", None]),
    }
    jobs = []
    for twin, (label, answers) in said.items():
        item = Item(f"s~{twin}".removesuffix("~original"), expected=label, facets=json.dumps({"twin": twin}))
        for repeat, extracted in enumerate(answers):
            outcome = {label: "exact", None: "no_answer"}.get(extracted, "wrong")
            jobs.append(Job(item, outcome, repeat=repeat, extracted=extracted))
    jobs.append(Job(Item("unpaired~renamed", facets='{"twin": "renamed"}')))
    found = {row.twin: row for row in twin_results(Results(db, store(db, jobs)))}
    values = {twin: {name: effect.value for name, effect in row.measures.items()} for twin, row in found.items()}
    shared = {"original": 1 / 2, "twin": 1 / 4, "change": -1 / 4}
    # Of six pairs of repeats, four differ for the original and three for the twin.
    assert values["renamed"] == pytest.approx(
        shared | {"flips": 1 / 2, "repeat_flips": 7 / 12, "excess_flips": -1 / 12}
    )
    assert values["changed"] == shared | {"old_answer": 3 / 4, "excess_old_answer": 1 / 2}
    assert values["unanswerable"] == shared | {"invents": 1 / 2, "abstains": 1 / 4, "excess_inventing": 1 / 4}
    assert {(row.pairs, row.weakness) for row in found.values()} == {(1, None)}
