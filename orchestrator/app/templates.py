"""Data sets of templates, built-in or stored: moving them in and out, and finding and previewing their contexts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from orchestrator.advice import Advice, Step
from orchestrator.app.samples import Shown, with_prompts
from orchestrator.app.uploads import plain_file_name
from orchestrator.datasets.sources import as_stored_name, built_in_templates, is_built_in
from orchestrator.datasets.templates.dataset import template_datasets
from orchestrator.datasets.templates.exchange import Format, holds_questions, read_templates, write_templates
from orchestrator.datasets.templates.item import items_of
from orchestrator.datasets.templates.model import Context
from orchestrator.datasets.templates.preview import Preview, preview
from orchestrator.datasets.templates.variables import Lists, shipped_variables
from orchestrator.errors import InputError, NotFoundError
from orchestrator.files.tables import DataFile
from orchestrator.model.kind import Style
from orchestrator.model.options import TemplateOptions
from orchestrator.store import datasets as store
from orchestrator.store.database import Connection

Connect = Callable[[], Connection]  # called only where the database is needed, since a command may have to start it

_built_in = cache(built_in_templates)


@dataclass(frozen=True)
class ImportedTemplates:
    name: str
    contexts: int
    questions: int
    notes: list[str]


@dataclass(frozen=True)
class Exported:
    pieces: Iterator[str]
    needs_edited_defaults: bool  # the default variables are not in the file, and are no longer the shipped ones


@dataclass(frozen=True)
class Surroundings:
    """What a context's prompts depend on, besides the context itself."""

    defaults: Lists
    labels: frozenset[str]  # of the data set's other contexts: the prompt lists them


def import_file(connect: Connect, file: DataFile, name: str | None, *, overwrite: bool = False) -> ImportedTemplates:
    """Store all of the file or none. With no `name`, it takes the one in the file, or the file's own."""
    if holds_questions(file):
        advice = Advice(Step.USE_AS_SOURCE, file.name)
        raise InputError("These are questions, not templates, and need no import.", file.name, advice=advice)
    db = connect()
    templates = read_templates(file, store.get_defaults(db).variables)
    name = name or as_stored_name(templates.file.name)
    store.import_dataset(db, name, templates.file, replace=overwrite)
    contexts = templates.file.contexts
    questions = sum(len(context.questions) for context in contexts)
    return ImportedTemplates(name, len(contexts), questions, list(templates.notes))


def import_upload(
    db: Connection, file_name: str, content: bytes, name: str | None = None, *, overwrite: bool = False
) -> ImportedTemplates:
    file = DataFile(plain_file_name(file_name), content)
    return import_file(lambda: db, file, name, overwrite=overwrite)


def export_file(connect: Connect, name: str, form: Format) -> Exported:
    if is_built_in(name):
        unnamed = _built_in(name).model_copy(update={"name": ""})  # an import cannot take a built-in's name
        return Exported(write_templates(unnamed, form), needs_edited_defaults=False)
    file, defaults = store.snapshot(connect(), name)
    edited = {key: tuple(values) for key, values in defaults.items()} != shipped_variables()
    return Exported(write_templates(file, form), edited)


def search_contexts(db: Connection, name: str, text: str, k: int | None, offset: int, limit: int) -> store.ContextPage:
    if not is_built_in(name):
        return store.search_contexts(db, name, text, k=k, offset=offset, limit=limit)
    found = [
        store.StoredContext(context, 0)
        for context in _built_in(name).contexts
        if k in (None, context.k) and _has_words(context, text)
    ]
    return store.ContextPage(found[offset : offset + limit], len(found))


def get_context(db: Connection, name: str, key: str) -> store.StoredContext:
    if not is_built_in(name):
        return store.get_context(db, name, key)
    for context in _built_in(name).contexts:
        if context.id == key:
            return store.StoredContext(context, 0)
    raise NotFoundError(f"'{name}' has no context with the id {key!r}.")


def surroundings(db: Connection, name: str, key: str | None) -> Surroundings:
    defaults: Lists
    if is_built_in(name):
        file, defaults = _built_in(name), shipped_variables()
    else:
        file, defaults = store.snapshot(db, name)
    others = (item for context in file.contexts if context.id != key for item in items_of(context, defaults))
    return Surroundings(defaults, frozenset(label for item in others for label in item.labels()))


def preview_context(
    context: Context, around: Surroundings, strategy: Style, seed: int, chosen: dict[str, str]
) -> tuple[Preview, list[Shown]]:
    filled = preview(context, around.defaults, seed, chosen)
    if not filled.samples:
        return filled, []
    options = TemplateOptions(source="preview", variations=1)
    (alone,) = template_datasets("preview", [context], around.defaults, options, seed)
    whole = replace(alone, labels=tuple(sorted(around.labels.union(alone.labels))))
    return filled, with_prompts(whole, filled.samples, strategy)


def _has_words(context: Context, text: str) -> bool:
    asked = (part for question in context.questions for part in (question.text, question.truth))
    searched = " ".join([context.id, context.title, context.text, *asked]).lower()
    return all(word in searched for word in text.lower().split())
