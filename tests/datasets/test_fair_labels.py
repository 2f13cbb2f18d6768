"""A file's label is one that a reply could match, or the file is refused."""

import re

import pytest

from tests.datasets.fair_files import case, labels, refusal
from tests.datasets.helpers import samples, saved, workbook


def test_the_label_of_a_worked_solution_is_its_last_box():
    assert labels(case("solution-as-answer.csv")) == ["4", "7", r"\frac{1}{6}"]
    assert labels(case("problem-solution.jsonl")) == ["4", "7"]


@pytest.mark.parametrize("column", ["answer", "solution"])
@pytest.mark.parametrize(
    "working",
    [
        r"First \boxed{3}, and then $\boxed{12}$.",
        r"So it is $\boxed 12$.",
        "Six and six make twelve.\nThe answer is: 12",
        "Add them up. Therefore, the answer is 12.",
        "6 + 6\n#### 12",
        "Add them. <answer>12</answer>",
    ],
)
def test_a_final_answer_is_taken_from_any_working(file, column, working):
    assert labels(file({"question": "6 + 6?", column: working, "source": "x"})) == ["12"]


@pytest.mark.parametrize(
    "rows",
    [
        [{"answer": "We add the two numbers together. That gives us twelve in all."}, {"answer": "12"}],
        [{"answer": "6 + 6 = 12 eggs\n12 - 0 = 12 eggs"}],
        [{"solution": "Adding them gives 12."}],
        [{"answer": "Six and six make 12."}, {"answer": "They add up to 12."}],
    ],
)
def test_a_label_that_no_reply_could_match_is_refused(file, rows):
    message = refusal(file(*({"question": f"{n}: 6 + 6?"} | row for n, row in enumerate(rows))))
    assert re.search(r"a\.jsonl:1: .*an answer that a reply could match", message)


@pytest.mark.parametrize(
    "row",
    [
        {"question": "Sort: " + "pear fig " * 20, "answer": "fig " * 20 + "pear " * 20},
        {"question": "Who is what?", "answer": "Al is a knight, and Bo is a knave."},
        {"question": "Which film?", "answer": "Dr. Strangelove"},
        {"story": "It rained. The match was put off until May.", "question": "So?", "answer": "The match was put off."},
    ],
)
def test_a_long_label_that_a_reply_could_match_is_kept(file, row):
    assert labels(file(row | {"id": 1}, row | {"id": 2})) == [row["answer"].strip()] * 2


def test_promptfoos_assertions(tmp_path):
    assert labels(case("promptfoo.csv")) == ["42", "iron", "oslo"]
    for assertion in ("llm-rubric: is polite", "not-contains:oslo", "regex:^a", "is-json", "similar(0.8):Oslo"):
        assert "promptfoo" in refusal(saved(tmp_path / "a.csv", f"question,__expected\nQ?,{assertion}\n"))


def test_a_list_of_nothing_is_a_text():
    assert labels(case("empty-string-list.jsonl")) == ["['']", "[1, 2]"]


@pytest.mark.parametrize(
    "row",
    [
        {"answer": "1,200", "gold": 1200},
        {"answer": "Yes", "label": 1},
        {"answer": "6 * 7\n#### 42", "final_answer": "42"},
        {"answer": "B", "answer_index": 1, "gold": "plum", "choices": ["leek", "plum"]},
        {"answer": "Oslo", "reference": "Atlas, page 7"},
        {"answer": "Oslo", "correct": False},
        {"answer": "7", "solution": "Halve fourteen to get seven."},
    ],
)
def test_columns_that_agree_or_are_no_labels_raise_no_question(file, row):
    assert len(samples(file({"question": "Which?"} | row))) == 1


def test_a_workbook_whose_numbers_are_text_with_decimal_commas_reads_as_its_csv_does(tmp_path):
    rows = [["question", "answer"], ["A quarter of 3?", "0,75"], ["Half of 25?", "12,5"], ["Thrice 500?", "1.500"]]
    path = tmp_path / "a.xlsx"
    path.write_bytes(workbook(sheet=rows))
    assert labels(path) == ["0.75", "12.5", "1500"]
