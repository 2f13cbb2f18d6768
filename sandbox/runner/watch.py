"""What a running program uses, and what it left behind, as seen from outside its processes."""

import os
import resource
from pathlib import Path

from .protocol import MAX_OVERTIME_S, MAX_SCRATCH_FILES, MIB, SCRATCH_FOLDERS, Ending, Limits

LOOK_EVERY_S = 0.05
ASSURED_S = 10  # however busy the machine, a program gets this much, or its whole limit if that is less
PAGE_BYTES = resource.getpagesize()
TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")
WRITABLE_FOLDERS = (*SCRATCH_FOLDERS, "/dev/mqueue")

# Fields of /proc/N/stat, counted from the one after the name.
STATE, CPU_TICKS, ADDRESS_SPACE_BYTES, RESIDENT_PAGES = 0, slice(11, 15), 20, 21


class Watch:
    """Holds one program to the limits that the kernel does not enforce for all of its processes together."""

    def __init__(self, limits: Limits, timeout_s: float) -> None:
        self._limits = limits
        self._timeout_s = timeout_s
        self._earlier_cpu_s = _reaped_cpu_s()
        self._asleep_s = 0.0
        self._looked_at_s = 0.0

    def next_look_s(self) -> float:
        regular_s = self._looked_at_s + LOOK_EVERY_S
        return min(regular_s, self._timeout_s) if self._looked_at_s < self._timeout_s else regular_s

    def broken_limit(self, elapsed_s: float) -> Ending | None:
        processes = {name: _stat(f"/proc/{name}") for name in _names("/proc") if name.isdigit() and name != "1"}
        living = [fields for fields in processes.values() if fields]
        if not any(_wants_to_run(name) for name in processes):
            # If this look came late, the program may have been kept waiting as well.
            self._asleep_s += min(elapsed_s - self._looked_at_s, 2 * LOOK_EVERY_S)
        self._looked_at_s = elapsed_s

        inherited_pages = int(_stat("/proc/1")[RESIDENT_PAGES])
        pages = sum(max(0, int(fields[RESIDENT_PAGES]) - inherited_pages) for fields in living)
        if pages * PAGE_BYTES > self._limits.memory_mb * MIB:
            return Ending.MEMORY
        if any(usage.f_files - usage.f_ffree > MAX_SCRATCH_FILES for usage in map(os.statvfs, SCRATCH_FOLDERS)):
            return Ending.FILES
        ticks = sum(int(count) for fields in living for count in fields[CPU_TICKS])
        cpu_s = ticks / TICKS_A_SECOND + _reaped_cpu_s() - self._earlier_cpu_s
        return Ending.TIME if is_out_of_time(self._timeout_s, elapsed_s, cpu_s, self._asleep_s) else None


def is_out_of_time(timeout_s: float, elapsed_s: float, cpu_s: float, asleep_s: float) -> bool:
    """The limit is on wall time, but a program that has done little but queue for a core is given longer."""
    if elapsed_s < timeout_s:
        return False
    return cpu_s + asleep_s >= min(timeout_s, ASSURED_S) or elapsed_s >= timeout_s + MAX_OVERTIME_S


def own_address_space_bytes() -> int:
    return int(_stat("/proc/1")[ADDRESS_SPACE_BYTES])


def scratch_state() -> list[object]:
    """Differs from its first value once a program has touched any place where it can write."""
    state: list[object] = []
    for folder in WRITABLE_FOLDERS:
        try:
            found = os.stat(folder)  # noqa: PTH116 - this runs after every program, and Path costs more than the call
            state.append((found.st_mode, found.st_mtime_ns, found.st_ctime_ns, _names(folder)))
        except OSError as error:
            state.append(error.errno)
    return state


def _wants_to_run(process: str) -> bool:
    try:
        threads = [_stat(f"/proc/{process}/task/{name}") for name in _names(f"/proc/{process}/task")]
    except OSError:
        return False
    return any(fields and fields[STATE] in (b"R", b"D") for fields in threads)


def _names(folder: str) -> list[str]:
    return os.listdir(folder)  # noqa: PTH208 - only the names are wanted


def _stat(folder: str) -> list[bytes]:
    """Empty if the process has gone. Its name, which it chooses itself, ends at the last bracket."""
    try:
        return Path(folder, "stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return []


def _reaped_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
