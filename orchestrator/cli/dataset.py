"""`orchestrator dataset`: look at data sets, check their labels, and move them in and out of the database."""

import json
from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from orchestrator.app.session import Session, database
from orchestrator.cli.export import write_bytes
from orchestrator.cli.output import JsonFlag, note, plain, print_json, print_table
from orchestrator.errors import InputError

if TYPE_CHECKING:
    from orchestrator.files.documents import Document
    from orchestrator.model.sample import Dataset

app = typer.Typer(help="List, sample, audit, import and export data sets.", no_args_is_help=True)
_NOT_OF_THE_SOURCE = ("seed", "settings", "view", "strategy", "as_json")


class View(StrEnum):
    text = "text"
    jsonl = "jsonl"
    training = "training"


class TrainingStyle(StrEnum):
    direct = "direct"
    cot = "cot"
    free = "free"


class FileFormat(StrEnum):
    yaml = "yaml"
    json = "json"
    jsonl = "jsonl"
    csv = "csv"


SourceArgument = Annotated[str, typer.Argument(help="A built-in, a file, a folder or a stored data set.")]
Ks = Annotated[str | None, typer.Option("--k", help="Values of k, such as 2,3 or 2-6.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same samples as in a sweep.")]
Limit = Annotated[int | None, typer.Option(help="At most this many samples for each k.")]
Variations = Annotated[int | None, typer.Option(help="How many ways to fill in each template.")]
Only = Annotated[str | None, typer.Option(help="Verdicts to keep, such as proved or wrong,ambiguous.")]
Names = Annotated[str | None, typer.Option(help="Name sets: common, wildcard or common,wildcard.")]
Noise = Annotated[str | None, typer.Option(help="Extra facts: any of supporting,irrelevant,disconnected.")]
Twins = Annotated[
    str | None, typer.Option(help="Twins to add: any of ordered,distracted,renamed,changed,unanswerable.")
]
Tasks = Annotated[str | None, typer.Option(help="Tasks of a published benchmark, such as CLUTRR's 1.2,2.3.")]
Config = Annotated[str | None, typer.Option(help="Which published CLUTRR set.")]
Sheet = Annotated[str | None, typer.Option(help="Which sheet of a workbook.")]
KindOption = Annotated[
    str | None, typer.Option(help="Read every answer as this kind, such as kinship, number or text.")
]
DecimalMark = Annotated[str | None, typer.Option(help="The answers' decimal mark: point or comma.")]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="Any option of the source, with its value as YAML; repeat it for more."
    ),
]
ViewOption = Annotated[
    View,
    typer.Option("--format", help="jsonl prints one row for each sample; training, its messages, label and proof."),
]
StrategyOption = Annotated[
    TrainingStyle | None, typer.Option(help="With --format training: how the model is asked. Default: direct.")
]


@app.command("list")
def list_datasets(as_json: JsonFlag = False) -> None:
    """List the built-in and stored data sets, and the sources of plug-ins."""
    from orchestrator.app import catalogue

    with database() as db:
        summaries = catalogue.list_datasets(db, uploads=False)  # only the web app can name an upload
    rows = [
        {"name": each.source, "kind": each.origin, "description": each.description, **(each.stored or {})}
        for each in summaries
    ]
    if as_json:
        print_json(rows)
    else:
        print_table(rows, {"name": "name", "kind": "kind", "holds": "description", "updated": _updated})


