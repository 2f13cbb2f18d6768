"""Sweeps through providers' batch APIs."""

import json
import signal

import httpx
import pytest

from orchestrator.store import control
from tests.engine.rig import key_of, kill, question
from tests.standin import default_reply
from tests.standin.wire import prompt_of
from tests.support import wait_until
from workers.provider_batches.step import UNLISTED_FOR_S, poll_wait_s

both_dialects = pytest.mark.parametrize("name", ["openai", "anthropic"])
PRICES = {"m": {"input": 2000, "output": 2000}}


def batch_sweep(rig, jobs, name="openai", account=None, **fields):
    accounts = {"a": rig.account(provider=name, batch=True, **(account or {}))}
    return rig.sweep(jobs, **{"accounts": accounts, "params": {"max_tokens": 50}} | fields)


def refusal(status, message):
    return {"status": status, "body": {"error": {"message": message}}}


def wait_for_request(rig, step, fault):
    wait_until(lambda: any(each["fault"] == fault for each in rig.provider.batch_requests(step)))


def hurried(rig, condition, name="s"):
    """Waits for a status, with every poll due at once."""
    due = "update provider_batches set next_step_at = now() where worker is null and state <> 'closed'"
    return rig.wait_for(lambda status: rig.query(due) or condition(status), name)


def finish(rig):
    return hurried(rig, lambda status: status.state == "finished")


def assert_bought_once(rig, jobs):
    """And that each job holds the reply to its own prompt."""
    assert (len(rig.answered()), rig.bought_twice()) == (jobs, 0)
    stored = rig.query(
        "select messages, response from jobs j join prompts p on p.id = prompt join replies on job = j.id"
    )
    assert len(stored) == jobs
    assert all(row["response"] == default_reply("m", prompt_of(row)) for row in stored)
    assert not rig.query("select from provider_batch_lines")


@pytest.mark.slow
@both_dialects
def test_2000_jobs_survive_a_kill_at_each_step_and_are_bought_once(rig, name):
    steps = [("create", "hang"), ("create", "hang after"), ("poll", "hang"), ("download", "hang after")]
    if name == "openai":
        steps.insert(0, ("upload", "hang after"))
    faults = {step: [fault for each, fault in steps if each == step] for step, _ in steps}
    if name == "anthropic":
        faults["download"].insert(0, None)  # the first only tells whose batch it is
    rig.provider.configure(batch_faults=faults)
    rig.enqueue(batch_sweep(rig, 2000, name))
    (worker,) = rig.workers()
    for step, fault in steps:
        wait_for_request(rig, step, fault)
        if step == "download":
            assert rig.wait_for(lambda status: status.done).done < 2000
        kill(worker)
        rig.skip_the_wait_for(worker)
        (worker,) = rig.workers()
        if (step, fault) == ("create", "hang"):
            rig.wait_for(lambda status: any("was not confirmed" in wait.message for wait in status.waits))
            assert len(rig.provider.batch_requests("create")) == 1
            rig.query("update provider_batches set sent_at = sent_at - %s * interval '1 s'", UNLISTED_FOR_S)
    status = finish(rig)
    assert (status.done, status.failed, status.lost_calls) == (2000, 0, 0)
    assert [batch["lines"] for batch in rig.provider.batches()] == [2000]
    assert_bought_once(rig, 2000)


@pytest.mark.slow
def test_a_sweep_is_submitted_today_and_collected_tomorrow_at_half_price(rig):
    rig.provider.configure(batch_share=0.5)
    path = batch_sweep(rig, 40, account={"prices": PRICES, "limits": {"batch_lines": 30, "rpm": 1}})
    assert "A batch may take up to a day" in rig.command("run", path, "--no-wait", expect=75).stderr
    shown = rig.command("status", "s").stdout
    assert [batch["lines"] for batch in rig.provider.batches()] == [30, 10]
    assert all(batch["id"] in shown for batch in rig.provider.batches())
    rig.provider.configure(batch_share=1)
    wait_until(lambda: all(batch["ending"] for batch in rig.provider.batches()))
    rig.command("run", path, "--no-wait")
    assert_bought_once(rig, 40)
    status = rig.status()
    assert status.spent_usd == pytest.approx(sum(call.tokens for call in rig.answered()) / 1000)
    assert [(batch.state, batch.replies) for batch in status.batches] == [("closed", 30), ("closed", 10)]
    assert len(rig.provider.batch_requests("delete")) == 2


@both_dialects
@pytest.mark.slow
def test_lost_replies_cut_downloads_and_failed_lines_buy_nothing_twice(rig, name):
    replies = {question(3): refusal(500, "Oops.") | {"times": 1}, question(4): refusal(400, "The prompt is too long.")}
    faults = {"create": ["drop after", "500 after"], "poll": [502], "download": [None, "short", "drop after"]}
    rig.provider.configure(replies=replies, batch_faults=faults)
    rig.questions(30, padding="\u2028é ")
    rig.enqueue(batch_sweep(rig, None, name))
    rig.workers()
    assert finish(rig).failed == 1
    assert [batch["lines"] for batch in rig.provider.batches()] == [30, 1]
    assert_bought_once(rig, 29)


