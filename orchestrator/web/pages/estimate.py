"""What a sweep would take, before it is started."""

from orchestrator.app.planning import saving
from orchestrator.prompts.strategy import BUILT_IN_STRATEGIES
from orchestrator.sweeps.plan import Plan
from orchestrator.units import counted, dollars, duration, listing
from orchestrator.web.pages.widgets import Text, box, folded, grid, notice


def show_estimate(plan: Plan) -> None:
    figures = {"Jobs": _jobs(plan), "Likely cost": _cost(plan), "Time": _time(plan)}
    with box("line").style("align-items: flex-start"):
        for label, (figure, remark) in figures.items():
            with box("fill").style("flex-basis: 90px"):
                Text(label, "muted small")
                Text(figure, "big")
                Text(remark, "muted small")
    rows = [
        [each.model, f"{each.jobs:,}", f"{each.input_tokens:,}", f"{each.output_tokens:,}", dollars(each.cost_usd)]
        for each in plan.models
    ]
    grid(["Model", "Jobs", "Tokens in", "Tokens out", "Cost"], rows, [False, True, True, True, True])
    Text("Reply lengths are guesses, and a reasoning model's are far longer.", "muted small")
    if plan.until:
        likely = f"{plan.until.likely_calls_low:,} to {plan.until.likely_calls_high:,}"
        if plan.until.likely_usd_high:
            likely += f" calls and {dollars(plan.until.likely_usd_low)} to {dollars(plan.until.likely_usd_high)}"
        else:
            likely += " calls"
        what = "The jobs" if plan.is_likely else "These"
        Text(f"{what} are the most that it can take. It is likely to stop after {likely}.", "small")
    for change in plan.changes:
        jobs = counted(change.jobs, "job")
        if change.action == "reuse":
            Text(f"{change.model}: {jobs} {change.reason}, and not bought again.", "small")
        else:
            Text(f"{change.model}: {change.action} {jobs} ({change.reason}).", "small")
    if plan.changes:
        Text("The table above is for all the jobs, whether or not they are bought now.", "muted small")
    if plan.reusable:
        Text(f"Reuse would save {saving(plan)}.", "small")
    for warning in plan.warnings:
        notice(warning)
    for strategy, prompt in plan.sample_prompts.items():
        with folded(f"A prompt of {strategy}", opened=strategy not in BUILT_IN_STRATEGIES):
            Text(prompt, "code").props("tabindex=0")


def _jobs(plan: Plan) -> tuple[str, str]:
    """A figure, and the remark under it. `_cost` and `_time` give the same."""
    ks = sorted({cell.k for cell in plan.cells if cell.k is not None})
    if not ks:
        remark = counted(len(plan.models), "model")
    elif plan.is_likely:
        remark = f"k from {ks[0]:,} to {ks[-1]:,}"
    else:
        remark = f"k = {listing(ks)}"
    return f"{plan.jobs:,}", remark


def _cost(plan: Plan) -> tuple[str, str]:
    if plan.calls_cost_usd is None:
        return "unknown", "prices are missing"
    ceilings = [model.max_cost_usd for model in plan.models if model.max_cost_usd is not None]
    if plan.calls < plan.jobs:
        remark = f"for {counted(plan.calls, 'call')}"
    elif len(ceilings) == len(plan.models):
        remark = f"{dollars(sum(ceilings))} at most"
    else:
        remark = "no ceiling on tokens"
    return dollars(plan.calls_cost_usd), remark


def _time(plan: Plan) -> tuple[str, str]:
    if not plan.calls_seconds:
        return "unknown", "no limit sets it"
    return duration(plan.calls_seconds), "at least, by the limits"
