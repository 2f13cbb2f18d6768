"""The files of the named sources, each pinned to a commit and a hash, and downloaded once."""

import csv
import os
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from orchestrator.model.options import Options, Tasks
from orchestrator.model.source import Files
from orchestrator.model.task_names import chosen_tasks
from orchestrator.paths import cache_dir
from orchestrator.tasks.downloading import fetch

PUBLISHED_AT = "https://raw.githubusercontent.com"


class PublishedFile(NamedTuple):
    source: str
    path: str  # under PUBLISHED_AT
    sha256: str

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


class TaskOptions(Options):
    tasks: Tasks = None


def files_of(source: str) -> list[PublishedFile]:
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as catalogue:
        return [PublishedFile(**row) for row in csv.DictReader(catalogue) if row["source"] == source]


def downloaded(files: list[PublishedFile]) -> Files:
    mirror = (os.environ.get("INFERSWEEP_BENCHMARKS_URL") or PUBLISHED_AT).rstrip("/")
    return Files([fetch(f"{mirror}/{file.path}", file.sha256, cache_dir() / file.source / file.name) for file in files])


def open_whole(options: Options, seed: int) -> Files:
    return downloaded(files_of(options.source))


def open_tasks(task_of_file: Callable[[str], str | None], options: TaskOptions, seed: int) -> Files:
    """Open a source that has a file for each task. Only the wanted tasks are downloaded."""
    by_task = {task_of_file(file.name) or "": file for file in files_of(options.source)}
    wanted = chosen_tasks(options.tasks or by_task, by_task, options.source)
    return downloaded([file for task, file in by_task.items() if task in wanted])
