"""Ranks, corrected readings and findings, on simulated models whose true skill is known."""

import json
from dataclasses import replace

import pytest

from orchestrator.analysis.comparison import compare
from orchestrator.analysis.results import Results
from orchestrator.analysis.votes import votes
from orchestrator.errors import InputError
from orchestrator.stats.intervals import holm
from tests.analysis.sweeps import Item, Job, scored, simulated, store, words
from tests.reporting.reading import headlines, leaderboard


def falling(middle):
    return lambda k: 1 / (1 + (k / middle) ** 4)


@pytest.mark.parametrize("sweeps", [20, pytest.param(200, marks=pytest.mark.slow)])
def test_seven_equal_models_tie_behind_a_strong_one(db, sweeps):
    ties = 0
    for seed in range(sweeps):
        middles = {"strong": 9} | {f"equal-{number}": 5 for number in range(7)}
        jobs = [
            job
            for model, middle in middles.items()
            for job in simulated(falling(middle), ks=[3, 5, 7], samples=40, seed=seed, model=model)
        ]
        strong, *equal = leaderboard([Results(db, store(db, jobs, f"s{seed}", texts=False))])
        assert (strong.model, strong.rank) == ("strong", 1)
        ties += {row.rank for row in equal} == {2}
    print(f"{ties} of {sweeps}")
    assert ties >= 0.9 * sweeps


def test_holms_method_on_a_case_worked_by_hand():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_a_difference_that_stands_alone_can_fall_within_its_family(db, run):
    better, worse = [1] * 60 + [0] * 40, [0] * 22 + [1] * 48 + [0] * 30
    jobs = [*scored(better), *scored(worse, model="beta")]
    (alone,) = (row for row in compare(Results(db, store(db, jobs, "two"))) if row.all_k)
    assert alone.distinguishable and alone.distinguishable_holm

    store(db, jobs + [job for model in "cde" for job in scored(better, model=model)])
    (among,) = (row for row in compare(Results(db, "trial")) if row.all_k and (row.a, row.b) == ("alpha", "beta"))
    assert (among.distinguishable, among.distinguishable_holm, among.p_value) == (True, False, alone.p_value)
    printed = words(run("compare", "trial").stdout)
    assert "10 comparisons of models on stories over all k" in printed and printed.count("within noise") == 10


def test_sweeps_are_ranked_together_with_costs_and_a_frontier(db, run, tmp_path):
    for name, middle, usd in (("cheap", 3, 0.001), ("dear", 8, 0.01), ("wasteful", 5, 0.02)):
        store(db, simulated(falling(middle), model=name, cost_usd=usd), name)
    printed = run("leaderboard", "cheap", "dear", "wasteful", "--json", "--chart", tmp_path / "cost.svg")
    rows = json.loads(printed.stdout)["rows"]
    assert [(row["model"], row["rank"], row["frontier"]) for row in rows] == [
        ("dear", 1, True),
        ("wasteful", 2, False),
        ("cheap", 3, True),
    ]
    assert rows[0]["cost_per_correct_usd"] == pytest.approx(0.01 / rows[0]["accuracy"])
    # A third of the labels are the same, so the horizon is where accuracy falls through two thirds.
    assert rows[0]["horizon_low"] < 8 / 2**0.25 < rows[0]["horizon_high"]
    assert "wasteful" in (tmp_path / "cost.svg").read_text()
    assert "1 dear dear 70.0%" in words(run("leaderboard", "cheap", "dear").stdout)


def test_a_regression_fails_ci_and_noise_does_not(db, run):
    store(db, simulated(falling(7)), "before")
    store(db, simulated(falling(7), seed=2), "again")
    store(db, simulated(falling(4)), "worse")
    exits = {
        pair: run("compare", pair[0], "--with", pair[1], "--fail-on-regression").exit_code
        for pair in (("again", "before"), ("worse", "before"), ("before", "worse"))
    }
    assert list(exits.values()) == [0, 1, 0]


def test_the_samples_that_flipped_are_listed_with_the_losses_first(db, run):
    store(db, scored([1, 1, 0, 0]), "before")
    store(db, scored([1, 0, 1, 0]), "after")
    store(db, [Job(Item("s0", "elsewhere"))], "other")
    flipped = json.loads(run("compare", "after", "--with", "before", "--json").stdout)["flipped"]
    assert [(flip["sample_id"], flip["score_a"]) for flip in flipped] == [("s1", 0), ("s2", 1)]
    with pytest.raises(InputError, match="no sample in common"):
        run("compare", "after", "--with", "other")


def test_the_findings_say_who_leads_how_far_what_the_strategy_did_and_the_cost(db):
    jobs = [
        job
        for model, middle in (("large", 5), ("small", 3))
        for strategy, gain in (("a-direct", 0), ("b-cot", 3 * (model == "large")))
        for job in simulated(falling(middle + gain), model=model, strategy=strategy, cost_usd=0.001)
    ]
    lead, reach, strategy, cost = headlines(Results(db, store(db, jobs)))
    assert lead.startswith("On stories, large (b-cot) scores") and lead.endswith("That lead is settled.")
    assert "large (b-cot) follows about" in reach
    assert "points for large; it makes no settled difference for small" in strategy
    assert cost == "These results rest on 2,160 replies, which cost $2.16 when they were bought."

    tied = [job for model in "ab" for job in simulated(falling(5), model=model)]
    lead, _, cost = headlines(Results(db, store(db, tied, "tied", planned_jobs=5000, enqueued=False)))
    assert "not settled" in lead and "$" not in cost


def test_an_unsettled_lead_says_that_all_rows_were_compared_at_once(db):
    rights = {"alpha": [1] * 21 + [0] * 19, "beta": [1] * 20 + [0] * 20}
    jobs = scored(rights["alpha"]) + scored(rights["beta"], model="beta")
    jobs += [job for model in rights for job in scored([0] * 40, model=model, strategy="other")]
    lead = headlines(Results(db, store(db, jobs)))[0]
    assert lead.endswith("With all 4 rows compared at once, that lead is not settled against beta (direct).")


def test_a_majority_vote_has_an_interval_and_the_cost_of_all_its_replies(db):
    jobs = [job for repeat in range(5) for job in simulated(lambda k: 0.6, repeat=repeat, cost_usd=0.001)]
    once = [replace(job, strategy="once") for job in jobs if job.repeat == 0]
    (vote,) = votes(Results(db, store(db, jobs + once)))
    assert vote.single_accuracy < vote.ci_low < vote.accuracy < vote.ci_high
    assert (vote.repeats, vote.cost_usd) == (5, pytest.approx(0.005))
