"""A published way to lay out a question file, which is recognised by its columns or by its text."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from orchestrator.model.question_rows import LabelForm, Problem, Row
from orchestrator.model.registry import Registry

Cells = dict[str, Any]

OPEN_LABELS = ("",)  # no label is blank


class RowMetadata(NamedTuple):
    """What a shape knows of a row, besides its problem."""

    task: str | None = None
    k: int | None = None
    part: str = ""  # rows with one go to a data set of their own, whose name ends in it
    cluster: str | None = None
    facets: dict[str, str] | None = None
    # These two where the file records them: its kind and problem, and its source's labels or OPEN_LABELS.
    recorded: tuple[str, Problem] | None = None
    offered: tuple[str, ...] | None = None


class TextForm(NamedTuple):
    """A format that one benchmark has to itself."""

    recognises: Callable[[str], bool]  # the start of a file
    rows: Callable[[Iterator[str], str], Iterator[tuple[int, Cells]]]  # from the lines and the name, each with its line


@dataclass(frozen=True, kw_only=True)
class Shape:
    """The layout of one benchmark's files: how to recognise it, and how to read it as a question file."""

    name: str
    fits: Callable[[Collection[str]], bool]  # a file's columns
    metadata: Callable[[Row, str], RowMetadata] = lambda row, file: RowMetadata()  # from a row and its file's name
    adds: tuple[str, ...] = ()  # the usual columns that `adapt` makes
    adapt: Callable[[Row], Cells | None] | None = None  # gives None for a row that is published without a label
    unread: Callable[[str], bool] = lambda column: False  # used up, or left out on purpose, so it needs no note
    labels: LabelForm | None = None  # how it points at a choice, should the file itself leave that open
    orders_the_options: bool = False  # the file has no order of its own to show them in
    text_form: TextForm | None = None


SHAPES = Registry(Shape, "orchestrator.tasks", "orchestrator.tasks.benchmarks")
