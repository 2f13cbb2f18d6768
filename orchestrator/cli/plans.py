"""A plan, as the terminal shows it."""

from dataclasses import asdict

from orchestrator.advice import TERMINAL, worded
from orchestrator.app.planning import saving
from orchestrator.cli.output import plain, print_table
from orchestrator.sweeps.plan import Plan
from orchestrator.sweeps.stored_jobs import Repointed
from orchestrator.units import dollars, duration, listing


def print_plan(planned: Plan, repointed: Repointed | None) -> None:
    for strategy, prompt in planned.sample_prompts.items():
        print(plain(f"--- A prompt of {strategy} ---\n{prompt}\n"))
    cell_columns = {"model": "model", "data set": "dataset", "strategy": "strategy", "k": "k", "jobs": "jobs"}
    if not planned.until:
        print_table(map(asdict, planned.cells), cell_columns, title="Jobs in each cell")
        print()
    print_table(
        planned.models,
        {
            "model": lambda row: row.model,
            "jobs at most" if planned.is_likely else "jobs": lambda row: row.jobs,
            "tokens in": lambda row: row.input_tokens,
            "out": lambda row: row.output_tokens,
            "out at most": lambda row: row.max_output_tokens,
            "cost": lambda row: dollars(row.cost_usd),
            "at most": lambda row: None if row.max_output_tokens is None else dollars(row.max_cost_usd),
        },
        title="Estimates at the ceiling" if planned.until and not planned.is_likely else "Estimates",
    )
    if planned.changes:
        print()
        columns = {name: name for name in ("action", "model", "jobs")} | {"why": "reason"}
        print_table(map(asdict, planned.changes), columns, title="Against what is stored")
    at_most = "at most " if planned.until else ""
    print(f"\n{planned.name}: {at_most}{planned.jobs:,} jobs. {_cost_and_time(planned.cost_usd, planned.seconds)}")
    _print_prices(planned)
    _print_outlook(planned)
    _print_calls(planned)
    print(_basis(planned))
    for warning in planned.warnings:
        print(plain(f"Warning: {warning}"))
    for repointing in planned.repointed:
        print(plain(f"Warning: {worded(repointing.notice(repointed), TERMINAL)}"))


def _basis(planned: Plan) -> str:
    if planned.until and planned.until.from_replies:
        return f"The estimates follow the {planned.until.from_replies:,} replies so far."
    if planned.is_likely:
        return "Horizons and reply lengths are guesses, and the cost grows with both. `run --pilot 3` measures them."
    return "Reply lengths are guesses, and a reasoning model's are far longer. `run --pilot N` measures them."


def _cost_and_time(cost_usd: float | None, seconds: float | None) -> str:
    cost = "unknown, as not every model has prices" if cost_usd is None else f"about {dollars(cost_usd)}"
    time = "no rate limit sets it" if seconds is None else f"at least {duration(seconds)} under the limits"
    return f"Cost: {cost}. Time: {time}."


def _print_outlook(planned: Plan) -> None:
    outlook = planned.until
    if outlook is None or not planned.calls:
        return
    low, high = outlook.likely_calls_low, outlook.likely_calls_high
    line = f"`until: {{{outlook.rule}: {outlook.target:g}}}` is likely to take {low:,} to {high:,} calls in all"
    if outlook.likely_usd_high:
        line += f": {dollars(outlook.likely_usd_low)} to {dollars(outlook.likely_usd_high)}"
    print(f"{line}.")


def _print_calls(planned: Plan) -> None:
    if not planned.calls:
        print("To buy now: nothing.")
    elif planned.changes and not planned.until:
        print(f"To buy now: {planned.calls:,} calls. {_cost_and_time(planned.calls_cost_usd, planned.calls_seconds)}")
    elif planned.changes and planned.is_likely:
        print(f"To buy now: the rest of the search. {_cost_and_time(planned.calls_cost_usd, planned.calls_seconds)}")
    if any(change.action == "drop" for change in planned.changes):
        print("Dropped replies leave the results but stay stored, so undoing the edit is free.")
    if planned.reusable:
        print(plain(f"`reuse: true` would save {saving(planned)}."))


def _print_prices(planned: Plan) -> None:
    if planned.cost_usd:
        live = sum(model.live_cost_usd or 0 for model in planned.models)
        batch = sum(model.batch_cost_usd or 0 for model in planned.models)
        if batch < live:
            print(f"As live calls it costs about {dollars(live)}, and with `batch: true` about {dollars(batch)}.")
    listed = dict.fromkeys(entry for model in planned.models for entry in model.listed_prices)
    if listed:
        print(f"Prices are genai-prices' estimates for {listing(listed)}. An account's `prices` replace them.")
