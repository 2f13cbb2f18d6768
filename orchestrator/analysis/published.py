"""Accuracies that others have published, to lay over ours."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.files import row_values
from orchestrator.files.rows import ExpectedColumns
from orchestrator.files.tables import DataFile
from orchestrator.model.question_rows import Row
from orchestrator.prompts.strategy import DISSERTATION

MAX_FIGURES_IN_A_FILE = 2_000
_COLUMNS = ("dataset", "model", "strategy", "k", "accuracy_percent", "source")
_SHIPPED = Path(__file__).with_name("published.csv")

# The shipped file names its source briefly.
CITATIONS = {
    "Stewart 2025": 'Matthew Stewart, "Assessing Inferencing Capabilities of Generative AI", BSc dissertation, '
    "Queen's University Belfast, 2025. Its kinship stories are not ours, and its CLUTRR figures fit 76 replies for "
    "each k (about ±11 points). It calls its wildcard subset too small for conclusions."
}
_LAYOUT = ExpectedColumns(
    known=(*_COLUMNS, "names"),
    missing=lambda columns: [name for name in _COLUMNS if name not in columns],
    advice=f"The header must name {', '.join(_COLUMNS)}.",
)


@dataclass(frozen=True)
class PublishedFigure:
    dataset: str
    model: str
    strategy: str
    k: int | None  # None: over all k
    accuracy: float
    source: str
    names: str = ""  # a name set, if the figure is of that one alone


def published_figures(files: Iterable[Path] = ()) -> list[PublishedFigure]:
    """The shipped figures, and those of the user's files."""
    shipped = list(_read(_SHIPPED))
    # They are filed under `direct`, which differs from their own prompt only in the relations that it lists.
    shipped += [replace(figure, strategy=DISSERTATION) for figure in shipped]
    return shipped + [figure for path in files for figure in _read(path)]


def same_model(ours: str, theirs: str) -> bool:
    """Whether two names differ only in case, punctuation, the word "instruct" or a version that one leaves out."""

    def parts(name: str) -> tuple[str, list[str]]:
        name = name.lower().rpartition("/")[2]
        version = r"\bv\d[\d.]*"
        return re.sub(rf"{version}|instruct|[^\w.]|_", "", name), re.findall(version, name)

    (our_stem, our_version), (their_stem, their_version) = parts(ours), parts(theirs)
    return our_stem == their_stem and (our_version == their_version or not (our_version and their_version))


def _read(path: Path) -> Iterator[PublishedFigure]:
    seen: set[tuple[object, ...]] = set()
    for row in DataFile.read(path).table(_LAYOUT).rows:
        figure = _figure(row)
        identity = (figure.dataset, figure.model, figure.strategy, figure.k, figure.source, figure.names)
        if identity in seen:
            raise InputError(
                "An earlier row has the same data set, model, strategy, k and source. Keep one.", row.where
            )
        seen.add(identity)
        if len(seen) > MAX_FIGURES_IN_A_FILE:
            raise InputError(f"A file holds at most {MAX_FIGURES_IN_A_FILE:,} figures. Keep those you need.", row.where)
        yield figure


def _figure(row: Row) -> PublishedFigure:
    cells = {name: row_values.text(row, name) for name in _COLUMNS}
    for name in _COLUMNS:
        if name != "k" and not cells[name]:
            raise InputError(f"'{name}' is empty. Only k may be.", row.where)
    k = re.fullmatch(r"([0-9]{1,6})(?:[.,]0+)?|", cells["k"])
    if k is None:
        raise InputError(f"k is '{cells['k']}'. Give a whole number, or nothing for a figure over all k.", row.where)
    # No percentage has thousands, so a comma is a decimal one.
    percent = cells["accuracy_percent"].removesuffix("%").strip().replace(",", ".")
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?", percent) or float(percent) > 100:
        raise InputError(f"accuracy_percent is '{cells['accuracy_percent']}'. Give a number from 0 to 100.", row.where)
    k_value = int(k[1]) if k[1] else None
    names = row_values.text(row, "names").lower()
    if names not in ("", "common", "wildcard"):
        raise InputError(f"names is '{names}'. Give common, wildcard or nothing.", row.where)
    series = (cells["dataset"], cells["model"], cells["strategy"])
    return PublishedFigure(*series, k_value, float(percent) / 100, cells["source"], names)