@pytest.mark.slow
@both_dialects
def test_the_finished_lines_of_cancelled_and_expired_batches_are_kept(rig, name):
    rig.provider.configure(batch_share=0.5)
    path = batch_sweep(rig, 40, name)
    rig.enqueue(path)
    rig.workers()
    rig.wait_for(lambda status: status.batches and status.batches[0].id and rig.provider.count() == 20)
    control.cancel(rig.db, "s")
    assert hurried(rig, lambda status: status.batches[0].state == "closed").done == 20
    rig.enqueue(path)
    wait_until(lambda: rig.provider.count() == 30)
    rig.provider.configure(batch_expires=True)
    wait_until(lambda: rig.provider.batches()[1]["ending"])
    rig.provider.configure(batch_share=1)
    assert finish(rig).failed == 0
    assert [batch["ending"] for batch in rig.provider.batches()][:2] == ["cancelled", "expired"]
    assert_bought_once(rig, 40)


@pytest.mark.slow
def test_a_strangers_batch_of_the_same_size_is_neither_taken_nor_cancelled(rig):
    def create_strangers(count, lines):
        body = {"model": "other", "max_tokens": 5, "messages": [{"role": "user", "content": "Hi"}]}
        creation = {"requests": [{"custom_id": f"x-{line}", "params": body} for line in range(lines)]}
        with httpx.Client(headers={"x-api-key": key_of("a")}, trust_env=False) as client:
            for _ in range(count):
                client.post(f"{rig.provider.url}/messages/batches", json=creation).raise_for_status()

    rig.provider.configure(batch_share=0, batch_faults={"create": ["hang after"]})
    rig.enqueue(batch_sweep(rig, 10, "anthropic"))
    (worker,) = rig.workers()
    wait_for_request(rig, "create", "hang after")
    kill(worker)
    create_strangers(1, lines=10)
    create_strangers(120, lines=1)  # so that ours is on the second page
    rig.skip_the_wait_for(worker)
    rig.query("update provider_batches set sent_at = sent_at - interval '1 h'")
    rig.workers()
    rig.wait_for(lambda status: any("It is probably" in wait.message for wait in status.waits))
    rig.provider.configure(batch_share=1)
    assert finish(rig).batches[0].id == rig.provider.batches()[0]["id"]
    assert sum(call.model == "m" for call in rig.answered()) == 10
    assert not rig.provider.batch_requests("cancel")


@pytest.mark.slow
def test_a_worker_that_thaws_after_its_batch_was_taken_over_creates_nothing(rig):
    rig.provider.configure(batch_faults={"upload": ["wait"]})
    rig.enqueue(batch_sweep(rig, 10))
    (frozen,) = rig.workers()
    wait_for_request(rig, "upload", "wait")
    frozen.send_signal(signal.SIGSTOP)
    rig.workers()
    rig.wait_for(lambda status: rig.skip_the_wait_for(frozen) or status.state == "finished")
    rig.provider.configure(batch_faults={})
    frozen.send_signal(signal.SIGCONT)
    wait_until(lambda: len(rig.provider.batch_requests("list")) == 2)  # its last request before creating
    frozen.terminate()
    assert frozen.wait() == 0
    assert len(rig.provider.batches()) == 1
    assert_bought_once(rig, 10)


@pytest.mark.slow
def test_a_budget_counts_what_is_submitted(rig):
    rig.provider.configure(batch_share=0)
    rig.enqueue(batch_sweep(rig, 200, account={"prices": PRICES, "limits": {"batch_lines": 10}}, budget_usd=5))
    rig.workers()
    waiting = rig.wait_for(lambda status: status.state == "waiting" and status.batches)
    assert waiting.spent_usd == 0
    assert 2.5 < sum(batch.reserved_usd for batch in waiting.batches) <= 5
    rig.provider.configure(batch_share=1)
    stopped = hurried(rig, lambda status: [wait.kind for wait in status.waits] == ["budget"])
    dearest = max(call.tokens for call in rig.answered()) / 1000
    assert 5 - 2 * dearest < stopped.spent_usd < 5 + dearest


@pytest.mark.slow
def test_the_queue_of_tokens_and_the_name_of_the_cap_are_learned_from_refusals(rig):
    rig.provider.configure(batch_queue=2000, rejected_parameter="max_tokens")
    rig.enqueue(batch_sweep(rig, 80))
    rig.workers()
    assert finish(rig).failed == 0
    assert [batch["ending"] for batch in rig.provider.batches()].count("failed") == 1
    assert_bought_once(rig, 80)


