"""The playground: one-shot prompts in tabs, to one model or several side by side."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nicegui import app, ui

from orchestrator.app.workbench import Prompt
from orchestrator.errors import InputError
from orchestrator.files.documents import Document, validated
from orchestrator.units import response_time
from orchestrator.web.pages import conversations
from orchestrator.web.pages.conversations import Record
from orchestrator.web.pages.frame import frame, offered
from orchestrator.web.pages.loading import show_error, site
from orchestrator.web.pages.widgets import (
    FIELD,
    Text,
    box,
    button,
    empty,
    folded,
    heading,
    icon_button,
    notice,
    waiting,
)

_LOOK_EVERY_S = 0.2


@ui.page("/playground")
def playground(tab: str | None = None) -> None:
    with frame("Playground"):
        with heading("Playground", "Each prompt is sent alone, with no history, to every chosen model."):
            picker = ui.select(site().models, label="Models", value=site().models[:1], multiple=True)
            picker.classes("picker").props(FIELD)
        _Playground(picker, tab or app.storage.user.get("tab"))


class _Playground:
    def __init__(self, picker: ui.select, wanted: str | None) -> None:
        self._picker = picker
        self._strip = box("tabs").props("role=group aria-label=Tabs")
        self._body = box("stack loose")
        self._pending: list[Callable[[], bool]] = []
        self._open(wanted)
        picker.on_value_change(lambda: self._tab.update(models=list(picker.value)))
        ui.timer(_LOOK_EVERY_S, self._look)

    def _open(self, wanted: str | None) -> None:
        tabs = conversations.tabs()
        found = [tab for tab in tabs if tab["id"] == wanted] or tabs
        self._tab = found[-1] if found else conversations.add_tab()
        app.storage.user["tab"] = self._tab["id"]
        self._picker.value = offered(self._tab["models"]) or self._picker.value
        self._tab["models"] = list(self._picker.value)
        with self._strip:
            ui.navigate.history.replace(f"/playground?tab={self._tab['id']}")
        with self._strip.clear():
            for tab in tabs:
                self._draw_tab(tab)
            icon_button("add", "New tab", self._add)
        self._pending = []
        with self._body.clear():
            self._history = box("stack loose").props("aria-live=polite")
            self._draw_history()
            self._draw_composer()

    def _draw_tab(self, tab: Record) -> None:
        current = tab is self._tab
        with box(f"tab line single {'current' if current else ''}").style("gap: 0"):
            made = button(tab["title"], partial(self._open, tab["id"]), look="quiet")
            made.props("aria-current=true" if current else "color=grey-8")
            icon_button("close", f"Close {tab['title']}", partial(self._close, tab["id"])).props("size=sm")

    def _add(self) -> None:
        if conversations.has_room():
            self._open(conversations.add_tab(models=list(self._picker.value))["id"])

    def _close(self, closed: str) -> None:
        tabs = conversations.tabs()
        for index in [index for index, tab in enumerate(tabs) if tab["id"] == closed]:
            del tabs[index]
        self._open(self._tab["id"])

    def _draw_history(self) -> None:
        self._pending = []
        with self._history.clear():
            if not self._tab["exchanges"] and not self._tab["draft"]:
                empty("chat_bubble_outline", "Nothing asked yet", "Write a prompt, or open a sample of a data set.")
            for exchange in self._tab["exchanges"]:
                self._draw_exchange(exchange)

    def _draw_exchange(self, exchange: Record) -> None:
        with box("stack"):
            Text(exchange["prompt"], "asked prose from-end").props("tabindex=0")
            with box("line").style("justify-content: flex-end; margin-top: -8px"):
                if exchange["expected"]:
                    Text(f"Expected: {exchange['expected']}", "muted small")
                button("Use again", partial(self._reuse, exchange), look="quiet").props("size=12px")
            with box("replies"):
                for reply in exchange["replies"]:
                    with box("card reply"):
                        Text(reply["model"], tag="h3")
                        self._draw_reply(reply, box("stack"))

    def _draw_reply(self, reply: Record, place: ui.element) -> None:
        def still_waiting() -> bool:
            if message := conversations.awaited(reply):
                words.set_text(message)
            else:
                with place.clear():
                    _draw_answer(reply["answer"])
            return bool(message)

        with place:
            words = waiting()
        if still_waiting():
            self._pending.append(still_waiting)

    def _look(self) -> None:
        self._pending = [still_waiting for still_waiting in self._pending if still_waiting()]

    def _draw_composer(self) -> None:
        tab = self._tab

        def kept(name: str) -> dict[str, Any]:
            return {"value": tab[name], "on_change": lambda event: tab.update({name: event.value})}

        with box("card") as self._composer:
            self._entry = ui.textarea("Prompt", **kept("draft")).props("outlined autogrow autofocus")
            self._entry.props["input-style"] = "min-height: 72px; max-height: 45vh"
            self._entry.on("keydown.ctrl.enter", self._send).on("keydown.meta.enter", self._send)
            self._errors = box("stack")
            with box("line").style("align-items: flex-start"):
                with folded("Settings") as settings:
                    settings.classes("fill").style("padding-top: 7px")
                    ui.textarea("System prompt", **kept("system")).props(f"{FIELD} autogrow")
                    with box("fields"):
                        ui.number("Temperature", min=0, step=0.1, **kept("temperature")).props(FIELD)
                        ui.number("Max tokens", placeholder="auto", min=1, precision=0, **kept("max_tokens")).props(
                            FIELD
                        )
                button("Send", self._send, "send", "main").tooltip("Ctrl+Enter")

    def _reuse(self, exchange: Record) -> None:
        self._entry.value, self._tab["expected"] = exchange["prompt"], exchange["expected"]
        self._entry.run_method("focus")

    def _send(self) -> None:
        tab = self._tab
        params = {"temperature": tab["temperature"], "max_tokens": int(tab["max_tokens"] or 0) or "auto"}
        fields: Record = {"prompt": self._entry.value or "", "system": tab["system"] or "", "params": params}
        try:
            if not self._picker.value or not fields["prompt"].strip():
                raise InputError("Write a prompt first." if self._picker.value else "Choose a model.")
            prompts = [validated(Prompt, Document({"model": model, **fields}, "")) for model in self._picker.value]
        except InputError as error:
            show_error(error.message, self._errors)
            return
        self._errors.clear()
        exchange = conversations.send(tab, prompts)
        self._entry.value = ""
        if len(tab["exchanges"]) == 1:
            self._history.clear()
        with self._history:
            self._draw_exchange(exchange)
        composer = f"getHtmlElement({self._composer.id})"
        ui.run_javascript(f"setTimeout(() => {composer}?.scrollIntoView({{block: 'nearest'}}), 50)")


def _draw_answer(answer: Record) -> None:
    if answer["error"]:
        notice(answer["error"], "bad")
        return
    if answer["reasoning"]:
        with folded("Reasoning"):
            Text(answer["reasoning"], "prose muted")
    Text(answer["text"] or "(an empty reply)", "prose")
    if answer["truncated"]:
        notice("The reply met the token limit. Raise it under Settings.")
    tokens = [f"{count:,}" if (count := answer[key]) is not None else "?" for key in ("input_tokens", "output_tokens")]
    figures = f"{response_time(answer['latency_ms'])} · {tokens[0]} tokens in, {tokens[1]} out · {answer['account']}"
    Text(figures, "muted small")
