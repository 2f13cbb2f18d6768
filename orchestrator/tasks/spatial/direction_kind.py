"""Where one thing lies from another on a grid, as in StepGame."""

from orchestrator.model.kind import Comparison, Kind, Reading, Target, WorkedExample
from orchestrator.model.question_rows import AnswerColumn, Problem, QuestionRow, RowReader
from orchestrator.model.sample import given_pair, pair_in
from orchestrator.reading import prose
from orchestrator.tasks.spatial.directions import LABELS, asked_about, opposite, parse_direction, read_direction
from orchestrator.tasks.spatial.mistakes import DIRECTION_MISTAKES


def _row_reader(column: AnswerColumn) -> RowReader:
    """A label alone is not enough: "left" and "right" answer many questions."""
    fits = column.is_forced or all(map(parse_direction, column.answers))

    def read(entry: QuestionRow) -> Problem | None:
        direction = parse_direction(entry.answer)
        accepted = entry.accepting(parse_direction)
        if direction is None or accepted is None:
            return None
        query = asked_about(entry.question)
        if not fits and query is None:
            return None
        return Problem(entry.story, entry.question, direction, direction, given=given_pair(query) | accepted)

    return read


def _compare(said: str, reading: Reading, target: Target) -> Comparison:
    direction = opposite(said) if reading.reversed else said
    return Comparison(direction, same=direction == target.expected)


DIRECTION = Kind(
    name="direction",
    task="Read the statements about things on a grid, and work out where the first thing in the question lies from "
    "the second. Each statement puts two things one step apart, and clock faces and compass points have 12 and north "
    "at the top.",
    reply_format="the direction",
    example=WorkedExample(
        story="The ropewalk is to the right of the oast house. The dovecote is below the ropewalk.",
        question="What is the relation of the dovecote to the oast house?",
        expected="lower-right",
        statement="lower-right",
        reasoning="Put the oast house at (0, 0). The ropewalk is then at (1, 0), and the dovecote at (1, -1).",
        program="""\
oast_house = (0, 0)
ropewalk = (oast_house[0] + 1, oast_house[1])
dovecote = (ropewalk[0], ropewalk[1] - 1)
x, y = dovecote[0] - oast_house[0], dovecote[1] - oast_house[1]
names = [["lower-left", "below", "lower-right"], ["left", "overlap", "right"], ["upper-left", "above", "upper-right"]]
answer = names[1 + (y > 0) - (y < 0)][1 + (x > 0) - (x < 0)]""",
    ),
    offered_labels=lambda dataset: LABELS,
    label_note=lambda offered: f"The direction is one of: {', '.join(offered)}.",
    parse_label=parse_direction,
    closed=True,
    precedence=70,
    row_reader=_row_reader,
    shortcut=lambda text, target: text if text in LABELS else None,
    clean=prose.plain,
    read=lambda text, target: read_direction(text, pair_in(target.given)),
    compare=_compare,
    mistakes=DIRECTION_MISTAKES,
)
