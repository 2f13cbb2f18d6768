"""The steps of a reply's reasoning, each checked against its problem."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from orchestrator.model.sample import Fact, Sample

Status = Literal["stated", "follows", "contradicted", "undetermined"]


class Step(NamedTuple):
    """One claim in a chain of thought, and whether the problem's facts bear it out."""

    claim: str
    status: Status
    start: int = 0  # with `end`, its place in the text
    end: int = 0
    cause: str = ""  # of a contradicted step: one of its family's `causes`
    instead: str = ""  # what the facts give, where they contradict it
    span: int | None = None  # how many of the story's facts it covers
    is_answer: bool = False  # it answers the question
    fact: Fact | None = None  # the two whom it links, for a drawing


Checker = Callable[[str, str | None], list[Step]]  # from a chain of thought, and the answer that was read from it


@dataclass(frozen=True, kw_only=True)
class Reasoning:
    """How a family of problems checks chains of thought."""

    step: str  # a sentence that says what a step is, and when it is false
    causes: Mapping[str, str]  # for each cause's name, what completes "False steps that ..."
    # Keep its result for all the replies to one sample. None where nothing can be checked of that sample.
    checker: Callable[[Sample], Checker | None]


class Drawing(NamedTuple):
    svg: str
    caption: str


def first_false(steps: Sequence[Step]) -> int | None:
    return next((place for place, step in enumerate(steps) if step.status == "contradicted"), None)


def chain_of_thought(reasoning: str | None, response: str | None) -> str:
    """The text whose steps are checked: the reasoning, and then the response."""
    return "\n\n".join(filter(None, (reasoning, response)))
