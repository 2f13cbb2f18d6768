"""A provider's own list of its models. Asking for it costs nothing, and shows whether a key is accepted."""

import time

import httpx
import orjson

from orchestrator.errors import InputError, ServiceError, one_line
from orchestrator.sweeps.accounts import Account

_TIMEOUT_S = 15
_MOST_BYTES = 10_000_000


def list_models(account: Account, key: str | None) -> list[str]:
    """The ids of the account's models. Empty where the server keeps no such list."""
    if key and not (key.isascii() and key.isprintable()):
        raise InputError("The key holds a line break or a character that is not ASCII. Paste it again.")
    if not account.dialect.lists_models or not account.address:
        return []
    base = httpx.URL(account.address)
    path = base.path.rstrip("/") or account.preset.usual_path or "/v1"
    url = base.copy_with(path=f"{path}/models")
    headers = {**account.dialect.headers, **account.headers}
    if key:
        headers[account.dialect.key_header] = account.dialect.key_prefix + key
    if account.dialect.name == "anthropic":
        url = url.copy_add_param("limit", 1000)  # it gives 20 otherwise
    try:
        with httpx.stream("GET", url, headers=headers, timeout=_TIMEOUT_S) as response:
            if response.status_code == 401:
                raise InputError(f"{base.host} refused the key. Check that it is whole, and is for this provider.")
            return _ids(_content(response)) if response.is_success else []
    except httpx.HTTPError as error:
        cause = one_line(error).replace(key, "[key]") if key else one_line(error)
        raise ServiceError(f"Cannot reach {base.host}: {cause}") from None


def _content(response: httpx.Response) -> bytes:
    content, deadline = bytearray(), time.monotonic() + _TIMEOUT_S
    for chunk in response.iter_bytes():
        content += chunk
        if len(content) > _MOST_BYTES or time.monotonic() > deadline:
            return b""
    return bytes(content)


def _ids(content: bytes) -> list[str]:
    try:
        ids = [entry["id"] for entry in orjson.loads(content)["data"]]
    except (ValueError, KeyError, TypeError):
        return []
    # Gemini lists "models/NAME", and takes either form.
    return sorted({each.removeprefix("models/") for each in ids if isinstance(each, str) and each.isprintable()})
