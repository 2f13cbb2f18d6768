"""What buys depth: effort, tokens, dollars and size."""

import csv
import json
import random
import re
from collections import defaultdict
from statistics import mean, median

import pytest
from psycopg.types.json import Json

from orchestrator.analysis.endings import endings
from orchestrator.analysis.results import Results
from orchestrator.errors import InputError
from orchestrator.reporting.cautions import cautions
from orchestrator.reporting.horizon_words import ShownHorizon
from orchestrator.stats.lengths import Mean, mean_at
from orchestrator.store.horizons import refit_stale
from tests.analysis.sweeps import Item, Job, store, store_search, words
from tests.reporting.reading import draw, headlines, tabulate
from tests.support import shared_file

KS = (2, 4, 8, 12, 16, 24, 32, 48, 64, 128)
USD_A_TOKEN = 1e-5


def replies(model, horizon, tokens, *, samples=40, facets=None, limit=None):
    """`tokens(k)` is the mean length. A longer reply than `limit` is cut by the model's own."""
    draw, jobs = random.Random(f"{model} {facets}"), []
    for k in KS:
        for number in range(samples):
            item = Item(
                f"k{k}-{number}-{facets}", k=k, expected=f"label-{number}", facets=facets and json.dumps(facets)
            )
            length = round(tokens(k) * draw.lognormvariate(-0.045, 0.3))
            outcome = "exact" if draw.random() < 1 / (1 + (k / horizon) ** 5) else "wrong"
            cut = {}
            if limit and length > limit:
                outcome, length, cut = "truncated", limit, {"cut_by": "output_limit"}
            jobs.append(Job(item, outcome, model, output_tokens=length, cost_usd=length * USD_A_TOKEN, **cut))
    return jobs


def efforts(db, **per_step):
    """Each effort has a horizon and its tokens for a step."""
    spec = {"models": [{"name": f"big@{effort}", "effort": effort} for effort in per_step]}
    jobs = [
        job
        for effort, (horizon, tokens) in per_step.items()
        for job in replies(f"big@{effort}", horizon, lambda k, tokens=tokens: tokens * k)
    ]
    return Results(db, store_search(db, jobs, spec=Json(spec), texts=False))


def test_three_efforts_give_ratios_and_the_price_of_a_reply_at_each_horizon(db, run):
    results = efforts(db, high=(48, 200), low=(6, 50), medium=(16, 100))
    rows = {row["model"]: row for row in json.loads(run("horizon", "trial", "--json").stdout)["horizons"]}
    for model, tokens in (("big@low", 50), ("big@medium", 100), ("big@high", 200)):
        assert rows[model]["output_tokens"] == pytest.approx(tokens * rows[model]["horizon"], rel=0.1)
        assert rows[model]["cost_usd"] == pytest.approx(rows[model]["output_tokens"] * USD_A_TOKEN)

    (ratio,) = json.loads(run("compare", "trial", "big@medium", "big@high", "--json").stdout)["horizon_ratios"]
    assert (ratio["a"], ratio["b"], ratio["dataset"]) == ("big@medium", "big@high", "stories")
    assert ratio["ci_low"] < 16 / 48 < ratio["ci_high"] and ratio["cost_ratio"] == pytest.approx(1 / 6, rel=0.25)
    said = [text for text in headlines(results) if "times as many steps" in text]
    assert [text.split()[0] for text in said] == ["big@medium", "big@high"]
    assert f"follows {1 / ratio['ratio']:.1f} times as many steps as big@medium" in said[1]
    assert f"at {1 / ratio['cost_ratio']:.1f} times the cost" in said[1]

    for figure in draw(results, "depth_cost"):
        assert {(point.series, point.role) for point in figure.points} == {("big, direct, trial", "best")}
    assert cautions(results) == []


def test_an_effort_that_leaves_replies_as_long_is_said_to_be_ignored(db):
    (caution,) = cautions(efforts(db, low=(10, 100), medium=(10, 100), high=(30, 300)))
    assert "ignored" in caution.text and {row["model"] for row in caution.rows} == {"big@low", "big@medium"}


