import pytest

from tests.datasets.helpers import saved


@pytest.fixture
def file(tmp_path):
    """Saves rows as a JSON Lines file."""
    return lambda *rows: saved(tmp_path / "a.jsonl", list(rows))
