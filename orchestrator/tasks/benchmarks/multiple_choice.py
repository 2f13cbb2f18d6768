"""Layouts of multiple-choice benchmarks that count their options from 0, or that set the right one apart."""

import re
from collections.abc import Collection
from functools import partial
from string import ascii_uppercase

from orchestrator.files import row_values
from orchestrator.kinds import option_order
from orchestrator.model.question_rows import Row
from orchestrator.model.shape import Cells, Shape

_WRONG_OPTIONS = re.compile(r"(?:incorrect_answer|wrong_answer|distractor)(?:s|_?[0-9])")
# GPQA's drafts of a question, and what its validators said of it.
_GPQA_REVIEW = re.compile(r"^(?:pre_revision|extra_revised)_|_n?ev_[0-9]$|^question_writer$")


def _lettered(row: Row, texts: list[str], right: list[str]) -> Cells:
    options = dict(zip(ascii_uppercase, texts, strict=False))
    if len(texts) > len(options):
        raise row_values.cell_error(row, "choices", f"at most {len(options)} options")
    return {"choices": options, "answer": [key for key, text in options.items() if text in right]}


def _sets_the_right_one_apart(columns: Collection[str]) -> bool:
    return "correct_answer" in columns and "answer" not in columns and any(map(_WRONG_OPTIONS.fullmatch, columns))


def _from_distractors(row: Row) -> Cells:
    wrong: list[str] = []
    for column in filter(_WRONG_OPTIONS.fullmatch, row.cells):
        # An option of its own may look like a list, as the interval [1, 2] does.
        wrong += row_values.texts(row, column) if column.endswith("s") else [row_values.text(row, column)]
    right = row_values.text(row, "correct_answer")
    return _lettered(row, option_order.joined(right, wrong), [right] if right else [])


def _from_scores(column: str, row: Row) -> Cells:
    expected = "a score for each option"
    scores = row_values.literal(row, column, expected) if column in row.cells else {}
    try:
        if set(scores) == {"choices", "labels"}:
            scores = dict(zip(scores["choices"], scores["labels"], strict=True))
        by_option = {row_values.item_text(row, column, option): float(score) for option, score in scores.items()}
        best = max(by_option.values())
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise row_values.cell_error(row, column, expected) from None
    # These files tend to put the right option first.
    right = [option for option, score in by_option.items() if score == best]
    return _lettered(row, option_order.shuffled(list(by_option)), right)


def _from_agieval(row: Row) -> Cells:
    label = row.cells.get("label")
    if isinstance(label, list) and len(label) > 1:
        raise row_values.cell_error(row, "label", "one option, since a reply that picks several cannot be scored")
    return {"answer": label or row.cells.get("answer")}


def _from_reclor(row: Row) -> Cells:
    return {"choices": row.cells.get("answers"), "answer": row.cells.get("label")}


MUSR = Shape(name="musr", fits=lambda columns: {"choices", "intermediate_trees"} <= set(columns), labels="from-0")
AGIEVAL = Shape(
    name="agieval",
    fits=lambda columns: (
        {"passage", "question", "options", "label"} <= set(columns) and bool({"other", "answer"} & set(columns))
    ),
    adds=("answer",),
    adapt=_from_agieval,
    unread=lambda column: column in ("label", "other"),
)
AGIEVAL_ON_THE_HUB = Shape(
    name="agieval-hub",
    fits=lambda columns: set(columns) == {"query", "choices", "gold"},
    unread=lambda column: column == "query",
    labels="from-0",
)
RECLOR = Shape(
    name="reclor",
    fits=lambda columns: {"context", "question", "answers", "id_string"} <= set(columns),
    adds=("choices", "answer"),
    adapt=_from_reclor,
    unread=lambda column: column in ("answers", "label", "id_string"),
    labels="from-0",
)
TRUTHFUL_QA = Shape(
    name="truthful-qa",
    fits=lambda columns: {"question", "mc1_targets"} <= set(columns),
    adds=("choices", "answer"),
    adapt=partial(_from_scores, "mc1_targets"),
    orders_the_options=True,
    unread=lambda column: column in ("mc0_targets", "mc1_targets", "mc2_targets"),
)
DISTRACTORS = Shape(  # GPQA, SciQ
    name="distractors",
    fits=_sets_the_right_one_apart,
    adds=("choices", "answer"),
    adapt=_from_distractors,
    orders_the_options=True,
    unread=lambda column: (
        column == "correct_answer" or bool(_WRONG_OPTIONS.fullmatch(column) or _GPQA_REVIEW.search(column))
    ),
)
BIG_BENCH = Shape(
    name="big-bench",
    fits=lambda columns: {"input", "target_scores"} <= set(columns),
    adds=("choices", "answer"),
    adapt=partial(_from_scores, "target_scores"),
    orders_the_options=True,
    unread=lambda column: column in ("target_scores", "target"),
)
