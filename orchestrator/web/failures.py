"""Any error as a status, a code and a sentence, for the API and the pages alike."""

import logging
from dataclasses import dataclass

import psycopg

from orchestrator.advice import worded
from orchestrator.errors import ConflictError, ForbiddenError, InfersweepError, InputError, NotFoundError
from orchestrator.store.database import describe_failure
from orchestrator.web.advice import WEB

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Failure:
    status: int
    code: str
    message: str
    where: str | None = None

    def __str__(self) -> str:
        return f"{self.where}: {self.message}" if self.where else self.message


def explain(error: Exception) -> Failure:
    """A fault of ours goes to the log, and its details stay there."""
    if isinstance(error, InputError):
        kinds = {
            NotFoundError: (404, "not_found"),
            ConflictError: (409, "conflict"),
            ForbiddenError: (403, "forbidden"),
        }
        status, code = kinds.get(type(error), (422, "bad_input"))
        return Failure(status, code, worded(error, WEB), error.where)
    if isinstance(error, InfersweepError):
        return Failure(503, "unavailable", worded(error, WEB))
    if isinstance(error, psycopg.OperationalError):
        return Failure(503, "unavailable", describe_failure(error, "Try again in a moment."))
    log.error("A request failed.", exc_info=error)
    return Failure(500, "internal", "Something went wrong in the server. Its log has the details.")
