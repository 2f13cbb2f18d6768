"""Sweeps as they run: a list of them, and one with its controls."""

from collections.abc import Callable
from functools import partial

from nicegui import ui
from pydantic import TypeAdapter, ValidationError

from orchestrator.advice import Step, worded
from orchestrator.app.failed_jobs import FailedJobs, explain_failed_jobs
from orchestrator.app.launcher import set_budget
from orchestrator.dispatch.status import SweepStatus
from orchestrator.errors import InputError
from orchestrator.reporting.stopping_words import progress_words, rest_words
from orchestrator.store import control
from orchestrator.sweeps.accounts import Amount
from orchestrator.units import counted, dollars, duration, rate
from orchestrator.web.addresses import url
from orchestrator.web.advice import WEB
from orchestrator.web.pages.loading import Panel, act, confirm, site
from orchestrator.web.pages.widgets import Text, Tone, bar, box, button, empty, notice, pager, tag, utc_time

_LIST_EVERY_S = 2
_TONES: dict[str, Tone] = {"running": "busy", "finished": "good", "waiting": "warn", "paused": "warn", "blocked": "bad"}

Update = Callable[[SweepStatus], None]


def sweep_list(size: int, page: int | None = None) -> None:
    """The newest `size` sweeps, or that page of them."""

    def show(found: tuple[list[SweepStatus], int]) -> Callable[[tuple[list[SweepStatus], int]], object] | None:
        statuses, total = found
        if not total:
            with empty("bar_chart", "No sweep yet", "Those started here or from the command line will be listed."):
                button("Start an evaluation", "/evaluate", look="main")
            return None
        site().renderer.warm_up()
        with box("card list"):
            updates = [_list_item(status) for status in statuses]
        if page:
            pager(page, size, total, lambda number: url("results", page=number))
        return lambda newer: [update(status) for update, status in zip(updates, newer[0], strict=True)]

    fetch = partial(site().statuses, ((page or 1) - 1) * size, size)
    Panel().follow(fetch, show, _LIST_EVERY_S, lambda found: ([(s.name, s.state) for s in found[0]], found[1]))


def progress_card(status: SweepStatus) -> Update:
    """Draw the card, and return what updates its figures. Draw it afresh whenever `card_shape` changes."""
    with box("stack"):
        with box("line"):
            _state_tag(status)
            words = Text("", "muted fill").style("flex-basis: 220px")
            with box("line actions"):
                _controls(status)
        move = bar(0, "Jobs done") if status.state != "finished" else lambda _: None
        notes = box("stack")
        if status.failed:
            Panel().load(partial(site().using, explain_failed_jobs, status.name), _failures, wait=None)
    told: list[str] = []

    def update(now: SweepStatus) -> None:
        words.set_text(_in_words(now))
        move(_share(now))
        latest = card_messages(now)
        if told != latest:
            told[:] = latest
            with notes.clear():
                for message in latest:
                    notice(message)

    update(status)
    return update


def card_messages(status: SweepStatus) -> list[str]:
    """The waits and warnings to show. The results below the card have their own caution about `max_tokens`.

    While the sweep runs those results are not read again, so the card still warns: money is being spent.
    """
    messages = [worded(wait, WEB) for wait in status.waits]
    for warning in status.warnings:
        is_about_max_tokens = warning.advice is not None and warning.advice.step is Step.RAISE_MAX_TOKENS
        if status.state == "running" or not is_about_max_tokens:
            messages.append(worded(warning, WEB))
    return messages


def _failures(failed: FailedJobs) -> None:
    notice("\n".join([*failed.causes, *(worded(remedy, WEB) for remedy in failed.remedies)]), "bad")


def card_shape(status: SweepStatus) -> object:
    return status.state, bool(status.failed), {wait.kind for wait in status.waits}


def _list_item(status: SweepStatus) -> Update:
    with box("stack tight"):
        with box("line"):
            ui.link(status.name, url("results", status.name)).classes("prose text-weight-medium")
            _state_tag(status)
            ui.space()
            Text(utc_time(status.created_at), "muted small")
        words = Text("", "muted small")
        move = bar(0, "Jobs done") if status.state != "finished" else lambda _: None

    def update(now: SweepStatus) -> None:
        why = f" · {worded(now.waits[0], WEB)}" if now.waits and now.state != "running" else ""
        words.set_text(f"{counted(len(now.models), 'model')} · {_in_words(now)}{why}")
        move(_share(now))

    update(status)
    return update


def _state_tag(status: SweepStatus) -> None:
    tag(f"{status.state} (pilot)" if status.pilot else status.state, _TONES.get(status.state, ""))


def _share(status: SweepStatus) -> float:
    return (status.done + status.failed) / max(status.total, 1)


def _in_words(status: SweepStatus) -> str:
    words = [f"{status.done:,} of {counted(status.total, 'job')} done"]
    until = status.until
    if until and status.state != "finished":
        words.append(progress_words(until))
    elif until and not until.finds_horizons:
        words.append(f"{until.ceiling - until.asked:,} saved")
    if status.failed:
        words.append(f"{status.failed:,} failed")
    if status.unjudged:
        words.append(f"{status.unjudged:,} to judge")
    if status.unmeasured and not status.unreplied:
        words.append(f"{status.unmeasured:,} to measure for similarity")
    if status.jobs_per_s:
        words.append(rate(status.jobs_per_s))
    if status.seconds_left:
        words.append(f"about {duration(status.seconds_left)} left")
    if status.spent_usd:
        words.append(f"{dollars(status.spent_usd)} spent")
    if until and (rest := rest_words(until)):
        words.append(rest)
    if status.budget_usd is not None:
        words.append(f"budget {dollars(status.budget_usd)}")
    return " · ".join(words)


def _controls(status: SweepStatus) -> None:
    name, server = status.name, site()
    kinds = {wait.kind for wait in status.waits}

    def control_button(text: str, icon: str, work: Callable[[], object]) -> None:
        made = button(text, lambda: act(work, pressed=made), icon)

    def change_budget(typed: str) -> None:
        try:
            budget_usd = TypeAdapter[float](Amount).validate_python(typed.removeprefix("$"))
        except ValidationError:
            raise InputError("Give an amount in dollars, such as 12.50.") from None
        server.using(set_budget, name, budget_usd)

    if "budget" in kinds:
        about, field = "The sweep goes on until this much is spent in all.", ("Dollars", f"{status.budget_usd:g}")
        button("Raise budget", lambda: confirm("Raise the budget", about, "Save", change_budget, _ignore, field))
    if status.failed:
        control_button("Retry failed jobs", "replay", partial(server.resume, name, retry_failed=True))
    if status.state in ("paused", "cancelled") or "enqueue" in kinds:
        control_button("Resume", "play_arrow", partial(server.resume, name))
    elif kinds - {"no_worker", "budget", "sandbox"}:
        control_button("Try again now", "replay", partial(server.resume, name))
    if status.state in ("running", "waiting", "blocked"):
        control_button("Pause", "pause", partial(server.using, control.pause, name))
    if status.state not in ("finished", "cancelled"):
        control_button("Cancel", "close", partial(server.using, control.cancel, name))


def _ignore(_: object) -> None:
    """The next look at the status shows the change."""
