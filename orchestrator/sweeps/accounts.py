"""An account: a provider, the names of its keys, its limits, and the models that it serves."""

import os
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from orchestrator.errors import InputError, suggestion
from orchestrator.model.dialect import DIALECTS, Dialect
from orchestrator.model.provider import PROVIDERS, Provider
from orchestrator.sweeps.names import Label
from orchestrator.sweeps.params import Params
from orchestrator.sweeps.saved_keys import saved_key

DEFAULT_CONCURRENCY = 32
MAX_DERIVED_CONCURRENCY = 512
_SLOW_REPLY_S = 30  # with only a rate given, enough calls are in flight to keep it up at this latency

_LOOKS_LIKE_A_KEY = re.compile(r"(hf_|gsk_|sk_|AIza)\w{16,}|(?=.*[a-z])(?=.*\d)\w{32,}")
_API_PATH = re.compile(r"(/v1)?(/chat/completions|/responses|/messages)?/*$")
_SECRET_HEADER = re.compile(r"auth|key|token|secret|cookie", re.IGNORECASE)


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"Expected a number, but found {str(value).lower()}.")
    return value


Whole = Annotated[int, Field(ge=1, le=10**15), BeforeValidator(_not_boolean)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(_not_boolean)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Limits(Strict):
    rpm: Whole | None = None
    tpm: Whole | None = None
    rpd: Whole | None = None
    tpd: Whole | None = None
    concurrency: Annotated[Whole, Field(le=100_000)] | None = None
    batch_lines: Whole | None = None  # of one batch at the provider
    queued_tokens: Whole | None = None  # of input, in all unfinished batches


class Price(Strict):
    """Dollars a million tokens."""

    input: Amount
    output: Amount
    cached_input: Amount | None = None  # these two are `input` unless given
    cache_write: Amount | None = None
    batch_discount: Annotated[Amount, Field(le=1)] = 0.5  # the share that a provider's batch API takes off


class Account(Strict):
    """What is global to a deployment. Workers read it from the database."""

    provider: str
    base_url: str | None = None
    account_id: Annotated[str, Field(pattern=r"^[\w-]+$")] | None = None
    key_env: tuple[str, ...] = ()
    limits: Limits = Limits()
    model_limits: dict[Label, Limits] = {}  # by our name in a file, by the provider's id once stored
    timeout_s: Annotated[Amount, Field(gt=0, le=86_400)] = 600
    headers: dict[str, str] = {}
    max_tokens_field: str | None = None
    charges_max_tokens: bool | None = None  # None: as its provider does
    stream: bool | None = None  # None: only where a call may be long
    api: Literal["responses", "completions"] | None = None  # in place of the provider's usual one

    @field_validator("base_url")
    @classmethod
    def _http_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url.strip())
        is_http = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if not is_http or re.search(r"\s", url.strip()):
            raise ValueError("Expected an address such as http://127.0.0.1:8000/v1.")
        if parts.username or parts.password or _SECRET_HEADER.search(parts.query):
            raise ValueError("An address is stored, so it must hold no key. Name the key's variable in `key_env`.")
        return url.strip()

    @field_validator("key_env", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        if value is None:
            return ()
        return [value] if isinstance(value, str) else value

    @field_validator("key_env")
    @classmethod
    def _variable_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or _LOOKS_LIKE_A_KEY.fullmatch(name):
                raise ValueError(
                    "Give the name of an environment variable, such as OPENAI_API_KEY, not the key itself."
                )
        return names

    @field_validator("headers")
    @classmethod
    def _plain_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if _SECRET_HEADER.search(name):
                raise ValueError(f"Headers are stored, so '{name}' cannot be one. Use `key_env` for a key.")
            if not re.fullmatch(r"[\w-]+", name, re.ASCII) or not re.fullmatch(r"[ -~]*", value):
                raise ValueError(f"The header '{name}' must be one line of ASCII.")
        return headers

    @property
    def preset(self) -> Provider:
        """The provider's record.

        A stored account may name a plug-in that this machine lacks, and then gets defaults.
        """
        return PROVIDERS.get(self.provider) or Provider(name=self.provider)

    @property
    def dialect(self) -> Dialect:
        """Raises KeyError where `missing_plugin` says that this machine lacks it."""
        return DIALECTS[self.api or self.preset.dialect]

    @property
    def missing_plugin(self) -> str | None:
        """Why this machine cannot call the account, if that is for want of a plug-in."""
        if self.provider not in PROVIDERS:
            return f"No plug-in on this machine offers the provider '{self.provider}'."
        if self.preset.dialect not in DIALECTS:
            return f"No plug-in on this machine offers the dialect '{self.preset.dialect}' of '{self.provider}'."
        return None

    @property
    def runs_here(self) -> bool:
        """Whether we download and serve its models ourselves."""
        return self.preset.embedded and not self.base_url

    @property
    def address(self) -> str:
        """Where its calls go. Empty for a local model."""
        return (self.base_url or self.preset.base_url or "").replace("{account_id}", self.account_id or "")

    @property
    def server(self) -> str:
        """What tells its server from others, however the address is spelt."""
        server = self.provider
        if self.base_url:
            server = _API_PATH.sub("", self.base_url.replace("//localhost", "//127.0.0.1"), count=1)
        # With no chat template, the model reads another text.
        return f"{server} (completions)" if self.api == "completions" else server

    @property
    def may_queue(self) -> bool:
        """Whether it may serve fewer calls at once than `concurrency`, which is then only a guess."""
        is_hosted = self.preset.needs_key and (not self.base_url or self.preset.example_url)
        return not (self.limits.concurrency or self.preset.default_concurrency or is_hosted)

    @property
    def key_variables(self) -> tuple[str, ...]:
        """The variables that hold its keys.

        The provider's usual one is the default only at the provider's own address, or where every account has its own.
        """
        is_elsewhere = self.base_url and not self.preset.example_url
        if self.key_env or is_elsewhere or not (self.preset.needs_key and self.preset.key_env):
            return self.key_env
        return (self.preset.key_env,)

    def keys_at_hand(self) -> dict[str, str]:
        keys = {name: os.environ.get(name, "").strip() or saved_key(name, self.address) for name in self.key_variables}
        return {name: key for name, key in keys.items() if key}

    def missing_keys(self) -> list[str]:
        return [name for name in self.key_variables if name not in self.keys_at_hand()]

    @property
    def concurrency(self) -> int:
        if self.limits.concurrency:
            return self.limits.concurrency
        if self.preset.default_concurrency:
            return self.preset.default_concurrency
        needed = (self.limits.rpm or 0) * _SLOW_REPLY_S // 60
        return min(max(needed, DEFAULT_CONCURRENCY), MAX_DERIVED_CONCURRENCY)

    @property
    def counts_max_tokens(self) -> bool:
        if self.charges_max_tokens is None:
            return self.preset.charges_max_tokens
        return self.charges_max_tokens

    def limits_of(self, provider_model: str) -> Limits:
        return self.model_limits.get(provider_model, _NO_LIMITS)


_NO_LIMITS = Limits()


class AccountSpec(Account):
    """An account as a sweep gives it. These further fields hold for that sweep alone."""

    models: Annotated[dict[Label, Label], Field(min_length=1)]  # our name: the provider's
    prices: dict[Label, Price] = {}
    params: Params = {}  # for all its models
    fallback: bool = False
    batch: bool = False  # through the provider's batch API

    @field_validator("provider")
    @classmethod
    def _known_provider(cls, name: str) -> str:
        if name not in PROVIDERS:
            advice = suggestion(name.lower(), PROVIDERS) or f" The providers are: {', '.join(PROVIDERS)}."
            raise ValueError(f"Unknown provider '{name}'.{advice}")
        day_zone = PROVIDERS[name].day_zone
        try:
            ZoneInfo(day_zone)  # once stored, an unknown zone would break `status` for every sweep
        except (KeyError, ValueError, TypeError, OSError):
            raise ValueError(f"The provider '{name}' has an unknown `day_zone`, {day_zone!r}.") from None
        return name

    @field_validator("models", mode="before")
    @classmethod
    def _names_agree(cls, value: Any) -> Any:
        names = [value] if isinstance(value, str) else value
        if isinstance(names, list) and all(isinstance(name, str) for name in names):
            return {name: name for name in names}
        return value

    @field_validator("batch")
    @classmethod
    def _has_a_batch_api(cls, batch: bool, known: ValidationInfo) -> bool:
        preset = PROVIDERS.get(known.data.get("provider", ""))
        if not batch or preset is None or preset.dialect not in DIALECTS:
            return batch
        if not preset.batches or not DIALECTS[known.data.get("api") or preset.dialect].batch:
            able = ", ".join(name for name, provider in PROVIDERS.items() if provider.batches)
            raise ValueError(f"`batch: true` is not offered for the provider '{preset.name}', only for: {able}.")
        return batch

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.missing_plugin:
            raise ValueError(self.missing_plugin)
        if self.preset.needs_account_id and not self.account_id and "/accounts/" not in (self.base_url or ""):
            raise ValueError(f"A {self.provider} account needs `account_id`.")
        if not (self.base_url or self.preset.base_url or self.preset.embedded):
            example = f", such as {self.preset.example_url}" if self.preset.example_url else ""
            raise ValueError(f"The provider '{self.provider}' has no address of its own. Give `base_url`{example}.")
        if self.stream and not self.dialect.stream:
            raise ValueError(f"The dialect '{self.dialect.name}' has no streams, so `stream: true` cannot be set.")
        if self.api and self.preset.dialect not in ("openai", "ollama", self.api):
            raise ValueError(f"`api: {self.api}` is for OpenAI's API and its like, which '{self.provider}' is not.")
        return self

    @model_validator(mode="after")
    def _only_its_models(self) -> Self:
        for field, names in (("prices", self.prices), ("model_limits", self.model_limits)):
            for name in names:
                if name not in self.models:
                    raise ValueError(
                        f"`{field}` names '{name}', which is not in this account's `models`."
                        + suggestion(name, self.models)
                    )
        return self

    def stored(self) -> Account:
        fields = {name: getattr(self, name) for name in Account.model_fields}
        fields["model_limits"] = {self.models[name]: limits for name, limits in self.model_limits.items()}
        return Account(**fields)


def params_of_accounts(accounts: Mapping[str, AccountSpec], model: str) -> dict[str, Any]:
    """The `params` of the accounts that serve a model. They must agree: a row is one model asked in one way."""
    (first, params), *others = ((name, account.params) for name, account in serving(accounts, model).items())
    for name, other in others:
        if other != params:
            raise InputError(
                f"Accounts '{first}' and '{name}' both serve '{model}', but have different `params`. "
                "Make them the same, or give the model another name in one of them."
            )
    return params


def serving(accounts: Mapping[str, AccountSpec], model: str) -> dict[str, AccountSpec]:
    found = {name: account for name, account in accounts.items() if model in account.models}
    if found:
        return found
    served = sorted({each for account in accounts.values() for each in account.models})
    advice = suggestion(model, served) or f" They serve: {', '.join(served)}."
    raise InputError(f"No account serves the model {model!r}.{advice}")
