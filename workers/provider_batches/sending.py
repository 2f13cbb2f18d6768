"""Hands a planned batch to its provider."""

import io
import tempfile
from collections.abc import Callable
from typing import IO

from workers.database import Row
from workers.provider_batches.api import BatchApi, BatchError
from workers.provider_batches.store import LINES_AT_A_TIME, BatchStore
from workers.providers import payloads
from workers.providers.outcomes import Fault

_FRAMING_BYTES = 1000  # kept free for what surrounds the lines in a request


async def send(store: BatchStore, api: BatchApi, key_mark: str, on_intent: Callable[[], None]) -> None:
    """Submit the batch, or close it if none of it is left to send. `on_intent` may raise to stop it."""
    batch = store.batch
    token_field = batch.token_field or api.usual_token_field
    with tempfile.TemporaryFile() as file:
        try:
            has_lines = await _write_lines(store, api, token_field, file)
        except OSError as error:
            raise BatchError(Fault("retry", f"Cannot write the batch to a temporary file: {error}")) from None
        if not has_lines:
            await store.close()
            return
        body: IO[bytes] = file
        if api.form.creation:
            batch.file_id = await api.upload(f"infersweep-{batch.token}.jsonl", file)
            body = io.BytesIO(payloads.encode(api.form.creation(batch.file_id, batch.token)))
        earlier, _ = await api.page({})

        async def record_intent() -> None:
            await store.update(
                key_mark=key_mark,
                token_field=token_field,
                file_id=batch.file_id,
                newest_before=max((each.created_at for each in earlier), default=None),
                not_ours=[each.id for each in earlier],
            )
            on_intent()
            await store.write("record_intent")
            batch.state = "creating"

        remote = await api.create(body, record_intent)
    await store.update(state="submitted", remote_id=remote.id, remote_status=remote.status)


async def _write_lines(store: BatchStore, api: BatchApi, token_field: str, file: IO[bytes]) -> bool:
    """Write the requests to `file`, and return whether there are any.

    Lines that do not fit, or that have been answered meanwhile, leave the batch.
    """
    if api.form.creation:  # a JSONL file, to be uploaded
        opening, separator, closing = b"", b"\n", b"\n"
    else:  # the body of the request that creates the batch
        opening, separator, closing = b'{"requests":[', b",", b"]}"
    room = api.caps.bytes - _FRAMING_BYTES
    open_lines = await store.read("open_lines")
    left_out: dict[int | None, Row] = {line["job"]: {"job": line["job"]} for line in open_lines}
    jobs = [line["job"] for line in open_lines if line["is_waiting"]]
    is_full = False
    for start in range(0, len(jobs), LINES_AT_A_TIME):
        for call in await store.calls(jobs[start : start + LINES_AT_A_TIME]):
            line = api.line(store.batch.custom_id(call.job), call, token_field)
            if len(line) > room:
                left_out[call.job]["error"] = f"The request has {len(line):,} bytes, more than a batch may have."
                continue
            is_full = file.tell() + len(line) > room
            if is_full:
                break
            file.write(separator if file.tell() else opening)
            file.write(line)
            del left_out[call.job]
        if is_full:
            break
    await store.settle(list(left_out.values()))
    file.write(closing)
    file.flush()
    return len(left_out) < len(open_lines)
