import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.errors import InputError
from orchestrator.files.formula_escaping import escape_cell, unescape_cell
from orchestrator.files.text import read_text
from tests.datasets.helpers import opened, samples, saved

TEXT = "Zoë’s café\ncosts €2\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    (tmp_path / "a").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    assert read_text(tmp_path / "a") == TEXT


@pytest.mark.parametrize("text", ["é", "a: é", "5€", "½+¼", "£5 – “x”", "# coding: cp1252 ñ", "a+AGE-b", "~{ab~}"])
def test_utf8_is_never_taken_for_another_encoding(tmp_path, text, caplog):
    (tmp_path / "a").write_text(text)
    assert (read_text(tmp_path / "a"), caplog.text) == (text, "")


@pytest.mark.parametrize(
    ("encoding", "question"),
    [
        ("cp1250", "Łucja jest siostrą Pawła. Kim jest Paweł dla Łucji?"),
        ("cp1250", "Kdo je Jiřího otec? Přemysl žije v Brně."),
        ("cp1251", "У Анны есть брат Иван. Кем Иван приходится Анне?"),
        ("cp1252", "Ann’s coffee costs £2. What does Zoë pay?"),
        ("cp1252", "Wie viele Äpfel hat Jürgen?"),
        ("cp1253", "Η Άννα έχει έναν αδελφό. Ποιος είναι ο Νίκος;"),
        ("cp1254", "Ayşe’nin kardeşi Çağrı kaç yaşında?"),
        ("shift_jis", "太郎の父は誰ですか。"),
        ("gbk", "小明的爸爸是谁？他住在哪里？"),
        ("utf-16", "Who is Łucja?"),
    ],
)
def test_another_encoding_is_read_as_written_and_is_named(tmp_path, encoding, question):
    path = saved(tmp_path / "a.csv", f"question,answer\n{question},1\n".encode(encoding))
    assert samples(path)[0].question == question
    assert "a.csv: read as " in opened(path)[0].notes[0]


def test_the_option_encoding_overrules_the_guess(tmp_path):
    path = saved(tmp_path / "a.csv", "question,answer\nWho runs the café in Zürich?,Zoë\n".encode("mac_roman"))
    assert samples(path)[0].expected != "Zoë"
    assert samples(path, encoding="mac_roman")[0].expected == "Zoë"
    assert opened(path, encoding="mac_roman")[0].notes == ()
    for name in ("latin-99", "zip", 7):
        with pytest.raises(InputError, match="No encoding is named"):
            opened(path, encoding=name)
    with pytest.raises(InputError, match=r"a\.csv:2: The file is UTF-8, but this line is not"):
        opened(path, encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.encode() + b"caf\xe9 au lait\n", "Some lines are UTF-8, and others are not"),
        (b"one\n" + b"two and more" * 20 + b"\x00", r"a:2: .*NUL"),
        (b"\xef\xbb\xbfone\ncaf\xe9", r"a:2: The file is UTF-8-SIG, but this line is not"),
        (b"%PDF-1.4 text", "application/pdf"),
    ],
    ids=["mixed", "nul", "marked", "pdf"],
)
def test_what_cannot_be_decoded_safely_is_refused(tmp_path, content, message):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "a")


def test_a_missing_file_suggests_its_neighbour_and_a_folder_is_named_as_one(tmp_path):
    (tmp_path / "sweep.yaml").touch()
    with pytest.raises(InputError, match=r"no such file\. Did you mean 'sweep\.yaml'"):
        read_text(tmp_path / "swep.yaml")
    with pytest.raises(InputError, match="folder"):
        read_text(tmp_path)


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "-1+1", "@SUM(1)", " =1", "\t1", "＝1", "'=1"])
def test_a_formula_is_put_behind_an_apostrophe(text):
    assert escape_cell(text) == f"'{text}"


@pytest.mark.parametrize("text", ["", "-3.5", "a=b", "'tis"])
def test_other_cells_are_left_alone(text):
    assert escape_cell(text) == unescape_cell(text) == text


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.text("'=-+@ \t\n1.a", max_size=5))
def test_unescaping_gives_back_any_cell(text):
    assert unescape_cell(escape_cell(text)) == text
