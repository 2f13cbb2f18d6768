import csv
import io
import re
import shutil
import tempfile
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect

from orchestrator.model.options import Selection
from tests.support import shared_file
from tests.web.browsing import fill, follow, pick, press
from tests.web.serving import CLUTRR_CSV, Server, choice

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)> {{ 6 * 7 }} `${alert(3)}`"
CONTEXT = {
    "id": "walk",
    "k": 1,
    "text": "{male_name1} walked.",
    "questions": [{"text": "Who?", "truth": "{male_name1}"}],
}


def download(page, *clicks):
    with page.expect_download() as started:
        for text in clicks:
            page.get_by_text(text, exact=True).first.click()
    return Path(started.value.path()).read_bytes()


def send(page, prompt):
    fill(page, "Prompt", prompt)
    press(page, "Send")


@pytest.mark.slow
def test_from_an_empty_database_a_template_is_written_evaluated_and_read_as_box_plots(visit, web_provider):
    web_provider.configure("key-desk", replies={"drove his mother": "Answer: uncle"})
    with tempfile.TemporaryDirectory(prefix="infersweep-web-") as home, Server(Path(home), web_provider) as server:
        page = visit(server)
        expect(page.get_by_text("No sweep yet")).to_be_visible()
        follow(page, "Data sets")
        press(page, "New data set")
        fill(page, "Name", "my stories")
        page.keyboard.press("Enter")
        follow(page, "New context")
        fill(page, "Title", "The visit")
        fill(page, "Story", "{male_name1} drove his mother {female_name1} to {city1}, to see her brother {male_name2}.")
        expect(page.locator(".tall .placeholder")).to_have_count(4)
        fill(page, "Question", "How is {male_name2} related to {male_name1}?")
        fill(page, "Ground truth", "{male_name2} is {male_name1}'s father")
        facts = [("{male_name1}", "mother", "{female_name1}"), ("{female_name1}", "brother", "{male_name2}")]
        for nth, fact in enumerate(facts):
            press(page, "Add fact")
            for label, text in zip(("This person's", "relation", "is this person"), fact, strict=True):
                fill(page, label, text, nth)
        preview = page.locator(".preview")
        expect(preview.locator(".tag")).to_have_text("wrong")
        fill(page, "Ground truth", "{male_name2} is {male_name1}'s uncle")
        expect(preview.locator(".tag")).to_have_text("proved")
        first_prompt = preview.locator(".code").text_content()
        press(page, "Re-roll")
        expect(preview.locator(".code")).not_to_have_text(first_prompt)
        city = server.api.get("/variables").json()["variables"]["city"][0]
        preview.get_by_role("combobox", name="{city1}").press("ArrowDown")
        page.keyboard.press("Home")
        page.get_by_role("option", name=city, exact=True).click()
        expect(preview.locator(".code")).to_contain_text(f"to {city}, to see")
        press(page, "Save")
        expect(page.get_by_text("Saved", exact=True)).to_be_visible()

        follow(page, "← my stories")
        page.locator(".page").get_by_role("link", name="Evaluate").click()
        pick(page, "Models to evaluate", "beta")
        fill(page, "Variations", "6")
        for metric in ("S-BERT", "STS-RoBERTa"):
            page.get_by_role("checkbox", name=metric).click()
        fill(page, "Name of the sweep", "first")
        expect(page.locator(".estimate .big").first).to_have_text("12")
        press(page, "Start")
        expect(page.get_by_text("finished", exact=True)).to_be_visible()
        expect(page.get_by_text("alpha scores 100.0%")).to_be_visible()
        assert first_prompt in [job["prompt"] for job in server.api.get("/sweeps/first/jobs").json()["items"]]

        for section, title, words in (
            ("Format", "Format adherence", "ROUGE-2"),
            ("Time and cost", "Response time", ""),
        ):
            follow(page, section)
            plot = page.get_by_role("img", name=f"{title} on my stories")
            assert plot.evaluate("async image => (await image.decode(), image.naturalWidth)") > 500
            drawn = download(page, "Figure", "SVG").decode()
            assert all(text in drawn for text in (words, "alpha", "beta", "Boxes span the quartiles"))
        expect(page.get_by_role("link", name="Horizon", exact=True)).to_have_count(0)
        follow(page, "Compare")
        expect(page.get_by_text("beta scores 100.0% and alpha 100.0%")).to_be_visible()
        assert "Traceback" not in server.log()


