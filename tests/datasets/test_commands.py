import json

import pytest
from typer.testing import CliRunner

from orchestrator.cli.dataset import app
from orchestrator.errors import InputError
from tests.datasets.helpers import NEPHEW, saved


def run(*arguments):
    return CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False).stdout


def rows(*arguments):
    return [json.loads(line) for line in run(*arguments, "--format", "jsonl").splitlines()]


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path):
    monkeypatch.setenv("INFERSWEEP_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("INFERSWEEP_DATABASE_URL", raising=False)
    monkeypatch.delenv("INFERSWEEP_REDIS_URL", raising=False)
    return tmp_path / "home"


@pytest.fixture
def deployment(home, monkeypatch, services, database_url):
    monkeypatch.setenv("INFERSWEEP_DATABASE_URL", database_url)
    monkeypatch.setenv("INFERSWEEP_REDIS_URL", services.redis_url)


@pytest.mark.parametrize("source", ["kinship", "kinship-generated", "lineage", "spatial"])
def test_a_built_in_is_sampled_and_audited_without_a_database(home, source):
    options = (source, "--k", "2,3", "--limit", 2, "--seed", 5)
    sampled, audited = rows("sample", *options), rows("audit", *options)
    assert [row["k"] for row in sampled] == [2, 2, 3, 3]
    assert {"story", "question", "expected", "query", "facts", "genders"} <= sampled[0].keys()
    assert [(row["sample_id"], row["verdict"]) for row in audited] == [(row["sample_id"], "proved") for row in sampled]
    assert all(row["expected"] in row["possible"] for row in audited)
    assert not home.exists()


def test_sampled_rows_can_be_read_back_and_checked_again(home, tmp_path):
    sampled = rows("sample", "kinship", "--k", 4, "--limit", 3)
    sampled[0]["expected"] = "wife"
    file = saved(tmp_path / "q.jsonl", sampled)
    (tally,) = json.loads(run("audit", file, "--json"))
    assert (tally["k"], tally["samples"], tally["proved"], tally["wrong"]) == (4, 3, 2, 1)
    assert run("audit", file).splitlines()[-1].split()[:5] == ["all", "3", "2", "0", "1"]
    assert not home.exists()


def test_a_story_cannot_steer_the_terminal(tmp_path):
    shown = run("sample", saved(tmp_path / "q.jsonl", [{"question": "\x1b[2J[bold]Why?", "answer": "So"}]))
    assert "�[2J[bold]Why?\nAnswer: So" in shown


def test_a_bad_option_is_named():
    with pytest.raises(InputError, match="k: Expected a whole number, but found 'x'"):
        run("sample", "kinship", "--k", "2,x")


def test_a_question_file_is_not_imported_but_pointed_at(home, tmp_path):
    with pytest.raises(InputError, match="need no import"):
        run("import", saved(tmp_path / "q.csv", "question,answer\nA,1"))
    assert not home.exists()


@pytest.mark.parametrize("form", ["yaml", "json", "jsonl", "csv"])
def test_import_export_list_and_delete(deployment, tmp_path, form):
    run("import", saved(tmp_path / "mine.jsonl", [NEPHEW]))
    before, exported = rows("sample", "mine"), tmp_path / f"mine.{form}"
    run("export", "mine", "-o", exported)
    with pytest.raises(InputError, match="--replace"):
        run("import", exported)
    run("delete", "mine")
    assert "mine" not in run("list")
    run("import", exported)
    assert rows("sample", "mine") == before
    assert run("export", "mine", "--format", form) == exported.read_text(encoding="utf-8")
    assert json.loads(run("list", "--json"))[-1]["questions"] == 1


def test_the_defaults_are_printed_replaced_and_reset(deployment, tmp_path):
    shipped = run("defaults")
    run("defaults", "--set", saved(tmp_path / "v.yaml", "variables: {pet: [cat, 1.10]}"))
    assert run("defaults") == "variables:\n  pet: [cat, '1.10']\n"
    run("defaults", "--reset")
    assert run("defaults") == shipped
