"""Judges stored replies, by way of the sandbox where they hold a program."""

import asyncio
import logging
import time
from contextlib import ExitStack
from functools import partial

import aiohttp
import orjson

from orchestrator.embedded.sandbox import SandboxEndpoint, open_sandbox
from orchestrator.errors import InfersweepError, ServiceError
from orchestrator.model.kind import KINDS
from orchestrator.scoring.judge import Scorer
from orchestrator.store.database import first_line
from orchestrator.store.rescoring import Judged, ProgramToRun, judge_stored, judgement_row, stored_replies
from orchestrator.sweeps.spec import Judging
from workers.calls.call import scorer_for
from workers.database import Row
from workers.recorder import HeldGroup
from workers.runtime import Runtime
from workers.stages.sandbox_replies import read_body, read_run

_REQUESTS_AT_ONCE = 16
_WAITING_JOBS = 64
_BUSY_RETRY_S = 0.05
_DOWN_RETRY_S = 0.5
_TRIES = 3
_CAUSE_CHARS = 300
_SHUT_S = 3.0  # after a fault, so that a worker whose sandbox works takes the group
_ANSWER_GRACE_S = 180  # beyond a program's own limit, which the sandbox may have to apply twice

log = logging.getLogger(__name__)


class ProgramStage:
    def __init__(self, runtime: Runtime) -> None:
        self.error: str | None = None  # why the sandbox cannot be used just now
        self._runtime = runtime
        self._slots = asyncio.Semaphore(_REQUESTS_AT_ONCE)
        self._waiting = 0
        self._shut_until = 0.0
        self._opening = asyncio.Lock()
        self._one_plugin_call = asyncio.Lock()
        self._holding = ExitStack()
        self._endpoint: SandboxEndpoint | None = None
        self._session: aiohttp.ClientSession | None = None

    @property
    def has_room(self) -> bool:
        return self._waiting < _WAITING_JOBS and time.monotonic() >= self._shut_until

    async def work(self, group: HeldGroup, claim: Row) -> None:
        self._waiting += len(claim["jobs"])
        try:
            rows = await self._runtime.database.in_thread(partial(stored_replies, jobs=claim["jobs"]))
            scorer, timeout_s = scorer_for(claim["spec"]), Judging.of(claim["spec"]).program_timeout_s
        finally:
            self._waiting -= len(claim["jobs"])
        async with asyncio.TaskGroup() as jobs:
            for row in rows:
                jobs.create_task(self._judge(group, row, scorer, timeout_s))

    async def close(self) -> None:
        if self._session:
            await self._session.close()
        await asyncio.to_thread(self._holding.close)

    async def _judge(self, group: HeldGroup, row: Row, scorer: Scorer, timeout_s: float) -> None:
        judged, run = await self._score(row, scorer, timeout_s), None
        if isinstance(judged, ProgramToRun):
            run = await self._run(judged.program, timeout_s) | {"program": judged.program, "timeout_s": timeout_s}
            judged = await self._score(row | run, scorer, timeout_s)
        self._runtime.recorder.end(group, "judgements", judgement_row(row, judged, run))

    async def _score(self, row: Row, scorer: Scorer, timeout_s: float) -> Judged:
        if row["kind"] in KINDS.built_in:
            return judge_stored(row, scorer, timeout_s)
        # A plug-in may be slow, and must not hold up calls or the heartbeat. Nor need it be safe for threads.
        self._waiting += 1
        try:
            async with self._one_plugin_call:
                return await asyncio.to_thread(judge_stored, row, scorer, timeout_s)
        finally:
            self._waiting -= 1

    async def _run(self, program: str, timeout_s: float) -> Row:
        """Run a program. The sandbox's faults are not the program's: if they persist, the group goes back."""
        self._waiting += 1
        try:
            async with self._slots:
                faults = 0
                while faults < _TRIES:
                    try:
                        if run := await self._post(program, timeout_s):
                            self.error = None
                            return run
                        await asyncio.sleep(_BUSY_RETRY_S)
                    except (aiohttp.ClientError, TimeoutError, ValueError, InfersweepError) as error:
                        cause = _storable_cause(error)
                        if self.error is None:
                            log.warning("Programs wait for the sandbox: %s", cause)
                        self.error, faults = cause, faults + 1
                        self._shut_until = time.monotonic() + _SHUT_S
                        await asyncio.sleep(_DOWN_RETRY_S)
                raise ServiceError("The sandbox is down.")
        finally:
            self._waiting -= 1

    async def _post(self, program: str, timeout_s: float) -> Row | None:
        """Send the program to the sandbox once. Returns None if every box is busy."""
        async with self._opening:
            if self._endpoint is None:
                await asyncio.to_thread(self._holding.close)
                self._endpoint = await asyncio.to_thread(self._holding.enter_context, open_sandbox())
            endpoint = self._endpoint
        self._session = self._session or aiohttp.ClientSession()
        try:
            async with self._session.post(
                f"{endpoint.url.rstrip('/')}/run",
                data=orjson.dumps({"program": program, "timeout_s": timeout_s}),
                headers={"Authorization": f"Bearer {endpoint.token}", "Content-Type": "application/json"},
                timeout=aiohttp.ClientTimeout(total=2 * timeout_s + _ANSWER_GRACE_S, sock_connect=5),
                allow_redirects=False,
            ) as response:
                body = await read_body(response)
        except aiohttp.ClientConnectorError:
            if self._endpoint is endpoint:
                self._endpoint = None  # an embedded service that died is started again
            raise
        if response.status == 429:
            return None
        if response.status != 200:
            said = body.decode(errors="replace").replace(endpoint.token, "***")
            raise ServiceError(f"It answered {response.status}: {said[:200]}")
        return read_run(body)


def _storable_cause(error: Exception) -> str:
    """The error as one short printable line. It may quote the sandbox, and is stored with each heartbeat."""
    return "".join(filter(str.isprintable, first_line(error)[:_CAUSE_CHARS]))
