"""A report on one sweep or several: every section that applies, read at one moment, for any format."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from orchestrator.analysis.design import design
from orchestrator.analysis.efforts import variants
from orchestrator.analysis.results import Results
from orchestrator.exchange.privacy import public_spec
from orchestrator.reporting.outline import Entry, Part, TableOrChart, outline
from orchestrator.reporting.section import Subject
from orchestrator.units import counted, in_words

_MODELS_IN_TITLE = 3


@dataclass(frozen=True)
class Recipe:
    """What it takes to run one sweep again."""

    name: str
    version: str
    seed: int
    spec: dict[str, Any]


@dataclass(frozen=True)
class Report:
    subject: Subject
    entries: list[Entry]
    note: str | None = None  # the author's own paragraph
    in_full: bool = False  # the Markdown and the paper have the detail too

    @classmethod
    def on(
        cls, subject: Subject, *, without: Sequence[str] = (), note: str | None = None, in_full: bool = False
    ) -> "Report":
        return cls(subject, outline(subject, without), note, in_full)

    @property
    def title(self) -> str:
        models: dict[str, None] = {}
        for results in self._sweeps:
            for setup in design(results).setups:
                models[variants(results)[setup.model].base] = None
        if not models:
            return in_words([results.sweep.name for results in self._sweeps])
        datasets = sorted({shape.name for results in self._sweeps for shape in design(results).datasets})
        who = " against ".join(models) if len(models) <= _MODELS_IN_TITLE else counted(len(models), "model")
        what = " and ".join(datasets) if len(datasets) <= 2 else counted(len(datasets), "data set")
        return f"{who} on {what}"

    @property
    def scope(self) -> str:
        """Which sweeps, and which part of them."""
        names = [results.sweep.name for results in self._sweeps]
        said = f"{'Sweep' if len(names) == 1 else 'Sweeps'} {in_words(names)}"
        only = [name for names in self._sweeps[0].only.wanted().values() for name in names]
        return f"{said}, showing only {', '.join(only)}" if only else said

    @property
    def is_partial(self) -> bool:
        return any(results.coverage().partial for results in self._sweeps)

    @property
    def recipes(self) -> list[Recipe]:
        stored = [results.sweep for results in self._sweeps]
        return [Recipe(sweep.name, sweep.version, sweep.seed, public_spec(sweep.spec)) for sweep in stored]

    @property
    def _sweeps(self) -> Sequence[Results]:
        return self.subject.sweeps


def report_file_name(sweep: str) -> str:
    return re.sub(r"[^\w.-]", "-", sweep) + "-report.html"


def with_stems(parts: Sequence[Part]) -> Iterator[tuple[str, TableOrChart, Part]]:
    """A file name for each table and chart. Titles can share a key, so a number keeps the files apart."""
    taken = set()
    for part in parts:
        for block in part.blocks:
            if not isinstance(block, TableOrChart):
                continue
            stem, number = block.key, 1
            while (type(block), stem) in taken:
                number += 1
                stem = f"{block.key}-{number}"
            taken.add((type(block), stem))
            yield stem, block, part