def test_a_clutrr_file_is_uploaded_audited_evaluated_and_downloaded(server, visit):
    page = visit(server, "/evaluate")
    for content, shown in ((b"story,query\nx,y\n", "mine.csv:1"), (CLUTRR_CSV, "Audit of the labels")):
        with page.expect_file_chooser() as chooser:
            press(page, "Upload a file")
        chooser.value.set_files({"name": "mine.csv", "mimeType": "text/csv", "buffer": content})
        expect(page.get_by_text(shown)).to_be_visible()
    audit = page.locator("details table")
    expect(audit.locator("th")).to_have_text(["K", "Samples", "Proved", "Wrong"], ignore_case=True)
    expect(audit.locator("tr").last.locator("td")).to_have_text(["all", "3", "2", "1"])
    pick(page, "Tasks", "1.2")
    fill(page, "Name of the sweep", "uploaded")
    expect(page.locator(".estimate .big").first).to_have_text("2")
    file = yaml.safe_load(download(page, "Download sweep file"))
    assert (file["datasets"], list(file["accounts"])) == ([{"source": "mine.csv", "tasks": ["1.2"]}], ["desk"])
    press(page, "Start")
    expect(page.get_by_text("finished", exact=True)).to_be_visible()
    rows = csv.DictReader(io.StringIO(download(page, "Download", "Replies (CSV)").decode()))
    assert {row["sample_id"]: row["verdict"] for row in rows} == {"c1": "proved", "c2": "wrong"}


@pytest.mark.slow
def test_the_default_is_evals_search_and_each_effort_is_a_row_that_an_edit_keeps(server, visit, tmp_path):
    page = visit(server, "/evaluate")
    expect(page.get_by_role("button", name="Start")).to_be_enabled()
    pick(page, "Effort", "low", "high")
    expect(page.locator(".estimate")).to_contain_text("alpha@high")
    file = yaml.safe_load(download(page, "Download sweep file"))
    assert file["models"] == [{"name": "alpha", "effort": "low"}, {"name": "alpha", "effort": "high"}]
    server.command("eval", "ollama/m", "--write", tmp_path / "eval.yaml")
    of_eval = yaml.safe_load((tmp_path / "eval.yaml").read_text())
    for field in ("strategies", "params", "until"):
        assert file[field] == of_eval[field]
    assert [Selection(**each) for each in file["datasets"]] == [Selection(**each) for each in of_eval["datasets"]]

    models = [{"name": "alpha", "effort": ["low", "high"], "size": "8B"}, "beta"]
    assert server.api.post("/sweeps", json=choice("efforts", models=models)).is_success
    server.finished("efforts")
    page.goto("/evaluate?extend=efforts")
    expect(page.get_by_role("button", name="Start")).to_be_enabled()
    assert yaml.safe_load(download(page, "Download sweep file"))["models"] == [
        {"name": "alpha@low", "effort": "low", "size": 8e9},
        {"name": "alpha@high", "effort": "high", "size": 8e9},
        "beta",
    ]


@pytest.mark.slow
def test_a_second_sweep_reuses_replies_once_the_box_is_ticked(server, visit, web_provider):
    content = b"question,answer\nOnce bought?,yes\nBought again?,no\n"
    upload = server.api.post("/uploads?file_name=lent.csv", content=content).json()["source"]
    page = visit(server, f"/evaluate?source={upload}")
    fill(page, "Name of the sweep", "lender")
    expect(page.locator(".estimate .big").first).to_have_text("2")
    press(page, "Start")
    expect(page.get_by_text("finished", exact=True)).to_be_visible()

    page.goto(f"/evaluate?source={upload}")
    fill(page, "Name of the sweep", "borrower")
    expect(page.get_by_text(re.compile("Reuse would save 2 calls.*from lender"))).to_be_visible()
    page.get_by_role("checkbox", name="Reuse replies").click()
    expect(page.get_by_text("alpha: 2 jobs answered in lender")).to_be_visible()
    press(page, "Start")
    expect(page.get_by_text("2 of alpha's 2 replies were reused from lender")).to_be_visible()
    assert sum("Once bought?" in str(call.body) for call in web_provider.calls()) == 1


