import pytest

from tests.sandbox.service import BACKENDS, running_service


@pytest.fixture(scope="session", params=BACKENDS)
def backend(request):
    return request.param


@pytest.fixture(scope="module")
def sandbox(backend):
    """One box, so that each program meets whatever the one before it left. The limits are small, to spare the host."""
    limits = ("--max-boxes", "1", "--memory-mb", "128", "--scratch-mb", "4", "--output-mb", "1", "--processes", "16")
    with running_service(backend, *limits, environment={"PROVIDER_KEY": "set-outside"}) as service:
        yield service


@pytest.fixture(scope="module")
def plain_sandbox():
    """For what does not depend on the back end."""
    with running_service("bubblewrap", "--warm", "1") as service:
        yield service
