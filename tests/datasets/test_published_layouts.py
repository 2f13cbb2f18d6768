"""Small rows of our own, laid out as published benchmarks are."""

import json

import pyarrow
import pyarrow.parquet
import pytest

from orchestrator.errors import InputError
from orchestrator.model.kind import KINDS
from tests.datasets.helpers import opened, samples, saved

STORY, QUESTION, PAIR = "Al grows leeks and plums.", "Which is a fruit?", ["leek", "plum"]
ASKED = f"{QUESTION}\n(A) leek\n(B) plum"
LEAK = "Plums are the fruit of a tree."


def shown(sample):
    return f"{sample.story}\n{KINDS[sample.kind].show(sample)}".strip()


CHOICES = {
    "reclor": {"context": STORY, "question": QUESTION, "answers": PAIR, "label": 1, "id_string": "val_0"},
    "options named answers": {"context": STORY, "question": QUESTION, "answers": PAIR, "correct": "B"},
    "logiqa": {"context": STORY, "query": QUESTION, "options": PAIR, "correct_option": "B"},
    "agieval": {
        **{"passage": STORY, "question": QUESTION, "options": ["(A)leek", "(B)plum"], "label": "B"},
        **{"answer": None, "other": {"solution": LEAK}},
    },
    "agieval on the hub": {"query": f"{STORY}\n{QUESTION}", "choices": PAIR, "gold": [1]},
    "zebralogic": {"puzzle": STORY, "question": QUESTION, "choices": PAIR, "answer": "plum"},
    "openbookqa": {"story": STORY, "question_stem": QUESTION, "choices": PAIR, "answerKey": "B"},
    "copa": {"premise": STORY, "question": QUESTION, "choice1": "leek", "choice2": "plum", "label": 1},
    "mathqa": {"story": STORY, "Problem": QUESTION, "options": "a ) a ) leek , b ) b ) plum", "correct": "b"},
    "keys out of order": {"story": STORY, "question": QUESTION, "options": {"B": "plum", "A": "leek"}, "answer": "B"},
    "letters out of order": {"story": STORY, "question": QUESTION, "options": ["B) plum", "A) leek"], "answer": "B"},
}


@pytest.mark.parametrize("name", CHOICES)
def test_the_story_the_question_and_the_options_are_shown_and_nothing_else(tmp_path, name):
    (sample,) = samples(saved(tmp_path / "a.jsonl", [CHOICES[name]]))
    assert (shown(sample), sample.expected) == (f"{STORY}\n{ASKED}", "B")


OTHERS = {
    "hellaswag": ({"ctx_a": LEAK, "ctx": "He eats a", "endings": PAIR, "label": 1}, "best? He eats a\n(A) leek", "B"),
    "winogrande": ({"sentence": "A _ fell.", "option1": "x", "option2": "y", "answer": "1"}, "A _ fell.\n(A) x", "A"),
    "piqa": ({"goal": "Make jam.", "sol1": "x", "sol2": "y", "label": 1}, "Make jam.\n(A) x", "B"),
    "mathqa": ({"Problem": "Q?", "options": "a ) |x| , b ) 2 ( a ) , c ) ( a + b )", "correct": "c"}, "(A) |x|\n", "C"),
    "svamp": (
        {"Question": "Take number1 from number0 .", "Numbers": "9 2", "Equation": "-", "Answer": 7, "Body": LEAK},
        *("Take 2 from 9 .", "7"),
    ),
    "asdiv": ({"body": STORY, "question": "How many?", "answer": "2 (crops)", "formula": LEAK}, STORY, "2"),
    "multiarith": ({"sQuestion": QUESTION, "lEquations": [LEAK], "lSolutions": [3.0]}, QUESTION, "3"),
    "gsm-hard": ({"input": QUESTION, "code": LEAK, "target": 3}, QUESTION, "3"),
    "strategyqa": ({"qid": 1, "term": "t", "question": "Is it?", "facts": [LEAK], "answer": True}, "Is it?", "true"),
    "musique": (
        {
            "paragraphs": [{"title": "Al", "paragraph_text": STORY, "is_supporting": LEAK}] * 2,
            **{"question": QUESTION, "question_decomposition": [], "answer": "plum"},
        },
        *(f"Al | {STORY}\nAl | ", "plum"),
    ),
    "triviaqa": ({"Question": QUESTION, "Answer": {"Value": "plum", "Aliases": ["gage"]}}, QUESTION, "plum"),
    "ruletaker": (
        {"id": 1, "context": STORY, "questions": [{"text": "Al is red.", "label": False, "meta": {"proofs": LEAK}}]},
        *("true or false? Al is red.", "false"),
    ),
    "ruletaker on the hub": (
        {"context": STORY, "question": "Al is red.", "label": "not entailment", "config": "depth-1"},
        *("true or false? Al is red.", "false"),
    ),
    "math": ({"problem": QUESTION, "solution": LEAK + r" $\boxed 2$"}, QUESTION, "2"),
    "math with a brace": ({"problem": QUESTION, "solution": r"\fbox{\{x}"}, QUESTION, r"\{x"),
    "a table of results": ({"question": QUESTION, "answers": ["plum"], "correct": False}, QUESTION, "plum"),
    "a nested working": ({"question": QUESTION, "answer": "plum", "more": {"solution": LEAK}}, QUESTION, "plum"),
}


