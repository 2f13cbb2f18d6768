"""Which columns of a question file mean what."""

import difflib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial

from orchestrator.datasets.questions import names
from orchestrator.datasets.questions.first_rows import FirstRows
from orchestrator.datasets.questions.names import first_of
from orchestrator.datasets.questions.nesting import flat_records
from orchestrator.datasets.questions.options import ColumnMap
from orchestrator.errors import InputError
from orchestrator.files.rows import DataTable, ExpectedColumns, column_name
from orchestrator.model.shape import SHAPES, Shape

_TYPO_LIKENESS = 0.82
_ADVICE = (
    "A question file has `question` and `answer`, and may have `id`, `context`, `choices` and `k`. "
    "A CLUTRR file has `story`, `query` and `target`. To use other names, write "
    "`columns: {question: NAME, answer: NAME, context: [NAME]}`."
)


def layout_for(mapping: ColumnMap | None) -> ExpectedColumns:
    mapping = mapping or ColumnMap()
    usual = (*names.ANSWERS, *names.STORIES, *names.QUESTIONS, *names.CHOICES, *names.IDS, *names.KS)
    return ExpectedColumns(
        known=(*usual, *names.FOR_THE_SOLVER, "instance", *map(column_name, mapping.headings())),
        missing=partial(_missing, mapping),
        advice=_ADVICE,
        never_meant=names.may_give_the_answer_away,
        flatten=flat_records,
        inherited=names.PARTS_OF_A_PROBLEM,
        remedy=_line_for,
    )


def _line_for(missing: str, column: str) -> str:
    part = {"question": "question", "answer": "answer", "target": "answer", "story": "context"}.get(missing)
    return f" If so, write `columns: {{{part}: {column}}}`." if part else ""


def shape_of(columns: Collection[str], mapping: ColumnMap) -> Shape | None:
    """The shape that fits and knows the most columns, since our own sampled rows have those of several."""
    fitting = [shape for shape in SHAPES.built_in.values() if shape.fits(columns)]
    if mapping.question and mapping.answer:  # the user reads the file in a way of their own
        fitting = [shape for shape in fitting if not shape.adds]
    return max(fitting, key=lambda shape: sum(map(shape.unread, columns)), default=None)


def _missing(mapping: ColumnMap, columns: Collection[str]) -> list[str]:
    missing = [column_name(heading) for heading in mapping.headings() if column_name(heading) not in columns]
    shape = shape_of(columns, mapping)
    columns = {*columns, *(shape.adds if shape else ())}
    has_story = bool(mapping.context or first_of(names.STORIES, columns))
    has_question = bool(mapping.question or first_of(names.QUESTIONS, columns))
    has_question |= "query" in columns and first_of(names.CHOICES, columns) is not None
    # A story and a query make a question. A file with either is told what it lacks in those terms.
    is_of_queries = "query" in columns or ("story" in columns and not has_question)
    if not has_question and not ("query" in columns and has_story):
        if "query" in columns:
            missing.append("story")
        else:
            missing.append("query" if is_of_queries else "question")
    if not mapping.answer and not names.answer_column(columns):
        missing.append("target" if is_of_queries else "answer")
    return missing


LAYOUT = layout_for(None)


@dataclass(frozen=True, slots=True)
class Columns:
    stories: tuple[str, ...]
    question: str
    answer: str
    choices: tuple[str, ...]  # one that lists the options, or one for each
    id: str | None
    k: str
    cluster: str | None
    facets: Mapping[str, str]  # the facet's name, as the user wrote it, and its column
    shape: Shape | None

    @classmethod
    def of(cls, table: DataTable, mapping: ColumnMap, shape: Shape | None) -> "Columns":
        """Find each part's column, in a table that `shape` has already adapted."""
        # A column that the user gave a part is not also taken for what its name usually means.
        parts = [*(mapping.context or ()), *(mapping.choices or ()), *mapping.ignore, mapping.question, mapping.answer]
        taken = set(map(column_name, filter(None, parts)))
        free = [column for column in table.columns if column not in taken]
        first_rows = FirstRows(table)
        question = column_name(mapping.question or first_rows.question(free))
        answer = column_name(mapping.answer or first_rows.answer(free))
        stories = tuple(map(column_name, mapping.context or ()))
        if mapping.context is None:
            story = first_rows.story(free, question)
            if story:
                stories = (story,)
            else:
                _refuse_misspelled_story(free, mapping, table.name)
            if question == "instruction" and "input" in free and any("input" in row.cells for row in table.rows):
                stories += ("input",)
        choices = tuple(map(column_name, mapping.choices or ()))
        if mapping.choices is None:
            choices = first_rows.choices(free, question, answer)
            if len(choices) != 1:
                _refuse_a_gap(first_rows.options_with_a_gap(free, question, answer), table.name)
        columns = cls(
            stories=stories,
            question=question,
            answer=answer,
            choices=choices,
            id=column_name(mapping.id) if mapping.id else first_of(names.IDS, free),
            k=column_name(mapping.k or first_rows.k(free)),
            cluster=column_name(mapping.cluster) if mapping.cluster else None,
            facets={heading: column_name(heading) for heading in mapping.facets},
            shape=shape,
        )
        for shown in (*stories, columns.question):
            if shown == answer or names.is_known_leak(shown):
                message = f"'{shown}' holds the answer, so it cannot be in the prompt. Correct `columns`."
                raise InputError(message, table.name)
        return columns

    @property
    def read(self) -> set[str | None]:
        parts = {*self.stories, self.question, self.answer, *self.choices, self.id, self.k, self.cluster}
        return parts | {*self.facets.values(), "instance"}


def _refuse_a_gap(options: tuple[str, ...], file: str) -> None:
    if options:
        listed = ", ".join(options)
        advice = f"Add the one that is missing, or name those that hold options: `columns: {{choices: [{listed}]}}`."
        raise InputError(f"The columns {listed} look like options with one left out. {advice}", file)


def _refuse_misspelled_story(columns: Collection[str], mapping: ColumnMap, file: str) -> None:
    """Refuse a column such as `contxt`. Without its stories, a file would run and every answer be a guess."""
    for column in columns:
        meant = difflib.get_close_matches(column, names.SURE_STORIES, 1, _TYPO_LIKENESS)
        if meant and column not in map(column_name, mapping.headings()):
            advice = (
                f"Rename it to '{meant[0]}', or write `columns: {{context: [{column}]}}`. "
                f"If it holds no story, write `columns: {{ignore: [{column}]}}`."
            )
            raise InputError(f"The column '{column}' would not be read. {advice}", file)
