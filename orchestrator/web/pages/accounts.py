"""Accounts: each one's state, its usage against its limits, and the time of its reset."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nicegui import ui

from orchestrator.dispatch.status import USAGE_OF_LIMIT
from orchestrator.dispatch.waits import describe_park
from orchestrator.web.addresses import url
from orchestrator.web.pages.account_form import AccountForm
from orchestrator.web.pages.frame import frame
from orchestrator.web.pages.loading import Panel, act, confirm, site
from orchestrator.web.pages.widgets import Text, Tone, bar, box, button, empty, heading, notice, tag, utc_time

Row = dict[str, Any]

_EVERY_S = 2
_TONES: dict[str, Tone] = {"ready": "good", "bad_key": "bad", "bad_model": "bad"}
_LABELS = {
    "concurrency": "Calls in flight",
    "rpm": "Calls, last minute",
    "tpm": "Tokens, last minute",
    "rpd": "Calls today",
    "tpd": "Tokens today",
}
_COUNTERS = set(USAGE_OF_LIMIT.values())


@ui.page("/accounts")
def accounts() -> None:
    def saved(models: list[str]) -> None:
        with messages.clear(), box("line"):
            notice("The account is saved.", "busy")
            button("Evaluate its models", url("evaluate", model=models), "play_arrow", "main")

    with frame("Accounts"):
        about = (
            "Keys are never shown."
            if site().is_local
            else "Accounts come from the server's --accounts file and from sweeps."
        )
        with heading("Accounts", about):
            if site().is_local:
                button("Add an account", lambda: AccountForm(saved), "add", "main")
        messages = box("stack")
        Panel("stack loose").follow(site().account_rows, _show, _EVERY_S, _without_counters)


def _without_counters(rows: list[Row]) -> object:
    return [{name: value for name, value in row.items() if name not in _COUNTERS} for row in rows]


def _show(rows: list[Row]) -> Callable[[list[Row]], object]:
    if not rows:
        empty("vpn_key", "No account yet", "Start the server with --accounts FILE.")
    meters = [_card(row) for row in rows]
    return lambda newer: [update(row) for updates, row in zip(meters, newer, strict=True) for update in updates]


def _card(row: Row) -> list[Callable[[Row], None]]:
    with box("card"):
        serves = ", ".join(row["models"]) or "not offered here"
        with heading(row["account"], f"{row['provider']} · {serves}", "h2"):
            if row["reason"] or row["parked_models"]:
                retry = partial(site().retry_account, row["account"])
                button("Try again now", lambda: act(retry), "replay", "quiet")
            if row["saved"]:
                name = row["account"]
                button("Edit", lambda: AccountForm(lambda _: None, name), "edit", "quiet")
                removal = (
                    "Its key is deleted. Its sweeps keep their replies.",
                    "Remove",
                    lambda _: site().remove_account(name),
                )
                button("Remove", lambda: confirm(f"Remove {name}?", *removal, lambda _: None), look="quiet")
            tag(row["state"].replace("_", " "), _TONES.get(row["state"], "warn"))
        if row["missing_keys"]:
            notice(f"The server has no key in {', '.join(row['missing_keys'])}. Set it, and start the server again.")
        if row["reason"]:
            until = utc_time(row["parked_until"]) if row["parked_until"] else "it is fixed"
            notice(f"{describe_park(row['account'], '', row['state'], row['reason'])} It is parked until {until}.")
        elif row["parked_models"]:
            notice(f"These of its models are parked: {', '.join(row['parked_models'])}.")
        with box("fields"):
            updates = [_meter(row, _LABELS[limit], used, limit) for limit, used in USAGE_OF_LIMIT.items()]
        Text(f"The day's counts reset at {utc_time(row['day_resets_at'])}.", "muted small")
    return updates


def _meter(row: Row, label: str, used: str, limit: str) -> Callable[[Row], None]:
    with box("stack tight"):
        Text(label, "muted small")
        with box():
            figure = Text("", "big", "span")
            Text(f" of {row[limit]:,}" if row[limit] else " (no limit)", "muted small", "span")
        move = bar(0, label) if row[limit] else None

    def update(now: Row) -> None:
        figure.set_text(f"{now[used]:,}")
        if move:
            move(now[used] / now[limit])

    update(row)
    return update
