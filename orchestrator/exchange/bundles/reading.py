"""An open bundle: its settings, and its rows as one checked stream. Whatever it names stays unopened."""

from collections.abc import Iterator
from typing import Annotated, Any, Generic, TypeVar

import orjson
from pydantic import Field

from orchestrator.errors import InputError
from orchestrator.exchange.bundles.archive import HEADER, PROMPTS, REPLIES, SAMPLES, SWEEP_FILE, Archive
from orchestrator.exchange.bundles.records import (
    MAX_DATASETS,
    Entry,
    Header,
    JobRow,
    OfSample,
    PromptRow,
    Record,
    SampleRow,
)
from orchestrator.files.documents import Document, parse_yaml, validated
from orchestrator.model.options import Selection
from orchestrator.sweeps.spec import Judging

MAX_JOBS_OF_A_SAMPLE = 1_000_000

Row = TypeVar("Row", bound=OfSample)


class _Outline(Record):
    """As much of the sweep file as reports and pages rely on."""

    accounts: dict[str, dict[str, Any]] = Field(default_factory=dict)
    models: list[dict[str, Any]] = Field(default_factory=list)
    datasets: Annotated[list[Selection], Field(default_factory=list, max_length=MAX_DATASETS)]
    strategies: list[Any] = Field(default_factory=lambda: ["direct"])
    repeats: int = 1

    @property
    def series_count(self) -> int:
        """The number of pairs of a model and one of its strategies."""
        own = [model.get("strategies") for model in self.models]
        return sum(len(each if isinstance(each, list) else self.strategies) for each in own)

    def repeats_of(self, strategy: str) -> int:
        for entry in self.strategies:
            if isinstance(entry, dict) and entry.get("name") == strategy and isinstance(entry.get("repeats"), int):
                return int(entry["repeats"])
        return self.repeats


class Bundle:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.header = archive.document(HEADER, Header)
        where = archive.where(SWEEP_FILE)
        document = parse_yaml(archive.text(SWEEP_FILE).decode(errors="replace"), where)
        self.outline = validated(_Outline, document)
        try:
            self.spec: dict[str, Any] = orjson.loads(orjson.dumps(document.data))
        except TypeError as error:
            raise InputError(f"This is not plain data: {error}.", where) from None
        self.spec["datasets"] = [each.model_dump(mode="json", exclude_unset=True) for each in self.outline.datasets]
        settings = {name: value for name, value in self.spec.items() if name in Judging.model_fields}
        self.judging = validated(Judging, Document(settings, where, document.root))

    def entries(self) -> Iterator[tuple[int, Entry]]:
        """Each sample, then its prompts, then its jobs, with the line of each in its own file."""
        archive = self.archive
        datasets = {dataset.name for dataset in self.header.datasets}
        prompts, jobs = _RowsBySample(archive, PROMPTS, PromptRow), _RowsBySample(archive, REPLIES, JobRow)
        for line, sample in archive.rows(SAMPLES, SampleRow):
            if sample.dataset not in datasets:
                raise InputError(f"{HEADER} lists no data set '{sample.dataset}'.", archive.where(SAMPLES, line))
            yield line, sample
            prompt_ids = set()
            for line, prompt in prompts.rows_of(sample):
                if prompt.prompt_id in prompt_ids:
                    raise InputError("This prompt is listed twice.", archive.where(PROMPTS, line))
                prompt_ids.add(prompt.prompt_id)
                yield line, prompt
            seen = set()
            for line, job in jobs.rows_of(sample):
                if job.prompt_id not in prompt_ids:
                    raise InputError(f"{PROMPTS} lacks this job's prompt.", archive.where(REPLIES, line))
                identity = hash((job.model, job.strategy, job.repeat))
                if identity in seen:
                    raise InputError("This job is listed twice.", archive.where(REPLIES, line))
                seen.add(identity)
                yield line, job
        prompts.require_end()
        jobs.require_end()


class _RowsBySample(Generic[Row]):
    """A file whose rows are in the order of the samples."""

    def __init__(self, archive: Archive, file: str, model: type[Row]) -> None:
        self._archive, self._file = archive, file
        self._rows = archive.rows(file, model)
        self._next = next(self._rows, None)

    def rows_of(self, sample: SampleRow) -> Iterator[tuple[int, Row]]:
        count = 0
        while self._next:
            line, row = self._next
            if row.sample_id != sample.sample_id or row.dataset != sample.dataset:
                return
            count += 1
            if count > MAX_JOBS_OF_A_SAMPLE:
                message = f"This is over the limit of {MAX_JOBS_OF_A_SAMPLE:,} rows for one sample."
                raise InputError(message, self._archive.where(self._file, line))
            yield line, row
            self._next = next(self._rows, None)

    def require_end(self) -> None:
        if self._next:
            line, row = self._next
            message = f"Sample '{row.sample_id}' is not in {SAMPLES}, or the two files are in different orders."
            raise InputError(message, self._archive.where(self._file, line))
