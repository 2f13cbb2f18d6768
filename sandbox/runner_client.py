"""The service's side of the conversation with one runner."""

import asyncio
import secrets
import struct
import time

from sandbox.boxes import Box
from sandbox.errors import BoxLostError, SandboxError
from sandbox.outcomes import Run
from sandbox.runner.protocol import MAX_OVERTIME_S, MAX_REPORT_BYTES, MIB, REPLY, REPORT, REQUEST, Ending, Limits, Task

DOCKER_FRAME = struct.Struct("!BxxxI")  # stream, size
DOCKER_STDERR = 2
ANSWER_WITHIN_S = 45  # for all that a runner does besides waiting for its program
LIBRARIES = {b"numpy": Task.LOAD_NUMPY, b"sympy": Task.LOAD_SYMPY}


class RunnerClient(asyncio.Protocol):
    _transport: asyncio.Transport

    def __init__(self, box: Box, limits: Limits) -> None:
        self.box = box
        self.lost = False
        self.running_since: float | None = None  # monotonic, while a program runs
        self.last_used = self.last_heard = time.monotonic()
        self._max_reply_bytes = REPLY.size + 2 * (limits.output_mb * MIB + 1) + MAX_REPORT_BYTES
        self._loaded: set[Task] = set()
        self._frames = bytearray()
        self._received = bytearray()
        self._stderr = b""
        self._serial = 0
        self._reply: asyncio.Future[Run | None] | None = None

    async def open(self) -> None:
        # The loop closes its own copy, and the box the original.
        loop = asyncio.get_running_loop()
        self._transport, _ = await loop.create_connection(lambda: self, sock=self.box.connection.dup())
        await self.ping()

    async def close(self) -> None:
        self.lost = True
        if hasattr(self, "_transport"):
            self._transport.abort()
        await asyncio.to_thread(self.box.destroy)

    async def ping(self) -> None:
        await self._ask(Task.PING)

    async def run(self, source: bytes, timeout_s: float) -> Run:
        # The runner imports a library once, outside any program's time, and every later fork has it.
        for name, task in LIBRARIES.items():
            if task not in self._loaded and name in source:
                await self._ask(task)
                self._loaded.add(task)
        self.running_since = time.monotonic()
        try:
            return await self._ask(Task.RUN, source, timeout_s)
        finally:
            self.running_since = None
            self.last_used = time.monotonic()

    async def _ask(self, task: Task, source: bytes = b"", timeout_s: float = 0) -> Run:
        run = None
        if not self.lost:
            self._serial = secrets.randbits(64)
            self._reply = asyncio.get_running_loop().create_future()
            self._transport.write(REQUEST.pack(self._serial, task, timeout_s, len(source)) + source)
            patience_s = ANSWER_WITHIN_S + (timeout_s + MAX_OVERTIME_S if task == Task.RUN else 0)
            try:
                async with asyncio.timeout(patience_s):
                    run = await self._reply
            except TimeoutError:
                raise SandboxError(f"a box did not answer within {patience_s:g} s") from None
        if run is None:
            stderr = self._stderr.decode(errors="replace") or self.box.read_stderr()
            reason = stderr.strip().rpartition("\n")[2]
            raise BoxLostError(f"a box ended unexpectedly: {reason}" if reason else "a box ended unexpectedly")
        self.last_heard = time.monotonic()
        return run

    def data_received(self, data: bytes) -> None:
        self._received += self._unframe(data) if self.box.framed else data
        if len(self._received) < REPLY.size:
            return
        serial, ending, exit_code, as_new, run_s, *sizes = REPLY.unpack_from(self._received)
        out_end, err_end, end = (REPLY.size + sum(sizes[:count]) for count in (1, 2, 3))
        expected = serial == self._serial and self._reply is not None and not self._reply.done()
        if not expected or ending > max(Ending) or not len(self._received) <= end <= self._max_reply_bytes:
            self._transport.abort()
        elif len(self._received) == end:
            whole, self._received = bytes(self._received), bytearray()
            parts = whole[REPLY.size : out_end], whole[out_end:err_end], whole[err_end:].ljust(REPORT.size, b"\0")
            self._answer(Run(Ending(ending), exit_code, as_new, run_s, *parts))

    def connection_lost(self, exc: Exception | None) -> None:
        self.lost = True
        self._answer(None)

    def _answer(self, run: Run | None) -> None:
        if self._reply is not None and not self._reply.done():
            self._reply.set_result(run)

    def _unframe(self, data: bytes) -> bytes:
        self._frames += data
        output = bytearray()
        while len(self._frames) >= DOCKER_FRAME.size:
            stream, size = DOCKER_FRAME.unpack_from(self._frames)
            end = DOCKER_FRAME.size + size
            if len(self._frames) < end:
                break
            if stream == DOCKER_STDERR:
                self._stderr = (self._stderr + self._frames[DOCKER_FRAME.size : end])[-2000:]
            else:
                output += self._frames[DOCKER_FRAME.size : end]
            del self._frames[:end]
        return bytes(output)
