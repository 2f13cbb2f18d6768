"""`eval`, and the sweep fields that make short local runs work."""

import json
import re

import jsonschema
import pytest
import yaml
from typer.testing import CliRunner

from orchestrator.cli.main import app
from orchestrator.errors import InputError
from orchestrator.sweeps.loading import load_sweep
from tests.engine.rig import key_of
from tests.engine.searching import falling_at, horizons
from tests.stopping.reasoners import Reasoners
from tests.support import ROOT


def evaluate(rig, *arguments, expect=0):
    return rig.command("eval", *arguments, "--base-url", rig.provider.url, expect=expect)


def refusing(status, message):
    return {"listed": ["gpt-mimi"], "replies": {"": {"status": status, "body": {"error": {"message": message}}}}}


@pytest.mark.slow
def test_it_gives_a_finding_with_no_file_and_no_key_and_buys_nothing_the_second_time(rig):
    rig.environment["OPENAI_API_KEY"] = "the-vendors-key"
    rig.provider.configure(reply="I cannot tell.")
    first = evaluate(rig, "m")
    calls = rig.provider.calls()
    assert 0 < len(calls) <= 1500 and {call.key for call in calls} == {""}
    assert re.search(r"likely [\d,]+ to [\d,]+ calls in all\.\n", first.stderr)
    assert re.search(r"is below 62.5% already at k = 1", " ".join(first.stdout.split()))
    (report,) = rig.folder.glob("eval-m-*-report.html")
    assert "already at k = 1" in report.read_text()
    assert "no call is made" in evaluate(rig, "m").stderr
    assert rig.provider.count() == len(calls)


@pytest.mark.slow
def test_it_takes_a_file_and_writes_a_sweep_file_that_has_nothing_left_to_buy(rig):
    asked = ("m", "n", "--dataset", rig.questions(9), "--key-env", "KEY_A", "--yes")
    assert "not settled" in " ".join(evaluate(rig, *asked).stdout.split())
    assert {call.key for call in rig.provider.calls()} == {key_of("a")}
    evaluate(rig, *asked, "--write", "grown.yaml")
    plan = json.loads(rig.command("plan", "grown.yaml", "--json").stdout)
    assert (plan["jobs"], plan["calls"]) == (18, 0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dead": True}, "refused the key in KEY_A"),
        ({"retired": ["gpt-mimi"], "listed": ["whisper", "gpt-mini"]}, "Near names on its list: gpt-mini."),
        (refusing(404, "This model is only supported in v1/responses."), "Add `--api responses`."),
        (refusing(400, "anthropic-workspace-id is required for this key."), "Add `--header anthropic-workspace-id=ID`"),
        (refusing(400, "No connected db."), "refused the key in KEY_A"),
    ],
)
@pytest.mark.slow
def test_a_wrong_key_or_model_gets_one_message_and_starts_no_sweep(rig, settings, message):
    rig.provider.configure(**settings)
    refused = evaluate(rig, "gpt-mimi", "--key-env", "KEY_A", "--yes", expect=2)
    assert message in " ".join(refused.stderr.split()) and key_of("a") not in refused.stderr
    assert rig.query("select name from sweeps where not playground") == []


@pytest.mark.slow
def test_a_bare_500_from_a_server_that_was_given_no_key_points_to_the_flag(rig):
    rig.provider.configure(replies={"": {"status": 500, "body": "Internal Server Error"}})
    assert "--key-env" in evaluate(rig, "m", expect=2).stderr


@pytest.mark.parametrize("paying", [("--price", "15,75"), ("--key-env", "KEY_A")], ids=["priced", "with a key"])
@pytest.mark.slow
def test_with_no_terminal_it_spends_nothing_unasked(rig, paying):
    assert "Nothing was bought" in evaluate(rig, "m", *paying, expect=2).stderr
    assert rig.provider.count() == 0


@pytest.mark.slow
def test_a_cheap_run_needs_no_consent_and_is_held_to_a_dollar(rig):
    evaluate(rig, "m", "--dataset", rig.questions(5), "--price", "1,2")
    assert rig.query("select budget_usd from sweeps") == [{"budget_usd": 1}]


@pytest.mark.slow
def test_at_its_budget_it_prints_what_it_has_and_exits_75_and_a_higher_one_goes_on(rig):
    asked = ("m", "--dataset", rig.questions(40), "--price", "100,100", "--max-tokens", "20", "--name", "s")
    stopped = evaluate(rig, *asked, "--budget", "0.2", expect=75)
    assert "%" in stopped.stdout and "a higher `--budget`" in stopped.stderr and "budget_usd" not in stopped.stderr
    assert 0 < rig.status().done < 40
    evaluate(rig, *asked, "--budget", "5")
    assert (rig.status().done, rig.bought_twice()) == (40, 0)


