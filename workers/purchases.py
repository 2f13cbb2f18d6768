"""The jobs that this worker is buying, or has just bought.

A worker that was silent for long loses its jobs, and may be given them again while its first calls are still out.
"""

from typing import Generic, TypeVar

Group = TypeVar("Group")


class Purchases(Generic[Group]):
    def __init__(self) -> None:
        self._buyers: dict[int, Group] = {}  # by job
        self._waiting: dict[int, list[Group]] = {}
        self._uncommitted: set[int] = set()
        self._committed: set[int] = set()  # since the last claim. The next may have been read before that commit.

    def begin(self, job: int, group: Group) -> None:
        self._buyers[job] = group

    def wait_for(self, job: int, group: Group) -> bool:
        """If a call for the job is out, make this group wait for it, and return True."""
        if job in self._buyers:
            self._waiting.setdefault(job, []).append(group)
        return job in self._buyers

    def end(self, job: int, group: Group, *, is_answered: bool) -> list[Group]:
        """Note that the job's call has ended, and return the groups that waited for it."""
        if self._buyers.get(job) is not group:
            return []
        del self._buyers[job]
        if is_answered:
            self._uncommitted.add(job)
        return self._waiting.pop(job, [])

    def is_answered(self, job: int) -> bool:
        return job in self._uncommitted or job in self._committed

    def commit(self, jobs: set[int]) -> None:
        self._uncommitted -= jobs
        self._committed |= jobs

    def claim_accepted(self) -> None:
        self._committed.clear()
