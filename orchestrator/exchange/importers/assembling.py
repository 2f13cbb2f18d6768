"""Replies in any order and from any number of files, gathered by sample and scored. They wait on disk."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any, get_args

import orjson
from pydantic import TypeAdapter, ValidationError

from orchestrator.datasets.questions.reader import QuestionReader
from orchestrator.errors import InputError
from orchestrator.exchange.bundles.archive import first_fault
from orchestrator.exchange.bundles.records import MAX_DATASETS, Entry, JobRow, PromptRow, SampleRow
from orchestrator.exchange.importers.found import REPLY, Found, Reply
from orchestrator.exchange.importers.questions import KnownQuestions, OwnQuestions
from orchestrator.exchange.importers.settings import PossibleSettings, digests
from orchestrator.model.kind import Style
from orchestrator.providers.finishes import filter_message
from orchestrator.scoring.judge import SCORER_VERSION, Judgement, Scorer
from orchestrator.store.rescoring import NoAnswer, Unscored, judge_stored
from orchestrator.sweeps.names import Label
from orchestrator.sweeps.private_params import public_params
from orchestrator.units import listing

ACCOUNT = "imported"

_MAX_WAYS_TO_ASK = 100
_NO_ORDER = (
    "This file does not say in which order the model saw the options, so a letter in a reply cannot be scored. "
    "Put them in that order in a column `choices`, and the right one in `answer`."
)
_LABEL: TypeAdapter[str] = TypeAdapter(Label)


class Assembly:
    def __init__(self, scratch: sqlite3.Connection, questions: OwnQuestions | KnownQuestions) -> None:
        self.jobs = 0
        self.notes: list[str] = []
        self.styles: dict[str, str] = {}  # by strategy
        self.models: dict[str, None] = {}
        self.files: list[tuple[str, Found]] = []
        self._scratch, self._questions = scratch, questions
        self._scorer = Scorer()
        self._settings: dict[tuple[int, str, str], list[dict[str, str]]] = {}  # of each data set, model and strategy
        self._possible = PossibleSettings(scratch)
        self._columns_of_settings: set[str] = set()
        scratch.execute("create table replies (dataset, sample, turn, file, place)")

    def add(self, file: str, found: Found) -> None:
        if len(found.tables) > MAX_DATASETS:
            raise InputError(f"This is over the limit of {MAX_DATASETS:,} data sets.", file)
        self.notes += found.notes
        for dataset, table in found.tables.items():
            reader = QuestionReader(table, found.options)
            for row, unnamed in zip(reader.rows, reader, strict=True):
                reply = found.replies.at(row.cells[REPLY])
                name = _label(dataset, "dataset", row.where)
                sample = self._questions.place(name, unnamed, reply.question_key, row.where)
                series = (sample[0], reply.job["model"], reply.job["strategy"], reply.settings)
                self._possible.add(series, (sample[1], reply.order), reply.possible_settings or {})
                fields = (*sample, reply.order, len(self.files), row.cells[REPLY])
                self._scratch.execute("insert into replies values (?, ?, ?, ?, ?)", fields)
                self.jobs += 1
            if reader.has_ordered_the_options:
                raise InputError(_NO_ORDER, table.name)
            self.notes += reader.notes()
        self.files.append((file, found))

    def name_the_series(self) -> None:
        """Name the strategies. Call it after the last file, since only all files together show how runs differ."""
        self._columns_of_settings = self._possible.found()
        for dataset, index, place in self._scratch.execute("select dataset, file, place from replies order by rowid"):
            self._series(dataset, self.files[index][1].replies.at(place))

    def entries(self) -> Iterator[Entry]:
        """The samples, prompts and scored jobs. The notes are complete only once all of these are read."""
        rows = self._scratch.execute("select dataset, sample, file, place from replies order by 1, 2, turn, rowid")
        groups = groupby(rows, lambda row: row[:2])
        repeated = 0
        verdicts: Counter[tuple[bool, bool]] = Counter()  # theirs and ours
        for (dataset, sample), ((number, _), group) in zip(self._questions.samples(), groups, strict=True):
            row = SampleRow.of(dataset, sample)
            yield row
            prompts: dict[bytes, str] = {}
            turns: Counter[tuple[str, str]] = Counter()
            for _, _, index, place in group:
                file, found = self.files[index]
                reply = found.replies.at(place)
                prompt = orjson.dumps(reply.messages)
                named = {"dataset": dataset, "sample_id": row.sample_id}
                if prompt not in prompts:
                    prompts[prompt] = str(len(prompts))
                    yield PromptRow.model_validate(named | {"prompt_id": prompts[prompt], "messages": reply.messages})
                job = reply.job | named | self._series(number, reply)
                repeat = turns[job["model"], job["strategy"]]
                turns[job["model"], job["strategy"]] += 1
                repeated += repeat > 0
                job |= {"repeat": repeat, "prompt_id": prompts[prompt], "imported_from": file, "cost_usd": 0}
                scored = _validated(job | self._score(row, job), reply.where)
                if scored.their_correct is not None and scored.outcome:
                    verdicts[scored.their_correct, scored.is_correct] += 1
                yield scored
        if verdicts:
            self.notes.append(
                f"Of {verdicts.total():,} replies with another tool's verdict, {verdicts[False, True]:,} are right "
                f"only by our scorer and {verdicts[True, False]:,} only by theirs. `export` has both."
            )
        if repeated:
            self.notes.append(
                f"{repeated:,} replies answer a question that their model had answered: they are repeats."
            )

    def _series(self, dataset: int, reply: Reply) -> dict[str, Any]:
        """Who was asked, and how. The first time that it sees a model or a strategy, it keeps the name."""
        model, strategy = (_label(reply.job[part], part, reply.where) for part in ("model", "strategy"))
        style = reply.job.get("style") or next((each for each in get_args(Style) if each == strategy.lower()), "direct")
        params = public_params(reply.job["params"])
        cap = params.pop("max_tokens", None)
        # Replies that were asked for in different ways are not repeats of each other.
        settings = digests({"style": style, **params}) | (reply.settings or {})
        settings |= {
            name: value for name, value in (reply.possible_settings or {}).items() if name in self._columns_of_settings
        }
        known = self._settings.setdefault((dataset, model, strategy), [settings])
        if settings not in known:
            known.append(settings)
            if len(known) > _MAX_WAYS_TO_ASK:
                message = f"'{model}' has over {_MAX_WAYS_TO_ASK} sets of parameters. Leave out those that vary by row."
                raise InputError(message, reply.where)
            differing = listing(sorted({name for name, _ in settings.items() ^ known[0].items()}))
            self.notes.append(
                f"{reply.where}: {differing} differs from before, so this is '{strategy} ({len(known)})'."
            )
        if settings != known[0]:
            strategy = f"{strategy} ({known.index(settings) + 1})"
        self.models[model] = None
        self.styles.setdefault(strategy, style)
        served = {"account": ACCOUNT, "provider_model": reply.job.get("provider_model") or model}
        return served | {"model": model, "strategy": strategy, "style": style, "params": params, "max_tokens": cap}

    def _score(self, sample: SampleRow, job: dict[str, Any]) -> dict[str, Any]:
        if job.get("error"):
            return {"state": "failed", "their_correct": None, "latency_ms": None, "truncated": False, "cost_usd": None}
        row = vars(sample) | {"truncated": False, "refused": False, "program": None} | job
        judged = judge_stored(row, self._scorer, 0)
        if isinstance(judged, NoAnswer):
            filtered = {"error": filter_message(job["finish_reason"]), "failure": "filtered"}
            return filtered | {"state": "failed", "response": None, "their_correct": None}
        if isinstance(judged, Unscored):
            return {"state": "unscored", "error": judged.cause}
        if isinstance(judged, Judgement):
            score = {"outcome": judged.outcome, "extracted": judged.extracted, "reversed": judged.reversed}
            return score | {"state": "done", "scorer_version": SCORER_VERSION}
        return {"state": "replied"}  # its program is for the sandbox


def _label(text: str, column: str, where: str) -> str:
    if text.isascii() and text.isprintable() and 0 < len(text.strip()) == len(text) <= 100:
        return text
    try:
        return _LABEL.validate_python(text)
    except ValidationError as failure:
        raise InputError(f"'{column}': {first_fault(failure)}", where) from None


def _validated(job: dict[str, Any], where: str) -> JobRow:
    try:
        return JobRow.model_validate(job)
    except ValidationError as failure:
        raise InputError(first_fault(failure), where) from None
