"""What every request and WebSocket must pass: its Host, its origin, its token and its size."""

import hashlib
import hmac
import ipaddress
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import parse_qs, quote

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from orchestrator.app.uploads import MAX_UPLOAD_BYTES
from orchestrator.errors import InputError
from orchestrator.web.failures import Failure
from orchestrator.web.token import TOKEN_VARIABLE, own_token

MAX_BODY_BYTES = 2_000_000

_FORM_OVERHEAD_BYTES = 10_000
_COOKIE = "infersweep_access"
_COOKIE_S = 30 * 86_400
_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::[0-9]{1,5})?")
_TAKES_A_FILE = re.compile(r"/api/uploads|/api/bundles(/verify)?|/api/datasets/[^/]+/import")
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_FOR_PROGRAMS = ("/api", "/metrics", "/openapi.json", "/_nicegui")
_HEADERS = {
    # Vue compiles its templates in the browser, which takes eval. Nothing is loaded from or sent to another site.
    "Content-Security-Policy": "default-src 'self' data: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Rules:
    hosts: frozenset[str]  # besides the loopback names
    token: str = field(repr=False)
    on_loopback: bool = False

    @classmethod
    def of(cls, host: str, allowed_hosts: Sequence[str], token: str) -> Self:
        """With no `token`, it has one of its own on loopback."""
        if not token and not _is_loopback(host):
            advice = f"Set {TOKEN_VARIABLE} to a long random secret."
            raise InputError(f"Whoever reaches '{host}' could spend your keys, so it needs a token. {advice}", "--host")
        names = {host.lower()} - {"", "0.0.0.0", "::"}
        for given in allowed_hosts:
            if (name := _host_name(given) or _host_name(f"[{given}]")) is None:
                raise InputError(f"'{given}' is not a host name, such as sweeps.example.org.", "--allow-host")
            names.add(name)
        return cls(frozenset(names), token or own_token(), _is_loopback(host))

    @property
    def is_local(self) -> bool:
        """Whether it answers only to loopback names, and so to no proxy either."""
        return self.on_loopback and all(map(_is_loopback, self.hosts))

    @property
    def cookie(self) -> str:
        """A browser holds this, never the token. A new token signs every browser out."""
        return hmac.new(self.token.encode(), b"browser", hashlib.sha256).hexdigest()


def failure_response(failure: Failure) -> Response:
    body = {"error": {"code": failure.code, "message": failure.message, "where": failure.where}}
    headers = {"WWW-Authenticate": "Bearer"} if failure.status == 401 else None
    return Response(json.dumps(body), failure.status, headers, "application/json")


class Guard:
    def __init__(self, app: ASGIApp, rules: Rules) -> None:
        self.app, self._rules = app, rules

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        connection = HTTPConnection(scope)
        refusal = self._check_origin(connection) or self._check_token(connection)
        if scope["type"] == "websocket":
            return await (send({"type": "websocket.close"}) if refusal else self.app(scope, receive, send))
        limit, length = _body_limit(scope["path"]), connection.headers.get("content-length", "")
        if not refusal and length.isdecimal() and int(length) > limit:
            refusal = Failure(413, "too_large", _too_large(limit))
        receive = _limited(receive, limit)
        answer: ASGIApp = self.app
        if refusal and refusal.status == 401 and not scope["path"].startswith(_FOR_PROGRAMS):
            target = quote(scope["path"]) + (f"?{query}" if (query := scope["query_string"].decode("latin-1")) else "")
            answer = RedirectResponse(f"/sign-in?next={quote(target, safe='')}", 303)
        elif refusal:
            answer = failure_response(refusal)
        elif scope["path"] == "/sign-in":
            answer = await self._sign_in(Request(scope, receive))
        return await answer(scope, receive, _with_headers(send))

    def _check_origin(self, connection: HTTPConnection) -> Failure | None:
        headers = connection.headers
        host = headers.get("host", "").lower()
        name = _host_name(host)
        if name is None or not (_is_loopback(name) or name in self._rules.hosts):
            return Failure(403, "forbidden", "This server does not answer to that name. Give it to `--allow-host`.")
        other_origin = headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}")
        # An image or a frame on another site sends no Origin. A link from there may open a page.
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if other_origin or (from_elsewhere and headers.get("sec-fetch-dest") != "document"):
            return Failure(403, "forbidden", "Requests from another origin are refused.")
        return None

    def _check_token(self, connection: HTTPConnection) -> Failure | None:
        if connection.scope["path"] in ("/healthz", "/sign-in"):
            return None
        scheme, _, given = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and _same(given.strip(), self._rules.token):
            return None
        if _same(connection.cookies.get(_COOKIE, ""), self._rules.cookie):
            return None
        return Failure(401, "unauthorized", "Send this server's token as `Authorization: Bearer TOKEN`.")

    async def _sign_in(self, request: Request) -> Response:
        target = request.query_params.get("next", "/")
        onward = RedirectResponse(target if _OWN_PATH.fullmatch(target) else "/", 303)
        page = (Path(__file__).parent / "static" / "sign-in.html").read_text(encoding="utf-8")
        if request.method == "POST":
            try:
                given = parse_qs((await request.body()).decode(errors="replace")).get("token", [""])[0]
            except HTTPException as error:
                return failure_response(Failure(413, "too_large", error.detail))
        elif "token" in request.query_params:  # the link that `serve` prints
            given = request.query_params["token"]
        else:
            return HTMLResponse(page)
        if not _same(given.strip(), self._rules.token):
            return HTMLResponse(page.replace('role="alert" hidden', 'role="alert"'), 401)
        secure = request.headers.get("origin", "").startswith("https:")
        onward.set_cookie(_COOKIE, self._rules.cookie, _COOKIE_S, httponly=True, samesite="lax", secure=secure)
        return onward


def _host_name(authority: str) -> str | None:
    found = _AUTHORITY.fullmatch(authority.lower())
    return (found[1] or found[2]) if found else None


def _is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name.lower() == "localhost"


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


def _body_limit(path: str) -> int:
    if path.startswith("/_nicegui/client/"):  # a page's upload, wrapped in a form
        return MAX_UPLOAD_BYTES + _FORM_OVERHEAD_BYTES
    return MAX_UPLOAD_BYTES if _TAKES_A_FILE.fullmatch(path) else MAX_BODY_BYTES


def _too_large(limit: int) -> str:
    return f"This is over the limit of {limit // 1_000_000} MB."


def _limited(receive: Receive, limit: int) -> Receive:
    """Count a body as it arrives, since one that comes in chunks gives no length."""
    received = 0

    async def counted() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, _too_large(limit))
        return message

    return counted


def _with_headers(send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(_HEADERS)
        await send(message)

    return sending
