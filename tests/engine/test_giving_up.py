import signal

import pytest

from tests.support import wait_until

IN_FLIGHT = 4


def held_up_sweep(rig):
    """Two of its jobs are answered at once, and the others never."""
    rig.provider.configure(replies={"<0>": "father", "<1>": "father", "Case": {"hang": True}})
    account = rig.account(limits={"concurrency": IN_FLIGHT})
    return rig.sweep(20, accounts={"a": account})


def interrupt_twice(rig, *command):
    def unanswered():
        return rig.provider.count() - rig.provider.count(200)

    before = unanswered()
    process = rig.start(*command)
    wait_until(lambda: unanswered() == before + IN_FLIGHT)
    process.send_signal(signal.SIGINT)
    wait_until(lambda: rig.query("select from workers where draining"))
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    for table in ("workers", "leases", "job_groups where worker is not null", "jobs where crashes > 0"):
        assert not rig.query(f"select from {table}"), table


@pytest.mark.parametrize(
    ("command", "times"),
    [(["worker"], 1), pytest.param(["run", "s.yaml"], 6, marks=pytest.mark.slow)],
)
def test_a_second_interrupt_counts_the_calls_as_lost_and_leaves_nothing_to_wait_for(rig, command, times):
    rig.enqueue(held_up_sweep(rig))
    for _ in range(times):
        interrupt_twice(rig, *command)
    assert rig.query("select cause, calls from lost_calls") == [{"cause": "worker", "calls": times * IN_FLIGHT}]
    assert rig.status().done == rig.provider.count(200)
    assert "Traceback" not in rig.log.read_text()
    rig.provider.configure(replies={})
    rig.command("run", "s.yaml")
    assert (rig.status().done, rig.status().failed, rig.bought_twice()) == (20, 0, 0)
