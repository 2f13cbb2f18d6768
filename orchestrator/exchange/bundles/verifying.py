"""Checks a bundle against itself and against this release. It uses no server, no key and no network."""

import math
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from typing import Literal

from orchestrator.errors import InputError
from orchestrator.exchange.bundles.archive import HEADER, PROMPTS, REPLIES, RESULTS, SAMPLES, SWEEP_FILE, Archive
from orchestrator.exchange.bundles.corrections import Corrections, notes_of_corrections
from orchestrator.exchange.bundles.licences import licence_notes
from orchestrator.exchange.bundles.reading import Bundle
from orchestrator.exchange.bundles.records import JobRow, PromptRow, ResultRow, SampleRow
from orchestrator.exchange.bundles.remaking import Remaker
from orchestrator.exchange.bundles.searches import CellKey, miscounts
from orchestrator.exchange.bundles.table import ResultsTable
from orchestrator.model.sample import Sample
from orchestrator.model.twins import FACET, TWINS
from orchestrator.scoring.judge import SCORER_VERSION, Judgement, Scorer
from orchestrator.store.rescoring import Judged, NoAnswer, ProgramToRun, Unscored, judge_stored

CANNOT_PROVE = (
    "This cannot prove that a model wrote these replies. "
    "Programs' results, similarities, times and costs are taken as recorded."
)
MAX_NAMED = 1000  # differences of each cause. The rest are counted.
_TOLERANCE = 1e-6

Cause = Literal["hash", "format", "sample", "prompt", "missing", "score", "newer_scorer", "older_scorer", "table"]


@dataclass(frozen=True)
class Difference:
    cause: Cause
    file: str
    line: int | None
    message: str


@dataclass
class Verification:
    sweep: str | None = None
    checked: Counter[str] = field(default_factory=Counter)  # files, samples, prompts, scores and cells
    counts: Counter[Cause] = field(default_factory=Counter)
    differences: list[Difference] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, cause: Cause, file: str, line: int | None, message: str) -> None:
        self.counts[cause] += 1
        if self.counts[cause] <= MAX_NAMED:
            self.differences.append(Difference(cause, file, line, message))


def verify(archive: Archive) -> Verification:
    found = Verification(notes=list(archive.notes()))
    found.checked["files"] = len(archive.manifest.files)
    for file in archive.altered_files():
        found.add("hash", file, None, "It is missing, or its SHA-256 is not the one in the manifest.")
    try:
        # With no name, SQLite keeps a temporary file, so memory stays flat however many rows there are.
        with closing(sqlite3.connect("")) as scratch:
            _Verifier(Bundle(archive), scratch, found).run()
    except InputError as error:
        place = (error.where or "").removeprefix(f"{archive.name}: ")
        file, _, line = place.partition(":")
        found.add("format", file, int(line) if line.isdigit() else None, f"{error.message} Checking stopped here.")
    return found


