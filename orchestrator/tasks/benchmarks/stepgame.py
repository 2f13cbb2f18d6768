"""StepGame: where one agent stands from another. Its k counts a story's sentences, so the two may be closer."""

import re
from pathlib import PurePath

from orchestrator.errors import InputError
from orchestrator.model.options import Options
from orchestrator.model.question_rows import Row
from orchestrator.model.shape import RowMetadata, Shape
from orchestrator.model.source import Files, Source
from orchestrator.tasks.benchmarks.catalogue import downloaded, files_of

_FILE_NAME = re.compile(r"(?<![a-z0-9])qa([1-9][0-9]?)_(?:test|valid|train)\b")
QUESTION_OPENING = "What is the relation of the agent "


def k_of_file(file: str) -> int | None:
    named = _FILE_NAME.search(PurePath(file).name)
    return int(named[1]) if named else None


def _metadata(row: Row, file: str) -> RowMetadata:
    return RowMetadata(k=k_of_file(file) if isinstance(row.cells.get("story"), list) else None)


def _open(options: Options, seed: int) -> Files:
    files = [file for file in files_of(options.source) if not options.k or k_of_file(file.name) in options.k]
    if not files:
        raise InputError("`stepgame` has k from 1 to 10. Choose `k` in that range.")
    return downloaded(files)


STEPGAME = Source(
    name="stepgame",
    description="StepGame: directions on a grid, k = 1 to 10",
    open=_open,
    credit="StepGame is by Shi et al. (2022), under the MIT licence. Some of its labels are wrong, the more so at "
    "high k (Li et al. 2024).",
)
SHAPE = Shape(name="stepgame", fits=lambda columns: set(columns) == {"story", "question", "label"}, metadata=_metadata)
