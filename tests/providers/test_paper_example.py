from orchestrator.files.documents import read_yaml, validated
from orchestrator.sweeps.spec import SweepSpec
from tests.support import ROOT


def test_the_paper_example_gives_each_of_four_models_cloudflare_and_a_fallback():
    sweep = validated(SweepSpec, read_yaml(ROOT / "examples" / "paper.yaml"))
    models = [model.name for model in sweep.models]
    assert len(models) == 4
    assert [(account.provider, account.fallback, list(account.models)) for account in sweep.accounts.values()] == [
        ("cloudflare", False, models),
        ("huggingface", True, models),
    ]
