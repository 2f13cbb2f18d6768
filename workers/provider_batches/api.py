"""The requests of a provider's batch API, with one key. What fails raises BatchError."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any, Self
from urllib.parse import quote

import httpx

from orchestrator.model.batch_form import LineResult, RemoteBatch
from orchestrator.providers.fields import mapping, string
from orchestrator.sweeps.accounts import Account
from workers.calls.call import Call
from workers.calls.channel import client_for
from workers.database import Row
from workers.providers import payloads
from workers.providers.client import parameters_to_send, scrub
from workers.providers.faults import classify
from workers.providers.interpreting import interpret
from workers.providers.outcomes import Fault, Reply
from workers.providers.scrubbing import without_secrets
from workers.providers.transport import CONNECT_TIMEOUT_S, MAX_REPLY_BYTES, Received, proxy_for

_PAGE_SIZE = 100
_SMALL_REQUEST_S = 60.0  # of silence; uploads, creations and downloads have the account's time-out
_FIRST_FILE_POLL_S, _LONGEST_FILE_POLL_S = 0.25, 5.0
_PIECE_BYTES = 262_144
_NOT_CONNECTED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)


class BatchError(Exception):
    def __init__(self, fault: Fault, status: int = 0) -> None:
        self.fault, self.status = fault, status

    @property
    def may_have_acted(self) -> bool:
        """Whether the provider may have carried out the request all the same."""
        return self.fault.reaction == "retry" and not self.fault.unreachable


class BatchApi:
    def __init__(self, account: Account, provider_model: str, key: str | None, params: Sequence[Row]) -> None:
        """`params` are those that the batch's lines may be sent with. An error may quote a secret among them."""
        self._client = client_for(account, account.base_url)
        prepared = self._client.prepare(provider_model, key)
        if isinstance(prepared, Fault):
            raise BatchError(prepared)
        if account.dialect.batch is None or account.preset.batches is None:
            raise BatchError(Fault("bad_prompt", f"On this machine, '{account.provider}' has no batch API."))
        self.form, self.caps = account.dialect.batch, account.preset.batches
        self.usual_token_field = prepared.first_token_field
        self._account, self._model, self._prepared = account, provider_model, prepared
        self._key, self._params = key, params
        url, proxy = prepared.url, proxy_for(prepared.url)
        uses_tls = "https" in (url.scheme, proxy and proxy.url.scheme)
        self._http = httpx.AsyncClient(
            headers={name: value for name, value in prepared.headers.items() if name.lower() != "content-type"},
            timeout=httpx.Timeout(account.timeout_s, connect=min(CONNECT_TIMEOUT_S, account.timeout_s)),
            transport=httpx.AsyncHTTPTransport(verify=httpx.create_ssl_context(verify=uses_tls), proxy=proxy),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()
        await self._client.aclose()

    def line(self, custom_id: str, call: Call, token_field: str) -> bytes:
        sent, _ = parameters_to_send(call.params, self._account.preset, token_field)
        return payloads.encode(self.form.line(custom_id, self._account.dialect.body(self._model, call.messages, sent)))

    def outcome(self, call: Call, result: LineResult) -> Reply | Fault:
        """Read one line's result as the Reply or Fault that a live call would have given."""
        _, max_tokens = parameters_to_send(call.params, self._account.preset, self.usual_token_field)
        body: bytes | None = payloads.encode(result.body)
        if body and len(body) > MAX_REPLY_BYTES:
            body = None
        outcome = interpret(self._account.dialect, Received(result.status, {}, body), max_tokens)
        if isinstance(outcome, Reply):
            scrub(outcome, self._prepared.scrubber)
            return outcome
        return self._safe(outcome)

    def why_refused(self, remote: RemoteBatch) -> Fault:
        fault = classify(400, {}, payloads.encode(remote.error), remote.error, time.time())
        fault.message = fault.message.removeprefix("HTTP 400: ")
        return self._safe(fault)

    def better_token_field(self, sent_field: str | None, call: Call, fault: Fault) -> str | None:
        if sent_field == self.usual_token_field and self._client.wants_renaming(fault, call.params):
            return self._client.other_token_field(self.usual_token_field)
        return None

    async def upload(self, name: str, file: IO[bytes]) -> str:
        parts = {"file": (name, file, "application/jsonl")}
        data = await self._ask("POST", "/files", data={"purpose": "batch"}, files=parts)
        file_id = string(mapping(data).get("id"))
        if not file_id:
            raise self._unexpected("a file", data)
        await self._wait_until_processed(file_id, data)
        return file_id

    async def _wait_until_processed(self, file_id: str, data: Any) -> None:
        """Wait for an uploaded file, since Azure refuses a batch whose file it is still processing."""
        give_up_at, wait_s = time.monotonic() + self._account.timeout_s, _FIRST_FILE_POLL_S
        while mapping(data).get("status") in ("pending", "running") and time.monotonic() < give_up_at:
            await asyncio.sleep(wait_s)
            wait_s = min(2 * wait_s, _LONGEST_FILE_POLL_S)
            data = await self._ask("GET", f"/files/{quote(file_id, safe='')}")
        if mapping(data).get("status") in ("pending", "running", "error"):
            await self.discard(file_id)
            raise self._unexpected("a processed file", data)

    async def discard(self, file_id: str) -> None:
        """Delete an uploaded file, since providers cap how many they keep. A failure here loses no answer."""
        with suppress(BatchError):
            await self._ask("DELETE", f"/files/{quote(file_id, safe='')}")

    async def create(self, body: IO[bytes], before_last_byte: Callable[[], Awaitable[None]]) -> RemoteBatch:
        """Create the batch. Nothing is created without the last byte, so `before_last_byte` can record the intent."""
        size = body.seek(0, 2)
        body.seek(0)

        async def pieces() -> AsyncIterator[bytes]:
            while body.tell() < size - 1:
                yield body.read(min(_PIECE_BYTES, size - 1 - body.tell()))
            await before_last_byte()
            yield body.read()

        headers = {"Content-Type": "application/json", "Content-Length": str(size)}
        return self._batch_in(await self._ask("POST", self.form.batches_path, content=pieces(), headers=headers))

    async def get(self, remote_id: str) -> RemoteBatch:
        return self._batch_in(await self._ask("GET", self._path_of(remote_id)))

    async def cancel(self, remote_id: str) -> None:
        await self._ask("POST", f"{self._path_of(remote_id)}/cancel")

    async def page(self, cursor: dict[str, str]) -> tuple[list[RemoteBatch], dict[str, str] | None]:
        """Some of the key's batches, and the cursor of the next page. The first page's cursor is empty."""
        data = await self._ask("GET", self.form.batches_path, {"limit": str(_PAGE_SIZE), **cursor})
        listed = mapping(data).get("data")
        if not isinstance(listed, list):
            raise self._unexpected("a list of batches", data)
        following = self.form.next_page(data)
        if following == cursor:
            raise self._unexpected("the next page of batches", data)
        return [self._batch_in(each) for each in listed], following

    async def results(self, remote: RemoteBatch) -> AsyncGenerator[LineResult, None]:
        """Stream a batch's results, without the lines that cannot be read."""
        for path in remote.result_paths:
            with self._as_batch_errors():
                async with self._http.stream("GET", self._url(path), headers={"Accept": "*/*"}) as response:
                    await self._check(response)
                    async for line in _lines(response.aiter_bytes()):
                        result = self.form.read_result(payloads.decode(line))
                        if result:
                            yield result

    async def _ask(self, method: str, path: str, query: dict[str, str] | None = None, **request: Any) -> Any:
        if not request:
            request["timeout"] = min(self._account.timeout_s, _SMALL_REQUEST_S)
        with self._as_batch_errors():
            response = await self._http.request(method, self._url(path).copy_merge_params(query or {}), **request)
        await self._check(response)
        return payloads.decode(response.content)

    async def _check(self, response: httpx.Response) -> None:
        if not response.is_success:
            body = await response.aread()
            headers = {name.lower(): value for name, value in response.headers.raw}
            fault = classify(response.status_code, headers, body, payloads.decode(body), time.time())
            raise BatchError(self._safe(fault), response.status_code)

    @contextmanager
    def _as_batch_errors(self) -> Iterator[None]:
        try:
            yield
        except httpx.HTTPError as error:
            host, unreachable = self._prepared.url.netloc.decode(), isinstance(error, _NOT_CONNECTED)
            what = f"Cannot reach {host}" if unreachable else f"The reply from {host} broke off"
            fault = Fault("retry", f"{what}: {str(error) or type(error).__name__}", unreachable=unreachable)
            raise BatchError(self._safe(fault)) from None

    def _url(self, path: str) -> httpx.URL:
        call_path, mark, query = self._prepared.url.raw_path.decode().partition("?")
        root = call_path.removesuffix(self.form.call_path)
        return self._prepared.url.copy_with(raw_path=(root + path + mark + query).encode())

    def _path_of(self, remote_id: str) -> str:
        return f"{self.form.batches_path}/{quote(remote_id, safe='')}"

    def _batch_in(self, data: Any) -> RemoteBatch:
        remote = self.form.read_batch(data)
        if remote is None or not f"{remote.id}{remote.status}".isprintable():
            raise self._unexpected("a batch", data)
        return remote

    def _unexpected(self, what: str, data: Any) -> BatchError:
        return BatchError(self._safe(Fault("retry", f"Expected {what}, but got: {payloads.encode(data).decode()}")))

    def _safe(self, fault: Fault) -> Fault:
        fault.message = without_secrets(fault.message, self._key, *self._params)
        return fault


async def _lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Split at line feeds alone. httpx also splits at U+2028, which JSON may hold unescaped."""
    pieces: list[bytes] = []
    async for chunk in chunks:
        *endings, rest = chunk.split(b"\n")
        for ending in endings:
            yield b"".join([*pieces, ending])
            pieces = []
        pieces.append(rest)
    yield b"".join(pieces)
