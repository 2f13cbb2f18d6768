"""The parameters that no export, bundle or report may show."""

import re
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


def _is_private(name: str, value: Any) -> bool:
    is_text = isinstance(value, str) or name.endswith("headers")
    return is_text and _PRIVATE_PARAMETER.fullmatch(name) is not None
