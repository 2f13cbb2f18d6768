"""The columns of a kinship row that the solver reads and no prompt shows."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from orchestrator.datasets.kinship.terms import canonical
from orchestrator.datasets.questions import cells
from orchestrator.datasets.sample import Fact, Gender
from orchestrator.datasets.wording import not_a_term
from orchestrator.errors import InputError
from orchestrator.files.rows import Row

NOISE_OF_TASK = {"1": "", "2": "supporting", "3": "irrelevant", "4": "disconnected"}

_TASK = re.compile(r"(?:task[_ ]?)?([0-9]{1,2}\.[1-9][0-9]{0,3})", re.IGNORECASE)


def task_in(text: str) -> str | None:
    """CLUTRR's task_2.3 is "2.3": noise of kind 2, and k = 3."""
    match = _TASK.fullmatch(text)
    return match[1] if match else None


def tasks_in_order(tasks: Iterable[str]) -> list[str]:
    """1.9 comes before 1.10."""
    return sorted(tasks, key=lambda task: [*map(int, task.split("."))])


def family(row: Row) -> tuple[tuple[Fact, ...], dict[str, Gender]]:
    """The facts and genders that a row lists, in our columns or in CLUTRR's."""
    people = cells.genders(row) if cells.has_value(row, "genders") else []
    facts: Sequence[Sequence[str]] = []
    if cells.has_value(row, "facts"):
        expected = "a list such as [['Ann', 'son', 'Bob']]"
        facts = [cells.names(row, "facts", fact, 3, expected) for fact in _list(row, "facts", expected)]
    elif people and cells.has_value(row, "story_edges") and cells.has_value(row, "edge_types"):
        facts = _typed_edges(row, [name for name, _ in people])
    return tuple((a, _term(row, term), b) for a, term, b in facts), dict(people)


def _typed_edges(row: Row, people: Sequence[str]) -> list[Fact]:
    """Noise edges come last and have no type, so they are left out."""
    expected = f"a list of pairs of numbers below {len(people)}, the number of people in 'genders'"
    edges = _list(row, "story_edges", expected)
    numbered = {str(number): name for number, name in enumerate(people)}
    for edge in edges:
        if not isinstance(edge, list | tuple) or len(edge) != 2 or any(str(end) not in numbered for end in edge):
            raise cells.fault(row, "story_edges", expected)
    expected = "a list of kin terms, with at most one for each of 'story_edges'"
    terms = cells.names(row, "edge_types", _list(row, "edge_types", expected), None, expected)
    if len(terms) > len(edges):
        raise cells.fault(row, "edge_types", expected)
    return [(numbered[str(a)], term, numbered[str(b)]) for (a, b), term in zip(edges, terms, strict=False)]


def _list(row: Row, column: str, expected: str) -> Sequence[Any]:
    value = cells.literal(row, column, expected)
    if not isinstance(value, list | tuple):
        raise cells.fault(row, column, expected)
    return value


def _term(row: Row, text: str) -> str:
    if (term := canonical(text)) is None:
        raise InputError(f"In the facts, {not_a_term(text)}", row.where)
    return term
