"""Why a sweep's jobs failed, and what fixes them."""

from dataclasses import dataclass

from orchestrator.advice import Advice, Notice, Step
from orchestrator.dispatch.status import SweepStatus
from orchestrator.store.control import commonest_failures
from orchestrator.store.database import Connection

_FAULT = """
    select from sweeps s, current_jobs(s.id) j
    where s.name = %s and j.state in ('failed', 'unscored') and (j.failure = any(%s)) is not true limit 1
"""


@dataclass(frozen=True)
class FailedJobs:
    causes: list[str]  # the commonest
    remedies: list[Notice]


def explain_failed_jobs(db: Connection, name: str) -> FailedJobs:
    failures = commonest_failures(db, name)
    causes = [f"{row['jobs']:,} {row['state']} for {row['model']}: {row['error']}" for row in failures]
    states = dict.fromkeys(row["state"] for row in failures)
    return FailedJobs(causes, [remedy(name, state) for state in states])


def has_faults(db: Connection, status: SweepStatus) -> bool:
    """A provider's filter is a result and no fault. So is a prompt that did not fit, where a search went that deep."""
    expected = ["filtered", "overflow"] if status.until else ["filtered"]
    return bool(status.failed and db.execute(_FAULT, [status.name, expected]).rowcount)


def remedy(name: str, state: str) -> Notice:
    """What to do about the sweep's jobs that are `failed` or `unscored`."""
    if state == "unscored":
        return Notice("Unscored replies are stored.", Advice(Step.SCORE_AGAIN, name))
    return Notice("", Advice(Step.RETRY_FAILED, name))
