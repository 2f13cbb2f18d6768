"""The part of Evaluate that chooses the models, and how hard they think."""

from collections.abc import Callable, Sequence
from typing import Any

from nicegui import ui

from orchestrator.errors import InputError
from orchestrator.providers.efforts import LEVELS
from orchestrator.sweeps.models import ModelSpec
from orchestrator.units import listing
from orchestrator.web.pages.frame import offered
from orchestrator.web.pages.loading import site
from orchestrator.web.pages.widgets import FIELD, Text, box, notice, titled


class ModelForm:
    def __init__(self, first: Sequence[str | dict[str, Any]], changed: Callable[[], None], *, is_edit: bool) -> None:
        """`first` holds the models of the request that it starts with."""
        self._first = [row for entry in first for row in ModelSpec.model_validate(entry).rows()]
        self._is_edit = is_edit
        self._first_efforts = list(dict.fromkeys(str(row.effort) for row in self._first if row.effort))
        names = list(dict.fromkeys(row.base for row in self._first))
        with box("card"):
            titled("Models", level="h2")
            self._models = ui.select(site().models, label="Models to evaluate", value=offered(names), multiple=True)
            self._efforts = ui.select(
                list(dict.fromkeys([*LEVELS, *self._first_efforts])),
                label="Effort",
                value=list(self._first_efforts),
                multiple=True,
                new_value_mode="add-unique",
            )
            for field in (self._models, self._efforts):
                field.props(f"{FIELD} use-chips").on_value_change(changed)
            Text("Each effort makes a row. Type a number for a thinking budget in tokens.", "muted small")
            absent = [name for name in names if name not in site().models]
            if absent:
                notice(f"This server has no account for {listing(absent)}, so they are left out.")

    @property
    def names(self) -> list[str]:
        return list(self._models.value)

    def entries(self) -> list[str | dict[str, Any]]:
        if not self.names:
            raise InputError("Choose at least one model.")
        entries = [entry for name in self.names for entry in self._entries_of(name)]
        return [entry if len(entry) > 1 else entry["name"] for entry in entries]

    def _entries_of(self, name: str) -> list[dict[str, Any]]:
        """A model keeps the rows that it came with, and what this form has no field for."""
        rows = {str(row.effort): row.model_dump(exclude_defaults=True) for row in self._first if row.base == name}
        if rows and self._efforts.value == self._first_efforts:
            return list(rows.values())
        like = {key: value for key, value in next(iter(rows.values()), {}).items() if key != "effort"} | {"name": name}
        with_efforts = [rows.get(effort) or like | {"effort": effort} for effort in self._efforts.value]
        without = [rows["None"]] if self._is_edit and "None" in rows else []  # or its replies would leave
        return (without + with_efforts) or [like]
