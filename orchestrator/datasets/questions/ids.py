"""An id for every row, which stays the same when a row is added or a label is corrected."""

from collections.abc import Iterator
from pathlib import PurePath

from orchestrator.datasets.questions.compact_counter import CompactCounter
from orchestrator.datasets.questions.reader import DraftSample
from orchestrator.files.spool import Spool


def with_ids(samples: Spool[DraftSample], *, several_files: bool) -> Iterator[tuple[DraftSample, str, str | None]]:
    """Yield each sample with a unique id, and with its template if it has one."""
    uses, reserved, in_file = (CompactCounter(len(samples)) for _ in range(3))

    def own_id(sample: DraftSample) -> str:
        if sample.given_id and sample.instance and uses[sample.file, sample.given_id] > 1:
            return f"{sample.given_id}-{sample.instance}"
        return sample.given_id or sample.digest

    def reserve(sample: DraftSample) -> None:
        own = own_id(sample)
        reserved.add(own)
        if several_files:
            in_file.add((sample.file, own))

    has_instances = False
    for sample in samples:
        if sample.given_id:
            uses.add((sample.file, sample.given_id))
        if sample.instance:
            has_instances = True
        else:
            reserve(sample)
    if has_instances:  # their ids wait until every use is counted
        for sample in samples:
            if sample.instance:
                reserve(sample)

    seen, made_up = CompactCounter(), CompactCounter()
    for sample in samples:
        unique = own = own_id(sample)
        claims = reserved[own] if reserved.has_repeats else 1
        if claims > 1 or (several_files and seen[own]):
            is_shared = several_files and in_file[sample.file, own] < claims
            first = f"{PurePath(sample.file).stem}:{own}" if is_shared else own
            while True:
                turn = seen.add(first)
                unique = first if turn == 1 else f"{first}#{turn}"
                if unique == own or (not reserved[unique] and made_up.add(unique) == 1):
                    break
        # GSM-Symbolic's id names the template, whose instances are not independent.
        is_repeated = uses.has_repeats and uses[sample.file, sample.given_id] > 1
        clustered = sample.given_id and (sample.instance or is_repeated)
        yield sample, unique, sample.given_id if clustered else None
