"""Data sets from a file or a folder. Templates in a file use the shipped default variables."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from orchestrator.datasets import hub
from orchestrator.datasets.questions.dataset import question_datasets
from orchestrator.datasets.questions.options import FileOptions, QuestionOptions
from orchestrator.datasets.questions.tables import own_text_form
from orchestrator.datasets.shards import choose_shards
from orchestrator.datasets.templates.dataset import template_datasets
from orchestrator.datasets.templates.exchange import holds_templates, read_templates
from orchestrator.datasets.templates.variables import shipped_variables
from orchestrator.errors import InputError
from orchestrator.files.blocks import neighbours
from orchestrator.files.tables import DataFile, stem_of
from orchestrator.model.options import Options, TemplateOptions
from orchestrator.model.sample import Dataset

_FOLDER_DEPTH = 2  # as in CONFIG/test/0000.parquet


class TemplateFileOptions(FileOptions, TemplateOptions):
    pass


def open_template_file(file: DataFile, options: TemplateFileOptions, seed: int) -> list[Dataset]:
    templates = read_templates(file, shipped_variables())
    name, contexts = templates.file.name, templates.file.contexts
    return template_datasets(name, contexts, shipped_variables(), options, seed, templates.notes)


def open_question_file(file: DataFile, options: QuestionOptions, seed: int) -> list[Dataset]:
    return question_datasets(stem_of(file.name), [file], options, seed)


def open_source_files(name: str, paths: Sequence[Path], options: Options, seed: int) -> list[Dataset]:
    """Open the files that a `Source` named, as a user's own would be."""
    named = options.model_copy(update={"name": options.name or name})
    files = [DataFile.read(path) for path in paths]
    if len(files) == 1 and holds_templates(files[0]):
        return open_template_file(files[0], named.narrowed(TemplateFileOptions), seed)
    return question_datasets(name, files, named.narrowed(QuestionOptions), seed)


def open_folder(folder: Path, options: QuestionOptions, seed: int) -> list[Dataset]:
    shards = choose_shards(list(_paths_under(folder, _FOLDER_DEPTH)), str(folder))
    return _open_files(folder.resolve().name, [folder / path for path in shards.paths], shards.note, options, seed)


def open_hub_files(options: QuestionOptions, seed: int) -> list[Dataset]:
    return _open_files(*hub.download(options.source), options, seed)


def _open_files(name: str, paths: Sequence[Path], note: str, options: QuestionOptions, seed: int) -> list[Dataset]:
    files = [_question_file(path, options) for path in paths]
    return question_datasets(name, files, options, seed, [note] if note else [], of_a_folder=True)


def _paths_under(folder: Path, depth: int) -> Iterator[str]:
    for name in neighbours(folder / "any"):
        path = folder / name
        if name.startswith((".", "~$")):  # hidden files and Excel's lock files are nobody's data
            continue
        if path.is_dir():
            if depth:
                for inner in _paths_under(path, depth - 1):
                    yield f"{name}/{inner}"
        elif path.suffix.lower() != ".txt" or _is_a_benchmark(path):
            yield name


def _is_a_benchmark(text_file: Path) -> bool:
    """Whether a .txt file is in a benchmark's own format. Most in a folder are prose, in any encoding."""
    try:
        return own_text_form(DataFile.read(text_file)) is not None
    except InputError:
        return False


def _question_file(path: Path, options: QuestionOptions) -> DataFile:
    file = DataFile.read(path, options.sheet, options.encoding)
    if not options.columns and holds_templates(file):
        message = "A folder is read as question files, and this holds templates. Name this file as the source."
        raise InputError(message, file.name)
    return file
