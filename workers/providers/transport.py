"""One POST, bounded in time and size.

It uses aiohttp, since httpx's client and pool cost 200 times the CPU at hundreds of calls in flight.
"""

import asyncio
import base64
import errno
import socket
import time
import urllib.request
import zlib
from collections.abc import AsyncIterator
from typing import NamedTuple

import aiohttp
import httpx
import yarl

from workers.providers.backlog import LARGE_CHUNK_BYTES, Backlog
from workers.providers.deadlines import Deadlines
from workers.providers.events import EventStream, opens_a_stream
from workers.providers.outcomes import Fault
from workers.providers.timing import Headers

MAX_REPLY_BYTES = 8_000_000
CONNECT_TIMEOUT_S = 20.0
# Below the 5 s after which uvicorn and llama.cpp hang up, so that no call is sent into a closing connection.
KEEPALIVE_S = 4.0
KEEP_ALIVE_TIMEOUTS = 10  # how many time-outs a stream may last on keep-alives alone
# Reading on after the answer brings the usage, and leaves the connection fit for the next call.
_WAIT_AFTER_FINISH_S = 5.0
_WAIT_AFTER_DONE_S = 0.5
_WAIT_FOR_A_SOCKET_S = 0.25
# A dead peer is noticed in 45 s. macOS calls the first of these TCP_KEEPALIVE.
_TCP_PROBES = {"TCP_KEEPIDLE": 15, "TCP_KEEPALIVE": 15, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 6}


class Received(NamedTuple):
    status: int
    headers: Headers
    body: bytes | None  # None where it passed MAX_REPLY_BYTES
    events: EventStream | None = None  # in place of the body


class Transport:
    def __init__(
        self, base_url: httpx.URL, timeout_s: float, may_queue: bool, backlog: Backlog, unix_socket: str | None
    ) -> None:
        self._unix_socket = unix_socket
        self._host = base_url.netloc.decode()
        self._timeout_s = timeout_s
        self._backlog = backlog
        self._deadlines = Deadlines(timeout_s, may_queue)
        # Connecting gives up before the deadline does, so that a silent host counts as unreachable.
        self._connecting_s = min(CONNECT_TIMEOUT_S, 0.9 * timeout_s)
        proxy = proxy_for(base_url)
        uses_tls = "https" in (base_url.scheme, proxy and proxy.url.scheme)
        self._tls = httpx.create_ssl_context(verify=uses_tls)  # loading the CAs takes tens of milliseconds
        self._proxy = yarl.URL(str(proxy.url)) if proxy else None
        self._proxy_headers = _proxy_headers(proxy)
        self._is_tunnelled = base_url.scheme == "https"
        self._session: aiohttp.ClientSession | None = None

    async def post(
        self, url: yarl.URL, headers: dict[str, str], body: bytes, events: EventStream | None = None
    ) -> Received | Fault:
        """With `events`, a reply that is a stream is fed to it, and may take any time so long as it is not silent."""
        deadline, sent_at = asyncio.timeout(None), time.monotonic()
        try:
            async with deadline:
                self._deadlines.start(deadline, sent_at)
                session = self._session or self._open_session()
                response = await session.post(
                    url,
                    headers=headers,
                    data=body,
                    allow_redirects=False,
                    proxy=self._proxy,
                    proxy_headers=self._proxy_headers,
                )
                try:
                    found = {name.lower(): value for name, value in response.raw_headers}
                    start: bytes | None = b""
                    if events and response.status < 300:
                        start = await self._read_events(response, events, deadline, sent_at)
                    if start is None:
                        return Received(response.status, found, b"", events)
                    content = await _read(response.content, start)
                    if response.status < 300:
                        self._deadlines.served(deadline, sent_at, time.monotonic())
                finally:
                    response.release()  # this closes a connection whose reply has not been read to its end
            if content and found.get(b"content-encoding", b"").lower() in (b"gzip", b"x-gzip", b"deflate"):
                content = _inflate(content)
        except (aiohttp.ClientError, OSError, zlib.error) as error:  # TimeoutError is an OSError
            if events and (events.finished or events.closed):
                return Received(response.status, found, b"", events)
            if isinstance(error, TimeoutError) and not isinstance(error, aiohttp.ConnectionTimeoutError):
                return self._timeout_fault(events)
            if getattr(error, "errno", None) == errno.EMFILE:
                await asyncio.sleep(_WAIT_FOR_A_SOCKET_S)
                return Fault("retry", "Out of open files. Raise `ulimit -n`.", unreachable=True, excused=True)
            return self._network_fault(error)
        finally:
            self._deadlines.end(deadline)
        return Received(response.status, found, content)

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()

    def _open_session(self) -> aiohttp.ClientSession:
        """On the first call, since it needs the running event loop."""
        connector: aiohttp.BaseConnector
        if self._unix_socket:
            connector = aiohttp.UnixConnector(self._unix_socket, limit=0, keepalive_timeout=KEEPALIVE_S)
        else:
            connector = aiohttp.TCPConnector(
                ssl=self._tls, limit=0, keepalive_timeout=KEEPALIVE_S, socket_factory=_probing_socket
            )
        self._session = aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            # Through a tunnel they would reach the provider. Without one, aiohttp does not send `proxy_headers`.
            headers=None if self._is_tunnelled else self._proxy_headers,
            skip_auto_headers=("User-Agent", "Accept", "Accept-Encoding", "Content-Type"),
            read_bufsize=LARGE_CHUNK_BYTES,  # or each stream that waits for its turn would fill a large one
            auto_decompress=False,  # `_inflate` bounds the size
            timeout=aiohttp.ClientTimeout(connect=self._connecting_s, sock_connect=self._connecting_s),
        )
        return self._session

    async def _read_events(
        self, response: aiohttp.ClientResponse, events: EventStream, deadline: asyncio.Timeout, sent_at: float
    ) -> bytes | None:
        """None once a stream has been read. Where the server sends a plain body after all, the start of that."""
        chunks, start, is_stream = response.content.iter_any(), b"", None
        give_up_at = time.monotonic() + KEEP_ALIVE_TIMEOUTS * self._timeout_s
        async for chunk in chunks:
            start = (start + chunk).lstrip()
            is_stream = response.content_type == "application/x-ndjson" or opens_a_stream(start)
            if is_stream is not None:
                break
            if time.monotonic() < give_up_at:
                self._deadlines.restart(deadline, time.monotonic())
        if not is_stream:
            return start
        await self._follow(_starting_with(start, chunks), events, deadline, sent_at)
        return None

    async def _follow(
        self, chunks: AsyncIterator[bytes], events: EventStream, deadline: asyncio.Timeout, sent_at: float
    ) -> None:
        last_text_at, wait_s = time.monotonic(), None
        async for chunk in chunks:
            if len(chunk) > LARGE_CHUNK_BYTES and wait_s is None:
                with self._deadlines.stopped(deadline):
                    async with self._backlog.turn():
                        has_text = events.feed(chunk)
            else:
                has_text = events.feed(chunk)
            now = time.monotonic()
            if has_text:
                last_text_at = now
                self._deadlines.served(deadline, sent_at, now)
            if events.failed:
                return
            if events.closed or events.finished:
                shorter_s = min(_WAIT_AFTER_DONE_S if events.closed else _WAIT_AFTER_FINISH_S, self._timeout_s)
                if shorter_s != wait_s or last_text_at == now:
                    wait_s = shorter_s
                    self._deadlines.end(deadline)
                    deadline.reschedule(asyncio.get_running_loop().time() + wait_s)
            elif now - last_text_at < KEEP_ALIVE_TIMEOUTS * self._timeout_s:
                self._deadlines.restart(deadline, now)

    def _timeout_fault(self, events: EventStream | None) -> Fault:
        message = f"No whole reply from {self._host} within the time-out of {self._timeout_s:g} s."
        if events:
            message = f"The stream from {self._host} brought nothing within the time-out of {self._timeout_s:g} s."
        return Fault("retry", message, maybe_billed=True, timed_out=True)

    def _network_fault(self, error: Exception) -> Fault:
        reason = str(error) or type(error).__name__
        if isinstance(error, aiohttp.ClientConnectorCertificateError):
            reason = f"{error.certificate_error}. For a private CA, set SSL_CERT_FILE."
        if isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp.ClientHttpProxyError):
            return Fault("retry", f"Cannot reach {self._host} through the proxy: {reason}", unreachable=True)
        if isinstance(error, aiohttp.ConnectionTimeoutError | aiohttp.ClientConnectorError):
            return Fault("retry", f"Cannot reach {self._host}: {reason}", unreachable=True)
        return Fault("retry", f"The reply from {self._host} broke off: {reason}", maybe_billed=True, dropped=True)


