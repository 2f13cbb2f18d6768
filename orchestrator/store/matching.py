"""Pairs the jobs that a sweep wants with stored jobs that asked the same: model, messages, parameters and repeat.

`plan` and `enqueue` share it, so that one says what the other does. It works in temporary tables, and so needs no
index that every sweep would pay for, and no memory here.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from orchestrator.store.database import Connection, one_row, prefer_indexes
from orchestrator.store.queries import as_json, load_queries
from orchestrator.sweeps.sweep import Sweep

_SQL = load_queries(Path(__file__).with_suffix(".sql"))

AskedPrompt = tuple[int, str, str, int | None, str, bytes]  # position, data set, sample id, k, strategy and digest


class Matcher:
    """Fill `asked`, call `pair_own`, then `pair_others`, and read `pairs`."""

    def __init__(self, db: Connection, sweep: Sweep, setups: list[dict[str, Any]], stored: dict[str, Any]) -> None:
        self._db, self._sweep = db, sweep
        db.execute(_SQL["store_wanted_setups"], {"setups": as_json(setups)})
        found = db.execute(_SQL["find_stored_setups"], stored).fetchall()
        self.has_own = any(row["own"] for row in found)
        self.has_others = any(not row["own"] for row in found)

    def find_known_prompts(self) -> None:
        with self._db.transaction():
            prefer_indexes(self._db, in_this_transaction=True)
            self._db.execute(_SQL["stored_jobs"] + "\n" + _SQL["find_known_prompts"])
        self._db.execute(_SQL["index_known_prompts"])

    def ask(self, prompts: Iterable[AskedPrompt]) -> None:
        with self._db.cursor() as cursor, cursor.copy(_SQL["copy_asked"]) as copy:
            copy.set_types(["int8", "text", "text", "int4", "text", "bytea"])
            for prompt in prompts:
                copy.write_row(prompt)

    def pair_own(self, *, current_is_taken: bool) -> None:
        """Pair wanted jobs with the sweep's own stored ones.

        `current_is_taken` is for an enqueue, which has already found the current generation's jobs to be wanted.
        """
        with self._db.transaction():
            prefer_indexes(self._db, in_this_transaction=True)
            self._db.execute("set local work_mem = '64MB'")
            self._db.execute(_SQL["stored_jobs"] + "\n" + _SQL["find_stock"])
        with hash_joins(self._db):
            self._db.execute(_SQL["find_wanted"], {"repeats": as_json(self._sweep.repeats_of)})
            self._db.execute("analyze wanted, stock")
            self._db.execute(_SQL["pair_by_name"])
        # An unanswered job follows its prompt too, since its call may be in flight or with a batch.
        for replied in (True, False):
            self._pair_by_content(own=True, replied=replied, current_is_taken=current_is_taken)

    def pair_others(self) -> None:
        self._pair_by_content(own=False, replied=True, current_is_taken=False)

    def _pair_by_content(self, **offered: bool) -> None:
        with hash_joins(self._db):
            while True:
                self._db.execute("analyze pairs")
                outcome = one_row(self._db.execute(_SQL["pair_by_content"], offered, prepare=False))
                if not outcome["needs_another_round"]:
                    return


@contextmanager
def open_matcher(
    db: Connection,
    sweep: Sweep,
    *,
    own: int | None,
    others: Sequence[int],
    setup_ids: Sequence[int],
    again: Collection[str] = (),
) -> Iterator[Matcher]:
    """`own` and `others` are ids of stored sweeps. `again` names models whose replies are about to be set aside."""
    setups = [
        {
            "setup": setup_id,
            "model": setup.model,
            "strategy": setup.strategy.name,
            "style": setup.strategy.style,
            "params": setup.params,
            "max_tokens": setup.stored_cap,
            "servers": sweep.servers(setup.model),
            "again": setup.model in again,
        }
        for setup_id, setup in zip(setup_ids, sweep.setups, strict=True)
    ]
    db.execute(_SQL["drop_tables"])  # a failure leaves them, since its connection may be of no more use
    db.execute(_SQL["create_tables"])
    yield Matcher(db, sweep, setups, {"sweep": own, "others": list(others)})
    db.execute(_SQL["drop_tables"])


@contextmanager
def hash_joins(db: Connection) -> Iterator[None]:
    """A transaction for queries that join the temporary tables."""
    with db.transaction():
        db.execute(_SQL["prefer_hash_joins"])
        yield
