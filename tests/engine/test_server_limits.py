"""Whole sweeps behind servers that cut, queue, filter or send nothing. The model itself is always right."""

import json
import statistics

import pytest

from orchestrator.store.rescoring import rescore
from tests.engine.rig import question
from tests.providers.calling import chat

RIGHT = "Ann is Bob's aunt."
PRICES = {"m": {"input": 1000, "output": 1000}}


def stories(rig, tokens):
    """One of each length."""
    rows = [
        {"id": number, "story": "Rain fell. " * (4 * length // 11), "question": question(number), "answer": "aunt"}
        for number, length in enumerate(tokens)
    ]
    (rig.folder / "questions.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def run(rig, tokens, account=None, **fields):
    stories(rig, tokens)
    rig.workers()
    rig.enqueue(rig.sweep(accounts={"a": rig.account(**account or {})}, **fields))
    return rig.finish()


def jobs(rig):
    """In the order of the stories."""
    return rig.query("select j.* from jobs j join samples s on s.id = j.sample order by s.sample_id::integer")


def billed_usd(rig):
    return pytest.approx(sum(call.tokens for call in rig.provider.calls()) / 1000)


def test_a_prompt_that_was_cut_in_silence_is_an_overflow_and_is_paid_for(rig):
    rig.provider.configure(reply=RIGHT, context=4096, overflow="cut")
    status = run(rig, [300, 2000, 3500, 4100, 5400, 9000], {"prices": PRICES})
    assert [job["failure"] or job["outcome"] for job in jobs(rig)] == ["exact"] * 3 + ["overflow"] * 3
    assert (status.spent_usd, rig.provider.count()) == (billed_usd(rig), 6)
    rig.provider.configure(context=None)
    rig.command("resume", "s", "--retry-failed")
    status = rig.wait_for(lambda status: status.done == 6)
    assert status.spent_usd == billed_usd(rig)


@pytest.mark.slow
def test_rescore_finds_the_cut_in_stored_counts(rig):
    rig.provider.configure(reply=RIGHT)
    run(rig, [300, 2000, 5400, 9000])
    rig.query("update jobs set input_tokens = least(input_tokens, 4096)")
    assert rescore(rig.db, "s").overflows == 2
    assert [job["failure"] for job in jobs(rig)] == [None, None, "overflow", "overflow"]


def test_ollama_reads_a_story_past_its_default_context_whole_or_refuses_it(rig):
    rig.provider.configure(reply=RIGHT, context=8192, overflow="cut")
    run(rig, [5400, 9000], {"provider": "ollama"})
    assert [(job["outcome"], job["failure"]) for job in jobs(rig)] == [("exact", None), (None, "overflow")]
    assert jobs(rig)[0]["input_tokens"] > 5400


@pytest.mark.parametrize(("cap", "replies"), [(4096, 31), ("auto", 32)])
@pytest.mark.slow
def test_the_cap_is_fitted_to_the_room_that_is_left_and_the_context_is_blamed(rig, cap, replies):
    long_thought = {question(30): "So. " * 3000}
    rig.provider.configure(reply=RIGHT, replies=long_thought, context=4096, overflow="together")
    status = run(rig, [100] * 30 + [2500, 5000], {"limits": {"concurrency": 1}}, params={"max_tokens": cap})
    *fitting, cut, overflowing = jobs(rig)
    assert {job["outcome"] for job in fitting} == {"exact"}
    assert (cut["cut_by"], overflowing["failure"]) == ("context", "overflow")
    assert cut["input_tokens"] + cut["output_tokens"] == 4096
    assert (rig.provider.count(200), rig.provider.count(400) <= 4) == (replies, True)
    assert status.warnings == []


def test_no_higher_cap_is_advised_where_the_context_ran_out(rig):
    rig.provider.configure(reply="So. " * 3000, context=1000)
    stories(rig, [100, 200])
    printed = rig.command("run", rig.sweep(params={"max_tokens": 2000}))
    said = " ".join((printed.stdout + printed.stderr).split())
    assert "context" in said
    assert "Raise `max_tokens`" not in said


def test_a_higher_cap_is_advised_once_and_in_terms_of_the_command(rig):
    rig.provider.configure(reply="So. " * 300)
    ran = rig.command("run", rig.sweep(6, params={"max_tokens": 20}))
    flags = ["--base-url", rig.provider.url, "--dataset", "questions.jsonl", "--max-tokens", "20"]
    evaluated = rig.command("eval", "m", *flags)
    for printed, advice in ((ran, "Raise `max_tokens`"), (evaluated, "with a higher `--max-tokens`")):
        said = " ".join((printed.stdout + printed.stderr).split())
        assert "max_tokens cut off replies of m" in said
        assert (said.count(advice), said.count("asked again")) == (1, 1)


def test_auto_asks_a_cut_reply_again_with_more_room_up_to_the_models_limit_and_counts_every_call(rig):
    thoughts = {question(0): f"<think>{'So. ' * 20_000}</think>{RIGHT}", question(1): "So. " * 60_000}
    rig.provider.configure(reply=RIGHT, replies=thoughts, output_limit=50_000)
    status = run(rig, [10, 10, 10], {"prices": PRICES}, params={"max_tokens": "auto"})
    ends = [(job["outcome"], job["cut_by"]) for job in jobs(rig)]
    assert ends == [("exact", None), ("truncated", "output_limit"), ("exact", None)]
    assert jobs(rig)[1]["output_tokens"] == 50_000
    assert (status.spent_usd, status.lost_calls, rig.provider.count(200)) == (billed_usd(rig), 0, 5)
    rig.enqueue(rig.sweep(accounts={"a": rig.account(prices=PRICES)}, params={"max_tokens": "auto"}, metrics=[]))
    assert (rig.finish().done, rig.provider.count(200)) == (3, 5)


@pytest.mark.slow
def test_auto_keeps_to_a_budget_when_replies_grow(rig):
    long_thoughts = {"Rain fell. " * 50: f"<think>{'So. ' * 200_000}</think>{RIGHT}"}
    rig.provider.configure(reply=RIGHT, replies=long_thoughts, latency_s=0.05)
    stories(rig, [10, 200] * 30)
    priced = {"a": rig.account(prices={"m": {"input": 0, "output": 5}})}
    rig.command("run", rig.sweep(accounts=priced, params={"max_tokens": "auto"}, budget_usd=8), "--no-wait", expect=75)
    assert 1 < rig.status().spent_usd == pytest.approx(sum(call.output_tokens for call in rig.answered()) * 5e-6)
    assert rig.status().spent_usd < 9


@pytest.mark.slow
def test_empty_replies_are_asked_again_and_filtered_ones_are_counted_apart(rig):
    empty = {"body": chat(""), "times": 2}
    filtered = {"body": {"content": [], "stop_reason": "refusal", "stop_details": {"category": "bio"}}}
    rig.provider.configure(
        reply=RIGHT, replies={question(0): empty, question(1): filtered, question(2): "I can't help."}
    )
    stories(rig, [10] * 4)
    printed = rig.command("run", rig.sweep())
    assert [job["failure"] or job["outcome"] for job in jobs(rig)] == ["exact", "filtered", "refused", "exact"]
    assert "refusal: bio" in printed.stdout + printed.stderr
    assert "66.7%" in printed.stdout


@pytest.mark.parametrize("key_env", ["KEY_A", None])
@pytest.mark.slow
def test_a_server_that_answers_one_call_at_a_time_times_none_out_and_its_queue_is_no_latency(rig, key_env):
    rig.provider.configure(reply=RIGHT, slots=1, latency_s=0.2)
    status = run(rig, [10] * 70, {"timeout_s": 2, "key_env": key_env})
    assert (status.done, rig.provider.count()) == (70, 70)
    assert statistics.median(job["latency_ms"] for job in jobs(rig)) < 600
    assert statistics.median(call.in_flight for call in rig.provider.calls()[-10:]) <= 6


def test_a_server_that_takes_many_is_given_many(rig):
    rig.provider.configure(reply=RIGHT, latency_s=0.5)
    run(rig, [10] * 150, {"key_env": None})
    assert max(call.in_flight for call in rig.provider.calls()) > 24
