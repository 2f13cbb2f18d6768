"""`check`: asking a model its reference's prompts, a look at a time, until it is known how the two compare.

Each check is a sweep of one model, which grows with each look, and a row of `checks` with the verdict.
"""

import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import fmean
from typing import Any

from orchestrator.analysis.trends import record_trend
from orchestrator.app.quick_sweep import QuickSweep, quick_mapping
from orchestrator.app.running import Watcher, run_sweep
from orchestrator.app.session import Session
from orchestrator.app.sharing import bundle_sweep
from orchestrator.dispatch.child_worker import ChildWorker
from orchestrator.errors import InputError
from orchestrator.exchange.bundles.archive import open_archive
from orchestrator.exchange.bundles.reading import Bundle
from orchestrator.exchange.bundles.reference import Cell, Prompt, Reference, chosen, is_unanswered, series_in
from orchestrator.model.options import Selection
from orchestrator.model.sample import Dataset, Sample
from orchestrator.prompts.strategy import BUILT_IN_STRATEGIES, Message
from orchestrator.reporting.checks import Checked, Flip
from orchestrator.stats import check
from orchestrator.stats.horizon import Level, threshold_for
from orchestrator.store import checks, control
from orchestrator.store.database import Connection
from orchestrator.sweeps.auto_cap import AUTO
from orchestrator.sweeps.estimates import Load, estimate_cost_usd
from orchestrator.sweeps.params import merge_params, with_cap
from orchestrator.sweeps.private_params import without_left_out
from orchestrator.sweeps.sweep import Sweep
from orchestrator.units import counted, dollars, grouped, slug

_AS_EVAL = ("accounts", "models", "params", "budget_usd")
_FLIPS_SHOWN = 3
_NAME_CHARACTERS = 50
_NO_DATA = [{"source": "ancestry", "k": 1, "limit": 1}]  # until the reference's prompts take its place


@contextmanager
def _open_reference(session: Session, against: str) -> Iterator[tuple[Bundle, bool]]:
    """A bundle's path or a sweep's name. Also gives whether it is a stored sweep."""
    with tempfile.TemporaryDirectory(prefix="infersweep-") as folder:
        path = Path(against)
        is_stored = not path.is_file() and path.suffix != ".zip"
        if is_stored:
            path = Path(folder) / "reference.zip"
            bundle_sweep(session.database(), against, path)
        with open_archive(path) as archive:
            if archive.altered_files():
                raise InputError(f"{path} has changed since it was written. `orchestrator verify` says where.")
            yield Bundle(archive), is_stored


def prepare(
    session: Session,
    asked: QuickSweep,
    against: str,
    reference_model: str | None,
    strategy: str | None,
    *,
    margin: float,
    max_calls: int | None,
    keeps_cap: bool,
) -> list["Check"]:
    """One for each model and effort. Of a reference with several models, each takes the one of its own name.

    `keeps_cap`: `max_tokens` is to be the reference's.
    """
    as_eval = quick_mapping(session, asked)
    fields = {name: as_eval[name] for name in _AS_EVAL if name in as_eval}
    fields["name"] = _new_name(session.database(), "estimate")  # it is never stored
    if keeps_cap and "max_tokens" not in asked.params:
        fields["params"].pop("max_tokens", None)
    rows = session.build_sweep(fields | {"datasets": _NO_DATA}).spec.models
    references: dict[tuple[str, str], Reference] = {}
    prepared = []
    with _open_reference(session, against) as (bundle, is_stored):
        series = series_in(bundle)
        if not series:
            raise InputError(f"The reference '{bundle.header.name}' has no replies yet.")
        for row in rows:
            model = chosen([name for name, _ in series], reference_model, row.name, "model", "--reference-model")
            its = chosen([each for name, each in series if name == model], strategy, None, "strategy", "--strategy")
            if (model, its) not in references:
                references[model, its] = Reference(bundle, model, its, is_ours=is_stored)
            own = fields | {"models": [row.model_dump(exclude_unset=True)]}
            prepared.append(Check(row.name, references[model, its], own, margin, max_calls))
    return prepared