@pytest.mark.parametrize("name", OTHERS)
def test_a_layout_of_its_own_gives_its_problem_and_label_and_no_leak(tmp_path, name):
    row, part, label = OTHERS[name]
    for sample in samples(saved(tmp_path / "a.jsonl", [row, row])):
        assert (part in shown(sample), LEAK in shown(sample), sample.expected) == (True, False, label)


@pytest.mark.parametrize(
    "row",
    [
        {"Correct Answer": "[1, 2]", "Incorrect Answer 1": "[3, 4]", "Pre-Revision Question": LEAK, "Why_EV_1": LEAK},
        {"mc1_targets": {"choices": ["[1, 2]", "[3, 4]"], "labels": [1, 0]}, "mc2_targets": {LEAK: LEAK}},
        {"mc1_targets": {"[1, 2]": 1, "[3, 4]": 0}},
    ],
)
def test_gpqa_and_truthful_qa_keep_each_option_whole(tmp_path, row):
    (sample,) = samples(saved(tmp_path / "a.jsonl", [{"question": QUESTION, **row}]))
    options = dict(zip(sample.given["keys"], sample.given["options"], strict=True))
    assert (sample.story, len(options), options[sample.expected]) == ("", 2, "[1, 2]")


def test_mmlu_s_folder_of_files_with_no_header_gives_a_task_for_each_subject(tmp_path):
    for split, subject in (("test", "botany"), ("test", "law"), ("dev", "law")):
        (tmp_path / split).mkdir(exist_ok=True)
        saved(tmp_path / split / f"{subject}_{split}.csv", f'"Of {subject},\nwhich?",w,x,None,0,C\n')
    found = {sample.facets["task"]: (shown(sample), sample.expected) for sample in samples(tmp_path)}
    assert found == {task: (f"Of {task},\nwhich?\n(A) w\n(B) x\n(C) None\n(D) 0", "C") for task in ("botany", "law")}
    with pytest.raises(InputError, match=r"a.csv:4: A row of MMLU has"):
        opened(saved(tmp_path / "a.csv", "Q?,w,x,y,z,A\n" * 3 + "Q?,w,x,y,A\n"))


def test_stepgame_in_babi_s_format_takes_its_k_from_its_name(tmp_path):
    text = "1 A is over B.\n2 B is over C.\n3 What is the relation of the agent A to the agent C?\tabove\t1\n"
    assert samples(saved(tmp_path / "qa2_valid.txt", text))[0].k == 2


def test_a_story_beside_the_list_of_rows_belongs_to_each(tmp_path):
    whole = {"version": 1, "story": STORY, "items": [{"question": QUESTION, "answer": "plum"}]}
    assert samples(saved(tmp_path / "a.json", json.dumps(whole)))[0].story == STORY


