"""One question of one context, checked and ready to be filled."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from orchestrator.datasets.templates import variables
from orchestrator.datasets.templates.answers import LabelQuestion
from orchestrator.datasets.templates.fillings import Filling, Slots, fillings, renamed
from orchestrator.datasets.templates.model import Context
from orchestrator.datasets.templates.placeholders import fill, list_name, placeholders
from orchestrator.errors import InputError, suggestion
from orchestrator.model.options import NameSet
from orchestrator.model.sample import Gender, Sample
from orchestrator.tasks.kinship.templated import FamilyError, FamilyQuestion
from orchestrator.units import counted


class TemplateError(InputError):
    def __init__(self, context: Context, message: str, keys: tuple[str | int, ...]) -> None:
        """`keys` lead from the context to the field at fault."""
        super().__init__(f"Context '{context.id}': {message}")
        self.fault = message  # for a reader who knows which context is meant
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
        family = FamilyQuestion(context.facts, question.text, question.truth, question.query)
        self._people = family.people
        self._slots: dict[NameSet, Slots] = {}
        self.capacity = self.slots(self.own_names).capacity()
        self._answer = self._answer_of(family)
        is_family = self._answer is family
        self.is_text_sentence = family.is_sentence and not is_family
        shown_people = [f"{{{name}}}" for name in self._shown] if is_family else []
        self._genders = self._genders_of([*self._people, *shown_people])
        terms = [self._answer.term, *(term for _, term, _ in context.facts)]
        self.verdict_varies = is_family and bool(context.facts and _all_placeholders(terms))

    def labels(self) -> set[str]:
        return self._answer.labels(self._options)

    def unseen_placeholders(self) -> list[str]:
        """The answer's placeholders that neither the story nor the question shows."""
        return [name for name in placeholders(self._answer.term) if name not in self._shown]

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
        unanswered = Sample(
            sample_id=f"{pair_id}:{name_set}",
            k=self.context.k,
            story=fill(self.context.text, filling),
            question=fill(self._question.text, filling),
            expected="",
            kind="",
            truth="",
            template=self.context.id,
            name_set=name_set,
            pair_id=pair_id if self.has_names else None,
        )
        return self._answer.answered(unanswered, partial(fill, values=filling), self._genders)

    def _answer_of(self, family: FamilyQuestion) -> FamilyQuestion | LabelQuestion:
        try:
            if family.asks_for_a_kin_term(self._options):
                return family
        except FamilyError as error:
            keys = error.keys if error.keys[:1] == ("facts",) else (*self._keys, *error.keys)
            raise TemplateError(self.context, str(error), keys) from None
        return LabelQuestion(self._question.truth, self._options)

    def _genders_of(self, people: Iterable[str]) -> dict[str, Gender]:
        """The gender of each person who is drawn from a list of one gender."""
        genders = {}
        for person in people:
            for name in placeholders(person):
                if gender := variables.gender_of_list(self._list_of[name]):
                    genders[person] = gender
        return genders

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
                available = counted(len(values[name]), "distinct value")
                if len(values[name]) < len(set(self._lists[name])):
                    available += " that no other person in the story may have"
                message = (
                    f"The list '{name}' is too short: {', '.join(f'{{{user}}}' for user in users)} must differ, "
                    f"but it has {available}. Add more."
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


def items_of(context: Context, defaults: variables.Lists) -> list[Item]:
    return [Item(context, index, defaults) for index in range(len(context.questions))]


def _all_placeholders(templates: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for template in templates for name in placeholders(template)))
