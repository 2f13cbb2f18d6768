import errno
from pathlib import Path
from unittest import mock

import pytest

from orchestrator.errors import InputError
from orchestrator.sweeps.loading import load_sweep
from orchestrator.sweeps.plan import make_plan
from orchestrator.sweeps.starter import write_starter
from tests.support import ROOT

SWEEP = """\
name: s
accounts:
  a:
    provider: openai
    base_url: http://127.0.0.1:9/v1
    limits: {rpm: 60}
    models: [llama, mistral]
models: [llama]
datasets:
  - {source: kinship, k: [2, 3], variations: 2}
strategies: [direct]
params: {temperature: 0, max_tokens: 100}
"""


@pytest.fixture
def load(tmp_path):
    def load_text(text=SWEEP, *edits):
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "sweep.yaml").write_text(text)
        return load_sweep(tmp_path / "sweep.yaml", None)

    return load_text


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("strategies:", "stratgies:", 11, "Did you mean 'strategies'?"),
        ("rpm:", "rmp:", 6, "Did you mean 'rpm'?"),
        ("rpm: 60", "rpm: 0", 6, "greater than or equal to 1"),
        ("rpm: 60", "rpm: true", 6, "Expected a number"),
        ("provider: openai", "provider: opnai", 4, "Did you mean 'openai'?"),
        ("provider: openai", "provider: cloudflare", 3, "needs `account_id`"),
        ("http://127", "127", 5, "Expected an address"),
        ("http://127", "http://me:secret@127", 5, "must hold no key"),
        ("models: [llama]", "models: [lama]", 8, "No account serves the model 'lama'. Did you mean 'llama'?"),
        ("models: [llama]", "models: [llama, llama]", 8, "listed twice"),
        ("models: [llama]", "models: []", 8, "at least 1"),
        ("name: s", "name: s\nname: t", 2, "name"),
        ("name: s", "name: ../s", 1, "A name has"),
        ("source: kinship,", "source: kinshp,", 10, "Did you mean 'kinship'?"),
        ("source: kinship, k: [2, 3], variations: 2", "source: absent.csv", 10, "absent.csv"),
        ("k: [2, 3]", "k: [9]", 10, "k = 9"),
        ("[direct]", "[direkt]", 11, "Did you mean 'direct'?"),
        ("[direct]", "[{name: mine, template: absent.j2}]", 11, "absent.j2"),
        ("max_tokens: 100", "max_tokens: lots", 12, "whole number"),
        ("max_tokens: 100", "n: 3", 12, "Use `repeats`"),
        ("accounts:\n  a:\n", "budget_usd: 5\naccounts:\n  a:\n    key_env: KEY\n", 2, "needs prices"),
        ("name: s", "name: s\nmetrics: [sbrt]", 2, "Did you mean 'sbert'?"),
        ("limits: {rpm: 60}", "prices: {lama: {input: 1, output: 1}}", 3, "Did you mean 'llama'?"),
    ],
)
def test_a_mistake_is_reported_with_its_line_and_cause(load, old, new, line, words):
    with pytest.raises(InputError) as refusal:
        load(SWEEP, (old, new))
    assert f"sweep.yaml:{line}: " in str(refusal.value)
    assert words.lower() in str(refusal.value).lower()


@pytest.mark.parametrize("key", ["sk-proj-abcdef0123456789", "hf_abcdefghijABCDEFGHIJ"])
def test_a_key_pasted_for_its_variables_name_is_refused_and_not_repeated(load, key):
    with pytest.raises(InputError, match="not the key itself") as refusal:
        load(SWEEP, ("limits: {rpm: 60}", f"key_env: {key}"))
    assert key not in str(refusal.value)


def test_a_sweep_past_the_limit_is_refused_with_its_count(load):
    with pytest.raises(InputError, match="40,000,000,000 jobs"):
        load(SWEEP + "repeats: 1000000000\n")
    with pytest.raises(InputError, match="200,000,000 jobs"):
        load(SWEEP, ("kinship, k: [2, 3], variations: 2", "kinship-generated, k: [2, 3], limit: 100000000"))


