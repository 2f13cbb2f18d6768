"""Free text: the kind of any answer that no other kind claims."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from orchestrator.model.kind import NO_ANSWER, Comparison, Equivalents, Kind, Reading, Target, WorkedExample
from orchestrator.model.question_rows import AnswerColumn, Problem, QuestionRow, RowReader
from orchestrator.reading import numbers, phrases, prose, quantities, symbols
from orchestrator.reading.number_labels import canonical_number
from orchestrator.reading.number_words import with_digits

_LIST_OF_WORDS = re.compile(r"[^\W\d]{1,40}(?:, ?[^\W\d]{1,40}){1,30}")
# One question about several things. "Who won and who lost?" is two.
_ASKS_FOR_A_SET = re.compile(
    r"(?:^|[.?!] )(?:(?:what|which|who) (?:are|were)|(?:what|which) (?:\w+ ){0,2}(?:\w+[^s\W]s|people|children)\b|"
    r"what (?:is|was|does|did) \w+ (?:carry|hold|have|own|buy|wear)|(?:name|list) (?:all|both|every|the))"
    r"(?:(?!\b(?:and|who|what|which)\b)[^.?!])*[.?!]?$",
    re.IGNORECASE,
)
_ASKS_FOR_AN_ORDER = re.compile(
    r"\b(?:sort|order|sequen|rank|arrang|path|route|alphabet|chronolog|revers|respectively|steps|moves|first|last|"
    r"next|then who|queue|left to|right to|top to|\w+est to)",
    re.IGNORECASE,
)
_SAME_AS = {"none": ("nothing", "0", "zero", "no objects", "zero objects"), "nothing": ("none",)}
_NO_NUMBER = ("none", "unanswerable", "unknown", "undetermined")
_MOVES = frozenset(("left", "right", "up", "down", "north", "south", "east", "west", "forward", "back"))
_PLACE = re.compile(r"^(?:in|at) the ")
_GUESSES_ANYWAY = re.compile(r"\b(?:but|or|maybe|guess)\b")
_MAX_COUNT_CHARACTERS = 40


def _row_reader(column: AnswerColumn) -> RowReader:
    @cache
    def has_numbers() -> bool:
        return any(map(canonical_number, column.answers))

    def read(entry: QuestionRow) -> Problem:
        given = entry.accepting(str) or {}
        if _is_a_set(entry):
            given["unordered"] = True
        if entry.answer.lower() in _NO_NUMBER and has_numbers():  # such a file would write 0 for none at all
            given["unanswerable"] = True
        return Problem(entry.story, entry.question, entry.answer, entry.answer, given=given or None)

    return read


def _is_a_set(entry: QuestionRow) -> bool:
    """Whether the answer is a list in any order, as bAbI's "apple,milk" is for "What is Mary carrying?"."""
    if not _LIST_OF_WORDS.fullmatch(entry.answer) or not _ASKS_FOR_A_SET.search(entry.question):
        return False
    items = [item.strip() for item in entry.answer.lower().split(",")]
    if len(set(items)) < len(items) or _MOVES.issuperset(items):
        return False
    return not _ASKS_FOR_AN_ORDER.search(entry.question) and not _ASKS_FOR_AN_ORDER.search(entry.story)


class _Label(NamedTuple):
    text: str
    key: str  # the form in which it is compared
    key_of: phrases.Key | None  # gives that form of a reply. None for a label of symbols.
    alike: tuple[str, ...] = ()  # the keys of other ways to say it


@lru_cache(maxsize=1024)
def _label(text: str, unordered: bool) -> _Label:
    if symbols.is_symbolic(text):
        return _Label(text, symbols.label_key(text), None)
    if unordered:
        return _Label(text, phrases.label_key(text, phrases.as_a_set), phrases.as_a_set)
    if phrases.is_a_list_of_roles(text):
        return _Label(text, phrases.label_key(text, phrases.as_roles), phrases.as_roles)
    if _LIST_OF_WORDS.fullmatch(text):
        return _Label(text, phrases.label_key(text, phrases.as_a_list), phrases.as_a_list)
    key = phrases.label_key(text)
    alike = {*_SAME_AS.get(key, ()), _PLACE.sub("", key), phrases.on_a_24_hour_clock(key)}
    if len(key) <= _MAX_COUNT_CHARACTERS:
        alike.add(with_digits(key))
    return _Label(text, key, phrases.normalised, tuple(alike - {key}))


