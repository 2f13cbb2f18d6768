"""From what a runner saw to what the caller is told. Everything that a program wrote is untrusted here."""

import signal
from dataclasses import dataclass
from typing import Literal

from sandbox.runner.protocol import MAX_RESULT_CHARS, MAX_SCRATCH_FILES, REPORT, Ending, Limits, Verdict

MAX_OUTPUT_CHARS = 16_000
TOO_LONG = f"ResultTooLongError: the result is longer than {MAX_RESULT_CHARS:,} characters"

Status = Literal["ok", "error", "timeout"]


@dataclass(frozen=True)
class Run:
    ending: Ending
    exit_code: int  # negative: the signal that killed it
    box_as_new: bool
    run_s: float
    stdout: bytes
    stderr: bytes
    report: bytes

    @property
    def killed_by_unknown(self) -> bool:
        """Whether a SIGKILL ended it. The program may have sent that, or the kernel for want of memory."""
        return self.ending == Ending.EXITED and self.exit_code == -signal.SIGKILL


@dataclass(frozen=True)
class Outcome:
    status: Status
    result: str | None
    output: str
    error: str | None
    run_ms: float


def outcome_of(run: Run, limits: Limits, timeout_s: float) -> Outcome:
    printed = _text(run.stdout)
    output = _shortened(printed + _text(run.stderr))
    run_ms = round(run.run_s * 1000, 3)
    verdict, text = REPORT.unpack_from(run.report)[0], _text(run.report[REPORT.size :])

    def failure(message: str, status: Status = "error") -> Outcome:
        return Outcome(status, None, output, message, run_ms)

    match run.ending:
        case Ending.TIME:
            return failure(f"The program was stopped at its time limit of {timeout_s:g} s.", "timeout")
        case Ending.MEMORY:
            return failure(f"The program used more than {limits.memory_mb} MB of memory.")
        case Ending.OUTPUT:
            return failure(f"The program printed more than {limits.output_mb} MB.")
        case Ending.FILES:
            return failure(f"The program made more than {MAX_SCRATCH_FILES:,} files.")
    if run.exit_code < 0:
        return failure(f"The program was killed by {_signal_name(-run.exit_code)}.")
    if verdict == Verdict.ERROR:
        return failure(text[:MAX_RESULT_CHARS])
    if verdict not in (Verdict.VALUE, Verdict.NO_VALUE):
        return failure(f"The program left the interpreter before its result was read (exit code {run.exit_code}).")
    last_printed_line = printed.rstrip().rpartition("\n")[2].strip() or None
    result = text if verdict == Verdict.VALUE else last_printed_line
    if result is not None and len(result) > MAX_RESULT_CHARS:
        return failure(TOO_LONG)
    return Outcome("ok", result, output, None, run_ms)


def _text(data: bytes) -> str:
    """Text that Postgres can store."""
    return data.decode(errors="replace").replace("\0", "\ufffd")


def _shortened(text: str) -> str:
    if len(text) <= MAX_OUTPUT_CHARS:
        return text
    kept = MAX_OUTPUT_CHARS // 2 - 50
    return f"{text[:kept]}\n[{len(text) - 2 * kept:,} characters left out]\n{text[-kept:]}"


def _signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"
