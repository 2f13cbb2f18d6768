"""The services that a command holds while it runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from orchestrator.store.database import Connection


@contextmanager
def database() -> Iterator["Connection"]:
    from orchestrator.embedded.services import open_services
    from orchestrator.store.database import connect

    with open_services() as services, connect(services.database_url) as db:
        yield db
