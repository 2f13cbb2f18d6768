"""Tables of records by name: those that ship with the product, then those of installed plug-ins."""

import logging
import pkgutil
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from importlib import import_module
from types import ModuleType
from typing import Protocol, TypeVar

from orchestrator.errors import one_line

ENTRY_POINT_GROUP = "infersweep.plugins"

log = logging.getLogger(__name__)


class Named(Protocol):
    @property
    def name(self) -> str: ...


Record = TypeVar("Record", bound=Named)


class Registry(Mapping[str, Record]):
    """Every `record_type` at the top level of a module in `packages`, or of a plug-in. Nothing loads until it is used.

    Looking up a built-in record loads no plug-in.
    """

    def __init__(self, record_type: type[Record], *packages: str) -> None:
        self._record_type = record_type
        self._packages = packages

    def __getitem__(self, name: str) -> Record:
        if name in self.built_in:
            return self.built_in[name]
        return self._from_plugins[name]

    def __iter__(self) -> Iterator[str]:
        return iter([*self.built_in, *self._from_plugins])

    def __len__(self) -> int:
        return len(self.built_in) + len(self._from_plugins)

    @cached_property
    def built_in(self) -> Mapping[str, Record]:
        records: dict[str, Record] = {}
        for package in self._packages:
            for found in pkgutil.iter_modules(import_module(package).__path__):
                module = import_module(f"{package}.{found.name}")
                records |= {record.name: record for record in self._records_in(module)}
        return records

    @cached_property
    def _from_plugins(self) -> Mapping[str, Record]:
        records: dict[str, Record] = {}
        for plugin, offered in _plugins():
            for record in self._records_in(offered):
                holder = self.built_in.get(record.name) or records.setdefault(record.name, record)
                if holder is not record:
                    what = self._record_type.__name__.lower()
                    message = "The plug-in '%s' offers the %s '%s', whose name is taken. It is left out."
                    log.warning(message, plugin, what, record.name)
        return records

    def _records_in(self, offered: object) -> list[Record]:
        """The records in a module, in the order of its `__all__`. An entry point may also name a list, or one."""
        if isinstance(offered, ModuleType):
            candidates = [getattr(offered, name, None) for name in getattr(offered, "__all__", vars(offered))]
        elif isinstance(offered, list | tuple):
            candidates = list(offered)
        else:
            candidates = [offered]
        return [candidate for candidate in candidates if isinstance(candidate, self._record_type)]


@cache
def _plugins() -> list[tuple[str, object]]:
    from importlib.metadata import entry_points

    loaded = []
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda each: each.name):
        try:
            loaded.append((entry.name, entry.load()))
        except (Exception, SystemExit) as error:
            log.warning(
                "The plug-in '%s' (%s) is broken and was left out. %s", entry.name, entry.value, one_line(error)
            )
    return loaded
