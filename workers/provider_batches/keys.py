"""Which key a batch is handled with. A provider shows a batch only to keys of the project that sent it."""

import hashlib

from orchestrator.dispatch.snapshot_reader import parse_account
from workers.provider_batches.store import BatchRow


def key_mark(key: str | None, batch: BatchRow) -> str:
    """A short salted hash, by which the key that sent a batch is recognised without being stored."""
    return hashlib.blake2b((key or "").encode(errors="replace"), key=batch.token.encode(), digest_size=3).hexdigest()


def was_sent_with(key: str | None, batch: BatchRow) -> bool:
    return key_mark(key, batch) == batch.key_mark


def keys_for(batch: BatchRow) -> list[str | None]:
    """The keys to try: the one that sent the batch, or else the account's others, which may be of the same project."""
    then, now = parse_account(batch.config), parse_account(batch.current_config)
    at_hand = [*then.keys_at_hand().values(), *now.keys_at_hand().values()]
    keys: list[str | None] = list(dict.fromkeys(at_hand))
    if not then.key_variables:
        keys.insert(0, None)
    if batch.state == "planned":
        return keys
    senders = [key for key in keys if was_sent_with(key, batch)]
    has_moved = (then.provider, then.base_url) != (now.provider, now.base_url)
    if senders or has_moved:  # a key for the new address must not go to the old one
        return senders
    return keys
