"""Layouts that are easily taken for another. Each is read right, or refused with the line that reads it."""

import pytest

from orchestrator.errors import InputError
from tests.datasets.helpers import by_id, is_right, opened, right_option, samples, saved
from tests.support import shared_file


@pytest.mark.parametrize(
    ("columns", "answer"),
    [
        ("a b d", "B"),
        ("a c d", "C"),
        ("a c d", "plum"),
        ("b c d", "C"),
        ("option_a option_b option_d", "B"),
        ("option1 option3 option4", 3),
    ],
)
def test_option_columns_with_a_gap_are_refused_and_the_advice_reads_them(file, columns, answer):
    names = columns.split()
    path = file({"question": "Fruit?", "answer": answer, **dict(zip(names, ["leek", "plum", "kale"], strict=True))})
    with pytest.raises(InputError, match=rf"one left out.*choices: \[{', '.join(names)}\]"):
        opened(path)
    (sample,) = samples(path, columns={"choices": names})
    assert (sample.given["options"], right_option(sample)) == (["leek", "plum", "kale"], "plum")


@pytest.mark.parametrize(
    "row",
    [
        {"choices": {"A": "leek", "B": "kale", "D": "plum"}},
        {"choices": ["A) leek", "B) kale", "D) plum"]},
        {"choices": "a) leek b) kale d) plum"},
        {"question": "Fruit?\nA) leek\nB) kale\nD) plum"},
    ],
)
def test_listed_options_with_a_gap_keep_their_letters(file, row):
    (sample,) = samples(file({"question": "Fruit?", "answer": "D"} | row))
    assert (sample.given["options"], right_option(sample)) == (["leek", "kale", "plum"], "plum")


def test_a_row_that_has_lost_its_options_is_refused(file):
    row = {"question": "Fruit?", "answer": "B"}
    with pytest.raises(InputError, match=r"a.jsonl:2: This row has no options"):
        opened(file(row | {"choices": ["leek", "plum"]}, row))


def test_the_letter_of_a_missing_option_is_refused(file):
    with pytest.raises(InputError, match="among 3 options"):
        opened(file({"question": "Fruit?", "choices": {"A": "leek", "B": "kale", "D": "plum"}, "answer": "C"}))


@pytest.mark.parametrize("columns", ["sol1 sol2 label", "option1 option2 answer", "choice1 choice2 choice3 label"])
def test_numbered_columns_do_not_settle_labels_that_are_all_one(file, columns):
    *options, label = columns.split()
    row = {"question": "Jam?", **dict(zip(options, ["leek", "plum", "kale"], strict=False))}
    with pytest.raises(InputError, match="`labels: from-0`"):
        opened(file(row | {label: 1}))
    assert right_option(samples(file(row | {label: 1}), labels="from-0")[0]) == "plum"
    for other, meant in ((0, "plum"), (len(options), "leek")):
        assert right_option(by_id(file(row | {"id": "x", label: 1}, row | {"id": "y", label: other}))["x"]) == meant


@pytest.mark.parametrize(("column", "yes", "no"), [("label", 1, 0), ("answer", "1", "0"), ("answer", 1.0, "0e0")])
def test_zeros_and_ones_that_answer_yes_or_no_are_asked_and_scored_as_verdicts(file, column, yes, no):
    rows = [{"id": "y", "question": "is tam blue", column: yes}, {"id": "n", "question": "Can Tam fly?", column: no}]
    found = by_id(file(*rows))
    assert [is_right(found[name], reply) for name in "yn" for reply in ("Yes.", "No")] == [True, False, False, True]
    assert by_id(file(*rows), kind="number")["y"].expected == "1"


@pytest.mark.parametrize(
    "question",
    ["What is 3 mod 2?", "Is 3 odd? Answer 1 or 0.", "Will has a cat. How many has he", "Can you say how many?"],
)
def test_zeros_and_ones_that_are_numbers_stay_so(file, question):
    assert samples(file({"question": question, "answer": 1}))[0].kind == "number"


@pytest.mark.parametrize(
    ("question", "answer", "kind"),
    [
        ("Let f(x) = ax + b. (a) Find f(0). (b) Which constant is the slope?", "a", "text"),
        ("Answer both.\n(1) How many legs has a hen?\n(2) How many wings?", "2", "number"),
        ("Compute: (a) 2 + 2 (b) 4", "4", "number"),
        ("Two lines, (a) a long one and (b) a short one, cross. Name the longer.", "a", "text"),
        ("Al is ill. What should he do? (a) Find a doctor (b) Draw a bath", "a", "choice"),
        ("Which is rhetorical?\n(A) Who knows?\n(B) What time is it?", "A", "choice"),
        ("Find x if 2x = 8. (a) 2 (b) 4", "4", "choice"),
        ("The capital of Norway is (a) Oslo (b) Bergen", "Oslo", "choice"),
    ],
)
def test_the_parts_of_a_question_are_not_its_options(file, question, answer, kind):
    assert samples(file({"question": question, "answer": answer}))[0].kind == kind


