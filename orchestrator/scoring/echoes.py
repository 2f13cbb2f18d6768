"""Takes out what a reply only repeats from its prompt."""

import re

from orchestrator.datasets.sample import AnswerKind
from orchestrator.prompts.examples import WORKED_EXAMPLES

_NEXT_PROBLEM = re.compile(r"\n[ *#]{0,6}(?:Story:|Question:|Example\b|Now answer this one)")
_PROBLEM_LINE = re.compile(r"^[ *#]{0,6}(?:Story|Question):.*", re.MULTILINE)
_OPTIONS_LINE = re.compile(
    r"(?:The relation is one of: [a-z-]++, |Reply with nothing but|Then end with a line that starts).*"
)


def _example_pattern(kind: AnswerKind) -> re.Pattern[str]:
    """The example's answer is an echo only after its question or its reasoning: alone, it may be a true answer."""
    example = WORKED_EXAMPLES[kind]
    question, reasoning, statement = map(re.escape, (example.question, example.reasoning, example.statement))
    label = r"\s{0,9}(?:(?:Final a|A)nswer:\s{0,9})?"
    echoes = [rf"(?:{question}|{reasoning})(?:{label}{reasoning})?(?:{label}{statement}\b\.?)?"]
    if example.query:
        echoes.append(rf"{statement}\b|{re.escape(example.story)}")
    return re.compile("|".join(echoes))


_EXAMPLES = {kind: _example_pattern(kind) for kind in WORKED_EXAMPLES}


def parts_to_read(text: str, kind: AnswerKind) -> list[str]:
    """The reply without echoes, in the order to look for its answer.

    A model may answer and then make up further problems, or repeat the prompt and then answer.
    """
    text = _OPTIONS_LINE.sub("", _EXAMPLES[kind].sub("", text))
    if "Story:" not in text and "Question:" not in text:
        return [text]
    going_on = _NEXT_PROBLEM.search(text)
    whole = _PROBLEM_LINE.sub("", text)
    return [_PROBLEM_LINE.sub("", text[: going_on.start()]), whole] if going_on else [whole]
