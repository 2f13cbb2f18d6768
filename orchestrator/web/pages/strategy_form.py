"""The part of Evaluate that says how the models are asked, and when the sweep stops."""

from collections.abc import Callable, Mapping
from typing import Any

from nicegui import ui

from orchestrator.errors import InputError
from orchestrator.prompts.strategy import TEMPLATE_VARIABLES
from orchestrator.stats.stopping.rule import RULES
from orchestrator.stats.stopping.until import read_until
from orchestrator.web.pages.widgets import FIELD, Text, box, button, folded, icon_button, titled

_BUILT_IN = {
    "free": "Free: it may reason, aloud or in private",
    "direct": "Direct: the answer alone",
    "cot": "Chain of thought: reasoning first",
    "pot": "Program of thought: a Python program, run in the sandbox",
}
_FIRST_PROMPT = "{{ instructions }}\n\n{{ story }}\n{{ question }}"
_TYPING_PAUSE_MS = 400


class StrategyForm:
    def __init__(self, first: Mapping[str, Any], changed: Callable[[], None]) -> None:
        """`first` holds the fields of the request that it starts with."""
        self._first, self._changed = first, changed
        self._own: list[tuple[dict[str, Any], dict[str, ui.input | ui.select]]] = []
        strategies, params = first.get("strategies", ["direct"]), first.get("params", {})
        cap = params.get("max_tokens")
        with box("card"):
            titled("Strategies", level="h2")
            # A sweep file can name a built-in strategy that is not offered here. Extending its sweep must keep that.
            offered = dict(_BUILT_IN)
            for entry in strategies:
                if isinstance(entry, str):
                    offered.setdefault(entry, entry)
            self._ticks = {name: self._tick(label, name in strategies) for name, label in offered.items()}
            self._prompts = box("stack")
            for entry in strategies:
                if not isinstance(entry, str):
                    self._draw_own(entry)
            with box("line"):
                button("Write a prompt", self._add_own, "edit", "quiet")
        with box("card"):
            titled("Spending", level="h2")
            until = read_until(first.get("until")) or {}
            labels = {"": "Every sample is asked"}
            for name, rule in RULES.built_in.items():
                labels[name] = rule.wording.label_at(until.get(name, rule.default_target))
            self._until = ui.select(labels, label="Stop when", value=next(iter(until), ""), on_change=changed).props(
                FIELD
            )
            self._reuse = self._tick(
                "Reuse replies that other sweeps have to the same prompts", bool(first.get("reuse"))
            )
            self._batch = self._tick("Use batch APIs: about half the price, and up to a day", first.get("batch", False))
            with folded("More settings"), box("fields"):
                self._settings = {
                    "repeats": self._number("Repeats", first.get("repeats", 1), min=1),
                    "seed": self._number("Seed", first.get("seed", 0)),
                }
                self._params = {
                    "temperature": self._number("Temperature", params.get("temperature"), min=0, step=0.1),
                    "max_tokens": self._number("Max tokens", None if cap == "auto" else cap, min=1, placeholder="auto"),
                }
                self._settings["budget_usd"] = self._number("Budget in dollars", first.get("budget_usd"), min=0)

    def fields(self) -> dict[str, Any]:
        strategies: list[Any] = [name for name, tick in self._ticks.items() if tick.value]
        strategies += [entry | {key: field.value for key, field in typed.items()} for entry, typed in self._own]
        if not strategies:
            raise InputError("Choose at least one strategy.")
        kept = {name: value for name, value in self._first.get("params", {}).items() if name not in self._params}
        if self._first.get("params", {}).get("max_tokens") and not self._batch.value:
            kept["max_tokens"] = "auto"  # unless the field has a number
        until = self._first.get("until") or {}
        return {
            "strategies": strategies,
            "params": kept | _given(self._params),
            "reuse": self._reuse.value and (self._first.get("reuse") or True),
            "batch": self._batch.value,
            "until": until if self._until.value in until else self._until.value or None,
            "budget_usd": None,
            **_given(self._settings),
        }

    def ask_every_sample(self) -> None:
        if self._until.value in (self._first.get("until") or {}):
            self._until.value = ""

    def _add_own(self) -> None:
        self._draw_own({"name": f"prompt-{len(self._own) + 1}", "like": "direct", "prompt": _FIRST_PROMPT})
        self._changed()

    def _draw_own(self, entry: dict[str, Any]) -> None:
        def remove() -> None:
            self._own.remove((entry, typed))
            place.delete()
            self._changed()

        typed: dict[str, ui.input | ui.select] = {}
        with self._prompts, box("stack inset") as place:
            with box("line single"):
                typed["name"] = ui.input("Strategy's name", value=entry.get("name", "own")).classes("fill")
                if "prompt" in entry:
                    typed["like"] = ui.select(list(_BUILT_IN), label="Read as", value=entry.get("like") or "direct")
                    typed["like"].style("width: 110px")
                icon_button("close", "Remove this strategy", remove)
            if "prompt" in entry:
                typed["prompt"] = ui.textarea("Prompt", value=entry["prompt"]).props("autogrow")
                Text(f"Jinja, with: {', '.join(TEMPLATE_VARIABLES)}. The estimate shows the result.", "muted small")
            else:
                Text(f"It keeps its {', '.join(name for name in entry if name != 'name')}.", "muted small")
        for field in typed.values():
            field.props(f"{FIELD} debounce={_TYPING_PAUSE_MS}").on_value_change(self._changed)
        self._own.append((entry, typed))

    def _tick(self, label: str, value: bool) -> ui.checkbox:
        return ui.checkbox(label, value=value, on_change=self._changed).props("dense")

    def _number(self, label: str, value: float | None, **limits: Any) -> ui.number:
        return ui.number(label, value=value, on_change=self._changed, **limits).props(FIELD)


def _given(numbers: Mapping[str, ui.number]) -> dict[str, float]:
    values = {key: field.value for key, field in numbers.items() if field.value is not None}
    return {key: int(value) if float(value).is_integer() else value for key, value in values.items()}
