"""Which list of values each placeholder draws from."""

from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from orchestrator.datasets.templates.model import Context, Question, Variables
from orchestrator.datasets.templates.placeholders import list_name, placeholders
from orchestrator.files.documents import parse_yaml
from orchestrator.model.options import NameSet
from orchestrator.model.sample import Gender
from orchestrator.tasks.generating.words import VARIABLES_FILE

Lists = Mapping[str, Sequence[str]]

WILDCARD = "wildcard_"
NAME_LISTS: dict[str, Gender] = {"male_name": "male", "female_name": "female"}


@cache
def shipped_variables() -> Lists:
    lists = parse_yaml(VARIABLES_FILE.read_text(encoding="utf-8"), str(VARIABLES_FILE), all_text=True).data
    return {name: tuple(values) for name, values in lists.items()}


def lists_for(context: Context, question: Question, defaults: Lists) -> Lists:
    """The lists that a question draws from. Its own override its context's, and those the defaults."""
    own = [question.variables, context.variables]
    if context.wildcard:
        own = [_as_wildcard(variables) for variables in own]
    return ChainMap(*own, defaults)  # type: ignore[arg-type]  # it is only read


def gender_of_list(name: str) -> Gender | None:
    return NAME_LISTS.get(name.removeprefix(WILDCARD))


def swaps_with_name_set(name: str, context: Context) -> bool:
    return name in NAME_LISTS or (context.wildcard and gender_of_list(name) is not None)


def in_name_set(name: str, name_set: NameSet) -> str:
    common = name.removeprefix(WILDCARD)
    return WILDCARD + common if name_set == "wildcard" else common


def with_shared(context: Context, shared: Lists) -> Context:
    """`context`, holding as its own those of the `shared` lists that it draws from and does not override."""
    if not shared:
        return context
    known = {*shared, *context.variables, *(name for question in context.questions for name in question.variables)}
    used = {list_name(name, known) for template in _templates(context) for name in placeholders(template)}
    used |= {in_name_set(name, each) for name in used if gender_of_list(name) for each in ("common", "wildcard")}
    own = _as_wildcard(context.variables) if context.wildcard else context.variables
    taken = {name: list(values) for name, values in shared.items() if name in used and name not in own}
    if context.wildcard:
        # Alone, a list of common names would pass for this context's wildcard names.
        taken = {name: values for name, values in taken.items() if name not in NAME_LISTS or WILDCARD + name in taken}
    return context.model_copy(update={"variables": {**taken, **context.variables}})


def _as_wildcard(variables: Variables) -> Variables:
    """A wildcard context's own `male_name` holds its rare names, unless it gives `wildcard_male_name` too."""
    return {
        WILDCARD + name if name in NAME_LISTS and WILDCARD + name not in variables else name: values
        for name, values in variables.items()
    }


def _templates(context: Context) -> Iterator[str]:
    yield context.text
    for fact in context.facts:
        yield from fact
    for question in context.questions:
        yield from (question.text, question.truth, *(question.query or ()))
