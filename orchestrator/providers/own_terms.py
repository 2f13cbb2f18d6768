"""Puts the settings that mean the same everywhere, a constraint and an effort, into one provider's own parameters."""

from collections.abc import Mapping
from typing import Any

from orchestrator.model.dialect import CONSTRAINT, EFFORT
from orchestrator.model.provider import Provider


def in_own_terms(params: dict[str, Any], provider: Provider) -> dict[str, Any]:
    """Translate `params`, which it may change. Raises ValueError for an effort that the provider lacks."""
    if CONSTRAINT in params and provider.constraint:
        params = _merged(params, provider.constraint(params.pop(CONSTRAINT)))
    if EFFORT in params:
        params = _merged(params, effort_params(params.pop(EFFORT), provider))
    return params


def effort_params(effort: str | int, provider: Provider) -> Mapping[str, Any]:
    if provider.effort is None:
        raise ValueError("has no way to set an effort")
    return provider.effort(effort)


def overruled(params: Mapping[str, Any], added: Mapping[str, Any]) -> list[str]:
    """The user's parameters that `added` would replace."""
    names = []
    for name in params.keys() & added.keys():
        if isinstance(params[name], dict) and isinstance(added[name], dict):
            names += [f"{name}.{inner}" for inner in overruled(params[name], added[name])]
        else:
            names.append(name)
    return sorted(names)


def _merged(params: Mapping[str, Any], added: Mapping[str, Any]) -> dict[str, Any]:
    """Merge at every depth, since a parameter such as `output_config` also holds the user's own settings."""
    merged = dict(params)
    for name, value in added.items():
        if isinstance(merged.get(name), dict) and isinstance(value, dict):
            merged[name] = _merged(merged[name], value)
        else:
            merged[name] = value
    return merged
