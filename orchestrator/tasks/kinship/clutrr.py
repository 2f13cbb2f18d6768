"""CLUTRR (Sinha et al. 2019, CC BY-NC 4.0): its published test sets, and the layout of its files."""

import os
import re
from pathlib import PurePath

from pydantic import Field, field_validator

from orchestrator.errors import suggestion
from orchestrator.files import row_values
from orchestrator.model.options import Options, Tasks
from orchestrator.model.question_rows import Row
from orchestrator.model.shape import RowMetadata, Shape
from orchestrator.model.source import Files, Source
from orchestrator.paths import cache_dir
from orchestrator.tasks.downloading import fetch

PUBLISHED_AT = (
    "https://raw.githubusercontent.com/kliang5/CLUTRR_huggingface_dataset/e5b496941e91abb7c319d2618a3ce96752bc4ab7"
)
DEFAULT_CONFIG = "gen_train23_test2to10"
SHA256_OF_CONFIG = {
    DEFAULT_CONFIG: "d49c7cbe4f575b48b279313e706ef43e127bfa85b0e860db94fdeb617aea07e9",
    "gen_train234_test2to10": "e139a9ebeece6901f0aa076dd6dd86ee9ff4a750473e3d477362b7f81da359cf",
    "rob_train_clean_23_test_all_23": "42435d393b75601d96e0acefb8cd1104b860161152d8675822274180da7b7f3f",
}

_NOISE_OF_TASK = {"1": "", "2": "supporting", "3": "irrelevant", "4": "disconnected"}
# task_2.3 has noise of kind 2, and k = 3.
_TASK = re.compile(r"(?:task[_ ]?)?([0-9]{1,2})\.([1-9][0-9]{0,3})", re.IGNORECASE)
_SPLIT_ENDING = re.compile(r"_(?:test|train)$")
_UNREAD = (
    *("task_name", "story_edges", "edge_types", "text_query", "text_target", "clean_story", "proof_state"),
    *("f_comb", "query_edge", "syn_story", "node_mapping", "task_split"),
)


class _Options(Options):
    config: str = Field(default=DEFAULT_CONFIG, title="Published set", json_schema_extra={"enum": [*SHA256_OF_CONFIG]})
    tasks: Tasks = None

    @field_validator("config")
    @classmethod
    def _published(cls, config: str) -> str:
        if config not in SHA256_OF_CONFIG:
            advice = suggestion(config, SHA256_OF_CONFIG) or f" There are: {', '.join(SHA256_OF_CONFIG)}."
            raise ValueError(f"CLUTRR has no published set named '{config}'.{advice}")
        return config


def _open(options: _Options, seed: int) -> Files:
    mirror = os.environ.get("INFERSWEEP_CLUTRR_URL") or PUBLISHED_AT
    url = f"{mirror.rstrip('/')}/{options.config}/test.csv"
    return Files([fetch(url, SHA256_OF_CONFIG[options.config], cache_dir() / "clutrr" / f"{options.config}.csv")])


def _metadata(row: Row, file: str) -> RowMetadata:
    task = _TASK.fullmatch(row_values.text(row, "task_name"))
    if task is None and not row_values.text(row, "question"):
        task = _TASK.fullmatch(_SPLIT_ENDING.sub("", PurePath(file).stem))
    if task is None:
        return RowMetadata()
    noise, k = task.groups()
    return RowMetadata(task=f"{noise}.{k}", k=int(k), part=_NOISE_OF_TASK.get(noise, f"task-{noise}"))


CLUTRR = Source(
    name="clutrr",
    description="The published CLUTRR test set, downloaded once",
    task="the model reads a story in which k facts link two members of a family, and names their relation.",
    options=_Options,
    open=_open,
    credit="CLUTRR is by Sinha et al. (2019), under CC BY-NC 4.0.",
)
CLUTRR_SHAPE = Shape(
    name="clutrr",
    fits=lambda columns: "task_name" in columns or "query" in columns,
    metadata=_metadata,
    unread=_UNREAD.__contains__,
)
