"""Routes: compass moves of one step each. Another way to the same place is an equivalent."""

import re

from orchestrator.model.kind import Comparison, Kind, Reading, Target, WorkedExample
from orchestrator.model.question_rows import AnswerColumn, Problem, QuestionRow, RowReader
from orchestrator.model.sample import Sample
from orchestrator.reading import prose
from orchestrator.tasks.spatial.maps import OPPOSITE, move_from
from orchestrator.tasks.spatial.mistakes import ROUTE_MISTAKES
from orchestrator.tasks.spatial.routes import DIRECTIONS, INITIALS, end_point, read_route
from orchestrator.tasks.spatial.twins import MAPS
from orchestrator.tasks.twinning.abstaining import with_abstaining

_ASKS_THE_WAY = re.compile(r"\bhow (?:do|can|would) (?:you|i|one) (?:go|get|walk)\b|\b(?:route|path)\b", re.IGNORECASE)


def _parse_label(label: str) -> str | None:
    """The moves of a label such as "south east", or bAbI's "s,e"."""
    moves = [INITIALS.get(move, move) for move in label.lower().replace(",", " ").split()]
    if moves and DIRECTIONS.issuperset(moves):
        return " ".join(moves)
    return None


def _row_reader(column: AnswerColumn) -> RowReader:
    def read(entry: QuestionRow) -> Problem | None:
        route = _parse_label(entry.answer)
        accepted = entry.accepting(_parse_label)
        if route is None or accepted is None or not (column.is_forced or _ASKS_THE_WAY.search(entry.question)):
            return None
        return Problem(entry.story, entry.question, route, route, given=accepted)

    return read


def _shortcut(text: str, target: Target) -> str | None:
    if DIRECTIONS.issuperset(text.split(" ")):
        return text
    return None


def _compare(answer: str, reading: Reading, target: Target) -> Comparison:
    same = answer.split() == target.expected.split()
    return Comparison(answer, same, equivalent=end_point(answer) == end_point(target.expected))


def _guesses(sample: Sample) -> list[str]:
    """The last move alone, twice or three times, or with a turn."""
    assert sample.query
    last = OPPOSITE[move_from(sample.query[1], sample.chain[-1])]
    turn = "east" if last in ("north", "south") else "north"
    return [last, f"{last} {last}", f"{last} {last} {last}", f"{turn} {last}", f"{turn} {last} {last}"]


def _working(sample: Sample) -> list[str]:
    if sample.query is None:
        return []
    here, lines = sample.query[0], []
    for fact in sample.chain:
        a, direction, b = fact
        there = b if a == here else a
        lines.append(
            f"The {b} is {direction} of the {a}. So from the {here}, go {move_from(here, fact)} to the {there}."
        )
        here = there
    return lines


_ROUTES = Kind(
    name="route",
    task="Read the statements about places and work out the route that the question asks for. "
    "Each statement puts two places one step apart.",
    reply_format="the moves in order, separated by spaces, one word (north, south, east or west) for each step",
    example=WorkedExample(
        story="The ropewalk is one step east of the oast house. The ropewalk is one step north of the dovecote.",
        question="How do you go from the oast house to the dovecote?",
        expected="east south",
        statement="east south",
        reasoning="From the oast house, go east to the ropewalk. The ropewalk is north of the dovecote, so go south.",
        program="""\
# (place, direction, other): the place is one step in that direction from the other.
facts = [("ropewalk", "east", "oast house"), ("ropewalk", "north", "dovecote")]
opposite = {"north": "south", "south": "north", "east": "west", "west": "east"}
routes = {"oast house": []}
for _ in facts:
    for place, direction, other in facts:
        if other in routes and place not in routes:
            routes[place] = routes[other] + [direction]
        if place in routes and other not in routes:
            routes[other] = routes[place] + [opposite[direction]]
answer = " ".join(routes["dovecote"])""",
    ),
    parse_label=_parse_label,
    precedence=60,
    row_reader=_row_reader,
    shortcut=_shortcut,
    clean=prose.plain,
    read=lambda text, target: read_route(text),
    compare=_compare,
    working=_working,
    twins=MAPS.twins,
    guesses=_guesses,
    mistakes=ROUTE_MISTAKES,
)
ROUTE = with_abstaining(_ROUTES)
