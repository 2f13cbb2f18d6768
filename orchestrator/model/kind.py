"""A kind of answer: how it is asked for, how a label is parsed, and how a reply is read and compared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal, NamedTuple

from orchestrator.model.mistakes import Mistakes
from orchestrator.model.question_rows import AnswerColumn, RowReader
from orchestrator.model.registry import Registry
from orchestrator.model.sample import Dataset, Given, Query, Sample
from orchestrator.model.steps import Drawing, Reasoning, Step
from orchestrator.model.twins import Twin

Style = Literal["direct", "cot", "pot", "free"]
Equivalents = tuple[tuple[str, tuple[str, ...]], ...]  # a sweep's `equivalents`, in a form that can be a cache's key

GENERAL_KIND = "text"  # its wording suits any answer
MIXED = "mixed"  # in `given`: the sample's file has answers of other kinds too, so all are asked in the general wording


@dataclass(frozen=True, slots=True)
class WorkedExample:
    """The example in a prompt. Its names should be in no data set, so that an echo can be told from an answer."""

    story: str
    question: str
    expected: str
    statement: str  # the answer in the reply format
    reasoning: str
    program: str
    query: Query | None = None

    def reply(self, style: Style) -> str:
        if style in ("cot", "free"):
            return f"{self.reasoning}\nFinal answer: {self.statement}"
        if style == "pot":
            return f"```python\n{self.program}\n```"
        return self.statement


class Target(NamedTuple):
    """What a reply is judged against."""

    kind: str
    expected: str
    given: Given = MappingProxyType({})
    equivalents: Equivalents = ()


class Reading(NamedTuple):
    """What a reply answers, and how plainly."""

    answer: str | None = None
    loose: bool = False  # said in other words than the canonical ones
    words: str = ""  # the answer as it was written
    reversed: bool = False  # it says what a is to b
    marked: bool = False  # announced, as by "Final answer:"
    opens: bool = False  # the reply's first sentence is this answer
    closes: bool = False  # its last sentence is


NO_ANSWER = Reading()


class Comparison(NamedTuple):
    """How an answer stands to the label."""

    extracted: str  # the answer as results show it; a majority vote counts equal ones together
    same: bool  # it is the label
    equivalent: bool = False  # it is right, in another form


def _unchanged(text: str) -> str:
    return text


@dataclass(frozen=True, kw_only=True)
class Kind:
    """A kind of answer. Its wording is part of a job's identity: after a change, users buy their replies again."""

    name: str

    # Asking
    task: str  # the prompt's first line
    reply_format: str  # completes "Reply with nothing but ..."
    example: WorkedExample | None = None
    show: Callable[[Sample], str] = lambda sample: sample.question  # the question as the model sees it
    shows_choices: bool = False  # so it may take a row whose options have a column of their own
    offered_labels: Callable[[Dataset], tuple[str, ...]] = lambda dataset: ()
    label_note: Callable[[Sequence[str]], str] = lambda offered: ""  # a line of the prompt about the offered labels

    # Labels
    parse_label: Callable[[str], str | None] = _unchanged  # its canonical form, or None if it is not of this kind
    takes_any_label: bool = False  # so `kind: NAME` keeps a label such as "['a', 'b']" whole
    closed: bool = False  # labels come from a fixed set, so results can be split by label
    chance: Callable[[Given], float | None] = lambda given: None  # of a guess, where that is the baseline
    check: Callable[[Sample], Sample] = lambda sample: sample  # gives a verdict to a file's sample that has facts
    near_miss: Callable[[str], str] = lambda label: ""  # a warning, if a label looks like a misspelt one of this kind
    # Kinds are tried on a file's answers from the lowest number up. With None, only the option `kind` chooses it.
    precedence: int | None = None
    row_reader: Callable[[AnswerColumn], RowReader] | None = None  # where `parse_label` is not enough

    # Replies
    read: Callable[[str, Target], Reading]  # is given the reply without its thinking, after `clean`
    compare: Callable[[str, Reading, Target], Comparison]  # is given the reading's answer first
    clean: Callable[[str], str] = _unchanged  # takes off markup
    shortcut: Callable[[str, Target], str | None] = lambda text, target: None  # reads a reply that is just the format
    program_text: Callable[[str], str] = _unchanged  # a program's result, as a reply would state it

    # Training
    working: Callable[[Sample], Sequence[str]] = lambda sample: ()  # a line for each step of a proved sample's chain

    # Diagnosis
    # A proved sample with facts, and then each of its wanted twins, from the sweep's seed. It raises NoTwinError.
    twins: Callable[[Sample, Sequence[Twin], Dataset, int], list[Sample]] | None = None
    # What each of some fixed rules answers, from the query and the last fact of the chain alone.
    guesses: Callable[[Sample], Sequence[str]] | None = None
    mistakes: Mistakes | None = None
    reasoning: Reasoning | None = None
    drawing: Callable[[Sample, Step | None], Drawing | None] | None = None  # with a reply's false step, if it has one


KINDS = Registry(Kind, "orchestrator.kinds", "orchestrator.tasks")


def wording_of(kind: str, given: Given) -> Kind:
    """The kind whose task, reply format and worked example a sample is asked with."""
    return KINDS[GENERAL_KIND if given.get(MIXED) else kind]


def detectable_kinds() -> list[Kind]:
    """The kinds to try on a file, in order. Plug-ins' are left out, so that installing one changes no prompt."""
    kinds = [kind for kind in KINDS.built_in.values() if kind.precedence is not None]
    return sorted(kinds, key=lambda kind: kind.precedence or 0)
