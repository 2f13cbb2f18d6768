"""Runs a program in the process that was forked for it, and finds its result.

The program can tamper with all of this, and so falsify its own result. It could as well set `answer`.
"""

import contextlib
import math
import mmap
import os
import sys
import traceback
import types
from typing import Any

from .protocol import REPORT, Verdict
from .values import plain_text

FILE_NAME = "<program>"
RESULT_NAMES = ("answer", "ans")
MAX_ERROR_CHARS = 2000


def run_and_report(source: bytes, report: mmap.mmap) -> None:
    own_id = os.getpid()
    try:
        value = _evaluate(source)
        verdict, text = (Verdict.NO_VALUE, "") if value is None else (Verdict.VALUE, plain_text(value))
    except BaseException as error:
        verdict, text = Verdict.ERROR, _describe(error)
    for stream in (sys.stdout, sys.stderr, sys.__stdout__):
        with contextlib.suppress(Exception):
            stream.flush()  # type: ignore[union-attr]
    if os.getpid() == own_id:  # the program's own forks arrive here too
        data = text.encode(errors="replace")
        report.write(REPORT.pack(verdict, len(data)) + data)


def _evaluate(source: bytes) -> object:
    """The program's result, or None where its last printed line has to do."""
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    names = vars(module)
    names["math"] = math  # models use it without an import, and published runs of this method allow that
    try:
        exec(compile(source.decode().removeprefix("\ufeff"), FILE_NAME, "exec", dont_inherit=True), names)
    except SystemExit as leaving:
        _raise_if_failure(leaving)
    if threading := sys.modules.get("threading"):
        threading._shutdown()  # waits for the program's threads, as the interpreter would
    for name in RESULT_NAMES:
        if names.get(name) is not None and not isinstance(names[name], types.FunctionType):
            return names[name]
    try:
        return names["solution"]() if _takes_no_argument(names.get("solution")) else None
    except SystemExit as leaving:
        _raise_if_failure(leaving)
        return None


def _raise_if_failure(leaving: SystemExit) -> None:
    if leaving.code not in (None, 0):
        raise leaving


def _takes_no_argument(function: Any) -> bool:
    if not isinstance(function, types.FunctionType):
        return callable(function)
    return function.__code__.co_argcount <= len(function.__defaults__ or ())


def _describe(error: BaseException) -> str:
    """One message, such as `NameError: name 'x' is not defined (line 3)`."""
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == FILE_NAME]
    try:
        message = str(error)[:MAX_ERROR_CHARS]
    except BaseException:
        message = ""
    name = type(error).__name__[:100]
    return (f"{name}: {message}" if message else name) + (f" (line {lines[-1]})" if lines else "")
