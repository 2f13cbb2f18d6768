"""The columns of a kinship row that the solver reads and no prompt shows."""

import re
from collections.abc import Sequence
from typing import Any

from orchestrator.errors import InputError
from orchestrator.files import row_values
from orchestrator.model.question_rows import Row
from orchestrator.model.sample import Fact, Gender, Query
from orchestrator.tasks.kinship.sentences import not_a_term
from orchestrator.tasks.kinship.terms import canonical

_GENDERS: dict[str, Gender] = {"male": "male", "m": "male", "female": "female", "f": "female"}
_OPENS_WITH_A_QUOTE = re.compile(r"""\s*[(\[]?\s*['"‘“]""")


def query(row: Row) -> Query:
    expected = "two different names, such as ('Ann', 'Bob')"
    value = row.cells["query"]
    if isinstance(value, str) and not _OPENS_WITH_A_QUOTE.match(value):
        value = value.strip("()[] ").split(",")
    else:
        value = row_values.literal(row, "query", expected)
    a, b = row_values.names(row, "query", value, 2, expected)
    if a == b:
        raise row_values.cell_error(row, "query", expected)
    return a, b


def family(row: Row) -> tuple[tuple[Fact, ...], dict[str, Gender]]:
    """The facts and genders that a row lists, in our columns or in CLUTRR's."""
    people = _genders(row) if row_values.has_value(row, "genders") else []
    facts: Sequence[Sequence[str]] = []
    if row_values.has_value(row, "facts"):
        expected = "a list such as [['Ann', 'son', 'Bob']]"
        facts = [row_values.names(row, "facts", fact, 3, expected) for fact in _list(row, "facts", expected)]
    elif people and row_values.has_value(row, "story_edges") and row_values.has_value(row, "edge_types"):
        facts = _typed_edges(row, [name for name, _ in people])
    return tuple((a, _term(row, term), b) for a, term, b in facts), dict(people)


def _typed_edges(row: Row, people: Sequence[str]) -> list[Fact]:
    """The facts in CLUTRR's edges. Noise edges come last and have no type, so they are left out."""
    expected = f"a list of pairs of numbers below {len(people)}, the number of people in 'genders'"
    edges = _list(row, "story_edges", expected)
    numbered = {str(number): name for number, name in enumerate(people)}
    for edge in edges:
        if not isinstance(edge, list | tuple) or len(edge) != 2 or any(str(end) not in numbered for end in edge):
            raise row_values.cell_error(row, "story_edges", expected)
    expected = "a list of kin terms, with at most one for each of 'story_edges'"
    terms = row_values.names(row, "edge_types", _list(row, "edge_types", expected), None, expected)
    if len(terms) > len(edges):
        raise row_values.cell_error(row, "edge_types", expected)
    return [(numbered[str(a)], term, numbered[str(b)]) for (a, b), term in zip(edges, terms, strict=False)]


def _list(row: Row, column: str, expected: str) -> Sequence[Any]:
    value = row_values.literal(row, column, expected)
    if not isinstance(value, list | tuple):
        raise row_values.cell_error(row, column, expected)
    return value


def _term(row: Row, text: str) -> str:
    term = canonical(text)
    if term is None:
        raise InputError(f"In the facts, {not_a_term(text)}", row.where)
    return term


def _genders(row: Row) -> list[tuple[str, Gender]]:
    """Each person's name and gender in the order given, by which CLUTRR's edges number them."""
    expected = "names with their genders, such as Ann:female,Bob:male"
    value = row.cells["genders"]
    pairs: list[Any]
    if isinstance(value, str) and not value.lstrip().startswith("{"):
        pairs = [part.split(":") for part in value.split(",")]
    else:
        mapping = row_values.literal(row, "genders", expected)
        if not isinstance(mapping, dict):
            raise row_values.cell_error(row, "genders", expected)
        pairs = list(mapping.items())
    people = [row_values.names(row, "genders", pair, 2, expected) for pair in pairs]
    if any(gender.lower() not in _GENDERS for _, gender in people):
        raise row_values.cell_error(row, "genders", expected)
    return [(name, _GENDERS[gender.lower()]) for name, gender in people]
