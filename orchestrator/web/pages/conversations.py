"""A browser's playground tabs, and the prompts that are on their way. A reply finds its tab with no page open."""

import asyncio
import time
from dataclasses import asdict, dataclass
from typing import Any
from uuid import uuid4

from anyio import to_thread
from nicegui import app, background_tasks, ui

from orchestrator.app.workbench import Prompt
from orchestrator.dispatch.playground import Answer
from orchestrator.web.failures import explain
from orchestrator.web.pages.loading import site

Record = dict[str, Any]

MAX_TABS = 20
MAX_EXCHANGES = 50  # of a tab

_TITLE_CHARACTERS = 24
_KEPT_S = 600  # for a browser that was away when its reply came


@dataclass
class _PendingReply:
    since: float
    notice: str | None = None
    answer: Answer | None = None


_pending: dict[str, _PendingReply] = {}


def tabs() -> list[Record]:
    """This browser's tabs. Changes to them are saved as they are made."""
    app.storage.user.setdefault("tabs", [])
    found: list[Record] = app.storage.user["tabs"]
    return found


def add_tab(title: str | None = None, **fields: Any) -> Record:
    taken = {tab["title"] for tab in tabs()}
    title = title or next(name for number in range(1, MAX_TABS + 2) if (name := f"Tab {number}") not in taken)
    blank: Record = {
        "draft": "",
        "system": "",
        "temperature": None,
        "max_tokens": None,
        "expected": None,
        "exchanges": [],
    }
    models = list(tabs()[-1]["models"]) if tabs() else []
    tabs().append({"id": uuid4().hex[:8], "title": title[:_TITLE_CHARACTERS], "models": models, **blank, **fields})
    app.storage.user["tab"] = tabs()[-1]["id"]
    return tabs()[-1]


def has_room() -> bool:
    if len(tabs()) >= MAX_TABS:
        ui.notify(f"The playground holds {MAX_TABS} tabs. Close one first.", type="warning")
    return len(tabs()) < MAX_TABS


def open_in_playground(title: str, prompt: str, expected: str, **fields: Any) -> None:
    if has_room():
        ui.navigate.to(f"/playground?tab={add_tab(title, draft=prompt, expected=expected, **fields)['id']}")


def send(tab: Record, prompts: list[Prompt]) -> Record:
    replies = [{"id": uuid4().hex, "model": prompt.model, "answer": None} for prompt in prompts]
    tab["exchanges"].append({"prompt": prompts[0].prompt, "expected": tab["expected"], "replies": replies})
    del tab["exchanges"][:-MAX_EXCHANGES]
    tab.update(draft="", expected=None)
    exchange: Record = tab["exchanges"][-1]
    for prompt, reply in zip(prompts, exchange["replies"], strict=True):
        _pending[reply["id"]] = _PendingReply(time.monotonic())
        background_tasks.create(_fetch_reply(prompt, reply), name="playground")
    return exchange


def awaited(reply: Record) -> str | None:
    """What a reply is waiting for, in words. None once it has its answer."""
    if reply["answer"] is None:
        pending = _pending.get(reply["id"])
        if pending and not pending.answer:
            return f"{pending.notice or 'Waiting for the reply…'} {time.monotonic() - pending.since:.0f} s"
        lost = Answer(error="The server was restarted before the reply came. Send the prompt again.")
        reply["answer"] = asdict((pending and pending.answer) or lost)
    return None


async def _fetch_reply(prompt: Prompt, reply: Record) -> None:
    pending = _pending[reply["id"]]
    try:
        while notice := await to_thread.run_sync(site().fetch_model, prompt.model):
            pending.notice = notice
        pending.notice = None
        pending.answer = await site().ask_in_thread(prompt)
    except Exception as error:
        pending.answer = Answer(error=str(explain(error)))
    reply["answer"] = asdict(pending.answer)
    asyncio.get_running_loop().call_later(_KEPT_S, _pending.pop, reply["id"])
