"""A batch's record in Postgres, for the worker that has claimed it for one step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from psycopg import sql

from orchestrator.dispatch.snapshot import BatchState, ParkKind
from orchestrator.dispatch.snapshot_reader import parse_account
from orchestrator.dispatch.waits import describe_park
from orchestrator.model.kind import Target
from orchestrator.store.database import Connection, in_transaction
from orchestrator.store.queries import as_json, load_queries
from orchestrator.sweeps.params import with_cap
from orchestrator.sweeps.tariffs import Tariff
from workers.calls.call import Call, CallGroup, scorer_for
from workers.database import SQL as WORKER_SQL
from workers.database import Database, Row
from workers.recorder import announcements

SQL = load_queries(Path(__file__).with_suffix(".sql"))
LINES_AT_A_TIME = 250

Result = TypeVar("Result")


class TakenOverError(Exception):
    """The batch is for another worker: this one is stopping, or was given up for dead."""


@dataclass(slots=True)
class BatchRow:
    """schema.sql explains the fields that are columns of `provider_batches`."""

    id: int
    token: str
    sweep_id: int
    model: str
    account: str
    provider_model: str
    config: str
    current_config: str
    tariff: list[list[float]] | None
    state: BatchState
    lines: int
    wanted: int
    replies: int
    tokens: int
    key_mark: str | None
    token_field: str | None
    file_id: str | None
    newest_before: float | None
    not_ours: list[str]
    remote_id: str | None
    accepted: bool
    cancel_sent: bool
    give_up: bool
    troubles: int
    age_s: float  # since it was sent
    may_be_sent: bool
    sweep_state: str | None  # these three are None once its sweep is deleted
    spec: Row | None
    setups: dict[str, Row] | None

    def custom_id(self, job: int | None) -> str:
        return f"{self.token}-{job}"

    def job_of(self, custom_id: str) -> int | None:
        """The job that a line's id names. None for a line of another batch."""
        token, _, job = custom_id.partition("-")
        if token == self.token and job.isdecimal() and len(job) <= 18:
            return int(job)
        return None


class BatchStore:
    """Each write first makes sure that the batch is still this worker's."""

    def __init__(self, database: Database, worker: str, batch: BatchRow) -> None:
        self.batch = batch
        self._database = database
        self._key = {"batch": batch.id, "worker": worker, "sweep": batch.sweep_id, "model": batch.model}
        self._key |= {"account": batch.account, "provider_model": batch.provider_model}

    async def read(self, query: str, **values: Any) -> list[Row]:
        return await self._database.in_thread(lambda db: db.execute(SQL[query], self._key | values).fetchall())

    async def write(self, query: str, **values: Any) -> None:
        await self._while_held(lambda db: db.execute(SQL[query], self._key | values))

    async def update(self, **columns: Any) -> None:
        settings = [sql.SQL("{} = {}").format(sql.Identifier(name), sql.Placeholder(name)) for name in columns]
        query = sql.SQL("update provider_batches set {} where id = %(batch)s").format(sql.SQL(", ").join(settings))
        await self._while_held(lambda db: db.execute(query, self._key | columns))
        for name in columns.keys() & set(BatchRow.__slots__):
            setattr(self.batch, name, columns[name])

    async def calls(self, jobs: Sequence[int]) -> list[Call]:
        """The calls of these jobs, with the caps that they were sent with. Settled lines are left out."""
        batch = self.batch
        if batch.spec is None or batch.setups is None:
            return []
        held = CallGroup(
            id=batch.id,
            remaining=0,
            sweep_id=batch.sweep_id,
            model=batch.model,
            account=batch.account,
            provider_model=batch.provider_model,
            tariff=Tariff.from_json(batch.tariff) if batch.tariff else None,
            scorer=scorer_for(batch.spec),
            probe=False,
            urgent=False,
            address=parse_account(batch.config).server,
        )
        rows = await self.read("calls", jobs=list(jobs))
        return [_call(row, batch.setups[str(row["setup"])], held) for row in rows]

    async def settle(self, endings: Sequence[Row], replies: Sequence[Row] = (), lost: Sequence[Row] = ()) -> None:
        """Take lines out of the batch. An ending's `job` fails if it has an `error`, and otherwise waits again."""
        rows = [*endings, *({"job": reply["id"]} for reply in replies)]

        def write_all(db: Connection) -> None:
            db.execute(WORKER_SQL["store_replies"], {"rows": as_json(replies)})
            db.execute(WORKER_SQL["store_lost_calls"], {"rows": as_json(lost)})
            db.execute(SQL["settle"], self._key | {"rows": as_json(rows), "replies": len(replies)})

        await self._while_held(write_all)
        self.batch.replies += len(replies)

    async def park(
        self, kind: ParkKind, reason: str, waits_s: tuple[float, float] | None = None, *, model_only: bool = False
    ) -> None:
        """Park the account or model. `waits_s` is the first wait and the longest; with None, until the user acts."""
        model = self.batch.provider_model if model_only else ""
        wait_s, longest_s = waits_s or (None, None)
        park = {"provider_model": model, "kind": kind, "reason": reason, "wait_s": wait_s, "longest_s": longest_s}
        stored = await self._while_held(lambda db: db.execute(WORKER_SQL["store_park"], self._key | park).fetchall())
        if any(row["news"] for row in stored):
            announcements.warning("%s", describe_park(self.batch.account, model, kind, reason))

    async def halt(self, reason: str) -> None:
        message = f"{self.batch.model} is stopped on account {self.batch.account}, as {reason}"
        await self.write("halt", reason=message)
        announcements.warning("%s", message)

    async def wait(self, wait_s: float, problem: str | None = None, *, troubles: int = 0, stuck: bool = False) -> None:
        """End this step, and make the next one due in `wait_s`."""
        await self.write("end_step", wait_s=wait_s, problem=problem, troubles=troubles, stuck=stuck)

    async def close(self, problem: str | None = None) -> None:
        """Ends the batch. Lines that are not settled go back to the queue."""
        await self.write("close", problem=problem)

    async def _while_held(self, work: Callable[[Connection], Result]) -> Result:
        def checked(db: Connection) -> Result:
            if not db.execute(SQL["hold"], self._key).rowcount:
                raise TakenOverError
            return work(db)

        return await self._database.in_thread(lambda db: in_transaction(db, partial(checked, db)))


def _call(row: Row, setup: Row, group: CallGroup) -> Call:
    return Call(
        job=row["job"],
        group=group,
        messages=row["messages"],
        params=with_cap(setup["params"], row["max_tokens"]),
        cap=row["max_tokens"] or None,
        input_estimate=row["tokens"],
        setup=row["setup"],
        answer_key=row["answer_key"],
        target=Target(row["kind"], row["expected"], row["given"] or {}),
        writes_program=setup["style"] == "pot",
        job_cap=row["max_tokens"],
        attempts=row["attempts"],
    )
