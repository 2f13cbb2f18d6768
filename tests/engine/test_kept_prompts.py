"""A stored sweep carries on with its stored prompts when the product comes to read its data differently."""

import json

import orjson
import pytest

from orchestrator.app.planning import plan_against
from orchestrator.datasets.questions import reader
from orchestrator.errors import InputError
from orchestrator.store.corrections import NewCorrection, correct, undo
from orchestrator.store.enqueue import enqueue
from orchestrator.store.identity import prompt_digest
from orchestrator.store.kept_prompts import with_kept_prompts
from orchestrator.sweeps import sweep as sweeps
from orchestrator.sweeps.loading import load_sweep


@pytest.fixture
def later_release(monkeypatch):
    """Installs one that words each question otherwise, or that refuses every file."""

    def install(refuses=False):
        posed = reader.QuestionReader._question_row

        def reworded(self, row):
            if refuses:
                raise InputError("This cannot be a fair test.", row.where)
            return posed(self, row._replace(cells=row.cells | {"question": "Reworded. " + row.cells["question"]}))

        monkeypatch.setattr(sweeps, "VERSION", "99")
        monkeypatch.setattr(reader.QuestionReader, "_question_row", reworded)

    return install


def loaded(rig, path):
    return load_sweep(path, None, lambda sweep, refusals: with_kept_prompts(rig.db, sweep, refusals))


def prompts(rig, **where):
    rows = rig.query(
        """select j.model, u.strategy, p.messages::text, j.id from current_jobs((select id from sweeps)) j
           join prompts p on p.id = j.prompt join setups u on u.id = j.setup order by j.position, j.model"""
    )
    return [(row["id"], row["messages"]) for row in rows if where.items() <= row.items()]


def texts(rig, **where):
    return [text for _, text in prompts(rig, **where)]


@pytest.mark.parametrize("refuses", [False, True])
def test_an_unchanged_sweep_keeps_its_jobs_and_plan_says_why(rig, later_release, refuses):
    path = rig.sweep(12, strategies=["direct", "cot"])
    rig.enqueue(path)
    before = prompts(rig)
    later_release(refuses)
    for _ in range(2):
        plan = plan_against(rig.db, loaded(rig, path))
        cause = "This cannot be a fair test" if refuses else "reads the data differently (24 of 24 prompts)"
        assert any(cause in warning and "stored prompts" in warning for warning in plan.warnings)
        assert {change.reason for change in plan.changes} == {"not answered yet"}
        enqueue(rig.db, loaded(rig, path))
        assert prompts(rig) == before


def test_a_new_model_is_asked_the_stored_prompts(rig, later_release):
    rig.enqueue(rig.sweep(6))
    before = prompts(rig)
    later_release()
    enqueue(rig.db, loaded(rig, rig.sweep(models=["m", "n"], accounts={"a": rig.account(models=["m", "n"])})))
    assert prompts(rig, model="m") == before
    assert texts(rig, model="n") == texts(rig, model="m")


@pytest.mark.parametrize("refuses", [False, True])
def test_a_file_may_be_moved_and_a_strategy_renamed(rig, later_release, refuses):
    rig.enqueue(rig.sweep(6))
    before = prompts(rig)
    later_release(refuses)
    (rig.folder / "questions.jsonl").rename(rig.folder / "moved.jsonl")
    path = rig.sweep(datasets=["moved.jsonl"], strategies=[{"name": "mine", "like": "direct"}])
    for _ in range(2):
        enqueue(rig.db, loaded(rig, path))
        assert prompts(rig, strategy="mine") == before


@pytest.mark.parametrize("edit", ["data", "selection", "seed", "name"])
def test_an_edit_of_the_data_is_read_as_today(rig, later_release, edit):
    rig.enqueue(rig.sweep(6))
    later_release()
    fields = {
        "data": {"jobs": 7},
        "selection": {"datasets": [{"source": "questions.jsonl", "limit": 1}]},
        "seed": {"seed": 1},
        "name": {"name": "other"},
    }
    plan = plan_against(rig.db, loaded(rig, rig.sweep(**fields[edit])))
    assert "Reworded." in plan.sample_prompts["direct"] and not any("stored prompts" in each for each in plan.warnings)


