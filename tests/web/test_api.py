import json

import pytest
import yaml

from tests.support import wait_until
from tests.web.serving import CLUTRR_CSV, choice


def refused(response, status):
    assert response.status_code == status, response.text
    assert set(response.json()["error"]) == {"code", "message", "where"}
    return response.json()["error"]["message"]


def test_a_sweep_is_planned_started_read_and_deleted(server):
    api, wanted = server.api, choice("whole", models=["alpha", "beta"])
    assert api.post("/plan", json=wanted).json()["jobs"] == 10
    refused(api.get("/sweeps/whole"), 404)
    assert api.post("/sweeps", json=wanted).status_code == 201
    assert server.finished("whole")["done"] == 10
    assert api.get("/sweeps", params={"limit": 1}).json()["items"][0]["name"] == "whole"
    cells = api.get("/sweeps/whole/results", params={"model": "beta"}).json()
    assert ([cell["done"] for cell in cells["items"]], cells["coverage"]["partial"]) == ([5, 5], False)
    [horizon] = api.get("/sweeps/whole/horizons", params={"model": "beta"}).json()["items"]
    assert (horizon["model"], horizon["horizon"], horizon["calls"]) == ("beta", None, 5)
    assert horizon["bound"] == ("above" if cells["items"][0]["accuracy"] > 0.5 else "below")
    jobs = api.get("/sweeps/whole/jobs", params={"model": "beta", "offset": 3, "limit": 4}).json()
    assert (jobs["total"], [job["model"] for job in jobs["items"]]) == (5, ["beta", "beta"])
    assert api.get("/sweeps/whole/comparison", params={"a": "beta"}).json()["items"][0]["b"] == "alpha"
    assert len([json.loads(line) for line in api.get("/sweeps/whole/export").iter_lines()]) == 10
    assert api.get("/sweeps/whole/charts/overall/0").content.startswith(b"\x89PNG")
    assert api.get("/sweeps/whole/charts/latency").json()["items"][0]["title"] == "Response time on spatial"
    assert api.get("/sweeps/whole/tables/costs").json()["items"][0]["rows"][0][0] == "alpha"
    assert "alpha against beta" in api.get("/sweeps/whole/report").text
    assert api.delete("/sweeps/whole").status_code == 204
    refused(api.get("/sweeps/whole/export"), 404)


def test_a_sweep_that_adds_a_model_with_reuse_buys_what_its_plan_said(server):
    api = server.api
    api.post("/sweeps", json=choice("one model")).raise_for_status()
    server.finished("one model")
    wanted = choice("two models", models=["alpha", "beta"], reuse=["one model"])
    assert [model["calls"] for model in api.post("/plan", json=wanted).json()["models"]] == [0, 5]
    api.post("/sweeps", json=wanted).raise_for_status()
    assert server.finished("two models")["done"] == 10
    jobs = api.get("/sweeps/two models/jobs").json()["items"]
    assert {(job["model"], job["reused_from"]) for job in jobs} == {("alpha", "one model"), ("beta", None)}
    misspelt = choice("no lender", reuse=["one modle"])
    for route in ("/plan", "/sweeps"):
        assert "'one model'" in refused(api.post(route, json=misspelt), 404)
    refused(api.get("/sweeps/no lender"), 404)


def test_a_name_that_is_taken_leaves_its_sweep_as_it_was(server):
    server.api.post("/sweeps", json=choice("taken"))
    assert "exists" in refused(server.api.post("/sweeps", json=choice("taken", models=["beta"])), 409)
    assert [model["model"] for model in server.finished("taken")["models"]] == ["alpha"]


