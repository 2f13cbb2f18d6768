"""The errors that users meet. The command line prints them as one message, with no traceback.

InfersweepError          exit 1
 ├─ InputError           exit 2: a file, flag or name that the user can correct
 │   ├─ NotFoundError    no sweep, data set or context of that name
 │   ├─ ForbiddenError   not for a server's clients
 │   └─ ConflictError    someone else changed it first
 ├─ SupersededError      exit 1: the sweep that a run followed was replaced or deleted
 └─ ServiceError         exit 1: Postgres, Redis, the sandbox or a download is out of reach
     └─ UnreachableError Postgres does not answer, and may again
"""

import difflib
from collections.abc import Iterable

from orchestrator.advice import TERMINAL, Advice, worded

_SHOWN_CHARACTERS = 300


class InfersweepError(Exception):
    exit_code = 1

    def __init__(self, message: str = "", *, advice: Advice | None = None) -> None:
        """Advice that is the same on every front is part of `message`."""
        super().__init__(message)
        self.message = message
        self.advice = advice

    def __str__(self) -> str:
        return worded(self, TERMINAL)


class InputError(InfersweepError):
    exit_code = 2

    def __init__(self, message: str, where: str | None = None, *, advice: Advice | None = None) -> None:
        """`where` is the place of the fault, such as `sweep.yaml:12`."""
        super().__init__(message, advice=advice)
        self.where = where or None

    def __str__(self) -> str:
        return self._after_place(super().__str__())

    def lead_with(self, where: str) -> None:
        """Put another place in front, such as the line of a sweep that names the faulty file."""
        self.message = self._after_place(self.message)
        self.where = where or None

    def _after_place(self, text: str) -> str:
        return f"{self.where}: {text}" if self.where else text


class NotFoundError(InputError):
    pass


class ConflictError(InputError):
    pass


class ForbiddenError(InputError):
    pass


class SupersededError(InfersweepError):
    pass


class ServiceError(InfersweepError):
    pass


class UnreachableError(ServiceError):
    pass


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence to append to an error about `word`, or nothing where no known word is close."""
    close = difflib.get_close_matches(word, list(known), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""


def not_found(message: str, name: str, known: Iterable[str], otherwise: Advice) -> NotFoundError:
    """An error that suggests a known name close to `name`, or gives the advice if there is none."""
    close = suggestion(name, known)
    if close:
        return NotFoundError(message + close)
    return NotFoundError(message, advice=otherwise)


def one_line(error: BaseException) -> str:
    """An exception from code that is not ours, short enough for a message or a table."""
    first_line = str(error).strip().partition("\n")[0]
    printable = "".join(character for character in first_line[:_SHOWN_CHARACTERS] if character.isprintable())
    return f"{type(error).__name__}: {printable}".removesuffix(": ")
