"""`check`, as a user runs it."""

import json

import pytest

from orchestrator.app.sharing import bundle_sweep
from tests.engine.searching import falling_at, write


def check(rig, url, *arguments, expect=0):
    return rig.command("check", *arguments, "--base-url", url, "--concurrency", 16, expect=expect)


def run_reference(rig, server, **fields):
    rig.enqueue(write(rig, server, **fields))
    (worker,) = rig.workers(1)
    rig.finish()
    worker.terminate()
    worker.wait()
    server.answered.clear()


@pytest.mark.slow
def test_several_hosts_get_a_verdict_each_from_a_bundle(rig, server):
    server.models["m"] = falling_at(16, slope=4, tokens_a_step=50)
    run_reference(rig, server)
    bundle_sweep(rig.db, "s", rig.folder / "s.zip")
    rig.command("delete", "s", "--yes")
    server.models |= {
        "m-at-same": server.models["m"],
        "m-at-halved": falling_at(8, slope=4, tokens_a_step=50, seed=1),
        "m-at-terse": falling_at(16, slope=4, tokens_a_step=30, template_tokens=7),
    }
    hosts = ["m-at-same", "m-at-halved", "m-at-terse"]
    shown = json.loads(
        check(rig, server.url, *hosts, "--against", "s.zip", "--json", "--markdown", "out.md", expect=1).stdout
    )
    same, halved, terse = shown["checks"]
    assert [shown["verdict"], same["verdict"], halved["verdict"], terse["verdict"]] == [
        "worse",
        "same",
        "worse",
        "changed",
    ]
    assert (same["calls"], same["difference"]) == (80, pytest.approx(0, abs=0.01))
    assert halved["calls"] <= 56
    assert halved["ci_low"] < halved["difference"] < halved["ci_high"] < 0
    assert all(flip["reference_answer"] == flip["expected"] != flip["answer"] for flip in halved["flips"])
    assert {change["kind"] for change in terse["changes"]} == {"length", "prompt_tokens"}
    assert shown["calls"] == len(server.answered) == len(set(server.answered))
    assert "| m-at-halved | worse |" in (rig.folder / "out.md").read_text().replace("\\", "")
    stored = rig.query("select reference, verdict from checks order by checked_at")
    assert [tuple(row.values()) for row in stored] == [("s", "same"), ("s", "worse"), ("s", "changed")]


@pytest.mark.slow
def test_it_asks_fresh_prompts_once_the_references_are_used_and_never_passes_unsure(rig, server):
    server.models["m"] = falling_at(8, slope=4)
    run_reference(rig, server, until=None, datasets=[{"source": "ancestry", "k": [6, 8], "limit": 100}])
    rig.query("update jobs set state = 'failed', outcome = null, error = 'lost' where position >= 20")
    server.models["m"].seed = 1
    shown = check(rig, server.url, "m", "--against", "s", "--margin", 0.01, expect=75).stdout
    assert "undecided against m in s, because the reference has too few replies" in " ".join(shown.split())
    assert len(server.answered) == 20

    rig.query("delete from jobs where state = 'failed'")
    server.answered.clear()
    check(rig, server.url, "m", "--against", "s", "--margin", 0.01, expect=75)
    assert len(set(server.answered)) == 60


@pytest.mark.slow
def test_it_works_against_a_users_own_file_and_stops_at_its_limits(rig):
    rig.command("run", rig.sweep(60))
    url, bought = rig.provider.url, rig.provider.count(200)
    shown = json.loads(check(rig, url, "m", "--against", "s", "--max-calls", 10, "--json", expect=75).stdout)
    assert (shown["verdict"], shown["calls"], shown["shortfall"]) == ("undecided", 10, "it reached its limit of calls")
    theirs = {call.digest for call in rig.answered()[:bought]}
    assert {call.digest for call in rig.answered()[-10:]} <= theirs

    refused = check(rig, url, "m", "--against", "s", "--price", "1000,1000", expect=2)
    assert "Nothing was bought" in refused.stderr
    assert (
        "has no model 'other'" in check(rig, url, "m", "--against", "s", "--reference-model", "other", expect=2).stderr
    )


@pytest.mark.slow
def test_a_references_hidden_parameter_is_not_sent(rig):
    rig.command("run", rig.sweep(30, params={"top_p": 0.5, "extra_body": {"api_key": "their-secret", "top_k": 3}}))
    rig.provider.clear()
    check(rig, rig.provider.url, "m", "--against", "s", "--max-calls", 10, expect=75)
    assert {(call.body["top_p"], json.dumps(call.body["extra_body"])) for call in rig.provider.calls()} == {
        (0.5, '{"top_k": 3}')
    }