@pytest.mark.parametrize(
    "fields",
    [
        {"accounts": {"mine": {"provider": "local", "models": ["./model.gguf"]}}},
        {"accounts": "accounts.yaml"},
        {"datasets": ["sums.jsonl"]},
        {"datasets": ["../../sums.jsonl"]},
        {"datasets": ["{home}/sums.jsonl"]},
        {"datasets": ["upload:../../../sums.jsonl"]},
        {"datasets": ["upload:*"]},
        {"datasets": ["."]},
        {"datasets": [{"source": "clutrr", "config": "../../sums"}]},
        {"strategies": [{"name": "mine", "template": "{home}/sums.jsonl"}]},
        {"metrics": {"sbert": "{home}"}},
        {"models": ["{home}/model.gguf"]},
    ],
    ids=str,
)
def test_a_client_can_neither_define_an_account_nor_name_a_path(server, fields):
    (server.home / "sums.jsonl").write_text('{"question": "The hidden sum?", "answer": "4"}\n')
    wanted = json.loads(json.dumps(choice("paths", **fields)).replace("{home}", str(server.home)))
    answers = [server.api.post(route, json=wanted) for route in ("/plan", "/plan/file", "/sweeps")]
    if "datasets" in fields:
        source = wanted["datasets"][0]
        selection = {"source": source} if isinstance(source, str) else source
        answers += [server.api.post(route, json=selection) for route in ("/samples", "/audit")]
    assert all(answer.status_code in (404, 422) and "hidden" not in answer.text for answer in answers)


def test_the_downloaded_sweep_file_plans_the_same_jobs_on_the_command_line(server):
    upload = server.api.post("/uploads", params={"file_name": "../my file.csv"}, content=CLUTRR_CSV).json()
    wanted = choice("filed", datasets=[{"source": upload["source"], "k": "2"}], strategies=["direct", "cot"])
    (server.home / "filed.yaml").write_text(server.api.post("/plan/file", json=wanted).text)
    (server.home / "my-file.csv").write_bytes(CLUTRR_CSV)
    assert (
        json.loads(server.command("plan", "filed.yaml", "--json").stdout)
        == server.api.post("/plan", json=wanted).json()
    )
    assert "key-desk" not in (server.home / "filed.yaml").read_text() + server.api.get("/accounts").text


def test_messages_call_an_upload_by_its_name_and_not_by_where_it_is_kept(server):
    content = b"question,answer,remark\nWhy?,So,x\n"
    source = server.api.post("/uploads?file_name=whys.csv", content=content).json()["source"]
    planned = server.api.post("/plan", json=choice("whys", datasets=[source])).json()
    assert "whys: whys.csv: these columns are not read: remark." in planned["warnings"]
    as_numbers = {"source": source, "kind": "number"}
    assert server.api.post("/samples", json=as_numbers).json()["error"]["where"] == "whys.csv:2"
    assert refused(server.api.post("/plan", json=choice("whys", datasets=[as_numbers])), 422).startswith("whys.csv:2: ")


def test_a_sweep_that_has_spent_its_budget_goes_on_once_it_is_raised(server):
    server.api.post("/sweeps", json=choice("thrifty", budget_usd=0, params={"max_tokens": 9})).raise_for_status()
    (wait,) = wait_until(
        lambda: [wait for wait in server.api.get("/sweeps/thrifty").json()["waits"] if wait["kind"] == "budget"]
    )
    assert wait["message"].endswith("is spent. Raise the budget to go on.")
    server.api.put("/sweeps/thrifty/budget", json={"budget_usd": 1}).raise_for_status()
    assert server.finished("thrifty")["done"] == 5
    assert yaml.safe_load(server.api.get("/sweeps/thrifty/file").text)["budget_usd"] == 1


def test_a_missing_key_is_named_before_anything_waits_for_it(server):
    assert "KEYLESS_KEY" in refused(server.api.post("/sweeps", json=choice("keyless", models=["omega"])), 422)
    assert "KEYLESS_KEY" in server.api.post("/playground", json={"model": "omega", "prompt": "Hi"}).json()["error"]


def test_programs_are_refused_up_front_where_there_is_no_sandbox(server):
    assert "bubblewrap" in refused(server.api.post("/sweeps", json=choice("programs", strategies=["pot"])), 503)
    refused(server.api.get("/sweeps/programs"), 404)


