"""The kinds of wrong route, and of wrong direction."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate

from orchestrator.model.mistakes import Mistakes
from orchestrator.model.sample import Sample
from orchestrator.tasks.spatial.directions import STEP_OF_LABEL
from orchestrator.tasks.spatial.maps import STEPS, Point, moved
from orchestrator.tasks.spatial.routes import end_point

REVERSED = "reversed"
MIRRORED = "mirrored"
STOPPED_EARLY = "stopped early"
ONE_MOVE_WRONG = "one move wrong"
ONE_AXIS_WRONG = "one axis wrong"


def _turned(said: Point, true: Point) -> str | None:
    x, y = true
    if said == (-x, -y):
        return REVERSED
    if said in ((-x, y), (x, -y)):
        return MIRRORED
    return None


def _route_sorter(sample: Sample) -> Callable[[str], str | None]:
    """A route is judged by where it ends, so the kinds mostly go by that too."""
    moves = [move for move in sample.expected.split() if move in STEPS]
    points = list(accumulate(moves, moved, initial=(0, 0)))

    def kind_of(answer: str) -> str | None:
        said, end = answer.split(), end_point(answer)
        turned = _turned(end, points[-1])
        if turned == REVERSED:
            return turned
        if len(said) < len(moves) and end in points[1:]:
            return STOPPED_EARLY
        if _differ_in_one_move(said, moves):
            return ONE_MOVE_WRONG
        return turned

    return kind_of


def _differ_in_one_move(said: list[str], moves: list[str]) -> bool:
    """Whether one move is changed, missing or added."""
    shorter, longer = sorted((said, moves), key=len)
    alike = next((place for place, move in enumerate(shorter) if move != longer[place]), len(shorter))
    return longer[alike + 1 :] in (shorter[alike:], shorter[alike + 1 :])


def _kind_of_direction(label: str, answer: str) -> str | None:
    if label not in STEP_OF_LABEL or answer not in STEP_OF_LABEL:
        return None
    said, true = STEP_OF_LABEL[answer], STEP_OF_LABEL[label]
    if said[0] == true[0] or said[1] == true[1]:
        return _turned(said, true) or ONE_AXIS_WRONG
    return _turned(said, true)


ROUTE_MISTAKES = Mistakes((REVERSED, STOPPED_EARLY, ONE_MOVE_WRONG, MIRRORED), _route_sorter)
DIRECTION_MISTAKES = Mistakes(
    (REVERSED, MIRRORED, ONE_AXIS_WRONG), lambda sample: partial(_kind_of_direction, sample.expected)
)
