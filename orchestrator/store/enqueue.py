"""Storing a sweep and its jobs, as a stream of chunks that workers can start on at once.

Each chunk commits whole, and storing one again changes nothing, so an interrupted enqueue is simply repeated.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from orchestrator.store.accounts import claim_accounts
from orchestrator.store.control import sweep_lock
from orchestrator.store.corrections import keep_corrected_labels
from orchestrator.store.database import Connection, in_transaction, one_row
from orchestrator.store.job_writer import JobWriter
from orchestrator.store.matching import open_matcher
from orchestrator.store.queries import as_json, load_queries
from orchestrator.store.repointing import models_to_ask_again, name_clash_warnings, set_aside
from orchestrator.store.rescoring import rescore_changed_labels
from orchestrator.store.reuse import HeldBackPrompts, find_reusable_sweeps, has_reusable_replies
from orchestrator.sweeps.order import OrderedSample, interleave
from orchestrator.sweeps.plan import Ceiling, call_ceilings, find_warnings
from orchestrator.sweeps.previews import preview_prompts
from orchestrator.sweeps.stored_jobs import Repointed
from orchestrator.sweeps.sweep import Sweep
from orchestrator.sweeps.tariffs import Tariff
from orchestrator.version import VERSION

_SQL = load_queries(Path(__file__).with_suffix(".sql"))
_FIRST_CHUNK_JOBS = 64
_CHUNK_JOBS = 8000
_CHUNK_SAMPLES = 1000
_TEMPLATE_TRIAL_PROMPTS = 2000  # of each data set, so that a faulty template is refused before anything is stored


@dataclass(frozen=True)
class Enqueued:
    sweep_id: int
    jobs: int
    unreplied: int
    paused: bool
    warnings: list[str]
    reused: int  # replies that this enqueue copied


def enqueue(
    db: Connection,
    sweep: Sweep,
    *,
    pilot: int | None = None,
    repointed: Repointed | None = None,
    on_progress: Callable[[int, int], None] = lambda sweep_id, samples: None,
) -> Enqueued:
    """Store the sweep and its jobs.

    `on_progress` is called with the sweep's id and the number of samples stored so far, first with 0. `repointed` says
    what becomes of replies from ids or servers that their models' names no longer point at.
    """
    if sweep.unreachable:
        raise sweep.unreachable
    own_wording = any(entry.has_template or entry.examples or entry.constrain for entry in sweep.spec.strategies)
    previews = preview_prompts(sweep, _TEMPLATE_TRIAL_PROMPTS if own_wording else 1)
    with sweep_lock(db, sweep.spec.name):
        sweeps = find_reusable_sweeps(db, sweep)
        warnings = sweeps.warnings + name_clash_warnings(db, sweep, sweeps.chosen)
        again = models_to_ask_again(db, sweep, repointed)
        renew = bool(again) or has_reusable_replies(db, sweep, sweeps)
        ceilings = call_ceilings(sweep, previews)
        stored = in_transaction(db, partial(_store_settings, db, sweep, pilot, ceilings, again, renew))
        key = {"sweep": stored["id"], "generation": stored["generation"]}
        on_progress(stored["id"], 0)
        reused = 0
        if sweep.finds_horizons or (sweep.spec.until and pilot is None):
            reused = _enqueue_adaptive(db, sweep, stored, sweeps.chosen, on_progress)
        elif not stored["enqueued"]:
            writer = JobWriter(db, sweep, key, pilot, merge=stored["was_begun"])
            # A pilot of a sweep that has run before keeps every reply in view, so it has to see every sample.
            chunks = _chunks(interleave(sweep.datasets, None if writer.merge else pilot), sweep)
            for _ in _store_jobs(db, sweep, writer, chunks, stored["id"], sweeps.chosen):
                on_progress(stored["id"], writer.samples_stored)
            reused = writer.replies_reused
            if writer.merge or reused:
                rescore_changed_labels(db, sweep.spec.name)
        keep_corrected_labels(db, sweep.spec.name, stored["id"])
        row = one_row(db.execute(_SQL["finish"], key))
    warnings += find_warnings(sweep, previews)
    return Enqueued(stored["id"], row["jobs"], row["unreplied"], row["state"] == "paused", warnings, reused)


def _enqueue_adaptive(
    db: Connection, sweep: Sweep, stored: dict[str, Any], others: list[int], on_progress: Callable[[int, int], None]
) -> int:
    """Fill the reserve, and decide the rounds that stored replies can answer. Returns how many were reused."""
    from orchestrator.store import reserve, rounds, searches  # slow: they bring NumPy

    own, reused = stored["id"], 0
    if not stored["enqueued"]:
        searches.mark_adaptive(db, sweep, own)
        stocked = reserve.stocked_at_enqueue(db, sweep, [own, *others])
        key = {"sweep": own, "generation": -stored["generation"]}
        writer = JobWriter(db, stocked, key, None, merge=stored["was_begun"])
        chunks = reserve.recording_places(db, stocked, own, _chunks(interleave(stocked.datasets), stocked))
        for _ in _store_jobs(db, stocked, writer, chunks, own, others):
            on_progress(own, writer.samples_stored)
        reused = writer.replies_reused
        searches.begin_searches(db, sweep, own, writer.setup_ids)
    rounds.advance(db, own)
    return reused


def _store_jobs(
    db: Connection, sweep: Sweep, writer: JobWriter, chunks: Iterator[list[OrderedSample]], own: int, others: list[int]
) -> Iterator[None]:
    """Store the chunks' samples and jobs, and yield after each commit."""
    if not (writer.merge or others):
        for chunk in chunks:
            writer.store_jobs(writer.store_samples(chunk))
            yield
        return
    with open_matcher(db, sweep, own=own, others=others, setup_ids=writer.setup_ids) as matcher:
        held_back = HeldBackPrompts(db, sweep, matcher)
        for chunk in chunks:
            writer.store_jobs(held_back.hold_back_known(writer.store_samples(chunk)))
            yield
        for prompts in held_back.pages():
            writer.store_jobs(prompts, paired=True)
            yield


