import pytest

from orchestrator.embedded.services import stop_services
from tests.embedded.commands import Command, use_home


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home that does not exist yet. As root, other users cannot enter the folder above it."""
    use_home(monkeypatch, tmp_path / "home")
    yield tmp_path / "home"
    stop_services()


@pytest.fixture(scope="session")
def _reused_home(tmp_path_factory):
    return tmp_path_factory.mktemp("reused") / "home"


@pytest.fixture
def used_home(_reused_home, monkeypatch):
    """A home with nothing running, shared among tests to spare each the creation of a database."""
    use_home(monkeypatch, _reused_home)
    yield _reused_home
    stop_services()


@pytest.fixture
def start_command():
    commands = []

    def start(*arguments, **options):
        commands.append(Command(*arguments, **options))
        return commands[-1]

    yield start
    for command in commands:
        command.kill()
