"""One question of one context, checked and ready to be filled."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from orchestrator.datasets import wording
from orchestrator.datasets.kinship.solver import Check, check
from orchestrator.datasets.kinship.terms import canonical
from orchestrator.datasets.numbers import canonical_number
from orchestrator.datasets.sample import AnswerKind, Fact, Sample
from orchestrator.datasets.selection import NameSet
from orchestrator.datasets.templates import variables
from orchestrator.datasets.templates.fillings import Filling, Slots, fillings, renamed
from orchestrator.datasets.templates.model import Context
from orchestrator.datasets.templates.placeholders import fill, list_name, placeholders
from orchestrator.errors import InputError, suggestion


class TemplateError(InputError):
    def __init__(self, context: Context, message: str, keys: tuple[str | int, ...]) -> None:
        """`keys` lead from the context to the field at fault."""
        super().__init__(f"Context '{context.id}': {message}")
        self.keys = keys


class Item:
    def __init__(self, context: Context, index: int, defaults: variables.Lists) -> None:
        self.context = context
        self.position = index
        self.id = f"{context.id}:{context.question_ids()[index]}"
        self.own_names: NameSet = "wildcard" if context.wildcard else "common"
        self._question = question = context.questions[index]
        self._keys = ("questions", index)
        self._lists = variables.lists_for(context, question, defaults)
        self._shown = _all_placeholders([context.text, question.text])
        self._fields = self._find_placeholders()
        self._list_of = {name: list_name(name, self._lists) for name in self._fields}
        self._names = [name for name, of in self._list_of.items() if variables.swaps_with_name_set(of, context)]
        self.has_names = any(name in self._shown for name in self._names)
        sentence = wording.stated(question.truth)
        self._query = question.query or (sentence[0] if sentence else wording.asked_about(question.text))
        self._people = list(dict.fromkeys([*(p for a, _, b in context.facts for p in (a, b)), *(self._query or ())]))
        self._slots: dict[NameSet, Slots] = {}
        self._checks: dict[tuple[tuple[Fact, ...], str], Check] = {}
        self.capacity = self.slots(self.own_names).capacity()
        self._answer, self.kind = self._read_truth(sentence)
        self.is_text_sentence = self.kind == "text" and sentence is not None
        self._check_facts()
        self._genders = {
            person: gender
            for person in [*self._people, *(f"{{{name}}}" for name in self._shown if self.kind == "kinship")]
            for name in placeholders(person)
            if (gender := variables.gender_of_list(self._list_of[name]))
        }
        terms = [self._answer, *(term for _, term, _ in context.facts)]
        self.verdict_varies = self.kind == "kinship" and bool(context.facts and _all_placeholders(terms))

    def labels(self) -> set[str]:
        return {_term(option) for option in self._options(self._answer)} if self.kind == "kinship" else set()

    def unseen_placeholders(self) -> list[str]:
        """Those of the answer that neither the story nor the question shows."""
        return [name for name in placeholders(self._answer) if name not in self._shown]

    def slots(self, name_set: NameSet) -> Slots:
        if name_set not in self._slots:
            lists = {
                name: variables.in_name_set(of, name_set) if name in self._names else of
                for name, of in self._list_of.items()
            }
            self._slots[name_set] = Slots(lists, self._values(lists), tuple(self._shown))
        return self._slots[name_set]

    def samples(self, seed: int, name_set: NameSet) -> Iterator[Sample]:
        """Every variation in turn, up to `capacity`."""
        drawn = fillings(self.slots(self.own_names), seed, self.context.id)
        if name_set != self.own_names:
            drawn = renamed(drawn, self.slots(name_set), self._names, seed, self.context.id)
        for variation, filling in enumerate(drawn, 1):
            yield self.sample(filling, variation, name_set)

    def sample(self, filling: Filling, variation: int, name_set: NameSet) -> Sample:
        pair_id = f"{self.id}:{variation}"
        expected = fill(self._answer, filling)
        facts: tuple[Fact, ...] = ()
        query, checked = None, None
        if self.kind == "kinship":
            expected = _term(expected)
            query = (fill(self._query[0], filling), fill(self._query[1], filling)) if self._query else None
            facts = tuple((a, _term(fill(term, filling)), b) for a, term, b in self.context.facts)
            checked = self._check(facts, expected)
        elif self.kind == "number":
            expected = canonical_number(expected) or expected
        return Sample(
            sample_id=f"{pair_id}:{name_set}",
            k=self.context.k,
            story=fill(self.context.text, filling),
            question=fill(self._question.text, filling),
            expected=expected,
            kind=self.kind,
            truth=wording.state(query, expected),
            query=query,
            facts=_named(facts, filling),
            genders={fill(person, filling): gender for person, gender in self._genders.items()},
            template=self.context.id,
            name_set=name_set,
            pair_id=pair_id if self.has_names else None,
            verdict=checked.verdict if checked else "unchecked",
            possible=tuple(checked.possible) if checked else (),
            chain=_named(checked.chain, filling) if checked else (),
            proof=fill(checked.proof, filling) if checked else "",
        )

    def _check(self, facts: tuple[Fact, ...], label: str) -> Check | None:
        """People keep their placeholders as names here, so that one proof serves every filling."""
        if not facts or self._query is None:
            return None
        if (facts, label) not in self._checks:
            self._checks[facts, label] = check(facts, self._query, label, self._genders)
        return self._checks[facts, label]

    def _find_placeholders(self) -> dict[str, tuple[str | int, ...]]:
        """Each placeholder, in the order of drawing, with the first field that holds it."""
        question = self._question
        fields: list[tuple[tuple[str | int, ...], Sequence[str]]] = [
            (("text",), [self.context.text]),
            ((*self._keys, "text"), [question.text]),
            *((("facts", index), fact) for index, fact in enumerate(self.context.facts)),
            ((*self._keys, "truth"), [question.truth]),
            ((*self._keys, "query"), question.query or ()),
        ]
        found: dict[str, tuple[str | int, ...]] = {}
        for keys, templates in fields:
            # Sorted, so that moving a sentence changes no value.
            for name in sorted(_all_placeholders(templates)):
                found.setdefault(name, keys)
        return found

    def _values(self, lists: dict[str, str]) -> dict[str, Sequence[str]]:
        for placeholder, name in lists.items():
            if name not in self._lists:
                advice = suggestion(name, self._lists) or " Add one under `variables`, or write {{ for a brace."
                message = f"The placeholder {{{placeholder}}} is unknown: no list is named '{name}'.{advice}"
                raise TemplateError(self.context, message, self._fields[placeholder])
        values: dict[str, Sequence[str]] = {name: tuple(dict.fromkeys(self._lists[name])) for name in lists.values()}
        # Different people need different names, so a name in two of their lists is left to the shorter list.
        of_people = {lists[name] for name in _all_placeholders(self._people)}
        of_people.update(name for name in values if variables.gender_of_list(name))
        taken = set(self._people)
        for name in sorted(of_people, key=lambda each: (len(values[each]), each)):
            values[name] = tuple(value for value in values[name] if value not in taken)
            taken.update(values[name])
        for name, needed in Counter(lists.values()).items():
            if len(values[name]) < needed:
                users = [placeholder for placeholder in lists if lists[placeholder] == name]
                shared = " that no one else may bear" if len(values[name]) < len(set(self._lists[name])) else ""
                message = (
                    f"The list '{name}' is too short: {', '.join(f'{{{user}}}' for user in users)} must differ, "
                    f"but it has {len(values[name])} distinct value(s){shared}. Add more."
                )
                raise TemplateError(self.context, message, self._fields[users[-1]])
        return values

    def _options(self, template: str) -> list[str]:
        """Everything that `template` can become. With several placeholders, each value of each is tried once."""
        slots = self.slots(self.own_names)
        values = {name: slots.values[slots.lists[name]] for name in placeholders(template)}
        first = {name: options[0] for name, options in values.items()}
        options = [fill(template, first | {name: value}) for name in values for value in values[name]]
        return options or [fill(template, {})]

    def _read_truth(self, sentence: tuple[wording.Query, str] | None) -> tuple[str, AnswerKind]:
        truth, keys = self._question.truth, (*self._keys, "truth")
        answer = sentence[1] if sentence else truth
        odd = [option for option in self._options(answer) if canonical(option) is None]
        if not odd:
            asked = self._question.query or wording.asked_about(self._question.text)
            if sentence and asked and asked != sentence[0] and (self._question.query or asked == sentence[0][::-1]):
                message = f'The question asks what {asked[1]} is to {asked[0]}, but the truth says "{truth}".'
                raise TemplateError(self.context, f"{message} Make them agree.", keys)
            return answer, "kinship"
        if self._question.query or (self.context.facts and self._query):
            raise TemplateError(self.context, wording.not_a_term(odd[0]), keys)
        is_number = all(canonical_number(option) for option in self._options(truth))
        return truth, "number" if is_number else "text"

    def _check_facts(self) -> None:
        for index, (_, term, _) in enumerate(self.context.facts):
            if odd := [option for option in self._options(term) if canonical(option) is None]:
                raise TemplateError(self.context, wording.not_a_term(odd[0]), ("facts", index))
        if self.kind != "kinship" or not self.context.facts:
            return
        if self._query is None:
            message = "The facts cannot be checked without knowing who is asked about. Add `query: [a, b]`."
            raise TemplateError(self.context, message, self._keys)
        if self._query[0] == self._query[1]:
            raise TemplateError(self.context, "The query names one person twice.", (*self._keys, "query"))


def items_of(context: Context, defaults: variables.Lists) -> list[Item]:
    return [Item(context, index, defaults) for index in range(len(context.questions))]


def _all_placeholders(templates: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for template in templates for name in placeholders(template)))


def _named(facts: Iterable[Fact], filling: Filling) -> tuple[Fact, ...]:
    return tuple((fill(a, filling), term, fill(b, filling)) for a, term, b in facts)


def _term(text: str) -> str:
    return canonical(text) or text