@pytest.mark.slow
def test_flags_give_the_accounts_settings_and_the_parameters(rig):
    flags = ["--api", "responses", "--header", "X-Team=a=b", "--concurrency", "1", "--rpm", "6000"]
    flags += ["--param", "top_p=0.5", "--param", "user=me", "--param", 'metadata={"a": "1"}']
    evaluate(rig, "m", "--dataset", rig.questions(3), *flags)
    call = rig.provider.calls()[-1]
    assert (call.path, call.headers["x-team"], "temperature" in call.body) == ("/v1/responses", "a=b", False)
    assert call.body.items() >= {"top_p": 0.5, "user": "me", "metadata": {"a": "1"}}.items()
    assert rig.query("select concurrency, rpm from account_status") == [{"concurrency": 1, "rpm": 6000}]


@pytest.mark.parametrize(
    "flag",
    [
        ("--price", "3"),
        ("--param", "top_p"),
        ("--param", "n=3"),
        ("--header", "Authorization=x"),
        ("--max-tokens", "0"),
    ],
    ids=" ".join,
)
def test_a_slip_in_a_flag_is_refused_by_that_flags_name(flag):
    refused = CliRunner().invoke(app, ["eval", "m", "--base-url", "http://stand-in.invalid", *flag])
    assert refused.exception.where == flag[0]


@pytest.mark.slow
def test_a_strategy_has_its_own_prompt_repeats_and_constraint(rig):
    rig.provider.configure(reply='{"answer": "father"}')
    short = {"name": "short", "prompt": "{{ story }} {{ question }}", "constrain": True, "repeats": 2}
    datasets = [{"source": "kinship-generated", "k": [1], "limit": 6}]
    rig.command("run", rig.sweep(datasets=datasets, strategies=["direct", short], metrics=[]))
    held = [call.body for call in rig.provider.calls() if "response_format" in call.body]
    assert (len(held), rig.provider.count()) == (12, 18)
    assert "father" in held[0]["response_format"]["json_schema"]["schema"]["properties"]["answer"]["enum"]
    rows = [row for row in rig.exported() if row["strategy"] == "short"]
    assert {(row["extracted"], row["k"]) for row in rows} == {("father", 1)}


def test_a_constraint_is_refused_where_the_provider_has_none(rig):
    account = rig.account(provider="cloudflare", account_id="0" * 32)
    file = rig.sweep(3, accounts={"a": account}, strategies=[{"name": "held", "constrain": True}])
    with pytest.raises(InputError, match="constrain"):
        load_sweep(file, None)


def test_init_links_a_schema_that_takes_the_examples_and_refuses_a_slip(rig):
    rig.command("init")
    assert "$schema=sweep.schema.json" in (rig.folder / "sweep.yaml").read_text().splitlines()[0]
    validator = jsonschema.Draft202012Validator(json.loads((rig.folder / "sweep.schema.json").read_text()))
    files = [rig.folder / "sweep.yaml", *ROOT.glob("examples/*.yaml"), *ROOT.glob("tests/release/inputs/*.yaml")]
    sweeps = {file.name: yaml.load(file.read_text(), yaml.CSafeLoader) for file in files}
    sweeps = {name: fields for name, fields in sweeps.items() if "models" in fields}
    assert len(sweeps) > 5
    assert [(name, error.message) for name, fields in sweeps.items() for error in validator.iter_errors(fields)] == []
    assert not validator.is_valid(sweeps["sweep.yaml"] | {"modles": []})


@pytest.mark.slow
@pytest.mark.parametrize("tokens_a_step", [{2: 600, 40: 600}, {300: 600, 5000: 100}], ids=str)
def test_with_no_flag_it_finds_the_horizons_of_models_that_think_at_length(rig, tokens_a_step):
    models = {f"m{truth}": falling_at(truth, tokens_a_step=tokens) for truth, tokens in tokens_a_step.items()}
    with Reasoners(models) as server:
        rig.command("eval", *models, "--base-url", server.url, "--name", "s")
    assert len(set(server.answered)) > 0.9 * len(server.answered), "few replies were cut and asked again"
    for truth in tokens_a_step:
        found = horizons(rig)[f"m{truth}"]
        assert (found["horizon"], found["ended_by"]) == (pytest.approx(truth, rel=0.2), None)
