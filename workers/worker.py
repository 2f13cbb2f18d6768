"""One worker process: an event loop for the calls, a thread for the intake, and one for the feeder."""

import asyncio
import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import redis

from orchestrator.dispatch.feeder import feed_while_leading
from orchestrator.dispatch.queues import JUDGE_QUEUE, SIMILARITY_QUEUE, call_queue, open_redis
from orchestrator.dispatch.snapshot_reader import parse_account
from orchestrator.embedded.services import Services
from orchestrator.errors import ServiceError
from orchestrator.model.kind import KINDS
from orchestrator.store.database import first_line
from orchestrator.store.queries import as_json
from workers.calls.call import CallGroup, read_calls
from workers.calls.limiter import Limiter
from workers.calls.runner import AccountRunner
from workers.database import Database, Row
from workers.giving_up import GivingUp, hand_back_everything
from workers.intake import Intake
from workers.limits.client import open_async_redis
from workers.limits.lease import Leases
from workers.limits.minute import MinuteLimits
from workers.open_files import SocketBudget
from workers.provider_batches.stage import ProviderBatchStage
from workers.recorder import HeldGroup, Recorder
from workers.runtime import Runtime
from workers.stages.programs import ProgramStage
from workers.stages.similarity import SimilarityStage
from workers.usage import UsageLog

_HEARTBEAT_S = 0.2
_REDIS_CHECK_S = 1.0
_TRUSTED_S = 5.0  # well inside the ten seconds after which the feeder gives a silent worker's jobs away

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    accounts: Collection[str] = ()  # none: each account (of `only_sweep`) whose key is at hand
    only_sweep: int | None = None
    max_in_flight: int | None = None


