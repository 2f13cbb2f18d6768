"""The options of a question file."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from orchestrator.errors import suggestion
from orchestrator.model.kind import KINDS
from orchestrator.model.options import Options, Tasks
from orchestrator.model.question_rows import DecimalMark, LabelForm

MAX_FACETS = 20

ListMeaning = Literal["any", "whole"]  # of an answer that is a list: each item is right, or only all of them in order


def _one_or_many(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


Heading = Annotated[str, Field(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f]+$")]
Headings = Annotated[tuple[Heading, ...], BeforeValidator(_one_or_many)]


class ColumnMap(BaseModel):
    """Which of the file's columns holds what. Whatever is left out is found by its usual names."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    context: Headings | None = None  # joined in this order; an empty list says that there is none
    question: Heading | None = None
    answer: Heading | None = None
    choices: Headings | None = None  # one that lists the options, or one for each
    id: Heading | None = None
    k: Heading | None = None
    cluster: Heading | None = None
    facets: Annotated[Headings, Field(max_length=MAX_FACETS)] = ()
    ignore: Headings = ()  # no part of the problem, though they look it

    def headings(self) -> list[str]:
        """Every column that it names."""
        named: list[str] = []
        for _, value in self:
            named += [value] if isinstance(value, str) else value or ()
        return named


class FileOptions(Options):
    sheet: str | None = Field(default=None, description="Of a workbook")
    encoding: str | None = Field(default=None, description="Of a text file, such as cp1250")


class QuestionOptions(FileOptions):
    tasks: Tasks = None
    kind: str | None = Field(default=None, description="Of every answer, such as text")
    decimal: DecimalMark | None = Field(default=None, description="The answers' decimal mark")
    labels: LabelForm | None = Field(default=None, description="How an answer points at an option")
    lists: ListMeaning | None = Field(default=None, description="Whether any item of a listed answer is right")
    columns: ColumnMap | None = Field(default=None, description="Such as {facets: [topic]}")

    @field_validator("kind")
    @classmethod
    def _known_kind(cls, kind: str | None) -> str | None:
        if kind is not None and kind not in KINDS:
            advice = suggestion(kind.lower(), KINDS) or f" The kinds are: {', '.join(KINDS)}."
            raise ValueError(f"No kind of answer is named '{kind}'.{advice}")
        return kind
