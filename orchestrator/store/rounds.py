"""The rounds of an adaptive sweep. When every job of a search's round has ended, its rule chooses the next.

A decision commits together with the jobs that it releases, and depends on nothing but their predecessors' scores.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from orchestrator.errors import InfersweepError
from orchestrator.stats.growth import Measurement, predict_at
from orchestrator.stats.horizon import threshold_for
from orchestrator.stats.stopping.prefix import Prefix, Stream
from orchestrator.stats.stopping.rule import RULES, Decision, Goal
from orchestrator.store.database import Connection, Row, in_transaction, one_row, prefer_indexes
from orchestrator.store.queries import as_json, load_queries
from orchestrator.store.reserve import SampleOrder, order_of, restock

_SQL = load_queries(Path(__file__).with_suffix(".sql"))
_SEARCHES_AT_ONCE = 50
_NO_SCORE = ("failed", "overflowed", "twin")


@dataclass(frozen=True)
class _Search:
    number: int
    round: int  # how many it has released
    streams: list[Stream]
    setups: list[int]
    lengths: list[int]
    goal: Goal

    @classmethod
    def of(cls, row: Row, sweep: Row) -> "_Search":
        streams = [Stream(**each) for each in row["streams"]]
        dataset, own = streams[0].dataset, row["goal"]
        # A search that an earlier release began has a stream for every k, and no threshold of its own.
        runs = own.get("samples") or [(stream.k, stream.k, stream.samples) for stream in streams if stream.k]
        goal = Goal(
            sweep["target"],
            sweep["few_rounds"],
            sweep["max_calls"],
            own.get("pilot_calls"),
            sweep["thresholds"].get(dataset) or threshold_for(sweep["chances"][dataset]),
            {k: samples for first, last, samples in runs for k in range(first, last + 1)},
            forbids_thinking=own.get("forbids_thinking", False),
            forecasts=True,
            head_start=dict(own.get("head_start", ())),
            settled=own.get("settled"),
        )
        return cls(row["number"], row["round"], streams, row["setups"], row["lengths"], goal)

    def opening(self, streams: Sequence[Stream]) -> "_Search":
        """This search with more streams, which are its first one at other k."""
        return replace(
            self,
            streams=[*self.streams, *streams],
            setups=self.setups + self.setups[:1] * len(streams),
            lengths=self.lengths + [0] * len(streams),
        )

    def spans(self, starts: Sequence[int], ends: Sequence[int]) -> Iterator[Row]:
        """Each stream's jobs from its start to its end, as the query `spanned_jobs` takes them."""
        for index, (stream, start, end) in enumerate(zip(self.streams, starts, ends, strict=True)):
            if start < end:
                dataset, k = order_of(stream.dataset, stream.k)
                place = {
                    "search": self.number,
                    "stream": index,
                    "setup": self.setups[index],
                    "dataset": dataset,
                    "k": k,
                }
                yield place | {"samples": stream.samples, "first_job": start, "end_job": end}


def advance(db: Connection, sweep_id: int) -> None:
    """Makes every decision that is due. It makes none while another session holds the sweep's lock."""
    key = {"sweep": sweep_id}
    if not one_row(db.execute(_SQL["is_due"], key))["due"]:
        return
    with _lock_if_free(db, key) as sweep:
        while sweep and _decide_some(db, key | {"generation": sweep["generation"]}, sweep):
            pass


def record_problem(db: Connection, sweep_id: int, problem: str) -> None:
    """Store why no round could be chosen, for `status` to show. The next decision clears it."""
    db.execute(_SQL["record_problem"], {"sweep": sweep_id, "problem": problem})


@contextmanager
def _lock_if_free(db: Connection, key: Row) -> Iterator[Row | None]:
    lock = db.execute(_SQL["try_lock"], key).fetchone()
    if not lock or not lock["locked"]:
        yield None
        return
    try:
        yield db.execute(_SQL["settings"], key).fetchone()
    finally:
        if not db.broken:
            db.execute(_SQL["unlock"], lock)


