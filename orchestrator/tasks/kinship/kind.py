"""Kin terms as a kind of answer."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from orchestrator.errors import suggestion
from orchestrator.model.kind import NO_ANSWER, Comparison, Equivalents, Kind, Reading, Target, WorkedExample
from orchestrator.model.sample import Dataset, Sample, pair_in
from orchestrator.model.twins import UNKNOWN
from orchestrator.reading import prose
from orchestrator.tasks.kinship import solver, terms
from orchestrator.tasks.kinship.claims import EITHER
from orchestrator.tasks.kinship.drawing import draw_family
from orchestrator.tasks.kinship.guessing import guesses
from orchestrator.tasks.kinship.mentions import Vocabulary, covers, letters_of, split_tie, turned_round
from orchestrator.tasks.kinship.mistakes import KIN_MISTAKES
from orchestrator.tasks.kinship.replies import read_kinship
from orchestrator.tasks.kinship.rows import KinRows
from orchestrator.tasks.kinship.steps import KIN_REASONING
from orchestrator.tasks.kinship.ties import leaves_open
from orchestrator.tasks.kinship.twins import FAMILIES
from orchestrator.tasks.kinship.working import working
from orchestrator.tasks.twinning.abstaining import with_abstaining

_EVERYDAY_TERMS = frozenset(terms.EVERYDAY)
_ECHOED_LABEL_NOTE = re.compile(r"The relation is one of: [a-z-]++, .*")


def _offered_relations(dataset: Dataset) -> tuple[str, ...]:
    """The usual relations, then the data set's others, sorted so that their order says nothing about its rows."""
    if dataset.open_labels:
        return ()
    others = {label for label in dataset.labels if terms.canonical(label)}.difference(terms.ALLOWED)
    abstention = [UNKNOWN] if UNKNOWN in dataset.labels else []
    return (*terms.ALLOWED, *sorted(others), *abstention)


def _label_note(relations: Sequence[str]) -> str:
    if relations:
        return f"The relation is one of: {', '.join(relations)}."
    return (
        "Use the exact English kinship term, however distant. Repeat great- once for each further generation, "
        "and give a cousin's degree and, where the generations differ, how many times removed."
    )


def _check(sample: Sample) -> Sample:
    found = solver.check(sample.facts, sample.query, sample.expected, sample.genders)
    return replace(sample, verdict=found.verdict, possible=found.possible, chain=found.chain, proof=found.proof)


def _near_miss(label: str) -> str:
    advice = suggestion(label, terms.EVERYDAY)
    if terms.canonical(label) or not advice:
        return ""
    return f"'{label}' is no kin term, so it applies to text answers alone.{advice}"


class _SweepWords(NamedTuple):
    """What a sweep's `equivalents` add."""

    vocabulary: Vocabulary
    letters_by_term: dict[str, set[str]]


def _as_read(word: str) -> str:
    return prose.lowered(prose.plain(word)).strip(" .()")


@lru_cache(maxsize=32)
def _sweep_words(equivalents: Equivalents) -> _SweepWords:
    letters_by_term: dict[str, set[str]] = {}
    term_of_word: dict[str, str] = {}
    for label, words in equivalents:
        term = terms.canonical(label)
        if term is None:
            continue
        for word in filter(None, map(_as_read, words)):
            letters_by_term.setdefault(term, set()).add(letters_of(word))
            term_of_word.setdefault(word, term)
    return _SweepWords(Vocabulary(term_of_word), letters_by_term)


def _shortcut(text: str, target: Target) -> str | None:
    query = pair_in(target.given)
    if query is None:
        return None
    term = text.removeprefix(f"{query[1]} is {query[0]}'s ")
    return term if term in _EVERYDAY_TERMS else None


def _read(text: str, target: Target) -> Reading:
    # "Aunt or uncle" is a hedge, unless the label leaves the gender open too.
    if terms.gender_of(_term_of(target)) is None:
        text = terms.with_neutral_terms(text)
    reading = read_kinship(text, pair_in(target.given), _sweep_words(target.equivalents).vocabulary)
    if reading.answer and EITHER in reading.words and not leaves_open(target.given, split_tie(reading.answer)[0]):
        return NO_ANSWER
    return reading


def _compare(said: str, reading: Reading, target: Target) -> Comparison:
    """Compare what the reply makes b to a with the label. A reversed reply is turned round first."""
    expected = _term_of(target)
    if reading.reversed:
        turned = turned_round(said, like=expected)
        # "a is b's niece" is wrong of a man, whatever it makes b.
        gender_of_a = target.given.get("gender_of_a")
        if turned is None or (gender_of_a and terms.gender_of(split_tie(said)[1]) not in (None, gender_of_a)):
            return Comparison(said, same=False)
        said = turned
    if said == expected:
        return Comparison(target.expected if "-or-" in target.expected else said, same=True)
    added_words = _sweep_words(target.equivalents).letters_by_term.get(expected, ())
    is_added = not reading.reversed and letters_of(reading.words) in added_words
    tie, untied = split_tie(said)
    term = untied if leaves_open(target.given, tie) else said
    is_equivalent = is_added or term == expected or covers(term, expected) or covers(expected, term)
    return Comparison(said, same=False, equivalent=is_equivalent)


def _term_of(target: Target) -> str:
    label = target.expected
    if label in _EVERYDAY_TERMS:
        return label
    term = terms.canonical(terms.with_neutral_terms(label))
    if term:
        return term
    mentions = _sweep_words(target.equivalents).vocabulary.mark(label.lower())[1]
    return mentions[0].term if len(mentions) == 1 else label


_KIN_TERMS = Kind(
    name="kinship",
    task="Read the story and work out how the two people in the question are related. "
    "The story may not say it outright.",
    reply_format='one sentence in the form "Person1 is Person2\'s relation"',
    example=WorkedExample(
        story="Corwen repaired a kite with his sister Maribeth. Maribeth later phoned her daughter Tilda.",
        question="How is Tilda related to Corwen?",
        query=("Corwen", "Tilda"),
        expected="niece",
        statement="Tilda is Corwen's niece",
        reasoning="Maribeth is Corwen's sister. Tilda is Maribeth's daughter. A sister's daughter is a niece.",
        program="""\
# From Corwen to Tilda: Maribeth is Corwen's sister, and Tilda is Maribeth's daughter.
steps = ["sister", "daughter"]
combine = {("sister", "daughter"): "niece"}
relation = steps[0]
for step in steps[1:]:
    relation = combine[(relation, step)]
answer = f"Tilda is Corwen's {relation}\"""",
    ),
    offered_labels=_offered_relations,
    label_note=_label_note,
    parse_label=terms.canonical,
    closed=True,
    check=_check,
    near_miss=_near_miss,
    precedence=40,
    row_reader=KinRows,
    shortcut=_shortcut,
    clean=lambda text: prose.plain(_ECHOED_LABEL_NOTE.sub("", text)),
    read=_read,
    compare=_compare,
    working=working,
    twins=FAMILIES.twins,
    guesses=guesses,
    mistakes=KIN_MISTAKES,
    reasoning=KIN_REASONING,
    drawing=draw_family,
)
KINSHIP = with_abstaining(_KIN_TERMS)
