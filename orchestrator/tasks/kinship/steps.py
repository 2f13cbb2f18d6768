"""Checks each claim of a chain of thought with the solver."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from orchestrator.model.sample import Fact, Sample
from orchestrator.model.steps import Reasoning, Status, Step
from orchestrator.tasks.kinship.assertions import Assertion, Assertions
from orchestrator.tasks.kinship.relations import RelationFinder, is_among
from orchestrator.tasks.kinship.sentences import state
from orchestrator.tasks.kinship.terms import Kin, meaning, spell

MISREAD, COMBINED = "misread", "combined"

_FEWEST_SPACES = 7  # no shorter reply holds two claims


class _Checker:
    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._finder = RelationFinder(sample)
        self._judged: dict[Fact, Step] = {}  # a long reply makes the same claims many times

    def __call__(self, text: str, answer: str | None = None) -> list[Step]:
        """The reply's steps. None are given for a bare answer, or where the story and its facts disagree."""
        if text.count(" ") + text.count("\n") < _FEWEST_SPACES:
            return []
        asserted = self._assertions.in_reply(text)
        steps = list(_not_withdrawn(asserted, list(map(self._step, asserted))))
        if all(step.is_answer for step in steps) or self._story_disagrees:
            return []
        return steps

    @cached_property
    def _assertions(self) -> Assertions:
        return Assertions(self._finder.generations)

    @cached_property
    def _story_disagrees(self) -> bool:
        """Whether the story contradicts its facts, as some of CLUTRR's do. A reply may then just repeat it."""
        linked = {frozenset(fact[::2]) for fact in self._sample.facts}
        told = self._assertions.in_story(self._sample.story)
        hinted = self._assertions.hinted_in_story(self._sample.story)
        told += [fact for fact in hinted if frozenset(fact[::2]) in linked]
        return any(self._status(fact) == "contradicted" for fact in told if fact not in self._sample.facts)

    def _step(self, assertion: Assertion) -> Step:
        if assertion.fact not in self._judged:
            self._judged[assertion.fact] = self._judge(assertion.fact)
        return self._judged[assertion.fact]._replace(start=assertion.start, end=assertion.end)

    def _judge(self, fact: Fact) -> Step:
        a, term, b = fact
        status = self._status(fact)
        step = Step(
            state((a, b), term),
            status,
            span=self._finder.facts_between(a, b),
            is_answer={a, b} == set(self._sample.query or ()),
            fact=fact,
        )
        if status != "contradicted":
            return step
        return step._replace(cause=MISREAD if step.span == 1 else COMBINED, instead=self._truth(a, b))

    def _status(self, fact: Fact) -> Status:
        a, term, b = fact
        if fact in self._sample.facts:
            return "stated"
        said, readings = meaning(term), self._finder.readings(a, b)
        if said is None or not readings:
            return "undetermined"
        if all(is_among(said, relations) for relations in readings):
            return "follows"
        if any(_is_loosely_among(said, relations) for relations in readings):
            return "undetermined"
        # People stretch "aunt" or "sister-in-law" to a relative by two marriages, whom no term names.
        is_unnamed = not all(readings)
        if is_unnamed and said.up - said.down == self._finder.generations[b] - self._finder.generations[a]:
            return "undetermined"
        return "contradicted"

    def _truth(self, a: str, b: str) -> str:
        terms = sorted({spell(kin) for relations in self._finder.readings(a, b) for kin in relations})
        if not terms:
            return f"No kin term says what {b} is to {a}."
        return f"{state((a, b), ' or '.join(terms))}."


def _is_loosely_among(said: Kin, relations: set[Kin]) -> bool:
    """Whether it fits in everyday use: "cousin" of any cousin, or "uncle-in-law" of an uncle by marriage."""
    if said == Kin(2, 2):
        return any(min(kin.up, kin.down) > 1 for kin in relations)
    if min(said.up, said.down) == 1 and said.up != said.down:
        return any(is_among(said._replace(in_law=in_law), relations) for in_law in (False, True))
    return is_among(said, relations)


def _not_withdrawn(asserted: Sequence[Assertion], steps: Sequence[Step]) -> Iterator[Step]:
    """A false step is withdrawn if it is doubted at once, is denied, or is put otherwise after a later doubt.

    The false steps between it and that doubt go with it.
    """
    last_word = {frozenset(assertion.fact[::2]): assertion for assertion in asserted}
    withdrawn_until = -1
    for assertion, step in zip(asserted, steps, strict=True):
        if step.status == "contradicted":
            doubted_at, last = assertion.doubted_at, last_word[frozenset(assertion.fact[::2])]
            if doubted_at is not None and last.start >= doubted_at and last.fact != step.fact:
                withdrawn_until = doubted_at
            is_upheld = last.start > step.start and last.fact == step.fact
            is_doubted = assertion.doubted_at_once and not is_upheld
            if is_doubted or assertion.denied_later or step.start < withdrawn_until:
                continue
        yield step


KIN_REASONING = Reasoning(
    step='A step is a claim such as "Ann is Bob\'s aunt", and is false if no family that fits the story allows it.',
    causes={MISREAD: "misread a fact", COMBINED: "combine facts wrongly"},
    checker=lambda sample: _Checker(sample) if sample.facts else None,
)
