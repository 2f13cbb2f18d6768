"""Checks of the set-up, each of which says what it found."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from orchestrator.app.running import prepare_local_models
from orchestrator.app.session import Session
from orchestrator.app.trial_calls import trial_worker, try_route
from orchestrator.embedded.sandbox import MissingBaseImageError, check_sandbox
from orchestrator.embedded.services import describe
from orchestrator.errors import InfersweepError
from orchestrator.store.schema import SCHEMA_VERSION
from orchestrator.sweeps.sweep import Sweep


@dataclass(frozen=True)
class CheckResult:
    check: str
    result: Literal["ok", "failed", "warning", ""]
    detail: str


def check_setup(file: Path | None) -> list[CheckResult]:
    """Check the services. With a sweep file, also make one tiny call for each account and model."""
    with Session() as session:
        sweep = session.load_sweep(file) if file else None
        checks = [_check("Postgres", lambda: _postgres(session)), _check("Redis", lambda: _redis(session))]
        can_call = all(each.result == "ok" for each in checks)
        checks.append(_sandbox(needed=bool(sweep and sweep.runs_programs)))
        checks += [CheckResult(name, "", detail) for name, detail in describe()]
        if sweep and can_call:
            checks += _try_routes(session, sweep)
    return checks


def _check(name: str, look: Callable[[], str]) -> CheckResult:
    try:
        return CheckResult(name, "ok", look())
    except InfersweepError as error:
        return CheckResult(name, "failed", str(error))


def _sandbox(needed: bool) -> CheckResult:
    try:
        return CheckResult("Sandbox", "ok", check_sandbox(offline=True))
    except MissingBaseImageError as error:
        return CheckResult("Sandbox", "warning", str(error))  # a sweep may well be able to pull it
    except InfersweepError as error:
        return CheckResult("Sandbox", "failed" if needed else "warning", str(error))


def _postgres(session: Session) -> str:
    return f"version {session.database().info.server_version // 10_000}, schema version {SCHEMA_VERSION}"


def _redis(session: Session) -> str:
    session.check_redis()
    return "it answers"


def _try_routes(session: Session, sweep: Sweep) -> Iterator[CheckResult]:
    db = session.database()
    prepare_local_models(sweep)
    with trial_worker(db, sweep) as worker:
        for route in sweep.routes:
            check = f"{route.model} on {route.account}"
            account = sweep.accounts[route.account]
            missing = account.missing_keys()
            if missing:
                yield CheckResult(check, "failed", f"No key in {', '.join(missing)}.")
                continue
            worker.keep_running()
            answer = try_route(db, sweep, route)
            if answer.error:
                yield CheckResult(check, "failed", answer.error)
            else:
                yield CheckResult(check, "ok", f"{route.provider_model} replied in {answer.latency_ms:,.0f} ms")
