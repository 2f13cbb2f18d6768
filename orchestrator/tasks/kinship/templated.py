"""A templated question about a family: who is asked about, the kin term, and its proof."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from orchestrator.model.sample import Fact, Gender, Query, Sample, given_pair
from orchestrator.tasks.kinship import sentences
from orchestrator.tasks.kinship.kind import KINSHIP
from orchestrator.tasks.kinship.solver import SolverResult, check
from orchestrator.tasks.kinship.terms import canonical

Fill = Callable[[str], str]  # puts one variation's values into a template
Fillings = Callable[[str], list[str]]  # everything that a template can become


class FamilyError(ValueError):
    def __init__(self, message: str, *keys: str | int) -> None:
        """`keys` lead to the field at fault: from the context if the first is "facts", and else from the question."""
        super().__init__(message)
        self.keys = keys


class FamilyQuestion:
    """All its arguments are templates. People keep their placeholders as names, so one proof serves every filling."""

    def __init__(self, facts: Sequence[Fact], text: str, truth: str, query: Query | None) -> None:
        self._facts, self._text, self._truth, self._own_query = facts, text, truth, query
        sentence = sentences.stated(truth)
        self._stated = sentence[0] if sentence else None
        self.term = sentence[1] if sentence else truth
        self._query = query or self._stated or sentences.asked_about(text)
        in_facts = [person for a, _, b in facts for person in (a, b)]
        self.people = list(dict.fromkeys([*in_facts, *(self._query or ())]))
        self.is_sentence = self._stated is not None
        self._checks: dict[tuple[tuple[Fact, ...], str], SolverResult] = {}

    def asks_for_a_kin_term(self, fillings: Fillings) -> bool:
        """Whether the truth is a kin term. Raises FamilyError if it should be, or the facts cannot be checked."""
        odd_terms = _not_terms(fillings(self.term))
        if odd_terms and (self._own_query or (self._facts and self._query)):
            raise FamilyError(sentences.not_a_term(odd_terms[0]), "truth")
        if not odd_terms:
            self._require_agreement()
        for index, (_, term, _) in enumerate(self._facts):
            for odd in _not_terms(fillings(term)):
                raise FamilyError(sentences.not_a_term(odd), "facts", index)
        if odd_terms:
            return False
        if self._facts and self._query is None:
            raise FamilyError("The facts cannot be checked without knowing who is asked about. Add `query: [a, b]`.")
        if self._facts and self._query and self._query[0] == self._query[1]:
            raise FamilyError("The query names one person twice. Name two different people.", "query")
        return True

    def labels(self, fillings: Fillings) -> set[str]:
        return set(map(_term, fillings(self.term)))

    def answered(self, sample: Sample, fill: Fill, genders: Mapping[str, Gender]) -> Sample:
        """`sample` with its answer. `genders` are by placeholder."""
        expected = _term(fill(self.term))
        query = (fill(self._query[0]), fill(self._query[1])) if self._query else None
        facts = tuple((a, _term(fill(term)), b) for a, term, b in self._facts)
        named_genders = {fill(person): gender for person, gender in genders.items()}
        checked = self._check(facts, expected, genders)
        return replace(
            sample,
            kind=KINSHIP.name,
            expected=expected,
            truth=sentences.state(query, expected),
            query=query,
            facts=_named(facts, fill),
            genders=named_genders,
            given=given_pair(query, named_genders),
            verdict=checked.verdict,
            possible=checked.possible,
            chain=_named(checked.chain, fill),
            proof=fill(checked.proof),
        )

    def _require_agreement(self) -> None:
        asked = self._own_query or sentences.asked_about(self._text)
        if not self._stated or not asked or asked == self._stated:
            return
        if self._own_query or asked == self._stated[::-1]:
            message = f'The question asks what {asked[1]} is to {asked[0]}, but the truth says "{self._truth}".'
            raise FamilyError(f"{message} Make them agree.", "truth")

    def _check(self, facts: tuple[Fact, ...], label: str, genders: Mapping[str, Gender]) -> SolverResult:
        if not facts or self._query is None:
            return SolverResult("unchecked")
        if (facts, label) not in self._checks:
            self._checks[facts, label] = check(facts, self._query, label, genders)
        return self._checks[facts, label]


def _not_terms(texts: Iterable[str]) -> list[str]:
    return [text for text in texts if canonical(text) is None]


def _term(text: str) -> str:
    return canonical(text) or text


def _named(facts: Iterable[Fact], fill: Fill) -> tuple[Fact, ...]:
    return tuple((fill(a), term, fill(b)) for a, term, b in facts)
