"""Who a question or an answer is about, read from its wording."""

import re

from orchestrator.errors import suggestion
from orchestrator.model.sample import Query
from orchestrator.tasks.kinship.terms import EVERYDAY

_MAX_CHARACTERS = 600  # no question about two names is longer, and the patterns below stay quick
_MAX_WORDS = 17  # the longest that a pattern in _QUESTIONS can match, and the word before it
_WORD = r"(?:[^\s'’,:;?!]|['’](?!s\b))+"
_A, _B = (rf"(?P<{group}>{_WORD}(?: {_WORD}){{0,3}}?)" for group in "ab")
_RELATION = r"(?:family |kinship )?relation(?:ship)?"
_QUESTIONS = tuple(
    re.compile(rf"(?:^|(?<=[.,:!?] )){pattern} ?[?.]?$", re.IGNORECASE)
    for pattern in (
        rf"how is {_B} related to {_A}",
        rf"what(?: is|['’]s) the {_RELATION} of {_B} to {_A}",
        rf"what(?: is|['’]s) {_B}['’]s? {_RELATION} (?:to|with) {_A}",
        rf"what (?:{_RELATION}|relative|kin) is {_B} (?:to|of) {_A}",
        rf"(?:what|who) is {_B} to {_A}",
        rf"{_B} is {_A}['’]s? (?:what|_+)",
    )
)
_STATEMENTS = (
    re.compile(rf"{_B} is {_A}['’]s? (?P<term>.+?)\.?"),
    re.compile(rf"{_B} is (?:the|an?) (?P<term>.+?) of {_A}\.?"),
)
_BRACKETED_NAME = re.compile(r"\[([^\[\]\n]{1,80})\]")


def ask(query: Query) -> str:
    return f"How is {query[1]} related to {query[0]}?"


def state(query: Query | None, term: str) -> str:
    return f"{query[1]} is {query[0]}'s {term}" if query else term


def asked_about(question: str) -> Query | None:
    """The two people of a question. None where it leaves the direction open: "How are Ann and Bob related?"."""
    ending = " ".join(question[-_MAX_CHARACTERS:].rsplit(maxsplit=_MAX_WORDS)[-_MAX_WORDS:])
    for pattern in _QUESTIONS:
        query = _names(pattern.search(ending))
        if query:
            return query
    return None


def asked_before_an_instruction(question: str) -> Query | None:
    """The people of the last question, where more follows it: "Who is Ann to Bob? Give one word."."""
    asked, mark, instruction = question.rpartition("?")
    if not mark or len(instruction) > _MAX_CHARACTERS:
        return None
    return asked_about(asked + mark)


def stated(truth: str) -> tuple[Query, str] | None:
    """The people and the term of a sentence such as "Ann is Bob's aunt"."""
    if len(truth) > _MAX_CHARACTERS or "is" not in truth:
        return None
    for pattern in _STATEMENTS:
        match = pattern.fullmatch(" ".join(truth.split()))
        query = _names(match)
        if match and query:
            return query, match["term"]
    return None


def without_brackets(text: str) -> str:
    return _BRACKETED_NAME.sub(r"\1", text) if "[" in text else text


def not_a_term(text: str) -> str:
    advice = suggestion(text[:80].lower(), EVERYDAY) or " Use one such as mother, nephew or son-in-law."
    return f"{text[:80]!r} is not a kin term.{advice}"


def _names(match: re.Match[str] | None) -> Query | None:
    if match is None:
        return None
    a, b = match["a"].rstrip("."), match["b"]
    # "the man" and "her son" describe someone; a name starts with a capital, a placeholder or a caseless letter.
    return (a, b) if a and a != b and not a[0].islower() and not b[0].islower() else None
