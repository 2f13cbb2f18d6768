"""Running a sweep and reading its results, from a script or a notebook."""

import html
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import orjson

from orchestrator.advice import TERMINAL, Advised, worded
from orchestrator.analysis import comparison
from orchestrator.analysis.horizons import SeriesHorizon
from orchestrator.analysis.results import Filter, Names
from orchestrator.analysis.truncation import truncation
from orchestrator.analysis.two_sweeps import compare_sweeps
from orchestrator.app.planning import plan_sweep
from orchestrator.app.ranking import Standing, leaderboard_rows, ranking_cautions
from orchestrator.app.results import read_export, read_results, read_subject, verdict, worded_horizons
from orchestrator.app.running import run_sweep
from orchestrator.app.session import Session
from orchestrator.dispatch.status import SweepStatus, sweep_status
from orchestrator.environment import load_env_file
from orchestrator.errors import InputError
from orchestrator.reporting.cautions import caution_texts
from orchestrator.sweeps.stored_jobs import Repointed
from orchestrator.sweeps.sweep import Sweep

if TYPE_CHECKING:
    from orchestrator.reporting.render.figures import Figure


Row = TypeVar("Row")
SweepSource = str | os.PathLike[str] | Mapping[str, Any]

_SHOWN_ROWS = 100


class Rows(list[Row]):
    """A list of dataclasses: `pandas.DataFrame` takes it, and a notebook shows it as a table with its cautions."""

    def __init__(self, rows: Sequence[Row] = (), cautions: Sequence[str] = ()) -> None:
        super().__init__(rows)
        self.cautions = list(cautions)

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Sequence[object]) -> str:
            texts = (f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells)
            return "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts) + "</tr>"

        columns = [name for name, value in vars(self[0]).items() if not isinstance(value, list)] if self else []
        lines = [line("td", [getattr(row, name) for name in columns]) for row in self[:_SHOWN_ROWS]]
        notes = list(self.cautions)
        if len(self) > _SHOWN_ROWS:
            notes.insert(0, f"The first {_SHOWN_ROWS} of {len(self):,} rows.")
        table = f"<table>{line('th', columns)}{''.join(lines)}</table>"
        return table + "".join(f"<p>{html.escape(note)}</p>" for note in notes)


@dataclass(frozen=True)
class Estimate:
    name: str
    jobs: int
    calls: int  # of `jobs`, those that would be bought now
    calls_cost_usd: float | None
    reusable: int  # of `calls`, those that `reuse: true` would save
    warnings: list[str]


@dataclass(frozen=True)
class Progress:
    name: str
    state: str
    total: int
    done: int
    failed: int
    waits: list[str]  # why anything waits, in words


@dataclass(frozen=True)
class Accuracy:
    model: str
    dataset: str
    strategy: str
    k: int | None
    all_k: bool  # this row is over every k
    done: int
    failed: int
    accuracy: float | None
    ci_low: float | None  # the 95% interval
    ci_high: float | None
    partial: bool  # the sweep is not finished
    truncated: bool = False  # max_tokens cut off a notable share of its replies


def plan(file: SweepSource, *, repointed: Repointed | None = None) -> Estimate:
    """As `orchestrator plan`. It makes no call."""
    _check_repointed(repointed)
    ask_again = repointed == "ask-again"
    with _session() as session:
        found = plan_sweep(session, _sweep(session, file), ask_again=ask_again)
    notices = [worded(each.notice(repointed), TERMINAL) for each in found.repointed]
    return Estimate(found.name, found.jobs, found.calls, found.calls_cost_usd, found.reusable, found.warnings + notices)


def run(
    file: SweepSource,
    *,
    wait: bool = True,
    pilot: int | None = None,
    repointed: Repointed | None = None,
    name: str | None = None,
    fresh: bool = False,
) -> Progress:
    """As `orchestrator run`. It returns once the sweep is finished or blocked, or without `wait` once it waits."""
    if pilot is not None and pilot < 1:
        raise InputError("`pilot` must be at least 1.")
    _check_repointed(repointed)
    with _session() as session:
        sweep = _sweep(session, file, name, fresh=fresh)
        ended = run_sweep(session, sweep, _Messages(), pilot=pilot, wait=wait, repointed=repointed, fresh=fresh)
        return _progress(ended)


