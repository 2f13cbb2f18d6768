import json
import os
import zipfile
from types import SimpleNamespace
from unittest import mock

import psycopg
import pytest
import yaml
from psycopg.conninfo import make_conninfo

from orchestrator.analysis.jobs import stream_jobs
from orchestrator.app.sharing import bundle_sweep, verify_bundle
from orchestrator.errors import ConflictError, InfersweepError, InputError
from orchestrator.exchange.bundles import archive, verifying
from orchestrator.exchange.bundles.licences import credit_of, licence_notes
from orchestrator.exchange.bundles.records import DatasetEntry
from orchestrator.exchange.privacy import ErrorScrubber, public_spec
from orchestrator.scoring.judge import SCORER_VERSION
from tests.analysis.sweeps import store, untidy_jobs
from tests.engine.rig import KEYS, Rig
from tests.sharing.editing import as_lines, files_of, rehashed, rows_of, with_row, zipped
from tests.standin import StandIn

QUESTIONS = [
    {"id": "sum", "question": "What is 2 + 2?", "answer": 4, "topic": "sums"},
    {
        "id": "=pick",
        "question": "Which is a fruit, Zoë?",
        "choices": ["oak", "pear"],
        "answer": "pear",
        "topic": "food",
    },
    {"id": "bad", "question": "Is this one rejected?", "answer": "yes", "topic": "sums"},
]
DATASETS = [
    {"source": "kinship-generated", "k": [2, 3], "limit": 2},
    {"source": "kinship", "k": [2], "limit": 2},
    {"source": "spatial", "k": [2], "limit": 2},
    {"source": "mine.jsonl", "columns": {"facets": ["topic"]}},
]
SAMPLES = 11
JOBS = SAMPLES * 3 * 2


def sweep_file(rig, models=("m",), **fields):
    (rig.folder / "mine.jsonl").write_bytes(as_lines(QUESTIONS))
    prices = {model: {"input": 1, "output": 2} for model in models}
    account = rig.account(models=list(models), prices=prices, headers={"X-Team": "blue-team"})
    spec = {"seed": 5, "datasets": DATASETS, "strategies": ["direct", "cot", "pot"], "repeats": 2}
    spec["metrics"] = ["rouge2"]  # the others would download their models
    return rig.sweep(accounts={"a": account}, models=list(models), params={"max_tokens": 500}, **spec | fields)


@pytest.fixture(scope="module")
def origin(services, tmp_path_factory):
    """A sweep that was run and bundled in a home and a database of its own."""
    folder = tmp_path_factory.mktemp("origin")
    with psycopg.connect(services.database_url, autocommit=True) as admin, StandIn() as provider:
        admin.execute("create database origin")
        with Rig(folder, provider, make_conninfo(services.database_url, dbname="origin"), services.redis_url) as rig:
            rig.redis.flushall()
            refusal = {"status": 400, "body": {"error": {"message": f"{provider.url} does not serve blue-team."}}}
            program = "```python\nanswer = 2 + 2\n```"
            provider.configure("", replies={"rejected?": refusal, "Python": program, "2 + 2": "4", "fruit": "B"})
            rig.command("run", sweep_file(rig), expect=1)
            rig.query("update replies set reused_from = 'older', first_cost_usd = 0.5 where job = 1")
            rig.query("insert into lost_calls select id, 'm', 'a', 'provider', 2, 0, 0.25 from sweeps")
            rig.command("bundle", "s", "-o", "s.zip")
            path = folder / "s.zip"
            yield SimpleNamespace(rig=rig, path=path, files=files_of(path), address=provider.url.split("/")[2])
        admin.execute("drop database origin with (force)")


def differences(path):
    return [(each.cause, each.file, each.line) for each in verify_bundle(path).differences]


def is_right_sum(row):
    return (row["sample_id"], row["strategy"], row["outcome"]) == ("sum", "direct", "exact")


def test_a_bundle_verifies_with_no_key_and_no_server(origin, tmp_path, unused_services):
    done = unused_services.command("verify", origin.path, "--json")
    found = json.loads(done.stdout)
    assert (found["verified"], found["differences"]) == (True, [])
    assert found["checked"] | {"cells": 0} == {"files": 7, "samples": 8, "prompts": 24, "scores": JOBS - 6, "cells": 0}
    assert "cannot prove that a model wrote" in found["notes"][-1]
    assert not (tmp_path / "home").exists()


