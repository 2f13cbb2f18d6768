"""Short ways to see what a question file gives: its prompts, its labels, or its refusal."""

import re
from pathlib import Path

import pytest
import yaml

from orchestrator.errors import InputError
from orchestrator.prompts.strategy import as_text, load_strategy
from tests.datasets.helpers import opened, samples, streamed
from tests.support import shared_file


def case(name):
    return shared_file(f"cases/doubtful/{name}")


def prompts(source, **options):
    """By sample id."""
    strategy, found = load_strategy("direct", Path()), {}
    for dataset in opened(source, **options):
        found |= {sample.sample_id: as_text(strategy.renderer(dataset)(sample)) for sample in streamed([dataset])}
    return found


def instructions(source, **options):
    return {prompt.partition("Now answer")[0] for prompt in prompts(source, **options).values()}


def labels(source, **options):
    return sorted(sample.expected for sample in samples(source, **options))


def refusal(source, **options):
    with pytest.raises(InputError) as raised:
        opened(source, **options)
    return str(raised.value)


def advice_in(message):
    """Each setting that a refusal spells out, as options."""
    return [yaml.safe_load(setting) for setting in re.findall(r"`(\w+: [^`]+)`", message) if "NAME" not in setting]
