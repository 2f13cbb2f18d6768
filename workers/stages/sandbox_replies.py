"""Checks the sandbox's answers. One that is not a valid result is the sandbox's fault, never the program's."""

from typing import Literal

import aiohttp
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from orchestrator.errors import ServiceError
from workers.database import Row

_MAX_BODY_BYTES = 1_000_000  # several times the longest result and output, with every character escaped
_MAX_RESULT_CHARS = 10_000
_MAX_RUN_MS = 1e9


class _Run(BaseModel):
    """Other fields are dropped, so that none can replace a field of the job."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    status: Literal["ok", "error", "timeout"]
    result: str | None = Field(max_length=_MAX_RESULT_CHARS)
    output: str
    error: str | None
    run_ms: float = Field(ge=0, le=_MAX_RUN_MS)


async def read_body(response: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for piece in response.content.iter_any():
        body += piece
        if len(body) > _MAX_BODY_BYTES:
            raise _invalid(f"it is over {_MAX_BODY_BYTES:,} bytes")
    return bytes(body)


def read_run(body: bytes) -> Row:
    """Check a run's result, and return it in a form that Postgres can store."""
    try:
        run = _Run.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        raise _invalid(": ".join([*map(str, first["loc"]), first["msg"]])) from None
    if run.status == "ok" and run.error:
        raise _invalid("it has an error with the status ok")
    if run.status != "ok" and run.result:
        raise _invalid(f"it has a result with the status {run.status}")
    run.run_ms = round(run.run_ms, 3)  # Postgres refuses a `real` that is too near to zero
    return {name: value.replace("\0", "\ufffd") if isinstance(value, str) else value for name, value in run}


def _invalid(cause: str) -> ServiceError:
    return ServiceError(f"Its reply is not valid ({cause}). Check INFERSWEEP_SANDBOX_URL and the sandbox's log.")
