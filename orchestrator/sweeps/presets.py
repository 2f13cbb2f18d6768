"""What a sweep's `provider:` may name, and what each name implies."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Preset:
    base_url: str | None  # may hold {account_id}; None where the address is known only once a server runs
    key_env: str | None = None  # the usual variable
    needs_key: bool = True  # at the preset's own address; another base_url may want none
    needs_account_id: bool = False
    counts_by_model: bool = False  # each model has limits of its own
    day_zone: str = "UTC"  # where the midnight falls that resets its daily limits
    default_max_tokens: int | None = None  # sent when the user sets none
    dialect: Literal["openai", "anthropic", "cloudflare"] = "openai"


PRESETS: dict[str, Preset] = {
    # Left alone, Cloudflare stops at 256 tokens, which cuts most reasoning short.
    "cloudflare": Preset(
        "https://api.cloudflare.com/client/v4/accounts/{account_id}/ai",
        "CLOUDFLARE_API_TOKEN",
        needs_account_id=True,
        default_max_tokens=1024,
        dialect="cloudflare",
    ),
    # The router's default depends on the backend that it picks.
    "huggingface": Preset("https://router.huggingface.co/v1", "HF_TOKEN", default_max_tokens=1024),
    "anthropic": Preset(
        "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", default_max_tokens=4096, dialect="anthropic"
    ),
    "openai": Preset("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "gemini": Preset(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        counts_by_model=True,
        day_zone="America/Los_Angeles",
    ),
    "groq": Preset("https://api.groq.com/openai/v1", "GROQ_API_KEY", counts_by_model=True),
    "openrouter": Preset("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "ollama": Preset("http://127.0.0.1:11434/v1", needs_key=False),
    "vllm": Preset("http://127.0.0.1:8000/v1", needs_key=False),
    "llamacpp": Preset("http://127.0.0.1:8080/v1", needs_key=False),
    "local": Preset(None, needs_key=False),
}