class Check:
    def __init__(
        self, model: str, reference: Reference, fields: Mapping[str, Any], margin: float, max_calls: int | None
    ) -> None:
        """`fields` are a sweep's, with one model: its accounts, and any parameters that replace the reference's."""
        self.model, self._reference, self._margin = model, reference, margin
        self._most_calls = max_calls or check.MOST_CALLS
        job = reference.first_job
        assert job
        theirs = with_cap(without_left_out(job.params), job.max_tokens or AUTO)
        strategy = {"name": reference.strategy}  # its wording is in the reference's prompts
        if reference.strategy not in BUILT_IN_STRATEGIES:
            strategy["like"] = job.style
        self.fields = {
            **fields,
            "seed": reference.seed,
            "datasets": _NO_DATA,
            "strategies": [strategy],
            "params": with_cap(*merge_params(theirs, fields["params"])),
            "equivalents": reference.judging.equivalents,
            "program_timeout_s": reference.judging.program_timeout_s,
            "metrics": [],
        }
        self._cells = list(reference.prompts)
        self._known = [prompt for cell in self._cells for prompt in reference.prompts[cell] if prompt.reply]
        self._shares = dict(_shares(reference, self._cells))

    def outline(self, session: Session) -> Sweep:
        """With as many of the reference's own prompts as a check is likely to ask, for an estimate."""
        prompts = list(islice(self._order(fresh=False), min(check.LIKELY_CALLS, self._most_calls)))
        return self._asking(session.build_sweep(self.fields), prompts)

    def estimate(self, outline: Sweep) -> str:
        replies = [prompt.reply for prompt in islice(self._order(fresh=False), outline.job_count) if prompt.reply]
        sent = sum(reply.input_tokens or 0 for reply in replies)
        received = sum(reply.output_tokens or 0 for reply in replies)
        usd = estimate_cost_usd(outline, self.model, Load(len(replies), sent, received))
        cost = f", which is about {dollars(usd)} with replies as long as the reference's" if usd else ""
        return f"{self.model}: a pass takes about {counted(len(replies), 'call')}{cost}. A clear loss takes far fewer."

    def run(self, session: Session, watcher: Watcher, budget_usd: float | None) -> Checked:
        with ChildWorker() as worker:
            return self._run(session, watcher, worker, budget_usd)

    def _run(self, session: Session, watcher: Watcher, worker: ChildWorker, budget_usd: float | None) -> Checked:
        db = session.database()
        limits = {} if budget_usd is None else {"budget_usd": budget_usd}
        base = session.build_sweep(self.fields | limits | {"name": _new_name(db, self.model)})
        order = self._order(fresh=True)
        asked: list[Prompt] = []
        found, rows, shortfall = check.Comparison("undecided", 0), {}, "it reached its limit of calls"
        for look in check.looks(self._most_calls):
            more = list(islice(order, look - len(asked)))
            is_last = len(asked) + len(more) < look
            if more:
                asked += more
                with Session() as round_session:  # it holds the sweep's lock once the round is over
                    sweep = self._asking(base, asked)
                    status = run_sweep(
                        round_session, sweep, watcher, pilot=None, wait="not for money", shared_worker=worker
                    )
            if status.state != "finished":
                # Replies that came first are no fair sample, so the last whole look stands.
                is_spent = any(wait.kind == "budget" for wait in status.waits)
                shortfall = "its budget ran out" if is_spent else f"its sweep is {status.state}"
                control.cancel(db, status.name)  # or a worker might later buy the rest, for no verdict
                break
            rows = checks.replies_of(db, status.name)
            if status.failed > check.MOST_FAILED * status.total:
                found = check.Comparison("undecided", status.done)
                shortfall = f"{status.failed:,} of its {status.total:,} calls failed"
                break
            found = check.compare(self._pairs(asked, rows), self._margin, is_last=is_last)
            if is_last:
                shortfall = "the reference has too few replies to tell"
            if found.verdict != "undecided" or is_last:
                break
        checks.record(db, status.name, self._reference.name, self.model, found, status.done, self._margin)
        record_trend(db, status.name)
        return Checked(
            model=self.model,
            reference=self._reference.name,
            reference_model=self._reference.model,
            sweep=status.name,
            comparison=found,
            margin=self._margin,
            calls=status.done,
            failed=status.failed,
            cost_usd=status.spent_usd,
            shortfall=shortfall if found.verdict == "undecided" else None,
            flips=list(islice(self._flips(asked, rows, found), _FLIPS_SHOWN)),
        )

    def _order(self, *, fresh: bool) -> Iterator[Prompt]:
        """Every prompt of the reference comes before any fresh one."""
        reference = self._reference
        own = Counter(self._cells.index((prompt.dataset, prompt.k)) for prompt in self._known)
        capacities: list[Mapping[int, int]] = [own]
        if fresh:
            room = {place: reference.fresh_capacity(self._cells[place]) for place in self._shares}
            capacities.append({place: min(room[place], check.FRESH_FOR_EACH * own[place]) for place in room})
        taken: Counter[int] = Counter()
        for capacity in capacities:
            for place in check.in_turn(self._shares, capacity):
                if prompt := reference.nth(self._cells[place], taken[place]):
                    taken[place] += 1
                    yield prompt

    def _asking(self, base: Sweep, prompts: Sequence[Prompt]) -> Sweep:
        reference, source = self._reference, f"prompts of {self._reference.name}"
        datasets, kept = [], {}
        for name, own in grouped(prompts, lambda prompt: prompt.dataset).items():
            by_k = grouped(sorted(own, key=lambda prompt: prompt.k or 0), lambda prompt: prompt.k)
            counts = {k: len(at_k) for k, at_k in by_k.items()}
            datasets.append(Dataset(name, counts, partial(_samples, reference, by_k)))
            kept[name] = partial(_messages, reference, {prompt.sample_id: prompt for prompt in own})
        (strategy,) = base.strategies
        selections = [Selection(source=source, name=dataset.name) for dataset in datasets]
        return replace(
            base,
            spec=base.spec.model_copy(update={"datasets": selections}),
            datasets=datasets,
            sources=dict.fromkeys(kept, source),
            strategies=[replace(strategy, kept=kept, fingerprint=f"{strategy.fingerprint} {source}")],
        )

    def _pairs(self, asked: Sequence[Prompt], rows: checks.Replies) -> list[check.Pair]:
        strata = {cell: place for place, cell in enumerate(self._cells) if place in self._shares}
        clusters: dict[str, int] = {}
        pairs = []
        for prompt in [*self._known, *(prompt for prompt in asked if not prompt.reply)]:
            if (prompt.dataset, prompt.k) in strata:
                row = rows.get((prompt.dataset, prompt.sample_id))
                cluster = clusters.setdefault(prompt.cluster, len(clusters))
                pairs.append(
                    check.Pair(strata[prompt.dataset, prompt.k], cluster, prompt.reply, _reply(row) if row else None)
                )
        return pairs

    def _flips(self, asked: Sequence[Prompt], rows: checks.Replies, found: check.Comparison) -> Iterator[Flip]:
        """Those that went the way of the verdict, shortest first."""
        if found.verdict not in ("worse", "better"):
            return
        for prompt in sorted(asked, key=lambda prompt: prompt.k or 0):
            row = rows.get((prompt.dataset, prompt.sample_id))
            if (
                row
                and prompt.reply
                and row.correct == (found.verdict == "better")
                and prompt.reply.score == (not row.correct)
            ):
                sample = self._reference.sample(prompt)
                yield Flip(
                    prompt.dataset, prompt.sample_id, sample.question, sample.expected, prompt.answer, row.extracted
                )


