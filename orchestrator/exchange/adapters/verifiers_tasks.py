"""Our tasks for verifiers 0.4, which imports a taskset by a top-level name. The wheel has this file under one."""

from collections.abc import Iterator
from typing import Any, Literal

import aiohttp
import verifiers.v1 as vf

from orchestrator.datasets.unstored import open_unstored
from orchestrator.exchange.adapters.records import judge, records, target_of
from orchestrator.scoring.reward import earns_reward

__all__ = ["InfersweepTaskset", "OneCallHarness"]


class InfersweepData(vf.TaskData):
    record: dict[str, Any]


class InfersweepTask(vf.Task[InfersweepData]):
    @vf.reward
    async def reward(self, trace: vf.Trace) -> float:
        record = self.data.record
        is_earned = earns_reward(target_of(record), record["truth"], self.data.prompt, trace.last_reply)
        return float(is_earned and not trace.is_truncated)

    @vf.metric
    async def correct(self, trace: vf.Trace) -> float:
        """A sweep's verdict, which is less strict than the reward."""
        return float(judge(self.data.record, trace.last_reply, truncated=trace.is_truncated).correct)


class InfersweepConfig(vf.TasksetConfig):
    source: str = "ancestry"
    split: Literal["test", "train"] = "test"
    k: str | None = None
    limit: int | None = None
    seed: int = 0
    strategy: str = "free"
    options: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)


class InfersweepTaskset(vf.Taskset[InfersweepTask, InfersweepConfig]):
    def load(self) -> Iterator[InfersweepTask]:
        config = self.config
        options = config.options | config.model_dump(include={"k", "limit"}, exclude_none=True)
        datasets = open_unstored(config.source, config.seed, options, to_train=config.split == "train")
        for record in records(datasets, config.strategy):
            name = f"{record['dataset']}/{record['sample_id']}"
            prompt = record.pop("prompt")
            yield InfersweepTask(InfersweepData(id=name, prompt=prompt, record=record), config.task)


class OneCallHarness(vf.Harness[vf.HarnessConfig]):
    """The default for this taskset. With verifiers' own, a model gets a shell and can compute the answer."""

    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self, ctx: Any, trace: vf.Trace, runtime: vf.Runtime, endpoint: str, secret: str, mcp_urls: Any, data: Any
    ) -> vf.ProgramResult:
        system, prompt = self.resolve_text_prompt(data)
        messages = [{"role": "user", "content": prompt}]
        if system:
            messages.insert(0, {"role": "system", "content": system})
        # The endpoint is verifiers' own relay, which records the call and sets its time limit.
        async with aiohttp.request(
            "POST",
            f"{endpoint}/chat/completions",
            json={"model": ctx.model, "messages": messages},
            headers={"Authorization": f"Bearer {secret}"},
            timeout=aiohttp.ClientTimeout(),
        ) as response:
            return vf.ProgramResult(exit_code=int(not response.ok), stdout=await response.text(), stderr="")
