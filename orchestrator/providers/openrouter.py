"""OpenRouter, which passes a call on to one of several backends."""

from collections.abc import Mapping
from typing import Any

from orchestrator.model.provider import Provider
from orchestrator.providers.constraints import as_response_format
from orchestrator.providers.efforts import for_openrouter
from orchestrator.providers.fields import mapping, objects

_COMPRESSION = "context-compression"


def _as_asked(params: Mapping[str, Any]) -> dict[str, Any]:
    """Stop OpenRouter from choosing a backend that ignores a parameter, and from dropping the middle of a prompt."""
    plugins = objects(params.get("plugins"))
    if all(plugin.get("id") != _COMPRESSION for plugin in plugins):
        plugins.append({"id": _COMPRESSION, "enabled": False})
    return {**params, "provider": {"require_parameters": True, **mapping(params.get("provider"))}, "plugins": plugins}


OPENROUTER = Provider(
    name="openrouter",
    constraint=as_response_format,
    effort=for_openrouter,
    base_url="https://openrouter.ai/api/v1",
    key_env="OPENROUTER_API_KEY",
    standing_params=_as_asked,
)
