"""The accounts that a server offers, and those that a worker may be kept to."""

from collections.abc import Iterable
from pathlib import Path

from orchestrator.dispatch.snapshot_reader import stored_accounts
from orchestrator.embedded.model_ids import DEFAULT_MODELS
from orchestrator.environment import load_env_file
from orchestrator.errors import InputError, suggestion
from orchestrator.store.database import Connection
from orchestrator.sweeps.accounts import AccountSpec
from orchestrator.sweeps.loading import load_accounts


def offered_accounts(file: Path | None) -> dict[str, AccountSpec]:
    """The accounts of `file`, with the keys in a .env beside it. With no file, the local models."""
    if file is None:
        return {"this-machine": AccountSpec(provider="local", models=DEFAULT_MODELS)}
    load_env_file(file.parent)
    return load_accounts(file)


def require_usable(db: Connection, names: Iterable[str], where: str) -> None:
    """Refuse a name unless it is an account of some sweep, with its key at hand."""
    known = stored_accounts(db)
    for name in names:
        if name not in known:
            hint = suggestion(name, known) or " Enqueue a sweep that has it first."
            raise InputError(f"No sweep has an account named '{name}'.{hint}", where)
        missing = known[name].missing_keys()
        if missing:
            raise InputError(f"Account '{name}' needs a key in {', '.join(missing)}.", where)