class _Verifier:
    def __init__(self, bundle: Bundle, scratch: sqlite3.Connection, found: Verification) -> None:
        self._bundle, self._scratch, self._found = bundle, scratch, found
        found.sweep = bundle.header.name
        self._scorer = Scorer(bundle.judging.equivalents)
        until = bundle.header.until
        self._table = ResultsTable(scratch, weighs_each_k=bool(until and not until.pools_k))
        self._jobs_of_cells: Counter[CellKey] = Counter()
        self._samples = self._count_samples()
        self._remaker = Remaker(bundle, scratch, self._samples)
        self._jobs: Counter[tuple[str, str, str]] = Counter()  # by data set, model and strategy
        self._left_to_plugins = 0
        self._corrections = Corrections(bundle.header)

    def run(self) -> None:
        for fault in self._remaker.faults:
            self._found.add("sample", SWEEP_FILE, None, fault)
        for line, entry in self._bundle.entries():
            if isinstance(entry, JobRow):
                self._check_job(line, entry)
            elif isinstance(entry, PromptRow):
                self._prompts[entry.prompt_id] = (line, hash(repr(entry.plain_messages())))
            else:
                self._check_sample(line, entry)
        self._check_completeness()
        self._check_table()
        self._found.notes += [*self._remaker.notes(), *licence_notes(self._bundle.header.datasets)]
        self._found.notes += notes_of_corrections(self._bundle.header)
        if self._left_to_plugins:
            self._found.notes.append(f"{self._left_to_plugins:,} scores are a plug-in's, and are taken as given.")

    def _count_samples(self) -> Counter[tuple[str, int | None]]:
        counts: Counter[tuple[str, int | None]] = Counter()
        self._scratch.execute("create table seen (dataset, sample_id, primary key (dataset, sample_id)) without rowid")
        for line, row in self._bundle.archive.rows(SAMPLES, SampleRow):
            counts[row.dataset, row.k] += 1
            added = self._scratch.execute("insert or ignore into seen values (?, ?)", (row.dataset, row.sample_id))
            if not added.rowcount:
                raise InputError("This sample is listed twice.", self._bundle.archive.where(SAMPLES, line))
        return counts

    def _check_sample(self, line: int, row: SampleRow) -> None:
        self._sample, self._needs_a_plugin = row, row.needs_a_plugin
        self._remade: Sample | None = None
        self._prompts: dict[str, tuple[int, int]] = {}  # by id: its line, and a hash of its messages
        self._prompts_checked: set[tuple[str, str]] = set()
        self._is_counted = row.facets.get(FACET) not in TWINS and not self._corrections.excludes(row)
        self._table.add_sample(row)
        row = self._corrections.with_original_label(row)
        if row.dataset not in self._remaker.datasets:
            return
        self._found.checked["samples"] += 1
        self._remade = self._remaker.sample(row)
        named = f"Sample '{row.sample_id}' of {row.dataset}"
        if self._remade is None:
            self._found.add("sample", SAMPLES, line, f"{named} is not one that the seed gives.")
            return
        ours = SampleRow.of(row.dataset, self._remade)
        if "ties" not in row.given:  # bundles of 0.1 lack it, and without it a reply is only judged more strictly
            ours = ours.model_copy(update={"given": {key: ours.given[key] for key in ours.given if key != "ties"}})
        if ours != row:
            fields = [name for name, value in ours if value != getattr(row, name)]
            self._found.add("sample", SAMPLES, line, f"{named} differs from the seed's in: {', '.join(fields)}.")

    def _check_job(self, line: int, job: JobRow) -> None:
        if self._is_counted:
            self._table.add_job(job)
        self._jobs[job.dataset, job.model, job.strategy] += 1
        self._jobs_of_cells[job.dataset, job.model, job.strategy, self._sample.k] += 1
        if self._remade and (job.strategy, job.prompt_id) not in self._prompts_checked:
            self._prompts_checked.add((job.strategy, job.prompt_id))
            self._check_prompt(job, self._remade)
        if job.state == "done" and self._needs_a_plugin:
            self._left_to_plugins += 1
        elif job.state == "done":
            self._check_score(line, self._corrections.as_scored(job))

    def _check_prompt(self, job: JobRow, sample: Sample) -> None:
        line, recorded = self._prompts[job.prompt_id]
        named = f"The prompt of sample '{job.sample_id}' of {job.dataset} under {job.strategy}"
        try:
            messages = self._remaker.prompt(job.dataset, job.strategy, sample)
        except InputError as error:
            self._found.add("prompt", PROMPTS, line, f"{named} cannot be made again. {error.message}")
            return
        if messages is None:
            return
        self._found.checked["prompts"] += 1
        if hash(repr(messages)) != recorded:
            self._found.add("prompt", PROMPTS, line, f"{named} is not the one that sweep.yaml gives.")

    def _check_score(self, line: int, job: JobRow) -> None:
        assert job.outcome
        assert job.scorer_version
        self._found.checked["scores"] += 1
        row = vars(self._sample) | vars(job) | {"program": None}
        timeout_s = 0.0
        if job.program:
            timeout_s = job.program.timeout_s
            row |= vars(job.program) | {"program": job.program.text}
        recorded = Judgement(job.outcome, job.extracted, job.reversed)
        judged = judge_stored(row, self._scorer, timeout_s)
        if judged == recorded:
            return
        cause: Cause = "score"
        message = f"{job.model}, {job.strategy}, sample '{job.sample_id}' of {job.dataset}, repeat {job.repeat}: "
        message += f"recorded as {_worded(recorded)}, but {_worded_now(judged)}."
        if job.scorer_version != SCORER_VERSION:
            cause = "newer_scorer" if job.scorer_version < SCORER_VERSION else "older_scorer"
            message += f" It was judged by scorer {job.scorer_version}, and this is {SCORER_VERSION}."
        self._found.add(cause, REPLIES, line, message)

    def _check_completeness(self) -> None:
        """Leaving out wrong replies would raise a figure as surely as changing them."""
        header, outline = self._bundle.header, self._bundle.outline
        if not header.has_every_job:
            self._found.notes.append("The sweep is a pilot or was not fully enqueued, so rows left out go unnoticed.")
            return
        if header.until:
            for message in miscounts(header.until, self._jobs_of_cells):
                self._found.add("missing", REPLIES, None, message)
            self._found.notes.append(f"Where `until` stopped is taken as {HEADER} records it.")
            return
        if self._jobs.total() != header.planned_jobs:
            message = f"It has {self._jobs.total():,} jobs, where {HEADER} says {header.planned_jobs:,}."
            self._found.add("missing", REPLIES, None, message)
        for name, dataset in self._remaker.datasets.items():
            for k, count in dataset.counts.items():
                if self._samples[name, k] != count:
                    message = f"{name} has {self._samples[name, k]:,} samples at k = {k}, and the seed gives {count:,}."
                    self._found.add("missing", SAMPLES, None, message)
            series = {key[1:]: jobs for key, jobs in self._jobs.items() if key[0] == name}
            if len(series) != outline.series_count:
                message = f"The models and strategies of {name} are not as many as {SWEEP_FILE} lists."
                self._found.add("missing", REPLIES, None, message)
            for (model, strategy), jobs in series.items():
                each = sum(dataset.counts.values()) * outline.repeats_of(strategy)
                if jobs != each:
                    message = f"{model}, {strategy} has {jobs:,} jobs on {name}, where {SWEEP_FILE} gives {each:,}."
                    self._found.add("missing", REPLIES, None, message)

    def _check_table(self) -> None:
        ours = {_cell(rows[0]): rows for rows in self._table.rows()}
        for line, row in self._bundle.archive.rows(RESULTS, ResultRow):
            self._found.checked["cells"] += 1
            recomputed = ours.pop(_cell(row), None)
            if recomputed is None:
                self._found.add("table", RESULTS, line, f"{_named(row)}: no job belongs to this row.")
                continue
            faults = min((_faults(row, right) for right in recomputed), key=len)
            if faults:
                self._found.add("table", RESULTS, line, f"{_named(row)}: {'; '.join(faults)} as the scores give.")
        for row, *_ in ours.values():
            self._found.add("table", RESULTS, None, f"{_named(row)}: this row is missing.")


