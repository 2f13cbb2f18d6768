"""A file that is refused gets advice that works."""

import pytest

from orchestrator.errors import InputError
from tests.datasets.fair_files import advice_in, refusal
from tests.datasets.helpers import right_option, samples

FRUIT = {"question": "Fruit?"}
ADVISED = {
    "two labels": ([{"question": "6 * 7?", "answer": 41, "ground_truth": 42}], ["42"], ""),
    "two labels, of which one is seldom named so": (
        [{"question": "6 * 7?", "answer": 41, "reference": 42}],
        ["42"],
        "",
    ),
    "a letter and a text that disagree": (
        [FRUIT | {"answer": "A", "gold": "plum", "choices": ["leek", "plum"]}],
        ["plum"],
        "",
    ),
    "a working beside the answer": (
        [{"question": "6 + 6?", "answer": "We add the two numbers. That gives us twelve in all.", "final_answer": 12}],
        ["12"],
        "",
    ),
    "a misspelt answer": ([{"question": "6 + 6?", "answr": 12}], ["12"], ""),
    "a misspelt question": ([{"questoin": "6 + 6?", "answer": 12}], ["12"], ""),
    "a misspelt story": ([{"contxt": "Al has 3.", "question": "How many?", "answer": 3}], ["3"], "Al has 3."),
    "a table": ([{"table": [["Al", 3]], "question": "How many?", "answer": 3}], ["3"], "Al | 3"),
    "a story beside a working": (
        [
            {
                "setup": "Al has one pen and gets two.",
                "how": "One and two make 3 pens.",
                "question": "Pens?",
                "answer": 3,
            }
        ],
        ["3"],
        "Al has one pen and gets two.",
    ),
    "rows that differ in an unread column alone": (
        [{"question": "Double it.", "n": n, "answer": 2 * n} for n in (2, 3, 4)],
        ["4", "6", "8"],
        "2",
    ),
    "options under another name": ([FRUIT | {"x1": "a leek", "x2": "a plum", "answer": "B"}], ["a plum"], ""),
    "options with a gap": ([FRUIT | {"a": "leek", "b": "plum", "d": "kale", "answer": "B"}], ["plum"], ""),
    "only the wrong options": ([FRUIT | {"options": ["leek", "kale"], "answer": "plum"}], ["plum"], ""),
    "numbers that may be positions": ([{"question": "Legs?", "options": [4, 6], "correct_answer": 0}], ["0"], ""),
    "positions": ([FRUIT | {"options": ["leek", "plum", "kale"], "answer": 1}], ["plum"], ""),
    "letters with no options": ([{"question": f"Blood group {n}?", "answer": "AB"[n]} for n in (0, 1)], ["A", "B"], ""),
    "a list": ([{"question": "Which fruits did Al buy?", "answer": ["fig", "plum"]}], ["fig"], ""),
}


@pytest.mark.parametrize(("rows", "right", "story"), ADVISED.values(), ids=ADVISED)
def test_each_refusals_advice_can_be_followed_and_the_first_loads_the_file_right(file, rows, right, story):
    path = file(*rows)
    first, *others = advice_in(refusal(path))
    found = samples(path, **first)
    assert sorted(right_option(each) if each.kind == "choice" else each.expected for each in found) == right
    assert min(sample.story for sample in found) == story
    for advice in others:
        try:
            assert len(samples(path, **advice)) == len(rows)
        except InputError as error:  # with the options left out, say, letters are no answers
            assert len(samples(path, **advice | advice_in(str(error))[0])) == len(rows)


def test_a_header_alone_is_told_that_it_holds_no_questions(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("question,a,b,c,answer\n")
    assert "holds no questions" in refusal(path)