def test_a_bad_option_is_explained_and_the_estimate_returns_once_it_is_mended(server, visit):
    content = b"question,answer,topic\n1+1?,2,sums\n2*3?,6,products\n"
    upload = server.api.post("/uploads?file_name=topics.csv", content=content).json()["source"]
    page = visit(server, "/evaluate?source=kinship")
    start = page.get_by_role("button", name="Start")
    fill(page, "Variations", "[")
    expect(page.get_by_text("variations: Expected a whole number, but found '['.")).to_be_visible()
    fill(page, "Values of k", "x")
    expect(page.locator(".estimate .prose")).to_have_text("k: Expected a whole number, but found 'x'.")
    expect(start).to_be_disabled()

    page.goto(f"/evaluate?source={upload}")
    page.get_by_text("How the file is read").click()
    for typed, complaint in (("{facets: [", "Columns:1: This is not valid YAML"), ("{facets: [x]}", "no 'x' column")):
        fill(page, "Columns", typed)
        expect(page.get_by_role("alert")).to_contain_text(complaint)
        expect(start).to_be_disabled()
    fill(page, "Columns", "{facets: [topic]}")
    expect(start).to_be_enabled()
    (selection,) = yaml.safe_load(download(page, "Download sweep file"))["datasets"]
    assert selection == {"source": "topics.csv", "columns": {"facets": ["topic"]}}


@pytest.mark.slow
def test_a_published_clutrr_set_is_chosen_with_its_tasks(deployed, visit, tmp_path):
    shutil.copytree(shared_file("data/clutrr/hub"), tmp_path / "clutrr")
    with deployed(INFERSWEEP_CACHE=str(tmp_path)) as server:
        page = visit(server, "/evaluate?source=clutrr")
        pick(page, "Published set", "gen_train234_test2to10")  # not in the cache, and the stand-in has no such file
        expect(page.get_by_role("alert")).to_contain_text("Cannot download")
        expect(page.get_by_role("button", name="Start")).to_be_disabled()
        pick(page, "Published set", "gen_train23_test2to10")
        pick(page, "Tasks", "1.3", "1.4")
        fill(page, "Samples for each k", "7")
        expect(page.locator(".estimate .big").first).to_have_text("14")
        press(page, "Start")
        expect(page.get_by_text("No worker is running")).to_be_visible()


@pytest.mark.slow
def test_a_built_in_is_copied_and_the_default_variables_are_edited(server, visit):
    page = visit(server, "/datasets/kinship")
    press(page, "Copy")
    press(page, "Create")
    expect(page.get_by_role("heading", name="my-kinship")).to_be_visible()
    exported = download(page, "Export", "CSV")
    press(page, "Delete data set")
    press(page, "Delete")
    with page.expect_file_chooser() as chooser:
        press(page, "Import")
    chooser.value.set_files({"name": "restored.csv", "mimeType": "text/csv", "buffer": exported})
    expect(page.get_by_text("Imported 'restored', with 50 contexts.")).to_be_visible()
    assert server.api.get("/datasets/my-kinship").status_code == 404
    follow(page, "Default variables")
    press(page, "Add list")
    nth = len(server.api.get("/variables").json()["variables"])
    fill(page, "List name", "river", nth)
    fill(page, "Values, one on each line", "Nile\n Po \n", nth)
    press(page, "Save")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert server.api.get("/variables").json()["variables"]["river"] == ["Nile", "Po"]


@pytest.mark.slow
def test_playground_tabs_keep_their_state_and_one_shows_a_quota_error(server, visit, web_provider):
    web_provider.configure("key-desk", replies={("alpha", "capital"): "Paris.", ("beta", "capital"): "Lyon?"})
    page = visit(server, "/playground")
    pick(page, "Models", "beta")
    send(page, "The capital of France?")
    expect(page.locator(".reply .prose")).to_have_text(["Paris.", "Lyon?"])
    expect(page.locator(".reply").first).to_contain_text(re.compile(r"\d m?s · \d+ tokens in, \d+ out · desk"))
    fill(page, "Prompt", "half a thought")
    press(page, "New tab")
    expect(page.get_by_text("Nothing asked yet")).to_be_visible()
    pick(page, "Models", "gamma", "alpha", "beta")
    send(page, "Anyone there?")
    follow(page, "Accounts")  # the reply finds its tab all the same
    expect(page.get_by_text("Account spent is out of quota")).to_be_visible()
    follow(page, "Playground")
    expect(page.locator(".reply [role=alert]")).to_contain_text("out of quota")
    press(page, "Tab 1")
    expect(page).to_have_url(re.compile("tab="))
    expect(page.locator(".reply")).to_have_count(2)
    page.reload()
    expect(page.locator(".reply .prose")).to_have_text(["Paris.", "Lyon?"])
    expect(page.get_by_role("textbox", name="Prompt", exact=True)).to_have_value("half a thought")
    expect(page.locator(".picker")).to_contain_text("alpha, beta")


