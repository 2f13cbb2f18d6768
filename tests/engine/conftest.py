import socket

import pytest

from tests.engine.rig import Rig, rig_with_own_services
from tests.standin import StandIn
from tests.stopping.reasoners import Reasoners


@pytest.fixture
def provider():
    with StandIn() as running:
        yield running


@pytest.fixture
def server():
    """Simulated models whose accuracy falls with k. A test adds them to `server.models`."""
    with Reasoners({}) as running:
        yield running


@pytest.fixture
def rig(tmp_path, provider, services, database_url):
    with Rig(tmp_path, provider, database_url, services.redis_url) as running:
        running.redis.flushall()
        yield running
    _show_log(running)


@pytest.fixture
def own_rig(tmp_path, provider):
    with rig_with_own_services(tmp_path, provider) as running:
        yield running
    _show_log(running)


def _show_log(rig):
    log = rig.log.read_text() if rig.log.exists() else ""
    print(log)
    assert "Traceback" not in log


@pytest.fixture
def unused_port():
    """Ours for the test, with nothing listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
