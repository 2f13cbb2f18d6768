"""Whether a command with no file may go on unasked. Nothing over a dollar is spent that the user did not ask for."""

from orchestrator.store.database import Connection, one_row
from orchestrator.sweeps.auto_cap import FIRST_TOKENS
from orchestrator.sweeps.estimates import Load, estimate_cost_usd
from orchestrator.sweeps.plan import Plan
from orchestrator.sweeps.sweep import Sweep

FREE_TO_SPEND_USD = 1.0

_SPENT = """
    select coalesce((select sum(cost_usd) from tallies where sweep_id = id), 0)
         + coalesce((select sum(estimate_usd) from lost_calls where sweep_id = id), 0) as usd
    from (select (select id from sweeps where name = %s)) as sweep
"""


def most_cost_usd(sweep: Sweep, plan: Plan) -> float | None:
    """The cost if each reply were as long as its cap, or under `auto` the first cap. None if a price is unknown."""
    total = 0.0
    for model in plan.models:
        if not model.calls or not any(route.may_bill for route in sweep.routes_of[model.model]):
            continue
        cap = max(setup.max_tokens or FIRST_TOKENS for setup in sweep.setups_of[model.model])
        load = Load(model.calls, model.input_tokens * model.calls / model.jobs, model.calls * cap)
        usd = estimate_cost_usd(sweep, model.model, load)
        if usd is None:
            return None
        total += usd
    return total


def unasked_budget_usd(db: Connection, name: str) -> float:
    """The budget that keeps a run to a dollar more than its sweep has spent, however long the replies turn out."""
    return FREE_TO_SPEND_USD + float(one_row(db.execute(_SPENT, [name]))["usd"])
