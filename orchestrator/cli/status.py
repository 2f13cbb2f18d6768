"""`status` and `accounts`."""

import sys
import time
from datetime import UTC
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from orchestrator.advice import TERMINAL
from orchestrator.app.session import database
from orchestrator.cli.advising import with_advice
from orchestrator.cli.output import JsonFlag, plain, print_json, print_table
from orchestrator.units import dollars, duration, rate

if TYPE_CHECKING:
    from orchestrator.dispatch.status import SweepStatus
    from orchestrator.store.database import Connection

_HEADINGS = {
    "concurrency": "in flight",
    "rpm": "calls/min",
    "tpm": "tokens/min",
    "rpd": "calls today",
    "tpd": "tokens today",
}
_WATCH_EVERY_S = 2
_CLEAR_SCREEN = "\x1b[H\x1b[2J"


def status(
    name: Annotated[str | None, typer.Argument(help="A sweep. Default: all.", show_default=False)] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Refresh until nothing is left to wait for.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show progress, time left, and why anything waits."""
    from orchestrator.dispatch.status import sweep_status, sweep_statuses

    with database() as db:
        while True:
            found = [sweep_status(db, name)] if name else sweep_statuses(db)
            if as_json:
                rows = [each.as_json(TERMINAL) for each in found]
                print_json(rows[0] if name else rows)
            else:
                if watch and sys.stdout.isatty():
                    print(_CLEAR_SCREEN, end="")
                _print_statuses(db, found, in_detail=bool(name))
            if not watch or all(each.state in ("finished", "cancelled") for each in found):
                return
            sys.stdout.flush()
            time.sleep(_WATCH_EVERY_S)


def accounts(as_json: JsonFlag = False) -> None:
    """Show each account's state, and its usage against its limits."""
    from orchestrator.dispatch.snapshot_reader import stored_accounts
    from orchestrator.dispatch.status import USAGE_OF_LIMIT, account_statuses

    with database() as db:
        rows, stored = account_statuses(db), stored_accounts(db)
    if as_json:
        print_json(rows)
        return
    if not rows:
        print("No account yet: enqueueing a sweep records its accounts.")
        return
    print_table(
        rows,
        {
            "account": "account",
            "state": lambda row: row["state"].replace("_", " "),
            "workers": "workers",
            **{_HEADINGS[limit]: partial(_usage, used=used, limit=limit) for limit, used in USAGE_OF_LIMIT.items()},
        },
    )
    for row in rows:
        if row["reason"]:
            until = row["parked_until"] and f"{row['parked_until'].astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
            print(plain(f"{row['account']} is parked until {until or 'it is fixed'}: {row['reason']}"))
        elif row["parked_models"]:
            print(plain(f"{row['account']} has parked these models: {', '.join(row['parked_models'])}"))
    for name, account in sorted(stored.items()):
        if account.missing_plugin:
            print(plain(f"{name}: {account.missing_plugin}"))


def failure_lines(db: "Connection", found: "SweepStatus") -> list[str]:
    from orchestrator.app.failed_jobs import explain_failed_jobs

    if not found.failed:
        return []
    failed = explain_failed_jobs(db, found.name)
    return failed.causes + [with_advice(remedy) for remedy in failed.remedies]


def print_findings(found: "SweepStatus", *, with_table: bool = True) -> None:
    from orchestrator.reporting import stopping_words

    if found.until is None:
        return
    print()
    rows = stopping_words.finding_rows(found.until)
    if rows and with_table:
        print_table(rows, {header: header for header in rows[0]})
    for line in stopping_words.summary(found.until, is_over=found.state == "finished"):
        print(line)


def _print_statuses(db: "Connection", found: list["SweepStatus"], in_detail: bool) -> None:
    if not found:
        print("No sweep yet. `orchestrator init` writes one to start from.")
        return
    counts: dict[str, Any] = {
        "done": lambda row: row.done,
        "failed": lambda row: row.failed,
        "jobs": lambda row: row.total,
    }
    print_table(
        found,
        {
            "sweep": lambda row: row.name,
            "state": lambda row: f"{row.state} (pilot)" if row.pilot else row.state,
            **counts,
            "rate": lambda row: rate(row.jobs_per_s),
            "time left": lambda row: duration(row.seconds_left),
            "spent": lambda row: dollars(row.spent_usd),
        },
    )
    for each in found:
        lines = each.messages(TERMINAL)
        if in_detail:
            print()
            print_table(each.models, {"model": lambda row: row.model, **counts})
            _print_batches(each)
            print_findings(each)
            if each.unjudged:
                lines.append(f"{each.unjudged:,} replies have a program still to run.")
            if each.unmeasured:
                lines.append(f"{each.unmeasured:,} replies have similarities still to measure.")
            lines += failure_lines(db, each)
        for line in lines:
            print(plain(line if in_detail else f"{each.name}: {line}"))


def _print_batches(found: "SweepStatus") -> None:
    if not found.batches:
        return
    print()
    print_table(
        found.batches,
        {
            "batch": lambda row: row.id,
            "model": lambda row: row.model,
            "state": lambda row: row.in_words,
            "jobs": lambda row: row.jobs,
            "run": lambda row: row.finished,
            "stored": lambda row: row.replies,
            "reserved": lambda row: None if row.state == "closed" else dollars(row.reserved_usd),
        },
    )


def _usage(row: dict[str, Any], used: str, limit: str) -> str:
    return f"{row[used]:,}/{row[limit]:,}" if row[limit] else f"{row[used]:,}"
