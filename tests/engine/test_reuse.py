import json
import os
import pty
import random
import re
import subprocess
from collections import Counter
from unittest import mock
from uuid import uuid4

import pytest
from typer.testing import CliRunner

from orchestrator import api
from orchestrator.analysis.jobs import stream_jobs
from orchestrator.analysis.results import Results
from orchestrator.cli.main import app
from orchestrator.errors import InputError
from orchestrator.reporting.cautions import caution_texts
from orchestrator.store import control, stored_jobs
from orchestrator.store.enqueue import enqueue
from orchestrator.store.pilot import project
from orchestrator.store.stored_jobs import find_stored_jobs
from orchestrator.sweeps.loading import load_sweep
from orchestrator.sweeps.plan import make_plan
from tests.engine.rig import COMMAND, question
from tests.reporting.reading import tabulate
from tests.standin import StandIn
from tests.support import wait_until

PRICES = {name: {"input": 1000, "output": 1000} for name in "mn"}


def say(rig, *words):
    with mock.patch.dict(os.environ, rig.environment):
        return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def changes(rig, path, *flags):
    plan = json.loads(say(rig, "plan", path, "--json", *flags).stdout)
    return {(each["action"], each["reason"]): each["jobs"] for each in plan["changes"]}


def bought(rig, path, *flags):
    """The calls that a file costs, which must be those that its plan gave."""
    planned = json.loads(say(rig, "plan", path, "--json", *flags).stdout)["calls"]
    before = rig.provider.count()
    say(rig, "enqueue", path, *flags)
    rig.finish(path.stem)
    assert rig.provider.count() - before == planned
    return planned


def rows(rig, name="s"):
    return list(stream_jobs(rig.db, name))


def warnings(rig, name="s"):
    return " ".join(caution_texts(Results(rig.db, name)))


def pointing_at(rig, provider_id):
    return {"a": rig.account(models={"m": provider_id})}


def test_a_second_sweep_buys_only_its_new_model_and_outlives_the_first(rig):
    rig.workers()
    both = {"accounts": {"a": rig.account(models=["m", "n"], prices=PRICES)}}
    assert bought(rig, rig.sweep(6, **both)) == 6
    first, spent = rows(rig), rig.status().spent_usd
    both["models"] = ["m", "n"]
    assert "`reuse: true` would save 6 calls, about $" in say(rig, "plan", rig.sweep(name="t", **both)).stdout
    assert bought(rig, rig.sweep(name="replication", accounts=both["accounts"])) == 6
    assert bought(rig, rig.sweep(name="t", reuse=["s"], **both)) == 6
    assert bought(rig, rig.sweep(name="u", reuse="t", **both)) == 0

    control.delete(rig.db, "s")
    assert bought(rig, rig.sweep(name="t", reuse=["s"], **both)) == 0
    for name in "tu":
        reused = [row for row in rows(rig, name) if row["model"] == "m"]
        assert {(row["reused_from"], row["cost_usd"]) for row in reused} == {("s", 0)}
        kept = ("sample_id", "response", "outcome", "received_at", "latency_ms", "output_tokens")
        assert sorted([*map(row.get, kept), row["first_cost_usd"]] for row in reused) == sorted(
            [*map(row.get, kept), row["cost_usd"]] for row in first
        )
    assert rig.status("u").spent_usd == 0
    assert "6 of m's 6 replies were reused from s" in warnings(rig, "t")
    (table,) = tabulate(Results(rig.db, "t"), "costs")
    assert table.texts[0][-2:] == [f"${spent:.2f}", "$0.00"]
    assert project(rig.db, load_sweep(rig.folder / "t.yaml", None)).models[0].cost_usd == pytest.approx(spent)
    with pytest.raises(InputError, match=r"v.yaml:\d+: .*no sweep.*'replication'"):
        say(rig, "enqueue", rig.sweep(name="v", reuse=["replicaton"]))


