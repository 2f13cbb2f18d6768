import pytest

from tests.sandbox.service import BACKENDS, as_ordinary_user, running_service


@pytest.fixture(scope="module", params=[*BACKENDS, "bubblewrap-as-user"])
def sandbox(request):
    """One box, so that each program meets whatever the one before it left. The limits are small, to spare the host."""
    limits = ("--max-boxes", "1", "--memory-mb", "128", "--scratch-mb", "4", "--output-mb", "1", "--processes", "16")
    backend, as_user, _ = request.param.partition("-as-user")  # bubblewrap is set up differently for root
    options = {"environment": {"PROVIDER_KEY": "set-outside"}, "wrapper": as_ordinary_user() if as_user else ()}
    with running_service(backend, *limits, **options) as service:
        yield service


@pytest.fixture(scope="module")
def plain_sandbox():
    """For what does not depend on the back end."""
    with running_service("bubblewrap", "--warm", "1") as service:
        yield service
