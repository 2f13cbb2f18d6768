"""`compare` and `leaderboard`: which is better, and at what price."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast, get_args

import typer

from orchestrator.app.session import database
from orchestrator.cli.options import Dataset, Model, Name, Strategy
from orchestrator.cli.output import JsonFlag, note, print_json, say
from orchestrator.errors import InputError

if TYPE_CHECKING:
    from orchestrator.analysis.two_sweeps import SweepComparison
    from orchestrator.reporting.section import Subject

_UNDECIDED = 75


def compare(
    name: Name,
    a: Annotated[str | None, typer.Argument(help="A model, strategy or name set. Default: every pair.")] = None,
    b: Annotated[str | None, typer.Argument(help="Another of the same kind. Default: each other one.")] = None,
    by: Annotated[
        str | None, typer.Option(help="What to compare: model, strategy, names, or a facet's values.")
    ] = None,
    other: Annotated[
        str | None, typer.Option("--with", help="Another sweep to compare with: this one less that one.")
    ] = None,
    fail_on_regression: Annotated[
        bool,
        typer.Option("--fail-on-regression", help="With --with: exit 1 if this sweep is worse, or 75 if undecided."),
    ] = False,
    each_k: Annotated[bool, typer.Option("--each-k", help="Also print each k, as it does for a named pair.")] = False,
    model: Model = None,
    dataset: Dataset = None,
    strategy: Strategy = None,
    as_json: JsonFlag = False,
) -> None:
    """Say whether two models, strategies, name sets or sweeps differ, on the samples that both finished."""
    from orchestrator.analysis.results import Filter
    from orchestrator.app.results import read_subject
    from orchestrator.reporting.section import Choices

    if other is not None and (a or by):
        raise InputError("--with pairs two sweeps. Narrow them with --model, --dataset or --strategy.")
    if other is None and fail_on_regression:
        raise InputError("--fail-on-regression goes with --with, which names the earlier sweep.")
    choices = Choices(a=a, b=b, compared="name_set" if by == "names" else by, each_k=each_k or b is not None)
    with (
        database() as db,
        read_subject(db, [name], Filter(model, dataset, strategy), choices, earlier=other) as subject,
    ):
        if other is None:
            _compare_within(subject, as_json=as_json)
        else:
            _compare_sweeps(subject, as_json=as_json, fail=fail_on_regression)


def leaderboard(
    names: Annotated[list[str], typer.Argument(help="One sweep, or several.", show_default=False)],
    model: Model = None,
    dataset: Dataset = None,
    strategy: Strategy = None,
    at: Annotated[
        int | None, typer.Option(min=1, metavar="K", help="Find the cheapest row that is reliable at this k.")
    ] = None,
    reliable: Annotated[
        float | None, typer.Option(min=0, max=1, help="With --at: the accuracy needed. Default: 0.9.")
    ] = None,
    chart: Annotated[
        Path | None, typer.Option(help="Draw each row against its cost in this PNG, SVG or PDF file.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Rank models and strategies on the samples that they share, with horizon, cost and latency."""
    from orchestrator.analysis.results import Filter
    from orchestrator.app.ranking import at_needed_depth, leaderboard_rows, ranking_cautions
    from orchestrator.app.results import read_subject
    from orchestrator.cli.sections import print_in_full
    from orchestrator.reporting.outline import asked_for
    from orchestrator.reporting.section import Choices

    if at is None and reliable is not None:
        raise InputError("--reliable goes with --at, which names the depth.")
    choices = Choices(at=at) if reliable is None else Choices(at=at, reliable=reliable)
    with database() as db, read_subject(db, names, Filter(model, dataset, strategy), choices) as subject:
        if chart:
            _save_frontier(subject, chart)
        if as_json:
            rows = {
                "rows": list(map(asdict, leaderboard_rows(subject))),
                "at": list(map(asdict, at_needed_depth(subject))),
            }
            print_json({"sweeps": list(dict.fromkeys(names)), **rows, "cautions": ranking_cautions(subject)})
        else:
            sections = ["at_depth"] if at else ["verdict", "leaderboard", "servers"]
            print_in_full(subject, asked_for(subject, *sections))


def _save_frontier(subject: "Subject", path: Path) -> None:
    from orchestrator.files.saving import save
    from orchestrator.reporting.render.figures import figures_of

    figures = figures_of(subject, "frontier")
    if len(figures) != 1:
        advice = "Choose one with --dataset." if figures else "That takes two rows with prices."
        raise InputError(f"There are {len(figures)} charts against cost. {advice}", "--chart")
    save(path, [figures[0].render(path.suffix.lower().removeprefix("."))])
    note(f"Chart: {path}")


def _compare_within(subject: "Subject", *, as_json: bool) -> None:
    from orchestrator.analysis import comparison
    from orchestrator.analysis.horizon_ratios import horizon_ratios
    from orchestrator.analysis.results import Compared
    from orchestrator.app.results import coverage_json, difference_json
    from orchestrator.cli.sections import print_in_full
    from orchestrator.reporting.outline import asked_for

    results, choices = subject.results, subject.choices
    if as_json:
        differences = []
        if choices.compared is None or choices.compared in get_args(Compared):
            differences = comparison.compare(
                results, choices.a, choices.b, compared=cast(Compared | None, choices.compared)
            )
        ratios = horizon_ratios(results, choices.a, choices.b, compared=choices.compared)
        found = {"differences": list(map(difference_json, differences)), "horizon_ratios": list(map(asdict, ratios))}
        print_json({**coverage_json(results), **found})
    elif not print_in_full(subject, asked_for(subject, "differences")):
        if choices.compared not in (None, *get_args(Compared)):
            raise InputError(
                f"No two values of {choices.compared} have a horizon. `results --by` gives their accuracies."
            )
        say("Nothing to compare: no two models, strategies or name sets have finished the same sample.")


def _compare_sweeps(subject: "Subject", *, as_json: bool, fail: bool) -> None:
    from orchestrator.analysis.two_sweeps import compare_sweeps
    from orchestrator.app.results import difference_json
    from orchestrator.cli.sections import print_in_full
    from orchestrator.reporting.cautions import caution_texts
    from orchestrator.reporting.outline import asked_for

    assert subject.earlier
    name, other = subject.results.sweep.name, subject.earlier.sweep.name
    found = compare_sweeps(subject.results, subject.earlier)
    if as_json:
        rows = {
            "differences": list(map(difference_json, found.differences)),
            "flipped": list(map(asdict, found.flipped)),
        }
        cautions = caution_texts(subject.results, subject.earlier)
        print_json({"sweep": name, "other": other, **rows, "regressed": bool(found.regressions), "cautions": cautions})
    else:
        print_in_full(subject, asked_for(subject, "against"))
    is_finished = not (subject.results.coverage().partial or subject.earlier.coverage().partial)
    if fail and found.regressions and is_finished:
        note(f"Regression: {name} is worse than {other} on {_settings(found.regressions)}.")
        raise typer.Exit(1)
    if fail and found.undecided:
        note(f"Undecided: {name} is behind on {_settings(found.undecided)}, but cut or unanswered calls may be why.")
    if fail and found.gaps:
        note(f"Undecided: {'; '.join(found.gaps)}.")
    if fail and (found.undecided or found.gaps):
        raise typer.Exit(_UNDECIDED)


def _settings(found: "list[SweepComparison]") -> str:
    return "; ".join(f"{row.dataset}, {row.model}, {row.strategy}" for row in found)