def test_the_same_questions_in_two_files_of_a_folder_are_not_asked_twice(tmp_path):
    for name in ("test", "test_socratic", "train", "train_socratic"):
        saved(
            tmp_path / f"{name}.jsonl",
            [{"question": f"{n} + 1?", "answer": f"{name}\n#### {n + 1}"} for n in range(10)],
        )
    assert len(samples(tmp_path)) == 10
    assert "not read: test_socratic.jsonl" in opened(tmp_path)[0].notes[0]
    (tmp_path / "test_socratic.jsonl").rename(tmp_path / "test_v2.jsonl")
    with pytest.raises(InputError, match=r"test_v2.jsonl: 10 of its 10 questions are also in .*test.jsonl"):
        opened(tmp_path)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ('What does "a b".split() return?', "['a', 'b']"),
        ("What is the output of list('x')?", "['x']"),
        ("Which fruits did Al buy?", "['fig', 'plum']"),
    ],
)
def test_a_list_inside_a_string_that_is_one_answer_stays_as_it_is_written(file, question, answer):
    (sample,) = samples(file({"question": question, "answer": answer}))
    assert (sample.kind, sample.expected) == ("text", answer)
    assert is_right(sample, answer)


@pytest.mark.parametrize(("answer", "kind"), [("aunt", "kinship"), ("yes", "boolean"), ("70", "number")])
def test_a_list_inside_a_string_is_read_as_that_list(file, answer, kind):
    (sample,) = samples(file({"question": "How is Ann related to Bob?", "answer": f"['{answer}']"}))
    assert sample.kind == kind and is_right(sample, answer)


@pytest.mark.parametrize(
    ("question", "label", "right", "wrong"),
    [
        (
            "How many objects is Al carrying?",
            "none",
            ["0", "zero", "None.", "nothing", "Al is carrying no objects."],
            ["one", "1"],
        ),
        (
            "How many objects is Al carrying?",
            "one",
            ["1", "One.", "Al is carrying one object."],
            ["none", "2", "one or two"],
        ),
        (
            "How many objects is Al carrying?",
            "two",
            ["2", "Two objects", "Al is carrying 2 objects: milk and an apple."],
            ["12", "three"],
        ),
        (
            "What is Al carrying?",
            "nothing",
            ["Nothing.", "none", "Al is carrying nothing.", "Al is not carrying anything."],
            ["milk"],
        ),
        (
            "What is Al carrying?",
            "milk",
            ["The milk", "Al is carrying the milk."],
            ["milk, apple", "Al is carrying the milk and the apple.", "nothing"],
        ),
        (
            "What is Al carrying?",
            "milk,apple",
            ["apple, milk", "The milk and the apple.", "Al is carrying an apple and milk."],
            ["milk", "milk, apple, football", "milk or apple", "Al is carrying the football, the milk and the apple."],
        ),
    ],
)
def test_babis_counts_and_lists(tmp_path, question, label, right, wrong):
    text = f"1 Al got the milk there.\n2 Al went back to the hall.\n3 {question} \t{label}\t1\n"
    (sample,) = samples(saved(tmp_path / "qa7_counting_test.txt", text))
    assert (sample.story, sample.question) == ("Al got the milk there. Al went back to the hall.", question)
    assert [reply for reply in (*right, *wrong) if is_right(sample, reply)] == right


APPLE, TIMES = ("Big Apple", ["New York", "NYC"], ["Boston"]), ("7 times 10", ["70"], ["7"])
SON = (["son", "Dov is Abe's son."], ["Abe is Dov's son.", "father"])


@pytest.mark.parametrize(
    ("name", "cases"),
    [
        ("list-answer-one.jsonl", [TIMES]),
        ("list-answer.jsonl", [APPLE, TIMES]),
        ("list-answer.csv", [APPLE, TIMES]),
        ("nested-answer.jsonl", [APPLE]),
        ("squad-like.jsonl", [("Where is Nils", ["Oslo"], ["11"])]),
        ("bool-answer.jsonl", [("blue", ["Yes", "true"], ["no", "False"]), ("fly", ["No", "false"], ["yes", "True"])]),
        (
            "padded.jsonl",
            [("1033", ["33", "033"], ["330"]), ("1007", ["7"], ["70"]), ("1204", ["204"], []), ("1518", ["518"], [])],
        ),
        ("fraction-labels.jsonl", [("q2", ["50%", "0.5"], ["5"]), ("q", ["0.5", "1/2"], ["2", "1"])]),
        (
            "rg.jsonl",
            [("Elin", ["Elin is Cora's daughter-in-law."], ["Cora is Elin's daughter-in-law."]), ("a son, Dov", *SON)],
        ),
    ],
)
def test_each_row_of_a_shared_case_takes_the_right_replies_only(name, cases):
    for sample in samples(shared_file(f"cases/files/{name}")):
        right, wrong = next((right, wrong) for words, right, wrong in cases if words in sample.question)
        assert [reply for reply in (*right, *wrong) if is_right(sample, reply)] == right
