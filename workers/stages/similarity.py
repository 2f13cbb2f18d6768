"""Measures how closely replies keep to the form of the true sentence."""

import asyncio
import hashlib
import logging
import time
from uuid import UUID

import orjson

from orchestrator.errors import InfersweepError
from orchestrator.scoring.similarity import DEFAULT_MODELS, Metric, load_metric
from orchestrator.sweeps.spec import Judging
from workers.database import SQL, Row
from workers.recorder import HeldGroup
from workers.runtime import Runtime

_TRY_AGAIN_S = 60  # to load a model that could not be had

Pair = tuple[str, str]

log = logging.getLogger(__name__)


class SimilarityStage:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._one_at_a_time = asyncio.Lock()
        self._loaded: dict[tuple[str, str | None], Metric] = {}
        self._unavailable: dict[tuple[str, str | None], tuple[float, InfersweepError]] = {}

    @property
    def has_room(self) -> bool:
        return not self._one_at_a_time.locked()

    async def work(self, group: HeldGroup, claim: Row) -> None:
        recorder = self._runtime.recorder
        async with self._one_at_a_time:
            texts = await self._runtime.database.rows("texts_to_measure", {"jobs": claim["jobs"]})
            pairs = [(row["response"], row["truth"]) for row in texts]
            values = {}
            for name, model in Judging.of(claim["spec"]).metric_models.items():
                measured = await self._measure(name, model or DEFAULT_MODELS.get(name), pairs)
                if isinstance(measured, str):
                    fault = {"sweep_id": claim["sweep_id"], "metric": name, "reason": measured}
                    recorder.record("unavailable_metrics", fault)
                else:
                    values[name] = measured
        for row, pair in zip(texts, pairs, strict=True):
            similarities = {name: measured[pair] for name, measured in values.items()}
            recorder.end(group, "similarities", {"id": row["id"], "group_id": group.id} | similarities)

    async def _measure(self, name: str, model: str | None, pairs: list[Pair]) -> dict[Pair, float] | str:
        """Each pair's value, or why there is none."""
        database = self._runtime.database
        digests = {pair: _digest(name, model, pair) for pair in pairs}
        rows = await database.rows("known_similarities", {"digests": list(digests.values())})
        known = {row["digest"]: row["value"] for row in rows}
        if new := [pair for pair, digest in digests.items() if digest not in known]:
            try:
                values = await asyncio.to_thread(lambda: self._metric(name, model).measure(new))
            except InfersweepError as error:
                return str(error)
            fresh = {"digests": [digests[pair] for pair in new], "values": values}
            await database.in_thread(lambda db: db.execute(SQL["remember_similarities"], fresh))
            known |= {digests[pair]: value for pair, value in zip(new, values, strict=True)}
        return {pair: known[digest] for pair, digest in digests.items()}

    def _metric(self, name: str, model: str | None) -> Metric:
        key = (name, model)
        if key in self._unavailable and time.monotonic() < self._unavailable[key][0]:
            raise self._unavailable[key][1].with_traceback(None)
        if key not in self._loaded:
            try:
                self._loaded[key] = load_metric(name, model)
            except InfersweepError as error:
                if key not in self._unavailable:
                    log.info("The metric %s is unavailable: %s", name, error)
                self._unavailable[key] = (time.monotonic() + _TRY_AGAIN_S, error)
                raise
        return self._loaded[key]


def _digest(name: str, model: str | None, pair: Pair) -> UUID:
    return UUID(bytes=hashlib.blake2b(orjson.dumps([name, model, pair]), digest_size=16).digest())
