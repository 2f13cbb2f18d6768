"""`results`, `horizon` and `diagnose`: reading a sweep's outcome."""

from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.app.session import database
from orchestrator.cli.options import Dataset, Model, Name, Strategy
from orchestrator.cli.output import JsonFlag, note, print_json, say
from orchestrator.errors import InputError

if TYPE_CHECKING:
    from orchestrator.reporting.blocks import Block
    from orchestrator.store.database import Connection

By = Annotated[
    str | None,
    typer.Option(metavar="FACET", help="Split by a facet, label, relation, verdict, names, account or provider-model."),
]
Sections = Annotated[list[str] | None, typer.Option("--section", help="Print this section, such as by_k or costs.")]


def results(
    name: Name,
    by: By = None,
    sections: Sections = None,
    full: Annotated[bool, typer.Option("--full", help="Print every section that has something to show.")] = False,
    model: Model = None,
    dataset: Dataset = None,
    strategy: Strategy = None,
    as_json: JsonFlag = False,
) -> None:
    """Print the verdict and the figures behind it, with 95% intervals."""
    from orchestrator.analysis.results import Filter
    from orchestrator.analysis.splits import split_by
    from orchestrator.app.results import accuracy_json, read_subject
    from orchestrator.cli.sections import print_in_full, print_opening
    from orchestrator.reporting.outline import asked_for, outline
    from orchestrator.reporting.render.records import section_json
    from orchestrator.reporting.section import Choices

    if (by is not None) + bool(sections) + full > 1:
        raise InputError("Give only one of --by, --section and --full.")
    with database() as db, read_subject(db, [name], Filter(model, dataset, strategy), Choices(by=by)) as subject:
        found = subject.results
        entries = outline(subject) if full else asked_for(subject, *sections or ())
        if as_json and entries:
            print_json({"sweep": name, "sections": section_json(subject, entries)})
        elif as_json:
            print_json(accuracy_json(found, None if by is None else split_by(found, by)))
        elif entries or by is not None:
            if not print_in_full(subject, entries or asked_for(subject, "by_facet")):
                say(f"Sweep '{name}' has nothing to show there.")
        else:
            print_opening(subject)
        if older := found.scored_by_older_scorers():
            note(f"An older scorer judged {older:,} replies. `orchestrator rescore {name}` may change them.")


def print_results(db: "Connection", name: str, *, since: datetime | None = None) -> "list[Block]":
    """Print the results at the end of a run, which began at `since`. Returns the blocks that were printed."""
    from orchestrator.app.results import read_subject
    from orchestrator.cli.sections import print_opening

    with read_subject(db, [name]) as subject:
        printed = print_opening(subject)
        if since and all(row.last_received_at < since for row in subject.results.origins()):
            say("This run bought no reply: all were stored already.")
    return printed


def horizon(
    name: Name,
    by: Annotated[str | None, typer.Option(metavar="FACET", help="One horizon for each value of a facet.")] = None,
    each_k: Annotated[bool, typer.Option("--each-k", help="Also print the accuracy at each k.")] = False,
    model: Model = None,
    dataset: Dataset = None,
    strategy: Strategy = None,
    as_json: JsonFlag = False,
) -> None:
    """Print the k at which accuracy falls half way to guessing, with a 95% interval."""
    from orchestrator.analysis.horizons import mixed_datasets
    from orchestrator.analysis.results import Filter
    from orchestrator.app.results import coverage_json, read_subject, rules_json, worded_horizons
    from orchestrator.cli.sections import print_in_full
    from orchestrator.reporting.outline import asked_for
    from orchestrator.reporting.section import Choices

    with database() as db, read_subject(db, [name], Filter(model, dataset, strategy), Choices(by=by)) as subject:
        found = worded_horizons(subject.results, by)
        if as_json:
            print_json(
                {
                    **coverage_json(subject.results),
                    "horizons": list(map(asdict, found)),
                    "rules": rules_json(subject.results),
                }
            )
            return
        sections = ["horizon" if by is None else "horizon_by", "servers"]
        if mixed_datasets(subject.results):
            sections.insert(1, "horizon_by")
        if each_k or len(found) == 1:
            sections.append("by_k")
        if not print_in_full(subject, asked_for(subject, *sections)):
            say(f"No horizon: '{name}' has no answers at two values of k. Name a file's k with `columns: {{k: NAME}}`.")


def diagnose(
    name: Name, model: Model = None, dataset: Dataset = None, strategy: Strategy = None, as_json: JsonFlag = False
) -> None:
    """Say why models fail: what twins change, the kinds of wrong answer, and the step that broke."""
    from orchestrator.analysis.results import Filter
    from orchestrator.app.diagnosis import diagnosis_json
    from orchestrator.app.results import read_subject
    from orchestrator.cli.sections import print_in_full
    from orchestrator.reporting.outline import asked_for, sections_on
    from orchestrator.reporting.section import Choices

    only, choices = Filter(model, dataset, strategy), Choices(every_reply=True)
    with database() as db, read_subject(db, [name], only, choices) as subject:
        if as_json:
            print_json(diagnosis_json(subject.results))
        elif not print_in_full(subject, asked_for(subject, *sections_on("diagnosis"))):
            say("Nothing to diagnose. That takes twins, or a task that can sort wrong answers or check steps.")
