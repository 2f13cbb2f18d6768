"""`import`: a bundle, or the replies that other tools bought, as a new sweep."""

import hashlib
import re
import sqlite3
import zipfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from orchestrator.analysis.results import find_sweep
from orchestrator.app.offline import run_programs
from orchestrator.app.samples import open_local
from orchestrator.app.session import Session
from orchestrator.app.sharing import Imported, checked_name, file_name, import_bundle
from orchestrator.datasets.questions.options import QuestionOptions
from orchestrator.errors import InputError
from orchestrator.exchange.bundles.licences import generator_of
from orchestrator.exchange.bundles.records import DatasetEntry, Header
from orchestrator.exchange.bundles.storing import store_sweep
from orchestrator.exchange.importers import inspect_logs, lm_eval, question_rows, verifiers_traces
from orchestrator.exchange.importers.assembling import Assembly
from orchestrator.exchange.importers.found import Found
from orchestrator.exchange.importers.questions import KnownQuestions, OwnQuestions
from orchestrator.files.blocks import opened
from orchestrator.files.documents import Document, validated
from orchestrator.files.tables import DataFile, stem_of
from orchestrator.model.options import Selection
from orchestrator.sweeps.names import MAX_NAME_CHARACTERS
from orchestrator.version import VERSION

_SELECTING = ("source", "k", "limit", "only", "tasks")


@dataclass(frozen=True)
class HowToRead:
    model: str | None = None  # these two: for files that do not say
    strategy: str | None = None
    options: Document | None = None  # of a question file
    dataset: Document | None = None  # a selection that has the questions, and is trusted over the files
    seed: int = 0


def import_files(session: Session, paths: Sequence[Path], name: str | None, how: HowToRead) -> Imported:
    bundles = [path for path in paths if _is_a_bundle(path)]
    if bundles and (len(paths) > 1 or how != HowToRead()):
        raise InputError("A bundle is a whole sweep. Import it by itself, with no option but --name.", str(bundles[0]))
    if bundles:
        return import_bundle(session.database, paths[0], name)
    if name is not None:
        name = checked_name(name)
    with closing(sqlite3.connect("")) as scratch:  # a temporary file
        imported = _import_replies(session, scratch, paths, name, how)
    db = session.database()
    why_unjudged = run_programs(db, find_sweep(db, imported.sweep))
    if why_unjudged:
        imported.notes.append(f"Some programs have not run yet. {why_unjudged} A worker runs them.")
    return imported


def _is_a_bundle(path: Path) -> bool:
    """Workbooks and Inspect's logs are zip files too."""
    with opened(path) as file:
        if not file.seekable():
            raise InputError("A pipe cannot be imported. Save it to a file first.", str(path))
        is_zip = file.read(2) == b"PK" and zipfile.is_zipfile(file)
    if inspect_logs.format_of(path):
        return False
    return path.suffix.lower() == ".zip" or (is_zip and not DataFile.read(path).is_workbook)


def _import_replies(
    session: Session, scratch: sqlite3.Connection, paths: Sequence[Path], name: str | None, how: HowToRead
) -> Imported:
    options = _question_options(how.options or Document({}, "--set"))
    questions: OwnQuestions | KnownQuestions = OwnQuestions(scratch)
    source = file_name(paths[0])
    if how.dataset:
        questions = KnownQuestions(scratch, open_local(how.dataset, how.seed))
        named = validated(Selection, how.dataset).source
        source = source if generator_of(named) else named  # `verify` would expect the generator's own prompts
    assembly = Assembly(scratch, questions)
    hashes: dict[str, Path] = {}
    for path in paths:
        digest = _sha256(path)
        if digest in hashes:
            raise InputError(f"This is the same as {hashes[digest]}, whose replies would count twice.", str(path))
        hashes[digest] = path
        assembly.add(file_name(path), _read(path, options, stem_of(file_name(paths[0])), how))
    if not assembly.jobs:
        raise InputError("The file has no replies.", str(paths[0]))
    assembly.name_the_series()
    content_hash = digest if len(paths) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()
    header = Header(
        name=name or _as_name(assembly.files[0][1].name),
        seed=how.seed,
        enqueued_by=VERSION,
        state="active",
        planned_jobs=assembly.jobs,
        enqueued=True,
        datasets=[DatasetEntry(name=each, source=source, content_hash=content_hash) for each in questions.names()],
    )
    spec = {
        "models": [{"name": model} for model in assembly.models],
        "datasets": [{"source": source, "name": each.name} for each in header.datasets],
        "strategies": [{"name": strategy, "like": style} for strategy, style in assembly.styles.items()],
    }
    jobs = store_sweep(session.database(), header, spec, assembly.entries(), file_name(paths[0]))
    return Imported(header.name, jobs, list(dict.fromkeys(assembly.notes)))


def _question_options(written: Document) -> QuestionOptions:
    for option in _SELECTING:
        if option in written.data:
            raise InputError(f"`{option}` selects samples, and an import keeps every reply.", "--set")
    return validated(QuestionOptions, replace(written, data=written.data | {"source": "import"}))


def _read(path: Path, options: QuestionOptions, dataset: str, how: HowToRead) -> Found:
    if inspect_logs.format_of(path):
        return inspect_logs.read(path, options, how.model, how.strategy)
    file = DataFile.read(path, options.sheet, options.encoding)
    for tool in (lm_eval, verifiers_traces):
        if tool.recognises(file):
            found: Found = tool.read(file, options, how.model, how.strategy)
            return found
    first = file.opening[0].data if file.opening else None
    if isinstance(first, dict) and "custom_id" in first and "question" not in first:
        raise InputError("This is a batch's file. Name the sweep that its requests came from with --into.", str(path))
    return question_rows.read(file, options, dataset, how.model, how.strategy)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _as_name(text: str) -> str:
    return re.sub(r"[^\w .@+=-]+", "-", text)[:MAX_NAME_CHARACTERS].strip(" .@+=-") or "imported"
