"""The text of the built-in strategies. Any change here makes new jobs of every sweep that is enqueued again."""

from collections.abc import Iterable, Mapping, Sequence

from orchestrator.datasets.kinship.terms import ALLOWED
from orchestrator.datasets.sample import AnswerKind, Dataset
from orchestrator.prompts.examples import Style

_TASKS: Mapping[AnswerKind, str] = {
    "kinship": "Read the story and work out how the two people in the question are related. "
    "The story may not say it outright.",
    "number": "Solve the problem.",
    "route": "Read the statements about places and work out the route that the question asks for. "
    "Each statement puts two places one step apart.",
    "text": "Answer the question, using the story if there is one.",
}
_FORMATS: Mapping[AnswerKind, str] = {
    "kinship": 'one sentence in the form "Person1 is Person2\'s relation"',
    "number": "the number, without units",
    "route": "the moves in order, separated by spaces, one word (north, south, east or west) for each step",
    "text": "the answer in as few words as possible",
}
_REQUESTS: Mapping[Style, str] = {
    "direct": "Reply with nothing but {format}.",
    "cot": 'Reason step by step. Then end with a line that starts with "Final answer:" and gives {format}.',
    "pot": "Write a Python program that works it out, and reply with nothing but the program, in one code block. "
    "It reads no input, and may use the standard library, NumPy and SymPy. "
    "It must set the variable `answer` to {format}.",
}
_OPEN_RELATIONS = (
    "Use the exact English kinship term, however distant. Repeat great- once for each further generation, "
    "and give a cousin's degree and, where the generations differ, how many times removed."
)


def allowed_relations(dataset: Dataset) -> tuple[str, ...]:
    """The usual relations, then the data set's others, sorted so that their order says nothing about its rows."""
    if dataset.open_labels:
        return ()
    return (*ALLOWED, *sorted(set(dataset.labels).difference(ALLOWED)))


def instructions(style: Style, kind: AnswerKind, relations: Sequence[str]) -> str:
    lines = [_TASKS[kind], _REQUESTS[style].format(format=_FORMATS[kind])]
    if kind == "kinship":
        lines.append(f"The relation is one of: {', '.join(relations)}." if relations else _OPEN_RELATIONS)
    return "\n".join(lines)


def problem(story: str, question: str) -> str:
    return f"Story: {story}\nQuestion: {question}" if story else f"Question: {question}"


def preamble(style: Style, kind: AnswerKind, relations: Sequence[str], examples: Iterable[tuple[str, str, str]]) -> str:
    """All that precedes a sample's story. It is the same for every sample, so providers can cache it."""
    label = "Answer: " if style == "direct" else "Answer:\n"
    shown = [f"Example\n{problem(story, question)}\n{label}{reply}" for story, question, reply in examples]
    return "\n\n".join(
        [instructions(style, kind, relations), *shown, "Now answer this one in the same way.\n" * bool(shown)]
    )
