"""Accuracies that others have published, to lay over ours."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.files.text import read_text

MAX_FIGURES_IN_A_FILE = 2_000
_COLUMNS = ("dataset", "model", "strategy", "k", "accuracy_percent", "source")
_SHIPPED = Path(__file__).with_name("published.csv")

# The shipped file names its source briefly.
CITATIONS = {
    "Stewart 2025": 'Matthew Stewart, "Assessing Inferencing Capabilities of Generative AI", BSc dissertation, '
    "Queen's University Belfast, 2025. Its kinship stories are not ours, and its CLUTRR figures fit 76 replies for "
    "each k (about ±11 points)."
}


@dataclass(frozen=True)
class PublishedFigure:
    dataset: str
    model: str
    strategy: str
    k: int | None  # None: over all k
    accuracy: float
    source: str


def published_figures(files: Iterable[Path] = ()) -> list[PublishedFigure]:
    """The shipped figures, and those of the user's files."""
    return [figure for path in (_SHIPPED, *files) for figure in _read(path)]


def same_model(ours: str, theirs: str) -> bool:
    """Whether two names differ only in case, punctuation, the word "instruct" or a version that one leaves out."""

    def parts(name: str) -> tuple[str, list[str]]:
        name = name.lower().rpartition("/")[2]
        version = r"\bv\d[\d.]*"
        return re.sub(rf"{version}|instruct|[^\w.]|_", "", name), re.findall(version, name)

    (our_stem, our_version), (their_stem, their_version) = parts(ours), parts(theirs)
    return our_stem == their_stem and (our_version == their_version or not (our_version and their_version))


def _read(path: Path) -> Iterator[PublishedFigure]:
    reader = csv.reader(io.StringIO(read_text(path)))
    seen: set[tuple[object, ...]] = set()
    try:
        header = [name.strip().lower() for name in next(reader, [])]
        if absent := [name for name in _COLUMNS if name not in header]:
            raise ValueError(f"There is no column '{absent[0]}'. The first line must name {', '.join(_COLUMNS)}.")
        for cells in reader:
            if not any(cell.strip() for cell in cells):
                continue
            if len(cells) != len(header):
                raise ValueError(f"This row has {len(cells)} cells, not {len(header)}. Quote a cell that has a comma.")
            figure = _figure({name: cell.strip() for name, cell in zip(header, cells, strict=True)})
            identity = (figure.dataset, figure.model, figure.strategy, figure.k, figure.source)
            if identity in seen:
                raise ValueError("An earlier row has the same data set, model, strategy, k and source. Keep one.")
            seen.add(identity)
            if len(seen) > MAX_FIGURES_IN_A_FILE:
                raise ValueError(f"A file holds at most {MAX_FIGURES_IN_A_FILE:,} figures. Keep those you need.")
            yield figure
    except (ValueError, csv.Error) as error:
        raise InputError(str(error), f"{path}:{max(reader.line_num, 1)}") from None


def _figure(row: dict[str, str]) -> PublishedFigure:
    if empty := [name for name in _COLUMNS if name != "k" and not row[name]]:
        raise ValueError(f"'{empty[0]}' is empty. Only k may be.")
    if not re.fullmatch(r"[0-9]{0,6}", row["k"]):
        raise ValueError(f"k is '{row['k']}'. Give a whole number, or nothing for a figure over all k.")
    percent = row["accuracy_percent"].removesuffix("%")
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", percent) or float(percent) > 100:
        raise ValueError(f"accuracy_percent is '{row['accuracy_percent']}'. Give a number from 0 to 100.")
    k = int(row["k"]) if row["k"] else None
    return PublishedFigure(row["dataset"], row["model"], row["strategy"], k, float(percent) / 100, row["source"])