def _faults(recorded: ResultRow, right: ResultRow) -> list[str]:
    pairs = [(name, getattr(recorded, name), value) for name, value in right]
    return [f"{name} is {theirs}, not {value}" for name, theirs, value in pairs if not _same(theirs, value)]


def _cell(row: ResultRow) -> tuple[object, ...]:
    return row.dataset, row.strategy, row.model, row.k, row.all_k


def _named(row: ResultRow) -> str:
    return f"{row.model}, {row.strategy}, {row.dataset}, k = {'all' if row.all_k else row.k}"


def _same(recorded: object, recomputed: object) -> bool:
    if isinstance(recorded, float) and isinstance(recomputed, float):
        return math.isclose(recorded, recomputed, abs_tol=_TOLERANCE)
    return recorded == recomputed


def _worded(judged: Judgement) -> str:
    answer = "" if judged.extracted is None else f" ({judged.extracted!r:.200})"
    if judged.reversed:
        answer += ", reversed"
    return f"{judged.outcome}{answer}"


def _worded_now(judged: Judged) -> str:
    if isinstance(judged, NoAnswer):
        return "the provider's filter stopped it, so it has no score"
    if isinstance(judged, ProgramToRun):
        return "the program in the reply is not the one whose result is recorded"
    if isinstance(judged, Unscored):
        return f"it cannot be scored. {judged.cause}"
    return f"the reply scores {_worded(judged)}"
