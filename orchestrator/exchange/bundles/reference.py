"""One model's prompts and replies in a bundle, as the reference of a check."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, cast

from orchestrator.errors import InputError, suggestion
from orchestrator.exchange.bundles.archive import RESULTS
from orchestrator.exchange.bundles.corrections import Corrections
from orchestrator.exchange.bundles.reading import Bundle
from orchestrator.exchange.bundles.records import JobRow, PromptRow, ResultRow, SampleRow
from orchestrator.exchange.bundles.remaking import Remaker
from orchestrator.files.spool import Spool
from orchestrator.model.sample import Sample
from orchestrator.model.twins import FACET, TWINS
from orchestrator.prompts.strategy import Message
from orchestrator.scoring.judge import CORRECT_OUTCOMES, SCORER_VERSION, Judgement, Scorer
from orchestrator.stats.check import Reply
from orchestrator.store.rescoring import judge_stored
from orchestrator.units import listing

Cell = tuple[str, int | None]  # a data set and k


@dataclass(frozen=True, slots=True)
class Prompt:
    dataset: str
    k: int | None
    sample_id: str
    cluster: str
    place: int  # in the spool
    reply: Reply | None  # the reference's. A fresh prompt has none.
    answer: str | None


@dataclass
class _Tally:
    """What guessing scores on one data set."""

    labels: Counter[str] = field(default_factory=Counter)
    guesses: list[float] = field(default_factory=list)


def series_in(bundle: Bundle) -> list[tuple[str, str]]:
    """The bundle's models and strategies that have replies."""
    rows = (row for _, row in bundle.archive.rows(RESULTS, ResultRow))
    return list(dict.fromkeys((row.model, row.strategy) for row in rows if row.done))


def chosen(names: list[str], wanted: str | None, likely: str | None, noun: str, flag: str) -> str:
    """The one that the user named, or the only one, or the `likely` one."""
    names = list(dict.fromkeys(names))
    if wanted is not None and wanted not in names:
        advice = suggestion(wanted, names) or f" It has {listing(names)}."
        raise InputError(f"The reference has no {noun} '{wanted}'.{advice}", flag)
    found = wanted or (names[0] if len(names) == 1 else likely)
    if found is None or found not in names:
        raise InputError(f"The reference has more than one {noun}: {listing(names)}. Choose one with `{flag}`.")
    return found