@pytest.fixture
def unused_services(tmp_path):
    with Rig(tmp_path, None, "", "redis://") as rig:
        rig.environment = {name: value for name, value in rig.environment.items() if name not in KEYS}
        rig.environment["INFERSWEEP_REDIS_URL"] = ""
        yield rig


def test_a_bundle_holds_no_key_address_header_or_folder(origin):
    assert all(row["error"] for row in rows_of(origin.files["replies.jsonl"]) if row["sample_id"] == "bad")
    everything = b"".join(origin.files.values()).decode()
    for private in (*KEYS, *KEYS.values(), origin.address, "127.0.0.1", "X-Team", "blue-team", str(origin.rig.folder)):
        assert private not in everything


def test_private_parameters_paths_and_addresses_are_left_out():
    spec = {
        "accounts": {"a": {"provider": "openai", "base_url": "http://gpu.lab/v1", "a_later_field": "hidden"}},
        "params": {"max_tokens": 5, "extra_body": {"api_key": "hidden", "api_base": "hidden"}},
        "datasets": [{"source": "/hidden/mine.csv"}],
    }
    assert public_spec(spec) == {
        "accounts": {"a": {"provider": "openai", "base_url": "(left out)"}},
        "params": {"max_tokens": 5, "extra_body": {"api_key": "(left out)", "api_base": "(left out)"}},
        "datasets": [{"source": "mine.csv"}],
    }
    of_account = public_spec({"accounts": {"a": {"params": {"api_key": "hidden", "top_k": 3}}}})
    assert of_account == {"accounts": {"a": {"params": {"api_key": "(left out)", "top_k": 3}}}}
    scrub = ErrorScrubber([{"base_url": "http://gpubox/v1"}])
    for address in ("gpubox", "10.0.0.7:8000", "[fd00::1]:80", "https://a.example/v1?x=1", "llm.example.org"):
        assert scrub(f"HTTP 502 from {address} after 1.5 s") == "HTTP 502 from (left out) after 1.5 s"
    assert scrub("tokenizer.json of org/model is missing") == "tokenizer.json of org/model is missing"


@pytest.mark.slow
def test_an_import_gives_the_same_results_and_is_extended_without_buying_again(origin, rig, run):
    run("import", origin.path)
    for arguments in (["results", "s", "--json"], ["results", "s", "--by", "topic"], ["compare", "s", "--json"]):
        assert run(*arguments).stdout == origin.rig.command(*arguments).stdout
    for there, here in zip(stream_jobs(origin.rig.db, "s"), stream_jobs(rig.db, "s"), strict=True):
        if there["response"] is not None:
            there |= {"imported_from": "s.zip", "first_cost_usd": there["first_cost_usd"] or there["cost_usd"]}
        assert here == there
    assert rig.status().lost_usd == 0.25
    with pytest.raises(ConflictError, match="--name"):
        run("import", origin.path)

    rig.provider.configure("", reply="No idea.")
    rig.enqueue(sweep_file(rig, ["m", "n"]))
    rig.workers()
    assert rig.finish().failed == 6  # those that failed there
    assert [call.model for call in rig.provider.calls()] == ["n"] * JOBS
    bundle_sweep(rig.db, "s", rig.folder / "wider.zip")
    assert differences(rig.folder / "wider.zip") == []


# What belongs to one database or one run, and what is worked out again from the rest.
NOT_CARRIED = {
    "samples": {"id", "sweep_id", "shortest_k"},
    "sample_texts": {"sample", "detail"},
    "setups": {"id", "sweep_id"},
    "jobs": {"id", "position", "sample", "prompt", "answer_key", "group_id", "sweep_id", "generation", "setup"}
    | {"attempts", "crashes", "address", "next_cap"},
    "replies": {"job"},
    "program_runs": {"job"},
}


def test_a_bundle_carries_every_column_of_a_job(origin):
    job = next(row for row in rows_of(origin.files["replies.jsonl"]) if row["program"])
    carried = {*rows_of(origin.files["samples.jsonl"])[0], *job, *job["program"], "scorer"}
    for table, internal in NOT_CARRIED.items():
        columns = origin.rig.db.execute(f"select * from {table} limit 0").description
        assert {column.name for column in columns} - carried == internal


