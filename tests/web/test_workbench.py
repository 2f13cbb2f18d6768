"""The researcher's loop: see a failure, understand it, change something, run again."""

import re
import stat
import tempfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.web.browsing import fill, follow, pick, press
from tests.web.serving import Server, choice

QUESTIONS = (
    "id,story,question,answer\n"
    "w1,Ann's father has a sister named Bea.,Who is Bea to Ann?,aunt\n"
    "w2,Cal's mother has a sister named Wilhelmina.,Who is Wilhelmina to Cal?,uncle\n"
    "w3,Ève's father has a brother named Fred.,Who is Fred to Ève?,uncle\n"
)


def start(server, provider, name):
    """w2's label is wrong, and only beta misses w3."""
    replies = {("beta", "named Fred"): "nephew", "named Fred": "uncle", "has a sister named": "aunt"}
    provider.configure("key-desk", replies=replies)
    uploaded = server.api.post("/uploads", params={"file_name": f"{name}.csv"}, content=QUESTIONS)
    assert uploaded.is_success, uploaded.text
    asked = choice(name, models=["alpha", "beta"], datasets=[{"source": uploaded.json()["source"]}])
    assert server.api.post("/sweeps", json=asked).is_success
    server.finished(name)


@pytest.mark.slow
def test_a_wrong_label_is_found_and_mended_and_a_clone_with_another_prompt_is_compared(visit, server, web_provider):
    start(server, web_provider, "loop")
    page = visit(server, "/results/loop/explore")
    expect(page.locator(".row-link")).to_have_count(3)
    pick(page, "Show", "All wrong (likely bad labels)")
    expect(page.locator(".row-link")).to_have_count(1)
    page.reload()
    expect(page.locator(".row-link")).to_have_count(1)
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Label: uncle")).to_be_visible()
    press(page, "Correct the label")
    fill(page, "Label", "aunt")
    fill(page, "Note", "A mother's sister.")
    press(page, "Save")
    expect(page.get_by_text("Label corrected, from uncle to aunt: A mother's sister.")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("No sample matches")).to_be_visible()
    expect(page.get_by_text("1 correction (1 corrected label)")).to_be_visible()

    page.get_by_text("Clone", exact=True).click()
    expect(page.get_by_role("checkbox", name="Take along its 1 correction")).to_be_checked()
    press(page, "Write a prompt")
    fill(page, "Prompt", "In one word. {{ story }} {{ question }}")
    expect(page.get_by_text(re.compile(r"In one word\. \w+'s"))).to_be_attached()
    press(page, "Start")
    page.wait_for_url("**/results/loop-2/compare?with=loop")
    server.finished("loop-2")
    page.reload()
    expect(page.get_by_text(re.compile(r"loop-2 \(prompt-1\) scores .* and loop \(direct\) ")).first).to_be_visible()
    pairs = server.api.get("/sweeps/loop-2/comparison/loop").json()["differences"]
    assert {(row["strategy"], row["strategy_b"], row["samples"]) for row in pairs} == {("prompt-1", "direct", 3)}
    (taken,) = server.api.get("/sweeps/loop-2/corrections").json()["items"]
    assert (taken["action"], taken["value"], taken["note"]) == ("label", "aunt", "A mother's sister.")
    assert sum("In one word." in str(call.body) for call in web_provider.calls()) == 6


