"""What bundles, reports and published records leave out: keys, addresses, headers and this machine's folders."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from orchestrator.sweeps.private_params import LEFT_OUT, public_params

# A list of what is kept, so that a field which accounts gain later is private until someone decides otherwise.
_PUBLIC_ACCOUNT_FIELDS = frozenset(
    (
        *("provider", "models", "prices", "limits", "model_limits", "timeout_s", "max_tokens_field", "fallback"),
        *("stream", "api", "batch", "params"),
    )
)
# Without a mark in their place, running the file would send its prompts to the provider's usual address.
_MARKED_ACCOUNT_FIELDS = ("base_url", "account_id")
_ADDRESS = re.compile(
    r"""(?x)
    \b[a-zA-Z][\w+.-]{0,20}://[^\s'"<>]*[^\s'"<>.,;)]   # a URL
    | \[[0-9a-fA-F:.]+\](?::\d+)? | (?<![\w:])(?:[0-9a-fA-F]{0,4}:){2,7}[0-9a-fA-F]{1,4}\b   # IPv6
    | \b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b              # IPv4
    | (?<![\w.-])[a-zA-Z][\w.-]*:\d{2,5}\b              # a host and port
    | (?<![\w.-])(?:[\w-]+\.)+(?!(?:jsonl?|txt|onnx|safetensors)\b)[a-z]{2,}\b(?![\w-])   # a host, not a file
    | (?<![\w.-])(?:/[\w.@+-]+){2,}                     # a path
    | \b(?:org|proj)[-_][A-Za-z0-9]{12,}                # whose key it was, as OpenAI's errors say
    """
)
_SHORTEST_SECRET = 3


def public_spec(spec: Mapping[str, Any]) -> dict[str, Any]:
    public = {name: public_params(value) for name, value in spec.items()}
    if "equivalents" in spec:  # its names are labels, not settings
        public["equivalents"] = spec["equivalents"]
    if "accounts" in spec:
        public["accounts"] = {name: _public_account(account) for name, account in spec["accounts"].items()}
    for entries, field in (("datasets", "source"), ("strategies", "template")):
        for entry in public.get(entries, ()):
            if isinstance(entry, dict) and isinstance(entry.get(field), str):
                entry[field] = without_folders(entry[field])
    if isinstance(spec.get("metrics"), dict):
        public["metrics"] = {name: model and without_folders(model) for name, model in spec["metrics"].items()}
    return public


def _public_account(account: Mapping[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in account.items() if name in _PUBLIC_ACCOUNT_FIELDS}
    if "params" in kept:
        kept["params"] = public_params(kept["params"])
    return kept | {name: LEFT_OUT for name in _MARKED_ACCOUNT_FIELDS if account.get(name)}


def without_folders(path: str) -> str:
    return PurePosixPath(path).name if path.startswith(("/", "~")) else path


class ErrorScrubber:
    """Takes addresses, paths and headers out of an error. Workers took the keys out before it was stored."""

    def __init__(self, accounts: Iterable[Mapping[str, Any]]) -> None:
        private: set[str | None] = set()
        for account in accounts:
            address = urlsplit(account.get("base_url") or "")
            headers = account.get("headers") or {}
            private |= {address.netloc, address.hostname, account.get("account_id"), *headers, *headers.values()}
        words = [word for word in private if word and len(word) >= _SHORTEST_SECRET]
        words.sort(key=len, reverse=True)
        self._known = re.compile("|".join(map(re.escape, words)) or "(?!)", re.IGNORECASE)

    def __call__(self, error: str) -> str:
        return self._known.sub(LEFT_OUT, _ADDRESS.sub(LEFT_OUT, error))