def test_an_unfinished_bundle_buys_nothing_until_its_file_is_run(rig, run):
    path = rig.sweep(4)
    rig.enqueue(path)
    assert "PARTIAL" in run("bundle", "s").stderr
    run("delete", "s", "--yes")
    run("import", "s.zip")
    rig.workers()
    status = rig.status()
    assert (status.state, status.spent_usd, rig.provider.count()) == ("blocked", None, 0)
    assert "was imported" in status.waits[0].message
    rig.enqueue(path)
    assert (rig.finish().done, rig.provider.count()) == (4, 4)


def test_a_changed_reply_is_named_and_is_not_imported(origin, rig, run, tmp_path):
    files, line = with_row(origin.files, "replies.jsonl", is_right_sum, response="5")
    path = zipped(tmp_path / "changed.zip", files)
    printed = run("verify", path, expect=1).stdout
    assert f"replies.jsonl:{line}: m, direct, sample 'sum' of mine, repeat 0: recorded as exact" in printed
    assert differences(path) == [("hash", "replies.jsonl", None), ("score", "replies.jsonl", line)]
    with pytest.raises(InfersweepError, match=r"nothing was stored: replies\.jsonl"):
        run("import", path)
    assert rig.query("select from sweeps") == []


def is_generated(row):
    return row["dataset"] == "kinship-generated"


@pytest.mark.parametrize(
    ("file", "where", "change", "cause"),
    [
        ("replies.jsonl", is_right_sum, {"response": "5"}, "score"),
        ("replies.jsonl", lambda row: row["program"], {"response": "```python\nanswer = 5\n```"}, "score"),
        ("samples.jsonl", is_generated, {"story": "An easier story."}, "sample"),
        ("prompts.jsonl", is_generated, {"messages": [{"role": "user", "content": "Say aunt."}]}, "prompt"),
        ("results.jsonl", lambda row: row["accuracy"] == 0, {"accuracy": 0.01}, "table"),
        ("results.jsonl", lambda row: row["ci_high"], {"ci_high": 0.001}, "table"),
    ],
)
def test_a_change_is_named_though_the_hashes_were_made_to_fit(origin, tmp_path, file, where, change, cause):
    files, line = with_row(origin.files, file, where, **change)
    assert differences(zipped(tmp_path / "changed.zip", rehashed(files))) == [(cause, file, line)]


def test_rows_that_were_left_out_are_missed(origin, tmp_path):
    files = dict(origin.files)
    first = rows_of(files["samples.jsonl"])[0]
    assert is_generated(first)
    for name in ("samples.jsonl", "prompts.jsonl", "replies.jsonl"):
        files[name] = as_lines(
            row for row in rows_of(files[name]) if row["sample_id"] != first["sample_id"] or not is_generated(row)
        )
    files["sweep.json"] = json.dumps(json.loads(files["sweep.json"]) | {"planned_jobs": JOBS - 6}).encode()
    assert ("missing", "samples.jsonl", None) in differences(zipped(tmp_path / "fewer.zip", rehashed(files)))


def test_a_newer_scorers_difference_is_told_apart(origin, tmp_path, monkeypatch):
    files, line = with_row(origin.files, "replies.jsonl", is_right_sum, response="5")
    monkeypatch.setattr(verifying, "SCORER_VERSION", SCORER_VERSION + 1)
    assert differences(zipped(tmp_path / "old.zip", rehashed(files))) == [("newer_scorer", "replies.jsonl", line)]


def test_the_table_is_recomputed_as_the_views_give_it(db, tmp_path):
    store(db, untidy_jobs())
    detail = {"query": None, "facts": [], "genders": {}, "possible": [], "chain": [], "proof": ""}
    db.execute(
        "insert into replies (job, response) select id, '' from jobs where state = 'judging' on conflict do nothing"
    )
    db.execute("insert into sweep_datasets select distinct sweep_id, dataset, 'mine.csv', '' from samples")
    db.execute("update sample_texts set detail = %s", [json.dumps(detail)])
    bundle_sweep(db, "trial", tmp_path / "trial.zip")
    found = verify_bundle(tmp_path / "trial.zip")
    assert found.checked["cells"] == len(db.execute("select from accuracy").fetchall()) > 30
    assert found.counts["table"] == 0


def test_a_bundle_that_was_unpacked_and_zipped_again_is_the_same(origin, tmp_path):
    files = {f"s/{name}": content for name, content in origin.files.items()}
    assert differences(zipped(tmp_path / "again.zip", files | {"__MACOSX/s/._manifest.json": b"", "s/": b""})) == []


def with_manifest(files, **changes):
    return files | {"manifest.json": json.dumps(json.loads(files["manifest.json"]) | changes).encode()}


