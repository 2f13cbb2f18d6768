"""Accounts made from model names and flags, for the commands that take no file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from orchestrator.embedded.model_ids import DEFAULT_MODELS
from orchestrator.errors import InputError, suggestion
from orchestrator.model.provider import PROVIDERS
from orchestrator.sweeps.accounts import AccountSpec
from orchestrator.units import slug

_NAME_CHARACTERS = 90
_FLAGS = {"base_url": "--base-url", "key_env": "--key-env", "headers": "--header", "api": "--api", "prices": "--price"}


@dataclass(frozen=True)
class Access:
    """How the models are reached."""

    base_url: str | None = None
    key_env: str | None = None
    api: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    limits: Mapping[str, int] = field(default_factory=dict)
    price: Mapping[str, float] | None = None


def accounts_for(models: Sequence[str], access: Access) -> dict[str, dict[str, Any]]:
    """The `accounts` of a sweep file. Each model is named by its id, with its provider where two share one."""
    targets = [_target(model, access.base_url) for model in dict.fromkeys(models)]
    if len({provider for provider, _ in targets}) > 1:
        if access.key_env:
            raise InputError(
                "One key would go to several providers. Export each provider's usual variable instead.", "--key-env"
            )
        if access.headers:
            raise InputError(
                "The header would go to several providers. Name the models of one provider at a time.", "--header"
            )
    accounts: dict[str, dict[str, Any]] = {}
    for provider, model_id in targets:
        name = model_id if sum(other == model_id for _, other in targets) == 1 else f"{provider}/{model_id}"
        account = accounts.setdefault(_account_name(provider, access), _account(provider, access))
        is_local = PROVIDERS[provider].embedded
        account["models"][name] = DEFAULT_MODELS.get(model_id, model_id) if is_local else model_id
        if access.price and not is_local:
            account.setdefault("prices", {})[name] = dict(access.price)
    for account in accounts.values():
        _check(account)
    return accounts


def _target(model: str, base_url: str | None) -> tuple[str, str]:
    """The provider, and its id for the model."""
    prefix, _, rest = model.partition("/")
    provider = PROVIDERS.get(prefix) if rest else None
    if base_url:
        # On a gateway, "openai/gpt-oss-20b" is a model's whole id.
        is_self_hosted = provider and not provider.embedded and (provider.example_url or not provider.needs_key)
        return (prefix, rest) if is_self_hosted else ("openai", model)
    if provider is None:
        raise InputError(
            f"'{model}' names no provider.{suggestion(prefix, PROVIDERS)} Write PROVIDER/MODEL, or give a server with "
            f"--base-url. The providers are: {', '.join(PROVIDERS)}."
        )
    if provider.needs_account_id or provider.example_url:
        needed = "--base-url" if provider.example_url else "an `account_id`, in a sweep file"
        raise InputError(f"The provider '{prefix}' needs {needed}.")
    return prefix, rest


def _account(provider: str, access: Access) -> dict[str, Any]:
    account: dict[str, Any] = {"provider": provider}
    if access.base_url:
        account["base_url"] = access.base_url.rstrip("/")
        has_no_path = account["base_url"].count("/") == 2
        if provider == "openai" and has_no_path:
            account["base_url"] += "/v1"
    if access.key_env:
        account["key_env"] = access.key_env
    elif access.base_url and PROVIDERS[provider].needs_key and PROVIDERS[provider].example_url:
        raise InputError(f"Name the key for this address, such as --key-env {PROVIDERS[provider].key_env}.")
    given = {"api": access.api, "headers": dict(access.headers), "limits": dict(access.limits)}
    return account | {name: value for name, value in given.items() if value} | {"models": {}}


def _account_name(provider: str, access: Access) -> str:
    where = (access.base_url or "").partition("://")[2]
    return slug(f"eval {provider} {where} {access.key_env or ''}")[:_NAME_CHARACTERS].strip("-")


def _check(account: dict[str, Any]) -> None:
    """Validate an account here, so that an error names the flag, and not a field of a file that nobody wrote."""
    try:
        AccountSpec.model_validate(account)
    except ValidationError as failure:
        fault = failure.errors()[0]
        place = fault["loc"]
        message = fault["msg"].removeprefix("Value error, ").replace(f"`api: {account.get('api')}`", "It")
        for name, flag in _FLAGS.items():
            message = message.replace(f"`{name}`", f"`{flag}`")
        raise InputError(message, _FLAGS.get(str(place[0])) if place else "--api") from None
