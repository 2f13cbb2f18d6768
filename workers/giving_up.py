"""A second Ctrl-C: the calls in flight count as lost, and their jobs go back at once, with no crash against them."""

import asyncio
import logging
from functools import partial

from orchestrator.errors import ServiceError
from orchestrator.store.database import Connection, in_transaction
from workers.database import SQL
from workers.recorder import HeldGroup, Recorder
from workers.runtime import Runtime

_NO_GROUP = -1
_POLL_S = 0.02

log = logging.getLogger(__name__)


class GivingUp(Exception):
    """Raised among a worker's tasks, so that all of them are cancelled."""


async def hand_back_everything(runtime: Runtime) -> None:
    """Store what has ended and release all other jobs. The worker's tasks must have been cancelled."""
    await _store_what_has_ended(runtime.recorder)
    await runtime.usage.store()
    values = {"worker": runtime.worker, "held": list(runtime.recorder.held)}

    def leave(db: Connection) -> None:
        db.execute(SQL["count_given_up"], values)
        db.execute(SQL["leave"], values)

    try:
        await runtime.database.in_thread(lambda db: in_transaction(db, partial(leave, db)))
    except ServiceError as error:
        log.warning("%s. This worker's jobs go to others once its heartbeat has expired.", str(error).rstrip("."))


async def _store_what_has_ended(recorder: Recorder) -> None:
    """The recorder commits in order, so once it has let go of an empty group, every earlier reply is stored."""
    recorder.hold(HeldGroup(_NO_GROUP, 0))
    async with asyncio.TaskGroup() as tasks:
        recording = tasks.create_task(recorder.run())
        while _NO_GROUP in recorder.held:
            await asyncio.sleep(_POLL_S)
        recording.cancel()