@pytest.mark.slow
def test_only_what_was_asked_alike_is_reused_and_it_meets_this_sweeps_label(rig):
    rig.provider.configure(reply="Ann is Bob's aunt.")
    rig.workers()
    rig.questions(3, lambda number: "aunt" if number else "mother")
    assert bought(rig, rig.sweep()) == 3
    rig.questions(3, lambda number: "mother" if number else "aunt")
    assert bought(rig, rig.sweep(name="t", reuse=True, repeats=2)) == 3
    assert {(row["repeat"], row["reused_from"]) for row in rows(rig, "t")} == {(0, "s"), (1, None)}
    assert {(row["sample_id"], row["correct"]) for row in rows(rig, "t")} == {("0", True), ("1", False), ("2", False)}
    assert bought(rig, rig.sweep(name="u", reuse=True, params={"temperature": 1})) == 3
    elsewhere = rig.sweep(name="v", reuse=["s"], accounts=pointing_at(rig, "m-2"))
    assert "m is m-2 here, but m in s." in say(rig, "plan", elsewhere).stdout
    assert bought(rig, elsewhere) == 3


def test_a_saving_that_is_found_from_the_first_prompts_alone_is_called_a_lower_bound(rig, monkeypatch):
    monkeypatch.setattr(stored_jobs, "_TRIAL_PROMPTS", 2)
    monkeypatch.setattr(stored_jobs, "_MOST_PROMPTS", 4)
    rig.questions(6, lambda number: "aunt")
    rig.enqueue(rig.sweep())
    answer_some(rig, "s", random.Random(0), share=1)
    assert "would save 6 calls with" in say(rig, "plan", rig.sweep(name="t", repeats=2)).stdout
    rig.questions(7, lambda number: "aunt")
    # The order is shuffled, so the new question may be among the first four.
    assert re.search("would save at least [34] calls with", say(rig, "plan", rig.sweep(name="t")).stdout)
    assert changes(rig, rig.sweep(name="t", reuse=True))["reuse", "answered in s"] == 6


def test_what_a_pilot_left_out_is_planned_as_unanswered(rig):
    path = rig.sweep(6)
    enqueue(rig.db, load_sweep(path, None), pilot=1)
    answer_some(rig, "s", random.Random(0), share=1)
    assert changes(rig, path) == {("keep", "answered before"): 3, ("buy", "not answered yet"): 3}


def test_with_no_database_in_reach_plan_says_so_and_counts_every_job(rig):
    rig.environment["INFERSWEEP_DATABASE_URL"] = f"host={rig.folder}"
    with mock.patch.dict(os.environ, rig.environment):
        planned = api.plan(rig.sweep(3, reuse=True))
    assert planned.calls == 3
    assert planned.warnings[0].startswith("Stored replies are not counted.")


def test_renaming_buys_nothing_even_of_calls_in_flight(rig):
    rig.provider.configure(latency_s=1)
    rig.workers()
    rig.enqueue(rig.sweep(4))
    wait_until(lambda: rig.provider.count() == 4)
    (rig.folder / "questions.jsonl").rename(rig.folder / "moved.jsonl")
    rig.enqueue(rig.sweep(datasets=["moved.jsonl"]))
    assert rig.finish().done == rig.provider.count() == 4
    renamed = rig.sweep(datasets=["moved.jsonl"], strategies=[{"name": "plain", "like": "direct"}])
    assert changes(rig, renamed) == {("keep", "answered before, under another name"): 4}
    assert bought(rig, renamed) == 0
    assert {(row["dataset"], row["strategy"], row["reused_from"]) for row in rows(rig)} == {("moved", "plain", None)}


def test_plan_says_why_an_edit_buys_and_drops(rig):
    rig.provider.configure(replies={question(0): "Let me think. " * 10})
    rig.workers()
    base = {"accounts": {"a": rig.account(models=["m", "n"])}, "params": {"max_tokens": 10}, "repeats": 2}
    bought(rig, rig.sweep(4, **base))
    kept = ("keep", "answered before")
    cap = "max_tokens changed"
    for edit, expected in [
        ({}, {kept: 8}),
        ({"repeats": 3}, {kept: 8, ("buy", "more repeats"): 4}),
        ({"repeats": 1}, {kept: 4, ("drop", "fewer repeats"): 4}),
        ({"models": ["n"]}, {("buy", "a new model"): 8, ("drop", "the model was removed"): 8}),
        ({"strategies": ["cot"]}, {("buy", "a new strategy"): 8, ("drop", "the strategy was removed"): 8}),
        (
            {"strategies": [{"name": "direct", "system": "Be brief."}]},
            {("buy", "the prompt changed"): 8, ("drop", "the prompt changed"): 8},
        ),
        ({"params": {"top_p": 0.5}}, {("buy", "its parameters changed"): 8, ("drop", "its parameters changed"): 8}),
        (
            {"params": {"max_tokens": 99}},
            {kept: 6, ("buy", f"{cap}, and the stored reply does not serve"): 2, ("drop", cap): 2},
        ),
        ({"jobs": 5}, {kept: 8, ("buy", "new samples"): 2}),
        ({"jobs": 3}, {kept: 6, ("drop", "the samples were removed"): 2}),
    ]:
        assert changes(rig, rig.sweep(**base | edit)) == expected, edit
    assert "To buy now: nothing." in say(rig, "plan", rig.sweep(**base)).stdout


