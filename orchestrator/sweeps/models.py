"""A sweep file's entry for a model, and the rows of results that it makes."""

import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from orchestrator.errors import suggestion
from orchestrator.providers.efforts import LEVELS, Effort
from orchestrator.sweeps.accounts import Strict
from orchestrator.sweeps.names import Label
from orchestrator.sweeps.params import MAX_OUTPUT_TOKENS, Params

_SIZE = re.compile(r"([0-9]*\.?[0-9]+(?:e\+?[0-9]{1,2})?) ?([mbt]?)")
_SIZE_UNITS = {"": 1, "m": 1e6, "b": 1e9, "t": 1e12}
_SMALLEST_SIZE = 10_000


def _effort(value: Any) -> Effort:
    word = str(value).strip().lower()
    if word in LEVELS:
        return word
    if word.isascii() and word.isdigit() and len(word) < 10 and int(word) <= MAX_OUTPUT_TOKENS:
        return int(word) or "none"
    raise ValueError(
        f"An effort is a thinking budget in tokens, or one of {', '.join(LEVELS)}, but this is {value!r}."
        + suggestion(word, LEVELS)
    )


def read_efforts(value: Any) -> Effort | list[Effort] | None:
    """Read one effort or several, given as a list or with commas."""
    if value is None or value == []:
        return None
    items = value if isinstance(value, list) else str(value).split(",")
    efforts = list(dict.fromkeys(map(_effort, items)))
    return efforts if len(efforts) > 1 else efforts[0]


def _size(value: Any) -> float | None:
    """Read a number of parameters: 8e9, which YAML may give as text, or 8B."""
    if value is None:
        return None
    found = _SIZE.fullmatch(str(value).strip().lower())
    size = float(found[1]) * _SIZE_UNITS[found[2]] if found else 0
    if size < _SMALLEST_SIZE:
        raise ValueError(f"A size is a number of parameters, such as 8e9 or 8B, but this is {value!r}.")
    return size


def _strategy_names(value: Any) -> Any:
    names = [value] if isinstance(value, str) else value
    if isinstance(names, list) and any(isinstance(each, dict) for each in names):
        raise ValueError("A model only names its strategies. Define one of your own under the sweep's `strategies`.")
    return names


Efforts = Annotated[Effort | list[Effort] | None, BeforeValidator(read_efforts)]


class ModelSpec(Strict):
    name: Label
    params: Params = {}  # noqa: RUF012 (pydantic copies defaults)
    effort: Efforts = None
    size: Annotated[float | None, BeforeValidator(_size)] = None
    step: Annotated[int, Field(ge=0, lt=2**53)] | None = None  # of training
    strategies: Annotated[list[Label] | None, Field(min_length=1), BeforeValidator(_strategy_names)] = None

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, value: Any) -> Any:
        return {"name": str(value)} if isinstance(value, str | int | float) else value

    @property
    def base(self) -> str:
        """The name by which accounts serve it."""
        return self.name.removesuffix(f"@{self.effort}") if self.effort else self.name

    def rows(self) -> Iterator["ModelSpec"]:
        """One entry for each effort. A stored sweep lists these, and the rows of one are just itself."""
        if self.effort is None:
            yield self
            return
        for effort in self.effort if isinstance(self.effort, list) else [self.effort]:
            yield self.model_copy(update={"name": f"{self.base}@{effort}", "effort": effort})
