"""Storing accounts. Limits belong to a key, and a sweep pays with the keys that its own file names."""

from collections.abc import Mapping
from pathlib import Path

from orchestrator.store.database import Connection
from orchestrator.store.queries import load_queries
from orchestrator.sweeps.accounts import Account, AccountSpec

_SQL = load_queries(Path(__file__).with_suffix(".sql"))


def store_accounts(db: Connection, accounts: Mapping[str, AccountSpec]) -> None:
    """Store accounts under exactly these names. Their owner is changing them, for every sweep that has them."""
    for name, account in sorted(accounts.items()):
        db.execute(_SQL["halt_redirected_routes"], {"name": name, "config": account.stored().model_dump_json()})
        _store(db, name, name, account.stored())


def claim_accounts(db: Connection, accounts: Mapping[str, AccountSpec], sweep: int | None) -> dict[str, str]:
    """Stores a sweep's accounts, and returns the name that each is stored under. Call it in a transaction.

    Where other sweeps have an account of that name with other keys or another address, this one is NAME~2.
    """
    names = {}
    for label, spec in sorted(accounts.items()):
        account = spec.stored()
        db.execute(_SQL["lock_label"], {"label": label})
        rows = db.execute(_SQL["namesakes"], {"label": label, "sweep": sweep}).fetchall()
        stored = {row["name"]: Account.model_validate(row["config"]) for row in rows}
        same = next((row for row in rows if _share_limits(account, stored[row["name"]])), None)
        if same:
            name = same["name"]
            shared_keys = tuple(key for key in account.key_variables if key in stored[name].key_variables)
            if same["others_have_work"] and shared_keys != account.key_variables:
                account = account.model_copy(update={"key_env": shared_keys})  # which every file names
        else:
            taken = {row["name"] for row in rows if row["others_use_it"]}
            name, number = label, 1
            while name in taken:
                number += 1
                name = f"{label}~{number}"
        _store(db, name, label, account)
        names[label] = name
    return names


def _share_limits(one: Account, other: Account) -> bool:
    keys, other_keys = set(one.key_variables), set(other.key_variables)
    same_keys = keys == other_keys or not keys.isdisjoint(other_keys)
    return same_keys and (one.server, one.account_id) == (other.server, other.account_id)


def _store(db: Connection, name: str, label: str, account: Account) -> None:
    derived = {"concurrency": account.concurrency, "day_zone": account.preset.day_zone}
    db.execute(_SQL["store_account"], derived | {"name": name, "label": label, "config": account.model_dump_json()})
