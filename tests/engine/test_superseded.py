import os
from unittest import mock

import pytest

from orchestrator import api
from orchestrator.api import sweeps as api_sweeps
from orchestrator.app.running import run_sweep
from orchestrator.app.session import Session
from orchestrator.errors import SupersededError
from orchestrator.store import control
from orchestrator.store.enqueue import enqueue
from orchestrator.store.sweep_versions import read_sweep_version, require_current
from orchestrator.sweeps.loading import load_sweep
from tests.support import wait_until


@pytest.mark.slow
def test_the_first_of_two_runs_with_different_files_says_so_and_prints_no_results(rig):
    first = rig.start("run", rig.sweep(400, accounts={"a": rig.account(limits={"rpm": 60})}))
    wait_until(rig.provider.count)
    second = rig.command("run", rig.sweep(datasets=[rig.questions(3, name="other.jsonl")]))
    assert "other" in second.stdout
    assert first.wait(60) == 1
    assert "was superseded" in rig.log.read_text()
    assert "accuracy" not in rig.log.read_text()


def made_anew(rig):
    control.delete(rig.db, "s")
    rig.enqueue(rig.sweep())


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda rig: rig.enqueue(rig.sweep(31)), "other jobs"),
        (lambda rig: enqueue(rig.db, load_sweep(rig.sweep(), None), pilot=1), "as a pilot"),
        (lambda rig: rig.enqueue(rig.sweep(accounts={"a": rig.account(models={"m": "other"})})), "another model"),
        (made_anew, "deleted and made anew"),
        (lambda rig: control.delete(rig.db, "s"), "was deleted while"),
    ],
)
def test_each_way_to_replace_a_sweep_is_named(rig, change, words):
    rig.enqueue(rig.sweep(30))
    ours = read_sweep_version(rig.db, "s")
    rig.enqueue(rig.sweep(accounts={"a": rig.account(limits={"rpm": 5}), "b": rig.account("b")}))
    require_current(rig.db, ours)
    change(rig)
    with pytest.raises(SupersededError, match=words):
        require_current(rig.db, ours)


def test_the_python_api_raises_even_if_the_sweep_is_replaced_just_as_it_finishes(rig):
    def replace_when_finished(_, status):
        if status.state == "finished":
            rig.enqueue(rig.sweep(4))

    with (
        mock.patch.dict(os.environ, rig.environment),
        mock.patch.object(api_sweeps._Messages, "working", replace_when_finished),
        pytest.raises(api.SupersededError, match="superseded"),
    ):
        api.run(rig.sweep(3))


def test_nothing_can_replace_the_sweep_while_a_run_reads_its_results(rig):
    take_lock = "select pg_try_advisory_xact_lock(hashtextextended('sweep s', 0)) as free"
    with mock.patch.dict(os.environ, rig.environment), Session() as session:
        run_sweep(session, session.load_sweep(rig.sweep(2)), mock.Mock(), pilot=None, wait=True)
        assert rig.query(take_lock) == [{"free": False}]
    assert rig.query(take_lock) == [{"free": True}]