def test_the_hub_s_classes_are_read_by_name_and_unlabelled_pairs_are_passed_over(tmp_path):
    features = {"label": {"_type": "ClassLabel", "names": ["contradiction", "neutral", "entailment"]}}
    rows = [{"premise": STORY, "hypothesis": f"H{label}", "label": label} for label in (-1, 0, 1, 2)]
    table = pyarrow.Table.from_pylist(rows, metadata={"huggingface": json.dumps({"info": {"features": features}})})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    labels = {sample.question[-2:]: sample.expected for sample in samples(tmp_path / "a.parquet")}
    assert labels == {"H0": "false", "H1": "uncertain", "H2": "true"}
    assert (
        "a.parquet:1: rows with no agreed label were skipped (1 in all)" in opened(tmp_path / "a.parquet")[0].notes[0]
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"question": "Is it?", "label": -1}, "a.jsonl:1: Every label is a placeholder"),
        ({"question": "Who?", "answer": {"value": "<unk>"}}, "Every answer is a placeholder"),
        ({"premise": STORY, "hypothesis": "So.", "label": -1}, "No row has a label"),
        ({"premise": STORY, "hypothesis": "So.", "label": 1}, "'label' should be entailment"),
        ({"context": STORY, "question": QUESTION, "answers": PAIR, "id_string": "test_0"}, "answers are withheld"),
        ({"context": STORY, "query": "('Al', 'Bo')", "options": PAIR, "answer": "B"}, "has no question"),
        ({"context": {"text": STORY, "solution": LEAK}, "question": "Q?", "answer": 1}, "free of 'solution'"),
        ({"question": QUESTION, "x": "leek", "y": "plum", "answer": "B"}, r"`columns: \{choices: \[x, y\]\}`"),
        ({"question": QUESTION, "options": PAIR, "label": ["A", "B"]}, "may be one answer in parts"),
        ({"question": QUESTION, "best_answer": "plum"}, r"`columns: \{answer: best_answer\}`"),
        ({"question": QUESTION, "choices": f"[0x{'f' * 5000}, 1]", "answer": "B"}, "free of numbers this long"),
        ({"question": QUESTION, "choices": "(A) x (B) y " * 50_000, "answer": "B"}, "2 to 26 options"),
    ],
)
def test_a_row_that_would_be_misread_is_refused(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        opened(saved(tmp_path / "a.jsonl", [row]))


def test_a_kind_that_needs_every_answer_sees_the_first_of_many(tmp_path):
    rows = [{"question": f"Q{n}?", "answer": "upper-left" if n else "plum"} for n in range(1500)]
    assert {sample.kind for sample in samples(saved(tmp_path / "a.jsonl", rows))} == {"text"}


def test_labels_that_may_be_truth_values_are_pointed_out(tmp_path):
    (dataset,) = opened(saved(tmp_path / "a.jsonl", [{"question": f"Review {n}", "label": n} for n in (0, 1)]))
    assert "set `kind: boolean`" in dataset.notes[0]


@pytest.mark.parametrize(
    ("question", "answer", "whole"), [("Sort these: b a", ["a", "b"], "a, b"), ("Where is it?", [3, 4, 3], "3, 4, 3")]
)
def test_a_list_that_may_be_one_answer_is_asked_about(tmp_path, question, answer, whole):
    path = saved(tmp_path / "a.jsonl", [{"question": question, "answer": answer}])
    with pytest.raises(InputError, match=r"a.jsonl:1: .*`lists: any`.*`lists: whole`"):
        opened(path)
    assert [samples(path, lists=each)[0].expected for each in ("any", "whole")] == [str(answer[0]), whole]


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [("Give a root of 4.", [2, -2], "2"), ("How many?", [4, "four"], "4"), ("Sort: b a", "['a', 'b']", "['a', 'b']")],
)
def test_a_list_whose_meaning_is_evident_is_not_asked_about(tmp_path, question, answer, expected):
    assert samples(saved(tmp_path / "a.jsonl", [{"question": question, "answer": answer}]))[0].expected == expected


@pytest.mark.parametrize(
    "extra",
    [
        {"prompt": "v2", "problem": 3, "document": "a.pdf"},
        {"article": 12, "paragraph": 4, "premises": 2},
        {"options": "-v", "choices": 4},
        {"k_hop": 0},
        {"input": "What is 1 + 2 + 0?", "body": "1 + 2"},
        {"op1": "+", "op2": "+"},
        {"a": 3, "b": 2, "c": 1},
        {"correct_answer": 3, "wrong_answer_1": 4},
        {"answers": [3, "three"]},
    ],
)
def test_a_column_that_adds_nothing_to_the_problem_changes_no_sample(tmp_path, extra):
    row = {"question": "What is 1 + 2 + 0? Is it 3?", "answer": 3}
    assert samples(saved(tmp_path / "a.jsonl", [row | extra])) == samples(saved(tmp_path / "a.jsonl", [row]))
