"""Columns that would go unread. A model must be shown the whole problem, so one that may be part of it is refused."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any

import yaml

from orchestrator.datasets.questions import cells, names
from orchestrator.datasets.questions.answers import answers
from orchestrator.datasets.questions.columns import Columns
from orchestrator.datasets.questions.first_rows import FirstRows, is_a_tag, is_repeated_in
from orchestrator.datasets.questions.options import ColumnMap
from orchestrator.errors import InputError
from orchestrator.files.rows import DataTable, column_name
from orchestrator.kinds.choice import positions_meant
from orchestrator.model.question_rows import Row

# Published files have these. They are left out on purpose, so they need no note.
_EXPECTED = frozenset(("original_id", "original_question", "original_answer", "canary", "unnamed_0", "index_level_0"))
# Even one word in these is part of the problem. In `prompt` or `article`, say, it is a version or a number.
_EVEN_AS_ONE_WORD = frozenset((*names.SURE_STORIES, "input", "image"))
# A name with any of these words describes the row, however long its values are.
_ABOUT_THE_ROW = frozenset(
    (
        *("id", "uid", "source", "url", "link", "note", "notes", "comment", "comments", "remark", "remarks", "meta"),
        *("metadata", "license", "licence", "author", "reviewer", "date", "time", "split", "tag", "tags", "topic"),
        *("subject", "category", "type", "title", "difficulty", "level", "domain", "template", "original", "citation"),
        *("reference", "dataset", "task", "name", "model", "response", "prediction"),
        *("reply", "completion", "keywords", "feedback"),
    )
)
_ENDS_A_SENTENCE = re.compile(r"[^\W\d_][.?!]$|\d[?!]$|[^\W\d_] \d+\.$|[。？！]")
_PROSE_WORDS = 6
_ROWS_COMPARED = 500


def check_unread(table: DataTable, columns: Columns, mapping: ColumnMap, *, has_kind: bool) -> list[str]:
    """Refuse unread columns that may be part of the problem, and return a note on the others."""
    known = columns.read | _EXPECTED | set(map(column_name, mapping.ignore))
    if columns.shape:
        known.update(columns.shape.adds)
        known.update(name for name in table.columns if columns.shape.unread(name))
    if columns.answer == "target_text":
        known.add("target")
    unread = [name for name in table.columns if name not in known]
    in_doubt = [name for name in unread if not _is_harmless(name)]
    if mapping.context is not None:
        # A user who has named the context has said what the story is, but not what the options are.
        in_doubt = [name for name in in_doubt if name in names.CHOICES]
    shown = (*columns.stories, columns.question)
    lacks_options = not columns.choices and FirstRows(table).has_letters_without_options(shown, columns.answer)
    if lacks_options and len(in_doubt) > 1:
        raise InputError(_options_not_found(in_doubt, mapping), table.name)
    suspects = _holding_a_problem(table, in_doubt, shown) or _telling_rows_apart(table, in_doubt, columns)
    leaking = [name for name in suspects if _holds_the_label(table, name, columns)]
    suspects = [name for name in suspects if not (name in leaking and names.names_a_worked_solution(name))]
    if suspects:
        raise InputError(_refusal(suspects, leaking, table, columns, mapping), table.name)
    if lacks_options and not has_kind and len(table.rows) > 1:
        advice = "Add a column `choices`. If the letters are the answers themselves, set `kind: text`."
        raise InputError(f"The answers are letters, and the file has no options for them. {advice}", table.name)
    noted = [name for name in unread if name not in names.FOR_THE_SOLVER]
    return [f"{table.name}: these columns are not read: {', '.join(noted)}."] if noted else []


def _is_harmless(column: str) -> bool:
    if column in names.PARTS_OF_A_PROBLEM:
        return False
    if column in ("query", "genders") or names.may_be_the_label(column) or names.may_give_the_answer_away(column):
        return True
    return not _ABOUT_THE_ROW.isdisjoint(column.split("_"))


def _holding_a_problem(table: DataTable, in_doubt: list[str], shown: Collection[str]) -> list[str]:
    """The columns in which a third of the values say something that the `shown` columns do not."""
    if not in_doubt:
        return []
    filled, wordy = Counter[str](), Counter[str]()
    watched = set(in_doubt)
    for row in table.rows:
        for column in watched.intersection(row.cells):
            if row.cells[column]:
                filled[column] += 1
                wordy[column] += _is_wordy(row.cells[column], column) and not is_repeated_in(row, column, shown)
    return [column for column in in_doubt if wordy[column] and 3 * wordy[column] >= filled[column]]


def _telling_rows_apart(table: DataTable, in_doubt: list[str], columns: Columns) -> list[str]:
    """Where many rows ask the same and have other answers, those columns that differ between such rows."""
    if not in_doubt:
        return []
    first_asked: dict[int, Row] = {}
    conflicts, differing = 0, set[str]()
    rows = list(islice(table.rows, _ROWS_COMPARED))
    shown = (*columns.stories, columns.question, *columns.choices, "query")
    for row in rows:
        problem = repr([row.cells.get(name) for name in shown])
        first = first_asked.setdefault(hash(problem), row)
        if first.cells.get(columns.answer) != row.cells.get(columns.answer):
            conflicts += 1
            differing.update(name for name in in_doubt if first.cells.get(name) != row.cells.get(name))
    if 3 * conflicts < len(rows):
        return []
    return [name for name in in_doubt if name in differing]


def _holds_the_label(table: DataTable, column: str, columns: Columns) -> bool:
    """Whether most of the column's values hold their row's label. A story may, unless it has the question too."""
    rows = [row for row in islice(table.rows, _ROWS_COMPARED) if row.cells.get(column)]
    holding = 0
    for row in rows:
        text = str(row.cells[column])
        if column in names.PARTS_OF_A_PROBLEM and not is_repeated_in(row, columns.question, [column]):
            continue
        holding += _lists_nothing(row, column) and any(re.search(each, text) for each in _label_patterns(row, columns))
    return 2 * holding > len(rows)


def _lists_nothing(row: Row, column: str) -> bool:
    """Whether the cell is no list. A list that has the label among its items may be the options."""
    value = row.cells[column]
    return names.names_a_worked_solution(column) or not (isinstance(value, list | dict) or str(value).startswith("["))


def _label_patterns(row: Row, columns: Columns) -> Iterator[str]:
    choices = cells.choices(row, columns.choices)
    for label in answers(row, columns.answer, "any"):
        texts = [choices.texts[position] for position in positions_meant(label, choices)] if choices else []
        if len(label) == 1 and label.isalpha():  # alone, it may be an article
            yield rf"(?:\(|(?i:answer|option|choice|is):? ){label}\b"
        else:
            texts.append(label)
        yield from (rf"(?i)(?<![\w.]){re.escape(text)}(?!\w|\.\d)" for text in texts)


def _is_wordy(value: Any, column: str) -> bool:
    if column == "facts":
        # Triples are for the solver. Sentences are the story, unless they support the answer; only the user knows.
        return not re.match(r"\s*[(\[]\s*[(\[]", str(value)) and len(str(value).split()) > 2
    if column in _EVEN_AS_ONE_WORD or isinstance(value, bytes):
        return True
    if column in names.PARTS_OF_A_PROBLEM:
        return not is_a_tag(value)
    if isinstance(value, dict):
        return any(_is_wordy(item, column) for key, item in value.items() if not names.is_known_leak(column_name(key)))
    if isinstance(value, list):
        has_words = any(isinstance(item, str) and re.search(r"[^\W\d_]{2}", item) for item in value)
        return (has_words and len(value) > 1) or any(_is_wordy(item, column) for item in value)
    if not isinstance(value, str):
        return False
    words = len(value.split(maxsplit=_PROSE_WORDS))
    ending = _ENDS_A_SENTENCE.search(value.rstrip()[-40:])
    return words >= _PROSE_WORDS or bool(ending and (words > 2 or not value.isascii()))


def _options_not_found(candidates: list[str], mapping: ColumnMap) -> str:
    return (
        "The answers are letters, and no column was taken for the options. Name those that hold them, in order: "
        f"`{_line(mapping, choices=candidates)}`. If none does, write "
        f"`{_line(mapping, ignore=[*mapping.ignore, *candidates])}`."
    )


def _refusal(suspects: list[str], leaking: list[str], table: DataTable, columns: Columns, mapping: ColumnMap) -> str:
    """The message for unread columns. One that may hold the answer is never offered as the story."""
    unsafe = [column for column in suspects if column in leaking or names.names_a_worked_solution(column)]
    safe = [column for column in suspects if column not in unsafe]
    if not safe:
        return (
            f"'{unsafe[0]}' would not be read, and may give the answer away. To leave it out, write "
            f"`{_line(mapping, ignore=[*mapping.ignore, *unsafe])}`. Only if it is the story that the question is "
            "about, rename the column to 'story'."
        )
    listed = ", ".join(f"'{column}'" for column in safe)
    shown = {"context": [column for column in table.columns if column in (*columns.stories, *safe)]}
    if unsafe:
        shown["ignore"] = [*mapping.ignore, *unsafe]
    as_options = ""
    if not columns.choices and len(suspects) == 1 and _holds_lists(table, suspects[0]):
        as_options = f" If it holds the options, write `{_line(mapping, choices=suspects)}`."
    return (
        f"{listed} may be part of the problem, and would not be read. To show it to the model, write "
        f"`{_line(mapping, **shown)}`.{as_options} To leave it out, write "
        f"`{_line(mapping, ignore=[*mapping.ignore, *suspects])}`."
    )


def _holds_lists(table: DataTable, column: str) -> bool:
    first = next(row.cells[column] for row in table.rows if row.cells.get(column))
    return not str(first).startswith("[[") and (isinstance(first, list | dict) or str(first).startswith("["))


def _line(mapping: ColumnMap, **more: Iterable[str]) -> str:
    given = mapping.model_dump(mode="json", exclude_defaults=True)
    return "columns: " + yaml.safe_dump(given | more, default_flow_style=True, sort_keys=False, width=10_000).strip()
