"""Where an adaptive sweep's searches stand."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.store.database import Connection
from orchestrator.store.queries import load_queries
from orchestrator.sweeps.sweep import Sweep

if TYPE_CHECKING:
    from orchestrator.stats.stopping.rule import Rule, Wording

_SQL = load_queries(Path(__file__).with_suffix(".sql"))


@dataclass(frozen=True)
class Finding:
    """A row of the view `findings`."""

    model: str
    dataset: str
    strategy: str
    k: int | None
    versus: str | None
    round: int
    estimate: float | None
    ci_low: float | None
    ci_high: float | None
    calls: int
    stopped: str | None


@dataclass(frozen=True)
class Until:
    rule: str
    target: float
    pools_k: bool
    ceiling: int  # the most jobs that it could take
    asked: int
    uncounted: int  # replies that were bought before, and lie past the stopping point
    findings: list[Finding]
    likely_calls_left: int | None  # None where the rule cannot tell, or not yet
    likely_usd_left: float | None

    @property
    def wording(self) -> "Wording":
        return self._rule.wording

    @property
    def finds_horizons(self) -> bool:
        return self._rule.finds_horizons

    @property
    def _rule(self) -> "Rule":
        from orchestrator.stats.stopping.rule import RULES  # slow: it brings NumPy

        return RULES.built_in[self.rule]


def has_stopped(db: Connection, sweep: Sweep) -> bool:
    """Whether this very sweep is stored, and its rule wants no more."""
    key = {"name": sweep.spec.name, "fingerprint": sweep.stored_as or f"{sweep.fingerprint()} None"}  # None: no pilot
    return db.execute(_SQL["has_stopped"], key).fetchone() is not None


def read_findings(db: Connection, sweep_ids: Sequence[int]) -> dict[int, Until]:
    """Where each of these sweeps stands, by its id. Those that are not adaptive are left out."""
    if not sweep_ids:
        return {}
    found = {}
    for row in db.execute(_SQL["until"], {"sweeps": list(sweep_ids)}):
        sweep, findings = row.pop("id"), row.pop("findings")
        found[sweep] = Until(**row, findings=[Finding(**each) for each in findings or ()])
    return found
