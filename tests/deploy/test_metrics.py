import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from orchestrator.dispatch.metrics import ENDED_SWEEPS_SHOWN, GAUGES, state_metrics
from orchestrator.store import control
from orchestrator.store.enqueue import enqueue
from orchestrator.sweeps.loading import load_sweep
from tests.deploy.sweeps import account, sweep
from tests.support import ROOT


@pytest.fixture
def store(db, tmp_path):
    def store(name, **fields):
        (tmp_path / "sweep.yaml").write_text(yaml.safe_dump(sweep(tmp_path, name, 10, **fields)))
        enqueue(db, load_sweep(tmp_path / "sweep.yaml", None))

    return store


def read(db, name, by=None, **labels):
    """The values of the samples that have these labels; with `by`, as a mapping from that label."""
    families = {family.name: family for family in text_string_to_metric_families(state_metrics(db).decode())}
    samples = [sample for sample in families[f"infersweep_{name}"].samples if labels.items() <= sample.labels.items()]
    return {sample.labels[by]: sample.value for sample in samples} if by else [sample.value for sample in samples]


def add_worker(db, name, accounts, age_s=0):
    db.execute(
        "insert into workers (id, accounts, draining, seen_at) values (%s, %s, false, now() - %s * interval '1 s')",
        [name, accounts, age_s],
    )


def test_an_empty_deployment_says_that_it_has_no_worker(db):
    assert read(db, "workers") == [0]
    assert read(db, "jobs") == []


def test_jobs_are_counted_by_model_and_state_whatever_a_model_is_called(db, store):
    odd = 'say "hi" \\ é'
    store("s", accounts={"a": account(models=["m", odd])}, models=["m", odd])
    db.execute(
        "update jobs set state = 'failed', error = 'no' where id in (select id from jobs where model = 'm' limit 3)"
    )
    assert read(db, "jobs", by="state", model="m") == {"unreplied": 7, "unjudged": 0, "done": 0, "failed": 3}
    assert read(db, "jobs", by="model", state="unreplied") == {"m": 7, odd: 10}
    assert read(db, "sweep_jobs", sweep="s") == [20]


def test_what_is_unknown_is_absent_and_not_zero(db, store):
    store("s", accounts={"a": account(limits={"rpm": 60, "concurrency": 2})})
    for name in (
        "sweep_seconds_left",
        "model_seconds_left",
        "sweep_spent_usd",
        "account_parked_until_timestamp_seconds",
    ):
        assert read(db, name) == []
    assert read(db, "account_limit", by="limit") == {"rpm": 60, "concurrency": 2}
    assert read(db, "sweep_waits", by="reason") == {"no_worker": 1}


def test_a_running_sweep_has_a_rate_and_a_time_left_and_only_live_workers_count(db, store):
    store("s")
    add_worker(db, "live", ["s"], age_s=-3600)
    add_worker(db, "dead", ["s"], age_s=60)
    db.execute("insert into paces select id, 'm', 2, now() + interval '1 h' from sweeps")
    assert read(db, "workers") == read(db, "sweep_state", state="running") == [1]
    assert read(db, "jobs_per_second") == [2]
    assert read(db, "sweep_seconds_left") == read(db, "model_seconds_left") == [5]


def test_a_parked_account_shows_until_when_and_closes_its_route(db, store):
    store("s", accounts={"a": account(), "b": account()})
    db.execute("insert into parks values ('a', '', 'quota', 'spent', to_timestamp(4000000000))")
    assert [state for state, held in read(db, "account_state", by="state", account="a").items() if held] == ["quota"]
    assert read(db, "account_parked_until_timestamp_seconds", by="account") == {"a": 4e9}
    assert read(db, "model_accounts", by="state") == {"parked": 1, "open": 1}


def test_queue_depth_tells_queued_jobs_from_held_ones(db, store):
    store("s")
    db.execute(
        "insert into job_groups (stage, queue, sweep_id, generation, account, jobs, remaining, worker) values "
        "('call', 'q', 1, 1, 's', '{}', 4, null), ('call', 'q', 1, 1, 's', '{}', 3, null), "
        "('call', 'q', 1, 1, 's', '{}', 2, 'w'), ('judge', 'judge', 1, 1, null, '{}', 1, null)"
    )
    assert read(db, "queue_jobs", by="state", account="s") == {"queued": 7, "held": 2}
    assert read(db, "queue_jobs", by="stage", state="queued") == {"call": 7, "judge": 1, "similarity": 0}


def test_ended_sweeps_and_playground_prompts_do_not_pile_up(db, store):
    ended = [f"ended-{number}" for number in range(ENDED_SWEEPS_SHOWN + 2)]
    for name in ("unfinished", "prompt", *ended):
        store(name)
    db.execute("update sweeps set playground = true where name = 'prompt'")
    db.execute("update jobs set state = 'failed', error = 'no' where sweep_id = %s", [control.sweep_id(db, ended[0])])
    for name in ended[1:]:
        control.cancel(db, name)
    assert set(read(db, "sweep_jobs", by="sweep")) == {"unfinished", *ended[2:]}


def test_the_manual_lists_every_gauge():
    manual = (ROOT / "docs" / "monitoring.md").read_text()
    assert [name for name in GAUGES if f"`{name}`" not in manual] == []