def _shares(reference: Reference, cells: list[Cell]) -> Iterator[tuple[int, float]]:
    """By place among the cells. Data sets weigh as their replies do, and samples with no k are all alike."""
    for dataset, own in grouped(cells, lambda cell: cell[0]).items():
        scores = {k: [each.reply.score for each in reference.prompts[dataset, k] if each.reply] for _, k in own}
        levels = [Level(k, fmean(at_k), len(at_k)) for k, at_k in scores.items() if k]
        chance, is_guess = reference.chance_on(dataset)
        for k, share in check.shares_of_k(levels, threshold_for(chance, is_guess=is_guess)).items():
            yield cells.index((dataset, k)), share * sum(level.calls for level in levels)
        yield from ((cells.index((dataset, k)), len(at_k)) for k, at_k in scores.items() if not k)


def _samples(reference: Reference, by_k: Mapping[int | None, list[Prompt]], k: int | None) -> Iterator[Sample]:
    return map(reference.sample, by_k[k])


def _messages(reference: Reference, by_id: Mapping[str, Prompt], sample: Sample) -> list[Message]:
    return reference.messages(by_id[sample.sample_id])


def _reply(row: checks.StoredReply) -> check.Reply:
    return check.Reply(row.correct, is_unanswered(row.outcome), row.input_tokens, row.output_tokens, row.served_model)


def _new_name(db: Connection, model: str) -> str:
    """A check never takes an earlier one's replies."""
    stem = f"check-{slug(model)[:_NAME_CHARACTERS].strip('-')}-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    taken = set(control.sweep_names(db))
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken)