@pytest.mark.slow
def test_a_story_and_a_reply_with_a_script_tag_are_shown_as_text(server, visit, web_provider):
    web_provider.configure("key-desk", replies={"<script>": SCRIPT})
    context = CONTEXT | {"title": SCRIPT, "text": "{male_name1} typed <script>alert(4)</script>."}
    server.api.post("/datasets", json={"name": "markup"})
    server.api.post("/datasets/markup/contexts", json=context).raise_for_status()
    server.api.post("/sweeps", json=choice("markup", datasets=[{"source": "markup", "limit": 1}], metrics=[]))
    server.finished("markup")
    page = visit(server, "/datasets/markup")
    follow(page, SCRIPT)
    expect(page.locator(".preview .code")).to_contain_text("typed <script>alert(4)</script>.")
    page.goto("/results/markup/samples")
    expect(page.locator(".job .code").nth(1)).to_have_text(SCRIPT)
    press(page, "Open in playground")
    press(page, "Send")
    expect(page.locator(".reply .prose")).to_have_text(SCRIPT)
    page.reload()  # now it comes in the page's own HTML
    expect(page.locator(".reply .prose")).to_have_text(SCRIPT)
    expect(page.locator("#app script, #app img[src=x]")).to_have_count(0)


@pytest.mark.slow
def test_two_editors_of_one_context_do_not_overwrite_each_other_silently(server, visit):
    def stored_title():
        return server.api.get("/datasets/shared/contexts/walk").json()["context"]["title"]

    server.api.post("/datasets", json={"name": "shared"})
    server.api.post("/datasets/shared/contexts", json=CONTEXT)
    first, second = (visit(server, "/datasets/shared/context?id=walk") for _ in range(2))
    fill(second, "Title", "The second's")
    fill(first, "Title", "The first's")
    press(first, "Save")
    expect(first.get_by_text("Saved", exact=True)).to_be_visible()
    second.reload()  # the unsaved edit stays, and so does the revision that it began from
    press(second, "Save")
    expect(second.get_by_role("alert").first).to_contain_text("Someone else changed this context")
    expect(second.get_by_text("title: The first's")).to_be_visible()
    assert stored_title() == "The first's"
    press(second, "Save mine over theirs")
    expect(second.get_by_text("Saved", exact=True)).to_be_visible()
    assert stored_title() == "The second's"


@pytest.mark.slow
def test_a_running_sweep_is_paused_resumed_and_cancelled_by_keyboard_on_a_phone(server, visit):
    server.api.post("/sweeps", json=choice("steered", models=["delta"], datasets=["spatial"])).raise_for_status()
    page = visit(server, "/results/steered", width=390)
    expect(page.get_by_text(re.compile(r"of 900 jobs done.*about .* left"))).to_be_visible()
    for control, state in (("Pause", "paused"), ("Resume", "running"), ("Cancel", "cancelled")):
        page.get_by_role("button", name=control).press("Enter")
        expect(page.locator(".tag")).to_have_text(state)
    expect(page.get_by_text("PARTIAL").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.goto("/results/steerd")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'steered'?")


@pytest.mark.slow
def test_a_browser_signs_in_with_the_token_and_reaches_the_page_it_asked_for(deployed, visit):
    with deployed(INFERSWEEP_WEB_TOKEN="open sesame, please") as server:
        page = visit(server, "/datasets/kinship?search=jumper", signed_in=False)
        page.get_by_label("Token").fill("a guess")
        press(page, "Sign in")
        expect(page.get_by_role("alert")).to_be_visible()
        page.get_by_label("Token").fill("open sesame, please")
        press(page, "Sign in")
        follow(page, "A knitted parcel")
        expect(page.get_by_role("textbox", name="Story")).not_to_be_editable()
        assert all("sesame" not in cookie["value"] for cookie in page.context.cookies())
