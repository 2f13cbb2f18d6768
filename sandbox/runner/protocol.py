"""What the service and a runner say to each other.

service ─▶ REQUEST, then the program
runner  ─▶ REPLY, then the program's standard output, standard error and report

The runner never decodes what a program wrote. It passes bytes on, behind sizes that it counted itself.
"""

import enum
import struct
from typing import NamedTuple

REQUEST = struct.Struct("!QBdI")  # serial, Task, time limit in seconds, size of the program
REPLY = struct.Struct("!QBi?dIII")  # serial, Ending, exit code, is the box as new, seconds run, three sizes
REPORT = struct.Struct("!BI")  # Verdict, size of the text that follows

MAX_RESULT_CHARS = 10_000
MAX_REPORT_BYTES = REPORT.size + 4 * MAX_RESULT_CHARS
MAX_OVERTIME_S = 60  # the most that a program starved of CPU may run past its limit
MAX_SILENCE_S = 60  # a runner that hears nothing for this long takes its service for dead
MAX_SCRATCH_FILES = 1024
MIB = 1024 * 1024
SCRATCH_FOLDERS = ("/tmp", "/dev/shm")


class Limits(NamedTuple):
    memory_mb: int = 512
    scratch_mb: int = 16  # also the largest file
    output_mb: int = 4
    processes: int = 32  # threads count too


class Task(enum.IntEnum):
    RUN = 0
    PING = 1
    LOAD_NUMPY = 2
    LOAD_SYMPY = 3


class Ending(enum.IntEnum):
    """Why the runner stopped waiting for a program."""

    EXITED = 0
    TIME = 1
    MEMORY = 2
    OUTPUT = 3
    FILES = 4


class Verdict(enum.IntEnum):
    """What the program's own process reports."""

    UNFINISHED = 0
    VALUE = 1
    NO_VALUE = 2
    ERROR = 3
