"""Planning, starting and steering sweeps."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from orchestrator.analysis.results import find_sweep
from orchestrator.app import launcher
from orchestrator.app.sweep_request import request_of, sweep_file
from orchestrator.store import control
from orchestrator.store.pilot import Projection
from orchestrator.sweeps.accounts import Amount, Strict
from orchestrator.sweeps.plan import Plan
from orchestrator.sweeps.private_params import with_public_params
from orchestrator.web.api.common import Db, Page, Paged, TheSite, attachment, gives
from orchestrator.web.api.schemas import Choice, SweepStatus, worded_status

router = APIRouter(tags=["sweeps"])


Edit = Annotated[bool, Query(description="Plan it as an edit of the stored sweep of that name.")]
CorrectionsFrom = Annotated[str | None, Query(description="A sweep whose corrections this one takes along.")]
Pilot = Annotated[int | None, Query(ge=1, le=1_000_000, description="Run only this many jobs of each cell.")]


class Budget(Strict):
    budget_usd: Amount


@router.post("/plan")
def plan_sweep(choice: Choice, site: TheSite, edit: Edit = False) -> Plan:
    """Jobs, tokens, cost and time. Makes no call and stores nothing."""
    return site.plan(choice, edit=edit)


@router.post("/plan/file", **gives("application/yaml"))
def choice_as_file(choice: Choice, site: TheSite) -> Response:
    """The choice as a sweep file for `orchestrator run`."""
    return _yaml(choice.name, site.as_file(choice))


@router.get("/sweeps")
def list_sweeps(site: TheSite, window: Paged) -> Page[SweepStatus]:
    """The sweeps, newest first."""
    statuses, total = site.statuses(window.offset, window.limit)
    return window.page(list(map(worded_status, statuses)), total)


@router.post("/sweeps", status_code=201)
def start_sweep(
    choice: Choice, site: TheSite, pilot: Pilot = None, corrections_from: CorrectionsFrom = None
) -> SweepStatus:
    """Answers once the sweep is stored; its jobs follow. A name that is taken is a conflict."""
    site.start(choice, pilot=pilot, corrections_from=corrections_from)
    return worded_status(site.status(choice.name))


@router.get("/sweeps/{name}")
def get_sweep(name: str, site: TheSite) -> SweepStatus:
    return worded_status(site.status(name))


@router.get("/sweeps/{name}/choice", response_model_exclude_defaults=True)
def get_choice(name: str, db: Db) -> Choice:
    """The sweep as a request. Post it under another name to clone the sweep, or put it back to extend it."""
    spec = with_public_params(find_sweep(db, name).spec)
    return Choice(**dict(request_of(spec)))


@router.put("/sweeps/{name}")
def edit_sweep(name: str, choice: Choice, site: TheSite, pilot: Pilot = None) -> SweepStatus:
    """Buys only what is new. It also takes in edits to a stored data set, and runs the rest after a pilot."""
    site.start(choice.model_copy(update={"name": site.status(name).name}), pilot=pilot, edit=True)
    return worded_status(site.status(name))


@router.get("/sweeps/{name}/projection")
def get_projection(name: str, site: TheSite) -> Projection:
    """The tokens, cost and time of the whole sweep, from the replies that it has."""
    return site.projection(name)


@router.get("/sweeps/{name}/file", **gives("application/yaml"))
def get_sweep_file(name: str, db: Db) -> Response:
    return _yaml(name, sweep_file(find_sweep(db, name).spec))


@router.post("/sweeps/{name}/pause")
def pause_sweep(name: str, site: TheSite) -> SweepStatus:
    site.using(control.pause, name)
    return worded_status(site.status(name))


@router.post("/sweeps/{name}/resume")
def resume_sweep(name: str, site: TheSite, retry_failed: bool = False) -> SweepStatus:
    """Resumes the sweep, and tries the sweep's parked accounts at once."""
    site.resume(name, retry_failed=retry_failed)
    return worded_status(site.status(name))


@router.post("/sweeps/{name}/cancel")
def cancel_sweep(name: str, site: TheSite) -> SweepStatus:
    """Ends the sweep. Its replies are kept."""
    site.using(control.cancel, name)
    return worded_status(site.status(name))


@router.put("/sweeps/{name}/budget")
def set_budget(name: str, budget: Budget, site: TheSite) -> SweepStatus:
    site.using(launcher.set_budget, name, budget.budget_usd)
    return worded_status(site.status(name))


@router.delete("/sweeps/{name}", status_code=204)
def delete_sweep(name: str, db: Db) -> None:
    """Deletes the sweep with all its replies."""
    control.delete(db, name)


def _yaml(name: str, text: str) -> Response:
    return Response(text, media_type="application/yaml", headers=attachment(f"{name}.yaml"))
