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
from sandbox.outcomes import Outcome, outcome_of
from sandbox.runner.protocol import Ending, Limits
from sandbox.runner_client import RunnerClient

log = logging.getLogger(__name__)

SLOW_AFTER_S = 0.25
MAINTAIN_EVERY_S = 0.1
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
        self._idle: list[RunnerClient] = []  # a stack: the box that was used last has the libraries loaded
        self._busy: set[RunnerClient] = set()
        self._starting = 0
        self._waiters: deque[asyncio.Future[RunnerClient]] = deque()
        self._tasks: set[asyncio.Task[None]] = set()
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
        if any(not client.lost for client in (*self._idle, *self._busy)):
            return None
        return self._start_fault

    async def open(self) -> None:
        """Start the pool, and return once one box has answered."""
        self._idle.append(await self._new_client())
        self._spawn(self._maintain())

    async def close(self) -> None:
        self._closed = True
        self._refuse_waiters(SandboxError("the service is stopping"))
        for client in (*self._idle, *self._busy):
            self._retire(client)
        while self._tasks:
            await asyncio.wait(self._tasks)

    async def run(self, program: str, timeout_s: float) -> Outcome:
        source = program.encode(errors="surrogatepass")
        client = await self._acquire()
        with contextlib.suppress(BoxLostError):
            if outcome := await self._attempt(client, source, timeout_s, last=False):
                return outcome
        # The box or the program was killed, and nothing says by whom. A box that has run nothing else will tell.
        outcome = await self._attempt(await self._fresh_client(), source, timeout_s, last=True)
        assert outcome is not None
        return outcome

    async def _attempt(self, client: RunnerClient, source: bytes, timeout_s: float, *, last: bool) -> Outcome | None:
        """Run the program once. Returns None if it was killed for no known reason and this is not the `last` try."""
        retire_reason: str | None = "abandoned"  # stands if the caller hangs up, or the runner does not answer
        started = time.monotonic()
        try:
            run = await client.run(source, timeout_s)
            if run.killed_by_unknown or run.ending == Ending.MEMORY:
                retire_reason = "memory"
            elif not run.box_as_new:
                retire_reason = "written_to"
            else:
                retire_reason = None
            if run.killed_by_unknown and not last:
                return None
            return outcome_of(run, self._limits, timeout_s)
        except BoxLostError:
            retire_reason = "lost"
            run_ms = round((time.monotonic() - started) * 1000, 3)
            if last and not self._closed and await asyncio.to_thread(client.box.died_of_its_program):
                return Outcome("error", None, "", "The program used up its container's memory, which ended it.", run_ms)
            raise
        finally:
            if retire_reason is None:
                self._offer(client)
            else:
                self._retire(client, retire_reason)

    async def _acquire(self) -> RunnerClient:
        self._drop_lost()
        if self._idle:
            client = self._idle.pop()
            self._busy.add(client)
            return client
        if self._closed:
            raise SandboxError("the service is stopping")
        if fault := self.fault:
            raise SandboxError(fault)
        if len(self._waiters) >= self.size.queue or self._slow() >= self.size.most:
            raise PoolFullError
        waiter: asyncio.Future[RunnerClient] = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        self._grow()
        return await self._wait_for(waiter)

    async def _wait_for(self, waiter: asyncio.Future[RunnerClient]) -> RunnerClient:
        try:
            return await waiter
        except asyncio.CancelledError:
            if waiter in self._waiters:
                self._waiters.remove(waiter)
            elif not waiter.cancelled() and waiter.exception() is None:
                self._offer(waiter.result())
            raise

    def _offer(self, client: RunnerClient) -> None:
        """Give a free box to the first waiting program, or keep it idle."""
        if self._closed:
            self._retire(client)
            return
        while self._waiters:
            if not (waiter := self._waiters.popleft()).done():
                self._busy.add(client)
                waiter.set_result(client)
                return
        self._busy.discard(client)
        self._idle.append(client)

    def _retire(self, client: RunnerClient, reason: str | None = None) -> None:
        if client in self._busy:
            self._busy.remove(client)
        elif client in self._idle:
            self._idle.remove(client)
        else:
            return
        if reason:
            self.replaced[reason] += 1
        self._spawn(client.close())

    def _refuse_waiters(self, error: Exception) -> None:
        while self._waiters:
            if not (waiter := self._waiters.popleft()).done():
                waiter.set_exception(error)

    async def _maintain(self) -> None:
        while not self._closed:
            self._drop_lost()
            now = time.monotonic()
            for client in list(self._idle):
                if len(self._idle) > self.size.warm and now - client.last_used > SPARE_KEPT_S:
                    self._retire(client)
                elif now - client.last_heard > PING_EVERY_S:
                    self._idle.remove(client)
                    self._busy.add(client)
                    self._spawn(self._ping(client))
            if self._slow() >= self.size.most:
                self._refuse_waiters(PoolFullError())
            self._grow()
            await asyncio.sleep(MAINTAIN_EVERY_S)

    async def _ping(self, client: RunnerClient) -> None:
        try:
            await client.ping()
        except SandboxError:
            self._retire(client, "lost")
        else:
            self._offer(client)

    def _drop_lost(self) -> None:
        for client in [client for client in self._idle if client.lost]:
            self._retire(client, "lost")

    def _slow(self) -> int:
        cutoff = time.monotonic() - SLOW_AFTER_S
        return sum(client.running_since is not None and client.running_since < cutoff for client in self._busy)

    def _grow(self) -> None:
        if self._closed or time.monotonic() < self._next_start:
            return
        slow = self._slow()
        # Behind slow programs there are often more of them, so a queue then doubles the pool.
        wanted = min(self.size.most, self.size.warm + slow + min(slow, len(self._waiters)))
        for _ in range(wanted - sum(self.boxes.values())):
            self._starting += 1
            self._spawn(self._add_box())

    async def _add_box(self, claim: asyncio.Future[RunnerClient] | None = None) -> None:
        try:
            client = await self._new_client()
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
        self._busy.add(client)
        if claim is not None and not claim.done():
            self._waiters.appendleft(claim)
        if self._closed:
            self._refuse_waiters(SandboxError("the service is stopping"))
        self._offer(client)

    def _note_start_fault(self, reason: str) -> None:
        if self._start_fault is None:
            log.error("No box can be started: %s. Trying again.", reason)
        self._start_fault = reason
        self._next_start = time.monotonic() + RESTART_AFTER_S
        if self.fault:
            self._refuse_waiters(SandboxError(reason))

    async def _fresh_client(self) -> RunnerClient:
        if self._closed:
            raise SandboxError("the service is stopping")
        claim: asyncio.Future[RunnerClient] = asyncio.get_running_loop().create_future()
        self._starting += 1
        self._spawn(self._add_box(claim))
        return await self._wait_for(claim)

    async def _new_client(self) -> RunnerClient:
        client = RunnerClient(await asyncio.to_thread(self.backend.start_box), self._limits)
        try:
            await client.open()
        except BaseException:
            await client.close()
            raise
        return client

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
