"""Planning a sweep file against what the database holds."""

from collections import Counter
from dataclasses import replace

from orchestrator.app.session import Session, has_database
from orchestrator.errors import ServiceError
from orchestrator.store.database import Connection
from orchestrator.store.findings import has_stopped
from orchestrator.store.pilot import measure_cells
from orchestrator.store.reuse import find_reusable_sweeps
from orchestrator.store.stored_jobs import find_stored_jobs
from orchestrator.sweeps.plan import Plan, make_plan
from orchestrator.sweeps.stored_jobs import StoredJobs
from orchestrator.sweeps.sweep import Sweep
from orchestrator.units import counted, dollars, listing


def plan_sweep(session: Session, sweep: Sweep, *, ask_again: bool = False) -> Plan:
    """Plan against the database if there is one. A file can be checked with none, so none is made for it."""
    if not has_database() and isinstance(sweep.spec.reuse, bool):
        return make_plan(sweep)
    try:
        if sweep.unreachable:
            raise sweep.unreachable
        db = session.database()
    except ServiceError as error:
        return make_plan(sweep, StoredJobs(warnings=[f"Stored replies are not counted. {error}"]))
    return plan_against(db, sweep, ask_again=ask_again)


def plan_against(db: Connection, sweep: Sweep, *, ask_again: bool = False, as_new: bool = False) -> Plan:
    """With `as_new`, a stored sweep of the same name counts as any other."""
    if sweep.spec.until:
        return _plan_adaptive(db, sweep, ask_again, as_new)
    return make_plan(sweep, find_stored_jobs(db, sweep, ask_again=ask_again, as_new=as_new))


def _plan_adaptive(db: Connection, sweep: Sweep, ask_again: bool, as_new: bool) -> Plan:
    """What it will buy is not known beforehand, so `calls` is the most that it could: 0 once it has stopped."""
    from orchestrator.store.reserve import stocked_at_enqueue  # slow: it brings NumPy

    sweeps = find_reusable_sweeps(db, sweep, as_new=as_new)
    stocked = stocked_at_enqueue(db, sweep, [*filter(None, [sweeps.own]), *sweeps.chosen])
    held = find_stored_jobs(db, stocked, ask_again=ask_again, as_new=as_new)
    changes = [change for change in held.changes if change.action != "buy"]
    held = replace(held, changes=changes, reusable=Counter())
    if sweeps.own:
        is_over = not ask_again and has_stopped(db, sweep)
        held = replace(held, measured=measure_cells(db, sweep.spec.name), has_stopped=is_over)
    return make_plan(sweep, held)


def saving(plan: Plan) -> str:
    """What reuse would save, in words."""
    calls = counted(plan.reusable, "call")
    if plan.reusable_at_least:
        calls = f"at least {calls}"
    worth = f", about {dollars(plan.reusable_usd)}," if plan.reusable_usd else ""
    return f"{calls}{worth} with replies from {listing(plan.reusable_from)}"
