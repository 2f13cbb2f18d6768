import json
import signal

import pytest

from orchestrator import api
from tests.engine.rig import KEYS, key_of, question
from tests.standin import default_reply
from tests.support import shared_file, wait_until


def test_a_sweep_runs_once_and_a_model_added_later_is_the_only_one_called(rig):
    accounts = {"a": rig.account(models={"m": "vendor/m", "n": "vendor/n"})}
    printed = rig.command("run", rig.sweep(30, accounts=accounts, params={"temperature": 0})).stdout
    rows = rig.exported()
    assert sorted(int(row["sample_id"]) for row in rows) == list(range(30))
    for row in rows:
        assert row["response"] == default_reply("vendor/m", row["prompt"])
        assert row["correct"] == (row["response"] == f"Answer: {row['expected']}")
        assert (row["account"], row["provider_model"]) == ("a", "vendor/m")
    assert f"{sum(row['correct'] for row in rows) / 30:.1%}" in printed
    sent = {name for call in rig.provider.calls() for name in call.body}
    assert sent - {"stream", "stream_options"} == {"model", "messages", "temperature"}

    rig.command("run", "s.yaml")
    assert rig.provider.count() == 30
    rig.command("run", rig.sweep(accounts=accounts, models=["m", "n"], params={"temperature": 0}))
    assert [call.model for call in rig.provider.calls()[30:]] == ["vendor/n"] * 30
    assert json.loads(rig.command("status", "s", "--json").stdout)["done"] == 60


@pytest.mark.slow
def test_all_of_clutrr_runs_through_enqueue_and_two_workers(rig):
    rig.provider.configure(latency_s=0.02)
    rig.command("enqueue", rig.sweep(datasets=[str(shared_file("data/clutrr/data_089907f8"))]))
    workers = rig.workers(2)
    assert rig.finish().done == rig.provider.count() == 1146
    for worker in workers:
        worker.terminate()
    assert [worker.wait() for worker in workers] == [0, 0]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_a_stopped_run_stores_its_calls_in_flight_and_the_same_command_carries_on(rig, sent):
    rig.provider.configure(latency_s=0.5)
    run = rig.start("run", rig.sweep(200, accounts={"a": rig.account(limits={"concurrency": 4})}))
    wait_until(lambda: rig.provider.count() > 4)
    run.send_signal(sent)
    assert run.wait() == (-sent if sent == signal.SIGKILL else 130)
    wait_until(lambda: not rig.query("select from workers"))
    assert rig.status().done == rig.provider.count() < 200
    rig.provider.configure(latency_s=0)
    rig.command("run", "s.yaml")
    assert rig.status().done == rig.provider.count() == 200


def test_run_buys_nothing_for_another_sweep_on_the_same_account(rig):
    rig.enqueue(rig.sweep(10, name="other", params={"temperature": 1}))
    rig.command("run", rig.sweep())
    assert (rig.provider.count(), rig.status("other").done) == (10, 0)


@pytest.mark.slow
def test_pause_resume_cancel_and_delete(rig):
    rig.provider.configure(latency_s=0.1)
    rig.enqueue(rig.sweep(5000, accounts={"a": rig.account(limits={"concurrency": 4})}))
    rig.workers()
    for stop, state in (("pause", "paused"), ("cancel", "cancelled")):
        calls = rig.provider.count()
        rig.command("resume", "s")
        wait_until(lambda calls=calls: rig.provider.count() > calls)
        rig.command(stop, "s")
        wait_until(lambda: not rig.query("select from job_groups"))
        assert (rig.status().state, rig.status().done) == (state, rig.provider.count())
    rig.command("resume", "s")
    rig.command("delete", "s")
    wait_until(lambda: not rig.query("select from job_groups"))
    for table in ("jobs", "replies", "samples", "sample_texts", "prompts", "setups", "routes", "sweep_progress"):
        assert not rig.query(f"select from {table}"), table
    assert "no sweep named 's'" in rig.command("status", "s", expect=2).stderr


@pytest.mark.slow
def test_a_pilot_runs_n_jobs_of_each_cell_and_the_full_run_keeps_them(rig):
    accounts = {"a": rig.account(prices={"m": {"input": 1000, "output": 0}})}
    printed = rig.command("run", rig.sweep(30, accounts=accounts, repeats=2), "--pilot", 2).stdout
    assert sorted((row["k"], row["repeat"]) for row in rig.exported()) == [(k, 0) for k in (2, 2, 3, 3, 4, 4)]
    projected = float(printed.split("Cost: about $")[1].split(". ")[0])
    rig.command("run", "s.yaml")
    assert rig.provider.count() == 60
    assert projected == pytest.approx(rig.status().spent_usd, rel=0.02)
    assert rig.status().pilot is None


