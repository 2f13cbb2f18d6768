import csv
import io
import json
import unicodedata
from collections import Counter

import pytest

from orchestrator.errors import InputError, NotFoundError
from orchestrator.tasks.kinship.sentences import asked_about
from tests.datasets.helpers import by_id, opened, samples, saved, workbook
from tests.support import shared_file

HEADER = ["id", "context", "question", "answer", "k"]
ROWS = [
    ["a", 'Zoë is Bob’s mother, and "Ann" is her sister.', "How is Ann related to Bob?", "Aunt", 2],
    ["b", "A coffee is 1.25;\nten were sold.", "What did they cost?", 12.5, 1],
    ["c", "It is in France.", "Which city?", "Paris", 1],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def grid(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


SAVED_AS = {
    "clean.csv": grid(),
    "marked.CSV": grid().encode("utf-8-sig"),
    "windows.csv": grid(delimiter=";").replace("12.5", "12,5").encode("cp1252"),
    "unicode.txt": grid(delimiter="\t").encode("utf-16"),
    "mac.tsv": unicodedata.normalize("NFD", grid(delimiter="\t", lineterminator="\r", quoting=csv.QUOTE_ALL)),
    "titled.csv": 'sep=,\n"My 5" questions\n\n' + grid([[" ID", "Context ", "QUESTION", "Answer", "K"], [], *ROWS]),
    "joined.csv": grid([HEADER, ROWS[0], [""] * 5, HEADER, *ROWS[1:]]),
    "indexed.csv": grid([[*HEADER, ""], *([*row[:4], f"{row[4]}.0", number] for number, row in enumerate(ROWS))]),
    "fenced.csv": f"```csv\n{grid()}```\n",
    "lines.jsonl": RECORDS,
    "list.json": json.dumps(RECORDS, indent=1).encode("utf-16"),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "list.yaml": json.dumps(RECORDS),
    "book.xlsx": workbook(notes=[["Read me"]], data=[["Title"], [], *([None, *row] for row in (HEADER, *ROWS))]),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name):
    found = by_id(saved(tmp_path / name, SAVED_AS[name]))
    assert {key: (each.k, each.story, each.kind, each.expected, each.query) for key, each in found.items()} == {
        "a": (2, ROWS[0][1], "kinship", "aunt", ("Bob", "Ann")),
        "b": (1, ROWS[1][1], "number", "12.5", None),
        "c": (1, ROWS[2][1], "text", "Paris", None),
    }


def test_whatever_is_passed_over_or_guessed_is_in_the_notes(tmp_path):
    text = "Title\nquestion,answer,k,topic\nA?,1,1,x\nquestion,answer,k,topic\nB?,2,,x\nC?,3-,1,x\n"
    notes = " ".join(opened(saved(tmp_path / "q.csv", text), limit=9)[0].notes)
    for said in ("header is on line 2", "q.csv:4 repeats", "not read: topic", "q.csv:5: this row has no k"):
        assert said in notes
    assert "first text is on line 6" in notes
    assert "k = 1 holds 2" in notes


def test_unquoted_tsv_keeps_its_quotes(tmp_path):
    (sample,) = samples(saved(tmp_path / "q.tsv", 'question\tanswer\n"Hi" means what?\thello\n'))
    assert sample.question == '"Hi" means what?'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.csv", "", "empty"),
        ("q.csv", "question,answer\n", "holds no questions"),
        ("q.csv", "question,anwser\nA,1", "q.csv:1: There is no 'answer' column.*Is 'anwser' meant"),
        ("q.csv", "story,target\nA,son", "no 'query' column"),
        ("q.csv", "contxt,question,answer\nS,A,1", "'contxt' would not be read"),
        ("q.csv", "question,answer,Answer\nA,1,2", "Two columns are named 'answer'"),
        ("q.csv", 'question,answer\n"A\nB",1\nC,', "q.csv:4: This row has no answer"),
        ("q.csv", "question,answer\nA, or B,1", "q.csv:2: This row has more cells"),
        ("q.csv", "question,answer,\nA,1,\nA, or B,1", "q.csv:3: This row has more cells"),
        ("q.csv", 'question,answer\n"A,1\nB,2\n', "q.csv:2: A quote in this row is never closed"),
        ("q.csv", "question,answer,k\nA,1,2.5", "q.csv:2: 'k' should be a whole number"),
        ("q.csv", "question,answer\nA,#DIV/0!", "spreadsheet's error"),
        ("q.csv", "question,answer\nA,1\nB,2\nC,NaN", "q.csv:4: 'answer' should be an answer"),
        ("q.csv", "question;answer\nA;1,200", "could be 1200 or 1.2. Set `decimal"),
        ("q.csv", f"question,answer\n{'x' * 1_000_001},1", "q.csv:2: This row is over the limit"),
        ("q.csv", "story,query,target\nS,\"('A', 'B')\",unlce", "Did you mean 'uncle'"),
        ("q.csv", "story,query,target\nS,\"('A', 'B')\",10", "target_text"),
        ("q.csv", "story,query,target\nS,\"('A', 'B' * 2)\",son", "'query' should be two different names"),
        ("q.csv", 'question,query,answer\nWho is B to A?,"B,A",son', "other way round"),
        ("q.jsonl", '{"question": "A", "answer": 1}\n{"question": "B"', "q.jsonl:2: This is not valid JSON"),
        ("q.jsonl", '{"question": "A", "answer": 1, "answer": 2}', "'answer' is given twice"),
        ("q.jsonl", '{"question": "A", "answer": [["x", "y"]]}', "a list of answers that are each right"),
        ("q.jsonl", '{"question": "\\ud800", "answer": 1}', r"U\+D800"),
        ("q.json", '[{"question": "A", "answer": 1},\n7]', "q.json:2: A row must be a mapping"),
        ("q.json", "[" * 100_000, "deeper than the limit"),
        ("q.xlsx", workbook(a=[HEADER, *ROWS], b=[HEADER, *ROWS]), r"Several sheets could be meant \(a, b\)"),
        ("q.xlsx", workbook(a=[HEADER, *ROWS])[:900], "not an .xlsx workbook"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else ascii(value[:30]),
)
def test_a_bad_file_is_refused_with_its_line_and_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        opened(saved(tmp_path / name, content))


def test_options_settle_what_a_file_leaves_open(tmp_path):
    book = saved(tmp_path / "q.xlsx", workbook(a=[HEADER, ROWS[0]], b=[HEADER, ROWS[1]]))
    assert list(by_id(book, sheet="b")) == ["b"]
    table = saved(tmp_path / "q.csv", "question;answer\nA;1,200")
    read = [samples(table, decimal=mark)[0].expected for mark in ("point", "comma")]
    assert read == ["1200", "1.2"]
    assert samples(table, kind="text")[0].expected == "1,200"


@pytest.mark.parametrize(
    ("question", "answer", "kind", "expected"),
    [
        ("How much?", "$1,200.50", "number", "1200.5"),
        ("How much?", "−３", "number", "-3"),
        ("How much?", "2 + 2 = <<2+2=4>>4\n#### 4,000", "number", "4000"),
        ("Which agent?", "007", "number", "007"),
        ("Which postcode?", "02134", "text", "02134"),
        ("Is it?", False, "boolean", "false"),
        ("What does Vater mean?", "father", "text", "father"),
        ("How are Ann and Bo related?", "Mother in Law", "kinship", "mother-in-law"),
        ("Well?", "Ann is Bo's aunt.", "kinship", "aunt"),
    ],
)
def test_each_answer_gets_its_kind(tmp_path, question, answer, kind, expected):
    rows = [{"id": 1, "question": question, "answer": answer}, {"question": "Where?", "answer": "Paris"}]
    sample = by_id(saved(tmp_path / "q.jsonl", rows))["1"]
    assert (sample.kind, sample.expected) == (kind, expected)


@pytest.mark.parametrize(
    ("question", "query"),
    [
        ("Bo met her. How is Mary Ann related to O'Neil?", ("O'Neil", "Mary Ann")),
        ("What is Ann to Bo?", ("Bo", "Ann")),
        ("What is Ann’s relationship to Bo?", ("Bo", "Ann")),
        ("What relation is Ann to Bo?", ("Bo", "Ann")),
        ("Ann is Bo's what?", ("Bo", "Ann")),
        ("How are Ann and Bo related?", None),
        ("How is Ann's son related to Bo?", None),
        ("How is the man related to Bo?", None),
    ],
)
def test_the_query_is_read_from_a_question_only_where_its_wording_is_plain(question, query):
    assert asked_about(question) == query


def test_gsm_symbolic_instances_are_clustered_by_their_template(tmp_path):
    rows = [{"id": n // 2, "instance": n % 2, "question": f"Q{n}", "answer": f"So\n#### {n}"} for n in range(4)]
    found = by_id(saved(tmp_path / "symbolic.jsonl", rows))
    assert {key: sample.template for key, sample in found.items()} == {"0-0": "0", "0-1": "0", "1-0": "1", "1-1": "1"}
    assert opened(tmp_path / "symbolic.jsonl")[0].templated


def test_identical_rows_stay_apart_and_ids_outlive_new_rows_and_labels(tmp_path):
    before = by_id(saved(tmp_path / "q.csv", "question,answer\nA,1\nA,1\nB,2"))
    after = by_id(saved(tmp_path / "q.csv", "question,answer\nC,3\nA,1\nA,1\nB,5"))
    assert len(before) == 3
    assert all(after[key].question == sample.question for key, sample in before.items())


def test_a_made_up_id_never_takes_a_rows_own(tmp_path):
    found = by_id(saved(tmp_path / "q.csv", "id,question,answer\na,A,1\na,B,1\na#2,C,1"))
    assert {key: sample.question for key, sample in found.items()} == {"a": "A", "a#3": "B", "a#2": "C"}


def test_a_higher_limit_keeps_the_earlier_draw_which_the_seed_decides(tmp_path):
    path = saved(tmp_path / "q.jsonl", [{"id": n, "question": "Q", "answer": n, "k": n % 2 + 1} for n in range(40)])
    assert list(by_id(path, k=1, limit=3, seed=1)) == list(by_id(path, limit=9, seed=1))[:3] == ["18", "2", "30"]
    assert list(by_id(path, k=1, limit=3, seed=2)) != ["18", "2", "30"]
    with pytest.raises(InputError, match=r"Nothing in 'q' has k = 7\. It holds k = 1, 2"):
        opened(path, k=7)


def test_a_folder_gives_its_test_files_and_names_the_rest(tmp_path):
    for name in ("a_test.csv", "b_test.csv", "a_train.csv", "config.json", ".hidden.csv"):
        saved(tmp_path / name, "id,question,answer\n1,A,1")
    assert sorted(by_id(tmp_path)) == ["a_test:1", "b_test:1"]
    assert "not read: a_train.csv, config.json." in opened(tmp_path)[0].notes[0]


def test_a_source_that_is_not_there_gets_a_suggestion(tmp_path):
    saved(tmp_path / "questions.csv", grid())
    with pytest.raises(InputError, match=r"Did you mean 'questions\.csv'"):
        opened("question.csv", base_dir=tmp_path)
    with pytest.raises(NotFoundError, match="Did you mean 'kinship'"):
        opened("kinshp", base_dir=tmp_path)


def test_without_a_base_folder_no_file_can_be_named(tmp_path):
    with pytest.raises(NotFoundError):
        opened(str(saved(tmp_path / "q.csv", grid())))


def test_gsm8k_loads_as_published():
    found = samples(shared_file("data/gsm/gsm8k_test.jsonl"))
    assert Counter(sample.kind for sample in found) == {"number": 1319}
    assert next(sample for sample in found if sample.question.startswith("Janet’s ducks")).truth == "18"
