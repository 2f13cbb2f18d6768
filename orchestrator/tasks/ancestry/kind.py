"""The name of an ancestor, among the question's options, as a kind of answer."""

from orchestrator.errors import InputError
from orchestrator.files.row_values import cell_error
from orchestrator.model.kind import Comparison, Kind, Target, WorkedExample
from orchestrator.model.question_rows import AnswerColumn, Problem, QuestionRow, RowReader
from orchestrator.model.sample import Sample
from orchestrator.reading import prose
from orchestrator.tasks.ancestry.drawing import draw_lines
from orchestrator.tasks.ancestry.mistakes import ANCESTOR_MISTAKES
from orchestrator.tasks.ancestry.replies import read_ancestor
from orchestrator.tasks.ancestry.solver import checked
from orchestrator.tasks.ancestry.steps import ANCESTOR_REASONING
from orchestrator.tasks.ancestry.twins import twins
from orchestrator.tasks.ancestry.wording import parse_question, sentence
from orchestrator.tasks.twinning.abstaining import with_abstaining

# Its names are in no story. Like a story, it has lines that look alike, a sibling step and in-laws.
_EXAMPLE = WorkedExample(
    story="Yorick is Maribeth's brother. Corwen is Isolde's son. Corwen is Tilda's son-in-law. "
    "Yorick is Tilda's son. Isolde is Yorick's mother-in-law. Odile is Corwen's sister.",
    question="Which of Isolde or Tilda is an ancestor of Maribeth?",
    expected="Tilda",
    statement="Tilda",
    reasoning="Yorick is Maribeth's brother, so they have the same parents. Yorick is Tilda's son. "
    "Isolde is only Yorick's mother-in-law. So Tilda is an ancestor of Maribeth.",
    program="""\
# (a, term, b): a is b's term.
facts = [
    ("Yorick", "brother", "Maribeth"), ("Corwen", "son", "Isolde"), ("Corwen", "son-in-law", "Tilda"),
    ("Yorick", "son", "Tilda"), ("Isolde", "mother-in-law", "Yorick"), ("Odile", "sister", "Corwen"),
]
onward = {}
for a, term, b in facts:
    if term in ("father", "mother", "grandfather", "grandmother", "brother", "sister"):
        onward.setdefault(b, []).append(a)
    if term in ("son", "daughter", "grandson", "granddaughter", "brother", "sister"):
        onward.setdefault(a, []).append(b)
line = ["Maribeth"]
for person in line:
    line += [other for other in onward.get(person, []) if other not in line]
answer = next(option for option in ("Isolde", "Tilda") if option in line)""",
)


def _row_reader(column: AnswerColumn) -> RowReader:
    def read(entry: QuestionRow) -> Problem:
        parsed = parse_question(entry.question)
        if parsed is None:
            form = "Which of Ann, Bob or Cy is an ancestor of Di?"
            raise InputError(f'With `kind: ancestor`, a question must have the form "{form}"', entry.row.where)
        asked, options = parsed
        if entry.answer not in options or entry.others:
            raise cell_error(entry.row, column.name, "one of the question's options")
        return Problem(
            entry.story, entry.question, entry.answer, entry.answer, given={"asked": asked, "options": options}
        )

    return read


def _working(sample: Sample) -> list[str]:
    """Each line starts with the person reached, so that a model has only to find the next sentence about them."""
    here, lines = sample.given["asked"], []
    for fact in sample.chain:
        lines.append(f"{here}: {sentence(fact, sample.given)}.")
        here = fact[2] if fact[0] == here else fact[0]
    return lines


def _shortcut(text: str, target: Target) -> str | None:
    name = text.removeprefix("Final answer: ")
    return name if name in target.given["options"] else None


ANCESTOR = with_abstaining(
    Kind(
        name="ancestor",
        task="Read the story and work out which of the people in the question is an ancestor of the one asked about. "
        "Brothers and sisters have the same parents. The facts show exactly one of the options to be an ancestor.",
        reply_format="that person's name",
        example=_EXAMPLE,
        chance=lambda given: 1 / len(given["options"]),
        check=checked,
        row_reader=_row_reader,
        shortcut=_shortcut,
        clean=prose.plain,
        read=lambda text, target: read_ancestor(text, target.given.get("asked", ""), target.given["options"]),
        compare=lambda answer, reading, target: Comparison(answer, same=answer == target.expected),
        working=_working,
        twins=twins,
        mistakes=ANCESTOR_MISTAKES,
        reasoning=ANCESTOR_REASONING,
        drawing=draw_lines,
    )
)
