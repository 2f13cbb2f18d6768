"""The rows of a question file as problems, each read by the first kind of answer that claims it."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from orchestrator.datasets.questions import cells, names
from orchestrator.datasets.questions.answers import (
    FirstAnswers,
    answers,
    is_a_list,
    meaning_of_lists,
    refuse_placeholders,
)
from orchestrator.datasets.questions.columns import Columns, shape_of
from orchestrator.datasets.questions.first_rows import FirstRows
from orchestrator.datasets.questions.options import ColumnMap, ListMeaning, QuestionOptions
from orchestrator.datasets.questions.rival_labels import other_label_columns, refuse_disagreement
from orchestrator.datasets.questions.survey import Survey, has_words
from orchestrator.datasets.questions.tables import adapted
from orchestrator.datasets.questions.unread import check_unread
from orchestrator.datasets.questions.worked_solutions import LabelCheck
from orchestrator.errors import InputError
from orchestrator.files import row_values
from orchestrator.files.rows import DataTable, column_name
from orchestrator.files.spool import Spool
from orchestrator.files.text import MAX_ROW_CHARACTERS, ROW_TOO_LONG
from orchestrator.model.kind import GENERAL_KIND, KINDS, MIXED, Kind, detectable_kinds
from orchestrator.model.question_rows import AnswerColumn, Problem, QuestionRow, Row, RowReader
from orchestrator.model.sample import Sample
from orchestrator.model.shape import RowMetadata
from orchestrator.reading.number_labels import canonical_number
from orchestrator.reading.option_lists import bare_key, inside_question

MAX_ID_CHARACTERS = 200
MAX_FACET_CHARACTERS = 200

_WHOLE_NUMBER = re.compile(r"([0-9]+)(?:[.,]0+)?")
_NO_METADATA = RowMetadata()


class DraftSample(NamedTuple):
    """A sample that has no id of its own yet. It holds plain values only, so that it can be spooled."""

    file: str
    given_id: str  # may be empty or repeated
    digest: str  # of the story and the question, where no id is given
    instance: str  # GSM-Symbolic's number for one filling of a template
    task: str | None
    part: str
    k: int | None
    kind: str
    problem_fields: tuple[Any, ...]
    facets: dict[str, str]
    cluster: str | None
    offered: tuple[str, ...] | None  # the labels that its source offered, where the file records them

    @property
    def story(self) -> str:
        return str(self.problem_fields[0])

    @property
    def problem_key(self) -> tuple[Any, ...]:
        """The story, question and answer, with any options."""
        return (*self.problem_fields[:3], str(self.problem_fields[-1]))

    def sample(self, sample_id: str, template: str | None, cluster: str | None) -> Sample:
        story, question, expected, truth, query, facts, genders, given = self.problem_fields
        return Sample(
            sample_id=sample_id,
            k=self.k,
            story=story,
            question=question,
            expected=expected,
            kind=self.kind,
            truth=truth,
            query=query,
            facts=facts,
            genders=genders or {},
            template=template,
            given=given or {},
            facets=self.facets,
            cluster=cluster,
        )


class QuestionReader:
    def __init__(self, table: DataTable, options: QuestionOptions) -> None:
        mapping = options.columns or ColumnMap()
        shape = shape_of(table.columns, mapping)
        self._table = table = adapted(table, shape)
        self._options = options
        self._columns = Columns.of(table, mapping, shape)
        self._forced_kind = KINDS[options.kind] if options.kind else None
        self._lists: ListMeaning = options.lists or "any"
        self._answers = FirstAnswers()
        # A spreadsheet saves 1 as 1.0. Among ids such as 1.1, though, 1.0 means what it says.
        self._ids_are_whole = True
        self._kind_notes: list[str] = []
        self.has_ordered_the_options = bool(shape and shape.orders_the_options)
        self._scan()
        rivals = other_label_columns(table, self._columns, set(map(column_name, mapping.ignore)))
        is_settled = mapping.answer or (shape and "answer" in shape.adds)
        if not is_settled:
            for rival in rivals:
                refuse_disagreement(table, self._columns, rival)
        self._settle_zeros_and_ones()
        self._column_notes = check_unread(table, self._columns, mapping, has_kind=self._forced_kind is not None)
        self._detectable = detectable_kinds()
        self._readers: dict[str, RowReader] = {}
        self._survey = Survey(table, unclaimed_kind=GENERAL_KIND)
        is_a_last_resort = not mapping.answer and self._columns.answer not in names.ANSWERS
        self._read = self._read_rows(LabelCheck(self._columns.answer, rivals, is_a_last_resort=is_a_last_resort))

    def _scan(self) -> None:
        """Settles what no single row can: the answers as a whole, and the form of the ids."""
        table, columns = self._table, self._columns
        has_lists = False
        for row in table.rows:
            if _size(row.cells.values()) > MAX_ROW_CHARACTERS:
                raise InputError(ROW_TOO_LONG, row.where)
            has_lists = has_lists or is_a_list(row.cells.get(columns.answer))
            self._answers.append(answers(row, columns.answer, self._lists)[0])
            if self._ids_are_whole and columns.id:
                self._ids_are_whole = bool(_WHOLE_NUMBER.fullmatch(row_values.text(row, columns.id) or "0"))
        if has_lists and not self._options.lists:
            is_as_written = self._forced_kind is not None and self._forced_kind.takes_any_label
            self._lists = meaning_of_lists(table.rows, columns, keep_text=is_as_written)
        if self._lists == "whole" and not self._options.lists:
            self._answers = FirstAnswers()
            for row in table.rows:
                self._answers.append(answers(row, columns.answer, self._lists)[0])
        if len(table.rows) and not self._forced_kind:
            refuse_placeholders(self._answers, columns.answer, next(iter(table.rows)))

    def _settle_zeros_and_ones(self) -> None:
        columns, file = self._columns, self._table.name
        if (
            self._forced_kind
            or columns.choices
            or any(canonical_number(each) not in ("0", "1") for each in self._answers)
        ):
            return
        if FirstRows(self._table).asks_yes_or_no(columns.question):
            self._forced_kind = KINDS["boolean"]
            self._kind_notes.append(f"{file}: 1 is read as yes, and 0 as no. If they are numbers, set `kind: number`.")
        elif columns.answer == "label":
            advice = "If they mean false and true, set `kind: boolean`."
            self._kind_notes.append(f"{file}: every label is 0 or 1, and is read as a number. {advice}")

    def __len__(self) -> int:
        return len(self._table.rows)

    @property
    def rows(self) -> Iterable[Row]:
        """The rows that are read, which leaves out any that were published without a label."""
        return self._table.rows

    def __iter__(self) -> Iterator[DraftSample]:
        """A sample for each row. Mixed kinds share one wording, since a kind's own would hint at the label."""
        for sample in self._read:
            if self._survey.mixes_kinds and sample.kind != GENERAL_KIND and sample.offered is None:
                *fields, given = sample.problem_fields
                yield sample._replace(problem_fields=(*fields, {**(given or {}), MIXED: True}))
            else:
                yield sample

    def _read_rows(self, label_check: LabelCheck) -> Spool[DraftSample]:
        columns, read = self._columns, Spool(DraftSample)
        watched = [column for column in (columns.k, *columns.facets.values()) if column in self._table.columns]
        needs_a_story = columns.stories and columns.stories[0] != "input"
        for row in self._table.rows:
            entry = self._question_row(row)
            sample = self._draft(entry)
            if sample.kind == GENERAL_KIND and not self._forced_kind and sample.offered is None:
                label_check.add(entry)
            blanks = [column for column in watched if not row_values.has_value(row, column)]
            if needs_a_story and not has_words(entry.story):
                blanks.append(columns.stories[0])
            self._survey.add(entry, sample.kind, blanks)
            read.append(sample)
        label_check.finish(len(read))
        self._survey.refuse_shown_answers()
        return read

    def notes(self) -> list[str]:
        """What the user should know of how the rows were read."""
        return [*self._table.notes, *self._column_notes, *self._survey.notes(), *self._kind_notes]

    def _draft(self, entry: QuestionRow) -> DraftSample:
        row, columns = entry.row, self._columns
        given_id = row_values.text(row, columns.id)
        instance = row_values.text(row, "instance") if "instance" in row.cells else ""
        if len(given_id + instance) > MAX_ID_CHARACTERS:
            advice = "Shorten it, or name another column with `columns: {id: NAME}`."
            raise InputError(f"The id is over the limit of {MAX_ID_CHARACTERS} characters. {advice}", row.where)
        if self._ids_are_whole and not given_id.isdigit():
            given_id = _WHOLE_NUMBER.sub(r"\1", given_id)
        metadata = columns.shape.metadata(row, self._table.name) if columns.shape else _NO_METADATA
        k = cells.k_value(row, columns.k) or metadata.k
        kind, problem = self._problem(entry, metadata)
        options = entry.choices.texts if entry.choices else ()
        if options and problem.given and len(problem.given.get("options", ())) > len(options):
            self.has_ordered_the_options = True  # the right one was apart from these
        cluster = row_values.text(row, columns.cluster) or metadata.cluster
        return DraftSample(
            file=self._table.name,
            given_id=given_id,
            digest="" if given_id else digest("\n".join((problem.story, problem.question, *options))),
            instance=instance,
            task=metadata.task,
            part=metadata.part,
            k=k,
            kind=kind,
            problem_fields=tuple(problem),
            facets=self._facets(row, metadata) if columns.facets or columns.shape else {},
            cluster=digest(cluster) if cluster else None,
            offered=metadata.offered,
        )

    def _question_row(self, row: Row) -> QuestionRow:
        columns = self._columns
        story = "\n".join(filter(None, [cells.story(row, column) for column in columns.stories]))
        question = cells.question(row, columns.question)
        if not question and (columns.choices or not (story and row_values.has_value(row, "query"))):
            blank = columns.question
            if blank not in self._table.columns and columns.stories and not columns.choices:
                blank = "query" if story else columns.stories[0]
            raise InputError(f"This row has no {blank}. Fill it in, or remove the row.", row.where)
        answer, *others = answers(row, columns.answer, self._lists)
        choices = cells.choices(row, columns.choices) if columns.choices else None
        if columns.choices and not choices and _is_a_letter(answer) and not inside_question(question):
            raise InputError(f"This row has no options for its answer {answer}. Fill them in, or remove it.", row.where)
        return QuestionRow(story, question, answer, row, tuple(others), choices)

    def _problem(self, entry: QuestionRow, metadata: RowMetadata) -> tuple[str, Problem]:
        if metadata.recorded and not self._forced_kind:
            name, recorded = metadata.recorded
            return name, recorded._replace(story=entry.story, question=entry.question)
        # Only the kind that knows what a query means can word its question.
        kinds = [self._forced_kind] if self._forced_kind and entry.question else self._detectable
        if entry.choices:
            kinds = [kind for kind in kinds if kind.shows_choices]
        if not kinds:
            advice = f"Leave `kind` out, or write `columns: {{ignore: [{', '.join(self._columns.choices)}]}}`."
            message = f"With `kind: {self._options.kind}`, the model would not see the options. {advice}"
            raise InputError(message, entry.row.where)
        for kind in kinds:
            problem = self._reader_of(kind)(entry)
            if problem is not None:
                return kind.name, problem
        raise row_values.cell_error(entry.row, self._columns.answer, f"an answer of the kind '{self._options.kind}'")

    def _reader_of(self, kind: Kind) -> RowReader:
        if kind.name not in self._readers:
            column = AnswerColumn(
                file=self._table.name,
                name=self._columns.answer,
                answers=self._answers,
                rows=lambda: map(self._question_row, self._table.rows),
                delimiter=self._table.delimiter,
                decimal=self._options.decimal,
                labels=self._options.labels,
                likely_labels=self._columns.shape.labels if self._columns.shape else None,
                is_forced=kind is self._forced_kind,
                notes=self._kind_notes,
            )
            self._readers[kind.name] = kind.row_reader(column) if kind.row_reader else partial(_by_label, kind)
        return self._readers[kind.name]

    def _facets(self, row: Row, metadata: RowMetadata) -> dict[str, str]:
        facets = {"task": metadata.task} if metadata.task else {}
        facets |= metadata.facets or {}
        for name, column in self._columns.facets.items():
            if value := row_values.text(row, column):
                facets[name] = value
        for name, value in facets.items():
            if len(value) > MAX_FACET_CHARACTERS:
                message = f"The facet '{name}' is over the limit of {MAX_FACET_CHARACTERS} characters."
                raise InputError(f"{message} Shorten it, or split by another column.", row.where)
        return facets


def _by_label(kind: Kind, entry: QuestionRow) -> Problem | None:
    label = kind.parse_label(entry.answer)
    if label is None:
        return None
    return Problem(entry.story, entry.question, label, label)


def _is_a_letter(answer: str) -> bool:
    return bare_key(answer) in tuple("ABCDEFGHIJ")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _size(values: Iterable[Any]) -> int:
    size = 0
    for value in values:
        if isinstance(value, str):
            size += len(value)
        elif isinstance(value, dict):
            size += _size(value) + _size(value.values())
        elif isinstance(value, list):
            size += _size(value)
        else:
            size += len(str(value))
    return size
