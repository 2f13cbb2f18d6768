"""Process 1 of a box: forks for each program, watches it, and kills whatever it started.

As process 1 it is immune to signals from inside the box, inherits every orphan, and takes the box with it when it
exits. Programs and their output pass only through mappings made for one run, so a later fork inherits no trace.
"""

import _signal  # type: ignore[import-not-found]
import contextlib
import gc
import importlib
import mmap
import os
import select
import signal
import sys
import time
from typing import NoReturn

from .lockdown import limit_program
from .program import run_and_report
from .protocol import MAX_REPORT_BYTES, MAX_SILENCE_S, MIB, REPLY, REPORT, REQUEST, Ending, Limits, Task
from .watch import Watch, own_address_space_bytes, scratch_state

FROM_SERVICE, TO_SERVICE = 0, 1
COMMON_MODULES = ("collections", "datetime", "decimal", "fractions", "functools", "itertools", "json", "re")
SETUP_FAILED = b"!"


class Capture:
    """What a program writes to one pipe, up to a limit."""

    def __init__(self, descriptor: int, limit_bytes: int) -> None:
        self.descriptor = descriptor
        self.data = memoryview(mmap.mmap(-1, limit_bytes + 1, flags=mmap.MAP_PRIVATE))
        self.size = 0

    @property
    def overflowed(self) -> bool:
        return self.size == len(self.data)

    def read(self) -> bool:
        """False once there is no more to take."""
        count = os.readv(self.descriptor, [self.data[self.size :]])
        self.size += count
        return count > 0


class Supervisor:
    def __init__(self, limits: Limits, *, count_processes: bool) -> None:
        if os.getpid() != 1:  # anywhere else, kill(-1) would hit processes that are not the program's
            raise RuntimeError("the runner must be process 1 of its own namespace")
        self._limits = limits
        self._count_processes = count_processes
        self._pristine = scratch_state()
        self._child_ended, wake = os.pipe2(os.O_NONBLOCK)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        for name in COMMON_MODULES:
            importlib.import_module(name)
        self._settle()

    def serve(self) -> NoReturn:
        header = memoryview(bytearray(REQUEST.size))
        while True:
            _receive(header)
            serial, task, timeout_s, size = REQUEST.unpack(header)
            if task == Task.RUN:
                self._run(serial, timeout_s, size)
                continue
            if task != Task.PING:
                _load_library(Task(task))
                self._settle()
            _send(REPLY.pack(serial, Ending.EXITED, 0, True, 0, 0, 0, 0))

    def _settle(self) -> None:
        compile("pass", "", "exec")  # the compiler sets itself up on first use
        gc.collect()
        gc.freeze()  # or a fork's collector would touch, and so copy, every page
        self._address_space_bytes = own_address_space_bytes()

    def _run(self, serial: int, timeout_s: float, size: int) -> None:
        source = memoryview(mmap.mmap(-1, size + 1, flags=mmap.MAP_PRIVATE))[:size]
        _receive(source)
        report = mmap.mmap(-1, MAX_REPORT_BYTES)  # shared memory, so closing or flooding descriptors cannot spoil it
        pipes = [os.pipe(), os.pipe(), os.pipe()]
        (out, out_end), (err, err_end), (setup, setup_end) = pipes
        watch = Watch(self._limits, timeout_s)
        started = time.monotonic()
        child = os.fork()
        if child == 0:
            self._become_program(source, report, out_end, err_end, setup_end)
        for _, write_end in pipes:
            os.close(write_end)

        captures = [Capture(descriptor, self._limits.output_mb * MIB) for descriptor in (out, err)]
        ending, exit_code = self._wait(child, captures, watch, started)
        run_s = time.monotonic() - started
        _kill_every_process()
        if os.read(setup, 1) == SETUP_FAILED:
            raise RuntimeError("a program's limits could not be set")
        for capture in captures:
            while select.select([capture.descriptor], [], [], 0)[0] and capture.read():
                pass
            if capture.overflowed:
                ending = Ending.OUTPUT
        for read_end, _ in pipes:
            os.close(read_end)

        report_size = min(REPORT.size + REPORT.unpack_from(report)[1], MAX_REPORT_BYTES)
        parts = [*(capture.data[: capture.size] for capture in captures), memoryview(report)[:report_size]]
        as_new = scratch_state() == self._pristine
        _send(REPLY.pack(serial, ending, exit_code, as_new, run_s, *map(len, parts)), *parts)

    def _become_program(self, source: memoryview, report: mmap.mmap, out: int, err: int, setup: int) -> NoReturn:
        try:
            os.setsid()
            signal.set_wakeup_fd(-1)
            # The public wrapper's enum look-ups touch, and so copy, about a hundred pages in every fork.
            _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)
            _signal.signal(_signal.SIGINT, _signal.default_int_handler)
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(out, 1)
            os.dup2(err, 2)
            limit_program(self._limits, self._address_space_bytes, count_processes=self._count_processes)
        except BaseException:
            os.write(setup, SETUP_FAILED)  # the program never holds this pipe, so it cannot feign a fault of ours
            os._exit(1)
        leave = os._exit  # taken now, as the program may replace it
        try:
            os.closerange(3, 64)  # the runner never has more than a dozen
            run_and_report(bytes(source), report)
        finally:
            leave(0)

    def _wait(self, child: int, captures: list[Capture], watch: Watch, started: float) -> tuple[Ending, int]:
        reading = {capture.descriptor: capture for capture in captures}
        while True:
            patience_s = max(0, started + watch.next_look_s() - time.monotonic())
            for descriptor in select.select([FROM_SERVICE, self._child_ended, *reading], [], [], patience_s)[0]:
                if descriptor == FROM_SERVICE:
                    sys.exit(0)  # it says nothing during a run, so it has gone
                if descriptor == self._child_ended:
                    os.read(descriptor, 4096)
                elif not reading[descriptor].read() and reading.pop(descriptor).overflowed:
                    return Ending.OUTPUT, 0
            elapsed_s = time.monotonic() - started
            broken = watch.broken_limit(elapsed_s) if elapsed_s >= watch.next_look_s() else None
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == child:
                    return Ending.EXITED, os.waitstatus_to_exitcode(ended[1])
            if broken is not None:
                return broken, 0


def _load_library(task: Task) -> None:
    if task == Task.LOAD_NUMPY:
        importlib.import_module("numpy")  # not numpy.random, whose seed every fork would share
        return
    sympy = importlib.import_module("sympy")
    x, y = sympy.symbols("x y")
    # Much of SymPy is imported on first use.
    str(sympy.solve([sympy.Eq(x + y, 3), sympy.Eq(x / 2, 0.5 * y)]))
    str(sympy.simplify(sympy.solve(x**2 - 2)[0]))


def _kill_every_process() -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()


def _receive(into: memoryview) -> None:
    while into:
        if not select.select([FROM_SERVICE], [], [], MAX_SILENCE_S)[0] or not (count := os.readv(FROM_SERVICE, [into])):
            sys.exit(0)
        into = into[count:]


def _send(*parts: bytes | memoryview) -> None:
    rest = list(parts)
    while rest:
        count = os.writev(TO_SERVICE, rest)
        while rest and count >= len(rest[0]):
            count -= len(rest.pop(0))
        if rest:
            rest[0] = rest[0][count:]
