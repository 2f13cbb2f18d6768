import os
import signal
import time

import pytest

from orchestrator.dispatch.queues import Queues
from orchestrator.dispatch.reaping import MAX_CRASHES, Reaper
from tests.engine.chaos import run_chaos
from tests.engine.rig import kill, question
from tests.support import wait_until

STORED = "select id, outcome, latency_ms, response, received_at from jobs join replies on job = id order by id"


@pytest.mark.slow
def test_a_frozen_workers_late_writes_change_nothing(rig):
    rig.provider.configure(latency_s=1, reply="Ann is Bob's aunt.")
    (frozen,) = rig.workers()  # the first, so it is the feeder too
    rig.enqueue(rig.sweep(60, accounts={"a": rig.account(limits={"concurrency": 5})}))
    wait_until(lambda: rig.provider.count() >= 5)
    frozen.send_signal(signal.SIGSTOP)
    rig.provider.configure(latency_s=0, reply="Ann is Bob's mother.")
    rig.workers()
    rig.finish()
    stored, calls = rig.query(STORED), rig.provider.count()
    frozen.send_signal(signal.SIGCONT)
    wait_until(lambda: len(rig.query("select from workers")) == 2)
    frozen.terminate()
    assert frozen.wait() == 0
    assert rig.query(STORED) == stored
    assert 60 < rig.provider.count() == calls <= 70


@pytest.mark.slow
def test_calls_stop_while_postgres_is_away_and_no_reply_is_lost(own_rig):
    rig = own_rig
    rig.provider.configure(latency_s=0.1)
    rig.workers(2)
    rig.enqueue(rig.sweep(600, accounts={"a": rig.account(limits={"concurrency": 8})}))
    wait_until(lambda: rig.provider.count() > 50)
    with rig.db.transaction():
        rig.query("lock table replies")
        time.sleep(3)
        calls = rig.provider.count()
        time.sleep(1)
        assert rig.provider.count() == calls < 600
    wait_until(lambda: rig.provider.count() > calls)
    rig.restart("postgres")
    assert rig.finish().done == rig.provider.count() == 600


def test_every_message_delivered_twice_buys_nothing_twice(rig):
    rig.provider.configure(latency_s=0.05)
    rig.workers(2)
    rig.enqueue(rig.sweep(400, accounts={"a": rig.account(limits={"concurrency": 8})}))
    rig.query("create table published as select id, queue from job_groups")
    rig.query("""create function note() returns trigger language plpgsql
                 as 'begin insert into published values (new.id, new.queue); return null; end'""")
    rig.query("create trigger noting after insert on job_groups for each row execute function note()")
    queues, again = Queues(rig.redis), 0
    while rig.status().state != "finished":
        for group in rig.query("delete from published returning *"):
            queues.publish([(group["queue"], group["id"])])
            again += 1
        time.sleep(0.01)
    assert again > 10
    assert rig.provider.count() == 400


@pytest.mark.slow
def test_a_job_that_kills_its_worker_fails_alone(rig):
    rig.provider.configure(replies={question(7): {"hang": True}}, latency_s=0.3)
    rig.enqueue(rig.sweep(40))
    for deaths in range(MAX_CRASHES):
        (worker,) = rig.workers()
        wait_until(lambda deaths=deaths: rig.provider.count(0) > deaths)
        kill(worker)
        rig.skip_the_wait_for(worker)
    rig.workers()
    assert (rig.finish().done, rig.provider.count(0)) == (39, MAX_CRASHES)
    (failed,) = [row for row in rig.exported("s", "--all") if row["state"] == "failed"]
    assert (failed["sample_id"], failed["error"]) == ("7", "A worker died each time that it took this job.")
    assert rig.query("select max(attempts) from jobs") == [{"max": 1}]


def test_sigterm_drains(rig):
    rig.provider.configure(latency_s=2)
    (worker,) = rig.workers()
    rig.enqueue(rig.sweep(500, accounts={"a": rig.account(limits={"concurrency": 10})}))
    wait_until(lambda: rig.provider.count() >= 10)
    worker.terminate()
    assert worker.wait() == 0
    assert rig.status().done == rig.provider.count() < 500
    assert not rig.query("select from jobs where state = 'queued' or crashes > 0")


@pytest.mark.slow
def test_a_small_chaos_run_loses_nothing(tmp_path):
    outcome = run_chaos(tmp_path, jobs=3000, faults=17, seed=1)
    assert not outcome.broken_promises(), str(outcome)
    assert outcome.faults.total() >= 12 and outcome.cut_streams and outcome.batch_replies and outcome.long_streams


@pytest.mark.slow
def test_status_says_when_redis_is_away(own_rig):
    rig = own_rig
    rig.workers()
    rig.enqueue(rig.sweep(100, accounts={"a": rig.account(limits={"rpm": 1200})}))
    wait_until(rig.provider.count)
    redis_pid = rig.server_pid("redis")
    os.kill(redis_pid, signal.SIGSTOP)
    try:
        assert [wait.kind for wait in rig.wait_for(lambda status: status.state == "waiting").waits] == ["redis"]
    finally:
        os.kill(redis_pid, signal.SIGCONT)
    assert rig.finish().done == rig.provider.count() == 100


@pytest.mark.slow
@pytest.mark.parametrize("latency_s", [6, 30], ids=["its replies wait", "its calls are still out"])
def test_a_worker_that_was_taken_for_dead_buys_nothing_twice_and_has_lost_no_call(rig, latency_s):
    rig.provider.configure(latency_s=latency_s)
    (frozen,) = rig.workers()
    reaper = Reaper()
    account = rig.account(limits={"concurrency": 8}, prices={"m": {"input": 1000, "output": 1000}})
    rig.enqueue(rig.sweep(8, accounts={"a": account}))
    wait_until(lambda: rig.provider.count() == 8)
    frozen.send_signal(signal.SIGSTOP)

    def is_reaped():
        reaper.receive(reaper.send(rig.db, time.monotonic(), 0), time.monotonic())
        return not rig.query("select from workers")

    wait_until(is_reaped)
    assert rig.status().lost_calls == 8
    frozen.send_signal(signal.SIGCONT)
    status = rig.finish()
    assert (status.done, rig.provider.count(), status.lost_calls, status.lost_usd) == (8, 8, 0, 0)