@lru_cache(maxsize=32)
def _words_by_label(equivalents: Equivalents) -> dict[str, list[str]]:
    by_label: dict[str, list[str]] = {}
    for label, words in equivalents:
        by_label.setdefault(_label(label, False).key, []).extend(filter(str.strip, words))
    return by_label


def _ways_to_say(text: str, target: Target) -> list[_Label]:
    """The label, then what the sweep adds to it."""
    unordered = "unordered" in target.given
    added: list[str] = []
    if target.equivalents:
        added = _words_by_label(target.equivalents).get(_label(text, False).key, [])
    labels = [_label(each, unordered) for each in (text, *added)]
    if "unanswerable" in target.given:
        labels[0] = labels[0]._replace(alike=_NO_NUMBER)
    return labels


def _shortcut(text: str, target: Target) -> str | None:
    if text == target.expected:
        return _label(text, "unordered" in target.given).key
    return phrases.lone_word(text)


def _read(text: str, target: Target) -> Reading:
    """The first reading that is right, or else the first that was tried."""
    right = (target.expected, *target.given.get("accepted", ()))
    labels = [label for each in right for label in _ways_to_say(each, target)]
    keys = {key for label in labels for key in (label.key, *label.alike)}
    first = None
    for reading in _readings(text, labels):
        if reading.answer in keys:
            return reading
        first = first or reading
    if "unanswerable" in target.given and _finds_no_answer(text):
        return Reading(labels[0].key, loose=True)
    return first or NO_ANSWER


def _readings(text: str, labels: list[_Label]) -> Iterator[Reading]:
    symbolic = tuple(label.text for label in labels if label.key_of is None)
    if symbolic:
        yield symbols.read_symbols(text, symbolic)
    text = prose.undecorated(text)
    for key_of in dict.fromkeys(label.key_of for label in labels if label.key_of):
        keys = {key for label in labels if label.key_of is key_of for key in (label.key, *label.alike)}
        yield phrases.read_phrase(phrases.with_one_clock(text), keys, key_of)
    # The label is a count in words or has a unit, and the reply may be a sentence: "Mary is carrying two objects."
    counts = [label for label in labels if any(map(str.isdigit, (label.key, *label.alike))) and label.key_of]
    amounts = [(label, amount) for label in labels if (amount := quantities.amount_of(label.text))]
    number = numbers.read_number_reply(text) if counts or amounts else NO_ANSWER
    if number.answer is not None:
        if counts:
            yield number._replace(loose=True)
        unit = numbers.form_and_unit(number)[1]
        for label, (value, its_unit) in amounts:
            if quantities.same_value(Fraction(number.answer), value) and (unit in ("", its_unit) or not its_unit):
                yield number._replace(answer=label.key, loose=True)


def _finds_no_answer(text: str) -> bool:
    """Whether the reply concludes that the question leaves its answer open."""
    text = prose.undecorated(text)
    sentences = prose.sentences(prose.lowered(text))
    if not sentences or not prose.UNDETERMINED.search(sentences[-1]) or prose.REFUSAL.search(sentences[-1]):
        return False
    return numbers.read_number_reply(text).answer is None and not _GUESSES_ANYWAY.search(sentences[-1])


def _compare(answer: str, reading: Reading, target: Target) -> Comparison:
    labels = _ways_to_say(target.expected, target)
    if any(answer == label.key or answer in label.alike for label in labels):
        return Comparison(target.expected, same=answer == labels[0].key, equivalent=True)
    return Comparison(symbols.as_written(answer), same=False)


TEXT = Kind(
    name="text",
    task="Answer the question, using the story if there is one.",
    reply_format="the answer in as few words as possible",
    example=WorkedExample(
        story="Maribeth reached the ferry after Corwen. Tilda reached it before Corwen.",
        question="Who reached the ferry last?",
        expected="Maribeth",
        statement="Maribeth",
        reasoning="Tilda came before Corwen, and Corwen came before Maribeth.",
        program="""\
arrival = {"Corwen": 0}
arrival["Maribeth"] = arrival["Corwen"] + 1
arrival["Tilda"] = arrival["Corwen"] - 1
answer = max(arrival, key=arrival.get)""",
    ),
    takes_any_label=True,
    precedence=100,
    row_reader=_row_reader,
    shortcut=_shortcut,
    clean=prose.unwrapped,
    read=_read,
    compare=_compare,
)
