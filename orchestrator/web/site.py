"""The workbench as a web server holds it: with processes that draw charts, and threads for playground prompts."""

from collections.abc import Mapping

import anyio

from orchestrator.app.workbench import Prompt, Workbench
from orchestrator.dispatch.playground import Answer
from orchestrator.embedded.services import Services
from orchestrator.errors import ServiceError
from orchestrator.sweeps.accounts import AccountSpec
from orchestrator.web.advice import WEB
from orchestrator.web.chart_renderer import ChartRenderer

MAX_PROMPTS_AT_ONCE = 24  # each holds a thread and a connection to Postgres while it waits


class Site(Workbench):
    def __init__(self, services: Services, accounts: Mapping[str, AccountSpec], *, is_local: bool = False) -> None:
        super().__init__(services, accounts, is_local=is_local)
        self.renderer = ChartRenderer()
        self._askers = anyio.CapacityLimiter(MAX_PROMPTS_AT_ONCE)

    async def ask_in_thread(self, prompt: Prompt) -> Answer:
        """Prompts have threads of their own, so that slow replies hold up no page."""
        if not self._askers.available_tokens:
            raise ServiceError(f"{MAX_PROMPTS_AT_ONCE} prompts are waiting for replies already. Try again shortly.")
        return await anyio.to_thread.run_sync(self.ask, prompt, WEB, limiter=self._askers)
