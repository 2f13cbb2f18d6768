"""A form's fields for a source's own options, made from their JSON Schema."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from nicegui import ui

from orchestrator.datasets.option_forms import OptionForm, typed_value
from orchestrator.errors import InputError
from orchestrator.web.pages.widgets import FIELD

_TYPING_PAUSE_MS = 300  # half-typed YAML is no mistake yet

OptionField = ui.input | ui.select | ui.checkbox


class OptionFields:
    def __init__(self, forms: Sequence[OptionForm], changed: Callable[[], None], first: Mapping[str, Any]) -> None:
        self._fields = [(form, _field(form)) for form in forms]
        for form, _ in self._fields:
            if first.get(form.name) is not None:
                self.put(form.name, first[form.name])
        for _, field in self._fields:
            field.on_value_change(changed)

    def put(self, name: str, value: Any) -> None:
        for form, field in self._fields:
            if form.name == name and isinstance(field, ui.input) and not isinstance(value, str):
                field.value = json.dumps(value, ensure_ascii=False) if value else ""
            elif form.name == name:
                field.value = value

    def values(self) -> dict[str, Any]:
        """The options that the user has changed."""
        given = {}
        for form, field in self._fields:
            value = field.value
            if isinstance(field, ui.input):
                value = _typed(form, value or "")
            if value is not None and value != _first_value(form):
                given[form.name] = value
        return given


def _typed(form: OptionForm, text: str) -> Any:
    try:
        return typed_value(form, text)
    except InputError:
        if form.json_type in ("integer", "number"):
            return text  # "expected a number" from the source's check is clearer than a lesson in YAML
        raise


def _first_value(form: OptionForm) -> Any:
    if form.many:
        return list(form.default or ())
    if form.json_type == "boolean":
        return bool(form.default)
    return form.default


def _field(form: OptionForm) -> OptionField:
    if form.json_type == "boolean":
        checkbox = ui.checkbox(form.title, value=_first_value(form)).props("dense").classes("tick")
        checkbox.props["title"] = form.hint
        return checkbox
    field: ui.input | ui.select
    if form.choices:
        field = ui.select(
            list(form.choices),
            label=form.title,
            value=_first_value(form),
            multiple=form.many,
            clearable=form.default is None and not form.many,
        )
    else:
        placeholder = "" if form.default is None else str(form.default)
        field = ui.input(form.title, placeholder=placeholder).props(f"debounce={_TYPING_PAUSE_MS}")
    field.props(f"{FIELD} stack-label")
    if form.hint:
        field.props["hint"] = form.hint
    return field
