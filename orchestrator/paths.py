"""Where the product keeps its data and its downloads."""

import os
from pathlib import Path

import platformdirs


def home_dir() -> Path:
    """Data that must be kept: the embedded database."""
    if chosen := os.environ.get("INFERSWEEP_HOME"):
        return Path(chosen).expanduser().absolute()
    return Path("/var/lib/infersweep") if os.geteuid() == 0 else platformdirs.user_data_path("infersweep")


def cache_dir() -> Path:
    """What can be fetched again: programs, models and published data sets."""
    if chosen := os.environ.get("INFERSWEEP_CACHE"):
        return Path(chosen).expanduser().absolute()
    return Path("/var/cache/infersweep") if os.geteuid() == 0 else platformdirs.user_cache_path("infersweep")


def is_path(name: str) -> bool:
    """Whether a name is written as a place on disk. `owner/repo` is not."""
    return name.startswith(("/", "./", "../", "~"))