class Reference:
    """One model's samples and prompts, kept on disk. Those of each cell are in the sweep's own seeded order."""

    def __init__(self, bundle: Bundle, model: str, strategy: str, *, is_ours: bool) -> None:
        """`is_ours`: the bundle was just made from a stored sweep, so its plug-ins may be run."""
        self.name, self.model, self.strategy = bundle.header.name, model, strategy
        self.seed, self.judging = bundle.header.seed, bundle.judging
        self.prompts: dict[Cell, list[Prompt]] = {}
        self.first_job: JobRow | None = None
        self._spool: Spool[dict[str, Any]] = Spool(lambda row: row)
        self._tallies: dict[str, _Tally] = {}
        self._corrections, self._scorer = Corrections(bundle.header), Scorer(bundle.judging.equivalents)
        self._taken: set[tuple[str, str]] = set()
        self._streams: dict[Cell, Iterator[Sample]] = {}
        for sample, prompts, jobs in _by_sample(bundle):
            self._taken.add((sample.dataset, sample.sample_id))
            own = [job for job in jobs if (job.model, job.strategy, job.state) == (model, strategy, "done")]
            if not own or sample.facets.get(FACET) in TWINS or self._corrections.excludes(sample):
                continue
            if sample.needs_a_plugin and not is_ours:
                raise InputError(
                    f"Only a plug-in can judge its samples of the kind '{sample.kind}'. If you trust both, import the "
                    "bundle, and check against the sweep."
                )
            if messages := cast(list[Message], prompts[own[0].prompt_id].plain_messages()):
                self._add(sample, messages, own)
        if not self.prompts:
            raise InputError(f"The reference '{self.name}' holds no prompt that {model} answered.")
        with closing(sqlite3.connect("")) as scratch:
            self._remaker = Remaker(bundle, scratch, {})

    def chance_on(self, dataset: str) -> tuple[float, bool]:
        """What guessing scores, and whether that is a uniform guess."""
        tally = self._tallies[dataset]
        hits = max(tally.labels.values(), default=0) + sum(tally.guesses)
        return hits / (tally.labels.total() + len(tally.guesses)), not tally.labels

    def fresh_capacity(self, cell: Cell) -> int:
        """How many new prompts its generator may yet make."""
        dataset, k = cell
        generator = self._remaker.datasets.get(dataset)
        if not (generator and generator.seek and k in generator.counts and self._remaker.knows_strategy(self.strategy)):
            return 0
        return generator.counts[k] - len(self.prompts[cell])

    def nth(self, cell: Cell, nth: int) -> Prompt | None:
        """A cell's nth prompt: the reference's own, and after them fresh ones. None where the generator has no more."""
        dataset, k = cell
        while len(self.prompts[cell]) <= nth:
            if cell not in self._streams:
                self._streams[cell] = self._remaker.datasets[dataset].samples_from(k, len(self.prompts[cell]))
            sample = next(self._streams[cell], None)
            if sample is None:
                return None
            if (dataset, sample.sample_id) not in self._taken:
                self._keep(SampleRow.of(dataset, sample), self._remaker.prompt(dataset, self.strategy, sample) or [])
        return self.prompts[cell][nth]

    def sample(self, prompt: Prompt) -> Sample:
        return SampleRow.model_validate_json(self._spool.at(prompt.place)["sample"]).as_sample()

    def messages(self, prompt: Prompt) -> list[Message]:
        messages: list[Message] = self._spool.at(prompt.place)["messages"]
        return messages

    def _add(self, sample: SampleRow, messages: list[Message], jobs: list[JobRow]) -> None:
        self.first_job = self.first_job or jobs[0]
        tally = self._tallies.setdefault(sample.dataset, _Tally())
        if sample.chance is None:
            tally.labels[sample.expected] += 1
        else:
            tally.guesses.append(sample.chance)
        judged = [self._judged(sample, job) for job in jobs]
        first = jobs[0]
        reply = Reply(
            score=fmean(each.outcome in CORRECT_OUTCOMES for each in judged),
            unanswered=fmean(is_unanswered(each.outcome) for each in judged),
            input_tokens=first.input_tokens,
            output_tokens=first.output_tokens,
            served_id=first.served_model,
        )
        self._keep(sample, messages, reply, judged[0].extracted)

    def _keep(
        self, row: SampleRow, messages: list[Message], reply: Reply | None = None, answer: str | None = None
    ) -> None:
        place = self._spool.append(({"sample": row.model_dump_json(), "messages": messages},))
        cluster = f"{row.dataset}\0{row.cluster or row.template or row.pair_id or row.sample_id}"
        prompt = Prompt(row.dataset, row.k, row.sample_id, cluster, place, reply, answer)
        self.prompts.setdefault((row.dataset, row.k), []).append(prompt)

    def _judged(self, sample: SampleRow, job: JobRow) -> Judgement:
        """Judge a reply of the reference as the model's will be: by today's scorer, and with no score overruled."""
        job = self._corrections.as_scored(job)
        assert job.outcome
        if job.scorer_version != SCORER_VERSION and not job.program and not sample.needs_a_plugin:
            judged = judge_stored(vars(sample) | vars(job) | {"program": None}, self._scorer, 0)
            if isinstance(judged, Judgement):
                return judged
        return Judgement(job.outcome, job.extracted, job.reversed)


def is_unanswered(outcome: str) -> bool:
    return outcome not in (*CORRECT_OUTCOMES, "wrong")


def _by_sample(bundle: Bundle) -> Iterator[tuple[SampleRow, dict[str, PromptRow], list[JobRow]]]:
    sample: SampleRow | None = None
    prompts: dict[str, PromptRow] = {}
    jobs: list[JobRow] = []
    for _, entry in bundle.entries():
        if isinstance(entry, JobRow):
            jobs.append(entry)
        elif isinstance(entry, PromptRow):
            prompts[entry.prompt_id] = entry
        else:
            if sample:
                yield sample, prompts, jobs
            sample, prompts, jobs = entry, {}, []
    if sample:
        yield sample, prompts, jobs
