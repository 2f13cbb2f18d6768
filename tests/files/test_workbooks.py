import io
import zipfile

import pytest

from orchestrator.errors import InputError
from orchestrator.files import workbooks
from orchestrator.files.rows import ExpectedColumns
from orchestrator.files.tables import DataFile

ANY_COLUMNS = ExpectedColumns(known=(), missing=lambda columns: [], advice="")


def test_a_small_archive_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 100_000)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 100_001)
    with pytest.raises(InputError, match=r"q\.xlsx: Unpacked, this is over the limit of 100,000 bytes"):
        DataFile("q.xlsx", packed.getvalue()).table(ANY_COLUMNS)


def test_a_sheet_cannot_be_chosen_in_a_csv_file():
    with pytest.raises(InputError, match=r"`sheet` applies to \.xlsx"):
        DataFile("q.csv", b"a,b\n1,2\n", sheet="one").table(ANY_COLUMNS)
