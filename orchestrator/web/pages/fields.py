"""The editor's fields. Each writes into a plain mapping or list, and then calls `changed`."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from nicegui import ui
from nicegui.elements.mixins.value_element import ValueElement

from orchestrator.datasets.templates.placeholders import NAME, fill
from orchestrator.errors import InputError
from orchestrator.web.pages.widgets import FIELD, Text, box, button, icon_button

_TOKEN = re.compile(rf"(\{{\{{|\}}\}}|\{{{NAME}\}})")

VariableRows = list[dict[str, str]]  # each a `name`, and `values` with one on each line


class TemplateField(ValueElement[str], component="template_field.js"):
    VALUE_PROP = "value"
    LOOPBACK = False

    def __init__(self, label: str, value: str, example: str, *, readonly: bool) -> None:
        super().__init__(value=value)
        self.props.update({"label": label, "example": example, "readonly": readonly})


def marked(template: str, values: Mapping[str, str] | None = None) -> ui.element:
    """A template with its placeholders highlighted; with `values`, filled."""
    with box("prose") as made:
        for index, part in enumerate(_TOKEN.split(template)):
            is_placeholder = index % 2 and len(part) > 2
            Text(fill(part, values) if values and index % 2 else part, "placeholder" if is_placeholder else "", "span")
    return made


def as_rows(variables: Mapping[str, Sequence[str]]) -> VariableRows:
    return [{"name": name, "values": "\n".join(values)} for name, values in variables.items()]


def as_variables(rows: VariableRows, before: Mapping[str, Sequence[str]] | None = None) -> dict[str, list[str]]:
    """A list that reads as it did `before` stays as it was, even where a value holds a line break."""
    unchanged = {"\n".join(values): list(values) for values in (before or {}).values()}
    variables: dict[str, list[str]] = {}
    for row in rows:
        name, values = row["name"].strip(), [line.strip() for line in row["values"].split("\n") if line.strip()]
        if name in variables:
            raise InputError(f"Two lists are named '{name}'. Rename or remove one.")
        if name or values:
            variables[name] = unchanged.get(row["values"], values)
    return variables


class Fields:
    def __init__(self, changed: Callable[[], object], *, readonly: bool = False) -> None:
        self._changed, self.readonly = changed, readonly
        self._props = f"{FIELD} readonly" if readonly else FIELD

    def line(self, holder: Any, key: Any, label: str) -> ui.input:
        return ui.input(label, value=holder[key], on_change=self._writer(holder, key)).props(self._props)

    def switch(self, holder: Any, key: Any, label: str) -> ui.checkbox:
        return ui.checkbox(label, value=holder[key], on_change=self._writer(holder, key)).set_enabled(not self.readonly)

    def template(self, holder: Any, key: Any, label: str, example: str = "") -> TemplateField:
        made = TemplateField(label, holder[key], example, readonly=self.readonly)
        return made.on_value_change(self._writer(holder, key))

    def repeated(
        self, items: list[Any], noun: str, blank: Callable[[], Any], draw: Callable[[Any, Callable[[], None]], object]
    ) -> ui.element:
        """`draw` is given an item, and what draws its button for removal. Returns what holds the items."""

        def redraw() -> None:
            with holder.clear():
                for index, item in enumerate(items):
                    draw(item, partial(removal, index))

        def removal(index: int) -> None:
            if not self.readonly:
                icon_button("close", f"Remove {noun} {index + 1}", lambda: edit(partial(items.pop, index)))

        def edit(change: Callable[[], object]) -> None:
            change()
            self._changed()
            redraw()

        holder = box("stack")
        redraw()
        if not self.readonly:
            with box("line"):
                button(f"Add {noun}", lambda: edit(lambda: items.append(blank())), "add", "quiet")
        return holder

    def variables(self, rows: VariableRows, lines: int = 3) -> ui.element:
        def draw(row: dict[str, str], removal: Callable[[], None]) -> None:
            with box("stack inset"):
                with box("line single"):
                    self.line(row, "name", "List name").classes("fill")
                    removal()
                values = ui.textarea("Values, one on each line", value=row["values"])
                values.props(f"{self._props} rows={lines}").on_value_change(self._writer(row, "values"))

        return self.repeated(rows, "list", lambda: {"name": "", "values": ""}, draw)

    def _writer(self, holder: Any, key: Any) -> Callable[[Any], None]:
        def write(event: Any) -> None:
            holder[key] = "" if event.value is None else event.value
            self._changed()

        return write
