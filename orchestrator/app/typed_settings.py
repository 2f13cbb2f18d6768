"""An account's settings as they are typed on one line, in a flag or in a form."""

from collections.abc import Iterable, Mapping
from typing import Any

import orjson

from orchestrator.errors import InputError


def read_pairs(texts: Iterable[str], where: str) -> dict[str, str]:
    """Read texts of the form NAME=VALUE. Blank ones are passed over."""
    pairs = {}
    for text in filter(str.strip, texts):
        name, equals, value = text.partition("=")
        if not (equals and name.strip()):
            raise InputError("Write each as NAME=VALUE.", where)  # not quoted: it may be a key, in the wrong place
        pairs[name.strip()] = value.strip()
    return pairs


def read_params(texts: Iterable[str], where: str) -> dict[str, Any]:
    """A value is JSON where it can be read so, and otherwise text."""
    params: dict[str, Any] = {}
    for name, value in read_pairs(texts, where).items():
        try:
            params[name] = orjson.loads(value)
        except orjson.JSONDecodeError:
            if value.startswith(("{", "[")):
                raise InputError(f'The value of {name} is not JSON, such as {{"type": "enabled"}}.', where) from None
            params[name] = value
    return params


def as_typed(values: Mapping[str, Any]) -> str:
    """What `read_params` reads back, a pair to a line."""
    return "\n".join(f"{name}={orjson.dumps(value).decode()}" for name, value in values.items())


def read_price(text: str, where: str) -> dict[str, float]:
    try:
        input_price, output_price = (float(part.strip().removeprefix("$")) for part in text.split(","))
    except ValueError:
        input_price = output_price = -1
    if not (0 <= input_price < 1e9 and 0 <= output_price < 1e9):
        raise InputError(f"'{text}' is not IN,OUT: dollars a million tokens, such as 0.5,1.5.", where)
    return {"input": input_price, "output": output_price}
