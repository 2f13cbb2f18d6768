import json

import pytest

from tests.deploy.stack import KEY, run
from tests.deploy.sweeps import account, eventually, finish, progress, sweep

pytestmark = [pytest.mark.deploy, pytest.mark.timeout(1800)]

SAMPLES = 1500
JOBS = 2 * SAMPLES
CONCURRENCY = 6


def inspect(container):
    return json.loads(run("docker", "inspect", container).stdout)[0]


def expect_workers(stack, count):
    eventually(lambda: stack.promql("infersweep_workers") == [count])
    eventually(lambda: stack.promql('sum(up{job="worker"})') == [count])


def expect_progress(stack):
    before = progress(stack, "faults", "done")
    eventually(lambda: progress(stack, "faults", "done") >= before + 2 * CONCURRENCY)


def busy_worker(stack):
    """The container of a worker that has calls in flight."""
    hosts = {inspect(name)["Config"]["Hostname"]: name for name in stack.containers("worker")}
    query = "select split_part(worker, '-', 1) as host from leases where in_flight > 0 and expires_at > now()"
    return eventually(lambda: [hosts[row["host"]] for row in stack.rows(query) if row["host"] in hosts])[0]


def test_every_job_is_stored_once_through_scaling_a_kill_a_partition_and_a_redis_restart(stack):
    stack.provider.clear()
    stack.provider.configure(KEY, latency_s=1.5, concurrency=CONCURRENCY)
    # A call whose connection is cut may end only at its time-out, and its worker cannot stop before that.
    accounts = {"faults": account(limits={"concurrency": CONCURRENCY, "rpm": 60_000}, timeout_s=20)}
    stack.enqueue(sweep(stack.folder / "sweeps", "faults", SAMPLES, accounts=accounts, strategies=["direct", "pot"]))
    expect_workers(stack, 1)
    expect_progress(stack)

    stack.up("--scale=worker=3")
    expect_workers(stack, 3)
    eventually(lambda: stack.promql('count(infersweep_calls_total{account="faults", result="ok"} > 0)') == [3])

    killed = busy_worker(stack)
    run("docker", "kill", killed)
    expect_workers(stack, 2)
    expect_progress(stack)

    cut_off = busy_worker(stack)
    networks = list(inspect(cut_off)["NetworkSettings"]["Networks"])
    for network in networks:
        run("docker", "network", "disconnect", network, cut_off)
    expect_workers(stack, 1)
    expect_progress(stack)
    for network in networks:
        run("docker", "network", "connect", "--alias=worker", network, cut_off)
    run("docker", "start", killed)
    expect_workers(stack, 3)

    stack.compose("restart", "--no-deps", "redis")
    expect_progress(stack)
    assert [inspect(name)["RestartCount"] for name in stack.containers("worker")] == [0, 0, 0]

    stack.up("--scale=worker=1")
    expect_workers(stack, 1)
    assert progress(stack, "faults", "unreplied") > 0, "the sweep was over before its faults were"
    stack.provider.configure(KEY, latency_s=0)
    finish(stack, "faults")
    stack.provider.configure(KEY, concurrency=None)

    rows = [json.loads(line) for line in stack.orchestrator("export", "faults", "--format=jsonl").stdout.splitlines()]
    assert len(rows) == len({(row["sample_id"], row["strategy"]) for row in rows}) == JOBS
    assert {row["outcome"] for row in rows} == {"exact", "wrong"}
    assert sum(bool(row["program"]) for row in rows) == SAMPLES
    assert progress(stack, "faults", "done") == JOBS
    calls = stack.provider.calls()
    assert {call.status for call in calls} == {200}, "the account's concurrency was passed"
    assert len({call.digest for call in calls}) == JOBS
    # Each of two lost workers had calls in flight, and as many again that it had yet to commit.
    assert len(calls) - JOBS <= 4 * CONCURRENCY
    assert KEY not in stack.compose("logs").stdout
    print(f"{len(calls) - JOBS} of {JOBS} calls were repeated")
