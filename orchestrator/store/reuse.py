"""Giving an enqueue's jobs the replies that are stored under other names, or in other sweeps."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from orchestrator.advice import Advice, Step
from orchestrator.errors import not_found
from orchestrator.scoring.judge import SCORER_VERSION
from orchestrator.store.database import Connection, Row, one_row, prefer_indexes
from orchestrator.store.matching import Matcher, hash_joins
from orchestrator.store.queries import as_json, load_queries
from orchestrator.sweeps.sweep import Sweep

_SQL = load_queries(Path(__file__).with_suffix(".sql"))
_JOBS_AT_ONCE = 8000


@dataclass(frozen=True)
class ReusableSweeps:
    """The stored sweeps as one sweep's `reuse` sees them."""

    own: int | None
    others: dict[int, str]  # the name of every other sweep, by its id
    chosen: list[int]
    warnings: list[str]


def find_reusable_sweeps(db: Connection, sweep: Sweep, *, as_new: bool = False) -> ReusableSweeps:
    reuse = sweep.spec.reuse
    rows = db.execute(_SQL["sweeps"], {"name": sweep.spec.name}).fetchall()
    own = next((row for row in rows if row["name"] == sweep.spec.name and not as_new), None)
    others = {row["id"]: row["name"] for row in rows if row is not own}
    own_id = own["id"] if own else None
    if own and own["run_of"]:  # a fresh run
        reuse = False
    if isinstance(reuse, bool):
        return ReusableSweeps(own_id, others, list(others) if reuse else [], [])
    listed_before = own["listed"] if own and isinstance(own["listed"], list) else []
    warnings = []
    for index, name in enumerate(reuse):
        if name == sweep.spec.name or name in others.values():
            continue
        if name not in listed_before:
            message = f"`reuse` lists '{name}', but there is no sweep of that name."
            error = not_found(message, name, others.values(), Advice(Step.LIST_SWEEPS))
            error.lead_with(sweep.place("reuse", index))
            raise error
        warnings.append(f"`reuse` lists '{name}', which is no longer stored. Replies already taken from it are kept.")
    return ReusableSweeps(own_id, others, [each for each, name in others.items() if name in reuse], warnings)


def has_reusable_replies(db: Connection, sweep: Sweep, sweeps: ReusableSweeps) -> bool:
    """Whether the chosen sweeps can answer a job that this one has stored and not yet bought."""
    if sweeps.own is None or not sweeps.chosen:
        return False
    servers = as_json({model.name: sweep.servers(model.name) for model in sweep.spec.models})
    asked = {"name": sweep.spec.name, "others": sweeps.chosen, "servers": servers}
    with hash_joins(db):
        return bool(one_row(db.execute(_SQL["has_reusable_replies"], asked))["found"])


class HeldBackPrompts:
    """The prompts that were asked before under another name.

    Their jobs are stored last: only then is it known which stored jobs the sweep no longer wants where they are.
    """

    def __init__(self, db: Connection, sweep: Sweep, matcher: Matcher) -> None:
        self._db, self._matcher = db, matcher
        self._page_prompts = max(1, _JOBS_AT_ONCE // (len(sweep.spec.models) * sweep.most_repeats))
        self._count = 0
        matcher.find_known_prompts()

    def hold_back_known(self, prompts: list[Row]) -> list[Row]:
        """Keeps those that were asked before, and returns the others."""
        with self._db.transaction():
            prefer_indexes(self._db, in_this_transaction=True)
            held = {row["position"] for row in self._db.execute(_SQL["hold_back"], {"prompts": as_json(prompts)})}
        self._count += len(held)
        return [prompt for prompt in prompts if prompt["position"] not in held]

    def pages(self) -> Iterator[list[Row]]:
        if not self._count:
            return
        self._matcher.pair_own(current_is_taken=True)
        self._matcher.pair_others()
        self._db.execute(_SQL["index_pairs"])
        after = -1
        while page := self._db.execute(_SQL["held_back"], {"after": after, "limit": self._page_prompts}).fetchall():
            yield page
            after = page[-1]["position"]


def rename_jobs(db: Connection, wanted: Row) -> None:
    db.execute(_SQL["paired"] + "\n" + _SQL["rename_jobs"], wanted)


def copy_replies(db: Connection, wanted: Row) -> int:
    """Give open jobs the replies that they were paired with. Returns how many came from other sweeps."""
    query = _SQL["paired"] + "\n" + _SQL["copy_replies"]
    return int(one_row(db.execute(query, wanted | {"scorer": SCORER_VERSION}))["reused"])
