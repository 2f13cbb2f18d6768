"""Keeps boxes warm, lends each to one program at a time, and replaces any that is in doubt.

The pool aims at `warm` boxes for quick programs, plus one for each slow program that is running, up to `most`.
"""

import asyncio
import contextlib
import logging
import time
from collections import Counter, deque
from collections.abc import Coroutine
from typing import Any, NamedTuple

from sandbox.boxes import Backend
from sandbox.errors import BoxLostError, PoolFullError, SandboxError
from sandbox.link import Link
from sandbox.outcomes import Outcome, outcome_of
from sandbox.runner.protocol import Ending, Limits

log = logging.getLogger(__name__)

SLOW_AFTER_S = 0.25
TEND_EVERY_S = 0.1
PING_EVERY_S = 10
SPARE_KEPT_S = 120
RESTART_AFTER_S = 1


class PoolSize(NamedTuple):
    warm: int
    most: int
    queue: int


class Pool:
    def __init__(self, backend: Backend, limits: Limits, size: PoolSize) -> None:
        self.backend = backend
        self.size = size
        self.replaced: Counter[str] = Counter()
        self._limits = limits
        self._idle: list[Link] = []  # a stack: the box that was used last has the libraries loaded
        self._busy: set[Link] = set()
        self._starting = 0
        self._waiters: deque[asyncio.Future[Link]] = deque()
        self._chores: set[asyncio.Task[None]] = set()
        self._start_fault: str | None = None
        self._next_start = 0.0
        self._closed = False

    @property
    def boxes(self) -> dict[str, int]:
        return {"idle": len(self._idle), "busy": len(self._busy), "starting": self._starting}

    @property
    def waiting(self) -> int:
        return len(self._waiters)

    @property
    def fault(self) -> str | None:
        """Why no program can be run, if that is so."""
        return None if any(not link.lost for link in (*self._idle, *self._busy)) else self._start_fault

    async def open(self) -> None:
        """Returns once one box has answered."""
        self._idle.append(await self._new_link())
        self._spawn(self._tend())

    async def close(self) -> None:
        self._closed = True
        self._refuse_waiters(SandboxError("the service is stopping"))
        for link in (*self._idle, *self._busy):
            self._retire(link)
        while self._chores:
            await asyncio.wait(self._chores)

    async def run(self, program: str, timeout_s: float) -> Outcome:
        source = program.encode(errors="surrogatepass")
        link = await self._acquire()
        with contextlib.suppress(BoxLostError):
            if outcome := await self._attempt(link, source, timeout_s, last=False):
                return outcome
        # The box or the program was killed, and nothing says by whom. A box that has run nothing else will tell.
        outcome = await self._attempt(await self._fresh_link(), source, timeout_s, last=True)
        assert outcome is not None
        return outcome

    async def _attempt(self, link: Link, source: bytes, timeout_s: float, *, last: bool) -> Outcome | None:
        doubt: str | None = "abandoned"  # stands if the caller hangs up, or the runner does not answer
        started = time.monotonic()
        try:
            run = await link.run(source, timeout_s)
            if run.killed_by_unknown or run.ending == Ending.MEMORY:
                doubt = "memory"
            else:
                doubt = None if run.box_as_new else "written_to"
            return None if run.killed_by_unknown and not last else outcome_of(run, self._limits, timeout_s)
        except BoxLostError:
            doubt = "lost"
            run_ms = round((time.monotonic() - started) * 1000, 3)
            if last and not self._closed and await asyncio.to_thread(link.box.died_of_its_program):
                return Outcome("error", None, "", "The program used up its container's memory, which ended it.", run_ms)
            raise
        finally:
            if doubt is None:
                self._offer(link)
            else:
                self._retire(link, doubt)

    async def _acquire(self) -> Link:
        self._drop_lost()
        if self._idle:
            link = self._idle.pop()
            self._busy.add(link)
            return link
        if fault := "the service is stopping" if self._closed else self.fault:
            raise SandboxError(fault)
        if len(self._waiters) >= self.size.queue or self._slow() >= self.size.most:
            raise PoolFullError
        waiter: asyncio.Future[Link] = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        self._grow()
        return await self._wait_for(waiter)

    async def _wait_for(self, waiter: asyncio.Future[Link]) -> Link:
        try:
            return await waiter
        except asyncio.CancelledError:
            if waiter in self._waiters:
                self._waiters.remove(waiter)
            elif not waiter.cancelled() and waiter.exception() is None:
                self._offer(waiter.result())
            raise

    def _offer(self, link: Link) -> None:
        if self._closed:
            self._retire(link)
            return
        while self._waiters:
            if not (waiter := self._waiters.popleft()).done():
                self._busy.add(link)
                waiter.set_result(link)
                return
        self._busy.discard(link)
        self._idle.append(link)

    def _retire(self, link: Link, reason: str | None = None) -> None:
        if link in self._busy:
            self._busy.remove(link)
        elif link in self._idle:
            self._idle.remove(link)
        else:
            return
        if reason:
            self.replaced[reason] += 1
        self._spawn(link.close())

    def _refuse_waiters(self, error: Exception) -> None:
        while self._waiters:
            if not (waiter := self._waiters.popleft()).done():
                waiter.set_exception(error)

    async def _tend(self) -> None:
        while not self._closed:
            self._drop_lost()
            now = time.monotonic()
            for link in list(self._idle):
                if len(self._idle) > self.size.warm and now - link.last_used > SPARE_KEPT_S:
                    self._retire(link)
                elif now - link.last_heard > PING_EVERY_S:
                    self._idle.remove(link)
                    self._busy.add(link)
                    self._spawn(self._ping(link))
            if self._slow() >= self.size.most:
                self._refuse_waiters(PoolFullError())
            self._grow()
            await asyncio.sleep(TEND_EVERY_S)

    async def _ping(self, link: Link) -> None:
        try:
            await link.ping()
        except SandboxError:
            self._retire(link, "lost")
        else:
            self._offer(link)

    def _drop_lost(self) -> None:
        for link in [link for link in self._idle if link.lost]:
            self._retire(link, "lost")

    def _slow(self) -> int:
        cutoff = time.monotonic() - SLOW_AFTER_S
        return sum(link.running_since is not None and link.running_since < cutoff for link in self._busy)

    def _grow(self) -> None:
        if self._closed or time.monotonic() < self._next_start:
            return
        slow = self._slow()
        # Behind slow programs there are often more of them, so a queue then doubles the pool.
        wanted = min(self.size.most, self.size.warm + slow + min(slow, len(self._waiters)))
        for _ in range(wanted - sum(self.boxes.values())):
            self._starting += 1
            self._spawn(self._add_box())

    async def _add_box(self, claim: asyncio.Future[Link] | None = None) -> None:
        try:
            link = await self._new_link()
        except Exception as error:
            self._note_start_fault(str(error))
            if claim is not None and not claim.done():
                claim.set_exception(SandboxError(str(error)))
            return
        finally:
            self._starting -= 1
        if self._start_fault is not None:
            log.warning("Boxes can be started again.")
            self._start_fault = None
        self._busy.add(link)
        if claim is not None and not claim.done():
            self._waiters.appendleft(claim)
        if self._closed:
            self._refuse_waiters(SandboxError("the service is stopping"))
        self._offer(link)

    def _note_start_fault(self, reason: str) -> None:
        if self._start_fault is None:
            log.error("No box can be started: %s. Trying again.", reason)
        self._start_fault = reason
        self._next_start = time.monotonic() + RESTART_AFTER_S
        if self.fault:
            self._refuse_waiters(SandboxError(reason))

    async def _fresh_link(self) -> Link:
        if self._closed:
            raise SandboxError("the service is stopping")
        claim: asyncio.Future[Link] = asyncio.get_running_loop().create_future()
        self._starting += 1
        self._spawn(self._add_box(claim))
        return await self._wait_for(claim)

    async def _new_link(self) -> Link:
        link = Link(await asyncio.to_thread(self.backend.start_box), self._limits)
        try:
            await link.open()
        except BaseException:
            await link.close()
            raise
        return link

    def _spawn(self, chore: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(chore)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
