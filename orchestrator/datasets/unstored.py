"""Opens a source with no database at hand, and chooses its split."""

from pathlib import Path
from typing import Any

from orchestrator.datasets.sources import FoundSource, find_source
from orchestrator.errors import InputError
from orchestrator.files.documents import Document, validated
from orchestrator.model.options import GeneratorOptions, Options, Selection
from orchestrator.model.sample import Dataset
from orchestrator.model.source import SOURCES


def open_unstored(source: str, seed: int, options: dict[str, Any], *, to_train: bool) -> list[Dataset]:
    """Open any source but a stored data set. With `to_train`, a built-in test set is refused."""
    listed = {name: list(value) if isinstance(value, range) else value for name, value in options.items()}
    written = Document({"source": source, **listed}, "")
    selection = validated(Selection, written)
    found = find_source(selection, base_dir=Path(), stored=None)
    checked = found.checked(selection, written)
    if to_train:
        checked = for_training(checked)
        if _is_a_test_set(found, checked):
            raise InputError(
                f"These samples of {found.what} are those that models are tested on. Train on the train split of "
                "ancestry, kinship-generated, lineage or spatial, or on a file of your own."
            )
    return found.open(checked, seed)


def for_training(options: Options) -> Options:
    """The train split, where the source has one and the user has chosen none."""
    if isinstance(options, GeneratorOptions) and "split" not in options.model_fields_set:
        return options.model_copy(update={"split": "train"})
    return options


def _is_a_test_set(found: FoundSource, options: Options) -> bool:
    is_built_in = found.source is not None and found.source.name in SOURCES.built_in
    return is_built_in and getattr(options, "split", "test") != "train"
