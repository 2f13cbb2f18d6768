import gzip
import json
import os
from unittest import mock

import pytest
from typer.testing import CliRunner

from orchestrator.analysis.jobs import stream_jobs
from orchestrator.cli.main import app
from orchestrator.errors import InputError
from orchestrator.store import control
from tests.engine.offline_replies import answer, bring_in


@pytest.fixture(autouse=True)
def in_this_process(rig):
    with mock.patch.dict(os.environ, rig.environment):
        yield


def requests_of(*arguments):
    done = CliRunner().invoke(app, ["export", *(arguments or ["s"]), "--requests"], catch_exceptions=False)
    return [json.loads(line) for line in done.stdout.splitlines()]


def failure(request, error):
    response = {"status_code": 400, "request_id": "r", "body": None}
    return {"id": "vllm-1", "custom_id": request["custom_id"], "response": response, "error": error}


def test_requests_go_out_and_their_replies_are_scored_once_with_no_worker(rig):
    rig.questions(6, lambda number: "aunt" if number else "mother")
    accounts = {"a": rig.account(models={"m": "org/m", "n": "org/n"})}
    rig.enqueue(rig.sweep(accounts=accounts, models=["m", "n"], params={"max_tokens": 50, "temperature": 0}))
    assert len({request["custom_id"] for request in requests_of()}) == 12
    requests = requests_of("s", "--model", "m")
    assert {(each["method"], each["url"]) for each in requests} == {("POST", "/v1/chat/completions")}
    assert requests[0]["body"] | {"messages": 0} == {
        "model": "org/m",
        "messages": 0,
        "max_tokens": 50,
        "temperature": 0,
    }

    errors = [failure(requests[0], "Out of memory"), failure(requests[1], {"error": {"message": "Too long"}})]
    lines = [*errors, *map(answer, requests[1:]), answer(requests[2], "A second reply")]
    imported = bring_in(rig, lines)
    assert (imported.stored, imported.errors, imported.already_answered, imported.unanswered) == (5, 2, 1, 7)
    assert "out.jsonl:1: Out of memory" in imported.summary
    rows = list(stream_jobs(rig.db, "s"))
    assert [row["correct"] for row in rows] == [row["expected"] == "aunt" for row in rows]
    assert {(row["imported_from"], row["provider_model"], row["cost_usd"]) for row in rows} == {
        ("out.jsonl", "org/m", 0)
    }

    for encode in (lambda text: gzip.compress(text.encode()), lambda text: text.replace("\n", "\r\n").encode("utf-16")):
        assert bring_in(rig, lines, encode=encode).already_answered == 6
    assert list(stream_jobs(rig.db, "s")) == rows
    assert requests_of("s", "--model", "m") == requests[:1]


def test_a_bad_line_stores_nothing_and_an_id_fits_only_its_own_job(rig):
    rig.enqueue(rig.sweep(600))
    requests = requests_of()
    good = list(map(answer, requests))
    rig.enqueue(rig.sweep(name="t"))
    for bad, cause in [
        (json.dumps(good[0])[:50], "not JSON"),
        (requests[0], "not its requests"),
        ({"question": "Who?"}, "no `custom_id`"),
        (answer({"custom_id": 7}), "names no request"),
        (answer(requests_of("t")[0]), "names no request"),
    ]:
        with pytest.raises(InputError, match=f"out.jsonl:601: .*{cause}"):
            bring_in(rig, [*good, bad])
    assert rig.query("select from replies") == []

    # As in another database, where the same file gives jobs the same numbers.
    control.delete(rig.db, "s")
    rig.query("alter table jobs alter column id restart")
    rig.enqueue(rig.sweep())
    with pytest.raises(InputError, match="names no request"):
        bring_in(rig, good)


def test_replies_to_requests_that_an_edit_overtook_are_kept_only_where_they_serve(rig):
    rig.enqueue(rig.sweep(3, params={"max_tokens": 10}))
    whole, cut, late = requests_of()
    rig.enqueue(rig.sweep(params={"max_tokens": 100}))
    imported = bring_in(rig, [answer(whole, "aunt \0 \ud800"), answer(cut, "Ann is", "length")])
    assert (imported.stored, imported.outdated) == (1, 1)
    repointed = rig.sweep(params={"max_tokens": 100}, accounts={"a": rig.account(models={"m": "another"})})
    rig.command("enqueue", repointed, "--repointed", "keep")
    assert bring_in(rig, [answer(late)]).outdated == 1


def test_imported_programs_are_run_and_nothing_is_bought(rig):
    rig.questions(3, lambda number: "aunt")
    rig.enqueue(rig.sweep(strategies=["pot"]))
    imported = bring_in(rig, [answer(each, "```python\nanswer = 'au' + 'nt'\n```") for each in requests_of()[:2]])
    assert (imported.why_unjudged, imported.unanswered, rig.provider.count()) == (None, 1, 0)
    assert [row["outcome"] for row in stream_jobs(rig.db, "s")] == ["exact"] * 2
