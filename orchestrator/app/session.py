"""Postgres and Redis for one command, started only if it comes to need them.

Every command imports this module, so its own imports wait until they are needed.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from orchestrator.datasets.refusals import RefusedDataError
    from orchestrator.embedded.services import Services
    from orchestrator.store.database import Connection
    from orchestrator.sweeps.sweep import Sweep


class Session(ExitStack):
    @cached_property
    def services(self) -> "Services":
        from orchestrator.embedded.services import open_services

        return self.enter_context(open_services())

    def database(self) -> "Connection":
        """A new connection, which lasts as long as the session."""
        from orchestrator.store.database import connect

        return self.enter_context(connect(self.services.database_url))

    def check_redis(self) -> None:
        from orchestrator.dispatch.queues import open_redis

        open_redis(self.services.redis_url).close()

    def load_sweep(self, path: Path, name: str | None = None, *, fresh: bool = False) -> "Sweep":
        """Load a sweep file, with the keys in a .env beside it. A `fresh` sweep keeps no stored prompt."""
        from orchestrator.environment import load_env_file
        from orchestrator.store.datasets import StoredSources
        from orchestrator.sweeps.loading import load_sweep

        load_env_file(path.parent)
        return load_sweep(path, StoredSources(self.database), None if fresh else self._keep_prompts, name)

    def build_sweep(self, fields: Mapping[str, Any], *, fresh: bool = False) -> "Sweep":
        """Build a sweep from the fields of a sweep file. Its paths are relative to the working folder."""
        from orchestrator.files.documents import Document
        from orchestrator.store.datasets import StoredSources
        from orchestrator.sweeps.loading import build_sweep

        stored = StoredSources(self.database)
        return build_sweep(
            Document(dict(fields), ""), Path(), stored, keep_prompts=None if fresh else self._keep_prompts
        )

    def _keep_prompts(self, sweep: "Sweep", refusals: Mapping[str, "RefusedDataError"]) -> "Sweep":
        from orchestrator.errors import ServiceError
        from orchestrator.store.kept_prompts import with_kept_prompts

        if not has_database():
            return sweep
        try:
            db = self.database()
        except ServiceError as error:  # a file can still be checked
            return replace(sweep, unreachable=error)
        with db:
            return with_kept_prompts(db, sweep, refusals)


def has_database() -> bool:
    """Whether a database is named or has been made. A first `plan` does not wait for one."""
    from orchestrator.embedded.postgres import data_folder
    from orchestrator.embedded.services import DATABASE_URL_VARIABLE

    return bool(os.environ.get(DATABASE_URL_VARIABLE)) or data_folder().exists()


@contextmanager
def database() -> Iterator["Connection"]:
    """One connection, in a session of its own."""
    with Session() as session:
        yield session.database()
