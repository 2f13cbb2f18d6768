"""How a row of a question file becomes a problem: what a kind is told of it, and what the kind makes of it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from orchestrator.model.sample import Fact, Gender, Query

DecimalMark = Literal["point", "comma"]
LabelForm = Literal["letter", "text", "from-0", "from-1", "apart"]  # how a file's labels point at its choices


class Row(NamedTuple):
    """One row of a file, in whichever format it came."""

    where: str  # "file:line"
    cells: dict[str, Any]  # by `column_name`; a blank cell is absent

    @property
    def line(self) -> int:
        return int(self.where.rpartition(":")[2])


class Choices(NamedTuple):
    """The options of a multiple-choice question."""

    texts: tuple[str, ...]
    keys: tuple[str, ...] = ()  # the file's own letters or numbers for them, if it has any


class QuestionRow(NamedTuple):
    """A row with its story, question and answer picked out, before a kind has read the answer."""

    story: str
    question: str
    answer: str
    row: Row
    others: tuple[str, ...] = ()  # further answers that are right
    choices: Choices | None = None  # from a column of their own

    def accepting(self, parse: Callable[[str], str | None]) -> dict[str, Any] | None:
        """The `given` that makes the further answers right too. None if `parse` does not know one of them."""
        labels = [parse(other) for other in self.others]
        if None in labels:
            return None
        return {"accepted": labels} if labels else {}


@dataclass(frozen=True)
class AnswerColumn:
    """All the answers of one file, to settle what a single row leaves open."""

    file: str
    name: str
    answers: Iterable[str]  # can be read more than once
    rows: Callable[[], Iterator[QuestionRow]]  # slower, for what the answers alone do not tell
    delimiter: str | None  # of a CSV or TSV file. It is empty for a workbook.
    decimal: DecimalMark | None  # the user's option
    labels: LabelForm | None  # the user's option
    likely_labels: LabelForm | None  # what the file's shape is known to use
    is_forced: bool  # the user named this kind, so a row that does not fit is an error
    notes: list[str] = field(default_factory=list)  # a reader adds what the user should know


class Problem(NamedTuple):
    """The fields of a sample that depend on its kind."""

    story: str
    question: str
    expected: str
    truth: str
    query: Query | None = None
    facts: tuple[Fact, ...] = ()
    genders: Mapping[str, Gender] | None = None
    given: Mapping[str, Any] | None = None


RowReader = Callable[[QuestionRow], Problem | None]  # None leaves the row to the next kind
