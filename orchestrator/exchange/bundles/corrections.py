"""A bundle's rows hold corrected labels and scores. These give back the originals, for checking."""

from orchestrator.exchange.bundles.records import Header, JobRow, OfSample, SampleRow
from orchestrator.units import counted


class Corrections:
    def __init__(self, header: Header) -> None:
        self._entries = {
            (each.action, each.dataset, each.sample_id, each.model, each.strategy, each.repeat): each
            for each in header.corrections
        }

    def excludes(self, row: OfSample) -> bool:
        return ("exclude", row.dataset, row.sample_id, None, None, None) in self._entries

    def with_original_label(self, row: SampleRow) -> SampleRow:
        entry = self._entries.get(("label", row.dataset, row.sample_id, None, None, None))
        return row.model_copy(update={"expected": entry.original}) if entry and entry.value == row.expected else row

    def as_scored(self, job: JobRow) -> JobRow:
        entry = self._entries.get(("score", job.dataset, job.sample_id, job.model, job.strategy, job.repeat))
        return job.model_copy(update={"outcome": entry.original}) if entry and entry.value == job.outcome else job


def notes_of_corrections(header: Header) -> list[str]:
    if not header.corrections:
        return []
    return [
        f"Its figures hold {counted(len(header.corrections), 'correction')}, which sweep.json lists with their notes."
    ]
