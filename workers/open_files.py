"""Each call in flight is a socket, so the limit on open files is a limit on calls."""

import logging
import resource
from collections.abc import Collection
from contextlib import suppress

_WANTED = 65_536
_KEPT_BACK = 40  # for the event loop, Postgres, Redis, the sandbox and the files that Python reads

log = logging.getLogger(__name__)


def raise_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _WANTED if hard == resource.RLIM_INFINITY else min(hard, _WANTED)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def share_of(sockets: int, demands: Collection[int]) -> int | None:
    """The highest cap on each demand under which they all fit, but at least 1. None where they fit as they are."""
    for met, demand in enumerate(sorted(demands)):
        share = sockets // (len(demands) - met)
        if demand > share:
            return max(share, 1)
        sockets -= demand
    return None


class SocketBudget:
    def __init__(self, asked_cap: int | None) -> None:
        self._asked_cap = asked_cap
        self._limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        self._told: int | None = None

    def cap(self, concurrencies: Collection[int]) -> int | None:
        """The most calls that one account may have in flight, where the worker's accounts allow this many each."""
        if self._limit == resource.RLIM_INFINITY:
            return self._asked_cap
        demands = [min(each, self._asked_cap or each) for each in concurrencies]
        share = share_of(self._limit - _KEPT_BACK, demands)
        if share and share != self._told:
            log.warning(
                "The limit of %s open files caps this worker's calls in flight at %s for each account. "
                "For more, raise `ulimit -n` to %s, or start more workers.",
                self._limit,
                share,
                _KEPT_BACK + sum(demands),
            )
        self._told = share
        return share or self._asked_cap
