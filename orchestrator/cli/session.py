"""The services that a command holds while it runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from orchestrator.store.database import Connection


@contextmanager
def database() -> Iterator["Connection"]:
    from orchestrator.store.session import Session

    with Session() as session:
        yield session.database()
