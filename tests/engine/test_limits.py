"""That limits hold, judged by the provider's log. How fully they are used is measured in bench/limits.py."""

from collections import Counter
from itertools import pairwise

import pytest

from orchestrator.dispatch import playground
from orchestrator.sweeps.accounts import AccountSpec
from tests.engine.rig import busiest, key_of, kill, question
from tests.support import wait_until


@pytest.mark.slow
def test_workers_share_a_rate_and_a_concurrency_through_the_loss_of_redis(own_rig):
    rig, limits = own_rig, {"rpm": 1200, "concurrency": 6}
    rig.provider.configure(latency_s=0.2, rate_headers=False, **limits)
    rig.workers(3)
    rig.enqueue(rig.sweep(240, accounts={"a": rig.account(limits=limits)}))
    wait_until(lambda: rig.provider.count() > 60)
    rig.redis.flushall()
    wait_until(lambda: rig.provider.count() > 120)
    rig.restart("redis")
    rig.finish()
    calls = rig.provider.calls()
    assert Counter(call.status for call in calls) == {200: 240}
    assert busiest(calls, 5) <= 1.1 * 100 + 1
    assert 1 < max(call.in_flight for call in calls) <= 6


@pytest.mark.slow
def test_a_slow_key_does_not_burst_when_redis_is_emptied(rig):
    rig.workers()
    rig.enqueue(rig.sweep(3, accounts={"a": rig.account(limits={"rpm": 15})}))
    for count in (1, 2):
        wait_until(lambda count=count: rig.provider.count() >= count)
        rig.redis.flushall()
    rig.finish()
    assert all(later.at - earlier.at > 3.4 for earlier, later in pairwise(rig.provider.calls()))


@pytest.mark.slow
def test_tokens_are_paced_and_what_was_reserved_but_not_used_comes_back(rig):
    limits = {"tpm": 120_000}
    rig.provider.configure(rate_headers=False, **limits)
    rig.workers(2)
    # Without the refunds this would take a quarter of an hour.
    account = rig.account(limits=limits, charges_max_tokens=False)
    rig.enqueue(rig.sweep(120, accounts={"a": account}, params={"max_tokens": 15_000}))
    wait_until(lambda: rig.provider.count() > 30)
    rig.redis.flushall()
    rig.finish()
    calls = rig.provider.calls()
    assert Counter(call.status for call in calls) == {200: 120}
    assert busiest(calls, 5, lambda call: call.tokens) <= 1.1 * 10_000 + max(call.tokens for call in calls)


def test_max_tokens_is_not_given_back_where_the_provider_charges_it_up_front(rig):
    rig.provider.configure(rate_headers=False, tpm=200_000, up_front=True)
    rig.workers()
    rig.enqueue(rig.sweep(100, accounts={"a": rig.account(limits={"tpm": 200_000})}, params={"max_tokens": 4000}))
    rig.wait_for(lambda status: status.done >= 8)
    assert busiest(rig.provider.calls(), 5, lambda call: call.input_tokens + 4000) <= 1.1 * 200_000 / 12 + 4200


def test_no_import_holds_up_a_workers_first_calls(rig):
    rig.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    rig.workers()
    rig.enqueue(rig.sweep(5, accounts={"a": rig.account(limits={"tpm": 200_000})}))
    rig.finish()
    starting, _, calling = rig.log.read_text().partition("Working for account a.")
    assert "orchestrator.tasks.kinship.terms" in starting
    assert "orchestrator." not in calling


def test_faults_give_back_the_days_tokens(rig):
    rig.provider.configure(replies={question(n): {"status": 500, "times": 1} for n in range(30)})
    account = rig.account(limits={"tpd": 20_000, "concurrency": 4})
    rig.command("run", rig.sweep(30, accounts={"a": account}, params={"max_tokens": 1000}), "--no-wait")
    (usage,) = rig.query("select requests_today, tokens_today from account_status")
    assert usage["requests_today"] == rig.provider.count() >= 60
    assert usage["tokens_today"] == sum(call.tokens for call in rig.provider.calls())


