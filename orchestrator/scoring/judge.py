"""Gives a reply, or the result of its program, an outcome."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from types import MappingProxyType
from typing import Literal

from orchestrator.datasets.kinship import terms
from orchestrator.datasets.sample import AnswerKind, Gender
from orchestrator.scoring import numbers, phrases, prose, routes
from orchestrator.scoring.echoes import parts_to_read
from orchestrator.scoring.kinship import read_kinship
from orchestrator.scoring.mentions import Vocabulary, covers, letters_of, turned_round
from orchestrator.scoring.prose import NO_ANSWER, Reading
from orchestrator.scoring.thinking import split_thinking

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
MAX_EXTRACTED_CHARS = 200
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_SECOND_THOUGHT = re.compile(r"(?:[.!?] |\n)(?:or|alternatively|but|however|hmm|no)\b")
_EVERYDAY_TERMS = frozenset(terms.EVERYDAY)
_EMPTY_RESULTS = ("", "None", "null", "nan")


@dataclass(frozen=True, slots=True)
class Target:
    kind: AnswerKind
    expected: str
    query: tuple[str, str] | None = None  # (a, b): b is a's `expected`
    asker_gender: Gender | None = None  # a's, where known: "a is b's niece" is wrong of a man


@dataclass(frozen=True, slots=True)
class Judgement:
    outcome: Outcome
    extracted: str | None = None
    reversed: bool = False

    @property
    def correct(self) -> bool:
        return self.outcome in ("exact", "relational")


class Scorer:
    def __init__(self, equivalents: Mapping[str, Sequence[str]] = MappingProxyType({})) -> None:
        """`equivalents` gives, for a kin term or a text label, more words that match it at the second level."""
        self._phrases: dict[str, set[str]] = {}
        self._kin_words: dict[str, set[str]] = {}
        new_words: dict[str, str] = {}
        for label, words in equivalents.items():
            keys = [key for word in words if (key := phrases.label_key(word))]
            self._phrases.setdefault(phrases.label_key(label), set()).update(keys)
            if term := terms.canonical(label):
                self._kin_words.setdefault(term, set()).update(map(letters_of, keys))
                new_words = dict.fromkeys(keys, term) | new_words
        self._vocabulary = Vocabulary(new_words)

    def reply(self, target: Target, text: str, *, truncated: bool = False, refused: bool = False) -> Judgement:
        if refused:
            return Judgement("refused")
        if not truncated and (answer := _in_the_asked_format(target, text)):
            return self._judge(target, Reading(answer, words=answer))
        said, thought = split_thinking(text)
        said = prose.ends_of(said)
        reading = self._read(target, said, cut=truncated and not thought)
        if truncated:
            return self._judge(target, reading) if _concluded(reading, said, thought) else Judgement("truncated")
        if reading.answer is None and thought:
            # The model stopped of its own accord and only forgot to close the block.
            reading = self._read(target, prose.ends_of(thought))
            reading = reading if reading.marked or reading.closes else NO_ANSWER
        if reading.answer is None and _declines(said):
            return Judgement("refused")
        return self._judge(target, reading)

    def program(
        self,
        target: Target,
        *,
        status: Literal["ok", "error", "timeout"] | None,
        result: str | None,
        truncated: bool = False,
        refused: bool = False,
    ) -> Judgement:
        """`status` is None where the reply held no program."""
        if refused:
            return Judgement("refused")
        reading = NO_ANSWER
        if status == "ok" and result is not None and (result.strip() not in _EMPTY_RESULTS or target.kind == "text"):
            result = prose.ends_of(result)
            reading = self._read_part(target, numbers.program_value(result) if target.kind == "number" else result)
        if truncated and reading.answer is None:
            return Judgement("truncated")
        if status == "ok":
            return self._judge(target, reading)
        return Judgement(
            "no_program" if status is None else "program_error" if status == "error" else "program_timeout"
        )

    def _read(self, target: Target, text: str, *, cut: bool = False) -> Reading:
        parts = parts_to_read(text, target.kind)
        for part in parts:
            reading = self._read_part(target, part, cut=cut and part is parts[-1])
            if reading.answer is not None:
                return reading
        return NO_ANSWER

    def _read_part(self, target: Target, text: str, *, cut: bool = False) -> Reading:
        text = prose.plain(numbers.stress_bold_numbers(text) if target.kind == "number" else text)
        if cut:
            text = prose.complete_sentences(text)
        if target.kind == "kinship":
            return read_kinship(text, target.query, self._vocabulary)
        if target.kind == "number":
            return numbers.read_number_reply(text)
        if target.kind == "route":
            return routes.read_route(text)
        label = phrases.label_key(target.expected)
        return phrases.read_phrase(text, {label, *self._phrases.get(label, ())})

    def _judge(self, target: Target, reading: Reading) -> Judgement:
        if (answer := reading.answer) is None:
            return Judgement("no_answer")
        if target.kind == "kinship":
            answer, same, equivalent = self._compare_kin(target, answer, reading)
        elif target.kind == "number":
            value, expected = Fraction(answer), numbers.value_of(target.expected)
            same = equivalent = expected is not None and numbers.same_value(value, expected)
            answer = numbers.spelled(expected if same and expected is not None else value)
        elif target.kind == "route":
            same = answer.split() == target.expected.split()
            equivalent = routes.end_point(answer) == routes.end_point(target.expected)
        else:
            label = phrases.label_key(target.expected)
            same, equivalent = answer == label, answer in self._phrases.get(label, ())
            answer = target.expected if same or equivalent else answer
        exact = same and not reading.loose and not reading.reversed
        outcome: Outcome = "exact" if exact else "relational" if same or equivalent else "wrong"
        return Judgement(outcome, _UNSTORABLE.sub("", answer[:MAX_EXTRACTED_CHARS]), reading.reversed)

    def _compare_kin(self, target: Target, said: str, reading: Reading) -> tuple[str, bool, bool]:
        """What the reply makes b to a, whether that is the label, and whether it is an equivalent."""
        expected = target.expected if target.expected in _EVERYDAY_TERMS else self._term_of(target.expected)
        if reading.reversed:
            turned = turned_round(said, like=expected)
            if turned is None or (target.asker_gender and terms.gender_of(said) not in (None, target.asker_gender)):
                return said, False, False
            said = turned
        if said == expected:
            return said, True, True
        added = not reading.reversed and letters_of(reading.words) in self._kin_words.get(expected, ())
        return said, False, added or covers(said, expected)

    def _term_of(self, label: str) -> str:
        if term := terms.canonical(label):
            return term
        mentions = self._vocabulary.mark(label.lower())[1]
        return mentions[0].term if len(mentions) == 1 else label


def _in_the_asked_format(target: Target, text: str) -> str | None:
    """Most replies are just what the prompt asked for, which needs no parsing."""
    if len(text) > MAX_EXTRACTED_CHARS:
        return None
    text = text.strip().removesuffix(".")
    if target.kind == "kinship" and target.query:
        term = text.removeprefix(f"{target.query[1]} is {target.query[0]}'s ")
        return term if term in _EVERYDAY_TERMS else None
    if target.kind == "route":
        return text if routes.DIRECTIONS.issuperset(text.split(" ")) else None
    return text if target.kind == "number" and text.isascii() and text.isdigit() else None


def _concluded(reading: Reading, said: str, thought: str) -> bool:
    """Whether a reply that was cut off had given its answer, and was not taking it back."""
    if reading.answer is None or thought or not (reading.marked or reading.opens):
        return False
    said = prose.lowered(prose.plain(said))
    since = max(said.rfind("final answer"), said.rfind(prose.BOX_OPEN), 0)
    return not prose.CORRECTION.search(said, since) and not _SECOND_THOUGHT.search(said, since)


def _declines(said: str) -> bool:
    if "I" not in said and "i " not in said:
        return False
    said = prose.lowered(prose.plain(said))
    return bool(prose.REFUSAL.search(said)) and "information" not in said and "determin" not in said