def _decide_some(db: Connection, key: Row, sweep: Row) -> bool:
    db.execute(_SQL["reopen_changed"], key)
    searches = [_Search.of(row, sweep) for row in db.execute(_SQL["due"], key | {"limit": _SEARCHES_AT_ONCE})]
    if not searches:
        return False
    asked = [span for search in searches for span in search.spans([0] * len(search.lengths), search.lengths)]
    with db.transaction():
        prefer_indexes(db, in_this_transaction=True)
        rows = db.execute(_SQL["spanned_jobs"] + "\n" + _SQL["prefixes"], key | {"spans": as_json(asked)}).fetchall()
    read = {(row["search"], row["stream"]): row for row in rows}
    updates = []
    spans: list[dict[str, Any]] = []
    needed: dict[SampleOrder, int] = {}
    for search in searches:
        found = [read.get((search.number, index)) for index in range(len(search.streams))]
        # A job can be reopened after its round has ended.
        unfinished = [job for row in found if row for job in row["unfinished"] or ()]
        if unfinished:
            updates.append(_update(search, None) | {"unfinished": unfinished})
            continue
        decision = RULES.built_in[sweep["rule"]].decide(search.goal, _prefixes(search, found))
        widened = search.opening(decision.opened)
        updates.append(_update(widened, decision) | {"rest": _rest(search, found, decision)})
        spans += widened.spans(widened.lengths, decision.lengths)
    for span in spans:
        order = (span["dataset"], span["k"])
        needed[order] = max(needed.get(order, 0), min(span["end_job"], span["samples"]))
    restock(db, key, needed)
    in_transaction(db, partial(_record, db, key | {"spans": as_json(spans), "rows": as_json(updates)}))
    return True


def _prefixes(search: _Search, found: Sequence[Row | None]) -> list[Prefix]:
    codes: dict[str, int] = {}
    prefixes = []
    for stream, length, row in zip(search.streams, search.lengths, found, strict=True):
        row = row or {"marks": [], "clusters": [], "thought": 0}
        marks = row["marks"]
        if len(marks) != length:
            raise InfersweepError(f"{stream.model} has {len(marks):,} jobs of {stream.dataset}, not {length:,}.")
        scores = np.array([np.nan if mark in _NO_SCORE else mark == "right" for mark in marks], dtype=np.float64)
        clusters = np.array([codes.setdefault(name, len(codes)) for name in row["clusters"]], dtype=np.int64)
        count: Counter[str] = Counter(marks)
        prefixes.append(
            Prefix(
                stream,
                scores,
                clusters,
                failed=count["failed"] + count["overflowed"],
                overflowed=count["overflowed"],
                truncated=count["max_tokens"],
                cut_by_output_limit=count["output_limit"],
                cut_by_context=count["context"],
                thought=row["thought"],
            )
        )
    return prefixes


def _rest(search: _Search, found: Sequence[Row | None], decision: Decision) -> Row | None:
    """The calls that are likely to follow the next round, and what a call costs from here on."""
    if decision.forecast is None:
        return None
    calls = Counter(decision.forecast)
    widened = search.opening(decision.opened)
    for stream, before, after in zip(widened.streams, widened.lengths, decision.lengths, strict=True):
        calls[stream.k or 0] += after - before
    priced = [(stream.k, row) for stream, row in zip(search.streams, found, strict=True) if row and row["priced"]]
    costs = [Measurement(k or 1, row["priced"], row["usd_each"]) for k, row in priced]
    usd = sum(count * predict_at(costs, k) for k, count in (+calls).items()) if costs else None
    return {"calls": sum(decision.forecast.values()), "usd_each": usd and usd / calls.total()}


def _update(search: _Search, decision: Decision | None) -> Row:
    row = {"number": search.number, "round": search.round, "lengths": search.lengths, "stopped": False}
    if decision is None:
        return row
    if decision.opened:
        row |= {"streams": [vars(stream) for stream in search.streams], "setups": search.setups}
    findings = [asdict(finding) for finding in decision.findings]
    return row | {"lengths": decision.lengths, "stopped": decision.lengths == search.lengths, "findings": findings}


def _record(db: Connection, values: Mapping[str, Any]) -> None:
    prefer_indexes(db, in_this_transaction=True)
    db.execute(_SQL["spanned_jobs"] + "\n" + _SQL["record"], values)
