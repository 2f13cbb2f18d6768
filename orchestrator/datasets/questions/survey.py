"""What a user should hear about the rows of a file that was read without an error."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from orchestrator.datasets.questions.worked_solutions import final_answer
from orchestrator.errors import InputError
from orchestrator.files.rows import DataTable
from orchestrator.model.question_rows import QuestionRow

_LINES_NAMED = 12
_NEARLY_ALL = 0.9  # the last example of a few-shot prompt has a row's own answer by chance
_MARKER_CHARACTERS = 40
_ONE_WORDING = "All get the prompt for text answers. To read them all one way, set `kind`."
_WORD = re.compile(r"[^\W_]")
_WORDS_FOR_A_BLANK = frozenset({"na", "n/a", "nan", "null", "none", "\\n"})


def has_words(story: str) -> bool:
    return _WORD.search(story) is not None and (len(story) > 4 or story.lower() not in _WORDS_FOR_A_BLANK)


def _states(text: str, label: str) -> bool:
    """Whether the text ends as a worked solution with that label does."""
    ending = text[-len(label) - _MARKER_CHARACTERS :]
    return label in ending and ending != label and final_answer(ending) == label


class _Rows:
    """How many rows have something in common, and where the first few are."""

    def __init__(self) -> None:
        self.count = 0
        self.lines: list[int] = []

    def add(self, entry: QuestionRow) -> None:
        self.count += 1
        if len(self.lines) < _LINES_NAMED:
            self.lines.append(entry.row.line)


class Survey:
    """Counts, as rows are read, what the notes on their file will say."""

    def __init__(self, table: DataTable, unclaimed_kind: str) -> None:
        self._table = table
        self._unclaimed_kind = unclaimed_kind
        self._kinds = Counter[str]()
        self._unclaimed, self._with_several_answers = _Rows(), _Rows()
        self._with_answer_shown = _Rows()
        self._blanks: dict[str, _Rows] = defaultdict(_Rows)

    def add(self, entry: QuestionRow, kind: str, blank_columns: Iterable[str]) -> None:
        self._kinds[kind] += 1
        if kind == self._unclaimed_kind:
            self._unclaimed.add(entry)
        if _states(entry.question, entry.answer) or _states(entry.story, entry.answer):
            self._with_answer_shown.add(entry)
        if entry.others:
            self._with_several_answers.add(entry)
        for column in blank_columns:
            self._blanks[column].add(entry)

    @property
    def mixes_kinds(self) -> bool:
        return len(self._kinds) > 1

    def refuse_shown_answers(self) -> None:
        shown = self._with_answer_shown
        if shown.lines and shown.count >= _NEARLY_ALL * len(self._table.rows):
            raise InputError(
                "The story or the question ends with its own answer, which the model would be shown. Take it out, "
                "or name a column without it in `columns`.",
                f"{self._table.name}:{shown.lines[0]}",
            )

    def notes(self) -> Iterator[str]:
        name, total = self._table.name, len(self._table.rows)
        for column, blank in self._blanks.items():
            first, *others = blank.lines
            also = ""
            if others and blank.count < total:
                lines = ", ".join(map(str, others))
                if blank.count > _LINES_NAMED:
                    lines += " and more"
                also = f" Nor do lines {lines}."
            yield f"{name}:{first}: this row has no {column} ({blank.count:,} of {total:,} have none).{also}"
        # Text among answers of another kind may be meant, or may be a slip such as "unlce" or "3-".
        if self.mixes_kinds:
            read_as = ", ".join(f"{count:,} as {kind}" for kind, count in self._kinds.most_common())
            first_text = f" The first text is on line {self._unclaimed.lines[0]}." if self._unclaimed.lines else ""
            yield f"{name}: answers are read {read_as}.{first_text} {_ONE_WORDING}"
        several = self._with_several_answers
        if several.lines:
            yield f"{name}:{several.lines[0]}: any one of a list of answers is right ({several.count:,} rows have one)."