@pytest.mark.slow
def test_a_repointed_model_is_announced_and_its_replies_kept_or_asked_again(rig):
    rig.workers()
    bought(rig, rig.sweep(4, accounts=pointing_at(rig, "old")))
    path = rig.sweep(5, accounts=pointing_at(rig, "new"))
    news = "m now points at new, but 4 of its stored replies came from old."
    assert news in say(rig, "plan", path).stdout
    with pytest.raises(InputError, match="--repointed ask-again"):
        say(rig, "enqueue", path)
    assert (rig.status().total, rig.provider.count()) == (4, 4)
    assert "--repointed ask-again" in say(rig, "enqueue", path, "--repointed", "keep").stderr
    rig.finish()
    assert "4 of its 5 replies came from old" in warnings(rig)
    assert changes(rig, path, "--repointed", "ask-again") == {
        ("keep", "answered before, by the same provider id"): 1,
        ("buy", "answered by another provider id or server"): 4,
        ("drop", "answered by another provider id or server"): 4,
    }
    assert [bought(rig, path, "--repointed", "ask-again") for _ in range(2)] == [4, 0]
    assert ({row["provider_model"] for row in rows(rig)}, warnings(rig)) == ({"new"}, "")

    # On a terminal it is a question. The old id's replies were never lost.
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    command = [*COMMAND, "enqueue", rig.sweep(accounts=pointing_at(rig, "old"))]
    subprocess.run(command, env=rig.environment, stdin=terminal, stderr=terminal, check=True)
    assert b"Ask those prompts again?" in os.read(keyboard, 10_000)
    os.close(keyboard)
    os.close(terminal)
    assert (rig.finish().done, rig.provider.count()) == (5, 10)
    assert {row["provider_model"] for row in rows(rig)} == {"old"}


def test_another_server_is_another_model_in_a_sweep_and_in_reuse(rig):
    rig.workers()
    bought(rig, rig.sweep(4))
    same = {"a": rig.account(base_url=rig.provider.url.replace("127.0.0.1", "localhost") + "/")}
    assert bought(rig, rig.sweep(name="respelt", accounts=same, reuse=True)) == 0
    with StandIn() as other:
        moved, both = rig.account(base_url=other.url), {"a": rig.account(), "b": rig.account("b", base_url=other.url)}
        with pytest.raises(InputError, match=f"m now points at m at {other.url.removesuffix('/v1')}, but 4"):
            say(rig, "enqueue", rig.sweep(accounts={"a": moved}))
        assert bought(rig, rig.sweep(accounts=both)) == 0
        assert "not reused" in say(rig, "enqueue", rig.sweep(name="t", accounts={"a": moved}, reuse=["respelt"])).stderr
        assert (rig.finish("t").done, other.count()) == (4, 4)
        say(rig, "enqueue", rig.sweep(name="respelt", accounts={"a": moved}), "--repointed", "ask-again")
        assert (rig.finish("respelt").done, other.count()) == (4, 8)


def test_a_snapshot_that_changes_within_a_sweep_is_a_caution(rig):
    body = {"model": "m-0901", "choices": [{"message": {"content": "aunt"}, "finish_reason": "stop"}]}
    rig.provider.configure(replies={question(3): {"body": body}})
    rig.workers()
    bought(rig, rig.sweep(3))
    assert warnings(rig) == ""
    bought(rig, rig.sweep(4))
    assert "several snapshots of m: m (3, from" in warnings(rig)


