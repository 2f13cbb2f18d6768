"""Each sweep pays with its own keys, at the price that it is really charged."""

import pytest

from orchestrator.errors import InputError
from orchestrator.store.accounts import store_accounts
from orchestrator.sweeps.accounts import AccountSpec
from tests.engine.rig import key_of, question
from tests.providers.calling import chat


def keys_by_model(rig):
    return {(call.model, call.key) for call in rig.provider.calls()}


def paying_with(rig, name, key_env):
    account = rig.account(key_env=key_env, models={"m": name})
    return rig.sweep(6, name=name, accounts={"main": account})


def test_two_files_with_an_account_of_one_name_each_pay_with_their_own_key(rig):
    for _ in range(2):
        rig.enqueue(paying_with(rig, "mine", "KEY_A"))
        rig.enqueue(paying_with(rig, "yours", "KEY_B"))
    rig.workers(1, "--account", "main")
    assert (rig.finish("mine").done, rig.finish("yours").done) == (6, 6)
    assert keys_by_model(rig) == {("mine", key_of("a")), ("yours", key_of("b"))}
    assert [row["name"] for row in rig.query("select name from accounts order by 1")] == ["main", "main~2"]


@pytest.mark.slow
def test_files_that_share_a_key_share_its_limits_and_use_no_other(rig):
    rig.enqueue(paying_with(rig, "mine", "KEY_A"))
    rig.enqueue(paying_with(rig, "ours", ["KEY_A", "KEY_B"]))
    rig.command("doctor", paying_with(rig, "tried", "KEY_C"))
    rig.workers()
    assert (rig.finish("mine").done, rig.finish("ours").done) == (6, 6)
    assert keys_by_model(rig) == {("mine", key_of("a")), ("ours", key_of("a")), ("tried", key_of("c"))}
    assert rig.query("select distinct account from jobs") == [{"account": "main"}]


def spent_usd(rig, name, account, **fields):
    rig.enqueue(rig.sweep(1, name=name, accounts={"a": rig.account(**account)}, **fields))
    return rig.finish(name).spent_usd


def test_a_dearer_tier_costs_what_it_is_billed_at_and_a_stated_cost_wins(rig):
    rig.workers()
    listed = {"models": {"m": "gpt-5"}}
    usage = {"prompt_tokens": 1000, "completion_tokens": 1000}
    rig.provider.configure(replies={"": {"body": chat(usage=usage)}})
    standard = spent_usd(rig, "standard", listed)
    assert spent_usd(rig, "priority", listed, params={"service_tier": "priority"}) == pytest.approx(2 * standard)
    assert spent_usd(rig, "fast", listed, params={"speed": "fast"}) == pytest.approx(2 * standard)
    ceilings = [row["ceiling_usd"] for row in rig.query("select ceiling_usd from routes order by sweep_id")]
    assert ceilings[1] == pytest.approx(2 * ceilings[0])
    rig.provider.configure(replies={"": {"body": chat(usage=usage) | {"service_tier": "default"}}})
    assert spent_usd(rig, "downgraded", listed, params={"service_tier": "priority"}) == pytest.approx(standard)
    rig.provider.configure(replies={"": {"body": chat(usage=usage | {"cost": 0.75}) | {"provider": "Acme"}}})
    assert spent_usd(rig, "stated", listed) == spent_usd(rig, "unlisted", {}) == 0.75
    assert rig.query("select backend from jobs order by id desc limit 1") == [{"backend": "Acme"}]


@pytest.mark.parametrize(("key_env", "lost"), [("KEY_A", 1), (None, 0)])
def test_a_server_with_no_key_and_no_price_is_not_said_to_have_billed(rig, key_env, lost):
    rig.provider.configure(replies={question(0): {"drop": True, "times": 1}})
    rig.workers()
    rig.enqueue(rig.sweep(1, accounts={"a": rig.account(key_env=key_env)}))
    assert rig.finish().lost_calls == lost


def test_an_accounts_parameters_are_sent_and_two_accounts_of_one_model_must_agree(rig):
    rig.workers()
    for effort in ("low", "high"):
        rig.enqueue(rig.sweep(1, accounts={"a": rig.account(params={"reasoning_effort": effort})}))
        rig.finish()
    assert [call.body["reasoning_effort"] for call in rig.provider.calls()] == ["low", "high"]
    with pytest.raises(InputError, match="different `params`"):
        rig.enqueue(rig.sweep(accounts={"a": rig.account(params={"top_p": 1}), "b": rig.account("b")}))


def test_a_cut_call_stays_paid_for_when_a_server_of_your_own_then_answers(rig):
    thoughts = f"<think>{'So. ' * 20_000}</think>Ann is Bob's aunt."
    rig.provider.configure(reply=thoughts)
    rig.provider.configure(key_of("a"), reply=thoughts, quota=1)
    accounts = {
        "paid": rig.account(prices={"m": {"input": 0, "output": 1}}),
        "own": rig.account(key_env=None, fallback=True),
    }
    rig.command("run", rig.sweep(1, accounts=accounts, params={"max_tokens": "auto"}, budget_usd=5))
    (cut,) = rig.answered(key_of("a"))
    assert rig.query("select account from jobs") == [{"account": "own"}]
    assert rig.status().spent_usd == pytest.approx(cut.output_tokens / 1e6)


@pytest.mark.parametrize(("api", "halts"), [("responses", 0), ("completions", 1)])
def test_an_account_that_drops_the_chat_template_halts_its_sweeps(rig, api, halts):
    rig.enqueue(rig.sweep(1))
    store_accounts(rig.db, {"a": AccountSpec(**rig.account(api=api))})
    assert len(rig.query("select from halts")) == halts