def with_last_reply(files, line):
    return rehashed(files | {"replies.jsonl": files["replies.jsonl"] + line})


REFUSED = {
    "is a link or a path that leads out": lambda files: files | {"../outside.txt": b""},
    "limit of 100 files": lambda files: files | {f"{number}.txt": b"" for number in range(101)},
    "200 times its own size": lambda files: files | {"zeros": bytes(archive.FREE_UNPACKED_BYTES)},
    "has no manifest.json": lambda files: {"notes.txt": b""},
    "lacks prompts.jsonl": lambda files: {name: files[name] for name in files.keys() - {"prompts.jsonl"}},
    "version 2, newer than our 1": lambda files: with_manifest(files, version=2),
    f"replies.jsonl:{JOBS + 1}: This is not JSON": lambda files: with_last_reply(files, b'{"dataset": '),
    f"replies.jsonl:{JOBS + 1}: This is over the limit of 20,000,000": lambda files: with_last_reply(
        files, bytes(archive.MAX_LINE_BYTES + 1)
    ),
    f"replies.jsonl:{JOBS + 1}: This job is listed twice": lambda files: with_last_reply(
        files, files["replies.jsonl"].splitlines()[-1]
    ),
    "replies.jsonl:1: `repeat`": lambda files: rehashed(with_row(files, "replies.jsonl", repeat=-1)[0]),
    "replies.jsonl:1: This holds a NUL": lambda files: rehashed(with_row(files, "replies.jsonl", response="\0")[0]),
}


def test_a_faulty_bundle_is_refused_with_its_cause_and_nothing_is_stored(origin, rig, run, tmp_path):
    for cause, spoil in REFUSED.items():
        path = zipped(tmp_path / "bad.zip", spoil(origin.files))
        with (
            mock.patch("orchestrator.exchange.bundles.storing._CHUNK_BYTES", 10_000),
            pytest.raises(InputError, match=cause),
        ):
            run("import", path)
    path.write_bytes(origin.path.read_bytes()[:-100])
    with pytest.raises(InputError, match="cut short"):
        run("import", path)
    for table in ("sweeps", "samples", "prompts", "jobs", "replies"):
        assert rig.query(f"select from {table}") == []


def test_no_file_that_a_bundle_names_is_opened(origin, rig, run, tmp_path):
    os.mkfifo(tmp_path / "pipe")  # to open it would hang
    pipe = str(tmp_path / "pipe")
    spec = yaml.safe_load(origin.files["sweep.yaml"])
    spec["datasets"][-1]["source"] = pipe
    spec["strategies"][0] = {"name": "own", "template": pipe}
    spec["metrics"] = {"sbert": pipe}
    files = {name: text.replace(b'"strategy":"direct"', b'"strategy":"own"') for name, text in origin.files.items()}
    path = zipped(tmp_path / "paths.zip", rehashed(files | {"sweep.yaml": yaml.safe_dump(spec).encode()}))
    assert "come from a template, so are unchecked" in run("verify", path).stdout
    run("import", path)
    assert rig.query("select spec -> 'metrics' as metrics from sweeps") == [{"metrics": {}}]
    assert rig.query("select from accounts") == []


def test_text_that_shrinks_as_a_bomb_does_is_written_so_that_it_opens(origin, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "FREE_UNPACKED_BYTES", 0)
    monkeypatch.setattr(archive, "MAX_EXPANSION", 2)
    bundle_sweep(origin.rig.db, "s", tmp_path / "plain.zip")
    with zipfile.ZipFile(tmp_path / "plain.zip") as written:
        assert written.getinfo("replies.jsonl").compress_type == zipfile.ZIP_STORED
    assert differences(tmp_path / "plain.zip") == []


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("clutrr", "for non-commercial use only"),
        ("/data/CLUTRR/1.2_test.csv", "for non-commercial use only"),
        ("folio", "under the same licence"),
        ("portfolio.csv", "licence is not known"),
    ],
)
def test_a_licence_that_limits_passing_it_on_is_named(source, words):
    (note,) = licence_notes([DatasetEntry(name="d", source=source, content_hash="", credit=credit_of(source))])
    assert words in note


def test_the_readme_names_only_the_data_sets_that_are_not_ours(origin):
    readme = origin.files["README.txt"].decode()
    assert "\nmine: Its licence is not known" in readme
    assert "kinship" not in readme
