"""Which columns of a question file mean what."""

import difflib
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from orchestrator.errors import InputError
from orchestrator.files.rows import Layout, Table

# Each in order of preference. The Hub's CLUTRR has a number in `target` and the word in `target_text`.
_ANSWERS = ("answer", "target_text", "target", "label", "expected")
_STORIES = ("context", "story", "passage")
_IDS = ("id", "sample_id")
_OTHERS = ("question", "query", "k", "instance", "task_name", "facts", "genders", "story_edges", "edge_types")
# Published files and `dataset sample` have these. They are left out on purpose, so they need no note.
_UNREAD = (
    *("text_query", "text_target", "clean_story", "proof_state", "f_comb", "query_edge", "syn_story", "node_mapping"),
    *("task_split", "original_id", "original_question", "original_answer", "canary", "unnamed_0"),
    *("dataset", "kind", "truth", "template", "name_set", "pair_id", "verdict", "possible", "chain", "proof"),
)
_TYPO_LIKENESS = 0.82


def _missing(columns: Collection[str]) -> list[str]:
    asks = "question" in columns or ("query" in columns and _first(_STORIES, columns) is not None)
    question = [] if asks else ["story" if "query" in columns else "question"]
    is_clutrr = "query" in columns or ("story" in columns and not asks)
    if is_clutrr and question == ["question"]:
        question = ["query"]
    return question + ([] if _first(_ANSWERS, columns) else ["target" if is_clutrr else "answer"])


LAYOUT = Layout(
    known=(*_ANSWERS, *_STORIES, *_IDS, *_OTHERS),
    missing=_missing,
    advice="A question file has `question` and `answer`, and may have `id`, `context` and `k`. "
    "A CLUTRR file has `story`, `query` and `target`.",
)


@dataclass(frozen=True, slots=True)
class Columns:
    answer: str
    story: str | None
    id: str | None

    @classmethod
    def of(cls, table: Table) -> "Columns":
        story = _first(_STORIES, table.columns)
        for column in table.columns:
            # Read without its stories, a file would run and every answer would be a guess.
            if story is None and (meant := difflib.get_close_matches(column, _STORIES, 1, _TYPO_LIKENESS)):
                advice = f"Rename it to '{meant[0]}', or to something unlike that if it holds no story."
                raise InputError(f"The column '{column}' would not be read. {advice}", table.name)
        return cls(_first(_ANSWERS, table.columns) or _ANSWERS[0], story, _first(_IDS, table.columns))

    def notes(self, table: Table) -> Iterator[str]:
        read = {self.answer, self.story, self.id, *_OTHERS, *_UNREAD, *(["target"] * (self.answer == "target_text"))}
        if unread := [column for column in table.columns if column not in read]:
            yield f"{table.name}: these columns are not read: {', '.join(unread)}."

    def optional(self, table: Table) -> list[str]:
        """The table's columns that a row may leave blank, though the user should hear of it."""
        return [column for column in (self.story or "context", "k") if column in table.columns]


def _first(candidates: Collection[str], columns: Collection[str]) -> str | None:
    return next((column for column in candidates if column in columns), None)