def test_keys_appear_in_no_table_message_or_log(rig):
    echo = {"status": 400, "body": {"error": {"message": f"Bad request from {key_of('a')}"}}}
    rig.provider.configure(replies={question(1): echo, question(2): f"Your key is {key_of('a')}"})
    done = rig.command("run", rig.sweep(5), expect=1)
    assert rig.provider.count(key=key_of("a")) == 5
    tables = [row["tablename"] for row in rig.query("select tablename from pg_tables where schemaname = 'public'")]
    stored = "".join(str(rig.query(f"select * from {table}")) for table in tables)
    assert "Bad request from" in stored
    assert key_of("a") not in stored + done.stdout + done.stderr + str(
        [rig.redis.dump(k) for k in rig.redis.scan_iter()]
    )


@pytest.mark.slow
def test_a_key_may_come_from_an_env_file_and_only_run_and_worker_need_it(rig):
    del rig.environment["KEY_A"]
    path = rig.sweep(3)
    assert "s.yaml:4: Account 'a' needs a key in KEY_A" in rig.command("run", path, expect=2).stderr
    assert not rig.query("select from sweeps")
    rig.command("plan", path)
    rig.command("enqueue", path)
    assert "KEY_A" in rig.command("worker", "--account", "a", expect=2).stderr
    (rig.folder / ".env").write_bytes("KEY_A=from-the-file\r\n".encode("utf-16"))
    rig.command("run", path)
    assert rig.provider.count(key="from-the-file") == 3


@pytest.mark.parametrize(
    ("variable", "url"), [("DATABASE", "postgresql://u:hunter22@"), ("REDIS", "redis://:hunter22@")]
)
@pytest.mark.slow
def test_an_unreachable_service_is_one_line(rig, variable, url, unused_port):
    rig.environment[f"INFERSWEEP_{variable}_URL"] = f"{url}127.0.0.1:{unused_port}"
    path = rig.sweep(3)
    for arguments in (["enqueue", path], ["run", path], ["worker"]):
        (line,) = rig.command(*arguments, expect=1).stderr.splitlines()
        assert "Cannot reach" in line
        assert "hunter22" not in line


def test_another_schema_version_is_refused_with_what_to_run(rig):
    rig.query("update schema_version set version = 0")
    for command in ("status", "worker"):
        assert "orchestrator migrate" in rig.command(command, expect=1).stderr
    rig.query("update schema_version set version = 99")
    assert "upgrade" in rig.command("migrate", expect=1).stderr


def test_doctor_tries_each_account_and_model_once(rig):
    rig.provider.configure(key_of("b"), retired=["n"])
    spent = {"error": {"message": "Could not finish the message because max_tokens was reached."}}
    rig.provider.configure(replies={("m", ""): {"status": 400, "body": spent}})  # as a reasoning model does
    accounts = {name: rig.account(name, models=["m", "n"]) for name in "ab"}
    printed = rig.command("doctor", rig.sweep(3, accounts=accounts, models=["m", "n"]), "--json", expect=1).stdout
    results = {finding["check"]: finding["result"] for finding in json.loads(printed) if " on " in finding["check"]}
    assert results == {"m on a": "ok", "m on b": "ok", "n on a": "ok", "n on b": "failed"}
    assert rig.provider.count() == 4
    assert not rig.query("select from sweeps")


def test_the_python_api_runs_a_sweep_and_reads_it(rig, monkeypatch):
    for name in (*KEYS, "INFERSWEEP_DATABASE_URL", "INFERSWEEP_REDIS_URL"):
        monkeypatch.setenv(name, rig.environment[name])
    rig.provider.configure(reply="Ann is Bob's mother.")
    assert api.run(rig.sweep(20)) == api.status("s") == api.Progress("s", "finished", 20, 20, 0, [])
    (overall,) = [row for row in api.results("s") if row.all_k]
    assert overall.ci_low < overall.accuracy == 0.1 < overall.ci_high
    assert sum(row["correct"] for row in api.rows("s")) == 2
    assert "<html" in api.report("s", rig.folder / "report.html").read_text()
    with pytest.raises(api.InputError):
        api.results("t")
