import json
import os
import tempfile
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.errors import InputError, ServiceError
from orchestrator.files.json_values import json_records
from orchestrator.files.spool import Spool
from orchestrator.files.tables import DataFile
from orchestrator.files.text import encoding_of, text_pieces, unify_line_ends


def in_blocks(content, size):
    return lambda: (content[start : start + size] for start in range(0, len(content), size))


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.text("\r\n€a", max_size=12), st.sampled_from(["utf-8", "utf-16", "cp1252"]), st.integers(1, 5))
def test_text_comes_in_whole_lines_wherever_its_blocks_end(text, encoding, size):
    pieces = list(text_pieces(in_blocks(text.encode(encoding), size), encoding))
    assert "".join(pieces) == unify_line_ends(text)
    assert all(piece.endswith("\n") for piece in pieces[:-1])


@pytest.mark.parametrize("size", range(2, 8))
@pytest.mark.parametrize(("fault", "message"), [(b"\xe9", "a:3: The file is UTF-8, but"), (b"\0", "a:3: .*NUL")])
def test_a_fault_in_a_later_block_is_named_by_its_line(size, fault, message):
    with pytest.raises(InputError, match=message):
        encoding_of(in_blocks("one’s\ntwo\nx".encode() + fault + b"\nfour\n", size), "a")


def test_a_json_value_may_span_pieces():
    lines = json.dumps([{"a": ["x", "y"]}, {"b": "z"}], indent=1).splitlines(keepends=True)
    found = [(record.data, record.where()) for record in json_records(iter(lines), "a")]
    assert found == [({"a": ["x", "y"]}, "a:2"), ({"b": "z"}, "a:8")]
    lines[8] = '  "b": z\n'
    with pytest.raises(InputError, match=r"a:9: .* at column 8\. The record starts on line 8"):
        list(json_records(iter(lines), "a"))


def test_a_spool_gives_back_small_and_large_records_in_order_or_by_place():
    records = [(number, "é" * size, {"a": None}) for number, size in enumerate([0, 5, 3000, 200_000, *[700] * 300, 1])]
    spool = Spool(lambda *fields: fields)
    places = [spool.append(record) for record in records]
    assert len(spool) == len(records)
    assert list(spool) == records
    assert [spool.at(place) for place in reversed(places)] == records[::-1]


def test_only_a_large_spool_needs_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    spool = Spool(str)
    assert spool.at(spool.append(("small",))) == "small"
    with pytest.raises(ServiceError, match="Set TMPDIR"):
        spool.append(("x" * 200_000,))


def test_a_file_that_changes_between_passes_is_refused(tmp_path):
    (tmp_path / "q.csv").write_text("question,answer\n")
    file = DataFile.read(tmp_path / "q.csv")
    (tmp_path / "q.csv").write_text("question,answer\nA,1\n")
    with pytest.raises(InputError, match="changed while it was read"):
        file.sha256()


def test_a_pipe_can_be_read_more_than_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "q.jsonl")
    threading.Thread(target=pipe.write_text, args=['{"a": "x"}\n{"a": "y"}\n'], daemon=True).start()
    file = DataFile.read(pipe)
    assert [record.data["a"] for _ in range(2) for record in file.records()] == ["x", "y", "x", "y"]
