"""One tiny call to a model, through a worker, so that it too keeps to the limits."""

import difflib
from contextlib import suppress
from urllib.parse import urlsplit

from orchestrator.advice import advice_on_refusal
from orchestrator.app.model_lists import list_models
from orchestrator.app.running import prepare_local_models
from orchestrator.app.session import Session
from orchestrator.dispatch import playground
from orchestrator.dispatch.child_worker import ChildWorker
from orchestrator.errors import InfersweepError, InputError, ServiceError
from orchestrator.providers.efforts import thinking_budget
from orchestrator.store.database import Connection
from orchestrator.sweeps.params import with_cap
from orchestrator.sweeps.plan import Plan
from orchestrator.sweeps.sweep import Route, Sweep

_TIMEOUT_S = 120


def trial_worker(db: Connection, sweep: Sweep) -> ChildWorker:
    """A worker for this sweep's accounts that takes no sweep's jobs."""
    playground.retry_accounts(db, list(sweep.accounts))
    return ChildWorker("--only-sweep=0", *(f"--account={name}" for name in sweep.accounts))


def try_route(db: Connection, sweep: Sweep, route: Route) -> playground.Answer:
    setup = sweep.setups_of[route.model][-1]
    cap = thinking_budget(setup.params) + playground.TINY_TOKENS  # a budget has to fit under max_tokens
    accounts = {route.account: sweep.accounts[route.account]}
    return playground.ask(
        db, accounts, sweep.served_as[route.model], playground.TINY_PROMPT, with_cap(setup.params, cap), _TIMEOUT_S
    )


def require_keys_of(sweep: Sweep) -> None:
    for account in sweep.accounts.values():
        for variable in account.missing_keys():
            raise InputError(f"There is no key in {variable}. Export it, or put it in a .env file here.")


def try_models(session: Session, sweep: Sweep, plan: Plan) -> None:
    """Make one tiny call to each model that has no reply yet, so that a mistake shows before money is spent."""
    untried = {model.model for model in plan.models if model.calls == model.jobs}
    routes = [route for route in sweep.routes if route.model in untried and not sweep.accounts[route.account].runs_here]
    prepare_local_models(sweep)
    if not routes:
        return
    db = session.database()
    with trial_worker(db, sweep) as worker:
        worker.keep_running()
        for route in routes:
            answer = try_route(db, sweep, route)
            if answer.error:
                query = "select kind, reason from parks where account = %s and provider_model in ('', %s)"
                park = db.execute(query, [answer.account, route.provider_model]).fetchone() or {}
                raise _explained(sweep, route, park.get("kind"), park.get("reason") or answer.error)


def _explained(sweep: Sweep, route: Route, kind: str | None, reason: str) -> InfersweepError:
    account = sweep.accounts[route.account]
    host = urlsplit(account.address).netloc
    advice = advice_on_refusal(reason)
    if advice:
        return InputError(f"{host} refused the call to {route.provider_model}. It said: {reason}", advice=advice)
    if kind == "bad_key" and account.key_variables:
        return InputError(f"{host} refused the key in {account.key_variables[0]}. It said: {reason}")
    if kind == "bad_key":
        return InputError(f"{host} wants a key. Name its variable with --key-env. It said: {reason}")
    if "HTTP 500" in reason and account.base_url and not account.key_variables:
        return InputError(
            f"{host} answered with an error, as LiteLLM does to a call with no key. If it wants one, name its variable "
            f"with --key-env. It said: {reason}"
        )
    listed: list[str] = []
    with suppress(InfersweepError):
        listed = list_models(account, next(iter(account.keys_at_hand().values()), None))
    if route.provider_model in listed and kind == "bad_model":
        return InputError(f"{host} lists the model '{route.provider_model}', but refused the call. It said: {reason}")
    is_unlisted = listed and not {route.provider_model, f"{route.provider_model}:latest"} & set(listed)
    if kind == "bad_model" or (is_unlisted and kind not in ("quota", "down")):
        near = difflib.get_close_matches(route.provider_model, listed, n=5, cutoff=0.5) or listed[:5]
        names = f" Near names on its list: {', '.join(near)}." if near else ""
        return InputError(f"{host} does not serve the model '{route.provider_model}'.{names} It said: {reason}")
    return ServiceError(f"{route.model} gave no reply from {host}: {reason}")
