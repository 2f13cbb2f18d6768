"""`run`'s progress on standard error: a bar on a terminal, and a line now and then elsewhere."""

import time
from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Column
from rich.text import Text

from orchestrator.advice import Advised, Notice
from orchestrator.cli.advising import with_advice
from orchestrator.cli.output import plain
from orchestrator.dispatch.status import SweepStatus
from orchestrator.reporting.stopping_words import progress_words, rest_words
from orchestrator.units import dollars, duration, rate

_LINE_EVERY_S = 15


class ProgressDisplay:
    def __init__(self, name: str) -> None:
        self._console = Console(stderr=True)
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=24),
            TextColumn("{task.fields[words]}", markup=False, table_column=Column(overflow="fold")),
            console=self._console,
            transient=True,
            refresh_per_second=4,
            disable=not self._console.is_terminal,
        )
        self._name, self._task = name, self._bar.add_task(name, words="")
        self._next_line_at = time.monotonic() + _LINE_EVERY_S

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def tell(self, notice: Advised) -> None:
        self._console.print(Text(plain(with_advice(notice))), soft_wrap=True)

    def storing(self, samples: int, of: int) -> None:
        self._show(samples, of, f"storing {samples:,}/{of:,} samples")

    def working(self, status: SweepStatus) -> None:
        ended, total = status.done + status.failed, status.total
        if status.until:
            total = ended + status.until.likely_calls_left if status.until.likely_calls_left else total
            words = ["1 reply" if status.done == 1 else f"{status.done:,} replies", progress_words(status.until)]
        else:
            words = [f"{ended:,}/{total:,} jobs"]
        if status.failed:
            words.append(f"{status.failed:,} failed")
        if status.spent_usd:
            words.append(f"{dollars(status.spent_usd)} spent")
        if status.until and (rest := rest_words(status.until)):
            words.append(rest)
        elif status.jobs_per_s:
            words.append(rate(status.jobs_per_s))
        if status.seconds_left:
            words.append(f"{duration(status.seconds_left)} left")
        if status.unmeasured and not status.unreplied:
            words.append(f"{status.unmeasured:,} to measure")
        if status.state in ("waiting", "paused"):
            words.append(status.state)
        self._show(ended, total, ", ".join(words))

    def _show(self, completed: int, total: int, words: str) -> None:
        self._bar.start()  # not before, since downloads draw bars of their own
        self._bar.update(self._task, completed=completed, total=total, words=words)
        if self._bar.disable and time.monotonic() >= self._next_line_at:
            self._next_line_at = time.monotonic() + _LINE_EVERY_S
            self.tell(Notice(f"{self._name}: {words}"))
