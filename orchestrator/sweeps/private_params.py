"""The parameters that no page, response, export, bundle or report may show."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

LEFT_OUT = "(left out)"

_PRIVATE_PARAMETER = re.compile(
    r"(?i)(?:.*[_-])?(?:api[_-]?key|authorization|secret|password|headers|url|api_base|(?:access|auth|api)_token)"
)


def public_params(value: Any) -> Any:
    """The parameters without private values: some gateways take a key or an address as a parameter."""
    if isinstance(value, list):
        return [public_params(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {name: LEFT_OUT if _is_private(name, item) else public_params(item) for name, item in value.items()}


def restore_params(edited: Any, original: Any) -> Any:
    """Undo `public_params` wherever an edit has not touched what it showed."""
    if isinstance(edited, dict) and isinstance(original, dict):
        return {name: restore_params(item, original.get(name)) for name, item in edited.items()}
    if isinstance(edited, list) and edited == public_params(original):
        return original
    if edited == LEFT_OUT and original is not None:
        return original
    return edited


def with_public_params(spec: Mapping[str, Any]) -> dict[str, Any]:
    """A sweep's mapping with the private values of every `params` left out, and all else as it is."""
    public: dict[str, Any] = _hide_in(dict(spec))
    if "accounts" in spec:
        public["accounts"] = {name: _hide_in(account) for name, account in spec["accounts"].items()}
    for field in ("models", "strategies"):
        if field in spec:
            public[field] = [_hide_in(entry) for entry in spec[field]]
    return public


def left_out_names(value: Any) -> Iterator[str]:
    """The names of the parameters whose values `public_params` has replaced."""
    if isinstance(value, list):
        for item in value:
            yield from left_out_names(item)
    elif isinstance(value, dict):
        for name, item in value.items():
            if item == LEFT_OUT:
                yield name
            yield from left_out_names(item)


def without_left_out(params: Mapping[str, Any]) -> dict[str, Any]:
    """Published parameters that can be sent again: those that hold the mark are dropped."""
    kept = {}
    for name, item in params.items():
        if isinstance(item, dict):
            kept[name] = without_left_out(item)
        elif not any(left_out_names({name: item})):
            kept[name] = item
    return kept


def private_texts(value: Any, *, is_private: bool = False) -> Iterator[str]:
    """The texts that `public_params` hides."""
    if isinstance(value, list):
        for item in value:
            yield from private_texts(item, is_private=is_private)
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from private_texts(item, is_private=is_private or _is_private(str(name), item))
    elif is_private and isinstance(value, str):
        yield value


def _hide_in(entry: Any) -> Any:
    if isinstance(entry, dict) and "params" in entry:
        return entry | {"params": public_params(entry["params"])}
    return entry


def _is_private(name: str, value: Any) -> bool:
    is_text = isinstance(value, str) or name.endswith("headers")
    return is_text and _PRIVATE_PARAMETER.fullmatch(name) is not None
