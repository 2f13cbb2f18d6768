"""Accounts that the user of this machine adds in the web app. Their settings and their keys are kept apart."""

from pathlib import Path
from typing import Annotated, Literal

import orjson
from pydantic import Field, SecretStr

from orchestrator.app.model_lists import list_models
from orchestrator.app.uploads import web_dir
from orchestrator.errors import InputError, NotFoundError
from orchestrator.files.documents import Document, validated
from orchestrator.files.saving import save
from orchestrator.model.provider import PROVIDERS
from orchestrator.sweeps.accounts import AccountSpec, Limits, Price, Strict
from orchestrator.sweeps.loading import load_accounts
from orchestrator.sweeps.names import Label
from orchestrator.sweeps.params import Params
from orchestrator.sweeps.saved_keys import forget_key, save_key


class AccountDraft(Strict):
    provider: str
    base_url: str | None = None
    account_id: str | None = None
    key: Annotated[SecretStr, Field(max_length=4000)] | None = Field(
        default=None, description="Left out, the account keeps its key, unless its address changes."
    )
    models: Annotated[list[Label], Field(max_length=200)] = Field(default=[])
    limits: Limits = Limits()
    prices: dict[Label, Price] = Field(default={}, description="By model. Left out, the list price applies.")
    headers: dict[str, str] = Field(default={})
    api: Literal["responses", "completions"] | None = None
    params: Params = Field(default={}, description="Sent with every call to its models.")


def offered_providers() -> list[str]:
    return [name for name, provider in PROVIDERS.items() if not provider.embedded]


def saved_accounts() -> dict[str, AccountSpec]:
    return load_accounts(_file()) if _file().exists() else {}


def try_account(name: str, draft: AccountDraft) -> list[str]:
    """The models that the account's provider lists."""
    account = _account(draft.model_copy(update={"models": ["any"], "prices": {}}))
    return list_models(account, _key(draft) or next(iter(_kept_keys(name, account).values()), None))


def save_account(name: str, draft: AccountDraft) -> AccountSpec:
    accounts = saved_accounts()
    if not draft.models:
        raise InputError("Choose at least one model.")
    account = _account(draft)
    variables = list(_kept_keys(name, account))
    if _key(draft):
        variables = [save_key(_key(draft), account.address)]
    elif not variables and account.key_variables:
        raise InputError("Paste a key. The one that an account had is not kept when its address changes.")
    account = account.model_copy(update={"key_env": tuple(variables)})
    _write(accounts | {name: account})
    if name in accounts:
        for variable in accounts[name].key_env:
            if variable not in variables:
                forget_key(variable)
    return account


def remove_account(name: str) -> None:
    accounts = saved_accounts()
    if name not in accounts:
        raise NotFoundError(f"No account named {name!r} was added here.")
    removed = accounts.pop(name)
    _write(accounts)
    for variable in removed.key_env:
        forget_key(variable)


def _account(draft: AccountDraft) -> AccountSpec:
    if draft.provider not in offered_providers():
        raise InputError(f"Choose one of these providers: {', '.join(offered_providers())}.", "provider")
    return validated(AccountSpec, Document(draft.model_dump(exclude={"key"}, exclude_none=True), ""))


def _key(draft: AccountDraft) -> str:
    return draft.key.get_secret_value().strip() if draft.key else ""


def _kept_keys(name: str, account: AccountSpec) -> dict[str, str]:
    earlier = saved_accounts().get(name)
    return earlier.keys_at_hand() if earlier and earlier.key_env and earlier.address == account.address else {}


def _write(accounts: dict[str, AccountSpec]) -> None:
    if not accounts:
        _file().unlink()
        return
    fields = {name: account.model_dump(mode="json", exclude_defaults=True) for name, account in accounts.items()}
    save(_file(), [orjson.dumps({"accounts": fields}, option=orjson.OPT_INDENT_2)])


def _file() -> Path:
    return web_dir() / "accounts.json"
