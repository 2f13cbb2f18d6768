"""A story's lines as SVG: a column for each, with elders above. A deep story's middle steps are left out."""

from itertools import pairwise

from orchestrator.model.sample import Sample
from orchestrator.model.steps import Drawing, Step
from orchestrator.tasks.ancestry.layout import TRUE_LINE, Layout, is_by_marriage
from orchestrator.tasks.ancestry.wording import MEANINGS, UPPER_TERMS
from orchestrator.tasks.diagram import BOX_HEIGHT_PX, Diagram, Look, Point

_MOST_LINES = 6
_MOST_WHOLE_STEPS = 10
_STEPS_AT_EACH_END = 3
_COLUMN_PX, _ROW_PX, _MARGIN_PX, _NUMBERS_PX = 140, 62, 24, 110


def draw_lines(sample: Sample, false_step: Step | None) -> Drawing | None:
    layout = Layout.of(sample)
    if layout is None:
        return None
    wrong_turn: list[str] = []  # the two people whom the false step links
    if false_step and false_step.fact:
        wrong_turn = [name for name in false_step.fact[::2] if name in layout.places]
    needed_lines = [TRUE_LINE, *(layout.places[name].line for name in wrong_turn)]
    lines = list(dict.fromkeys([*needed_lines, *range(len(layout.lines))]))
    lines = sorted(lines[:_MOST_LINES])
    heights = _heights(_shown_steps(layout.k, [layout.places[name].step for name in wrong_turn]))
    centres: dict[str, Point] = {
        layout.lines[line][step]: (_NUMBERS_PX + column * _COLUMN_PX, down)
        for column, line in enumerate(lines)
        for step, down in heights.items()
    }
    diagram = Diagram(_NUMBERS_PX + (len(lines) - 0.5) * _COLUMN_PX, heights[0] + _MARGIN_PX)
    for lower, upper in pairwise(sorted(heights)):
        middle = (heights[lower] + heights[upper]) / 2
        diagram.label((_MARGIN_PX + 6, middle), f"{upper:,}" if upper == lower + 1 else "⋮", "other")
        for line in lines:
            _draw_step(diagram, sample, layout, centres, layout.lines[line][lower], layout.lines[line][upper])
    for a, _, b in filter(is_by_marriage, sample.facts):
        if a in centres and b in centres:
            lower_centre, upper_centre = sorted((centres[a], centres[b]), key=lambda centre: -centre[1])
            diagram.arrow(*_ends(lower_centre, upper_centre), "aside")
    if len(wrong_turn) == 2:
        diagram.arrow(*_ends(centres[wrong_turn[0]], centres[wrong_turn[1]]), "false")
    for name, centre in centres.items():
        diagram.person(centre, name, is_marked=name in (sample.given["asked"], *sample.possible))
    return Drawing(diagram.svg(), _caption(layout, len(lines), has_wrong_turn=len(wrong_turn) == 2))


def _shown_steps(k: int, wanted: list[int]) -> set[int]:
    if k <= _MOST_WHOLE_STEPS:
        return set(range(k + 1))
    steps = {*range(_STEPS_AT_EACH_END + 1), *range(k - _STEPS_AT_EACH_END, k + 1)}
    for step in wanted:
        steps.update(range(max(step - 1, 0), min(step + 1, k) + 1))
    return steps


def _heights(steps: set[int]) -> dict[int, float]:
    return {step: _MARGIN_PX + row * _ROW_PX for row, step in enumerate(sorted(steps, reverse=True))}


def _draw_step(
    diagram: Diagram, sample: Sample, layout: Layout, centres: dict[str, Point], lower: str, upper: str
) -> None:
    """Draw the arrow between two people of a line. It is dashed where steps between them are left out."""
    look: Look = "chain" if layout.line_of(lower) == TRUE_LINE else "other"
    steps = layout.places[upper].step - layout.places[lower].step
    words = f"{steps:,} steps"
    if steps == 1:
        relation = MEANINGS[layout.facts[lower, upper][1]][0]
        words = UPPER_TERMS[relation][sample.genders[upper]] if upper in sample.genders else relation
    diagram.arrow(*_ends(centres[lower], centres[upper]), look, words, is_dashed=steps > 1)


def _ends(start: Point, end: Point) -> tuple[Point, Point]:
    """An arrow's ends, on the edges of the two boxes. One between lines keeps clear of those within a line."""
    (x1, y1), (x2, y2) = start, end
    inset = BOX_HEIGHT_PX / 2 if y2 > y1 else -BOX_HEIGHT_PX / 2
    outward = 0
    if x1 != x2:
        outward = 30 if x2 > x1 else -30
    return (x1 + outward, y1 + inset), (x2 - outward, y2 + inset if y1 == y2 else y2 - inset)


def _caption(layout: Layout, lines_shown: int, *, has_wrong_turn: bool) -> str:
    lines = "The lines" if lines_shown == len(layout.lines) else f"{lines_shown} of the {len(layout.lines)} lines"
    caption = f"{lines}, with the options on top and the steps numbered. The true line is blue."
    caption += " An orange arrow points at a parent-in-law."
    if has_wrong_turn:
        caption += " The red one is where the reply left the line."
    return caption