@pytest.mark.slow
def test_a_secret_parameter_is_hidden_where_a_line_or_a_whole_batch_is_refused(rig):
    quoted = refusal(400, "The prompt is too long, beside gateway-secret-1.")
    faults = {"create": [None, [400, quoted["body"]]]}
    rig.provider.configure(replies={question(1): quoted}, batch_faults=faults)
    params = {"max_tokens": 50, "extra_body": {"api_key": "gateway-secret-1"}}
    rig.workers()
    rig.enqueue(batch_sweep(rig, 3, params=params))
    assert finish(rig).failed == 1
    rig.enqueue(batch_sweep(rig, 6, params=params))
    hurried(rig, lambda status: [wait.kind for wait in status.waits] == ["halted"])
    said = rig.query("select error from jobs where error is not null union all select reason from halts")
    assert [row["error"].endswith("beside [key].") for row in said] == [True, True]


@pytest.mark.slow
def test_refusals_fail_no_job_and_hand_the_work_to_a_fallback(rig):
    no_money = [
        400,
        {"error": {"message": "Billing hard limit has been reached", "code": "billing_hard_limit_reached"}},
    ]
    cases = {
        "quota": {"batch_faults": {"create": [no_money]}},
        "bad_key": {"dead": True},
        "bad_model": {"retired": ["m"]},
        "halted": {"rejected_parameter": "max_tokens"},
    }
    rig.questions(10)
    rig.workers()
    for kind, settings in cases.items():
        rig.provider.configure(key_of("a"), **{"dead": False, "retired": []} | settings)
        accounts = {kind: rig.account(batch=True, max_tokens_field="max_tokens")}
        fields = {"name": kind, "params": {"max_tokens": 50}}
        rig.enqueue(rig.sweep(accounts=accounts, **fields))
        stopped = hurried(rig, lambda status, kind=kind: [wait.kind for wait in status.waits] == [kind], kind)
        assert (stopped.failed, stopped.unreplied) == (0, 10)
        if kind == "quota":  # an enqueue ends the other parks
            rig.enqueue(rig.sweep(accounts=accounts | {"b": rig.account("b", fallback=True)}, **fields))
            assert rig.finish(kind).done == 10
    assert not rig.answered(key_of("a"))


@pytest.mark.slow
def test_a_batch_out_of_the_keys_reach_is_bought_again_only_when_the_user_says_so(rig):
    rig.provider.configure(key_of("a"), batch_share=0)
    path = batch_sweep(rig, 10)
    rig.command("run", path, "--no-wait", expect=75)
    rig.environment["KEY_A"] = "the-key-of-another-project"
    rig.workers()
    blocked = hurried(rig, lambda status: status.state == "blocked")
    assert "sent with a key that this worker lacks" in blocked.waits[0].message
    assert len(rig.provider.batches()) == 1
    control.resume(rig.db, "s", retry_failed=True)
    status = finish(rig)
    assert (status.done, status.lost_calls) == (10, 10)


@pytest.mark.slow
def test_an_edit_keeps_a_batch_that_it_wants_and_cancels_one_that_it_does_not(rig):
    rig.provider.configure(batch_share=0)
    rig.workers()
    for jobs, params, sent in ((10, {}, [10]), (15, {}, [10, 5]), (15, {"temperature": 1}, [10, 5, 15])):
        rig.enqueue(batch_sweep(rig, jobs, params=params))
        wait_until(lambda sent=sent: [batch["lines"] for batch in rig.provider.batches()] == sent)
    wait_until(lambda: [batch["ending"] for batch in rig.provider.batches()] == ["cancelled", "cancelled", None])
    assert "Batches still at a provider: 1." in rig.command("delete", "s").stderr
    wait_until(lambda: not rig.query("select from provider_batches"))
    assert rig.provider.batches()[2]["ending"] == "cancelled"
    assert rig.provider.count() == 0


@pytest.mark.slow
def test_jobs_past_the_cap_on_bytes_go_in_another_batch(rig):
    rig.questions(1050, padding="word " * 20_000)
    rig.enqueue(batch_sweep(rig, None, "groq", {"api": "responses"}))
    rig.workers()
    assert finish(rig).done == 1050
    first, second = rig.provider.batches()
    assert 990 < first["lines"] == 1050 - second["lines"] < 1000
    assert rig.provider.count() == 1050


def test_a_provider_with_no_batch_api_is_refused_and_is_promised_no_discount(rig):
    account = rig.account(provider="ollama", prices=PRICES)
    told = rig.command("plan", rig.sweep(5, accounts={"a": account | {"batch": True}}), expect=2).stderr
    assert "not offered for the provider 'ollama'" in told
    (estimate,) = json.loads(rig.command("plan", rig.sweep(accounts={"a": account}), "--json").stdout)["models"]
    assert estimate["batch_cost_usd"] == estimate["live_cost_usd"] > 0


def test_polls_come_soon_at_first_and_then_a_minute_apart():
    assert [poll_wait_s(age_s) for age_s in (0, 40, 86_400)] == [0.5, 10, 60]


def test_a_batch_is_made_only_once_its_file_is_processed(rig):
    rig.provider.configure(batch_file_polls=2)
    rig.workers()
    rig.enqueue(batch_sweep(rig, 5, "azure"))
    assert finish(rig).done == 5
    assert len(rig.provider.batch_requests("create")) == 1
