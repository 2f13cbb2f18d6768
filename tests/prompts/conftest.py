import pytest

from orchestrator.prompts.strategy import StrategySpec, load_strategy


@pytest.fixture
def from_template(tmp_path):
    def load(source, **fields):
        (tmp_path / "mine.j2").write_text(source)
        return load_strategy(StrategySpec(name="mine", template="mine.j2", **fields), tmp_path)

    return load
