"""`plan`, `enqueue` and `run`: the commands that take a sweep file."""

import sys
from dataclasses import asdict, replace
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.advice import Advice, Step
from orchestrator.app.session import Session
from orchestrator.cli.advising import with_advice
from orchestrator.cli.output import JsonFlag, advise, note, print_json, print_table
from orchestrator.errors import InputError
from orchestrator.units import dollars, duration

if TYPE_CHECKING:
    from orchestrator.app.running import Waiting
    from orchestrator.dispatch.status import SweepStatus
    from orchestrator.store.database import Connection
    from orchestrator.store.pilot import Projection
    from orchestrator.sweeps.stored_jobs import Repointed
    from orchestrator.sweeps.sweep import Sweep

EXIT_PARKED = 75

File = Annotated[Path, typer.Argument(help="The sweep file.", show_default=False)]


class OldReplies(StrEnum):
    keep = "keep"
    ask_again = "ask-again"


RepointedOption = Annotated[
    OldReplies | None,
    typer.Option(help="What to do with stored replies of a model whose name now points at another id or server."),
]


def _checked_name(name: str | None) -> str | None:
    if name is None:
        return None
    from orchestrator.sweeps.names import check_name

    try:
        return check_name(name)
    except ValueError as error:
        raise InputError(str(error), "--name") from None


NameOption = Annotated[str | None, typer.Option(help="A name in place of the file's.", callback=_checked_name)]


def plan(file: File, as_json: JsonFlag = False, repointed: RepointedOption = None, name: NameOption = None) -> None:
    """Check a sweep, and estimate its jobs, tokens, cost and time, and what is left to buy. Makes no call."""
    from orchestrator.app.planning import plan_sweep
    from orchestrator.cli.plans import print_plan

    ask_again = repointed is OldReplies.ask_again
    with Session() as session:
        planned = plan_sweep(session, session.load_sweep(file, name), ask_again=ask_again)
    if as_json:
        print_json(asdict(planned))
    else:
        print_plan(planned, _as_given(repointed))


def enqueue(file: File, repointed: RepointedOption = None, name: NameOption = None) -> None:
    """Store a sweep's jobs for workers to run. After an edit, only what is new is added."""
    from orchestrator.app.running import enqueue_sweep

    with Session() as session:
        sweep = session.load_sweep(file, name)
        stored = enqueue_sweep(session, sweep, advise, repointed=chosen_for_old_replies(session, sweep, repointed))
    for warning in stored.warnings:
        note(warning)
    print(f"{sweep.spec.name}: {stored.jobs:,} jobs, {stored.unreplied:,} still to call.")
    if stored.reused:
        print(f"Reused {stored.reused:,} stored replies.")
    if stored.paused:
        note(f"The sweep is paused. `orchestrator resume {sweep.spec.name}` starts it.")


def run(
    file: File = Path("sweep.yaml"),
    wait: Annotated[bool, typer.Option(help="--no-wait exits 75 instead of waiting for quota or budget.")] = True,
    pilot: Annotated[int | None, typer.Option(min=1, help="Run this many jobs of each cell; project the rest.")] = None,
    report: Annotated[Path | None, typer.Option(help="Also write the HTML report to this file.")] = None,
    repointed: RepointedOption = None,
    name: NameOption = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Buy every reply again, as a new run. The last is kept under its date.")
    ] = False,
) -> None:
    """Enqueue a sweep, work on it, and print the results. Run it again to carry on after a stop."""
    with Session() as session:
        sweep = session.load_sweep(file, name, fresh=fresh)
        chosen = _as_given(repointed) if fresh else chosen_for_old_replies(session, sweep, repointed)
        raise typer.Exit(run_and_print(session, sweep, report, pilot=pilot, wait=wait, repointed=chosen, fresh=fresh))


