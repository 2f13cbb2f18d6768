"""What to take from a source: one entry of a sweep's `datasets:`, and the options that sources share."""

import re
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    field_validator,
    model_validator,
)

from orchestrator.model.sample import Verdict
from orchestrator.model.twins import TWINS, Twin

NameSet = Literal["common", "wildcard"]
Split = Literal["test", "train"]
Narrower = TypeVar("Narrower", bound="Options")

MAX_K = 2**31 - 1  # the largest that Postgres stores as an integer
MAX_K_VALUES = 10_000
_MOST_K_LISTED = 1000

_RANGE = re.compile(r"([0-9]{1,10})\s*(?:-|–|\.\.|to)\s*([0-9]{1,10})")


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"Expected a whole number, but found {str(value).lower()}.")
    return value


def listed(value: Any) -> Any:
    """Accept one value, or several with commas between, where a list is expected."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    if isinstance(value, int | float):
        return [value]
    return value


def _distinct(values: tuple[Any, ...]) -> tuple[Any, ...]:
    if not values:
        raise ValueError("The list is empty, so it would select nothing. Fill it or leave it out.")
    return tuple(sorted(set(values)))


_LISTED, _DISTINCT = BeforeValidator(listed), AfterValidator(_distinct)

Count = Annotated[int, Field(ge=1, le=MAX_K), BeforeValidator(_not_boolean)]
Amounts = Annotated[tuple[Annotated[int, Field(ge=0), BeforeValidator(_not_boolean)], ...], _DISTINCT, _LISTED]
NameSets = Annotated[
    Annotated[tuple[NameSet, ...], _DISTINCT, _LISTED] | None,
    Field(title="Names", description="With both, every story is told both ways"),
]
Tasks = Annotated[
    Annotated[tuple[str, ...], _DISTINCT, _LISTED] | None, Field(title="Tasks", description="With none chosen, all")
]


def _all_or_none(value: Any) -> Any:
    if value is False or value in ("", "off", "no", "none"):
        return ()
    if value is True or value in ("on", "yes", "all"):
        return TWINS
    return listed(value)


Twins = Annotated[
    tuple[Twin, ...],
    BeforeValidator(_all_or_none),
    AfterValidator(lambda twins: tuple(twin for twin in TWINS if twin in twins)),
    Field(title="Twins", description="Versions of each story that differ in one way"),
]


def _as_range(ks: tuple[int, ...]) -> tuple[int, ...] | str:
    """A long run of consecutive k is stored as "1-10000"."""
    if len(ks) > _MOST_K_LISTED and ks[-1] - ks[0] == len(ks) - 1:
        return f"{ks[0]}-{ks[-1]}"
    return ks


class Options(BaseModel):
    """Those that every source takes. A source with more has a subclass."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    source: str = Field(min_length=1)
    name: str | None = Field(default=None, min_length=1)  # in the results; by default the source's own
    k: Annotated[tuple[Count, ...], _DISTINCT, PlainSerializer(_as_range, when_used="json")] | None = None  # sorted
    limit: Count | None = None  # for each k
    only: Annotated[tuple[Verdict, ...], _DISTINCT, _LISTED] | None = None
    twins: Twins = ()

    @field_validator("k", mode="before")
    @classmethod
    def _expand_ranges(cls, value: Any) -> Any:
        value = listed(value)
        if not isinstance(value, list | tuple):
            return value
        values: list[Any] = []
        for item in value:
            items = _values_of_k(item)
            if len(values) + len(items) > MAX_K_VALUES:
                raise ValueError(f"This is over the limit of {MAX_K_VALUES:,} values of k. List fewer.")
            values.extend(items)
        return values

    def narrowed(self, model: type[Narrower]) -> Narrower:
        """These options as `model`, without those that it lacks."""
        return model.model_validate(self.model_dump(include=set(model.model_fields), exclude_none=True))


def _values_of_k(item: Any) -> range | list[Any]:
    ends = _RANGE.fullmatch(item) if isinstance(item, str) else None
    if ends is None:
        return [item]
    if int(ends[1]) > int(ends[2]):
        raise ValueError(f"The range {item} runs backwards. Put the smaller k first.")
    return range(int(ends[1]), int(ends[2]) + 1)


class Selection(Options):
    """A source, and what to take from it. Any further field is an option of that source, which checks it."""

    model_config = ConfigDict(extra="allow", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _bare_source(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {"source": value}
        return value


class GeneratorOptions(Options):
    """Of a source that makes its stories as they are read."""

    split: Split = Field(default="test", description="The two share no story, whatever the seeds")


class TemplateOptions(Options):
    variations: Count | None = Field(default=None, title="Variations", description="Fillings of each; by default 10")
    names: NameSets = None
