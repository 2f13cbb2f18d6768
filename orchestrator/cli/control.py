"""`pause`, `resume`, `cancel`, `delete` and `rescore`."""

import sys
from typing import Annotated

import typer

from orchestrator.app.session import database
from orchestrator.cli.options import Name
from orchestrator.cli.output import JsonFlag, advise, note, print_json, print_table


def pause(name: Name) -> None:
    """Stop making calls for a sweep. Calls in flight end and are stored."""
    from orchestrator.store import control

    with database() as db:
        control.pause(db, name)
    note(f"{name} is paused.")


def resume(
    name: Name, retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Reopen failed jobs too.")] = False
) -> None:
    """Carry on with a sweep, and try its parked accounts at once."""
    from orchestrator.dispatch.status import sweep_status
    from orchestrator.store import control

    with database() as db:
        reopened = control.resume(db, name, retry_failed=retry_failed)
        waits = sweep_status(db, name).waits
    note(f"{name} is resumed, with {reopened:,} failed jobs reopened." if retry_failed else f"{name} is resumed.")
    for wait in waits:
        advise(wait)


def cancel(name: Name) -> None:
    """End a sweep and keep what it has. Running or enqueueing it again restarts it."""
    from orchestrator.store import control

    with database() as db:
        batches = control.batches_at_providers(db, name)
        control.cancel(db, name)
    note(f"{name} is cancelled. Its replies are kept.")
    _note_batches(batches)


def delete(name: Name, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False) -> None:
    """Delete a sweep with all its replies."""
    from orchestrator.dispatch.status import sweep_status
    from orchestrator.store import control

    with database() as db:
        found = sweep_status(db, name)
        if not yes and sys.stdin.isatty():
            typer.confirm(f"Delete {name} and its {found.done + found.unjudged:,} replies?", abort=True, err=True)
        batches = control.batches_at_providers(db, name)
        control.delete(db, name)
    note(f"{name} is deleted.")
    _note_batches(batches)


def _note_batches(batches: int) -> None:
    if batches:
        note(
            f"Batches still at a provider: {batches:,}. They are billed until a worker cancels them, "
            "so start `orchestrator worker` if none is running."
        )


def rescore(name: Name, as_json: JsonFlag = False) -> None:
    """Apply today's scorer to a sweep's stored replies, with no call, and say what changed."""
    from orchestrator.store import control, rescoring, rounds

    with database() as db:
        rescored = rescoring.rescore(db, name)
        rounds.advance(db, control.sweep_id(db, name))
    changes = [{"was": was, "now": now, "jobs": jobs} for (was, now), jobs in rescored.changes.most_common()]
    if as_json:
        print_json(vars(rescored) | {"changes": changes, "changed": rescored.changes.total()})
        raise typer.Exit(int(bool(rescored.errors)))
    print(f"Rescored {rescored.replies:,} replies; {rescored.changes.total():,} changed.")
    if changes:
        print_table(changes, {"was": "was", "now": "now", "jobs": "jobs"})
    if rescored.overflows:
        print(f"{rescored.overflows:,} more were replies to prompts that the server had cut, and are no longer scored.")
    if rescored.reopened:
        print(f"{rescored.reopened:,} were empty, which is the server's fault. Running the sweep again asks those.")
    if rescored.programs_to_run or rescored.to_measure:
        print(
            f"{rescored.programs_to_run:,} programs are to run, and {rescored.to_measure:,} replies to be measured "
            "again. A worker, or `run`, does that with no call."
        )
    for cause, replies in rescored.errors.most_common(5):
        note(f"{replies:,} replies could not be scored, and are kept as they were. {cause}")
    raise typer.Exit(int(bool(rescored.errors)))
