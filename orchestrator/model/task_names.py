"""The option `tasks`: which of a source's tasks a user means."""

import re
from collections.abc import Collection, Iterable

from orchestrator.errors import InputError, suggestion
from orchestrator.units import in_natural_order, listing

_PREFIX = re.compile(r"^(?:task[_ ]?|qa)(?=[0-9])", re.IGNORECASE)
_NUMBERED = re.compile(r"([0-9]+)_(.+)")


def chosen_tasks(wanted: Iterable[str], held: Collection[str], source: str) -> set[str]:
    chosen = set()
    for name in wanted:
        matching = {task for task in held if _plain(name) in _names_of(task)}
        if not matching:
            advice = f" It has {listing(sorted(held, key=in_natural_order))}." if held else " Its rows name no task."
            close = "" if name[:1].isdigit() else suggestion(name, held)
            raise InputError(f"'{source}' has no task {name}.{close or advice}")
        chosen |= matching
    return chosen


def _names_of(task: str) -> set[str]:
    """Every name that selects a task: qa19_path-finding is also 19, qa19 and path-finding."""
    numbered = _NUMBERED.fullmatch(_plain(task))
    return {_plain(task), *(numbered.groups() if numbered else ())}


def _plain(name: str) -> str:
    return _PREFIX.sub("", name).lower()
