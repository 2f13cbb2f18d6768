"""Confinement that is the same on both back ends, on top of what the box gives."""

import ctypes
import errno
import os
import resource
import struct

from .protocol import MIB, Limits

PR_SET_DUMPABLE, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 4, 22, 38
SECCOMP_MODE_FILTER = 2
MAX_OPEN_FILES = 128

# Architecture -> its audit number, and its column in the tables of system call numbers.
ARCHITECTURES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
REFUSED_CALLS = {
    # These reach into another process, or change how it is scheduled.
    "ptrace": (101, 117),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "pidfd_send_signal": (424, 424),
    "pidfd_getfd": (438, 438),
    "setpriority": (141, 140),
    "sched_setparam": (142, 118),
    "sched_setscheduler": (144, 119),
    "sched_setaffinity": (203, 122),
    "sched_setattr": (314, 274),
    "ioprio_set": (251, 30),
    # These make objects that outlive a process, or hold memory or quota that no limit of ours counts.
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "mq_open": (240, 180),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    # These open large parts of the kernel that no calculation needs.
    "unshare": (272, 97),
    "setns": (308, 268),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),
    "syslog": (103, 116),
}
SIGNAL_CALLS = {
    "kill": (62, 129),
    "tkill": (200, 130),
    "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
}
SOCKET, PRLIMIT, CLONE, CLONE3 = (41, 198), (302, 261), (56, 220), (435, 435)
AF_UNIX, CLONE_NEWUSER, FIRST_X32_CALL = 1, 0x10000000, 0x40000000

# Classic BPF. An instruction is (operation, steps to skip if true, steps to skip if false, operand).
LOAD, IF_EQUAL, IF_AT_LEAST, IF_ANY_BIT, RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
CALL_OFFSET, ARCHITECTURE_OFFSET, FIRST_ARGUMENT_OFFSET = 0, 4, 16
Instruction = tuple[int, int, int, int]
ALLOW = (RETURN, 0, 0, 0x7FFF0000)
REFUSE = (RETURN, 0, 0, 0x00050000 | errno.EPERM)
UNKNOWN = (RETURN, 0, 0, 0x00050000 | errno.ENOSYS)

_libc_prctl = ctypes.CDLL(None, use_errno=True).prctl
_libc_prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]


def lock_runner(user_id: int | None) -> None:
    """Give up root if the box began with it, and put the runner out of its programs' reach. Forks inherit this."""
    if user_id is not None:
        os.setgroups([])
        os.setgid(user_id)
        os.setuid(user_id)
    if os.geteuid() == 0:
        raise RuntimeError("the runner must not be root")
    _prctl(PR_SET_DUMPABLE, 0)  # closes /proc/1/mem and /proc/1/fd to processes of the same user
    _prctl(PR_SET_NO_NEW_PRIVS, 1)
    instructions = _system_call_filter(os.uname().machine)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in instructions))
    header = ctypes.create_string_buffer(struct.pack("HP", len(instructions), ctypes.addressof(code)))
    _prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(header))


def limit_program(limits: Limits, inherited_bytes: int, *, count_processes: bool) -> None:
    """Limit the calling process. The address space that it inherited from the runner is not charged to it."""
    _prefer_as_memory_victim()
    ceilings = {
        resource.RLIMIT_AS: inherited_bytes + limits.memory_mb * MIB,
        resource.RLIMIT_FSIZE: limits.scratch_mb * MIB,
        resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
        resource.RLIMIT_SIGPENDING: 128,
        resource.RLIMIT_CORE: 0,
    }
    if count_processes:
        ceilings[resource.RLIMIT_NPROC] = limits.processes
    for kind, wanted in ceilings.items():
        hard = resource.getrlimit(kind)[1]
        ceiling = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(kind, (ceiling, ceiling))


def _prefer_as_memory_victim() -> None:
    _prctl(PR_SET_DUMPABLE, 1)  # or the file below is root's
    try:
        descriptor = os.open("/proc/self/oom_score_adj", os.O_WRONLY)
        os.write(descriptor, b"1000")
        os.close(descriptor)
    except OSError:
        pass  # only a preference, and not every runtime has the file
    _prctl(PR_SET_DUMPABLE, 0)  # keeps a crash from the host's core dump collector


def _system_call_filter(machine: str) -> list[Instruction]:
    if machine not in ARCHITECTURES:
        raise RuntimeError(f"programs can be confined on {' and '.join(ARCHITECTURES)}, not on {machine}")
    audit_number, column = ARCHITECTURES[machine]

    def by_first_argument(call: tuple[int, int], test: int, value: int, *ends: Instruction) -> list[Instruction]:
        return [(IF_EQUAL, 0, 4, call[column]), (LOAD, 0, 0, FIRST_ARGUMENT_OFFSET), (test, 0, 1, value), *ends]

    steps = [(LOAD, 0, 0, ARCHITECTURE_OFFSET), (IF_EQUAL, 1, 0, audit_number), UNKNOWN]
    steps += [(LOAD, 0, 0, CALL_OFFSET), (IF_AT_LEAST, 0, 1, FIRST_X32_CALL), UNKNOWN]
    steps += [(IF_EQUAL, 0, 1, CLONE3[column]), UNKNOWN]  # its flags cannot be read here; libc then uses clone
    for call in REFUSED_CALLS.values():
        steps += [(IF_EQUAL, 0, 1, call[column]), REFUSE]
    for call in SIGNAL_CALLS.values():
        steps += by_first_argument(call, IF_EQUAL, 1, REFUSE, ALLOW)  # process 1 is the runner
    steps += by_first_argument(PRLIMIT, IF_EQUAL, 0, ALLOW, REFUSE)  # 0 is the caller itself
    steps += by_first_argument(SOCKET, IF_EQUAL, AF_UNIX, ALLOW, REFUSE)
    steps += by_first_argument(CLONE, IF_ANY_BIT, CLONE_NEWUSER, REFUSE, ALLOW)
    return [*steps, ALLOW]


def _prctl(option: int, first: int, second: int = 0) -> None:
    if _libc_prctl(option, first, second, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), f"prctl({option}) failed")
