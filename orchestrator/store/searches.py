"""Storing an adaptive sweep's searches, before their first round."""

from collections.abc import Sequence
from pathlib import Path

from orchestrator.stats.stopping.horizon import search_for
from orchestrator.store.database import Connection, Row, one_row
from orchestrator.store.queries import as_json, load_queries
from orchestrator.sweeps.searches import Search, as_runs, guessing_on, pilot_calls, rule_of, searches_of
from orchestrator.sweeps.sweep import Sweep

_SQL = load_queries(Path(__file__).with_suffix(".sql"))


def mark_adaptive(db: Connection, sweep: Sweep, sweep_id: int) -> None:
    """Store the sweep's rule and thresholds. Call it before its samples are stored."""
    rule, goal = rule_of(sweep)
    guessing = {dataset.name: guessing_on(dataset) for dataset in sweep.datasets}
    # Searches that an earlier release began were aimed at its threshold, which follows from the chance.
    earlier = {row["dataset"] for row in db.execute(_SQL["earlier"], {"sweep": sweep_id})}
    row = {
        "sweep": sweep_id,
        "rule": rule.name,
        "target": goal.target,
        "pools_k": rule.pools_k,
        "finds_horizons": rule.finds_horizons,
        "chances": as_json({name: each.chance for name, each in guessing.items()}),
        "thresholds": as_json({name: each.threshold for name, each in guessing.items() if name not in earlier}),
        "templates": as_json({strategy.name: strategy.template_text for strategy in sweep.strategies}),
        "most_calls": search_for(goal, 1).most_calls if rule.finds_horizons else None,
    }
    db.execute(_SQL["mark"], row)


def begin_searches(db: Connection, sweep: Sweep, sweep_id: int, setup_ids: Sequence[int]) -> None:
    """Store the sweep's searches, once its reserve is filled. `setup_ids` are those of `sweep.setups`."""
    key = {"sweep": sweep_id}
    pilot = one_row(db.execute(_SQL["pilot"], key))["pilot"]
    setup_of = {(setup.model, setup.strategy.name): each for setup, each in zip(sweep.setups, setup_ids, strict=True)}
    earlier = {(row["model"], row["dataset"], row["strategy"]): row for row in db.execute(_SQL["earlier"], key)}
    replies = {}
    if earlier or pilot:
        replies = {(row["setup"], row["dataset"]): row["jobs"] for row in db.execute(_SQL["ended_in_reserve"], key)}
    rows = []
    for number, search in enumerate(searches_of(sweep)):
        first = search.streams[0]
        setups = [setup_of[stream.model, stream.strategy] for stream in search.streams]
        held = replies.get((setups[0], first.dataset), 0)
        goal: Row = {"samples": as_runs(search.goal.samples), "forbids_thinking": search.goal.forbids_thinking}
        if pilot:
            goal["pilot_calls"] = max(pilot_calls(pilot, search.goal), held)  # a pilot hides no reply
        begun = earlier.get((first.model, first.dataset, first.strategy))
        if begun and held and search.goal.samples:
            goal |= _carrying_on(search, begun, held)
        streams = [vars(stream) for stream in search.streams]
        rows.append({"number": number, "dataset": first.dataset, "streams": streams, "setups": setups, "goal": goal})
    db.execute(_SQL["begin"], key | {"rows": as_json(rows)})


def _carrying_on(search: Search, earlier: Row, held: int) -> Row:
    """An earlier release chose other k, so its search cannot be replayed. All that it asked is the first round.

    One that had stopped stays so, unless the edit asks for more of it.
    """
    goal = search.goal
    streams = list(zip(earlier["streams"], earlier["lengths"], strict=True))
    head_start = [(stream["k"], length) for stream, length in streams if length and stream["k"] in goal.samples]
    asks_no_more = (
        goal.target >= earlier["target"]
        and goal.max_calls == earlier["max_calls"]
        and goal.samples == {stream["k"]: stream["samples"] for stream, _ in streams if stream["k"]}
        and search.streams[0].repeats == streams[0][0]["repeats"]
        and held >= sum(earlier["lengths"])
    )
    return {
        "head_start": head_start,
        "settled": earlier["stopped"] if asks_no_more else None,
        "forbids_thinking": False,
    }
