"""One worker process: an event loop for the calls, a thread for the intake, and one for the feeder."""

import asyncio
import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import redis.asyncio

from orchestrator.dispatch.board import parse_account
from orchestrator.dispatch.feeder import feed_while_leading
from orchestrator.dispatch.queues import JUDGE_QUEUE, REDIS_TIMEOUTS, SIMILARITY_QUEUE, call_queue, open_redis
from orchestrator.embedded.services import Services
from orchestrator.errors import ServiceError
from workers.calls.call import read_calls
from workers.calls.runner import AccountRunner
from workers.context import Context
from workers.intake import Intake
from workers.link import Link, Row
from workers.recorder import HeldBatch, Recorder
from workers.stages.programs import ProgramStage
from workers.stages.similarity import SimilarityStage

_HEARTBEAT_S = 0.2
_TRUSTED_S = 5.0  # well inside the ten seconds after which the feeder gives a silent worker's jobs away

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    accounts: Collection[str] = ()  # none: every account whose key is at hand
    only_sweep: int | None = None
    max_in_flight: int | None = None


class Worker:
    def __init__(self, services: Services, options: Options) -> None:
        self._services, self._options = services, options
        name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(3)}"
        self._links = [Link(services.database_url) for _ in range(3)]  # so that none waits behind another
        self._recorder = Recorder(self._links[1], name)
        limits = redis.asyncio.Redis.from_url(services.redis_url, **REDIS_TIMEOUTS)
        self._context = Context(name, self._links[0], limits, self._recorder, options.max_in_flight)
        self._queues = open_redis(services.redis_url)
        self._intake = Intake(self._queues, self._links[2], name, self._deliver)
        self._programs, self._similarities = ProgramStage(self._context), SimilarityStage(self._context)
        self._runners: dict[str, AccountRunner] = {}
        self._serving: list[str] = []
        self._tasks = asyncio.TaskGroup()
        self._stage_tasks: dict[int, asyncio.Task[None]] = {}
        self._forever: list[asyncio.Task[None]] = []
        self._draining = threading.Event()
        self._loop = asyncio.get_running_loop()

    def drain(self) -> None:
        """Finish and store the calls in flight, hand back the rest, and stop."""
        if not self._draining.is_set():
            log.info("Stopping once the calls in flight have ended.")
        self._draining.set()
        self._recall(list(self._recorder.held))

    async def run(self) -> None:
        """Any fault that is not an outage ends the process, and the feeder gives its jobs to others."""
        feed = partial(feed_while_leading, self._services.database_url, self._queues)
        async with self._tasks:
            threads = [
                self._tasks.create_task(_in_own_thread(work, self._draining)) for work in (feed, self._intake.run)
            ]
            self._forever.append(self._tasks.create_task(self._recorder.run()))
            while not (self._draining.is_set() and all(thread.done() for thread in threads) and self._recorder.idle):
                if not await self._heartbeat():
                    await asyncio.sleep(_HEARTBEAT_S)
            for task in self._forever:
                task.cancel()
        with suppress(ServiceError):
            await self._context.link.rows("leave", {"worker": self._context.worker})
        for runner in self._runners.values():
            await runner.close()
        await self._programs.close()

    async def _heartbeat(self) -> bool:
        """True where there is something new to announce at once."""
        started, held, serving = time.monotonic(), list(self._recorder.held), self._serving
        values = {
            "worker": self._context.worker,
            "accounts": [] if self._draining.is_set() else serving,
            "only_sweep": self._options.only_sweep,
            "draining": self._draining.is_set(),
            "sandbox_error": self._programs.error,
            "held": held,
        }
        try:
            (news,) = await self._context.link.rows("heartbeat", values)
        except ServiceError:
            self._context.trusted_until = 0
            return False
        self._recall(set(held) - set(news["wanted"]))
        self._context.trusted_until = started + _TRUSTED_S
        self._serve(news["accounts"] or {})
        self._listen(news["busy_queues"])
        return self._serving != serving

    def _serve(self, configs: dict[str, str]) -> None:
        serving = []
        for name, config in configs.items():
            account = parse_account(config)
            if self._options.accounts and name not in self._options.accounts:
                continue
            if account.key_variables and not account.keys_at_hand():
                continue
            serving.append(name)
            if name not in self._runners:
                self._runners[name] = AccountRunner(self._context, name, account, self._tasks)
                self._forever.append(self._tasks.create_task(self._runners[name].run()))
                log.info("Working for account %s.", name)
            elif self._runners[name].account is not account:
                self._runners[name].reconfigure(account)
        self._serving = sorted(serving)

    def _listen(self, busy_queues: list[str]) -> None:
        queues: dict[str, Callable[[], bool]] = {}
        for name in self._serving:
            queues[call_queue(name, urgent=True)] = lambda: True
            queues[call_queue(name)] = partial(getattr, self._runners[name], "has_room")
        queues[JUDGE_QUEUE] = lambda: self._programs.has_room
        queues[SIMILARITY_QUEUE] = lambda: self._similarities.has_room
        self._intake.open_queues = {name: has_room for name, has_room in queues.items() if name in busy_queues}

    def _deliver(self, claim: Row) -> None:
        """From the intake's thread, which waits so that it next sees the room that is left."""
        asyncio.run_coroutine_threadsafe(self._accept(claim), self._loop).result()

    async def _accept(self, claim: Row) -> None:
        if claim["id"] in self._recorder.held:
            return
        if claim["unwanted"] or self._draining.is_set():
            self._recorder.hold(HeldBatch(claim["id"], 0))
        elif claim["stage"] == "call":
            batch, calls = read_calls(claim)
            self._recorder.hold(batch)
            self._runners[batch.account].accept(batch, calls)
        else:
            held = HeldBatch(claim["id"], len(claim["jobs"]))
            self._recorder.hold(held)
            task = self._stage_tasks[held.id] = self._tasks.create_task(self._run_stage(held, claim))
            task.add_done_callback(partial(self._close_stage, held))
            await asyncio.sleep(0)

    async def _run_stage(self, batch: HeldBatch, claim: Row) -> None:
        with suppress(ServiceError):
            await (self._programs if claim["stage"] == "judge" else self._similarities).work(batch, claim)

    def _close_stage(self, batch: HeldBatch, _: asyncio.Task[None]) -> None:
        """These stages cost nothing to do again, so whatever is unfinished is simply handed back."""
        del self._stage_tasks[batch.id]
        if batch.remaining:
            batch.remaining = 0
            self._recorder.hold(batch)

    def _recall(self, batches: Collection[int]) -> None:
        held = self._recorder.held
        recalled = [held[batch] for batch in batches if batch in held and held[batch].remaining]
        for batch in recalled:
            batch.recalled = True
            if task := self._stage_tasks.get(batch.id):
                task.cancel()
        for runner in self._runners.values() if recalled else ():
            runner.hand_back_recalled()


async def _in_own_thread(work: Callable[[threading.Event], None], stop: threading.Event) -> None:
    """Not in the loop's pool, whose few threads are for short work."""
    pool = ThreadPoolExecutor(1)
    try:
        await asyncio.get_running_loop().run_in_executor(pool, work, stop)
    finally:
        pool.shutdown(wait=False)
