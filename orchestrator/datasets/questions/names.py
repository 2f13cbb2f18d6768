"""What the names of a question file's columns usually mean."""

import re
from collections.abc import Collection, Iterator
from itertools import takewhile
from string import ascii_lowercase

# Each in order of preference. The Hub's CLUTRR has a number in `target` and the word in `target_text`.
ANSWERS = (
    *("answer", "target_text", "target", "label", "expected", "ideal"),
    *("answer_key", "correct_answer", "correct_option", "answer_choice", "answer_index", "answer_idx"),
    *("final_answer", "final_ans", "ground_truth", "gold_label", "gold", "correct", "answers", "targets"),
    *("gold_answer", "expected_answer", "reference_answer", "true_answer", "right_answer", "expected_output"),
)
SOMETIMES_ANSWERS = ("solution", "reference", "truth", "ref")
SURE_STORIES = ("context", "story", "passage")  # whatever they hold
STORIES = (*SURE_STORIES, "body", "premises", "narrative", "paragraph", "article", "theory", "puzzle", "task_prefix")
CHATS = ("messages", "conversations")
QUESTIONS = ("question", "problem", "input", "prompt", "question_stem", "instruction", *CHATS)
CHOICES = ("choices", "options", "answer_choices", "answer_options", "endings", "candidates")
IDS = ("id", "sample_id")
KS = ("k", "k_hop")
FOR_THE_SOLVER = ("query", "facts", "genders")
PARTS_OF_A_PROBLEM = frozenset(
    (
        *(*STORIES, *QUESTIONS, *CHOICES),
        *("table", "text", "premise", "hypothesis", "conclusion", "statement", "statements", "sentence", "sentences"),
        *("rules", "document", "background", "scenario", "setup", "situation"),
        *("instruction", "instructions", "code", "image"),
    )
)

# Any of these words in a column's name marks it as a working, a proof or another form of the answer.
_LEAKS = frozenset(
    (
        *("solution", "solutions", "rationale", "rationales", "explanation", "explanations", "equation", "equations"),
        *("formula", "proof", "proofs", "derivation", "decomposition", "reasoning", "cot", "supporting", "support"),
        *("intermediate", "fol", "answer", "answers", "gold", "label", "target", "ideal", "output", "thinking"),
    )
)
# These hold a working in most files, and part of the problem in a few.
_WORKINGS = frozenset(("step", "steps", "work", "working", "workings", "thought", "thoughts", "trace", "scratchpad"))
_SAID_TO_BE_RIGHT = re.compile(
    r"(?:gold(?:en)?|true|correct|right|expected|reference|ref|gt|ground_?truth|ideal|target|actual)"
    r"(?:_(?:answers?|ans|labels?|output|value|option|choice|response|result|text))?|answer_(?:gold|gt|ref|true)"
)
_NEVER_IN_A_PROMPT = re.compile(
    r"solution|rationale|explanation|equation|supporting_(?:facts|ids)|is_supporting|intermediate_.*|.*_fol"
)
_OPTION_PREFIXES = ("option", "choice", "answer", "opt", "op", "sol", "ending", "ans")
_MOST_NUMBERED = 30  # more than a question may have, so that the excess is refused
_BARE_LETTERS = "abcdefghij"  # k has a meaning of its own


def _option_series() -> Iterator[tuple[str, ...]]:
    yield from (
        tuple(f"{prefix}{joint}{key}" for key in keys)
        for prefix in _OPTION_PREFIXES
        for joint in ("", "_")
        for keys in (ascii_lowercase, range(_MOST_NUMBERED), range(1, _MOST_NUMBERED))
    )
    yield tuple(_BARE_LETTERS)


_OPTION_SERIES = tuple(_option_series())
_LETTERED = frozenset(column for series in _OPTION_SERIES for column in series if column[-1].isalpha())


def first_of(names: Collection[str], columns: Collection[str]) -> str | None:
    return next((name for name in names if name in columns), None)


def answer_column(columns: Collection[str]) -> str | None:
    """The column of the answers. As a last resort it is MATH's `solution` or Alpaca's `output`."""
    last_resorts = ("solution", "output") if "instruction" in columns else ("solution",)
    return first_of((*ANSWERS, *last_resorts), columns)


def may_be_the_label(column: str) -> bool:
    return column in ANSWERS or column in SOMETIMES_ANSWERS or _SAID_TO_BE_RIGHT.fullmatch(column) is not None


def names_a_worked_solution(column: str) -> bool:
    return not _WORKINGS.isdisjoint(column.split("_"))


def may_give_the_answer_away(column: str) -> bool:
    return not _LEAKS.isdisjoint(column.split("_"))


def is_known_leak(column: str) -> bool:
    return _NEVER_IN_A_PROMPT.fullmatch(column) is not None


def option_columns(columns: Collection[str]) -> tuple[str, ...]:
    """The columns that hold an option each: a run such as a, b, c or option_1, option_2."""
    for series in _OPTION_SERIES:
        run = tuple(takewhile(columns.__contains__, series))
        if len(run) > 1:
            return run
    return ()


def option_columns_with_a_gap(columns: Collection[str]) -> Iterator[tuple[str, ...]]:
    whole_run = set(option_columns(columns))
    for series in _OPTION_SERIES:
        present = tuple(filter(columns.__contains__, series))
        if len(present) > 1 and present != series[: len(present)] and not whole_run.issuperset(present):
            yield present


def option_letters(columns: tuple[str, ...]) -> tuple[str, ...]:
    """A, B and D for a, b and option_d. Empty unless each column has a letter of its own."""
    letters = tuple(column[-1].upper() for column in columns if column in _LETTERED)
    return letters if len(set(letters)) == len(columns) else ()
