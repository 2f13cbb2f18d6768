"""The words of a story. Any edit changes its prompts, and users then buy their replies again."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from orchestrator.model.sample import Fact, Gender, Given

Relation = Literal["parent", "grandparent", "sibling", "parent-in-law"]
Wording = Literal["plain", "fronted", "named"]

# Of a fact's three parts, in their order.
_FORMS: Mapping[Wording, str] = {
    "plain": "{2} is {0}'s {1}.",
    "fronted": "{0}'s {1} is {2}.",
    "named": "{0} has a {1} named {2}.",
}

# What the person at the upper end of a link is to the one at its lower end, and the other way round.
UPPER_TERMS: Mapping[Relation, Mapping[Gender, str]] = {
    "parent": {"male": "father", "female": "mother"},
    "grandparent": {"male": "grandfather", "female": "grandmother"},
    "sibling": {"male": "brother", "female": "sister"},
    "parent-in-law": {"male": "father-in-law", "female": "mother-in-law"},
}
LOWER_TERMS: Mapping[Relation, Mapping[Gender, str]] = {
    "parent": {"male": "son", "female": "daughter"},
    "grandparent": {"male": "grandson", "female": "granddaughter"},
    "sibling": {"male": "brother", "female": "sister"},
    "parent-in-law": {"male": "son-in-law", "female": "daughter-in-law"},
}
# For each term: its relation, and whether it names the upper end.
MEANINGS: Mapping[str, tuple[Relation, bool]] = {
    term: (relation, terms is UPPER_TERMS)
    for terms in (LOWER_TERMS, UPPER_TERMS)
    for relation, by_gender in terms.items()
    for term in by_gender.values()
}
_QUESTION = re.compile(r"Which of (\w+(?:, \w+)*),? or (\w+) is an ancestor of (\w+)\?")


def fact(lower: str, relation: Relation, upper: str, genders: Mapping[str, Gender], *, names_upper: bool) -> Fact:
    """A link, told from either side: with a term that names its upper end, or its lower."""
    if names_upper:
        return lower, UPPER_TERMS[relation][genders[upper]], upper
    return upper, LOWER_TERMS[relation][genders[lower]], lower


def sentence(fact: Fact, given: Given) -> str:
    """One fact in the wording that a sample's `given` names, without a full stop."""
    return sentences([fact], given).removesuffix(".")


def sentences(facts: Iterable[Fact], given: Given) -> str:
    form = _FORMS[given.get("wording", "plain")].format
    return " ".join([form(*fact) for fact in facts])


def question(asked: str, options: Sequence[str]) -> str:
    return f"Which of {', '.join(options[:-1])} or {options[-1]} is an ancestor of {asked}?"


def parse_question(text: str) -> tuple[str, list[str]] | None:
    """The one asked about, and the options."""
    found = _QUESTION.search(text)
    return (found[3], [*found[1].split(", "), found[2]]) if found else None
