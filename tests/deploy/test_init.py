import re
import stat

import pytest
from dotenv import dotenv_values

from orchestrator.cli.init import init
from orchestrator.errors import InputError
from orchestrator.sweeps.loading import load_sweep
from tests.support import ROOT


def test_init_writes_a_private_random_value_for_everything_that_compose_requires(tmp_path):
    for name in ("a", "b"):
        init(tmp_path / name, deploy=True)
    first, second = (dotenv_values(tmp_path / name / ".env") for name in ("a", "b"))
    assert set(first) == set(re.findall(r"\$\{(\w+):\?", (ROOT / "deploy" / "compose.yaml").read_text()))
    assert len({*first.values(), *second.values()}) == 2 * len(first)
    assert all(re.fullmatch(r"[0-9a-f]{48}", value) for value in first.values())
    assert {file.name: stat.S_IMODE(file.stat().st_mode) for file in (tmp_path / "a").iterdir()} == {
        ".env": 0o600,
        "keys.env": 0o600,
    }


def test_init_overwrites_neither_passwords_nor_keys(tmp_path):
    (tmp_path / "keys.env").write_text("MINE=1\n")
    init(tmp_path, deploy=True)
    written = (tmp_path / ".env").read_text()
    for path in (tmp_path, tmp_path / ".env"):
        with pytest.raises(InputError, match="exists already"):
            init(path, deploy=True)
    assert (tmp_path / ".env").read_text() == written
    assert (tmp_path / "keys.env").read_text() == "MINE=1\n"


@pytest.mark.parametrize("started_in", [".", "deploy"])
def test_init_finds_the_stack_from_the_repository_or_its_own_folder(tmp_path, monkeypatch, started_in):
    (tmp_path / "deploy").mkdir()
    monkeypatch.chdir(tmp_path / started_in)
    with pytest.raises(InputError, match=r"no compose\.yaml"):
        init(deploy=True)
    (tmp_path / "deploy" / "compose.yaml").touch()
    init(deploy=True)
    assert list(tmp_path.rglob(".env")) == [tmp_path / "deploy" / ".env"]


def test_the_sweep_that_ships_with_the_stack_loads():
    assert load_sweep(ROOT / "deploy" / "sweeps" / "sweep.yaml", None).runs_programs
