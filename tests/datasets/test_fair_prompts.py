"""A file's prompts show the whole problem in one wording, and nothing that gives the answer away."""

import json

import pytest

from orchestrator.datasets.audit import sample_rows
from tests.datasets.fair_files import advice_in, case, instructions, prompts, refusal
from tests.datasets.helpers import is_right, opened, samples, saved, streamed


def test_one_file_has_one_wording(file):
    assert len(instructions(case("unanswerable.jsonl"))) == 1
    answers = ["42", "yes", "aunt", "Oslo", "left"]
    rows = [{"question": f"How is Ann related to Bob{n}?", "answer": answer} for n, answer in enumerate(answers)]
    path = file(*rows, {"question": "Fruit?", "choices": ["leek", "plum"], "answer": "B"})
    assert len(instructions(path)) == 1
    assert all(is_right(sample, sample.expected) for sample in samples(path))
    assert len({sample.kind for sample in samples(path)}) == 5


@pytest.mark.parametrize("answer", ["yes", "1/2", "aunt", "['aunt']", "A"])
def test_the_header_makes_no_difference(file, answer):
    def asked(header):
        ending = " (A) tin (B) oak" if answer == "A" else ""
        rows = [{header: f"Who is Ann to Bob{n}? Say.{ending}", "answer": answer, "k_hop": 1 + n % 3} for n in range(9)]
        return prompts(file(*rows), limit=2)

    assert asked("question") == asked("problem") and len(asked("question")) == 6


@pytest.mark.parametrize(
    "selection",
    [
        {"source": "lineage", "k": [1, 9]},
        {"source": "kinship-generated", "k": 2},
        {"source": "kinship", "k": 2},
        {"source": "spatial", "k": 3},
        {"source": "ancestry", "k": [2, 30], "padding": [0, 10]},
        {"source": "lineage", "k": 3, "twins": "all"},
        {"source": "spatial", "k": 3, "twins": "all"},
    ],
    ids=str,
)
def test_sampled_rows_read_back_as_the_same_task(file, selection):
    datasets = opened(**selection, limit=3)
    path = file(*json.loads(json.dumps(list(sample_rows(datasets)))))
    assert prompts(path) == prompts(**selection, limit=3)
    read_back = {sample.sample_id: sample for sample in samples(path)}
    for sample in streamed(datasets):
        again = read_back[sample.sample_id]
        assert (again.kind, again.expected, again.truth, again.k) == (
            sample.kind,
            sample.expected,
            sample.truth,
            sample.k,
        )
        assert (again.given, again.facets) == (sample.given, sample.facets)


def test_alpacas_columns(file):
    assert sorted(sample.question for sample in samples(case("alpaca.jsonl"))) == [
        "What is 5 plus 3?",
        "What is 6 times 7?",
    ]
    assert not any("sevens" in prompt for prompt in prompts(case("alpaca.jsonl")).values())
    rows = [
        {"instruction": "Add.", "input": "2, 3", "output": "5"},
        {"instruction": "6 * 7?", "input": "", "output": "42"},
    ]
    found = sorted((sample.story, sample.question, sample.expected) for sample in samples(file(*rows)))
    assert found == [("", "6 * 7?", "42"), ("2, 3", "Add.", "5")]


def test_a_working_is_never_shown():
    assert not any("sides" in prompt for prompt in prompts(case("worked-steps.jsonl")).values())


@pytest.mark.parametrize(
    "column",
    [
        {"how": "Take one from both sides, and halve them to get 7."},
        {"steps": "Take one from both sides, and then halve them."},
        {"text": "Solve 2x + 1 = 15. The value of x is 7."},
    ],
)
def test_a_column_that_may_hold_the_answer_is_never_suggested_as_context(file, column):
    path = file({"question": "Solve 2x + 1 = 15.", "answer": 7} | column)
    assert "context" not in refusal(path)
    (advice,) = advice_in(refusal(path))
    assert samples(path, **advice)[0].story == ""


def test_a_question_that_ends_with_its_answer_is_refused(file):
    rows = [{"question": f"{n} + 1?\nAnswer: {n + 1}", "answer": n + 1} for n in range(3)]
    assert "ends with its own answer" in refusal(file(*rows))


def test_a_chat_is_the_question(file, tmp_path):
    found = {sample.expected: sample.question for sample in samples(case("chat-input.jsonl"))}
    assert found["Oslo"] == "Answer in one word.\nNils flew to Oslo. Where is he?"
    chat = [{"role": role, "content": text} for role, text in [("user", "1+1?"), ("assistant", "2"), ("user", "2+2?")]]
    asked = ("User: 1+1?\nAssistant: 2\nUser: 2+2?", "4")
    cell = json.dumps(chat).replace('"', '""')
    for write in (
        lambda: file({"messages": [*chat, {"role": "assistant", "content": "4"}]}),
        lambda: file({"prompt": [*chat, {"role": "assistant", "content": "5"}], "ideal": ["4"]}),
        lambda: saved(tmp_path / "a.csv", f'input,target\n"{cell}",4\n'),
    ):
        assert [(sample.question, sample.expected) for sample in samples(write())] == [asked]
    assert "'answer'" in refusal(file({"model": "m", "messages": [*chat, {"role": "assistant", "content": "5"}]}))
    picture = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "a.png"}}]}]
    assert "no image" in refusal(file({"input": picture, "ideal": "4"}))


def test_the_other_doubtful_cases():
    assert samples(case("comma-choices.csv"))[0].given["options"] == ["3", "5", "8", "13"]
    assert "has no header" in refusal(case("headerless.tsv"))
    assert "no 'question' column" in refusal(case("turns.json")) and not advice_in(refusal(case("turns.json")))
    for name, word in (("polish.csv", "Łucja"), ("russian.csv", "Иван")):
        assert any(word in sample.question for sample in samples(case(name)))
