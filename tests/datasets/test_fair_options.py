"""A file's options are read whole, and their order never gives the answer away."""

from collections import Counter

import pytest

from tests.datasets.fair_files import case, labels, refusal
from tests.datasets.helpers import right_option, samples


def test_the_right_options_place_does_not_follow_from_the_answer():
    assert Counter(labels(case("same-options.json"))) == {"A": 6, "B": 6}


@pytest.mark.parametrize("layout", ["scores", "distractors", "apart"])
def test_rows_with_the_same_options_show_them_alike_whichever_is_right(file, layout):
    options = ["red", "green", "blue"]

    def row(right):
        wrong = [option for option in options if option != right]
        return {
            "scores": {"input": f"{right[::-1]}?", "target_scores": {right: 1} | dict.fromkeys(wrong, 0)},
            "distractors": {"question": f"{right[::-1]}?", "correct_answer": right, "incorrect_answers": wrong},
            "apart": {"question": f"{right[::-1]}?", "correct_answer": right, "options": wrong},
        }[layout]

    found = samples(file(*map(row, options)))
    assert len({tuple(sample.given["options"]) for sample in found}) == 1
    assert all(sample.question[::-1] == f"?{right_option(sample)}" for sample in found)


def test_options_that_are_set_apart_land_at_every_place_alike(file):
    rows = [{"question": f"{n}?", "correct_answer": f"r{n}", "distractors": [f"w{n}", "x", "y"]} for n in range(400)]
    assert min(Counter(labels(file(*rows)))[key] for key in "ABCD") > 75


def test_options_that_point_at_others_keep_their_meaning():
    for sample in samples(case("positional.jsonl")):
        assert sample.expected == "D"
        if "Both" in right_option(sample):
            assert sample.given["options"] == ["oak", "ash", "cod", "Both A and B"]


@pytest.mark.parametrize(
    ("right", "wrong", "ending"),
    [
        ("tin", ["None of these", "oak", "All of the above.", "silk"], ["All of the above.", "None of these"]),
        (
            "Both (a) and (c)",
            ["tin", "oak", "zinc", "None of the above"],
            ["zinc", "Both (a) and (c)", "None of the above"],
        ),
        ("None of the above", ["oak", "silk", "A and B"], ["oak", "silk", "A and B", "None of the above"]),
        ("tin", ["oak", "silk", "Neither A nor B"], ["silk", "Neither A nor B"]),
        ("tin", ["oak", "silk", "Either A or B"], ["tin", "Either A or B"]),
    ],
)
def test_other_options_that_point_at_others(file, right, wrong, ending):
    (sample,) = samples(file({"question": "A metal?", "correct_answer": right, "incorrect_answers": wrong}))
    assert (right_option(sample), sample.given["options"][-len(ending) :]) == (right, ending)


def test_a_correct_answer_joins_the_wrong_options():
    found = {right_option(sample): sorted(sample.given["options"]) for sample in samples(case("other-options.csv"))}
    assert found == {"0": ["0", "2", "4", "6"], "tin": ["clay", "oak", "silk", "tin"]}


def test_a_correct_answer_that_is_a_position_stays_one(file):
    rows = [{"question": f"{n}?", "correct_answer": n, "options": ["a fig", "a plum", "a pear"]} for n in range(3)]
    assert labels(file(*rows)) == ["A", "B", "C"]


@pytest.mark.parametrize(
    ("cell", "options"),
    [
        ("3,5,8,13", ["3", "5", "8", "13"]),
        ("oak, tin, silk", ["oak", "tin", "silk"]),
        ("1,000, 2,000, 30", ["1,000", "2,000", "30"]),
        ("Paris, France,Rome, Italy", ["Paris, France", "Rome, Italy"]),
        ("a) oak, ash b) tin", ["oak, ash", "tin"]),
    ],
)
def test_choices_between_commas(file, cell, options):
    assert samples(file({"input": "Which?", "target": "A", "choices": cell}))[0].given["options"] == options


def test_commas_that_may_group_digits_are_refused(file):
    assert "options" in refusal(file({"input": "Which?", "target": "A", "choices": "1,000,2,000"}))


def test_every_row_with_options_in_its_question_has_them_lettered():
    found = samples(case("inline-options.jsonl"))
    assert sorted("".join(sample.given["keys"]) for sample in found) == ["ABCD", "ABCD", "ABCDE", "ABCDE"]
    assert "7 (√3 – 1)" in [option for sample in found for option in sample.given["options"]]


@pytest.mark.parametrize(
    "options",
    [
        ["(1) only", "(2) only", "(1) and (2)"],
        ["tin", "zinc", "Both (A) and (B)"],
        ["f (1)", "f (2)", "f (3)"],
        ["2 (x + a)", "3 (x + b)", "4 (x + c)"],
        ["x", "y (n - 1)", "z (n - 2)"],
    ],
)
@pytest.mark.parametrize("between", [" ", "\n"])
def test_an_option_may_hold_what_looks_like_a_list(file, options, between):
    listed = between.join(f"({key}) {option}" for key, option in zip("ABC", options, strict=True))
    (sample,) = samples(file({"question": f"Choose one.{between}{listed}", "answer": "C"}))
    assert sample.given["options"] == options