def test_the_deepest_model_is_on_the_frontier_even_beyond_the_largest_k_and_sizes_get_a_chart(db):
    rows = {"deep": (900, 300, 7e10), "wasteful": (8, 900, 3e10), "lean": (12, 50, 8e9)}
    spec = {"models": [{"name": name, "size": size} for name, (_, _, size) in rows.items()]}
    jobs = [job for name, (horizon, each, _) in rows.items() for job in replies(name, horizon, lambda k, e=each: e * k)]
    results = Results(db, store_search(db, jobs, spec=Json(spec), texts=False))
    roles = {point.label: point.role for point in draw(results, "depth_cost")[1].points}
    assert roles == {"deep (above 128)": "best", "lean": "best", "wasteful": "measured"}
    assert sorted(point.x for point in draw(results, "size")[0].points) == [8, 30, 70]


def test_three_ends_are_told_apart(db):
    jobs = replies("errs", 16, lambda k: 100 * k) + replies("cramped", 500, lambda k: 100 * k, limit=2000)
    jobs += replies("quits", 16, lambda k: 100 * k if k <= 24 else 60_000 / k) + replies("flat", 16, lambda k: 500)
    results = Results(db, store(db, jobs, texts=False))
    ends = {row[0]: row[2] for row in tabulate(results, "tokens")[0].texts}
    assert ends == {"errs": "errs", "flat": "errs", "cramped": "runs out of room", "quits": "gives up"}
    assert "quits gives up: its replies get shorter as k grows." in headlines(results)


def test_a_facet_gets_a_horizon_for_each_value_and_their_ratio(db, run):
    jobs = [
        job
        for padding, horizon in (("0", 32), ("400", 8))
        for job in replies("m", horizon, lambda k: 100 * k, facets={"padding": padding})
    ]
    store(db, jobs, texts=False)
    found = json.loads(run("horizon", "trial", "--by", "padding", "--json").stdout)["horizons"]
    assert {row["value"]: row["horizon"] for row in found} == pytest.approx({"0": 32, "400": 8}, rel=0.15)
    (ratio,) = json.loads(run("compare", "trial", "--by", "padding", "--json").stdout)["horizon_ratios"]
    assert (ratio["a"], ratio["b"]) == ("0", "400") and ratio["ci_low"] < 4 < ratio["ci_high"]
    assert "With padding 0, m follows" in run("compare", "trial", "--by", "padding").stdout
    for command in ("results", "horizon"):
        printed = run(command, "trial").stdout
        assert "Horizon by padding" in printed
        assert "Horizon on stories" not in printed and "As k grows" not in printed, "a pooled horizon is shown"
    unasked = json.loads(run("horizon", "trial", "--json").stdout)["horizons"]
    # A sum of dollars varies in its last digit with the order of its terms.
    assert unasked == [row | {"cost_usd": pytest.approx(row["cost_usd"], rel=1e-12)} for row in found]
    refit_stale(db)
    assert not db.execute("select from horizons").fetchall()
    with pytest.raises(InputError, match="Did you mean 'padding'"):
        run("compare", "trial", "--by", "paddin")


@pytest.mark.parametrize(
    ("k", "choice", "is_fitted"), [(2, "big@low", False), (7, "big@medium", True), (24, "big@high", False)]
)
def test_the_cheapest_reliable_row_at_a_depth(db, run, k, choice, is_fitted):
    efforts(db, low=(6, 50), medium=(16, 100), high=(48, 200))
    first = json.loads(run("leaderboard", "trial", "--at", k, "--json").stdout)["at"][0]
    assert (first["model"], first["reliable"], first["fitted"]) == (choice, True, is_fitted)
    assert first["cost_per_correct_usd"] == pytest.approx(first["cost_per_reply_usd"] / first["accuracy"])
    assert f"the cheapest row that reaches 90% is {choice}" in words(run("leaderboard", "trial", "--at", k).stdout)
    assert "no row is shown to reach 90%" in words(run("leaderboard", "trial", "--at", 64).stdout)
    assert "outside those asked" in words(run("leaderboard", "trial", "--at", 5000).stdout)