@pytest.mark.parametrize("vendor", ["openai", "anthropic"])
def test_a_throttled_model_does_not_hold_up_its_neighbour(rig, vendor):
    refusal = {"status": 429, "headers": {"retry-after": "55"}, "body": {"error": {"message": "Slow down."}}}
    rig.provider.configure(replies={("slow", ""): refusal})
    account = rig.account(provider=vendor, models=["slow", "m"])
    rig.workers()
    rig.enqueue(rig.sweep(500, accounts={"a": account}, models=["slow", "m"]))
    rig.wait_for(lambda status: status.done == 500)
    assert rig.provider.count(429) <= 32


def test_each_model_keeps_the_limit_that_its_own_headers_state(rig):
    body = {"choices": [{"message": {"content": "aunt"}, "finish_reason": "stop"}]}
    stated = {"slow": "60", "m": "60000"}
    replies = {
        (model, ""): {"body": body, "headers": {"x-ratelimit-limit-requests": stated[model]}} for model in stated
    }
    rig.provider.configure(replies=replies)
    account = rig.account(models=["slow", "m"], limits={"concurrency": 2})
    rig.workers()
    rig.enqueue(rig.sweep(200, accounts={"a": account}, models=["slow", "m"]))
    rig.wait_for(lambda status: status.done >= 208)
    slow = [call for call in rig.provider.calls() if call.model == "slow"]
    assert busiest(slow[6:], 5) <= 6
    assert len(slow) < 100


def test_a_call_that_no_minute_could_hold_fails_unsent(rig):
    path = rig.sweep(2, accounts={"a": rig.account(limits={"tpm": 1000})}, params={"max_tokens": 2000})
    assert "over the account's limit of 1,000" in rig.command("run", path, expect=1).stderr
    assert rig.provider.count() == 0


def test_a_model_with_limits_of_its_own_does_not_hold_up_the_others(rig):
    rig.provider.configure(latency_s=0.05)
    account = rig.account(models=["slow", "m"], model_limits={"slow": {"rpm": 60, "concurrency": 1}})
    rig.workers(2)
    rig.enqueue(rig.sweep(200, accounts={"a": account}, models=["slow", "m"]))
    rig.wait_for(
        lambda status: (
            [model.done >= wanted for model, wanted in zip(status.models, (200, 3), strict=False)] == [True] * 2
        )
    )
    slow = [call for call in rig.provider.calls() if call.model == "slow"]
    assert len(slow) < 100
    assert busiest(slow, 5) <= 6


@pytest.mark.parametrize("limit", ["rpd", "tpd"])
@pytest.mark.slow
def test_the_days_usage_outlives_workers_and_redis(rig, limit):
    allowed = {"rpd": 25, "tpd": 5000}[limit]
    path = rig.sweep(60, accounts={"a": rig.account(limits={limit: allowed})}, params={"max_tokens": 200})
    assert "daily limit" in rig.command("run", path, "--no-wait", expect=75).stderr
    rig.redis.flushall()
    rig.command("run", path, "--no-wait", expect=75)
    used = sum(call.tokens if limit == "tpd" else 1 for call in rig.provider.calls())
    assert allowed - (600 if limit == "tpd" else 0) <= used <= allowed
    (account,) = rig.query("select * from account_status")
    assert (account["state"], account["tokens_today" if limit == "tpd" else "requests_today"]) == ("daily_limit", used)
    assert abs((account["parked_until"] - account["day_resets_at"]).total_seconds()) < 30

    rig.query("update daily_usage set day = day - 1")
    rig.query("update parks set until = now()")
    done = rig.status().done
    rig.command("run", path, "--no-wait", expect=75)
    assert rig.status().done > done


@pytest.mark.slow
def test_with_no_limit_given_the_rate_is_found_from_429s(rig):
    rig.provider.configure(rpm=20, minute_s=1, rate_headers=False)
    rig.workers(2)
    rig.enqueue(rig.sweep(200))
    assert rig.finish().failed == 0
    assert 0 < rig.provider.count(429) < 100
    assert rig.query("select max(attempts) from jobs") == [{"max": 1}]


