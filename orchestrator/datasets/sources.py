"""A selection's `source` resolved: a built-in, a file or folder, or a stored data set, in that order."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.datasets.questions.dataset import question_datasets
from orchestrator.datasets.sample import Dataset
from orchestrator.datasets.selecting import listing
from orchestrator.datasets.selection import Selection
from orchestrator.datasets.templates.dataset import template_datasets
from orchestrator.datasets.templates.exchange import holds_templates, read_templates
from orchestrator.datasets.templates.model import TemplateFile
from orchestrator.datasets.templates.variables import BUILT_IN_FOLDER, shipped_variables
from orchestrator.errors import InputError, NotFoundError, suggestion
from orchestrator.files.blocks import neighbours
from orchestrator.files.tables import SUFFIXES, DataFile

if TYPE_CHECKING:
    from orchestrator.store.database import Connection

Opener = Callable[[Selection, int], list[Dataset]]

STORED_NAME = re.compile(r"\w(?:[\w -]{0,98}\w)?")  # no dot or slash, so that it cannot be taken for a file

_TEST_SPLIT = re.compile(r"(?:^|[_-])test$", re.IGNORECASE)
_OTHER_SPLIT = re.compile(r"(?:^|[_-])(?:train|dev|val|valid|validation|config)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class BuiltIn:
    description: str
    open: Opener
    templates: Callable[[], TemplateFile] | None = None  # where it can be exported and copied


def kinship_templates() -> TemplateFile:
    return read_templates(DataFile.read(BUILT_IN_FOLDER / "kinship.yaml"), shipped_variables()).file


def _open_kinship(selection: Selection, seed: int) -> list[Dataset]:
    return template_datasets("kinship", kinship_templates().contexts, shipped_variables(), selection, seed)


def _imported_on_use(module: str, function: str) -> Opener:
    def open_source(selection: Selection, seed: int) -> list[Dataset]:
        opener: Opener = getattr(import_module(f"orchestrator.datasets.{module}"), function)
        return opener(selection, seed)

    return open_source


BUILT_INS = {
    "kinship": BuiltIn("50 model-written family stories, k = 2 to 6", _open_kinship, kinship_templates),
    "kinship-generated": BuiltIn(
        "Fresh family stories, k = 2 to 12", _imported_on_use("builtin.generated", "open_generated")
    ),
    "lineage": BuiltIn("Distant kin, k up to 200", _imported_on_use("builtin.lineage", "open_lineage")),
    "spatial": BuiltIn("Routes between places", _imported_on_use("builtin.spatial", "open_spatial")),
    "clutrr": BuiltIn("The published CLUTRR test set, downloaded once", _imported_on_use("clutrr", "open_clutrr")),
}


def as_stored_name(text: str) -> str:
    """A file's name, without the characters that a stored data set's cannot hold."""
    return re.sub(r"[^\w -]+", "-", text).strip("- ")


def built_in_templates(name: str) -> TemplateFile:
    if (templates := BUILT_INS[name].templates) is None:
        raise InputError(
            f"'{name}' has no templates. `orchestrator dataset sample {name} --format jsonl` prints its samples."
        )
    return templates()


def open_datasets(
    selection: Selection, *, base_dir: Path | None, seed: int, connect: "Callable[[], Connection] | None"
) -> list[Dataset]:
    """With no `base_dir`, no file can be named. `connect` is called only for a stored data set."""
    source = selection.source
    if source in BUILT_INS:
        return BUILT_INS[source].open(selection, seed)
    if base_dir is not None:
        path = _locate(source, base_dir)
        if os.path.isdir(path):  # noqa: PTH112  # Path.is_dir raises for a name that is too long
            return _open_folder(path, selection, seed)
        if os.path.lexists(path) or not STORED_NAME.fullmatch(source):
            return open_file(DataFile.read(path, selection.sheet), selection, seed)
    stored: list[str] = []
    if connect is not None and STORED_NAME.fullmatch(source):
        from orchestrator.store import datasets as store

        db = connect()
        stored = [row["name"] for row in store.list_datasets(db)]
        if source in stored:
            file, defaults = store.snapshot(db, source)
            return template_datasets(source, file.contexts, defaults, selection, seed)
    known = [*BUILT_INS, *stored]
    advice = suggestion(source, [*known, *(neighbours(base_dir / source) if base_dir else [])])
    raise NotFoundError(
        f"No built-in, stored data set or file is named '{source}'.{advice or f' There are: {listing(known)}.'}"
    )


def open_file(file: DataFile, selection: Selection, seed: int) -> list[Dataset]:
    """A file of templates or of questions, from disk or from an upload. Templates use the shipped defaults."""
    if not holds_templates(file):
        return question_datasets(Path(file.name).stem, [file], selection, seed)
    templates = read_templates(file, shipped_variables())
    chosen = selection.model_copy(update={"sheet": None})
    return template_datasets(
        templates.file.name, templates.file.contexts, shipped_variables(), chosen, seed, templates.notes
    )


def _locate(source: str, base_dir: Path) -> Path:
    path = base_dir / os.path.expanduser(source)  # noqa: PTH111  # Path.expanduser raises for an unknown user
    from_windows = base_dir / source.replace("\\", "/")
    return from_windows if not os.path.lexists(path) and os.path.lexists(from_windows) else path


def _open_folder(folder: Path, selection: Selection, seed: int) -> list[Dataset]:
    # Hidden files and Excel's lock files (~$) are nobody's data.
    names = [name for name in neighbours(folder / "any") if not name.startswith((".", "~$"))]
    paths = [folder / name for name in names if Path(name).suffix.lower() in SUFFIXES and (folder / name).is_file()]
    if any(_TEST_SPLIT.search(path.stem) for path in paths):
        paths = [path for path in paths if not _OTHER_SPLIT.search(path.stem)]
    if not paths:
        holds = f" It holds: {listing(names)}. Name one of those." if names else ""
        raise InputError(f"This folder has no data files ({', '.join(SUFFIXES)}) of its own.{holds}", str(folder))
    unread = [name for name in names if folder / name not in paths]
    notes = [f"{folder}: these were not read: {listing(unread)}."] if unread else []
    files = (_question_file(path, selection) for path in paths)
    return question_datasets(folder.resolve().name, files, selection, seed, notes)


def _question_file(path: Path, selection: Selection) -> DataFile:
    file = DataFile.read(path, selection.sheet)
    if holds_templates(file):
        raise InputError(
            "A folder is read as question files, and this holds templates. Name it as a source.", file.name
        )
    return file
