"""`bundle`, `verify` and `import`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.app.session import Session, database
from orchestrator.cli.dataset import parse_settings
from orchestrator.cli.options import Name
from orchestrator.cli.output import JsonFlag, note, plain, print_json
from orchestrator.errors import InputError

if TYPE_CHECKING:
    from orchestrator.exchange.bundles.verifying import Verification

_CAUSES = {
    "hash": "Files that have changed",
    "format": "What cannot be read",
    "sample": "Samples that the seed does not give",
    "prompt": "Prompts that the sweep file does not give",
    "missing": "Rows that are missing",
    "score": "Scores that their replies do not get",
    "table": "Figures that the scores do not give",
    "newer_scorer": "Scores that may differ only because this release has a newer scorer",
    "older_scorer": "Scores that may differ only because this release has an older scorer",
}


def bundle(
    name: Name,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: NAME.zip.")] = None,
) -> None:
    """Write a whole sweep to one zip file, for others to verify and import. It holds no key, address or header."""
    from orchestrator.app.sharing import bundle_sweep

    path = output or Path(f"{name}.zip")
    with database() as db:
        written = bundle_sweep(db, name, path)
    print(plain(f"{path}: {written.jobs:,} jobs of {name}."))
    for text in written.notes:
        note(text)


def verify(
    file: Annotated[Path, typer.Argument(help="A bundle.", show_default=False)], as_json: JsonFlag = False
) -> None:
    """Check a bundle's hashes, samples, prompts, scores and table. Needs no key, network or database."""
    from orchestrator.app.sharing import verify_bundle
    from orchestrator.exchange.bundles.verifying import CANNOT_PROVE

    found = verify_bundle(file)
    found.notes.append(CANNOT_PROVE)
    if as_json:
        print_json(vars(found) | {"verified": not found.counts, "differences": list(map(asdict, found.differences))})
    else:
        _print_verification(file, found)
    raise typer.Exit(int(bool(found.counts)))


def _print_verification(file: Path, found: "Verification") -> None:
    for cause, title in _CAUSES.items():
        named = [difference for difference in found.differences if difference.cause == cause]
        if not named:
            continue
        count = found.counts[named[0].cause]
        print(f"{title} ({count:,}):")
        for difference in named:
            place = difference.file + (f":{difference.line}" if difference.line else "")
            print(plain(f"  {place}: {difference.message}"))
        if count > len(named):
            print(f"  And {count - len(named):,} more.")
    verdict = f"{found.counts.total():,} difference(s)" if found.counts else "verified"
    checked = found.checked
    print(plain(f"{file}: {verdict}."))
    print(
        f"Checked {checked['files']:,} hashes, made {checked['samples']:,} samples and {checked['prompts']:,} prompts "
        f"again, scored {checked['scores']:,} replies again, and recomputed {checked['cells']:,} rows of the table."
    )
    for text in found.notes:
        print(plain(text))


def import_(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="A bundle, files of replies, or logs of lm-eval, Inspect or verifiers.", show_default=False
        ),
    ],
    name: Annotated[str | None, typer.Option(help="The new sweep's name. Default: the bundle's or the file's.")] = None,
    into: Annotated[
        str | None, typer.Option(metavar="NAME", help="Add a batch's output to the sweep that exported its requests.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="The model of a log, or of rows that name none.")] = None,
    strategy: Annotated[str | None, typer.Option(help="The strategy of a log, or of rows that name none.")] = None,
    dataset: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="Where the questions are from, for its ids, facets and proofs.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The seed of a generated --dataset.")] = 0,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="An option of a question file, as YAML.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Store a bundle, or score the replies that another tool bought, as a new sweep. Makes no call."""
    from orchestrator.app.importing import HowToRead, import_files
    from orchestrator.files.documents import Document, parse_yaml

    if not -(2**63) <= seed < 2**63:
        raise InputError("A seed must fit in 64 bits.", "--seed")
    selection = None
    if dataset is not None:
        is_mapping = dataset.startswith("{")
        selection = parse_yaml(dataset, "--dataset") if is_mapping else Document({"source": dataset}, "--dataset")
    how = HowToRead(model, strategy, parse_settings(settings) if settings else None, selection, seed)
    if into is not None:
        if name is not None or how != HowToRead() or len(files) > 1:
            raise InputError("It takes one file, and no other option but --json.", "--into")
        _import_into(into, files[0], as_json)
        return
    with Session() as session:
        imported = import_files(session, files, name, how)
    if as_json:
        print_json(asdict(imported))
        return
    for text in imported.notes:
        note(text)
    print(f"{imported.sweep}: {imported.jobs:,} jobs imported. `orchestrator results` shows them.")


def _import_into(name: str, file: Path, as_json: bool) -> None:
    from orchestrator.app.offline import import_replies

    with Session() as session:
        imported = import_replies(session, name, file)
    if as_json:
        print_json(asdict(imported))
    else:
        print(plain(imported.summary))
    raise typer.Exit(int(bool(imported.why_unjudged)))