def test_accounts_may_stand_in_a_file_whose_faults_name_that_file(load, tmp_path):
    inline = SWEEP[SWEEP.index("accounts:") : SWEEP.index("models: [llama]\n")]
    (tmp_path / "keys.yaml").write_text(inline)
    assert load(SWEEP, (inline, "accounts: keys.yaml\n")).accounts == load().accounts
    (tmp_path / "keys.yaml").write_text("a:\n  provider: openai\n  modles: [llama]\n")
    with pytest.raises(InputError, match=r"keys\.yaml:3: .*Did you mean 'models'"):
        load(SWEEP, (inline, "accounts: keys.yaml\n"))


def test_a_models_parameters_override_a_strategys_and_null_unsets_one(load):
    sweep = load(
        SWEEP,
        ("models: [llama]", "models: [llama, {name: mistral, params: {temperature: null, max_tokens: '900'}}]"),
        ("[direct]", "[direct, {name: cot, params: {max_tokens: 500, top_p: 0.5}}]"),
    )
    assert [(setup.params, setup.max_tokens) for setup in sweep.setups] == [
        ({"temperature": 0}, 100),
        ({"temperature": 0, "top_p": 0.5}, 500),
        ({}, 900),
        ({"top_p": 0.5}, 900),
    ]


def test_a_plan_counts_prices_and_times_the_jobs(load):
    plan = make_plan(load(SWEEP, ("limits:", "prices: {llama: {input: 2, output: 10}}\n    limits:")))
    (model,) = plan.models
    assert [(cell.k, cell.jobs) for cell in plan.cells] == [(2, 20), (3, 20)]
    assert model.max_cost_usd == pytest.approx((model.input_tokens * 2 + 40 * 100 * 10) / 1e6, rel=1e-3)
    assert plan.cost_usd < model.max_cost_usd
    assert plan.seconds == pytest.approx(40 / 0.98)
    assert "How is" in plan.sample_prompts["direct"]
    assert plan.warnings == []


@pytest.mark.parametrize(
    ("limits", "seconds"),
    [("{}", None), ("{rpd: 15}", 2 * 86_400), ("{rpm: 6000, tpm: 60}", pytest.approx(13_000, rel=0.3))],
)
def test_a_plans_time_is_that_of_the_tightest_limit(load, limits, seconds):
    plan = make_plan(load(SWEEP, ("{rpm: 60}", limits)))
    assert (plan.seconds, plan.cost_usd) == (seconds, None)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("name: s", "name: s\nrepeats: 3", "3 repeats at temperature 0"),
        ("variations: 2", "variations: 2, limit: 50", "kinship: The limit is 50"),
        ("[direct]", "[cot]", "cut most replies short"),
        ("temperature: 0", "temprature: 0", "Did you mean 'temperature'?"),
        ("name: s", "name: s\nequivalents: {mothr: [ma]}", "Did you mean 'mother'?"),
        ("rpm: 60", "tpm: 150", "over its limit of 150"),
    ],
)
def test_a_plan_warns_of_waste_and_slips(load, old, new, words):
    assert words in " ".join(make_plan(load(SWEEP, (old, new))).warnings)


@pytest.mark.parametrize(("example", "jobs"), [("quickstart", 54), ("pot", 20), ("270k", 270_000)])
def test_the_examples_have_the_jobs_that_the_manual_says(example, jobs):
    assert load_sweep(ROOT / f"examples/{example}.yaml", None).job_count == jobs


def test_the_starter_loads_and_is_never_overwritten(tmp_path):
    assert load_sweep(write_starter(tmp_path), None).job_count == 20
    with pytest.raises(InputError, match="exists already"):
        write_starter(tmp_path)


def test_a_full_disk_is_not_taken_for_an_existing_starter(tmp_path):
    full = OSError(errno.ENOSPC, "No space left on device")
    with mock.patch.object(Path, "write_text", side_effect=full), pytest.raises(InputError, match="No space left"):
        write_starter(tmp_path)


def test_plan_warns_of_a_template_that_leaves_the_story_out(tmp_path):
    (tmp_path / "blind.j2").write_text("{{ question }}")
    account = "{provider: openai, base_url: 'http://127.0.0.1:1', models: [m]}"
    strategies = "[direct, {name: blind, template: blind.j2}]"
    (tmp_path / "s.yaml").write_text(
        f"accounts: {{a: {account}}}\nmodels: m\ndatasets: spatial\nstrategies: {strategies}"
    )
    (warning,) = make_plan(load_sweep(tmp_path / "s.yaml", None)).warnings
    assert warning == "blind: its template has no {{ story }}, so spatial's are not shown."