def status(name: str) -> Progress:
    with _session() as session:
        return _progress(sweep_status(session.database(), name))


def results(name: str) -> Rows[Accuracy]:
    names = [field.name for field in fields(Accuracy) if field.name != "truncated"]
    with _session() as session, read_results(session.database(), name) as found:
        cells = [
            Accuracy(**{name: getattr(row, name) for name in names}, truncated=truncation(found).marks(row))
            for row in found.every_accuracy()
        ]
        return Rows(cells, caution_texts(found))


def findings(name: str) -> list[str]:
    """The sentences that `run` and the report open with, and then any cautions."""
    with _session() as session, read_subject(session.database(), [name]) as subject:
        return verdict(subject) + caution_texts(subject.results)


def horizons(
    name: str, *, by: str | None = None, model: Names = None, dataset: Names = None, strategy: Names = None
) -> Rows[SeriesHorizon]:
    with _session() as session, read_results(session.database(), name, Filter(model, dataset, strategy)) as found:
        return Rows(worded_horizons(found, by), caution_texts(found))


def leaderboard(*names: str, model: Names = None, dataset: Names = None, strategy: Names = None) -> Rows[Standing]:
    with _session() as session, read_subject(session.database(), names, Filter(model, dataset, strategy)) as subject:
        return Rows(leaderboard_rows(subject), ranking_cautions(subject))


def compare(
    name: str,
    a: str | None = None,
    b: str | None = None,
    *,
    other: str | None = None,
    model: Names = None,
    dataset: Names = None,
    strategy: Names = None,
) -> Rows[comparison.Comparison]:
    """As `orchestrator compare`. `other` is the sweep that `--with` names."""
    only = Filter(model, dataset, strategy)
    if other is not None and (a or b):
        raise InputError("`other` pairs two sweeps. Narrow them with `model`, `dataset` or `strategy`.")
    with _session() as session, read_subject(session.database(), [name], only, earlier=other) as subject:
        if subject.earlier:
            paired = compare_sweeps(subject.results, subject.earlier)
            return Rows(paired.differences, caution_texts(subject.results, subject.earlier))
        return Rows(comparison.compare(subject.results, a, b), caution_texts(subject.results))


def charts(
    name: str, chart: str = "horizon", *, model: Names = None, dataset: Names = None, strategy: Names = None
) -> list["Figure"]:
    """The figures of one part of the report, mostly one for each data set. A notebook shows each."""
    from orchestrator.reporting.render.figures import figures_of  # slow to import

    with _session() as session, read_subject(session.database(), [name], Filter(model, dataset, strategy)) as subject:
        return figures_of(subject, chart)


def rows(name: str, *, steps: bool = False) -> Iterator[dict[str, Any]]:
    """The rows of `orchestrator export`, as a stream. With `steps`, long replies are checked too."""
    with _session() as session, read_export(session.database(), name, "jsonl", every_reply=steps) as chunks:
        for chunk in chunks:
            yield from map(orjson.loads, chunk.splitlines())


def report(name: str, path: str | os.PathLike[str] | None = None) -> Path:
    """Write the report in HTML, or in Markdown if the path ends in .md."""
    from orchestrator.app.reports import write_report  # slow to import

    with _session() as session:
        return write_report(session.database(), name, Path(path) if path else None)


def _check_repointed(repointed: str | None) -> None:
    if repointed not in (None, *get_args(Repointed)):
        raise InputError("`repointed` must be 'keep' or 'ask-again'.")


def _sweep(session: Session, source: SweepSource, name: str | None = None, *, fresh: bool = False) -> Sweep:
    if isinstance(source, Mapping):
        return session.build_sweep({**source, "name": name} if name else source, fresh=fresh)
    return session.load_sweep(Path(source), name, fresh=fresh)


def _session() -> Session:
    load_env_file(Path())
    return Session()


def _progress(found: SweepStatus) -> Progress:
    waits = [worded(wait, TERMINAL) for wait in found.waits]
    return Progress(found.name, found.state, found.total, found.done, found.failed, waits)


class _Messages:
    """Says what a user must know, and draws no bar."""

    def tell(self, notice: Advised) -> None:
        print(worded(notice, TERMINAL), file=sys.stderr)

    def storing(self, samples: int, of: int) -> None:
        pass

    def working(self, status: SweepStatus) -> None:
        pass