def _probing_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    """A connection that the network has dropped would otherwise hold its slot until the call's deadline."""
    connection = socket.socket(*address[:3])
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _TCP_PROBES.items():
        if option := getattr(socket, name, None):
            connection.setsockopt(socket.IPPROTO_TCP, option, value)
    return connection


def _proxy_headers(proxy: httpx.Proxy | None) -> dict[str, str] | None:
    if not (proxy and proxy.raw_auth):
        return None
    return {"Proxy-Authorization": f"Basic {base64.b64encode(b':'.join(proxy.raw_auth)).decode()}"}


async def _read(stream: aiohttp.StreamReader, start: bytes) -> bytes | None:
    """`start` is what has been read of it already. None if it is too long."""
    chunks, size = [start], len(start)
    while not stream.at_eof():
        chunks.append(await stream.readany())
        size += len(chunks[-1])
        if size > MAX_REPLY_BYTES:
            return None
    return b"".join(chunks)


async def _starting_with(start: bytes, rest: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    yield start
    async for chunk in rest:
        yield chunk


def _inflate(packed: bytes) -> bytes | None:
    content = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(packed, MAX_REPLY_BYTES + 1)  # 32: gzip or zlib
    return content if len(content) <= MAX_REPLY_BYTES else None


def proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    proxies = urllib.request.getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    # A model served on this machine is out of any proxy's reach, and few people list it in NO_PROXY.
    on_this_machine = url.scheme == "http" and url.host in ("127.0.0.1", "localhost", "::1")
    if not address or on_this_machine or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    if "://" not in address:
        address = f"http://{address}"
    if not address.lower().startswith(("http://", "https://")):
        raise ValueError("only http:// and https:// proxies are supported")
    try:
        return httpx.Proxy(address)
    except httpx.InvalidURL:  # its message may quote the proxy's password
        raise ValueError("the proxy's address in the environment is not a URL") from None
