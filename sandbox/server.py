"""The HTTP API: POST /run, GET /health and GET /metrics."""

import hmac
import json
import logging

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from sandbox.errors import PoolFullError, SandboxError
from sandbox.metrics import Metrics
from sandbox.pool import Pool
from sandbox.runner.protocol import MIB

log = logging.getLogger(__name__)

DEFAULT_TIMEOUT_S = 80
MAX_TIMEOUT_S = 86_400
MAX_BODY_BYTES = 8 * MIB


class Api:
    def __init__(self, pool: Pool, token: str) -> None:
        self._pool = pool
        self._authorization = f"Bearer {token}".encode()
        self._metrics = Metrics(pool)

    def application(self) -> web.Application:
        application = web.Application(client_max_size=MAX_BODY_BYTES)
        application.router.add_post("/run", self._run)
        application.router.add_get("/health", self._health)
        application.router.add_get("/metrics", self._show_metrics)
        return application

    async def _run(self, request: web.Request) -> web.Response:
        offered = request.headers.get("Authorization", "").encode(errors="surrogateescape")
        if not hmac.compare_digest(offered, self._authorization):
            return self._refuse(401, "bad_token", "Send the sandbox's token as 'Authorization: Bearer TOKEN'.")
        try:
            program, timeout_s = _parse(await request.read())
        except web.HTTPRequestEntityTooLarge:
            return self._refuse(413, "bad_request", f"The request is larger than {MAX_BODY_BYTES // MIB} MB.")
        except ValueError as error:
            return self._refuse(400, "bad_request", str(error))
        try:
            outcome = await self._pool.run(program, timeout_s)
        except PoolFullError:
            return self._refuse(429, "full", "Every box is busy. Send the program again shortly.")
        except SandboxError as error:
            log.debug("A program was not run: %s", error)
            return self._refuse(503, "fault", f"The sandbox could not run the program: {error}.")
        self._metrics.count(outcome)
        return web.json_response(vars(outcome))

    async def _health(self, _: web.Request) -> web.Response:
        pool = self._pool
        fault = pool.fault
        body = {"status": "down" if fault else "ok", "error": fault, "backend": pool.backend.name, "boxes": pool.boxes}
        return web.json_response(body, status=503 if fault else 200)

    async def _show_metrics(self, _: web.Request) -> web.Response:
        return web.Response(body=self._metrics.render(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    def _refuse(self, status: int, reason: str, message: str) -> web.Response:
        self._metrics.refusals[reason].inc()
        return web.json_response({"error": message}, status=status)


def _parse(body: bytes) -> tuple[str, float]:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        raise ValueError("The body is not JSON.") from None
    if not isinstance(fields, dict) or not isinstance(fields.get("program"), str):
        raise ValueError("The body must be an object whose 'program' is a string.")
    if unknown := fields.keys() - {"program", "timeout_s"}:
        raise ValueError(f"Unknown field {min(unknown)[:50]!r}. The fields are 'program' and 'timeout_s'.")
    timeout_s = DEFAULT_TIMEOUT_S if fields.get("timeout_s") is None else fields["timeout_s"]
    if type(timeout_s) not in (int, float) or not 0 < timeout_s <= MAX_TIMEOUT_S:
        raise ValueError(f"'timeout_s' must be a number above 0 and at most {MAX_TIMEOUT_S}.")
    return fields["program"], float(timeout_s)