def test_a_reused_program_is_not_run_again(rig):
    rig.provider.configure(reply="```python\nanswer = 'au' + 'nt'\n```")
    rig.questions(2, lambda number: "aunt")
    rig.enqueue(rig.sweep(strategies=["pot"]))
    answer_some(rig, "s", random.Random(0), share=1)
    rig.query("update replies set response = %s", "```python\nanswer = 'aunt'\n```")
    rig.query("insert into program_runs select job, 1, 80, 'ok', %s, 'aunt', '' from replies", "answer = 'aunt'")
    rig.enqueue(rig.sweep(name="t", strategies=["pot"], reuse=True))
    assert [(row["outcome"], row["program_ms"]) for row in rows(rig, "t")] == [("exact", 1)] * 2


def answer_some(rig, name, draw, share):
    """As workers would, but at once, and leaving the rest. Each reply says what it answers, and is unlike any other."""
    jobs = rig.query(
        """select j.id, j.model, j.repeat, j.max_tokens, u.params, p.messages, r.provider_model
           from sweeps w, current_jobs(w.id) j, setups u, prompts p, routes r
           where w.name = %s and j.state = 'pending' and u.id = j.setup and p.id = j.prompt
             and (r.sweep_id, r.model) = (w.id, j.model) order by j.id""",
        name,
    )
    for job in jobs:
        if draw.random() >= share:
            continue
        if share < 1 and draw.random() < 0.1:
            rig.query("update jobs set state = 'failed', error = 'No.' where id = %s", job["id"])
            continue
        length = draw.choice([3, 30])
        cut = 0 < job["max_tokens"] < length
        asked = [job["model"], job["provider_model"], job["repeat"], job["params"], job["messages"][0]["content"]]
        rig.query(
            """update jobs set state = 'replied', cost_usd = 1, account = 'a', provider_model = %s, truncated = %s,
                               output_tokens = %s, latency_ms = id where id = %s""",
            *(job["provider_model"], cut, job["max_tokens"] if cut else length, job["id"]),
        )
        rig.query("insert into replies (job, response) values (%s, %s)", job["id"], json.dumps([uuid4().hex, *asked]))


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 2, 22])
def test_after_any_edits_plan_gives_what_enqueue_leaves_to_buy_and_each_reply_serves_its_own_question_once(rig, seed):
    draw = random.Random(seed)
    strategies = [
        "direct",
        {"name": "plain", "like": "direct"},
        {"name": "short", "like": "direct", "params": {"max_tokens": 5}},
        {"name": "warm", "like": "direct", "params": {"temperature": 1}},
    ]
    for _ in range(25):
        name, ask_again = draw.choice("stu"), draw.random() < 0.3
        files = draw.sample(["x.jsonl", "y.jsonl", "z.jsonl"], draw.randint(1, 2))
        for file in files:
            asked = [{"question": f"What is {draw.randrange(4)} + 1?", "answer": draw.randrange(2)} for _ in range(3)]
            (rig.folder / file).write_text("\n".join(map(json.dumps, asked)))
        fields = {
            "accounts": {"a": rig.account(models={"m": draw.choice(["m-1", "m-1", "m-2"]), "n": "m-1"})},
            "models": draw.sample(["m", "n"], draw.randint(1, 2)),
            "strategies": draw.sample(strategies, draw.randint(1, 3)),
            "params": {"max_tokens": draw.choice([None, 10, 10, 100])},
        }
        for reuse in draw.choice([[False], [True], [False, True]]):
            path = rig.sweep(name=name, datasets=files, repeats=draw.randint(1, 2), reuse=reuse, **fields)
            sweep = load_sweep(path, None)
            plan = make_plan(sweep, find_stored_jobs(rig.db, sweep, ask_again=ask_again))
            spent = rig.query("select sum(cost_usd) from jobs")
            stored = enqueue(rig.db, sweep, repointed="ask-again" if ask_again else "keep")
            assert (stored.jobs, stored.unreplied) == (plan.jobs, plan.calls)
            assert rig.query("select sum(cost_usd) from jobs") == spent
            actions = Counter()
            for change in plan.changes:
                actions[change.action] += change.jobs
            assert not actions or (actions["buy"], actions.total() - actions["drop"]) == (plan.calls, plan.jobs)
            found = rows(rig, name)
            assert len({row["response"] for row in found}) == len(found)
            for row in found:
                _, *asked = json.loads(row["response"])
                params = {key: value for key, value in row["params"].items() if key != "max_tokens"}
                assert asked == [row["model"], row["provider_model"], row["repeat"], params, row["prompt"]]
                assert not ask_again or row["provider_model"] in sweep.servers(row["model"])
        answer_some(rig, name, draw, share=draw.choice([0.5, 1]))
