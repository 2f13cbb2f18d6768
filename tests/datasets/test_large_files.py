import json
import tracemalloc
from collections import Counter

import pytest

from orchestrator.datasets.questions.compact_counter import CompactCounter
from orchestrator.errors import InputError
from orchestrator.model.seeded import draw
from orchestrator.tasks.kinship.sentences import asked_about
from tests.datasets.helpers import by_id, opened, samples, saved

STORY = "Someone met her aunt. " * 27


def written(path, rows, last=""):
    if path.suffix == ".csv":
        lines = ["id,question,answer", *(f"{n},{STORY}{n}?,{n % 9}" for n in range(rows))]
    else:
        lines = [json.dumps({"id": n, "question": f"{STORY}{n}?", "answer": n % 9}) for n in range(rows)]
    return saved(path, "\n".join([*lines, last]))


def peak_bytes(path):
    tracemalloc.start()
    try:
        (dataset,) = opened(path)
        assert sum(1 for _ in dataset.samples(None)) == dataset.counts[None]
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["q.jsonl", "q.csv"])
def test_memory_grows_by_far_less_than_a_row_for_each_row(tmp_path, name):
    small, large = (peak_bytes(written(tmp_path / name, rows)) for rows in (1000, 5000))
    assert (large - small) / 4000 < 80
    assert large < 3_000_000


@pytest.mark.parametrize(("name", "last", "line"), [("q.jsonl", '{"question": "A"}', 1001), ("q.csv", "x,A,", 1002)])
def test_a_fault_in_the_last_row_stops_a_large_file_from_opening(tmp_path, name, last, line):
    with pytest.raises(InputError, match=f"{name}:{line}: This row has no answer"):
        opened(written(tmp_path / name, 1000, last), limit=1)


def test_samples_stream_in_the_order_of_their_draws_even_once_the_file_is_gone(tmp_path):
    (dataset,) = opened(written(tmp_path / "q.csv", 1000), seed=7)
    (tmp_path / "q.csv").unlink()
    expected = [(str(n), f"{STORY}{n}?") for n in sorted(range(1000), key=lambda n: draw(7, n))]
    for first, second, wanted in zip(dataset.samples(None), dataset.samples(None), expected, strict=True):
        assert first == second
        assert (first.sample_id, first.question) == wanted


def test_the_last_row_has_its_say_in_how_the_first_is_read(tmp_path):
    rows = "".join(f"{n};{STORY};7\n" for n in range(500))
    path = saved(tmp_path / "q.csv", f"id;question;answer\na;A;1,200\n{rows}z;Zoë;2,5\n".encode("cp1252"))
    found = by_id(path)
    assert (found["a"].expected, found["z"].question) == ("1.2", "Zoë")


def test_many_rows_with_one_id_are_numbered_in_the_files_order(tmp_path):
    found = samples(saved(tmp_path / "q.jsonl", [{"id": "a", "question": "Q", "answer": n} for n in range(1, 301)]))
    assert {each.sample_id: each.expected for each in found} == {"a": "1"} | {f"a#{n}": str(n) for n in range(2, 301)}


@pytest.mark.parametrize("expected", [0, 700])
def test_a_tally_counts_as_a_counter_does(expected):
    tally, counter = CompactCounter(expected), Counter()
    for key in (str(draw(0, n) % 700) for n in range(2000)):
        counter[key] += 1
        assert tally.add(key) == counter[key]
    assert all(tally[str(n)] == counter[str(n)] for n in range(1400))


def test_the_longest_wording_is_read_after_a_story_and_only_as_a_sentence_of_its_own():
    question = "what is the family relationship of A B C D to E F G H ?"
    assert asked_about(STORY + question) == ("E F G H", "A B C D")
    assert asked_about(f"{STORY}Guess {question}") is None
