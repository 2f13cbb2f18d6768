"""A selection's `source` found, its options checked, and its data sets opened."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from orchestrator.advice import Advice, Step
from orchestrator.datasets import hub
from orchestrator.datasets.from_files import (
    TemplateFileOptions,
    open_folder,
    open_hub_files,
    open_question_file,
    open_source_files,
    open_template_file,
)
from orchestrator.datasets.from_plugins import open_guarded
from orchestrator.datasets.questions.options import QuestionOptions
from orchestrator.datasets.refusals import RefusedDataError
from orchestrator.datasets.templates.dataset import template_datasets
from orchestrator.datasets.templates.exchange import holds_templates, read_templates
from orchestrator.datasets.templates.model import TemplateFile
from orchestrator.datasets.templates.variables import Lists, shipped_variables
from orchestrator.datasets.twins import hash_with_twins, with_twins
from orchestrator.errors import InputError, NotFoundError, suggestion
from orchestrator.files.blocks import neighbours
from orchestrator.files.documents import Document, validated
from orchestrator.files.tables import DataFile, stem_of
from orchestrator.model.options import Options, Selection, TemplateOptions
from orchestrator.model.sample import Dataset
from orchestrator.model.source import SOURCES, Files, Source
from orchestrator.units import listing

STORED_NAME = re.compile(r"\w(?:[\w -]{0,98}\w)?")  # no dot or slash, so that it cannot be taken for a file

ReadFile = Callable[[Path], DataFile]  # it also decides what messages call the file

_SWITCHED_OFF: tuple[object, ...] = (False, [], (), "", "off", "no", "none")


class StoredDatasets(Protocol):
    """The data sets in the database. It is asked only if a name may be one, so others need no database."""

    def names(self) -> list[str]: ...

    def templates(self, name: str) -> tuple[TemplateFile, Lists]: ...


@dataclass(frozen=True)
class FoundSource:
    """A `Source`, a file, a folder or a stored data set, ready to open."""

    what: str  # for a message
    options: type[Options]
    open_stories: Callable[[Any, int], list[Dataset]]  # from an instance of `options`, and a seed
    source: Source | None = None

    def open(self, options: Options, seed: int) -> list[Dataset]:
        try:
            return [with_twins(dataset, options, seed) for dataset in self.open_stories(options, seed)]
        except RefusedDataError as refusal:
            refusal.content_hash = hash_with_twins(refusal.content_hash, options)
            raise

    def checked(self, selection: Selection, written: Document | None = None) -> Options:
        """The selection as this source's options. `written` is its place in a file, which errors name."""
        fields = selection.model_dump(exclude_unset=True, exclude_none=True)
        document = replace(written or Document(None, ""), data=fields)
        for option in [name for name in fields if name not in self.options.model_fields]:
            if option not in _every_option():
                continue
            if fields.pop(option) not in _SWITCHED_OFF:
                takes = ", ".join(name for name in self.options.model_fields if name != "source")
                message = f"`{option}` does not apply to {self.what}, which takes: {takes}."
                raise InputError(message, document.where(option))
        return validated(self.options, document)


def open_datasets(
    selection: Selection, *, base_dir: Path | None, seed: int, stored: StoredDatasets | None
) -> list[Dataset]:
    found = find_source(selection, base_dir=base_dir, stored=stored)
    return found.open(found.checked(selection), seed)


def find_source(
    selection: Selection, *, base_dir: Path | None, stored: StoredDatasets | None, read_file: ReadFile = DataFile.read
) -> FoundSource:
    """A built-in, a file or folder, a stored data set, or any other source, in that order.

    With no `base_dir`, no file can be named.
    """
    name = selection.source
    source = SOURCES.get(name)
    if source and is_built_in(name):
        return _found_source(source)
    if base_dir is not None and name.startswith(hub.PREFIX):
        return FoundSource(f"'{name}'", QuestionOptions, open_hub_files)
    if base_dir is not None:
        path = _locate(name, base_dir)
        if os.path.isdir(path):  # noqa: PTH112  # Path.is_dir raises for a name that is too long
            return FoundSource(f"the folder '{name}'", QuestionOptions, partial(open_folder, path))
        if os.path.lexists(path) or not (source or STORED_NAME.fullmatch(name)):
            return found_file(read_file(path), selection)
    stored_names = stored.names() if stored and STORED_NAME.fullmatch(name) else []
    if stored and name in stored_names:
        return FoundSource(f"the templates of '{name}'", TemplateOptions, partial(_open_stored, stored))
    if source:
        return _found_source(source)
    known = [*SOURCES, *stored_names]
    near_files = neighbours(base_dir / name) if base_dir else []
    advice = suggestion(name, [*known, *near_files]) or f" There are: {listing(known)}."
    raise NotFoundError(f"No built-in, stored data set or file is named '{name}'.{advice}")


def found_file(file: DataFile, selection: Selection) -> FoundSource:
    """The source for a file of templates or of questions, from disk or from an upload."""
    stem = stem_of(file.name)
    # Needed to look inside the file, and so before the options are checked.
    sheet, encoding = getattr(selection, "sheet", None), getattr(selection, "encoding", None)
    if sheet is not None or encoding is not None:
        file = replace(file, sheet=sheet and str(sheet), encoding=encoding and str(encoding))
    if not getattr(selection, "columns", None) and holds_templates(file):
        return FoundSource(f"the templates of '{stem}'", TemplateFileOptions, partial(open_template_file, file))
    return FoundSource(f"the question file '{stem}'", QuestionOptions, partial(open_question_file, file))


def as_stored_name(text: str) -> str:
    """A file's name, without the characters that a stored data set's cannot hold."""
    return re.sub(r"[^\w -]+", "-", text).strip("- ")


def is_built_in(name: str) -> bool:
    """Whether it names data of our own. A published benchmark's name may as well be that of the user's copy."""
    return name in SOURCES.built_in and not SOURCES[name].credit


def built_in_templates(name: str) -> TemplateFile:
    path = SOURCES[name].templates
    if path is None:
        raise InputError(f"'{name}' has no templates.", advice=Advice(Step.SEE_SAMPLES, name))
    return read_templates(DataFile.read(path), shipped_variables()).file


def _found_source(source: Source) -> FoundSource:
    return FoundSource(f"`{source.name}`", source.options, partial(_open_source, source), source)


def _open_source(source: Source, options: Options, seed: int) -> list[Dataset]:
    is_ours = source.name in SOURCES.built_in
    opened = source.open(options, seed) if is_ours else open_guarded(source, options, seed)
    if isinstance(opened, Files):
        first, *others = open_source_files(source.name, opened.paths, options, seed)
    else:
        first, others = replace(opened, name=options.name or opened.name), []
    if source.credit:
        first = replace(first, notes=(*first.notes, source.credit))
    return [first, *others]


def _open_stored(stored: StoredDatasets, options: TemplateOptions, seed: int) -> list[Dataset]:
    file, defaults = stored.templates(options.source)
    return template_datasets(options.source, file.contexts, defaults, options, seed)


def _every_option() -> set[str]:
    models: list[type[Options]] = [QuestionOptions, TemplateFileOptions]
    models += [source.options for source in SOURCES.built_in.values()]
    return {option for model in models for option in model.model_fields}


def _locate(source: str, base_dir: Path) -> Path:
    path = base_dir / os.path.expanduser(source)  # noqa: PTH111  # Path.expanduser raises for an unknown user
    from_windows = base_dir / source.replace("\\", "/")
    if not os.path.lexists(path) and os.path.lexists(from_windows):
        return from_windows
    return path