def _store_settings(
    db: Connection,
    sweep: Sweep,
    pilot: int | None,
    ceilings: Mapping[tuple[str, str], Ceiling],
    asked_again: list[str],
    renew: bool,
) -> dict[str, Any]:
    spec = sweep.spec
    settings = {
        "name": spec.name,
        "fingerprint": f"{sweep.fingerprint()} {pilot}",
        "stored_as": sweep.stored_as if pilot is None else None,
        "prompts_fingerprint": sweep.prompts_fingerprint(),
        "planned_jobs": sweep.job_count,
        "pilot": pilot,
        "spec": as_json(spec.model_dump(mode="json", exclude_unset=True)),
        "seed": spec.seed,
        "version": VERSION,
        "budget_usd": spec.budget_usd,
        "renew": renew,
    }
    db.execute(_SQL["forget_unavailable_metrics"], settings)
    db.execute(_SQL["renew_fingerprint"], settings)
    stored = one_row(db.execute(_SQL["store_sweep"], settings))
    key = {"sweep": stored["id"]}
    if not stored["enqueued"]:
        db.execute(_SQL["forget_searches"], key)
    if asked_again:
        set_aside(db, key | {"generation": stored["generation"]}, asked_again)
    names = claim_accounts(db, sweep.accounts, stored["id"])
    db.execute(_SQL["forgive_accounts"], {"accounts": list(names.values())})
    unpriced = {(row["model"], row["account"]) for row in db.execute(_SQL["clear_settings"], key) if row["unpriced"]}
    for route in sweep.routes:
        row = key | vars(route) | _price_columns(route.tariff, ceilings.get((route.model, route.account)))
        factors = dict(route.pricing.tier_factors) if route.pricing else {}
        row |= {"account": names[route.account], "tier_factors": as_json(factors)}
        row["jobs_per_sample"] = sweep.jobs_per_sample(route.model)
        db.execute(_SQL["store_route"], row)
        if route.tariff and (route.model, row["account"]) in unpriced:
            db.execute(_SQL["price_replies"], row)
    for dataset in sweep.datasets:
        row = {"name": dataset.name, "source": sweep.sources[dataset.name], "content_hash": dataset.content_hash}
        db.execute(_SQL["store_dataset"], key | row | {"kept_from": sweep.kept_from.get(dataset.name)})
    return stored


def _price_columns(tariff: Tariff | None, ceiling: Ceiling | None) -> dict[str, Any]:
    if tariff is None or ceiling is None:
        return dict.fromkeys(("input_price", "output_price", "tariff", "ceiling_usd")) | {"capped": False}
    prices = {"input_price": tariff.tiers[0].input, "output_price": tariff.tiers[0].output}
    return prices | {"tariff": as_json(tariff.as_json()), "ceiling_usd": ceiling.usd, "capped": ceiling.capped}


def _chunks(samples: Iterator[OrderedSample], sweep: Sweep) -> Iterator[list[OrderedSample]]:
    """Cut the samples into chunks. The first are small, so that the first call does not wait for the rest."""
    jobs_per_sample = sweep.job_count // sweep.sample_count
    jobs = _FIRST_CHUNK_JOBS
    while True:
        size = min(max(1, jobs // jobs_per_sample), _CHUNK_SAMPLES)
        chunk = list(islice(samples, size))
        if not chunk:
            return
        yield chunk
        jobs = min(jobs * 2, _CHUNK_JOBS)