class Worker:
    def __init__(self, services: Services, options: Options) -> None:
        self._services, self._options = services, options
        # Loaded at the first reply, the scorers would hold up calls that the limits have cleared, which then bunch.
        _ = KINDS.built_in
        name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(3)}"
        # Commits and claims have connections of their own, so that neither waits behind the other or a heartbeat.
        database = Database(services.database_url)
        self._recorder_database = Database(services.database_url)
        self._intake_database = Database(services.database_url)
        self._recorder = Recorder(self._recorder_database, name)
        self._runtime = Runtime(name, database, self._recorder, UsageLog(database), options.max_in_flight)
        self._minute = MinuteLimits(open_async_redis(services.redis_url), name)
        self._limiter = Limiter(self._minute, Database(services.database_url))
        self._leases = Leases(self._runtime)
        self._queues = open_redis(services.redis_url)
        self._intake = Intake(self._queues, self._intake_database, name, self._deliver)
        self._programs, self._similarities = ProgramStage(self._runtime), SimilarityStage(self._runtime)
        self._provider_batches = ProviderBatchStage(
            self._runtime, services.database_url, options.only_sweep, self._open_accounts
        )
        self._runners: dict[str, AccountRunner] = {}
        self._settings: dict[str, tuple[float, str]] = {}
        self._accounts_version = ""
        self._serving: list[str] = []
        self._skipped: set[tuple[str, str]] = set()  # accounts, with their providers, whose plug-in is missing
        self._redis_error: str | None = None
        self._tasks = asyncio.TaskGroup()
        self._stage_tasks: dict[int, asyncio.Task[None]] = {}
        self._forever: list[asyncio.Task[None]] = []
        self._draining = threading.Event()
        self._giving_up = False
        self._sockets = SocketBudget(options.max_in_flight)
        self._loop = asyncio.get_running_loop()

    def drain(self) -> None:
        """Finish and store the calls in flight, hand back the rest, and stop."""
        if not self._draining.is_set():
            log.info("Stopping once the calls in flight have ended.")
        self._draining.set()
        self._recall(list(self._recorder.held))

    def give_up(self) -> None:
        """Stop without waiting for the calls in flight."""
        self.drain()
        self._giving_up = True

    async def run(self) -> None:
        """Work until drained. Any fault that is not an outage ends the process, and its jobs go to others."""
        try:
            await self._work()
        except* GivingUp:
            await hand_back_everything(self._runtime)

    async def _work(self) -> None:
        feed = partial(feed_while_leading, self._services.database_url, self._queues, self._runtime.database.trips)
        async with self._tasks:
            for database in (self._recorder_database, self._intake_database):
                self._tasks.create_task(database.open())
            threads = [
                self._tasks.create_task(_in_own_thread(work, self._draining)) for work in (feed, self._intake.run)
            ]
            for part in (self._recorder, self._runtime.usage, self._limiter, self._leases, self._provider_batches):
                self._forever.append(self._tasks.create_task(part.run()))
            self._forever.append(self._tasks.create_task(self._watch_redis()))
            while True:
                threads_are_done = all(thread.done() for thread in threads)
                if self._draining.is_set() and threads_are_done and self._is_idle():
                    break
                if self._giving_up and threads_are_done:
                    raise GivingUp
                if not await self._heartbeat():
                    await asyncio.sleep(_HEARTBEAT_S)
            for task in self._forever:
                task.cancel()
        await self._runtime.usage.store()
        with suppress(ServiceError):
            await self._runtime.database.rows("leave", {"worker": self._runtime.worker})
        for runner in self._runners.values():
            await runner.close()
        await self._programs.close()

    def _is_idle(self) -> bool:
        return self._recorder.idle and self._provider_batches.may_stop

    def _open_accounts(self) -> list[str]:
        return [] if self._draining.is_set() else self._serving

    async def _heartbeat(self) -> bool:
        """Report to Postgres, and act on its answer. True if the served accounts changed, which is reported at once."""
        started, held, serving = time.monotonic(), list(self._recorder.held), self._serving
        values = {
            "worker": self._runtime.worker,
            "accounts": self._open_accounts(),
            "only_sweep": self._options.only_sweep,
            "draining": self._draining.is_set(),
            "sandbox_error": self._programs.error,
            "redis_error": self._redis_error,
            "store_error": self._recorder.error,
            "trip_s": max(self._runtime.database.trips.min_s, self._minute.trips.min_s),
            "calling": list({group.sweep_id for group in self._call_groups() if group.in_flight}),
            "late_groups": [group for runner in self._runners.values() for group in runner.late_groups(started)],
            "holds": as_json([hold for runner in self._runners.values() for hold in runner.holds(started)]),
            "accounts_version": self._accounts_version,
            "named": list(self._options.accounts),
            "held": held,
        }
        try:
            (news,) = await self._runtime.database.rows("heartbeat", values)
        except ServiceError:
            self._runtime.trusted_until = 0
            return False
        self._recall(set(held) - set(news["wanted"]))
        self._runtime.trusted_until = started + _TRUSTED_S
        if news["accounts_version"] != self._accounts_version:
            self._accounts_version = news["accounts_version"]
            accounts = (news["changed_accounts"] or {}).items()
            self._serving = sorted(name for name, settings in accounts if self._configure(name, *settings))
            concurrencies = [runner.account.concurrency for runner in self._runners.values()]
            self._runtime.max_in_flight = self._sockets.cap(concurrencies)
        self._listen(news["busy_queues"] or {})
        return self._serving != serving

    def _configure(self, name: str, updated_at: float, config: str) -> bool:
        """Whether this worker can serve the account. Its settings come with heartbeats and claims, in any order."""
        self._settings[name] = max(self._settings.get(name, (0, "")), (updated_at, config))
        account = parse_account(self._settings[name][1])
        if account.missing_plugin:
            if (name, account.provider) not in self._skipped:
                self._skipped.add((name, account.provider))
                log.warning("Account %s is left to other workers. %s", name, account.missing_plugin)
            return False
        if account.key_variables and not account.keys_at_hand():
            return False
        if name not in self._runners:
            self._runners[name] = AccountRunner(self._runtime, name, account, self._tasks, self._limiter, self._leases)
            log.info("Working for account %s.", name)
        elif self._runners[name].account is not account:
            self._runners[name].reconfigure(account)
        return True

    async def _watch_redis(self) -> None:
        """With no Redis there are no permits, so what this worker holds is better off with one that has it."""
        while True:
            try:
                await self._minute.ask([])  # which also keeps the measure of its distance and its clock fresh
                self._redis_error = None
            except (redis.RedisError, OSError) as error:
                self._redis_error = first_line(error)
                self._recall([group.id for group in self._call_groups()])
            await asyncio.sleep(_REDIS_CHECK_S)

    def _call_groups(self) -> list[CallGroup]:
        return [group for group in self._recorder.held.values() if isinstance(group, CallGroup)]

    def _listen(self, busy_queues: Mapping[str, list[str]]) -> None:
        queues: dict[str, Callable[[], float]] = {}
        for name in self._serving:
            self._runners[name].models_with_work = busy_queues.get(call_queue(name), ())
            queues[call_queue(name, urgent=True)] = lambda: 1
            queues[call_queue(name)] = partial(getattr, self._runners[name], "room")
        queues[JUDGE_QUEUE] = lambda: self._programs.has_room
        queues[SIMILARITY_QUEUE] = lambda: self._similarities.has_room
        self._intake.open_queues = {name: room for name, room in queues.items() if name in busy_queues}

    def _deliver(self, claims: list[Row]) -> None:
        """Hand claims to the event loop. The intake's thread waits here, so that it next sees the room that is left."""
        asyncio.run_coroutine_threadsafe(self._accept_all(claims), self._loop).result()

    async def _accept_all(self, claims: list[Row]) -> None:
        for claim in claims:
            await self._accept(claim)
        self._recorder.purchases.claim_accepted()

    async def _accept(self, claim: Row) -> None:
        if claim["id"] in self._recorder.held:
            return
        has_key = not claim["settings"] or self._configure(claim["account"], *claim["settings"])
        if claim["unwanted"] or self._draining.is_set() or not has_key:
            self._recorder.hold(HeldGroup(claim["id"], 0))
        elif claim["stage"] == "call":
            group, calls = read_calls(claim)
            self._recorder.hold(group)
            self._runners[group.account].accept(group, calls)
        else:
            held = HeldGroup(claim["id"], len(claim["jobs"]))
            self._recorder.hold(held)
            task = self._stage_tasks[held.id] = self._tasks.create_task(self._run_stage(held, claim))
            task.add_done_callback(partial(self._close_stage, held))
            await asyncio.sleep(0)

    async def _run_stage(self, group: HeldGroup, claim: Row) -> None:
        stage = self._programs if claim["stage"] == "judge" else self._similarities
        try:
            await stage.work(group, claim)
        except* ServiceError:
            pass  # `_close_stage` hands back what is left

    def _close_stage(self, group: HeldGroup, _: asyncio.Task[None]) -> None:
        """Hand back what a judging or similarity group has left, since those stages cost nothing to repeat."""
        del self._stage_tasks[group.id]
        if group.remaining:
            group.remaining = 0
            self._recorder.hold(group)

    def _recall(self, groups: Collection[int]) -> None:
        held = self._recorder.held
        recalled = [held[group] for group in groups if group in held and held[group].remaining]
        for group in recalled:
            group.recalled = True
            if group.id in self._stage_tasks:
                self._stage_tasks[group.id].cancel()
        if recalled:
            for runner in self._runners.values():
                runner.hand_back_recalled()


async def _in_own_thread(work: Callable[[threading.Event], None], stop: threading.Event) -> None:
    """Run long work outside the loop's pool, whose few threads are for short work."""
    pool = ThreadPoolExecutor(1)
    try:
        await asyncio.get_running_loop().run_in_executor(pool, work, stop)
    finally:
        pool.shutdown(wait=False)
