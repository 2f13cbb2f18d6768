"""Gives a reply, or the result of its program, an outcome."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal

from orchestrator.model.kind import KINDS, NO_ANSWER, Comparison, Kind, Reading, Target, WorkedExample, wording_of
from orchestrator.reading import prose
from orchestrator.reading.programs import extract_program
from orchestrator.reading.special_tokens import first_turn, without_tokens
from orchestrator.reading.thinking import split_thinking
from orchestrator.scoring.echoes import parts_to_read

Outcome = Literal[
    "exact",
    "relational",
    "wrong",
    "no_answer",
    "truncated",
    "refused",
    "no_program",
    "program_error",
    "program_timeout",
]
CORRECT_OUTCOMES: tuple[Outcome, ...] = ("exact", "relational")  # SQL has them in `is_correct`
# Raise this whenever a change can alter the verdict on any reply, so that `results` tells users to rescore.
SCORER_VERSION = 3
MAX_EXTRACTED_CHARS = 200
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_SECOND_THOUGHT = re.compile(r"(?:[.!?] |\n)(?:or|alternatively|but|however|hmm|no)\b")
_DOUBT = re.compile(
    r"\b(?:but|however|perhaps|maybe|could|might|hmm|wait|unless|let me|let's|i (?:should|must|need|shall))\b"
)
_LAST_THOUGHT = re.compile(r"(?s).*(answer(?: is|:))|.*[.!?\n](\s*+\S)")
_LAST_THOUGHT_CHARS = 1000
_OUTCOME_OF_RUN: dict[str | None, Outcome] = {
    None: "no_program",
    "error": "program_error",
    "timeout": "program_timeout",
}


@dataclass(frozen=True, slots=True)
class Judgement:
    outcome: Outcome
    extracted: str | None = None
    reversed: bool = False

    @property
    def correct(self) -> bool:
        return self.outcome in CORRECT_OUTCOMES


class Scorer:
    """Deals with refusals, truncation and thinking. The kind then finds the answer, and says whether it is right."""

    def __init__(self, equivalents: Mapping[str, Sequence[str]] = MappingProxyType({})) -> None:
        """`equivalents` gives, for a label, more words that are right, with the outcome `relational`."""
        self._equivalents = tuple((label, tuple(words)) for label, words in equivalents.items())

    def reply(self, target: Target, text: str, *, truncated: bool = False, refused: bool = False) -> Judgement:
        if refused:
            return Judgement("refused")
        kind, target = _kind_of(target), self._with_equivalents(target)
        # Most replies are just what the prompt asked for, which needs no parsing.
        if not truncated and len(text) <= MAX_EXTRACTED_CHARS:
            answer = kind.shortcut(text.strip().removesuffix("."), target)
            if answer:
                return _judge(kind, target, Reading(answer, words=answer))
        text, has_ended = first_turn(text)
        truncated = truncated and not has_ended  # only what ran on after the reply was cut
        said, thought = split_thinking(text)
        said = without_tokens(prose.ends_of(said))
        reading = _read(kind, target, said, cut=truncated and not thought)
        if truncated and not _concluded(reading, said, thought):
            return Judgement("truncated")
        if reading.answer is None and thought:
            # The model stopped of its own accord and only forgot to close the block.
            reading = _read(kind, target, without_tokens(prose.ends_of(thought)))
            if not (reading.marked or reading.closes) or _is_still_thinking(thought):
                reading = NO_ANSWER
        if reading.answer is None and _declines(said):
            return Judgement("refused")
        return _judge(kind, target, reading)

    def program_in(self, target: Target, text: str, *, truncated: bool = False) -> str | None:
        example = _example_of(target)
        return extract_program(text, truncated=truncated, example=example.program if example else None)

    def program(
        self,
        target: Target,
        *,
        status: Literal["ok", "error", "timeout"] | None,
        result: str | None,
        truncated: bool = False,
        refused: bool = False,
    ) -> Judgement:
        """Judge the run of a reply's program. `status` is None where the reply held no program."""
        if refused:
            return Judgement("refused")
        kind, target = _kind_of(target), self._with_equivalents(target)
        reading = NO_ANSWER
        if status == "ok" and result is not None:
            reading = kind.read(kind.clean(kind.program_text(prose.ends_of(result))), target)
        if truncated and reading.answer is None:
            return Judgement("truncated")
        if status == "ok":
            return _judge(kind, target, reading)
        return Judgement(_OUTCOME_OF_RUN[status])

    def _with_equivalents(self, target: Target) -> Target:
        if not self._equivalents:
            return target
        return target._replace(equivalents=self._equivalents)


def is_right(target: Target, answer: str) -> bool:
    """Whether an answer in its canonical form is correct."""
    return _judge(_kind_of(target), target, Reading(answer, words=answer)).correct


def _kind_of(target: Target) -> Kind:
    try:
        return KINDS[target.kind]
    except KeyError:
        raise LookupError(f"No kind of answer is named '{target.kind}'. Install its plug-in here too.") from None


def _example_of(target: Target) -> WorkedExample | None:
    return wording_of(_kind_of(target).name, target.given).example


def _read(kind: Kind, target: Target, text: str, *, cut: bool = False) -> Reading:
    parts = parts_to_read(text, _example_of(target))
    for part in parts:
        cleaned = kind.clean(part)
        if cut and part is parts[-1]:
            cleaned = prose.complete_sentences(cleaned)
        reading = kind.read(cleaned, target)
        if reading.answer is not None:
            return reading
    return NO_ANSWER


def _judge(kind: Kind, target: Target, reading: Reading) -> Judgement:
    if reading.answer is None:
        return Judgement("no_answer")
    comparison = kind.compare(reading.answer, reading, target)
    if not comparison.same and "accepted" in target.given:
        others = [target._replace(expected=label) for label in target.given["accepted"]]
        comparison = _best([comparison, *(kind.compare(reading.answer, reading, other) for other in others)])
    extracted, same, equivalent = comparison
    outcome: Outcome = "wrong"
    if same and not reading.loose and not reading.reversed:
        outcome = "exact"
    elif same or equivalent:
        outcome = "relational"
    return Judgement(outcome, _UNSTORABLE.sub("", extracted[:MAX_EXTRACTED_CHARS]), bool(reading.reversed))


def _best(comparisons: list[Comparison]) -> Comparison:
    return max(comparisons, key=lambda comparison: (comparison.same, comparison.equivalent))


def _concluded(reading: Reading, said: str, thought: str) -> bool:
    """Whether a reply that was cut off had given its answer, and was not taking it back."""
    if reading.answer is None or thought or not (reading.marked or reading.opens):
        return False
    said = prose.lowered(prose.plain(said))
    since = max(said.rfind("final answer"), said.rfind(prose.BOX_OPEN), 0)
    return not prose.CORRECTION.search(said, since) and not _SECOND_THOUGHT.search(said, since)


def _is_still_thinking(thought: str) -> bool:
    """Whether the thinking voices a doubt after its last announced answer, or else in its last sentence."""
    ending = thought[-_LAST_THOUGHT_CHARS:].lower().rstrip()
    last = _LAST_THOUGHT.match(ending)
    return bool(_DOUBT.search(ending, last.start(last.lastindex or 0) if last else 0))


def _declines(said: str) -> bool:
    if "I" not in said and "i " not in said:
        return False
    said = prose.lowered(prose.plain(said))
    return bool(prose.REFUSAL.search(said)) and "information" not in said and "determin" not in said
