"""The parameters that go into a request, with the cap on its reply apart."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

import orjson
from pydantic import AfterValidator

from orchestrator.sweeps.auto_cap import AUTO

MAX_OUTPUT_TOKENS = 10_000_000
CAP_NAMES = ("max_tokens", "max_completion_tokens")
_ONE_VALUE = re.compile(
    r"temperature|seed|n|verbosity|service_tier|speed|type|reasoning|logprobs|mirostat\w*|(top|min|max|num)_\w+"
    r"|\w+_(p|penalty)|\w*(effort|budget|think)\w*"
)
_GROUPS = ("reasoning", "thinking", "output_config", "chat_template_kwargs", "options", "text")  # of further parameters
_NUMERIC = (*CAP_NAMES, "temperature", "top_p", "top_k", "seed")


def _unquoted(value: Any) -> Any:
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]{1,18})?", value.strip()):
        value = float(value) if "." in value else int(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    return value


def _refuse_lists(params: Mapping[str, Any]) -> None:
    """A list looks like a way to try several values, but would be sent whole."""
    for name, value in params.items():
        if isinstance(value, dict):
            if name in _GROUPS:
                _refuse_lists(value)
        elif isinstance(value, list) and (
            _ONE_VALUE.fullmatch(name) or any(isinstance(each, bool | float) for each in value)
        ):
            advice = "List the model once for each, under names of their own."
            if re.search("effort|think|budget|reasoning", name):
                advice = "To compare them, give the model `effort: [low, high]`."
            raise ValueError(f"`{name}` takes one value, but has a list. {advice}")


def check_params(params: dict[str, Any]) -> dict[str, Any]:
    params = {name: _unquoted(value) if name in _NUMERIC else value for name, value in params.items()}
    for name in ("model", "messages"):
        if name in params:
            raise ValueError(f"`{name}` is set by the sweep, and cannot be a parameter.")
    _refuse_lists(params)
    if params.get("stream"):
        raise ValueError("`stream` cannot be a parameter. To stream every call, set `stream: true` on the account.")
    if params.get("n") not in (None, 1):
        raise ValueError("Only one reply of a call is scored, so `n` would waste the others. Use `repeats`.")
    caps = {name: params[name] for name in CAP_NAMES if params.get(name) is not None}
    if len(caps) > 1:
        raise ValueError("`max_tokens` and `max_completion_tokens` are one setting. Keep `max_tokens` alone.")
    for name, cap in caps.items():
        if cap != "auto" and (type(cap) is not int or not 1 <= cap <= MAX_OUTPUT_TOKENS):
            raise ValueError(
                f"`{name}` must be `auto` or a whole number from 1 to {MAX_OUTPUT_TOKENS:,}, but is {cap!r}."
            )
    if not isinstance(params.get("temperature"), int | float | None):
        raise ValueError(f"`temperature` must be a number, but is {params['temperature']!r}.")
    try:
        encoded = orjson.dumps(params)
    except TypeError as error:
        raise ValueError(f"Parameters are sent as JSON, and these cannot be: {error}.") from None
    if rb"\u0000" in encoded or orjson.loads(encoded) != params:
        raise ValueError("A parameter cannot hold a NUL character, an infinity or NaN.")
    return params


def merge_params(*layers: Mapping[str, Any]) -> tuple[dict[str, Any], int | None]:
    """Merge the layers, of which later ones win, and return the parameters and the cap on a reply's length.

    The cap comes apart because raising it leaves most jobs as they are. One that is to be sent as max_completion_tokens
    leaves that name among the parameters, with no value.
    """
    merged: dict[str, Any] = {}
    for layer in layers:
        if any(layer.get(name) for name in CAP_NAMES):
            merged = {name: value for name, value in merged.items() if name not in CAP_NAMES}
        merged |= layer
    params = {name: value for name, value in merged.items() if value is not None}
    params |= {name: AUTO for name in CAP_NAMES if params.get(name) == "auto"}
    if cap := params.get("max_completion_tokens"):
        return params | {"max_completion_tokens": None}, cap
    cap = params.pop("max_tokens", None)
    return params, cap


def with_cap(params: Mapping[str, Any], cap: int | None) -> dict[str, Any]:
    """What `merge_params` took apart, as it is sent. It replaces a cap that `params` has."""
    sent_cap = "auto" if cap == AUTO else cap
    if "max_completion_tokens" in params:
        return {**params, "max_completion_tokens": sent_cap or None}
    without = {name: value for name, value in params.items() if name != "max_tokens"}
    if cap:
        without["max_tokens"] = sent_cap
    return without


Params = Annotated[dict[str, Any], AfterValidator(check_params)]
