"""Finds a model's tariff: from the user's own prices, or else from the list that genai-prices ships."""

import re
from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from orchestrator.model.provider import Provider
from orchestrator.sweeps.accounts import AccountSpec, Price
from orchestrator.sweeps.tariffs import STANDARD, Tariff, Tier, service_tier

if TYPE_CHECKING:
    from genai_prices import types as listed

# Anyone may serve these, so at another address the name does not mean the maker's price.
_OPEN_WEIGHTS = ("gpt-oss",)
# What each service tier multiplies the price by, where the list does not say.
_UNLISTED_TIERS = {STANDARD: 1.0, "priority": 2.0, "fast": 2.0}


class Pricing(NamedTuple):
    live: Tariff
    batch: Tariff
    listed_as: str | None = None  # the provider and model in genai-prices, where the prices come from there
    tier_factors: Mapping[str, float] = MappingProxyType({})  # what each service tier multiplies `live` by


def find_pricing(account: AccountSpec, model: str, service_tiers: Collection[str] = (STANDARD,)) -> Pricing | None:
    """The model's prices on this account, or None if unknown. A list price is that of the dearest tier asked for."""
    if model in account.prices:
        price = account.prices[model]
        return Pricing(_own_tariff(price, 1), _own_tariff(price, 1 - price.batch_discount))
    if account.preset.free:
        return Pricing(Tariff.flat(0, 0), Tariff.flat(0, 0))
    if not account.preset.needs_key:  # a server of the user's own
        return None
    listed = _listed_pricing(account.preset, account.base_url, account.models[model])
    if listed is None:
        return None
    dearest = max(listed.tier_factors.get(tier, 1) for tier in service_tiers)
    factors = {tier: factor / dearest for tier, factor in listed.tier_factors.items()}
    return listed._replace(live=listed.live.times(dearest), tier_factors=factors)


def _own_tariff(price: Price, share: float) -> Tariff:
    cached_input = price.input if price.cached_input is None else price.cached_input
    cache_write = price.input if price.cache_write is None else price.cache_write
    tier = Tier(0, share * price.input, share * price.output, share * cached_input, share * cache_write)
    return Tariff((tier,))


@lru_cache(maxsize=4096)
def _listed_pricing(preset: Provider, base_url: str | None, model_id: str) -> Pricing | None:
    """The list prices at this address. One that nobody owns is taken for a gateway to the account's provider."""
    address = base_url or preset.base_url or ""
    if preset.name == "huggingface":  # listed by backend, which the id names after a colon
        model_id, _, backend = model_id.partition(":")
        address = address.removesuffix("/v1") + f"/{backend}"
    provider = _provider_at(address)
    if provider is None and not any(name in model_id.lower() for name in _OPEN_WEIGHTS):
        provider = _provider_at(preset.base_url or "")
    model = provider and provider.find_model(model_id, all_providers=_providers())
    if not provider or not model:
        return None
    live = _dearest_this_week(model, {})
    if live is None:
        return None
    batch = _dearest_this_week(model, {"processing": "batch"}) or live
    return Pricing(live, batch, f"{provider.name}'s {model.id}", _tier_factors(model, live))


def _tier_factors(model: "listed.ModelInfo", standard: Tariff) -> dict[str, float]:
    factors = dict(_UNLISTED_TIERS)
    for variant in model.price_variants or ():
        for field in variant.when.keys() & {"service_tier", "speed"}:
            tier = str(variant.when[field])
            tariff = _dearest_this_week(model, {field: tier})
            if tariff and service_tier(tier) != STANDARD and standard.cost_usd(1, 1):
                factors[tier] = tariff.cost_usd(1, 1) / standard.cost_usd(1, 1)
    return factors


def _providers() -> "list[listed.Provider]":
    from genai_prices.data_snapshot import get_snapshot  # takes a third of a second

    return get_snapshot().providers


def _provider_at(address: str) -> "listed.Provider | None":
    return next((provider for provider in _providers() if re.match(provider.api_pattern, address)), None)


def _dearest_this_week(model: "listed.ModelInfo", context: dict[str, str]) -> Tariff | None:
    """The model's highest tariff. A sweep runs at all hours, so an off-peak discount is not counted on."""
    now = datetime.now(UTC)
    hours = range(7 * 24 if isinstance(model.prices, list) else 1)
    hourly = [_tariff_of(model.get_prices(now + timedelta(hours=hour), context)) for hour in hours]
    return max(filter(None, hourly), key=lambda tariff: tariff.cost_usd(1, 1), default=None)


def _tariff_of(prices: "listed.ModelPrice") -> Tariff | None:
    """None for a model that is priced by something other than text. One with no price at all is free."""
    given = {name: price for name, price in vars(prices).items() if price is not None}
    if given and not given.keys() & {"input_mtok", "output_mtok"}:
        return None
    starts = {0, *(tier.start for price in given.values() for tier in getattr(price, "tiers", ()))}

    def at(start: int, name: str, otherwise: float = 0) -> float:
        price = given.get(name, otherwise)
        if not hasattr(price, "tiers"):
            return float(price)
        return float([price.base, *(tier.price for tier in price.tiers if tier.start <= start)][-1])

    tiers = []
    for start in sorted(starts):
        input_price = at(start, "input_mtok")
        cache_prices = (at(start, "cache_read_mtok", input_price), at(start, "cache_write_mtok", input_price))
        call_usd = at(start, "requests_kcount") / 1000
        tiers.append(Tier(start, input_price, at(start, "output_mtok"), *cache_prices, call_usd))
    return Tariff(tuple(tiers))