def test_the_grid_filters_and_the_api_refuses_what_it_does_not_know(server, web_provider):
    start(server, web_provider, "grid")

    def found(**wanted):
        return [row["sample_id"] for row in server.api.get("/sweeps/grid/grid", params=wanted).json()["items"]]

    assert found(only="disagree") == found(search="NEPHEW") == found(outcome="wrong", extracted="nephew") == ["w3"]
    assert found(only="all_wrong") == found(search="wilhelmina") == found(model="alpha", outcome="wrong") == ["w2"]
    assert found(search="èVE'S") == found(search="to Ève?") == ["w3"]
    assert found(search="%") == found(search="è.e") == []
    for address, named in {"jobs?modle=m": "model", "jobs?model=nope": "alpha", "grid?only=x": "all_wrong"}.items():
        refused = server.api.get(f"/sweeps/grid/{address}")
        assert (refused.status_code, named in refused.text) == (422, True), address
    wrong_method = server.api.patch("/sweeps")
    assert (wrong_method.status_code, wrong_method.headers["Allow"]) == (405, "GET, POST")
    assert len(server.api.get("/sweeps/grid/export?model=beta").text.splitlines()) == 3
    assert server.api.get("/sweeps/grid/jobs?model=alpha&model=beta").json()["total"] == 6

    excluded = {"action": "exclude", "dataset": "grid", "sample_id": "w2", "note": "Its label is wrong."}
    made = server.api.post("/sweeps/grid/corrections", json=excluded).json()["id"]
    board = server.api.get("/leaderboard?sweep=grid").json()
    assert [(row["model"], row["accuracy"]) for row in board["items"]] == [("alpha", 1), ("beta", 0.5)]
    bundle = server.api.get("/sweeps/grid/bundle").content
    assert server.api.post("/bundles?name=grid-copy", content=bundle).status_code == 201
    assert server.api.delete(f"/sweeps/grid/corrections/{made}").status_code == 204
    assert server.api.get("/sweeps/grid-copy/corrections").json()["total"] == 1


@pytest.mark.slow
def test_from_an_empty_home_a_key_is_pasted_and_its_model_evaluated_with_no_file(visit, web_provider):
    key = "key-pasted-into-the-page"
    web_provider.configure(key, listed=["hosted-large", "hosted-small"])
    with tempfile.TemporaryDirectory(prefix="infersweep-web-") as home:
        server = Server(Path(home), web_provider)
        server.arguments = [word for word in server.arguments if "accounts" not in word]
        (server.home / "accounts.yaml").unlink()
        with server:
            page = visit(server)
            follow(page, "Accounts")
            press(page, "Add an account")
            fill(page, "Address", web_provider.url)
            page.get_by_label("Key", exact=True).fill(key)
            press(page, "Test")
            expect(page.get_by_text("lists 2 models")).to_be_visible()
            page.get_by_role("dialog").get_by_role("combobox", name="Models").click()
            page.get_by_role("option", name="hosted-small").click()
            page.get_by_text("Add an account", exact=True).last.click()
            page.get_by_text("Limits, prices and more").click()
            fill(page, "Price of hosted-small", "1,2")
            page.get_by_label("Calls at once").fill("3")
            fill(page, "Parameters", "top_k=7")
            press(page, "Save")
            expect(page.get_by_role("dialog")).to_have_count(0)
            page.goto("/evaluate?model=hosted-small&source=spatial&name=hosted")
            fill(page, "Values of k", "2")
            fill(page, "Samples for each k", "5")
            expect(page.locator(".estimate")).to_contain_text("hosted-small")
            press(page, "Start")
            expect(page.get_by_text("Accuracy on spatial").first).to_be_visible(timeout=90_000)
            follow(page, "Findings")
            expect(page.get_by_text("On spatial, hosted-small scores")).to_be_visible()
            assert {call.body["top_k"] for call in web_provider.calls() if call.key == key and call.body} == {7}
            assert server.api.get("/sweeps/hosted").json()["spent_usd"] > 0

            files = [file for file in server.home.rglob("*") if file.is_file()]
            (holder,) = (file for file in files if key.encode() in file.read_bytes())
            assert stat.S_IMODE(holder.stat().st_mode) == 0o600
            assert key not in server.api.get("/accounts").text
            moved = {"provider": "openai", "base_url": f"{web_provider.url}/elsewhere", "models": ["hosted-small"]}
            assert server.api.post("/accounts/openai/test", json=moved).is_success
            assert server.api.put("/accounts/openai", json=moved).is_success
            assert not holder.exists() or key not in holder.read_text()