def show(
    command: typer.Context,
    source: SourceArgument,
    k: Ks = None,
    seed: Seed = 0,
    limit: Limit = None,
    variations: Variations = None,
    only: Only = None,
    names: Names = None,
    noise: Noise = None,
    twins: Twins = None,
    tasks: Tasks = None,
    config: Config = None,
    sheet: Sheet = None,
    kind: KindOption = None,
    decimal: DecimalMark = None,
    settings: Settings = None,
    view: ViewOption = View.text,
    strategy: StrategyOption = None,
    as_json: JsonFlag = False,
) -> None:
    """`sample` and `audit` take the same options, which are those of a sweep's `datasets:`."""
    flags = {name: value for name, value in command.params.items() if name not in _NOT_OF_THE_SOURCE}
    is_sample = command.command.name == "sample"
    if (view is View.training and not is_sample) or (strategy and view is not View.training):
        raise InputError("Training rows come from `dataset sample --format training`, which alone takes --strategy.")
    datasets = _open(flags, settings or [], seed, to_train=view is View.training)
    if view is View.training:
        from orchestrator.app import training
        from orchestrator.prompts.strategy import BUILT_IN_STRATEGIES

        rows = training.of_datasets(datasets, BUILT_IN_STRATEGIES[strategy or "direct"])
        write_bytes(rows, None)
        note(rows.summary)
    elif is_sample:
        _print_samples(datasets, view, as_json)
    else:
        _print_audit(datasets, view, as_json)


app.command("sample", help="Print the samples that a sweep would ask, with their answers.")(show)
app.command("audit", help="Check each label against its own facts, and count the verdicts by k.")(show)


@app.command("lm-eval")
def write_lm_eval_tasks(
    source: SourceArgument,
    folder: Annotated[Path, typer.Argument(help="Where to write the tasks. Give it to lm-eval as --include_path.")],
    k: Ks = None,
    seed: Seed = 0,
    limit: Limit = None,
    settings: Settings = None,
    strategy: Annotated[TrainingStyle, typer.Option(help="How the model is asked.")] = TrainingStyle.free,
) -> None:
    """Write a data set as tasks for lm-evaluation-harness, with our prompts and scorer."""
    from orchestrator.exchange.adapters.lm_eval_tasks import write_tasks

    datasets = _open({"source": source, "k": k, "limit": limit}, settings or [], seed, to_train=False)
    names = write_tasks(datasets, strategy.value, folder)
    note(f"Wrote the tasks {', '.join(names)} to {folder}.")


@app.command("import")
def import_dataset(
    file: Annotated[Path, typer.Argument(help="Templates as YAML, JSON, JSON Lines, CSV or xlsx.")],
    name: Annotated[str | None, typer.Option(help="By default the name in the file, or the file's own.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace a data set of that name.")] = False,
    sheet: Sheet = None,
) -> None:
    """Store a file of templates, all of it or none."""
    from orchestrator.app.templates import import_file
    from orchestrator.files.tables import DataFile

    with Session() as session:
        imported = import_file(session.database, DataFile.read(file, sheet), name, overwrite=replace)
    for text in imported.notes:
        note(text)
    note(f"Stored '{imported.name}': {imported.contexts:,} context(s), {imported.questions:,} question(s).")


