from types import SimpleNamespace

import pytest

from orchestrator.advice import TERMINAL, Advice, Notice, Step, worded
from orchestrator.dispatch.snapshot import Lane
from orchestrator.dispatch.status import _warnings
from orchestrator.errors import InputError
from orchestrator.web.advice import WEB
from orchestrator.web.failures import explain
from orchestrator.web.pages.progress import card_messages


def test_truncated_replies_lead_to_extending_and_not_to_running_again():
    counts = {"unreplied": 0, "unjudged": 0, "done": 4, "failed": 0, "truncated": 3, "unmeasured": 0}
    lane = Lane(1, "small", **counts, cost_usd=0, jobs_per_s=None, suspect_crashes=None)
    (warning,) = _warnings(SimpleNamespace(lost_calls=0, lanes=[lane]))
    shown = worded(warning, WEB)
    assert shown.startswith("3 of 4 replies of small were truncated. Extend the sweep")
    assert "run again" not in shown
    for state, on_the_card in (("running", [shown]), ("finished", [])):  # the results have a caution of their own
        assert card_messages(SimpleNamespace(state=state, waits=[], warnings=[warning])) == on_the_card


@pytest.mark.parametrize("advice_texts", [TERMINAL, WEB], ids=["terminal", "web"])
def test_each_front_has_words_for_every_step(advice_texts):
    sentences = {worded(Notice("", Advice(step, "{mine}")), advice_texts) for step in Step}
    assert len(sentences) == len(Step)


def test_an_error_keeps_its_advice_when_the_line_that_led_to_it_is_added():
    error = InputError("It exists.", "mine.csv:2", advice=Advice(Step.RENAME_OR_REPLACE))
    error.lead_with("sweep.yaml:7")
    assert str(error) == "sweep.yaml:7: mine.csv:2: It exists. Give another --name, or --replace."
    assert str(explain(error)) == "sweep.yaml:7: mine.csv:2: It exists. Choose another name, or replace it."


def test_the_api_and_the_command_line_each_give_their_own_advice(server):
    assert server.api.get("/sweeps/zzz").json()["error"]["message"].endswith("`GET /api/sweeps`.")
    assert server.command("status", "zzz").stderr.endswith("'zzz'. `orchestrator status` lists the sweeps.\n")