def run_and_print(
    session: Session,
    sweep: "Sweep",
    report: Path | None,
    *,
    pilot: int | None = None,
    wait: "Waiting" = True,
    repointed: "Repointed | None" = None,
    in_detail: bool = True,
    fresh: bool = False,
) -> int:
    """Run the sweep, print its results, and return the exit code."""
    from orchestrator.app.reports import write_report
    from orchestrator.app.running import run_sweep
    from orchestrator.cli.progress import ProgressDisplay
    from orchestrator.cli.results import print_results
    from orchestrator.cli.sections import is_about_max_tokens
    from orchestrator.cli.status import print_findings
    from orchestrator.cli.trend import print_changes
    from orchestrator.store.pilot import project

    started = datetime.now(UTC)
    with ProgressDisplay(sweep.spec.name) as display:
        status = run_sweep(session, sweep, display, pilot=pilot, wait=wait, repointed=repointed, fresh=fresh)
    db = session.database()
    if status.done:
        printed = print_results(db, status.name, since=started)
        if any(map(is_about_max_tokens, printed)):  # the status would say it a second time
            others = [warning for warning in status.warnings if warning.advice != Advice(Step.RAISE_MAX_TOKENS)]
            status = replace(status, warnings=others)
    # The results above have every horizon and accuracy, but not the gaps between pairs.
    if status.until and not status.until.finds_horizons:
        print_findings(status, with_table=in_detail and status.until.pools_k)
    print_changes(db, status.name)
    if report and status.done:
        print(f"Report: {write_report(db, status.name, report)}")
    if pilot:
        _print_projection(project(db, sweep))
        if sweep.spec.reuse:
            print("That includes the replies that are reused. `plan` says what is left to buy.")
    return _conclude(db, status)


def chosen_for_old_replies(session: Session, sweep: "Sweep", given: OldReplies | None) -> "Repointed | None":
    """The choice for a repointed model's replies. A terminal is asked; elsewhere the enqueue needs the flag."""
    from orchestrator.store.repointing import find_repointings

    if given is None and sys.stdin.isatty() and sys.stderr.isatty():
        db = session.database()
        if find_repointings(db, sweep, only_new=True):
            for each in find_repointings(db, sweep, only_new=False):
                note(each.message)
            ask_again = typer.confirm(
                "Ask those prompts again? Otherwise the old replies count", default=None, err=True
            )
            return "ask-again" if ask_again else "keep"
    return _as_given(given)


def _as_given(given: OldReplies | None) -> "Repointed | None":
    if given is None:
        return None
    return "ask-again" if given is OldReplies.ask_again else "keep"


def _conclude(db: "Connection", status: "SweepStatus") -> int:
    from orchestrator.app.failed_jobs import has_faults
    from orchestrator.cli.status import failure_lines

    for warning in status.warnings:
        note(with_advice(warning))
    for line in failure_lines(db, status):
        note(line)
    if status.state == "finished":
        return int(has_faults(db, status))
    note(f"{status.name} is {status.state}, with {status.done:,} of {status.total:,} jobs done.")
    return EXIT_PARKED if status.state in ("waiting", "paused") else 1


def _print_projection(projection: "Projection") -> None:
    print()
    print_table(
        projection.models,
        {
            "model": lambda row: row.model,
            "jobs": lambda row: row.jobs,
            "from replies": lambda row: row.replies,
            "tokens in": lambda row: row.input_tokens,
            "out": lambda row: row.output_tokens,
            "cost": lambda row: dollars(row.cost_usd),
            "truncated": lambda row: None if row.truncated_share is None else f"{row.truncated_share:.0%}",
        },
        title="The whole sweep, projected from the pilot",
    )
    cost = "unknown" if projection.cost_usd is None else f"about {dollars(projection.cost_usd)}"
    time = "unknown" if projection.seconds is None else f"about {duration(projection.seconds)}"
    print(f"Cost: {cost}. Time: {time}. Run without --pilot for the rest; these replies are kept.")
    for warning in projection.warnings:
        note(warning)