def test_with_no_limit_given_the_rate_is_taken_from_headers(rig):
    rig.provider.configure(rpm=600)
    rig.workers()
    rig.enqueue(rig.sweep(75, accounts={"a": rig.account(limits={"concurrency": 2})}))
    rig.finish()
    assert busiest(rig.provider.calls()[10:], 5) <= 56


@pytest.mark.slow
def test_one_429_slows_every_worker(rig):
    refusal = {"status": 429, "headers": {"retry-after": "5"}, "body": {"error": "slow down"}, "times": 1}
    rig.workers(2)
    rig.enqueue(rig.sweep(100, accounts={"a": rig.account(limits={"rpm": 1200})}))
    wait_until(lambda: rig.provider.count() > 20)
    rig.provider.configure(replies={"": refusal})
    rig.finish()
    calls = rig.provider.calls()
    (refused,) = [call for call in calls if call.status == 429]
    assert not [call for call in calls if refused.at + 1.5 < call.at < refused.at + 5]


def test_two_sweeps_share_an_account_fairly_and_the_playground_goes_first(rig):
    account = rig.account(models=["m", "n", "o"], limits={"rpm": 600})
    rig.enqueue(rig.sweep(500, name="first", accounts={"a": account}, models=["m", "n"]))
    rig.enqueue(rig.sweep(name="second", accounts={"a": account}, models=["o"]))
    rig.workers()
    wait_until(lambda: rig.provider.count() >= 50)
    assert sum(call.model == "o" for call in rig.provider.calls()[:50]) == pytest.approx(25, abs=6)
    rig.provider.configure(replies={"Hello": "Hello to you."})
    answer = playground.ask(rig.db, {"a": AccountSpec(**account)}, "m", [{"role": "user", "content": "Hello"}], {})
    assert (answer.text, answer.account, answer.output_tokens) == ("Hello to you.", "a", 4)
    assert busiest(rig.provider.calls(), 5) <= 56


def test_an_account_is_added_and_removed_mid_sweep(rig):
    slow = rig.account(limits={"rpm": 120})
    rig.workers()
    rig.enqueue(rig.sweep(300, accounts={"a": slow}))
    wait_until(rig.provider.count)
    rig.enqueue(rig.sweep(accounts={"b": rig.account("b")}))
    rig.finish()
    assert rig.provider.count() == 300
    assert 0 < rig.provider.count(key=key_of("a")) < 30
    assert "pools the replies of several accounts" in rig.command("results", "s").stdout.replace("\n", " ")


@pytest.mark.slow
def test_a_killed_workers_slots_and_jobs_come_back(rig):
    rig.provider.configure(replies={question(n): {"hang": True, "times": 1} for n in range(6)})
    (first,) = rig.workers()
    rig.enqueue(rig.sweep(6, accounts={"a": rig.account(limits={"concurrency": 2})}))
    wait_until(lambda: rig.provider.count() == 2)
    rig.workers()
    assert rig.provider.count() == 2
    rig.provider.configure(replies={})
    kill(first)
    assert rig.finish().done == 6
    assert rig.provider.count() == 8


def test_with_no_cap_the_first_reply_teaches_what_to_reserve(rig):
    rig.provider.configure(reply="word " * 1600, latency_s=0.2)
    rig.command("run", rig.sweep(50, accounts={"a": rig.account(limits={"tpd": 20_000})}), "--no-wait", expect=75)
    assert 15_000 < sum(call.tokens for call in rig.provider.calls()) <= 20_000


def test_time_left_is_unknown_where_the_day_will_run_out_first(rig):
    rig.workers()
    rig.enqueue(rig.sweep(400, accounts={"a": rig.account(limits={"rpm": 120})}, params={"max_tokens": 20}))
    assert rig.wait_for(lambda status: status.seconds_left).seconds_left > 100
    rig.enqueue(rig.sweep(accounts={"a": rig.account(limits={"rpm": 120, "tpd": 20_000})}, params={"max_tokens": 20}))
    assert (rig.status().state, rig.status().seconds_left) == ("running", None)