def test_a_cost_between_two_k_follows_a_power_law_and_is_never_extrapolated():
    means = [Mean(10, 5, 100), Mean(1000, 5, 1_000_000)]
    assert (mean_at(means, 100), mean_at(means, 2000)) == (pytest.approx(10_000), None)


@pytest.mark.slow
def test_lineage_bench_imported_has_the_charts_and_flags_those_that_give_up(db, run, tmp_path):
    with shared_file("data/curves/lineage-bench-replies.csv").open() as file:
        recorded = [row for row in csv.DictReader(file) if row["completion_tokens"]]
    deepest = defaultdict(lambda: defaultdict(list))
    for row in recorded:
        deepest[row["run"]][int(row["size"])].append(row)
    late = {run_name: sizes for run_name, sizes in deepest.items() if 192 in sizes and 128 in sizes}
    with (tmp_path / "lineage-bench.jsonl").open("w") as file:
        for row in (row for row in recorded if row["run"] in late):
            label = "ABCD"[int(row["i"]) % 4]
            asked = {
                "question": f"Quiz {row['i']} of size {row['size']}?",
                "expected": f"kin {label}",
                "k": int(row["size"]) - 1,
            }
            reply = {
                "response": f"kin {label if row['correct'] == '1' else 'E'}",
                "output_tokens": int(row["completion_tokens"]),
            }
            print(json.dumps({"model": row["run"], **asked, **reply}), file=file)
    assert run("import", tmp_path / "lineage-bench.jsonl", "--name", "trial").exit_code == 0

    def length(rows):
        return median(int(row["completion_tokens"]) for row in rows)

    results = Results(db, "trial")
    flagged = {ending.model for ending in endings(results).values() if ending.cause == "gives_up"}
    shorter = {name for name, sizes in late.items() if length(sizes[192]) < max(map(length, sizes.values()))}
    failing = {name for name, sizes in late.items() if mean(int(row["correct"]) for row in sizes[192]) < 0.25}
    print(f"{len(late)} runs, {len(shorter & failing)} fail with shorter replies, {len(flagged)} flagged")
    print(
        "missed", shorter & failing - flagged, "others", flagged - (shorter & failing), "not shorter", flagged - shorter
    )
    assert len(flagged & shorter & failing) >= 0.6 * len(shorter & failing)
    assert len(flagged - shorter) <= 1
    assert draw(results, "depth_cost") and draw(results, "tokens")


@pytest.mark.parametrize(
    ("status", "low", "high", "is_sure"),
    [("below", None, 1, True), ("below", None, 3.2, False), ("above", 16, None, True), ("above", 7.2, None, False)],
)
def test_a_bound_is_called_unsure_where_its_interval_reaches_among_the_k_that_were_asked(status, low, high, is_sure):
    shown = ShownHorizon(status, None, low, high, k_min=1, k_max=16, threshold=0.625)
    assert ("not sure" not in shown.predicate) == is_sure


def test_checkpoints_are_drawn_against_their_steps(db, run):
    horizons = {"run/checkpoint-500": 8, "run/checkpoint-1000": 32}
    store(db, [job for name, horizon in horizons.items() for job in replies(name, horizon, lambda k: k)], texts=False)
    models = [{"name": name, "step": int(name.rpartition("-")[2])} for name in horizons]
    db.execute("update sweeps set spec = (spec::jsonb || %s::jsonb)", [json.dumps({"models": models})])
    rows = re.findall(
        r"(?m)^run/checkpoint-\d+ +([\d,]+) +([\d.]+) ", run("results", "trial", "--section", "training").stdout
    )
    assert [step for step, _ in rows] == ["500", "1,000"]
    assert [float(horizon) for _, horizon in rows] == pytest.approx([8, 32], rel=0.15)
