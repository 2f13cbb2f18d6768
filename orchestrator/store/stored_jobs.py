"""What an enqueue would keep, reuse, buy and drop, found by the same matching. It stores nothing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import get_args

import orjson

from orchestrator.store.database import Connection, Row, one_row
from orchestrator.store.identity import prompt_digest
from orchestrator.store.matching import AskedPrompt, Matcher, hash_joins, open_matcher
from orchestrator.store.queries import load_queries
from orchestrator.store.repointing import find_repointings, name_clash_warnings
from orchestrator.store.reuse import ReusableSweeps, find_reusable_sweeps
from orchestrator.sweeps.order import interleave
from orchestrator.sweeps.stored_jobs import REASONS, Action, CellKey, Change, StoredJobs
from orchestrator.sweeps.sweep import Sweep

_SQL = load_queries(Path(__file__).with_suffix(".sql"))
# To say what `reuse` would save a new sweep is not worth rendering all its prompts. It is given up if no other sweep
# has asked one of the trial's, and otherwise ends with a lower bound.
_TRIAL_PROMPTS = 2000
_MOST_PROMPTS = 20_000
_ACTIONS: dict[str, Action] = {reason: action for action, reason in REASONS if action != "drop"}


def find_stored_jobs(db: Connection, sweep: Sweep, *, ask_again: bool = False, as_new: bool = False) -> StoredJobs:
    """Match the sweep's jobs with stored ones. With `as_new`, a stored sweep of the same name counts as any other."""
    sweeps = find_reusable_sweeps(db, sweep, as_new=as_new)
    repointings = find_repointings(db, sweep, only_new=not ask_again) if sweeps.own else []
    found = StoredJobs(
        repointings=repointings,
        spent_usd=one_row(db.execute(_SQL["spent"], {"sweep": sweeps.own}))["usd"],
        warnings=sweeps.warnings + name_clash_warnings(db, sweep, sweeps.chosen),
    )
    others = sweeps.chosen if sweep.spec.reuse else list(sweeps.others)
    again = [each.model for each in repointings if ask_again]
    setup_ids = range(len(sweep.setups))
    with open_matcher(db, sweep, own=sweeps.own, others=others, setup_ids=setup_ids, again=again) as matcher:
        if _ask(db, sweep, matcher):
            matcher.pair_own(current_is_taken=False)
            matcher.pair_others()
            with hash_joins(db):
                db.execute("analyze pairs")
                found = _counted(db, sweep, sweeps, found)
    return found


def _ask(db: Connection, sweep: Sweep, matcher: Matcher) -> bool:
    """Give the matcher the sweep's prompts. Returns False, having rendered few or none, if no stored job can serve."""
    if not (matcher.has_own or matcher.has_others):
        return False
    alike = {"fingerprint": sweep.prompts_fingerprint(), "repeats": sweep.most_repeats}
    if db.execute(_SQL["ask_stored_prompts"], alike).rowcount == sweep.prompt_count:
        return True
    db.execute(_SQL["forget_asked"])
    prompts = _prompts(sweep)
    if matcher.has_own or sweep.spec.reuse:
        matcher.ask(prompts)
        return True
    matcher.ask(islice(prompts, _TRIAL_PROMPTS))
    matcher.find_known_prompts()
    if not one_row(db.execute(_SQL["is_any_asked_known"]))["found"]:
        return False
    matcher.ask(islice(prompts, _MOST_PROMPTS - _TRIAL_PROMPTS))
    return True


def _prompts(sweep: Sweep) -> Iterator[AskedPrompt]:
    renderers = {
        dataset.name: [(strategy.name, strategy.renderer(dataset)) for strategy in sweep.strategies]
        for dataset in sweep.datasets
    }
    position = 0
    for dataset, sample, _, _ in interleave(sweep.datasets):
        for strategy, render in renderers[dataset.name]:
            digest = prompt_digest(orjson.dumps(render(sample)))
            yield position, dataset.name, sample.sample_id, sample.k, strategy, digest
            position += sweep.most_repeats


def _counted(db: Connection, sweep: Sweep, sweeps: ReusableSweeps, found: StoredJobs) -> StoredJobs:
    def rows(*queries: str) -> list[Row]:
        query = "\n".join(_SQL[name] for name in ("fates", *queries))
        return db.execute(query, {"reuses": bool(sweep.spec.reuse)}).fetchall()

    settled: Counter[CellKey] = Counter()
    jobs: Counter[tuple[str, Action, str]] = Counter()
    for row in rows("paired_cells"):
        if row["fate"] != "unanswered":
            settled[_cell(row)] += row["jobs"]
        if row["fate"] == "reused":
            jobs[row["model"], "reuse", f"answered in {sweeps.others[row['from_sweep']]}"] += row["jobs"]
        else:
            action = _ACTIONS[row["fate"]]
            jobs[row["model"], action, REASONS[action, row["fate"]]] += row["jobs"]
    if sweeps.own:
        # A pilot or an interrupted enqueue lacks samples and repeats that its file already had.
        is_whole = one_row(db.execute(_SQL["is_whole"], {"sweep": sweeps.own}))["is_whole"]
        for row in rows("unpaired", "differences"):
            difference = row["difference"]
            if not is_whole and row["action"] == "buy" and difference in ("samples", "repeats"):
                difference = "unanswered"
            jobs[row["model"], row["action"], REASONS[row["action"], difference]] += row["jobs"]
    elif jobs:
        for model in sweep.spec.models:
            reused = sum(count for cell, count in settled.items() if cell[0] == model.name)
            jobs[model.name, "buy", REASONS["buy", "unanswered"]] = sweep.jobs_of(model.name) - reused
    changes = [Change(*key, count) for key, count in jobs.items() if count]
    changes.sort(key=lambda change: (get_args(Action).index(change.action), change.model, change.reason))

    offers = [] if sweep.spec.reuse else rows("reusable_cells")
    reusable: Counter[CellKey] = Counter()
    for row in offers:
        reusable[_cell(row)] += row["jobs"]
    reusable_from = sorted({sweeps.others[row["from_sweep"]] for row in offers})
    at_least = bool(reusable) and one_row(db.execute(_SQL["count_asked"]))["prompts"] < sweep.prompt_count
    found = replace(found, reusable=reusable, reusable_from=reusable_from, reusable_at_least=at_least)
    return replace(found, settled=settled, changes=changes)


def _cell(row: Row) -> CellKey:
    return row["model"], row["dataset"], row["strategy"], row["k"]