@app.command("export")
def export_dataset(
    name: Annotated[str, typer.Argument(help="A stored data set, or kinship.")],
    form: Annotated[FileFormat | None, typer.Option("--format", help="Default: by -o's ending, else yaml.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="By default, standard output.")] = None,
) -> None:
    """Write a data set's templates in a form that `import` and `source:` read."""
    from orchestrator.app.templates import export_file
    from orchestrator.datasets.templates.exchange import FORMAT_OF_SUFFIX

    suffix = ".yaml"
    if form:
        suffix = f".{form}"
    elif output:
        suffix = output.suffix.lower()
    chosen = FORMAT_OF_SUFFIX.get(suffix)
    if chosen is None:
        raise InputError(f"The name {output} does not show the format. Give --format yaml, json, jsonl or csv.")
    with Session() as session:
        exported = export_file(session.database, name, chosen)
    if exported.needs_edited_defaults:
        note("The default variables have been edited, and are not in this file. `dataset defaults` prints them.")
    _write(exported.pieces, output)


@app.command("delete")
def delete_dataset(name: Annotated[str, typer.Argument(help="A stored data set.")]) -> None:
    """Delete a stored data set. Sweeps that used it keep their samples."""
    from orchestrator.store import datasets as store

    with database() as db:
        store.delete_dataset(db, name)
    note(f"Deleted '{name}'.")


@app.command("defaults")
def default_variables(
    file: Annotated[
        Path | None, typer.Option("--set", help="Replace the variables with this YAML file's lists.")
    ] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the shipped lists.")] = False,
) -> None:
    """Print or replace the default variables that stored data sets share."""
    from orchestrator.datasets.templates.exchange import as_yaml
    from orchestrator.datasets.templates.model import VariableLists
    from orchestrator.datasets.templates.variables import shipped_variables
    from orchestrator.files.documents import read_yaml, validated
    from orchestrator.store import datasets as store

    if file and reset:
        raise InputError("Give --set or --reset, not both.")
    lists = validated(VariableLists, read_yaml(file, all_text=True)).variables if file else shipped_variables()
    with database() as db:
        current = store.get_defaults(db)
        if file or reset:
            store.save_defaults(db, lists, revision=current.revision)
            note(f"Stored {len(lists):,} default list(s).")
        else:
            _write([as_yaml({"variables": current.variables})])


def parse_settings(settings: list[str]) -> "Document":
    """Read --set as lines of YAML, so that a value means what it would in a sweep file."""
    from orchestrator.files.documents import parse_yaml

    lines = []
    for setting in settings:
        name, has_value, value = setting.partition("=")
        if not has_value or not name.strip().replace("-", "_").isidentifier():
            raise InputError(f"Expected NAME=VALUE, but found {setting!r}.", "--set")
        lines.append(f"{name.strip()}: {' '.join(value.splitlines())}")
    return parse_yaml("\n".join(lines) or "{}", "--set" if lines else "options")


def _open(flags: dict[str, Any], settings: list[str], seed: int, *, to_train: bool) -> "list[Dataset]":
    from orchestrator.app.samples import open_local

    written = parse_settings(settings)
    given = {name: value for name, value in flags.items() if value is not None}
    repeated = given.keys() & written.data.keys()
    if repeated:
        raise InputError(f"`{repeated.pop()}` is given twice.", "--set")
    written = replace(written, data=written.data | given, root=written.root if settings else None)
    datasets = open_local(written, seed, to_train=to_train)
    for dataset in datasets:
        for text in dataset.notes:
            note(f"{dataset.name}: {text}")
    return datasets


def _print_samples(datasets: "list[Dataset]", view: View, as_json: bool) -> None:
    from orchestrator.datasets.audit import sample_rows

    rows = sample_rows(datasets)
    if view is View.jsonl:
        _write(json.dumps(row) + "\n" for row in rows)
    elif as_json:
        print_json(list(rows))
    else:
        _write(map(_as_text, rows))


def _print_audit(datasets: "list[Dataset]", view: View, as_json: bool) -> None:
    from orchestrator.datasets.audit import VERDICTS, audit_rows, verdicts_by_k

    if view is View.jsonl:
        _write(json.dumps(row) + "\n" for row in audit_rows(datasets))
        return
    rows = verdicts_by_k(datasets)
    if as_json:
        print_json(rows)
        return
    figures = ("samples", *VERDICTS, "shorter")
    total = {"dataset": "all", "k": "", **{column: sum(row[column] for row in rows) for column in figures}}
    columns = {"data set": "dataset", "k": "k", **{column: column for column in figures[:-1]}, "chain < k": "shorter"}
    print_table([*rows, total], columns)
    if any(row["ambiguous"] or row["wrong"] or row["contradictory"] for row in rows):
        note("`--format jsonl` gives the reason for each verdict; `only: proved` keeps a sweep to the proved samples.")


def _as_text(row: dict[str, Any]) -> str:
    heading = ", ".join(filter(None, (row["dataset"], row["k"] and f"k = {row['k']}", row["verdict"])))
    proof = row["proof"] if row["verdict"] != "proved" else ""
    lines = (f"# {row['sample_id']} ({heading})", row["story"], row["question"], f"Answer: {row['truth']}", proof)
    return plain("\n".join(filter(None, lines))) + "\n\n"


def _updated(row: dict[str, Any]) -> str | None:
    return f"{row['updated_at']:%Y-%m-%d %H:%M %Z}" if "updated_at" in row else None


def _write(pieces: Iterable[str], output: Path | None = None) -> None:
    """Write text as UTF-8, whatever the locale."""
    write_bytes((piece.encode() for piece in pieces), output)