def test_changed_data_is_refused_as_today(rig, later_release):
    rig.enqueue(rig.sweep(6))
    later_release(refuses=True)
    with pytest.raises(InputError, match=r"s\.yaml:\d+: .*questions\.jsonl:1: This cannot be a fair test"):
        loaded(rig, rig.sweep(7))


def test_a_template_keeps_its_prompts_until_it_is_edited(rig, later_release):
    template = rig.folder / "own.j2"
    template.write_text("{{ instructions }} {{ question }}")
    path = rig.sweep(6, strategies=["direct", {"name": "own", "template": "own.j2"}])
    rig.enqueue(path)
    before, direct = prompts(rig), prompts(rig, strategy="direct")
    later_release()
    enqueue(rig.db, loaded(rig, path))
    assert prompts(rig) == before
    template.write_text("Edited: {{ question }}")
    enqueue(rig.db, loaded(rig, path))
    assert prompts(rig, strategy="direct") == direct
    assert all("Edited: Case" in text for text in texts(rig, strategy="own"))


def test_an_enqueue_that_is_cut_short_loses_no_stored_prompt(rig, later_release):
    path = rig.sweep(200)
    rig.enqueue(path)
    before = prompts(rig)
    later_release()

    def interrupt(sweep_id, samples):
        if samples:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        enqueue(rig.db, loaded(rig, path), on_progress=interrupt)
    assert len(prompts(rig)) < len(before)
    enqueue(rig.db, loaded(rig, path))
    assert sorted(prompts(rig)) == sorted(before)


def test_a_pilot_keeps_what_it_asked(rig, later_release):
    path = rig.sweep(12)
    enqueue(rig.db, loaded(rig, path), pilot=1)
    before = prompts(rig)
    later_release()
    enqueue(rig.db, loaded(rig, path))
    assert len(prompts(rig)) == 12 and set(before) < set(prompts(rig))


def test_a_corrected_label_can_still_be_undone(rig, later_release):
    path = rig.sweep(3)
    rig.enqueue(path)
    label = "select expected from samples where sample_id = '0'"
    original = rig.query(label)
    place = {"dataset": "questions", "sample_id": "0", "note": "wrong"}
    correction = correct(rig.db, "s", NewCorrection(action="label", label="niece", **place))
    later_release()
    enqueue(rig.db, loaded(rig, path))
    assert rig.query(label) == [{"expected": "niece"}] != original
    undo(rig.db, "s", correction)
    assert rig.query(label) == original


@pytest.mark.parametrize("source", ["questions.jsonl", "lineage"])
def test_an_adaptive_sweep_goes_on_with_its_searches(rig, later_release, source):
    path = rig.sweep(60, datasets=[source], until={"precision": 0.2})
    rig.enqueue(path)
    state = "select generation, round, lengths from sweeps w join searches s on s.sweep_id = w.id order by number"
    before = rig.query(state), prompts(rig)
    later_release()
    for _ in range(2):
        enqueue(rig.db, loaded(rig, path))
        assert (rig.query(state), prompts(rig)) == before


@pytest.mark.slow
def test_a_finished_sweep_buys_nothing_again(rig, provider):
    path = rig.sweep(6)
    rig.command("run", path)
    # As a release that worded them otherwise would have stored them.
    rig.query("update prompts set messages = replace(messages::text, 'Case', 'Old case')::json")
    rig.query("update samples set sample_id = sample_id || '.0'")
    rig.query("update sweeps set fingerprint = 'old None', prompts_fingerprint = null, version = '0.1.0'")
    for row in rig.query("select id, messages from prompts"):
        digest = prompt_digest(orjson.dumps(row["messages"])).hex()
        rig.query("update prompts set digest = %s where id = %s", digest, row["id"])
    assert "reads the data differently (6 of 6 prompts)" in " ".join(
        json.loads(rig.command("plan", path, "--json").stdout)["warnings"]
    )
    assert "stored prompts" in rig.command("run", path).stderr
    assert provider.count() == 6 and all("Old case" in row["prompt"] for row in rig.exported())
