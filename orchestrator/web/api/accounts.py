"""The server's accounts and models, and single prompts to them."""

from fastapi import APIRouter

from orchestrator.app.saved_accounts import AccountDraft
from orchestrator.app.workbench import Prompt
from orchestrator.dispatch.playground import Answer
from orchestrator.sweeps.accounts import serving
from orchestrator.sweeps.names import Name
from orchestrator.web.api.common import Page, Paged, TheSite
from orchestrator.web.api.schemas import AccountState, OfferedModel

router = APIRouter()


@router.get("/accounts", tags=["accounts"])
def list_accounts(site: TheSite, window: Paged) -> Page[AccountState]:
    """Each account's state, its usage against its limits, and the time of its reset."""
    return window.slice([AccountState(**row) for row in site.account_rows()])


@router.post("/accounts/{name}/test", tags=["accounts"])
def try_account(name: Name, draft: AccountDraft, site: TheSite) -> list[str]:
    """On loopback only: the models that the provider lists for this key. Nothing is stored."""
    return site.try_account(name, draft)


@router.put("/accounts/{name}", tags=["accounts"], status_code=204)
def save_account(name: Name, draft: AccountDraft, site: TheSite) -> None:
    """On loopback only. The key goes to a file that only the server's user can read."""
    site.save_account(name, draft)


@router.delete("/accounts/{name}", tags=["accounts"], status_code=204)
def remove_account(name: Name, site: TheSite) -> None:
    site.remove_account(name)


@router.post("/accounts/{name}/retry", tags=["accounts"], status_code=204)
def retry_account(name: str, site: TheSite) -> None:
    """Try a parked account at once."""
    site.retry_account(name)


@router.get("/models", tags=["accounts"])
def list_models(site: TheSite, window: Paged) -> Page[OfferedModel]:
    return window.slice([OfferedModel(model, list(serving(site.accounts, model))) for model in site.models])


@router.post("/playground", tags=["playground"])
async def ask(prompt: Prompt, site: TheSite) -> Answer:
    """A reply within 30 s, or else `error`: a quota, a bad key or a time-out, in words."""
    return await site.ask_in_thread(prompt)
