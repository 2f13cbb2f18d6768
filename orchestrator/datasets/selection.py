"""One entry of a sweep's `datasets:`: a source, and what to take from it."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from orchestrator.datasets.sample import Verdict
from orchestrator.errors import InputError

NameSet = Literal["common", "wildcard"]
Noise = Literal["supporting", "irrelevant", "disconnected"]

MAX_K = 2**31 - 1  # the largest that Postgres stores as an integer
MAX_K_VALUES = 10_000

_RANGE = re.compile(r"([0-9]{1,10})\s*(?:-|–|\.\.|to)\s*([0-9]{1,10})")


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"Expected a whole number, but found {str(value).lower()}.")
    return value


Count = Annotated[int, Field(ge=1, le=MAX_K), BeforeValidator(_not_boolean)]


def _listed(value: Any) -> Any:
    """One value, or several with commas between, is as good as a list."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return [value] if isinstance(value, int | float) else value


def _distinct(values: tuple[Any, ...]) -> tuple[Any, ...]:
    if not values:
        raise ValueError("The list is empty, so it would select nothing. Fill it or leave it out.")
    return tuple(sorted(set(values)))


_LISTED, _DISTINCT = BeforeValidator(_listed), AfterValidator(_distinct)


class Selection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    source: str = Field(min_length=1)
    name: str | None = Field(default=None, min_length=1)  # in the results; by default the source's own
    k: Annotated[tuple[Count, ...], _DISTINCT] | None = None  # sorted
    limit: Count | None = None  # for each k
    variations: Count | None = None  # fillings of each template
    only: Annotated[tuple[Verdict, ...], _DISTINCT, _LISTED] | None = None
    names: Annotated[tuple[NameSet, ...], _DISTINCT, _LISTED] | None = None
    noise: tuple[Noise, ...] = ()  # sorted
    tasks: Annotated[tuple[str, ...], _DISTINCT, _LISTED] | None = None  # CLUTRR's, such as "1.10"
    config: str | None = None  # which published CLUTRR set
    sheet: str | None = None  # of a workbook
    kind: Literal["kinship", "number", "text"] | None = None  # of a question file's answers
    decimal: Literal["point", "comma"] | None = None  # the decimal mark of those answers

    @model_validator(mode="before")
    @classmethod
    def _bare_source(cls, value: Any) -> Any:
        return {"source": value} if isinstance(value, str) else value

    @field_validator("k", mode="before")
    @classmethod
    def _expand_ranges(cls, value: Any) -> Any:
        value = _listed(value)
        if not isinstance(value, list | tuple):
            return value
        values: list[Any] = []
        for item in value:
            ends = _RANGE.fullmatch(item) if isinstance(item, str) else None
            items = range(int(ends[1]), int(ends[2]) + 1) if ends else [item]
            if not items:
                raise ValueError(f"The range {item} runs backwards. Put the smaller k first.")
            if len(values) + len(items) > MAX_K_VALUES:
                raise ValueError(f"This is over the limit of {MAX_K_VALUES:,} values of k.")
            values.extend(items)
        return values

    @field_validator("noise", mode="before")
    @classmethod
    def _switch(cls, value: Any) -> Any:
        if value is None or value is False or value in ("off", "no", "none"):
            return ()
        return get_args(Noise) if value is True or value in ("on", "yes", "all") else _listed(value)

    @field_validator("noise")
    @classmethod
    def _sorted(cls, value: tuple[Noise, ...]) -> tuple[Noise, ...]:
        return tuple(sorted(set(value)))

    def allow_only(self, options: Iterable[str], what: str) -> None:
        """Refuse an option that `what` would ignore. Every source takes name, k, limit and only."""
        allowed = ["name", "k", "limit", "only", *options]
        for option in type(self).model_fields:
            if option != "source" and option not in allowed and getattr(self, option):
                raise InputError(f"`{option}` does not apply to {what}, which takes: {', '.join(allowed)}.")