def test_contexts_are_copied_searched_edited_exported_and_imported(server):
    api = server.api
    assert "read-only" in refused(api.delete("/datasets/kinship"), 422)
    api.post("/datasets", json={"name": "copy", "copy_of": "kinship"}).raise_for_status()
    found = [api.get(f"/datasets/{name}/contexts?search=JUMPER+posted&k=2").json() for name in ("kinship", "copy")]
    assert [[each["context"]["id"] for each in page["items"]] for page in found] == [["a-knitted-parcel"]] * 2
    stored, place = found[1]["items"][0], "/datasets/copy/contexts/a-knitted-parcel"
    edit = {"json": stored["context"] | {"title": "Wool"}, "params": {"revision": stored["revision"]}}
    api.put(place, **edit).raise_for_status()
    refused(api.put(place, **edit), 409)
    refused(api.delete(place, params=edit["params"]), 409)
    exported = api.get("/datasets/copy/export", params={"format": "csv"}).content
    assert api.post("/datasets/again/import?file_name=a.csv", content=exported).json()["contexts"] == 50
    assert api.get("/datasets/again/contexts/a-knitted-parcel").json()["context"]["title"] == "Wool"
    shown = api.post("/datasets/again/preview", json={"context": stored["context"]}).json()["questions"][0]
    samples = api.post("/samples", json={"source": "again", "k": 2, "variations": 1}).json()["items"]
    assert shown["prompt"] in [sample["prompt"] for sample in samples]


@pytest.mark.parametrize(
    ("method", "path", "content", "status"),
    [
        ("GET", "/nothing", None, 404),
        ("GET", "/sweeps?limit=0", None, 422),
        ("GET", "/sweeps/%00", None, 404),
        ("GET", "/datasets/%00/contexts", None, 404),
        ("GET", "/datasets/spatial/export", None, 422),
        ("POST", "/plan", b"{", 422),
        ("POST", "/plan", json.dumps(choice("no/slash")), 422),
        ("POST", "/plan", json.dumps(choice("endless", repeats=10**12)), 422),
        ("POST", "/playground", b'{"model": "alpha", "prompt": "\\ud800"}', 422),
        ("POST", "/playground", b'{"model": "alpha", "prompt": "\\u0000"}', 422),
        ("POST", "/playground", b'{"model": "alfa", "prompt": "Hi"}', 422),
        ("POST", "/datasets", b'{"name": "a\\ud800"}', 422),
        ("POST", "/uploads?file_name=a.exe", b"question,answer\na,b\n", 422),
        ("POST", "/uploads?file_name=a.csv", b"", 422),
    ],
)
def test_bad_input_gets_a_structured_error(server, method, path, content, status):
    refused(server.api.request(method, path, content=content, headers={"Content-Type": "application/json"}), status)


def test_the_specification_and_the_metrics_are_served(server):
    paths = server.api.get(f"{server.url}/openapi.json").json()["paths"]
    assert {"/api/sweeps", "/api/datasets", "/api/accounts", "/api/playground"} <= set(paths)
    assert 'account="desk"' in server.api.get(f"{server.url}/metrics").text


def test_the_specification_keeps_the_names_of_the_released_schemas(server):
    released = (
        "Accuracy AccuracyPage Answer Budget Cell Choice Context Coverage Defaults Draft Entry ErrorBody ModelEstimate "
        "ModelStatus NewDataset Page_Entry_ Page_Shown_ Page_StoredContext_ Page_SweepStatus_ Page_Table_ "
        "Page_dict_str__Any__ Plan Problem Prompt Question Sample Selection Shown StoredContext SweepStatus Table "
        "Upload Wait"
    )
    schemas = server.api.get(f"{server.url}/openapi.json").json()["components"]["schemas"]
    assert set(released.split()) <= set(schemas)


def test_a_secret_parameter_is_never_shown_and_its_mark_is_never_sent(server, web_provider):
    secret = {"api_key": "hush-hush"}
    strategies = [{"name": "own", "like": "direct", "params": {"extra_body": secret}}]
    wanted = choice(
        "secretive", params=secret, model_params={"alpha": {"password": "hush-hush"}}, strategies=strategies
    )
    assert server.api.post("/sweeps", json=wanted).status_code == 201
    server.finished("secretive")

    shown = server.api.get("/sweeps/secretive/choice")
    file = server.api.get("/sweeps/secretive/file")
    for response in (shown, file, server.api.post("/plan/file", json=wanted)):
        assert (response.text.count("(left out)"), response.text.count("hush")) == (3, 0)
    assert yaml.safe_load(file.text)["accounts"]["desk"]["base_url"] == web_provider.url

    assert "Put the value back" in refused(server.api.put("/sweeps/secretive", json=shown.json()), 422)
    (server.home / "secretive.yaml").write_text(file.text)
    assert "Put the value back" in server.command("plan", "secretive.yaml").stderr
    assert server.api.post("/plan?edit=true", json=wanted).json()["calls"] == 0
