"""`export`: a sweep's rows, its results, its unanswered requests, or rows to train on."""

import sys
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.app.session import database
from orchestrator.cli.options import Dataset, Model, Name, Strategy
from orchestrator.cli.output import note
from orchestrator.errors import InputError

if TYPE_CHECKING:
    from orchestrator.analysis.results import Filter
    from orchestrator.exchange.exports.every_eval import Publisher

ExportFormat = StrEnum("ExportFormat", ["jsonl", "csv", "parquet", "eee", "training"])
Relationship = StrEnum("Relationship", ["first_party", "third_party", "collaborative", "other"])
_ROW_FORMATS = ("jsonl", "csv", "parquet")


def export(
    name: Name,
    form: Annotated[
        ExportFormat | None,
        typer.Option("--format", help="Default: by -o's ending, else jsonl. eee is Every Eval Ever's schema."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Include failed and unfinished jobs.")] = False,
    requests: Annotated[bool, typer.Option("--requests", help="The unanswered jobs, as an OpenAI batch.")] = False,
    steps: Annotated[bool, typer.Option("--steps", help="Check the steps of long replies too. Slow.")] = False,
    model: Model = None,
    dataset: Dataset = None,
    strategy: Strategy = None,
    organization: Annotated[str | None, typer.Option(help="With --format eee: who ran the sweep.")] = None,
    relationship: Annotated[
        Relationship | None, typer.Option(help="With --format eee: your relationship to the models' makers.")
    ] = None,
) -> None:
    """Write a row for each answered job: its prompt, reply, score and measurements."""
    if str(output) == "-":
        output = None
    ending = output.suffix.lower().removeprefix(".") if output else ""
    chosen = str(form or (ending if ending in _ROW_FORMATS else "jsonl"))
    if requests and (chosen != "jsonl" or everything):
        raise InputError("--requests writes JSON Lines of the unanswered jobs, so it takes no other format or --all.")
    if requests and (dataset or strategy or len(model or ()) > 1):
        raise InputError("--requests takes one --model, and no other filter.")
    if (model or dataset or strategy) and chosen not in _ROW_FORMATS:
        raise InputError(f"--model, --dataset and --strategy do not go with --format {chosen}.")
    if (organization or relationship) and chosen != "eee":
        raise InputError("--organization and --relationship go with --format eee.")
    if everything and chosen not in _ROW_FORMATS:
        raise InputError(f"--all does not go with --format {chosen}.")
    if chosen == "parquet" and output is None and sys.stdout.isatty():
        raise InputError("Parquet is not text. Name a file with -o.")
    if requests:
        _export_requests(name, model[0] if model else None, output)
    elif chosen == "eee":
        from orchestrator.exchange.exports.every_eval import Publisher

        _export_results(name, Publisher(organization or "unknown", relationship or "other"), output)
    elif chosen == "training":
        _export_training_rows(name, output)
    else:
        from orchestrator.analysis.results import Filter

        _export_rows(name, Filter(model, dataset, strategy), chosen, output, everything=everything, steps=steps)


def write_bytes(chunks: Iterable[bytes], output: Path | None) -> None:
    from orchestrator.files.saving import save

    if output:
        save(output, chunks)
    else:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()


def _export_rows(name: str, only: "Filter", form: str, output: Path | None, *, everything: bool, steps: bool) -> None:
    from orchestrator.analysis.jobs import count_long_replies
    from orchestrator.app.results import read_export, read_results
    from orchestrator.reporting.cautions import partial_mark
    from orchestrator.units import counted

    with database() as db, read_results(db, name, only) as found:
        coverage = found.coverage()
        unreplied, _ = found.failures()
        corrections = len(found.corrections())
        unfinished = coverage.unfinished
        unchecked = 0 if steps else count_long_replies(found)
        if only.wanted():
            unfinished = sum(row.unfinished for row in found.accuracy() if row.all_k)
        with read_export(db, name, form, everything=everything, only=only, every_reply=steps) as chunks:
            write_bytes(chunks, output)
    mark = partial_mark(coverage)
    if mark:
        note(mark)
    if unchecked:
        replies = f"{unchecked:,} long {'reply' if unchecked == 1 else 'replies'}"
        note(f"The steps of {replies} were not checked, so `steps` is null there. --steps checks them.")
    if corrections:
        note(f"The rows hold {counted(corrections, 'correction')}: see `corrections` and `excluded`.")
    if not everything and (unreplied or unfinished):
        note(f"Left out {unreplied:,} failed and {unfinished:,} unfinished jobs; --all includes them.")


def _export_requests(name: str, model: str | None, output: Path | None) -> None:
    from orchestrator.app.offline import read_requests

    with database() as db, read_requests(db, name, model) as requests:
        write_bytes(requests.lines, output)
    for text in requests.notes:
        note(text)


def _export_results(name: str, publisher: "Publisher", output: Path | None) -> None:
    from orchestrator.app.results import read_eval_records, save_eval_records
    from orchestrator.exchange.exports.rows import json_lines

    with database() as db:
        records, cautions = read_eval_records(db, name, publisher)
    if output:
        for path in save_eval_records(records, output):
            print(path)
    else:
        write_bytes(json_lines(record.content for record in records), None)
    for caution in cautions:
        note(caution)


def _export_training_rows(name: str, output: Path | None) -> None:
    from orchestrator.app import training

    with database() as db:
        rows = training.of_sweep(db, name)
        write_bytes(rows, output)
    note(rows.summary)
