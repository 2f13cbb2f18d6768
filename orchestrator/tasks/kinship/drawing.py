"""A story's people as SVG: a column for each, along the true chain, and a row for each generation."""

from collections.abc import Mapping

from orchestrator.model.sample import Sample
from orchestrator.model.steps import Drawing, Step
from orchestrator.tasks.diagram import BOX_HEIGHT_PX, Diagram, Look, Point
from orchestrator.tasks.graphs import neighbours_of, reach
from orchestrator.tasks.kinship.relations import RelationFinder

_MOST_PEOPLE = 60
_COLUMN_PX, _ROW_PX, _MARGIN_PX = 126, 70, 48
_CAPTION = "The family, with elders above. An arrow points at the one whom its word names. The true chain is blue"


def draw_family(sample: Sample, false_step: Step | None) -> Drawing | None:
    """The family's drawing, or None where it has no people, or too many to be read."""
    if not sample.facts or sample.query is None:
        return None
    levels = RelationFinder(sample).generations
    if not 0 < len(levels) <= _MOST_PEOPLE:
        return None
    top = max(levels.values())
    centres: dict[str, Point] = {
        name: (_MARGIN_PX + column * _COLUMN_PX, _MARGIN_PX + (top - levels[name]) * _ROW_PX)
        for column, name in enumerate(_left_to_right(sample, levels))
    }
    width, height = (max(axis) + _MARGIN_PX for axis in zip(*centres.values(), strict=True))
    diagram = Diagram(width, height + 16)
    for name, centre in centres.items():
        diagram.person(centre, name, is_marked=name in sample.query)
    for a, term, b in sample.facts:
        _draw_arrow(diagram, centres[a], centres[b], term, "chain" if (a, term, b) in sample.chain else "other")
    if false_step is None or false_step.fact is None:
        return Drawing(diagram.svg(), f"{_CAPTION}.")
    a, term, b = false_step.fact
    _draw_arrow(diagram, centres[a], centres[b], term, "false")
    return Drawing(diagram.svg(), f"{_CAPTION}, and the false step red.")


def _left_to_right(sample: Sample, levels: Mapping[str, int]) -> list[str]:
    """The chain from its start, with everyone else just after the one on it who is nearest."""
    assert sample.query
    chain = [sample.query[0]]
    for a, _, b in sample.chain:
        chain.append(b if a == chain[-1] else a)
    off_chain = neighbours_of((a, b) for a, term, b in sample.facts if (a, term, b) not in sample.chain)
    names = [name for person in chain for name in reach(off_chain, person) if name == person or name not in chain]
    return list(dict.fromkeys([*names, *levels]))


def _draw_arrow(diagram: Diagram, start: Point, end: Point, term: str, look: Look) -> None:
    """Draw one fact. Within a row it arches over the boxes, and a false step dips under them."""
    (x1, y1), (x2, y2) = start, end
    is_false = look == "false"
    if y1 == y2:
        side = 1 if is_false else -1
        y1 = y2 = y1 + side * BOX_HEIGHT_PX / 2
        bend = side * (24 if abs(x2 - x1) <= _COLUMN_PX else 50)
    else:
        inset = BOX_HEIGHT_PX / 2 if y2 > y1 else -BOX_HEIGHT_PX / 2
        y1, y2 = y1 + inset, y2 - inset
        bend = 70 if is_false else 0
    # Two arrows that meet at a box stay apart.
    outward = 14 if x2 > x1 else -14
    diagram.arrow((x1 + outward, y1), (x2 - outward, y2), look, term, bend=bend, is_dashed=is_false)
