import os

import pytest

from tests.standin import DEFAULTS, StandIn


@pytest.fixture(scope="package")
def running_provider():
    with StandIn() as provider:
        yield provider


@pytest.fixture
def provider(running_provider):
    """One process serves the whole package, so tests change only the default key's settings."""
    running_provider.configure(**DEFAULTS)
    running_provider.clear()
    return running_provider


@pytest.fixture(autouse=True)
def no_proxy_of_the_machine(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
