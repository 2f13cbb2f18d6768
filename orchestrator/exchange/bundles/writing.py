"""A stored sweep as the files of a bundle."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path
from typing import Any, BinaryIO

from orchestrator.analysis.results import Results
from orchestrator.datasets.templates.exchange import as_yaml
from orchestrator.exchange.bundles import archive
from orchestrator.exchange.bundles.corrections import notes_of_corrections
from orchestrator.exchange.bundles.licences import credit_of, licence_notes
from orchestrator.exchange.bundles.records import DatasetEntry, Header, ResultRow, SampleRow
from orchestrator.exchange.bundles.searches import read_searches
from orchestrator.exchange.exports.rows import json_lines
from orchestrator.exchange.privacy import ErrorScrubber, public_spec, without_folders
from orchestrator.store.database import one_row, prefer_indexes
from orchestrator.store.queries import load_queries
from orchestrator.sweeps.private_params import public_params

_SQL = load_queries(Path(__file__).with_suffix(".sql"))
_ROWS_AT_ONCE = 100
_README_COLUMNS = 100

Row = dict[str, Any]


@dataclass(frozen=True)
class Bundled:
    sweep: str
    jobs: int
    notes: list[str]


def write_bundle(results: Results, file: BinaryIO) -> Bundled:
    """Write the sweep to `file`. Call it in a snapshot, so that the bundle's files agree with each other."""
    writer = _Writer(results)
    header = writer.header()
    coverage, notes = results.coverage(), list(licence_notes(header.datasets))
    if coverage.partial:
        notes.insert(0, f"PARTIAL: the sweep is not finished. {coverage.done:,} of its jobs are answered.")
    notes += notes_of_corrections(header)
    older = results.scored_by_older_scorers()
    if older:
        notes.append(f"An older scorer judged {older:,} replies, so `verify` may name some. `rescore` updates them.")
    table = [{field: getattr(row, field) for field in ResultRow.model_fields} for row in results.pooled_accuracy()]
    prefer_indexes(results.db, in_this_transaction=True)
    contents: archive.Contents = {
        archive.README: lambda: [_readme(header.name, notes).encode()],
        archive.SWEEP_FILE: lambda: [as_yaml(public_spec(results.sweep.spec)).encode()],
        archive.HEADER: lambda: [archive.as_document(header)],
        archive.RESULTS: lambda: json_lines(table),
        archive.SAMPLES: lambda: json_lines(writer.samples()),
        archive.PROMPTS: lambda: json_lines(writer.stream("prompts")),
        archive.REPLIES: lambda: json_lines(writer.jobs()),
    }
    archive.write_archive(file, contents)
    return Bundled(header.name, writer.jobs_written, notes)


class _Writer:
    def __init__(self, results: Results) -> None:
        self._results, self._db = results, results.db
        self.jobs_written = 0
        self._key = {"sweep": results.sweep.id}
        stored_accounts = [row["config"] for row in self._db.execute(_SQL["accounts"], self._key)]
        self._scrub = ErrorScrubber([*results.sweep.spec.get("accounts", {}).values(), *stored_accounts])

    def header(self) -> Header:
        datasets = []
        for row in self._results.sources():
            public, credit = without_folders(row.source), credit_of(row.source)
            datasets.append(DatasetEntry(name=row.name, source=public, content_hash=row.content_hash, credit=credit))
        fields = one_row(self._db.execute(_SQL["sweep"], self._key))
        fields["lost_calls"] = self._db.execute(_SQL["lost_calls"], self._key).fetchall()
        unavailable = {row.metric: self._scrub(row.reason) for row in self._results.unavailable_metrics()}
        until = read_searches(self._db, self._results.sweep.id)
        fields["corrections"] = list(map(vars, self._results.corrections()))
        return Header(**fields, datasets=datasets, unavailable_metrics=unavailable, until=until)

    def stream(self, query: str) -> Iterator[Row]:
        with self._db.cursor(f"bundled_{query}") as cursor:
            cursor.itersize = _ROWS_AT_ONCE
            cursor.execute(_SQL[query], self._key)
            yield from cursor

    def samples(self) -> Iterator[Row]:
        for row in self.stream("samples"):
            row |= row["detail"] | {"given": row["given"] or {}, "facets": row["facets"] or {}}
            yield {field: row[field] for field in SampleRow.model_fields}

    def jobs(self) -> Iterator[Row]:
        self.jobs_written = 0
        for row in self.stream("jobs"):
            self.jobs_written += 1
            row["params"] = public_params(row["params"])
            row["error"] = row["error"] and self._scrub(row["error"])
            row["received_at"] = row["received_at"] and row["received_at"].replace(tzinfo=UTC)
            yield row


def _readme(name: str, notes: list[str]) -> str:
    template = Path(__file__).with_name("readme.txt").read_text(encoding="utf-8")
    paragraphs = "".join(f"{textwrap.fill(note, _README_COLUMNS)}\n\n" for note in notes)
    return template.format(name=name, notes=paragraphs)
