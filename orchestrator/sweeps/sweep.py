"""A sweep that has been read and checked, with its data sets open and its prompts ready to render."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from orchestrator.errors import ServiceError
from orchestrator.model.dialect import CONSTRAINT, EFFORT
from orchestrator.model.sample import Dataset
from orchestrator.prompts.strategy import Strategy, allowed_answers
from orchestrator.stats.stopping.until import finds_horizons
from orchestrator.sweeps.accounts import AccountSpec, params_of_accounts, serving
from orchestrator.sweeps.auto_cap import AUTO
from orchestrator.sweeps.models import ModelSpec
from orchestrator.sweeps.params import merge_params
from orchestrator.sweeps.prices import Pricing, find_pricing
from orchestrator.sweeps.spec import Judging, SweepSpec
from orchestrator.sweeps.tariffs import Tariff, tier_asked_for
from orchestrator.version import VERSION

NOT_IN_JOBS = {"accounts", "budget_usd", "reuse"}


@dataclass(frozen=True)
class Setup:
    """One model, asked with one strategy."""

    model: str
    strategy: Strategy
    params: Mapping[str, Any]  # without the cap
    max_tokens: int | None  # None also under `auto`
    repeats: int
    auto_cap: bool = False

    @property
    def stored_cap(self) -> int:
        """The cap as the column `jobs.max_tokens` has it: 0 for none, and AUTO for `auto`."""
        return AUTO if self.auto_cap else self.max_tokens or 0


@dataclass(frozen=True)
class Route:
    model: str
    account: str
    provider_model: str
    fallback: bool
    pricing: Pricing | None
    tariff: Tariff | None  # the one of `pricing` that this account pays
    batch: bool
    address: str
    may_bill: bool  # a server with no key and no price bills nothing


@dataclass(frozen=True)
class Sweep:
    spec: SweepSpec
    datasets: list[Dataset]
    sources: Mapping[str, str]  # of each data set, by its name
    strategies: list[Strategy]
    place: Callable[..., str]  # file:line of a key path, for errors found later
    kept_from: Mapping[str, int] = field(default_factory=dict)  # by data set: the generation whose prompts it keeps
    stored_as: str | None = None  # the fingerprint under which another release stored this very sweep
    unreachable: ServiceError | None = None  # why its stored prompts could not be looked for. It cannot be enqueued.

    @cached_property
    def setups(self) -> list[Setup]:
        return [setup for setups in self.setups_of.values() for setup in setups]

    @cached_property
    def setups_of(self) -> dict[str, list[Setup]]:
        return {model.name: list(self._setups(model)) for model in self.spec.models}

    def _setups(self, model: ModelSpec) -> Iterator[Setup]:
        of_accounts = params_of_accounts(self.spec.accounts, model.base)
        for entry, strategy in zip(self.spec.strategies, self.strategies, strict=True):
            if model.strategies and entry.name not in model.strategies:
                continue
            # The model's come last: what a model rejects or needs, it does under every strategy.
            params, cap = merge_params(self.spec.params, entry.params, of_accounts, model.params)
            if entry.constrain:
                params[CONSTRAINT] = sorted(allowed_answers(self.datasets[0]))
            if model.effort:
                params[EFFORT] = model.effort
            # A provider's default cap would cut the thinking that was asked for.
            is_auto = cap == AUTO or (cap is None and model.effort is not None and not self._is_batched(model))
            yield Setup(model.name, strategy, params, None if is_auto else cap, self.repeats_of[strategy.name], is_auto)

    def _is_batched(self, model: ModelSpec) -> bool:
        return any(account.batch for account in serving(self.spec.accounts, model.base).values())

    @cached_property
    def served_as(self) -> dict[str, str]:
        """Each model's name in the accounts, which for one with an effort is without it."""
        return {model.name: model.base for model in self.spec.models}

    @cached_property
    def repeats_of(self) -> dict[str, int]:
        """The repeats of each strategy, by its name."""
        return {entry.name: entry.repeats or self.spec.repeats for entry in self.spec.strategies}

    @property
    def most_repeats(self) -> int:
        return max(self.repeats_of.values())

    @cached_property
    def routes(self) -> list[Route]:
        return [route for routes in self.routes_of.values() for route in routes]

    @cached_property
    def routes_of(self) -> dict[str, list[Route]]:
        routes: dict[str, list[Route]] = {model: [] for model in self.served_as}
        models_by_base = defaultdict(list)
        for model, base in self.served_as.items():
            models_by_base[base].append(model)
        for name, account in self.spec.accounts.items():
            for base in account.models.keys() & models_by_base.keys():
                for model in models_by_base[base]:
                    routes[model].append(self._route(model, name, account))
        return routes

    def _route(self, model: str, name: str, account: AccountSpec) -> Route:
        base = self.served_as[model]
        pricing = find_pricing(account, base, {tier_asked_for(setup.params) for setup in self.setups_of[model]})
        tariff = pricing and (pricing.batch if account.batch else pricing.live)
        may_bill = tariff.cost_usd(1, 1) > 0 if tariff else bool(account.key_variables)
        provider_model = account.models[base]
        return Route(
            model, name, provider_model, account.fallback, pricing, tariff, account.batch, account.server, may_bill
        )

    def servers(self, model: str) -> dict[str, list[str]]:
        """The model's provider ids, each with the addresses that serve it."""
        servers: dict[str, list[str]] = {}
        for route in self.routes_of[model]:
            servers.setdefault(route.provider_model, []).append(route.address)
        return servers

    @cached_property
    def accounts(self) -> dict[str, AccountSpec]:
        """The accounts that serve one of the sweep's models."""
        return {route.account: self.spec.accounts[route.account] for route in self.routes}

    def jobs_per_sample(self, model: str) -> int:
        return sum(setup.repeats for setup in self.setups_of[model])

    def jobs_of(self, model: str) -> int:
        return self.sample_count * self.jobs_per_sample(model)

    @property
    def sample_count(self) -> int:
        return sum(sum(dataset.counts.values()) for dataset in self.datasets)

    @property
    def prompt_count(self) -> int:
        return self.sample_count * len(self.strategies)

    @property
    def job_count(self) -> int:
        return self.sample_count * sum(setup.repeats for setup in self.setups)

    @property
    def finds_horizons(self) -> bool:
        return finds_horizons(self.spec.until)

    @property
    def runs_programs(self) -> bool:
        return any(strategy.style == "pot" for strategy in self.strategies)

    def measures_similarity(self, dataset: Dataset, strategy: Strategy) -> bool:
        if self.spec.metrics is None:
            return dataset.templated and strategy.style == "direct"
        return bool(self.spec.metrics) and strategy.style != "pot"

    def fingerprint(self) -> str:
        """Equal for two sweeps that have the same jobs, judged in the same way."""
        return self._digest(NOT_IN_JOBS)

    def prompts_fingerprint(self) -> str:
        """Equal for two sweeps that have the same prompts in the same order, whoever is asked and however often."""
        return self._digest(NOT_IN_JOBS | {"name", "models", "params", "repeats", *Judging.model_fields})

    def _digest(self, without: set[str]) -> str:
        parts: list[object] = [
            VERSION,
            self.spec.model_dump(mode="json", exclude=without),
            [[dataset.name, dataset.content_hash, list(dataset.counts.items())] for dataset in self.datasets],
            [strategy.fingerprint for strategy in self.strategies],
        ]
        if "params" not in without:
            parts += [
                [model, account.params]
                for account in self.accounts.values()
                if account.params
                for model in account.models
            ]
        return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()


def relative_to(base_dir: Path, path: str) -> Path:
    return (base_dir / Path(path).expanduser()).absolute()
